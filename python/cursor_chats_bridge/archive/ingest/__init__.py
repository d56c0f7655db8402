"""Saving the copies of a chat into the archive."""
