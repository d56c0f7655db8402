"""Messages as the archive holds them: reading and writing their rows."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from math import nan
from operator import attrgetter

from ..text.strings import fold
from .connection import Archive, number_list, placeholders
from .content import Content
from .migrations import MESSAGES_PER_PART

# Positions count from 0, but for an opening prompt that was borrowed from another copy of the chat.
FIRST_POSITION = -1
# The columns that the literal search looks in.
SEARCHED_COLUMNS = ("text", "command", "arguments", "attachments", "output")


@dataclass
class Placement:
    """Where a message stands in its chat, and how far it has got towards the journal."""

    chat: int = 0
    record: str = ""
    part: str = ""
    position: int = 0
    # current; rewound; unlisted (a leftover never seen in the chat); superseded (a poorer copy's twin, never shown).
    state: str = ""
    time: int = 0
    estimated: bool = False
    # Like time, but it never steps back within a chat.
    sort_time: int = 0
    digest: int = 0
    # Whether a fork copied it from its parent.
    inherited: bool = False
    # When it last arrived or changed, as Meta.revision counts. 0 for history.
    revision: int = 0
    # The checksum of the text that the journal has, or need not have.
    journaled: int | None = None
    # Since when it has been waiting to be journaled.
    pending_since: int | None = None
    # Whether a copy other than the chat's source supplied it.
    borrowed: bool = False


@dataclass
class MessageRow(Placement, Content):
    """A stored message. Its fields are the columns of the table messages."""

    id: int = 0

    @property
    def message_id(self) -> str:
        """The id that users see, which is unique within the chat."""
        return self.record + self.part

    @property
    def placement(self) -> Placement:
        return Placement(*_placement_values(self))

    @property
    def is_request(self) -> bool:
        """Whether it starts a turn: a prompt, or a subagent's instructions."""
        return self.kind == "prompt" or self.action == "brief"


_PLACEMENT, _CONTENT, _ALL = ([field.name for field in fields(cls)] for cls in (Placement, Content, MessageRow))
_placement_values, content_values = attrgetter(*_PLACEMENT), attrgetter(*_CONTENT)
_INSERT = f"INSERT INTO messages ({', '.join(_PLACEMENT + _CONTENT)}) VALUES {placeholders(_PLACEMENT + _CONTENT)}"
_COLUMNS = {True: ", ".join(_ALL), False: ", ".join("NULL" if name == "output" else name for name in _ALL)}
_searched_values = attrgetter(*SEARCHED_COLUMNS)
_PLAIN_ASCII = bytes(range(1, 128))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def where(archive: Archive, condition: str, *parameters: object, with_output: bool = True) -> list[MessageRow]:
    """The messages that meet a condition, which only this package gives."""
    rows = archive.rows(f"SELECT {_COLUMNS[with_output]} FROM messages m WHERE {condition}", *parameters)
    return [MessageRow(*row) for row in rows]


def by_id(archive: Archive, row_id: int) -> MessageRow:
    return where(archive, "id = ?", row_id)[0]


def load(archive: Archive, ids: Sequence[int], with_output: bool = True) -> Iterator[MessageRow]:
    """These messages, in this order. No read stays open between batches, so a slow consumer holds nothing up."""
    for start in range(0, len(ids), 200):
        batch = ids[start : start + 200]
        rows = {row.id: row for row in where(archive, f"id IN {number_list(batch)}", with_output=with_output)}
        yield from (rows[row_id] for row_id in batch if row_id in rows)


def find(archive: Archive, chat: int, message_id: str) -> MessageRow | None:
    """A chat's message, by the id that users see."""
    return next(
        iter(where(archive, "chat = ? AND record || part = ? AND state != 'superseded'", chat, message_id)), None
    )


def digests(archive: Archive, chat: int) -> dict[str, int]:
    """The digest of each stored record of a chat, by its id."""
    return dict(archive.rows("SELECT record, digest FROM messages WHERE chat = ?", chat))


def insert(archive: Archive, new: Sequence[tuple[Placement, Content]]) -> Sequence[int]:
    """Adds messages, and returns their ids."""
    if not new:
        return ()
    rows = (_placement_values(place) + content_values(content) for place, content in new)
    # SQLite stores NaN as NULL. Python binds None several times more slowly, and most columns are empty.
    archive.db.executemany(_INSERT, ([nan if value is None else value for value in row] for row in rows))
    end = archive.value("SELECT last_insert_rowid()") + 1
    ids = range(end - len(new), end)
    for row_id, (_, content) in zip(ids, new, strict=True):
        _save_folded(archive, row_id, content)
    archive.run("INSERT OR IGNORE INTO unindexed SELECT id FROM messages WHERE id >= ?", ids.start)
    parts = range(ids[0] // MESSAGES_PER_PART, ids[-1] // MESSAGES_PER_PART + 1)
    archive.db.executemany("INSERT OR IGNORE INTO uncopied VALUES ('messages', ?)", zip(parts))
    return ids


def rewrite(archive: Archive, row_id: int, content: Content, **placement: object) -> None:
    columns = dict(zip(_CONTENT, content_values(content), strict=True))
    archive.update("messages", "id", row_id, **columns, **placement)
    archive.run("DELETE FROM folded WHERE id = ?", row_id)
    _save_folded(archive, row_id, content)


def delete(archive: Archive, condition: str, *parameters: object) -> None:
    archive.run(f"DELETE FROM folded WHERE id IN (SELECT id FROM messages WHERE {condition})", *parameters)
    archive.run(f"DELETE FROM messages WHERE {condition}", *parameters)


def fold_all(archive: Archive) -> None:
    """Fills the empty table folded."""
    for row in load(archive, archive.column("SELECT id FROM messages")):
        _save_folded(archive, row.id, row)


def searchable(text: str) -> str:
    """Text as the literal search compares it. GLOB would stop at a NUL."""
    return fold(text).replace("\0", "\ufffd")


def _save_folded(archive: Archive, row_id: int, content: Content) -> None:
    """Stores a message's searchable text, if it differs from its own by more than ASCII letter case."""
    text = "\n".join(filter(None, _searched_values(content)))
    others = text.encode().translate(None, _PLAIN_ASCII).decode()
    if others and searchable(others) != others:
        archive.run("INSERT INTO folded VALUES (?, ?)", row_id, searchable(text))
