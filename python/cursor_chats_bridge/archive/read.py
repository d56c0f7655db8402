"""Selecting messages. A selection is a list of ids, so a long answer can be loaded a piece at a time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .connection import Archive, Row, number_list
from .messages import searchable

_ORDERS = {
    # A cut branch comes before the messages that replaced it.
    "chat": ("position", "state = 'current'", "sort_time", "m.id"),
    "time": ("sort_time", "chat", "position", "m.id"),
}


@dataclass(frozen=True)
class Selection:
    chats: Collection[int]
    kinds: Collection[str] = ()
    states: Collection[str] = ("current", "rewound")
    start: int | None = None
    end: int | None = None
    with_inherited: bool = True
    # A subagent's instructions stand in for the prompts that it does not have.
    with_briefs: bool = False
    after_revision: int | None = None
    up_to_revision: int | None = None
    up_to_id: int | None = None

    def where(self) -> tuple[str, list[object]]:
        # The plus keeps SQLite off the index by chat, where the one by time or revision is the shorter way.
        conditions = [f"{'+' if len(self.chats) > 20 else ''}chat IN {number_list(self.chats)}"]
        conditions.append(f"state IN ({','.join('?' * len(self.states))})")
        parameters: list[object] = [*self.states]
        if self.kinds:
            conditions.append(f"(kind IN ({','.join('?' * len(self.kinds))}) OR (? AND action = 'brief'))")
            parameters += [*self.kinds, self.with_briefs]
        if not self.with_inherited:
            conditions.append("NOT inherited")
        bounds = {
            "time >= ?": self.start,
            "sort_time >= ?": self.start,
            "time <= ?": self.end,
            "revision > 0 AND revision > ?": self.after_revision,
            "revision <= ?": self.up_to_revision,
            "+m.id <= ?": self.up_to_id,
        }
        for condition, value in bounds.items():
            if value is not None:
                conditions.append(condition)
                parameters.append(value)
        return " AND ".join(conditions), parameters


def select(
    archive: Archive, selection: Selection, order: Literal["chat", "time"], last: int | None = None
) -> list[int]:
    """Oldest first."""
    where, parameters = selection.where()
    newest_first = ", ".join(f"{term} DESC" for term in _ORDERS[order])
    sql = f"SELECT id FROM messages m WHERE {where} ORDER BY {newest_first} LIMIT ?"
    return [message_id for (message_id,) in archive.db.execute(sql, [*parameters, last or -1])][::-1]


def high_water_mark(archive: Archive) -> dict[str, int]:
    """The latest revision and message id, as of one moment."""
    sql = "SELECT (SELECT value FROM meta WHERE name = 'revision'), (SELECT max(id) FROM messages)"
    revision, message_id = archive.rows(sql)[0]
    return {"revision": revision or 0, "id": message_id or 0}


def chats_of(archive: Archive, selection: Selection) -> list[int]:
    where, parameters = selection.where()
    return [row["chat"] for row in archive.rows(f"SELECT DISTINCT chat FROM messages m WHERE {where}", *parameters)]


def search(archive: Archive, selection: Selection, phrase: str) -> list[int]:
    """Prose before the rest, then newest first."""
    where, parameters = selection.where()
    # GLOB scans twice as fast as instr().
    pattern = "*" + re.sub(r"[*?\[]", r"[\g<0>]", searchable(phrase)) + "*"
    sql = f"""SELECT m.id FROM folded CROSS JOIN messages m ON m.id = folded.id WHERE folded.text GLOB ? AND {where}
              ORDER BY kind NOT IN ('prompt', 'reply'), sort_time DESC, m.id DESC"""
    return [message_id for (message_id,) in archive.db.execute(sql, [pattern, *parameters])]


def file_changes(archive: Archive, selection: Selection) -> list[Row]:
    """The id, chat and path of each edit and deletion, oldest first."""
    where, parameters = selection.where()
    sql = f"""SELECT id, chat, path FROM messages m WHERE action IN ('edit', 'delete') AND path IS NOT NULL AND {where}
              ORDER BY sort_time, chat, position"""
    return archive.rows(sql, *parameters)


def prompt_before(archive: Archive, message: Row) -> str | None:
    # The messages of a cut branch share one position, and the prompt that replaced them has it too.
    sql = """SELECT text FROM messages WHERE chat = ?1 AND (kind = 'prompt' OR action = 'brief') AND (
                 (state = 'current' AND position < ?2)
                 OR (state = ?3 AND state != 'current' AND position = ?2 AND sort_time <= ?4))
             ORDER BY position DESC, sort_time DESC LIMIT 1"""
    text: str | None = archive.value(sql, message["chat"], message["position"], message["state"], message["sort_time"])
    return text


def load(archive: Archive, ids: Sequence[int]) -> Iterator[Row]:
    """No read stays open between batches, so a slow consumer holds nothing up."""
    for start in range(0, len(ids), 200):
        batch = ids[start : start + 200]
        rows = {row["id"]: row for row in archive.rows(f"SELECT * FROM messages WHERE id IN {number_list(batch)}")}
        yield from (rows[message_id] for message_id in batch if message_id in rows)
