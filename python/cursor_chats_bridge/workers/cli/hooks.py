"""The SessionStart hook, which Claude Code runs, and so does Cursor."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

_INPUT_SECONDS = 3
# In the bytes, since on Windows Cursor's input has up to two BOMs and need not survive its way as JSON.
_FROM_CURSOR = re.compile(rb'"cursor_version"\s*:')
_NEW_CONTEXT = ("startup", "clear", "compact", "fork")


@click.command()
@click.option("--where-registered", is_flag=True, help="Say nothing in a project that does not have the server.")
@click.option("--json", "as_json", is_flag=True, help="Print the JSON form of a hook's output, in ASCII.")
@click.pass_obj
def brief(home: Path, where_registered: bool, as_json: bool) -> None:
    """Say what Cursor has lately done in this project. This is the SessionStart hook."""
    received = _read_input()
    if _FROM_CURSOR.search(received):
        click.echo("{}")
        return
    from ...queries.context import explain

    try:
        text = _brief(home, _fields(received), where_registered)
    except Exception as error:
        # A session must start whatever is wrong here.
        click.echo(str(explain(home, error)), err=True)
        return
    if text and as_json:
        click.echo(json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}))
    elif text:
        click.echo(text.encode())


def _brief(home: Path, fields: dict[str, Any], where_registered: bool) -> str:
    from ...claude_config.registrations import active_scopes
    from ...claude_config.scopes import SERVER_SCOPES
    from ...home import claude_sessions
    from ...queries.context import answer
    from ...queries.notes import brief as query
    from ...sync.run import Options

    folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(fields.get("cwd") or Path.cwd())
    if where_registered and active_scopes(folder).isdisjoint(SERVER_SCOPES):
        return ""
    # Run by hand, it takes the folder for the session, and so tells what is new since the last run.
    session_id = str(fields.get("session_id") or folder)
    session = claude_sessions.load(home, session_id)
    if fields.get("source") in _NEW_CONTEXT:
        session.told_at = 0
    text = answer(home, lambda context: query.brief(context, session), Options(seconds=2, lock_seconds=2), folder)
    claude_sessions.save(home, session_id, session)
    return text


def _read_input() -> bytes:
    """The hook's input, without waiting for its end: on Windows, Cursor may never close it."""
    received = bytearray()

    def read() -> None:
        with suppress(OSError):
            while not (_fields(received) or _FROM_CURSOR.search(received)) and (chunk := os.read(0, 1 << 16)):
                received.extend(chunk)

    if sys.stdin and not sys.stdin.isatty():
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(_INPUT_SECONDS)
    return bytes(received)


def _fields(received: bytes | bytearray) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(received), dict):
            return fields
    return {}
