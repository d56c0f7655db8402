"""The figures on a chat's row, which follow from its messages."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

from ..text.strings import one_line
from .connection import Archive, Row, number_list


def number_of(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7], "big")


def find(archive: Archive, chat_id: str) -> Row | None:
    return archive.row("SELECT * FROM chats WHERE number = ?", number_of(chat_id))


def activity(chat: Row) -> tuple[bool, int, int]:
    """Sorts the active chat last: one that Cursor still holds, with the latest message."""
    return not chat["deleted"], chat["last_time"], chat["changed"] or 0


def active(archive: Archive) -> list[Row]:
    """The active chat of each workspace id."""
    sql = """SELECT workspace_id, number FROM chats WHERE NOT excluded AND NOT is_subagent AND NOT deleted
             ORDER BY last_time, changed, rowid"""
    latest = dict(map(tuple, archive.rows(sql))).values()
    return archive.rows(f"SELECT * FROM chats WHERE number IN {number_list(latest)} ORDER BY last_time")


def recount(archive: Archive, number: int) -> None:
    totals = archive.rows(
        """SELECT total(kind = 'prompt') AS prompts, total(kind IN ('prompt', 'reply')) AS prose,
                  total(state = 'current' AND (kind IN ('prompt', 'reply') OR action = 'brief')) AS message_count,
                  ifnull(max(CASE state WHEN 'current' THEN position END), 0) AS last_position,
                  ifnull(max(time), 0) AS last_time
           FROM messages WHERE chat = ? AND state IN ('current', 'rewound')""",
        number,
    )[0]
    first = archive.row(
        """SELECT record, time, estimated, text FROM messages WHERE id = (
               SELECT id FROM messages WHERE chat = ? AND state != 'superseded'
               ORDER BY state != 'current', kind != 'prompt' AND action IS NOT 'brief', kind != 'reply', position
               LIMIT 1)""",
        number,
    )
    family = number_of(f"{first['record' if first['estimated'] else 'time']} {first['text']}") if first else None
    opening_line = one_line(first["text"], 60) if first else ""
    archive.update("chats", "number", number, **dict(totals), family=family, opening_line=opening_line)
    mark_inherited(archive, family, _former_kin(archive, first) if first else [])


def _former_kin(archive: Archive, first: Row) -> list[int]:
    """Chats that opened with this message until they were rewound."""
    sql = "SELECT chat FROM messages WHERE sort_time = ? AND state = 'rewound' AND NOT estimated AND text = ?"
    return [chat for (chat,) in archive.rows(sql, first["time"], first["text"])]


def mark_inherited(archive: Archive, family: int | None, others: Iterable[int] = ()) -> None:
    """A fork copies its parent's messages. The oldest chat owns them, and the journal tells of them once."""
    sql = f"SELECT number, created FROM chats WHERE family = ? OR number IN {number_list(others)}"
    members = archive.rows(f"{sql} ORDER BY created, rowid", family)
    if len(members) < 2:
        return
    owners: dict[tuple[object, ...], Row] = {}
    sql = """SELECT id, chat, record, time, estimated, inherited, told, waiting, kind, text FROM messages
             WHERE chat = ? AND state IN ('current', 'rewound')"""
    for member in members:
        for message in archive.rows(sql, member["number"]):
            # The original may have been rewritten since it was copied, so a true time says more than the text.
            mark = hash(message["text"]) if message["estimated"] else message["time"]
            owner = owners.setdefault((message["kind"], mark, message["record"]), message)
            if not message["estimated"]:
                # Older builds gave the copies new ids. A message older than its own chat was not written there.
                twin = owners.setdefault((message["kind"], mark, hash(message["text"])), message)
                owner = twin if owner is message and message["time"] < (member["created"] or 0) else owner
            if owner["chat"] != message["chat"] and not message["inherited"]:
                archive.update("messages", "id", message["id"], inherited=True)
                if message["told"] is not None and owner["told"] is None:
                    archive.update("messages", "id", owner["id"], told=message["told"], waiting=None, revision=0)
