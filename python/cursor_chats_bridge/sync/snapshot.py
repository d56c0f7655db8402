"""active_snapshot.json: for scripts, tab completion, and the doctor when Python is broken."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from ..archive import chats
from ..archive.chats import ChatFilter, ChatRow
from ..archive.connection import Archive
from ..home import names
from ..home.atomic_write import replace_text
from ..model import NO_WORKSPACE_ID, Note, Workspace
from ..text import when
from .health import Location

_RECENT_CHATS = 100


def describe_active(active: list[ChatRow], known: Mapping[str, Workspace], new: Counter[str]) -> dict[str, object]:
    """Each workspace's active chat, in the form that the earlier scripts wrote."""
    described: dict[str, object] = {}
    for chat in active:
        workspace = known.get(chat.workspace_id or "")
        described[chat.workspace_id or NO_WORKSPACE_ID] = {
            "composer_id": chat.chat_id,
            "composer_name": chat.name,
            "composer_subtitle": chat.subtitle,
            "workspace_path": workspace and workspace.path,
            "workspace_name": workspace and workspace.name,
            "header_count": chat.last_position + 1,
            "last_updated_ms": max(chat.last_time, chat.updated or 0),
            "new_messages_this_run": new[chat.chat_id],
        }
    return described


def write(
    archive: Archive, active: dict[str, object], locations: list[Location], problems: list[Note], now: int
) -> None:
    last_poll, recent = archive.meta.last_poll, chats.names(archive, ChatFilter(with_subagents=False), _RECENT_CHATS)
    snapshot = {
        "last_run": when.utc_text(now),
        "last_poll": last_poll and when.utc_text(last_poll),
        "workspaces_seen": len(active),
        "workspaces": active,
        "recent_chats": [{"composer_id": chat_id, "composer_name": name} for chat_id, name in recent.items()],
        "locations": list(map(vars, locations)),
        "problems": list(map(vars, problems)),
    }
    # On Windows the file cannot be replaced while a script is reading it. The next sync writes it again.
    with suppress(PermissionError):
        replace_text(archive.home / names.SNAPSHOT, json.dumps(snapshot) + "\n")
