"""Numbering a chat's turns."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from functools import cache, partial

from ..archive import selection
from ..archive.messages import MessageRow
from .context import QueryContext


class TurnNumbers:
    """The turns of messages, counted from 1. A rewound turn has the number of the turn that took its place."""

    def __init__(self, context: QueryContext) -> None:
        self._archive = context.archive
        self._positions = cache(partial(selection.request_positions, context.archive))

    def of(self, message: MessageRow) -> int:
        positions = self._positions(message.chat)
        if message.state == "current":
            return max(bisect_right(positions, message.position), 1)
        # The messages of a cut branch share one position, and the prompt that replaced them has it too.
        request = selection.request_before(self._archive, message)
        is_in_rewound_turn = request is not None and request.state != "current"
        return max(bisect_left(positions, message.position) + is_in_rewound_turn, 1)
