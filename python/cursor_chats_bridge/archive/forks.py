"""Messages that a fork copied from its parent. The oldest chat owns them, and the journal has them once."""

from __future__ import annotations

from collections.abc import Iterable

from . import messages
from .connection import Archive, number_list
from .messages import MessageRow


def rewound_twins(archive: Archive, first: MessageRow) -> list[int]:
    """The chats that opened with this message until they were rewound."""
    sql = "SELECT chat FROM messages WHERE sort_time = ? AND state = 'rewound' AND NOT estimated AND text = ?"
    return archive.column(sql, first.time, first.text)


def mark_inherited(
    archive: Archive, family: int | None, others: Iterable[int] = (), from_position: int = messages.FIRST_POSITION
) -> None:
    """Marks the messages of a family's chats that an older one of them has too."""
    # Two queries, since for one with an OR some versions of SQLite scan every chat.
    numbers = [*archive.column("SELECT number FROM chats WHERE family = ?", family), *others]
    sql = f"SELECT number, created FROM chats WHERE number IN {number_list(numbers)} ORDER BY created, rowid"
    members = archive.rows(sql)
    if len(members) < 2:
        return
    owners: dict[tuple[object, ...], MessageRow] = {}
    condition = "chat = ? AND position >= ? AND state IN ('current', 'rewound')"
    for number, created in members:
        for message in messages.where(archive, condition, number, from_position, with_output=False):
            # The original may have been rewritten since it was copied, so an exact time replaces the text.
            mark = message.text if message.estimated else message.time
            owner = owners.setdefault((message.kind, mark, message.record), message)
            if not message.estimated:
                # Older builds gave the copies new ids. A message older than its own chat was not written there.
                twin = owners.setdefault((message.kind, mark, hash(message.text)), message)
                owner = twin if owner is message and message.time < (created or 0) else owner
            if owner.chat != message.chat and not message.inherited:
                archive.update("messages", "id", message.id, inherited=True)
                if message.journaled is not None and owner.journaled is None:
                    archive.update(
                        "messages", "id", owner.id, journaled=message.journaled, pending_since=None, revision=0
                    )
