"""What Claude Code is told without asking: the brief, the news, a contested file, and reminders of old chats.

A note stays in the conversation and is replayed on a resume, so it states facts with clock times, and orders nothing.
"""
