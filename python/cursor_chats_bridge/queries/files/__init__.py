"""What agents did to files: changes, versions, blame and undo."""
