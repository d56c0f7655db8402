"""An opening prompt that a chat's source lacks, borrowed from a poorer copy.

In Cursor 3.30, a chat begun from the agent sidebar can have its first prompt only in the transcript.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...model import ChatCopy
from .. import messages
from ..connection import Archive
from ..content import content_of
from ..messages import FIRST_POSITION, MessageRow, Placement
from . import source_priority
from .reconcile import ReadContext


def borrow(archive: Archive, chat: int, copy: ChatCopy, reading: ReadContext) -> bool:
    """Takes the opening prompt of a copy that is not the source, if the source has none. Returns whether it did."""
    first = _first_if_no_prompt(archive, chat)
    # Cursor's own lines, such as its list of tools, can come before the prompt.
    records = (one for one in copy.records({}, True) if one.messages and one.messages[0].kind != "notice")
    record = next(records, None) if first else None
    if not first or not record or record.messages[0].kind != "prompt" or messages.has_record(archive, chat, record.id):
        return False
    content = content_of(record.messages[0], reading.redact)
    if _twin(archive, chat, content.text):
        return False
    time = min(record.time or first.time, first.time)
    place = Placement(chat, record.id, "", FIRST_POSITION, "current", time, not record.time, time, record.digest)
    reading.mark_arrival(place, content)
    messages.insert(archive, [(place, content)])
    return True


def keep(archive: Archive, chat: int, left: Sequence[int]) -> None:
    """Keeps the former source's opening prompt current, where the new source begins without one."""
    opening = next((row for row in messages.load(archive, left) if row.kind != "notice"), None)
    if not opening or (opening.kind, opening.state) != ("prompt", "rewound"):
        return
    if first := _first_if_no_prompt(archive, chat):
        sort_time = min(opening.sort_time, first.sort_time)
        archive.update("messages", "id", opening.id, state="current", position=FIRST_POSITION, sort_time=sort_time)


def give_back(archive: Archive, chat: int) -> None:
    """Lets go of a borrowed prompt once the source opens with a prompt of its own."""
    found = messages.where(archive, "chat = ? AND position <= 0 AND state = 'current' ORDER BY position", chat)
    if len(found) == 2 and found[0].position == FIRST_POSITION and found[1].is_request:
        archive.update("messages", "id", found[0].id, state="rewound", position=0)
        source_priority.hand_over(archive, [found[0].id], [found[1].id])


def _first_if_no_prompt(archive: Archive, chat: int) -> MessageRow | None:
    found = messages.where(archive, "chat = ? AND state = 'current' ORDER BY position LIMIT 1", chat)
    return found[0] if found and found[0].kind not in ("prompt", "notice") else None


def _twin(archive: Archive, chat: int, text: str) -> bool:
    said = archive.column("SELECT text FROM messages WHERE chat = ? AND kind = 'prompt' AND state = 'current'", chat)
    return source_priority.comparable(text) in map(source_priority.comparable, said)
