"""active_snapshot.json: for scripts, tab completion, and the doctor when Python is broken."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict

from ..archive import chats
from ..archive.connection import Archive
from ..archive.places import load_workspaces
from ..cursor.locate import Location
from ..home.atomic_write import replace_text
from ..model import Note
from ..text import when
from . import health
from .adopt import NO_WORKSPACE

FILE_NAME = "active_snapshot.json"


def write(
    archive: Archive, searched: list[Location], problems: list[Note], new: Counter[str], now: int, is_poll: bool
) -> None:
    archive.note("last_sync", now)
    if is_poll:
        archive.note("last_poll", now)
    known, workspaces = load_workspaces(archive), {}
    for chat in chats.active(archive):
        workspace = known.get(chat["workspace_id"])
        workspaces[chat["workspace_id"] or NO_WORKSPACE] = {
            "composer_id": chat["chat_id"],
            "composer_name": chat["name"],
            "composer_subtitle": chat["subtitle"],
            "workspace_path": workspace and workspace.path,
            "workspace_name": workspace and workspace.name,
            "header_count": chat["last_position"] + 1,
            "last_updated_ms": max(chat["last_time"], chat["updated"] or 0),
            "new_messages_this_run": new[chat["chat_id"]],
        }
    last_poll = archive.recall("last_poll")
    recent = "SELECT chat_id, name FROM chats WHERE NOT excluded AND NOT is_subagent ORDER BY last_time DESC LIMIT 100"
    snapshot = {
        "last_run": when.utc_text(now),
        "last_poll": last_poll and when.utc_text(last_poll),
        "workspaces_seen": len(workspaces),
        "workspaces": workspaces,
        "recent_chats": [{"composer_id": chat_id, "composer_name": name} for chat_id, name in archive.rows(recent)],
        "locations": [asdict(location) for location in health.describe(archive, searched)],
        "problems": [asdict(problem) for problem in problems],
    }
    # On Windows the file cannot be replaced while a script is reading it. The next sync writes it again.
    with suppress(PermissionError):
        replace_text(archive.home / FILE_NAME, json.dumps(snapshot) + "\n")
