"""The lists of chats. None is complete, so they only add titles, states and workspaces to chats found otherwise."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from . import values
from .database import Database
from .values import Fields

TABLE = "composerHeaders"
_COLUMNS = ("composerId", "workspaceId", "createdAt", "lastUpdatedAt", "checkpointAt", "isArchived", "isSubagent")
_CLOUD_AGENTS = "cloudAgentRepository.agents"


def cloud_agent_count(database: Database) -> int:
    """How many cloud agents are listed, in the one list or in one for each account."""
    lists = (values.parse(database.item(key)) for key in (_CLOUD_AGENTS, *database.item_keys(_CLOUD_AGENTS)))
    return len({values.identifier(agent.get("bcId")) for agents in lists for agent in values.objects(agents)} - {""})


def entries(listing: Fields) -> dict[str, Fields]:
    """The entries by chat id of a workspace's list, or of the global one of Cursor 3.0."""
    listed = values.objects(listing.get("allComposers"))
    return {chat_id: entry for entry in listed if (chat_id := values.identifier(entry.get("composerId")))}


class GlobalLists:
    """The entries in the global database. A chat's are the table's first, then the older JSON list's."""

    def __init__(self, database: Callable[[], Database]) -> None:
        self._database = database
        self._all: dict[str, list[Fields]] | None = None

    def load_all(self) -> dict[str, list[Fields]]:
        self._all = {chat_id: [entry] for chat_id, entry in self._table_entries().items()}
        for chat_id, entry in self._json_entries.items():
            self._all.setdefault(chat_id, []).append(entry)
        return self._all

    def of(self, chat_id: str) -> list[Fields]:
        """One chat's entries, looked up by themselves unless all have been loaded."""
        if self._all is not None:
            return self._all.get(chat_id, [])
        # The JSON list can be megabytes long, and newer builds no longer add to it.
        older = self._json_entries.get(chat_id) if chat_id.encode() in self._json_list else None
        return [*self._table_entries("WHERE composerId = ?", chat_id).values(), *([older] if older else [])]

    def latest(self, count: int) -> list[str]:
        """The ids of the chats at the top of Cursor's own list, where the table tells."""
        if not {"composerId", "recency"}.issubset(self._table_columns):
            return []
        rows = self._database().rows(f"SELECT composerId FROM {TABLE} ORDER BY recency DESC LIMIT ?", count)
        return [chat_id for (value,) in rows if (chat_id := values.identifier(value))]

    @cached_property
    def _json_list(self) -> bytes:
        return self._database().item("composer.composerHeaders") or b""

    @cached_property
    def _json_entries(self) -> dict[str, Fields]:
        return entries(values.fields(values.parse(self._json_list)))

    @cached_property
    def _table_columns(self) -> list[str]:
        return self._database().columns(TABLE)

    def _table_entries(self, condition: str = "", *parameters: str) -> dict[str, Fields]:
        database, present = self._database(), self._table_columns
        if "composerId" not in present:
            return {}
        names, by_chat = [name for name in _COLUMNS if name in present], {}
        for row in database.rows(f"SELECT {', '.join(names)} FROM {TABLE} {condition}", *parameters):
            if chat_id := values.identifier(row[0]):
                by_chat[chat_id] = {name: value for name, value in zip(names, row, strict=True) if value is not None}
        if "value" in present:
            with database.snapshot():
                sql = f"SELECT CAST(value AS BLOB) FROM {TABLE} WHERE composerId = ?"
                stored = [database.blob(sql, chat_id) for chat_id in by_chat]
            for chat_id, raw in zip(list(by_chat), stored, strict=True):
                by_chat[chat_id] = values.fields(values.parse(raw)) | by_chat[chat_id]
        return by_chat
