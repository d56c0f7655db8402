"""The messages that a search for risks reads."""

from __future__ import annotations

from collections.abc import Collection

from . import messages
from .connection import Archive, number_list, placeholders
from .messages import MessageRow
from .selection import SHOWN_STATES


def rows(archive: Archive, chats: Collection[int], *, with_all_text: bool) -> list[MessageRow]:
    """These chats' prompts, commands, file tools and messages with a masked secret, rewound ones too, oldest first."""
    wanted = "kind = 'prompt' OR action IN ('command', 'edit', 'delete', 'read') OR secrets NOT NULL"
    condition = f"""chat IN {number_list(chats)} AND state IN {placeholders(SHOWN_STATES)} AND (? OR {wanted})
                    ORDER BY sort_time, position, id"""
    return messages.where(archive, condition, *SHOWN_STATES, with_all_text)
