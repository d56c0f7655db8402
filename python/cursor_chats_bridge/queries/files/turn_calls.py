"""A chat's edits and commands, its subagents' included, each with the turn that it belongs to."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, replace

from ...archive import chats, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ..context import QueryContext


@dataclass(frozen=True)
class Turn:
    chat: int
    # Counted from 1. A rewound turn has the number of the turn that took its place.
    number: int
    request: MessageRow | None = None
    is_rewound: bool = False

    @property
    def key(self) -> tuple[int, int, bool]:
        return self.chat, self.request.id if self.request else 0, self.is_rewound


@dataclass(frozen=True)
class TurnCall:
    turn: Turn
    # Without its output.
    row: MessageRow


def main_chat(context: QueryContext, number: int) -> ChatRow:
    """The chat in whose turns the work of this one counts: a subagent's topmost parent, unless that is excluded."""
    root = chats.root_of(context.archive, context.chat(number))
    return context.chat(number) if root.excluded else root


def turns(context: QueryContext, chat: ChatRow) -> list[Turn]:
    """A chat's turns in the order of time, the rewound ones too."""
    return _number_turns(chat, _requests(context, chat))[0]


def turn_at(known: list[Turn], row: MessageRow) -> Turn:
    """The turn of its parent in which a subagent made a call."""
    turn = known[max(bisect_right(known, row.sort_time, key=_start_of) - 1, 0)]
    return turn if row.state == "current" else replace(turn, is_rewound=True)


def calls_of_chat(context: QueryContext, chat: ChatRow, start: int | None = None) -> list[TurnCall]:
    """The calls since a time, oldest first."""
    archive = context.archive
    calls = Selection([chat.number], states=SHOWN_STATES, actions=("edit", "delete", "command"), start=start)
    own = [*_requests(context, chat), *selection.rows(archive, calls, "chat", with_output=False)]
    own.sort(key=lambda row: (row.position, row.state == "current", row.sort_time, row.id))
    known, found = _number_turns(chat, own)
    if helpers := [helper.number for helper in chats.with_descendants(archive, chat)[1:]]:
        theirs = selection.rows(archive, replace(calls, chats=helpers, with_inherited=False), "time", with_output=False)
        found += [TurnCall(turn_at(known, row), row) for row in theirs]
    return sorted(found, key=lambda call: call.row.sort_time)


def _requests(context: QueryContext, chat: ChatRow) -> list[MessageRow]:
    return selection.rows(
        context.archive, Selection([chat.number], ("prompt",), SHOWN_STATES, with_briefs=True), "chat"
    )


def _number_turns(chat: ChatRow, rows: list[MessageRow]) -> tuple[list[Turn], list[TurnCall]]:
    current = latest = Turn(chat.number, 1)
    found, calls, count = [current], [], 0
    for row in rows:
        is_rewound = row.state != "current"
        if row.is_request:
            latest = Turn(chat.number, count + 1, row, is_rewound)
            found.append(latest)
            if not is_rewound:
                current, count = latest, count + 1
        elif not is_rewound:
            latest = current
            calls.append(TurnCall(current, row))
        else:
            calls.append(TurnCall(replace(latest, is_rewound=True), row))
    return sorted(found, key=_start_of), calls


def _start_of(turn: Turn) -> int:
    return turn.request.sort_time if turn.request else 0
