"""What a copy that is not a chat's source still adds to the end of the chat."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from ...model import ChatCopy, Rank, Record, Signal
from .. import messages
from ..chats import ChatRow
from ..connection import Archive
from ..content import content_of
from ..messages import MessageRow
from . import source_priority
from .reconcile import ReadContext, Reconciler
from .source_priority import comparable

_REQUESTS = "chat = ? AND state = 'current' AND (kind = 'prompt' OR action = 'brief') ORDER BY position"


def borrow_signal(archive: Archive, chat: ChatRow, copy: ChatCopy, reading: ReadContext) -> None:
    """Takes from a transcript how the latest turn ended, which a store.db does not record."""
    if (chat.rank, copy.rank) != (Rank.MODEL_MESSAGES, Rank.TRANSCRIPT) or chat.signal == "working":
        return
    rest = _after_latest_request(archive, chat, copy, reading) if copy.signal else None
    signal = copy.signal if rest is not None and not any(map(_is_prompt, rest)) else ""
    if signal != chat.signal:
        archive.update("chats", "number", chat.number, signal=signal, signal_turn=chat.prompts)


def kept_signal(archive: Archive, chat: ChatRow, copy: ChatCopy, reconciler: Reconciler) -> Signal:
    """The borrowed signal of a chat whose source has been read again, unless another turn has begun there."""
    if not chat.signal or copy.signal_may_lag or {chat.rank, copy.rank} != {Rank.MODEL_MESSAGES} or reconciler.left:
        return ""
    entered = messages.load(archive, reconciler.entered, with_output=False)
    return "" if any(message.kind in ("prompt", "notice") for message in entered) else chat.signal


def append_rest(archive: Archive, chat: ChatRow, copy: ChatCopy, reading: ReadContext) -> int | None:
    """Adds what a deleted chat gained after its source was last read, and returns the number of messages.

    Returns None if the copy does not go on from there. Were it to take over, thoughts and outputs would be hidden.
    """
    if not (chat.deleted and chat.prose and not chat.gaps and Rank.JOURNAL < copy.rank < chat.rank):
        return None
    if (rest := _after_latest_request(archive, chat, copy, reading)) is None:
        return None
    start = messages.where(archive, _REQUESTS, chat.number)[-1].position
    condition = "chat = ? AND state = 'current' AND position >= ? ORDER BY position"
    turn = messages.where(archive, condition, chat.number, start, with_output=False)
    last, end = turn[-1], len(list(takewhile(lambda record: not _is_prompt(record), rest)))
    has_ended = last.progress == "ends_turn" or (last.kind == "reply" and chat.signal != "working")
    lacking = [] if has_ended else list(_beyond(turn, rest[:end], reading))
    lacking += _without_rewound(archive, last, rest[end:], reading)
    # Starting past the last message, the reconciler can only add.
    reading = replace(reading, tail_start=replace(last, position=last.position + 1))
    reconciler = Reconciler(archive, chat.number, copy, reading, is_new_source=False)
    reconciler.apply(record for record in lacking if not messages.has_record(archive, chat.number, record.id))
    if (
        reconciler.entered
        and not has_ended
        and (first := messages.by_id(archive, reconciler.entered[0])).kind == "reply"
    ):
        replies = takewhile(lambda row: row.kind == "reply", reversed(turn))
        begun = [row.id for row in replies if comparable(row.text) in comparable(first.text)]
        source_priority.hand_over(archive, begun, [first.id])
    return reconciler.added


def _after_latest_request(archive: Archive, chat: ChatRow, copy: ChatCopy, reading: ReadContext) -> list[Record] | None:
    """The copy's records after the chat's latest request, or None if it lacks that request."""
    asked = [comparable(row.text) for row in messages.where(archive, _REQUESTS, chat.number)]
    if not asked:
        return None
    # People send the same word again and again, such as "continue".
    repeats = asked.count(asked[-1])
    records = (record for record in copy.records({}, True) if record.listed and record.messages)
    for record in records:
        repeats -= _is_prompt(record) and _text(record, reading) == asked[-1]
        if not repeats:
            return list(records)
    return None


def _beyond(turn: Sequence[MessageRow], records: Iterable[Record], reading: ReadContext) -> Iterator[Record]:
    """The records of a turn that come after its stored part. Stores name tools differently, so calls are counted."""
    calls = len({row.record for row in turn if row.kind == "tool"})
    said = " ".join(comparable(row.text) for row in turn if row.kind != "tool" and not row.is_request)
    for record in records:
        if record.messages[0].kind != "tool" and (text := _text(record, reading)) in said:
            said = said.replace(text, "", 1)
        elif calls:
            calls -= record.messages[0].kind == "tool"
        else:
            yield record


def _without_rewound(archive: Archive, last: MessageRow, turns: list[Record], reading: ReadContext) -> list[Record]:
    """These later turns, without those at their start that the user was seen to take back."""
    condition = "chat = ? AND state = 'rewound' AND kind = 'prompt' AND sort_time >= ?"
    rewound = {comparable(row.text) for row in messages.where(archive, condition, last.chat, last.sort_time)}
    return list(dropwhile(lambda record: not _is_prompt(record) or _text(record, reading) in rewound, turns))


def _is_prompt(record: Record) -> bool:
    return record.messages[0].kind == "prompt"


def _text(record: Record, reading: ReadContext) -> str:
    return comparable(content_of(record.messages[0], reading.redact).text)
