"""From what the user typed to a project or a chat."""
