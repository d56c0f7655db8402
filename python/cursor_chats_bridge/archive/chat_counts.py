"""The figures on a chat's row that follow from its messages."""

from __future__ import annotations

from typing import NamedTuple

from ..text.strings import one_line
from . import chats, forks, messages
from .chats import ChatRow
from .connection import Archive


class Counts(NamedTuple):
    prompts: int
    prose: int
    message_count: int
    last_position: int
    last_time: int


def count(archive: Archive, number: int, from_position: int = messages.FIRST_POSITION) -> Counts:
    sql = """SELECT total(kind = 'prompt'), total(kind IN ('prompt', 'reply')),
                    total(state = 'current' AND (kind IN ('prompt', 'reply') OR action = 'brief')),
                    ifnull(max(CASE state WHEN 'current' THEN position END), 0), ifnull(max(time), 0)
             FROM messages WHERE chat = ? AND position >= ? AND state IN ('current', 'rewound')"""
    return Counts(*map(int, archive.rows(sql, number, from_position)[0]))


def recount(archive: Archive, number: int) -> None:
    """Counts a chat's messages anew, and sees whether it is a fork."""
    first_id = """SELECT id FROM messages WHERE chat = ? AND state != 'superseded'
                  ORDER BY state != 'current', kind != 'prompt' AND action IS NOT 'brief', kind != 'reply', position
                  LIMIT 1"""
    first = next(iter(messages.where(archive, f"id = ({first_id})", number)), None)
    family = chats.number_of(f"{first.record if first.estimated else first.time} {first.text}") if first else None
    opening_line = one_line(first.text, 60) if first else ""
    counts = count(archive, number)._asdict()
    archive.update("chats", "number", number, **counts, family=family, opening_line=opening_line)
    forks.mark_inherited(archive, family, forks.rewound_twins(archive, first) if first else [])


def recount_tail(archive: Archive, chat: ChatRow, from_position: int, before: Counts) -> None:
    """The same for a chat that changed only from a position on. ``before`` is what that part counted until then."""
    after = count(archive, chat.number, from_position)
    archive.update(
        "chats",
        "number",
        chat.number,
        prompts=chat.prompts + after.prompts - before.prompts,
        prose=chat.prose + after.prose - before.prose,
        message_count=chat.message_count + after.message_count - before.message_count,
        last_position=after.last_position,
        last_time=max(chat.last_time, after.last_time),
    )
    forks.mark_inherited(archive, chat.family, from_position=from_position)
