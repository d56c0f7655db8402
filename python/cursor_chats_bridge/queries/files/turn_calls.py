"""A chat's edits and commands, its subagents' included, each with the turn that it belongs to."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ...archive import chats, messages, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ...errors import BridgeError
from ...text.strings import counted, one_line
from ..context import QueryContext
from ..turns import TurnNumbers
from .file_changes import changes_a_file

# Stands for every turn of a chat.
ALL = "all"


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


def parse_turn(turn: str | int | None) -> int | str | None:
    """A turn as it was typed: its number, ALL, or None for the latest."""
    text = "" if turn is None else str(turn).strip().lower()
    if text in ("", "last", "latest"):
        return None
    if text != ALL and not (text.isdecimal() and len(text) < 10 and int(text)):
        raise BridgeError("BadTurn", f"There is no turn '{one_line(text, 40)}'. Give a number from 1, or All.")
    return ALL if text == ALL else int(text)


def explain_turn(context: QueryContext, chat: ChatRow, number: int, calls: list[TurnCall]) -> None:
    """Says that a turn does not exist or changed nothing, and which turns did."""
    edited = sorted({call.turn.number for call in calls if changes_a_file(call.row)})
    count = len(selection.requests(context.archive, chat.number))
    text = f"Chat {one_line(chat.chat_id, 50)} has {counted(count, 'turn')}. Turns with edits: "
    text += ("..., " if len(edited) > 20 else "") + (", ".join(map(str, edited[-20:])) or "none")
    if number > max(count, 1) and number not in edited:
        context.errors.append(BridgeError("TurnNotFound", f"There is no turn {number}. {text}.", "ObjectNotFound"))
    else:
        context.warn("NoChangeInTurn", f"{text}.")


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


def find_messages(context: QueryContext, chat: ChatRow, message_ids: Iterable[str]) -> Iterator[MessageRow | None]:
    """The message with each id, in a chat or its subagents."""
    family = chats.with_descendants(context.archive, chat)
    for message_id in message_ids:
        yield next(filter(None, (messages.find(context.archive, member.number, message_id) for member in family)), None)


def turns_of_messages(context: QueryContext, chat: ChatRow, message_ids: Iterable[str]) -> Iterator[Turn]:
    """The turn of a chat to which each message belongs, be it the chat's own or a subagent's."""
    known, numbers = turns(context, chat), TurnNumbers(context)
    for row in find_messages(context, chat, message_ids):
        if not row:
            raise BridgeError("MessageNotFound", "A piped message is not in that chat.", "ObjectNotFound")
        is_own = row.chat == chat.number
        yield Turn(chat.number, numbers.of(row), is_rewound=row.state != "current") if is_own else turn_at(known, row)


def calls_of_chat(context: QueryContext, chat: ChatRow, start: int | None = None) -> list[TurnCall]:
    """The calls since a time, oldest first."""
    archive = context.archive
    calls = Selection([chat.number], states=SHOWN_STATES, actions=("edit", "delete", "command"), start=start)
    own = [*_requests(context, chat), *selection.rows(archive, calls, "chat", with_output=False)]
    own.sort(key=lambda row: (row.position, row.state == "current", row.sort_time, row.id))
    known, turn_calls = _number_turns(chat, own)
    if helpers := [helper.number for helper in chats.with_descendants(archive, chat)[1:]]:
        theirs = selection.rows(archive, replace(calls, chats=helpers, with_inherited=False), "time", with_output=False)
        turn_calls += [TurnCall(turn_at(known, row), row) for row in theirs]
    return sorted(turn_calls, key=lambda call: call.row.sort_time)


def _requests(context: QueryContext, chat: ChatRow) -> list[MessageRow]:
    return selection.rows(
        context.archive, Selection([chat.number], ("prompt",), SHOWN_STATES, with_briefs=True), "chat"
    )


def _number_turns(chat: ChatRow, rows: list[MessageRow]) -> tuple[list[Turn], list[TurnCall]]:
    current = latest = Turn(chat.number, 1)
    known, calls, count = [current], [], 0
    for row in rows:
        is_rewound = row.state != "current"
        if row.is_request:
            latest = Turn(chat.number, count + 1, row, is_rewound)
            known.append(latest)
            if not is_rewound:
                current, count = latest, count + 1
        elif not is_rewound:
            latest = current
            calls.append(TurnCall(current, row))
        else:
            calls.append(TurnCall(replace(latest, is_rewound=True), row))
    return sorted(known, key=_start_of), calls


def _start_of(turn: Turn) -> int:
    return turn.request.sort_time if turn.request else 0
