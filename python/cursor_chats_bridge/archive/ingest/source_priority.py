"""Which of two copies of a chat is its source, and what happens when that changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...model import PROSE, ChatCopy, Rank
from ...text.when import HOUR, MINUTE
from .. import messages
from ..chats import ChatRow
from ..connection import Archive
from ..messages import MessageRow
from ..read_stats import ReadStats


class _Richness(NamedTuple):
    rank: int
    prompts: int
    prose: int
    gaps: int
    last_time: int


def takes_over(chat: ChatRow, rank: int, updated: int | None, stats: ReadStats) -> bool:
    """Whether another copy of a chat, of this rank and with these contents, becomes its source."""
    if not stats.understood:
        return False
    # A transcript outlives Delete, and does not bring the chat back. A chat that moved to another profile lives on.
    if chat.deleted and rank >= chat.rank:
        return True
    challenger = _Richness(rank, stats.prompts, stats.prose, stats.gaps, stats.last_time or updated or 0)
    holder = _Richness(chat.rank, chat.prompts, chat.prose, chat.gaps, chat.last_time)
    if challenger.rank == holder.rank:
        return challenger.prose > holder.prose
    poor, rich = sorted((challenger, holder))
    if poor.rank == Rank.JOURNAL:
        return (challenger is rich) == bool(rich.prose)
    # Stores split replies differently, so only prompts show that a chat went on in the poorer kind of store.
    went_on = poor.prompts > rich.prompts and poor.last_time > rich.last_time + 2 * MINUTE
    poor_wins = poor.prose > rich.prose and (bool(rich.gaps) or not rich.prose or went_on)
    return poor_wins == (challenger is poor)


def is_held_by_run(chat: ChatRow, rank: int, now: int) -> bool:
    """Whether a poorer copy must wait for the end of a run, since only the source shows a pending approval."""
    return chat.signal == "working" and not chat.deleted and rank < chat.rank and now - chat.last_time < HOUR


def continues_import(archive: Archive, chat: ChatRow, copy: ChatCopy, stats: ReadStats) -> bool:
    """Whether a copy of an imported chat, from the same kind of store, is as new as the import or adds to it."""
    if not stats.understood:
        return False
    if (stats.last_time or chat.last_time) >= chat.last_time and (copy.updated or 0) >= (chat.updated or 0):
        return True
    listed = (record for record in copy.records({}, True) if record.listed and record.messages)
    return not all(messages.has_record(archive, chat.number, record.id) for record in listed)


def hand_over(archive: Archive, left: Sequence[int], entered: Sequence[int], keeps_lacking: bool = True) -> None:
    """Hides the messages that have come again under other ids, and keeps those from being news a second time.

    That happens when another copy takes a chat over, or a mended reader reads it. Prose that did not come again stays
    as rewound, unless it is known to have been misread.
    """
    old = [(text, row) for text, row in _texts(archive, left) if row.kind in PROSE or row.is_request]
    twins = defaultdict(list)
    for text, row in reversed(old):
        twins[text].append(row)
    unmatched = []
    for text, row in _texts(archive, entered):
        if twins[text]:
            _inherit(archive, row, twins[text].pop())
        else:
            unmatched.append((text, row))
    # One store may keep as several messages what the other keeps as one.
    lacking = set()
    for text, row in ((text, row) for text, rows in twins.items() for row in rows):
        kinds = (row.kind, "notice") if row.kind == "prompt" else (row.kind,)
        pieces = [piece for said, piece in unmatched if piece.kind in kinds and (said in text or text in said)]
        for piece in pieces:
            _inherit(archive, piece, row)
        if not pieces and keeps_lacking:
            lacking.add(row.id)
    for row_id in set(left) - lacking:
        archive.update("messages", "id", row_id, state="superseded", pending_since=None)


def comparable(text: str) -> str:
    """Text without what differs between stores: spacing, and the earlier scripts' mark of a cut."""
    return " ".join(text.removesuffix("...[truncated]").split())


def _texts(archive: Archive, ids: Sequence[int]) -> list[tuple[str, MessageRow]]:
    rows = messages.load(archive, ids, with_output=False)
    return [(comparable(row.text), row) for row in rows if row.kind in (*PROSE, "notice")]


def _inherit(archive: Archive, new: MessageRow, old: MessageRow) -> None:
    journaled = None if old.journaled is None else messages.checksum(new.text)
    archive.update(
        "messages", "id", new.id, journaled=journaled, pending_since=old.pending_since, revision=old.revision
    )
