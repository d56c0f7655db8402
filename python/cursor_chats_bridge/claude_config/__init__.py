"""The bridge's entries in Claude's JSON files, for the installer, the server and the hook."""
