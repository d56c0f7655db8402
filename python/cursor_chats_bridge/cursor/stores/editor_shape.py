"""Signs that the global database has taken a shape that no reader knows. Findings name shapes, never content."""

from __future__ import annotations

import re
from itertools import islice

from .. import chat_fields, chat_lists
from ..database import Database
from ..formats import layout_prefixes
from ..values import Fields

_TABLES = {"ItemTable", "cursorDiskKV", chat_lists.TABLE, "remoteAgentHeaders"}
_KEY_PREFIXES = {
    "composerData",
    "bubbleId",
    "agentKv",
    "checkpointId",
    "ofsContent",
    "codeBlockDiff",
    "codeBlockPartialInlineDiffFates",
    "inlineDiff",
    "inlineDiffs",
    "messageRequestContext",
    "composerDraft",
    "composerConversationState",
}


def without_main_table(database: Database, has_listed_chats: bool) -> str | None:
    """What is wrong with a database that lacks cursorDiskKV. None for one of 2024, which has only ItemTable."""
    others = sorted(database.tables - _TABLES)
    if others or has_listed_chats:
        return f"the table cursorDiskKV is missing (other tables: {_shapes(others)})"
    return None


def renamed(database: Database, documents: set[str], listed: dict[str, list[Fields]]) -> str | None:
    """Which table or key seems to have been renamed, if any."""
    tables = sorted(database.tables - _TABLES)
    if chat_lists.TABLE not in database.tables and any("composerId" in database.columns(name) for name in tables):
        return f"the table {chat_lists.TABLE} is missing (other tables: {_shapes(tables)})"
    prefixes = unknown_prefixes(database)
    with_rows = set(database.groups("bubbleId:") if prefixes or not documents else ())
    if not documents and (prefixes or (tables and (with_rows or listed))):
        return f"there are no composerData keys (other keys and tables: {_shapes(prefixes + tables)})"
    if not prefixes:
        return None
    newest = sorted(listed, key=lambda chat_id: chat_fields.last_active(listed[chat_id][0]) or 0)[-3:]
    named = {chat_id for chat_id in newest if listed[chat_id][0].get("name")}
    if any(_holds(database, prefixes, chat_id) for chat_id in (with_rows | named) - documents):
        return f"some chats have no composerData key (other keys: {_shapes(prefixes)})"
    return None


def has_moved(database: Database, key_ending: str) -> bool:
    """Whether a row that is missing from its place stands under a prefix that no reader knows."""
    return _holds(database, unknown_prefixes(database), key_ending)


def unclaimed(database: Database) -> list[str]:
    shapes = [f"table {_shapes([name])}" for name in sorted(database.tables - _TABLES)]
    if "cursorDiskKV" in database.tables:
        shapes += [f"keys {_shapes([prefix])}:*" for prefix in unknown_prefixes(database)]
        documents = {key.partition(":")[2] for key in database.keys("composerData")}
        if strays := set(database.groups("bubbleId:")) - documents:
            shapes.append(f"bubbles of {len(strays)} chat(s) that have no document")
    return list(dict.fromkeys(shapes))


def unknown_prefixes(database: Database) -> list[str]:
    known = _KEY_PREFIXES.union(layout_prefixes())
    return [prefix for prefix in islice(database.groups(), 200) if prefix not in known]


def _holds(database: Database, prefixes: list[str], ending: str) -> bool:
    return any(database.has(f"{prefix}:{ending}") for prefix in prefixes)


def _shapes(names: list[str]) -> str:
    """The names, for a report. One that is not a plain identifier might be a path or an id, and is not shown."""
    shown = [name if re.fullmatch(r"[A-Za-z_][A-Za-z_.]{0,40}\d{0,2}", name) else "<other>" for name in names[:8]]
    return ", ".join(shown) or "none"
