"""The messages that a search for risks reads."""

from __future__ import annotations

from collections.abc import Collection

from . import messages
from .connection import Archive, number_list, placeholders
from .messages import MessageRow
from .selection import SHOWN_STATES


def rows(archive: Archive, chats: Collection[int], *, with_all_text: bool) -> list[MessageRow]:
    """These chats' prompts, tool calls and messages with a masked secret, rewound ones too, oldest first."""
    wanted = "kind = 'prompt' OR action IN ('command', 'edit', 'delete', 'read', 'other') OR secrets NOT NULL"
    condition = f"""chat IN {number_list(chats)} AND state IN {placeholders(SHOWN_STATES)} AND (? OR {wanted})
                    ORDER BY sort_time, position, id"""
    return messages.where(archive, condition, *SHOWN_STATES, with_all_text)


def fingerprint(archive: Archive, chats: Collection[int]) -> tuple[object, ...]:
    """A value that changes whenever one of these chats' messages arrives, changes, moves or goes."""
    sql = f"""SELECT count(*), sum(id), sum(digest), sum(sort_time), sum(id * position), sum(id * length(state)),
                     sum(id * length(status))
              FROM messages WHERE chat IN {number_list(chats)}"""
    return tuple(archive.rows(sql)[0])
