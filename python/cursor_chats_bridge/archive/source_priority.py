"""Which of two copies of a chat supplies it, and what happens when that changes."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ..model import PROSE, Rank
from ..text.when import MINUTE
from . import messages
from .connection import Archive, Row


class Richness(NamedTuple):
    rank: int
    prompts: int
    prose: int
    gaps: int
    last_time: int


def is_richer(challenger: Richness, holder: Richness) -> bool:
    if challenger.rank == holder.rank:
        return challenger.prose > holder.prose
    poor, rich = sorted((challenger, holder))
    if poor.rank == Rank.JOURNAL:
        return (challenger is rich) == bool(rich.prose)
    # Stores split replies differently, so only prompts show that a chat went on in the poorer kind of store.
    went_on = poor.prompts > rich.prompts and poor.last_time > rich.last_time + 2 * MINUTE
    poor_wins = poor.prose > rich.prose and (bool(rich.gaps) or not rich.prose or went_on)
    return poor_wins == (challenger is poor)


def hand_over(archive: Archive, left: list[int], entered: list[int]) -> None:
    """When another copy takes a chat over, its messages have other ids, but are not news a second time.

    What the new copy also says is hidden. Prose that it lacks stays, as rewound.
    """
    sql = "SELECT id, kind, action, text, told, waiting, revision FROM messages WHERE id = ?"

    def prose(ids: list[int]) -> list[tuple[str, Row]]:
        rows = (row for message_id in ids for row in archive.rows(sql, message_id))
        return [
            (" ".join(row["text"].removesuffix("...[truncated]").split()), row)
            for row in rows
            if row["kind"] in PROSE or row["action"] == "brief"
        ]

    old, new = prose(left), prose(entered)
    twins = defaultdict(list)
    for text, row in reversed(old):
        twins[text].append(row)
    unmatched = []
    for text, row in new:
        if twins[text]:
            _inherit(archive, row, twins[text].pop())
        else:
            unmatched.append((text, row))
    # One store may keep as several messages what the other keeps as one.
    lacking = set()
    for text, row in ((text, row) for text, rows in twins.items() for row in rows):
        pieces = [pair for pair in unmatched if pair[1]["kind"] == row["kind"] and (pair[0] in text or text in pair[0])]
        for _, piece in pieces:
            _inherit(archive, piece, row)
        if not pieces:
            lacking.add(row["id"])
    for message_id in set(left) - lacking:
        archive.update("messages", "id", message_id, state="superseded", waiting=None)


def _inherit(archive: Archive, new: Row, old: Row) -> None:
    told = None if old["told"] is None else messages.checksum(new["text"])
    archive.update("messages", "id", new["id"], told=told, waiting=old["waiting"], revision=old["revision"])
