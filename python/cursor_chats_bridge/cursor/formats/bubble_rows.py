"""Fetching an editor chat's bubbles, once a layout has given their order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...model import Record
from .. import bubbles, values
from ..database import TOO_LARGE, Database
from ..values import Fields

# Cursor rewrites bubbles near the end of a chat. The rest of a very long one is left to the audit.
_TAIL = 1000


class Entry(NamedTuple):
    id: str
    type: Any = None
    time: Any = None
    # The bubble itself, in layouts that keep it in the document.
    body: Any = None


@dataclass
class Order:
    layout: str
    entries: list[Entry]
    whole: bool = True


@dataclass
class StoredChat:
    """What one read transaction saw of a chat, short of its bubbles."""

    id: str
    document: Fields
    pages: list[bytes | None] = field(default_factory=list)
    row_ids: list[str] = field(default_factory=list)
    database: Database | None = None

    def rows(self, bubble_ids: list[str]) -> Iterator[bytes | None]:
        keys = [f"bubbleId:{self.id}:{bubble_id}" for bubble_id in bubble_ids]
        return self.database.values(keys) if self.database else iter([None] * len(keys))

    def file_text(self, key: str) -> str | None:
        raw = self.database.value(key) if self.database and key.startswith("composer.content.") else None
        return None if raw is None or raw == TOO_LARGE else raw.decode("utf-8", "replace")


OrderReader = Callable[[StoredChat], "Order | None"]


def listed_entries(headers: list[Any]) -> list[Entry]:
    return [
        Entry(bubble_id, header.get("type"), header.get("createdAt") or header.get("startedAtMs"))
        for header in values.objects(headers)
        if (bubble_id := values.identifier(header.get("bubbleId")))
    ]


def records(chat: StoredChat, order: Order, known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
    listed = {entry.id: entry for entry in order.entries}
    entries = [*listed.values(), *(Entry(row_id) for row_id in chat.row_ids if row_id not in listed)]
    tail_start = 0 if thorough else len(listed) - _TAIL
    wanted = [tail_start <= index < len(listed) or entry.id not in known for index, entry in enumerate(entries)]
    rows = chat.rows([entry.id for entry, want in zip(entries, wanted, strict=True) if want])
    cached = values.fields(chat.document.get("conversationMap"))
    spawn = values.fields(chat.document.get("subagentInfo"))
    inherited = values.integer(spawn.get("conversationLengthAtSpawn")) if spawn.get("forkedFromComposerId") else 0

    for index, entry in enumerate(entries):
        record = _read(chat, entry, next(rows), cached, known) if wanted[index] else Record(entry.id)
        # Where the order has holes, a row that it does not name may well belong to one of them.
        record.listed = index < len(listed) or (not order.whole and entry.id not in known)
        record.inherited = index < (inherited or 0)
        if record.gap == "missing" and (record.inherited or not record.listed):
            record.gap = ""
        yield record


def _read(chat: StoredChat, entry: Entry, raw: bytes | None, cached: Fields, known: Mapping[str, int]) -> Record:
    body = None if raw is not None else entry.body if entry.body is not None else cached.get(entry.id)
    if raw is None and body is None:
        return Record(entry.id, gap="missing")
    digest = values.digest(values.dump(body).encode() if raw is None else raw)
    if known.get(entry.id) == digest:
        return Record(entry.id)
    bubble = body if raw is None else bubbles.parse(raw)
    return bubbles.read(entry.id, digest, bubble, chat.file_text, entry.type, entry.time)
