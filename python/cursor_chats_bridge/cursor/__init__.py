"""Reads Cursor's files and never writes them. Cursor's key and field names stay inside this package."""

# Raise this when a reader is mended: every chat that an older reader took in is then read again.
READER_VERSION = 3
