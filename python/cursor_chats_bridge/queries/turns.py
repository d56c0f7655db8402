"""Numbering a chat's turns."""

from __future__ import annotations

from bisect import bisect_right

from ..archive import selection
from ..archive.messages import MessageRow
from ..archive.selection import SHOWN_STATES, Selection
from .context import QueryContext


class TurnNumbers:
    """The turns of one chat, counted from 1. A rewound turn has the number of the turn that took its place."""

    def __init__(self, context: QueryContext, chat: int) -> None:
        requests = selection.rows(
            context.archive, Selection([chat], ("prompt",), SHOWN_STATES, with_briefs=True), "chat"
        )
        self._positions = [request.position for request in requests if request.state == "current"]
        self._rewound = [request for request in requests if request.state != "current"]

    def of(self, message: MessageRow) -> int:
        if message.state == "current":
            return max(bisect_right(self._positions, message.position), 1)
        # The messages of a cut branch share one position, and the prompt that replaced them has it too.
        follows_rewound_request = any(
            request.position == message.position and request.sort_time <= message.sort_time for request in self._rewound
        )
        return max(bisect_right(self._positions, message.position - 1) + follows_rewound_request, 1)
