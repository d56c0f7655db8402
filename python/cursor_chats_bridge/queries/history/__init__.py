"""Listing workspaces, chats and messages, and following the journal."""
