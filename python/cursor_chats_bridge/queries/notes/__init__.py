"""What Claude Code is told without asking: the brief, the news between prompts, and a line about a contested file.

A note stays in the conversation and is replayed on a resume, so it states facts with clock times, and orders nothing.
"""
