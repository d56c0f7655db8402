"""Starts a worker by its path, for callers that cannot set PYTHONPATH.

Unlike ``python -m``, this keeps the current folder off the import path: Claude starts the server inside the user's
project, whose own ``json.py`` or ``click.py`` must not run.
"""

from cursor_chats_bridge.workers.cli import main

main()
