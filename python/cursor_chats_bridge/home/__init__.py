"""The home folder's small files: the settings and the log."""
