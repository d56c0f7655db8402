"""Matching the messages of two copies of a chat, which share no ids, by their text and order.

Equal messages become anchors. Between two anchors, what is left is paired off turn by turn and kind by kind. Each step
is one pass over the messages, apart from a binary search for each unique anchor.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ...model import PROSE

# The earlier scripts cut a long prompt, so only its start is compared.
_PROMPT_START = 1000
# Stores disagree on whether a line is a prompt or a notice, and a reply or a thought.
_SPEAKER = {"prompt": "user", "notice": "user", "reply": "agent", "thinking": "agent", "tool": "tool"}


@dataclass(slots=True)
class Item:
    """A message, reduced to what every store has."""

    record: str
    # A subagent's instructions count as a prompt.
    kind: str
    # For a tool call, its command or the name of its file.
    text: str
    # None if it is only estimated.
    time: int | None = None
    key: int = field(init=False)

    def __post_init__(self) -> None:
        speaker = _SPEAKER[self.kind]
        self.key = hash((speaker, comparable(self.text)[: _PROMPT_START if speaker == "user" else None]))


class Stretch(NamedTuple):
    """The indexes, on each side, of the messages between two anchors."""

    ours: range
    theirs: range


@dataclass
class Alignment:
    """How their messages relate to ours. Messages are named by their indexes."""

    # Our messages that say the same as one of theirs. One store may keep as several what the other keeps as one.
    twins: dict[int, list[int]] = field(default_factory=dict)
    # For a message of theirs with no twin, ours of the same kind that stands in its place.
    counterparts: dict[int, int] = field(default_factory=dict)
    # Their replies that begin with their twins and go on.
    longer: set[int] = field(default_factory=set)
    # The last stretch follows the last anchor, and may be empty.
    stretches: list[Stretch] = field(default_factory=list)


def comparable(text: str) -> str:
    """Text without what differs between stores: spacing, and the earlier scripts' mark of a cut."""
    return " ".join(text.removesuffix("...[truncated]").split())


def align(ours: Sequence[Item], theirs: Sequence[Item]) -> Alignment:
    ends = (len(ours), len(theirs))
    anchors = _unique_anchors(ours, theirs)
    # Tool calls repeat the most, so they are matched last, where they can mislead the least.
    for kinds in (PROSE, _SPEAKER):
        stretches = _between(anchors, ends)
        anchors = sorted(anchors + [pair for stretch in stretches for pair in _in_order(ours, theirs, stretch, kinds)])
    alignment = Alignment({their: [our] for our, their in anchors}, stretches=_between(anchors, ends))
    for stretch in alignment.stretches:
        for our_turn, their_turn in zip(turns(ours, stretch.ours), turns(theirs, stretch.theirs), strict=False):
            _pair_turn(alignment, ours, theirs, our_turn, their_turn)
    return alignment


def turns(items: Sequence[Item], indexes: Collection[int]) -> list[list[int]]:
    """The indexes, split before each prompt. The first list, which may be empty, ends a turn that began earlier."""
    groups: list[list[int]] = [[]]
    for index in indexes:
        if items[index].kind == "prompt":
            groups.append([])
        groups[-1].append(index)
    return groups


def _between(anchors: list[tuple[int, int]], ends: tuple[int, int]) -> list[Stretch]:
    """The stretches before the anchors, unless empty, and the one after the last."""
    return [
        Stretch(range(start[0] + 1, end[0]), range(start[1] + 1, end[1]))
        for start, end in pairwise([(-1, -1), *anchors, ends])
        if end == ends or end != (start[0] + 1, start[1] + 1)
    ]


def _unique_anchors(ours: Sequence[Item], theirs: Sequence[Item]) -> list[tuple[int, int]]:
    """The longest series, in order on both sides, of prose that each side has exactly once, as in a patience diff."""
    our_indexes, their_indexes = _unique_prose(ours), _unique_prose(theirs)
    pairs = [(our, their_indexes[key]) for key, our in our_indexes.items() if key in their_indexes]
    # For each length of a series, the lowest index of theirs at which one ends.
    ends: list[int] = []
    lengths = []
    for _, their in pairs:
        lengths.append(length := bisect_left(ends, their))
        ends[length : length + 1] = [their]
    series: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _unique_prose(items: Sequence[Item]) -> dict[int, int]:
    counts = Counter(item.key for item in items)
    return {item.key: index for index, item in enumerate(items) if item.kind in PROSE and counts[item.key] == 1}


def _in_order(
    ours: Sequence[Item], theirs: Sequence[Item], stretch: Stretch, kinds: Collection[str]
) -> Iterator[tuple[int, int]]:
    """Each of our messages of these kinds, with the next equal one of theirs."""
    waiting = defaultdict[int, deque[int]](deque)
    for their in stretch.theirs:
        waiting[theirs[their].key].append(their)
    last = -1
    for our in (index for index in stretch.ours if ours[index].kind in kinds):
        equal = waiting[ours[our].key]
        while equal and equal[0] <= last:
            equal.popleft()
        if equal:
            yield our, (last := equal[0])


def _pair_turn(
    alignment: Alignment, ours: Sequence[Item], theirs: Sequence[Item], our_turn: list[int], their_turn: list[int]
) -> None:
    """Pairs off the messages of one turn that have no equal on the other side."""
    free = defaultdict[str, deque[tuple[int, str]]](deque)
    for our in our_turn:
        free[ours[our].kind].append((our, comparable(ours[our].text)))
    for their in their_turn:
        candidates = free[theirs[their].kind]
        twins, rest = _take_pieces(candidates, comparable(theirs[their].text), theirs[their].kind == "reply")
        if twins:
            alignment.twins[their] = twins
            alignment.longer.update([their] if rest else [])
        elif candidates:
            our, text = candidates.popleft()
            if theirs[their].kind == "reply" and _letters(text) == _letters(theirs[their].text):
                alignment.twins[their] = [our]
            else:
                alignment.counterparts[their] = our


def _letters(text: str) -> str:
    """The letters and digits of a text, which are the same however a store formats it."""
    return "".join(filter(str.isalnum, text))


def _take_pieces(pieces: deque[tuple[int, str]], text: str, may_be_split: bool) -> tuple[list[int], str]:
    """Takes the next pieces that spell out the start of a text. Returns their indexes, and the rest of the text."""
    taken = []
    while may_be_split and pieces and text:
        index, piece = pieces[0]
        if text.startswith(piece):
            pieces.popleft()
            text = text[len(piece) :].lstrip()
        elif piece.startswith(text):
            pieces[0], text = (index, piece[len(text) :].lstrip()), ""
        else:
            break
        taken.append(index)
    return taken, text
