# /// script
# requires-python = ">=3.10"
# dependencies = ["click>=8.1,<9", "mcp>=1.28,<3", "markdown-it-py>=3.0,<5"]
# ///
"""Starts a worker for the Claude Code plugin. uv reads the block above, and supplies the Python and the packages."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "python"))

from cursor_chats_bridge.workers.cli import main

main()
