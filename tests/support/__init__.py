"""What the tests share: drivers for the bridge and Claude Code, and writers of invented Cursor data."""
