"""``python -m cursor_chats_bridge``."""

from cursor_chats_bridge.workers.cli import main

main()
