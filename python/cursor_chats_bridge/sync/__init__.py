"""Carries what changed from Cursor's stores to the archive, and from there to the journal. It names no format."""
