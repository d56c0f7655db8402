"""A chat's recent steps, divided into turns."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

from ...archive import selection
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...shell import path_kinds
from ...shell.steps import Step
from ..context import QueryContext
from .recent_steps import RecentSteps


@dataclass(frozen=True)
class RecentTurn:
    request: MessageRow
    # Its commands and edits, and all of the chat's up to its end. Rewound ones are left out.
    steps: list[Step]
    steps_so_far: list[Step]


def turns_of(recent: RecentSteps) -> list[RecentTurn]:
    """The turns, oldest first."""
    request_ids = {request.id for request in recent.requests}
    starts = [index for index, step in enumerate(recent.current) if step.id in request_ids]
    return [
        RecentTurn(recent.rows[recent.current[start].id], recent.current[start + 1 : end], recent.current[:end])
        for start, end in zip(starts, [*starts[1:], len(recent.current)], strict=False)
    ]


def last_replies(context: QueryContext, turns: list[RecentTurn]) -> dict[int, MessageRow]:
    """The last reply of each of these consecutive turns that has one, by the id of the turn's request."""
    if not turns:
        return {}
    first, positions = turns[0].request, [turn.request.position for turn in turns]
    prose = Selection([first.chat], ("prompt", "reply"), ("current",), from_position=first.position, with_briefs=True)
    replies = {}
    for row in selection.rows(context.archive, prose, "chat", with_output=False):
        if row.is_request and row.position > positions[-1]:
            break
        if row.kind == "reply":
            replies[turns[bisect_right(positions, row.position) - 1].request.id] = row
    return replies


def edits_source(step: Step) -> bool:
    """Whether a step changed a file other than documentation."""
    return step.action in ("edit", "delete") and step.took_effect and not path_kinds.is_prose(step.path)
