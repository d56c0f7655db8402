"""The watcher: the scheduled process that keeps the archive current and raises notifications."""
