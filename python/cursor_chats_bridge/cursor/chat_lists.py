"""The lists of chats. None is complete, so they only add titles, states and workspaces to chats found otherwise."""

from __future__ import annotations

from . import values
from .database import Database
from .values import Fields

TABLE = "composerHeaders"
_COLUMNS = ("composerId", "workspaceId", "createdAt", "lastUpdatedAt", "checkpointAt", "isArchived", "isSubagent")


def entries(listing: Fields) -> dict[str, Fields]:
    """The entries by chat id of a workspace's list, or of the global one of Cursor 3.0."""
    listed = values.objects(listing.get("allComposers"))
    return {chat_id: entry for entry in listed if (chat_id := values.identifier(entry.get("composerId")))}


def global_entries(database: Database) -> dict[str, list[Fields]]:
    """Each chat's entries in the global database: the table's first, then the older JSON list's."""
    found = {chat_id: [entry] for chat_id, entry in _table_entries(database).items()}
    for chat_id, entry in entries(values.fields(values.parse(database.item("composer.composerHeaders")))).items():
        found.setdefault(chat_id, []).append(entry)
    return found


def _table_entries(database: Database) -> dict[str, Fields]:
    present = database.columns(TABLE)
    if "composerId" not in present:
        return {}
    names = [name for name in _COLUMNS if name in present]
    found = {}
    for row in database.rows(f"SELECT {', '.join(names)} FROM {TABLE}"):
        if chat_id := values.identifier(row[0]):
            found[chat_id] = {name: value for name, value in zip(names, row, strict=True) if value is not None}
    if "value" in present:
        with database.snapshot():
            sql = f"SELECT CAST(value AS BLOB) FROM {TABLE} WHERE composerId = ?"
            stored = [database.blob(sql, chat_id) for chat_id in found]
        for chat_id, raw in zip(list(found), stored, strict=True):
            found[chat_id] = values.fields(values.parse(raw)) | found[chat_id]
    return found
