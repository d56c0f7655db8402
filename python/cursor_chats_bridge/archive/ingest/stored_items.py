"""A chat's messages in the form in which two copies are aligned."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from ...model import Record
from .. import messages
from ..chats import ChatRow
from ..connection import Archive
from ..content import Content
from ..messages import MessageRow
from .additions import Rewound, Source
from .alignment import Item


def current_rows(archive: Archive, chat: int, from_position: int = messages.FIRST_POSITION) -> list[MessageRow]:
    """A chat's current messages in order, without their output."""
    condition = "chat = ? AND position >= ? AND state = 'current' ORDER BY position"
    return messages.where(archive, condition, chat, from_position, with_output=False)


def source_of(archive: Archive, chat: ChatRow, rows: Sequence[MessageRow]) -> Source:
    condition = "chat = ? AND position >= ? AND state IN ('rewound', 'unlisted') ORDER BY position"
    cut = messages.where(archive, condition, chat.number, rows[0].position if rows else 0, with_output=False)
    index_after = {"": 0} | {row.record: index for index, row in enumerate(rows, 1)}
    counts = json.loads(chat.holes or "{}")
    holes = {index_after[record]: count for record, count in counts.items() if record in index_after}
    last = rows[-1] if rows else None
    return Source(
        [item_of_row(row) for row in rows],
        [row.position for row in rows],
        Rewound((row.position, item_of_row(row)) for row in cut),
        holes=None if chat.gaps and chat.holes is None else holes,
        has_ended=bool(last and (last.progress == "ends_turn" or (last.kind, chat.signal) == ("reply", "done"))),
    )


def as_records(rows: Iterable[MessageRow]) -> list[Record]:
    """Records without messages, which keep the stored ones in this order."""
    return [Record(record, time=time) for record, time in {row.record: row.time for row in rows}.items()]


def item_of_row(row: MessageRow) -> Item:
    return Item(row.record, *kind_and_text(row), None if row.estimated else row.time)


def kind_and_text(content: Content) -> tuple[str, str]:
    """What identifies a message in any store. Stores name tools differently, and spell paths differently."""
    if content.kind != "tool":
        return "prompt" if content.action == "brief" else content.kind, content.text
    file_name = (content.path or "").replace("\\", "/").rpartition("/")[2]
    return "tool", file_name if content.action in ("read", "edit", "delete") else content.command or ""
