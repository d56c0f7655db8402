"""Deciding what a poorer copy adds to a chat: its opening prompt, what fills a hole, and what comes after the end."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ...text.when import MINUTE
from .alignment import Alignment, Item, Stretch, align, comparable, turns


class Rewound:
    """What the user was seen to take back. A transcript can go on holding it."""

    def __init__(self, items: Iterable[tuple[int, Item]]) -> None:
        """Takes each message with the position at which it was cut, in order."""
        self._positions = {line: position for position, item in items for line in _lines(item)}

    def holds(self, items: Iterable[Item], from_position: int) -> bool:
        """Whether all of these messages were cut at that position or after it."""
        positions = [self._positions.get(line, -1) for item in items if item.kind != "notice" for line in _lines(item)]
        return min(positions, default=-1) >= from_position


def _lines(item: Item) -> list[int]:
    """A hash for each of a message's lines. Stores split replies differently, but only between lines."""
    lines = filter(None, map(comparable, item.text.splitlines()))
    return [hash((item.kind, line)) for line in lines] or [item.key]


class Source(NamedTuple):
    """A chat's messages as its source has them, and what is known of those that it lacks."""

    items: Sequence[Item]
    positions: Sequence[int]
    rewound: Rewound
    # How many records are missing before each index. None if some are, and it is not known where.
    holes: Mapping[int, int] | None
    # Whether its last turn is known to be complete.
    has_ended: bool
    # Whether it can no longer be read, so that anything may have happened since.
    is_gone: bool = False
    # Whether the other copy changed after the source was last seen, so that it may have a new answer to a prompt.
    is_outdated: bool = False
    # When it last changed. It has seen every turn that began earlier.
    updated: int = 0


class Merge(NamedTuple):
    alignment: Alignment
    # The indexes of the poorer copy's messages that go before each of the source's, or after its last.
    additions: dict[int, list[int]]


def merge(source: Source, theirs: Sequence[Item]) -> Merge:
    opening = _lacking_opening(source.items, theirs)
    # Without it, both copies begin in the middle of the same turn.
    theirs = [Item(item.record, "notice", "") if index == opening else item for index, item in enumerate(theirs)]
    alignment, first = align(source.items, theirs), 0 if opening is None else opening + 1
    additions, holes = defaultdict[int, list[int]](list), _Holes(source)
    additions[0] += [] if opening is None else [opening]
    for stretch in alignment.stretches:
        unmatched = [index for index in stretch.theirs if index >= first and index not in alignment.twins]
        unmatched = _without_rewound(source, theirs, stretch, unmatched)
        for before, index in holes.fill(stretch, [index for index in unmatched if index not in alignment.counterparts]):
            additions[before].append(index)
            first = index + 1
        if stretch is alignment.stretches[-1]:
            rest = [index for index in unmatched if index >= first]
            additions[len(source.items)] += _after_end(source, theirs, alignment, rest)
    return Merge(alignment, dict(additions))


class _Holes:
    """Deals extra messages out to a source's holes, stretch by stretch.

    Of several equal messages the first are matched, so the one that a hole lacks can turn up later in its turn.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._next, self._room = source, 0, 0

    def fill(self, stretch: Stretch, extra: list[int]) -> Iterator[tuple[int, int]]:
        """Each extra message that has room, after the index of the source's message before which it goes."""
        items, holes, waiting = self._source.items, self._source.holes, deque(extra)
        if holes is None:
            yield from ((stretch.ours.stop, index) for index in extra)
            return
        for before in range(self._next, stretch.ours.stop + 1):
            is_new_turn = before > 0 and items[before - 1].kind == "prompt"
            self._room = holes.get(before, 0) + (0 if is_new_turn else self._room)
            while before >= stretch.ours.start and self._room and waiting:
                self._room -= 1
                yield before, waiting.popleft()
        self._next = stretch.ours.stop + 1


def _lacking_opening(ours: Sequence[Item], theirs: Sequence[Item]) -> int | None:
    """The index of their opening prompt, if we lack it. Cursor 3.30 can keep it only in the transcript."""
    # Cursor's own lines, such as its list of tools, can come before the prompt.
    index = next((index for index, item in enumerate(theirs) if item.kind != "notice"), None)
    if index is None or theirs[index].kind != "prompt" or not ours or ours[0].kind in ("prompt", "notice"):
        return None
    our_first = next((item for item in ours if item.kind == "prompt"), None)
    return None if our_first and our_first.key == theirs[index].key else index


def _without_rewound(source: Source, theirs: Sequence[Item], stretch: Stretch, indexes: list[int]) -> list[int]:
    position = source.positions[stretch.ours.start - 1] if stretch.ours.start else 0
    kept = (turn for turn in turns(theirs, indexes) if not source.rewound.holds((theirs[i] for i in turn), position))
    return list(chain.from_iterable(kept))


def _after_end(source: Source, theirs: Sequence[Item], alignment: Alignment, indexes: list[int]) -> Iterator[int]:
    """Those of their last messages that the source never had, as opposed to words that it has otherwise or has cut."""
    rest_of_turn, *later_turns = turns(theirs, indexes)
    if source.is_gone:
        yield from (index for index in rest_of_turn if source.is_outdated or index not in alignment.counterparts)
        # A transcript gives its times to the minute.
        since = next((item.time or 0 for item in reversed(source.items) if item.kind == "prompt"), 0) - MINUTE
    elif any(source.items[index].kind == "prompt" for index in alignment.stretches[-1].ours):
        return  # The copy lacks the source's last prompt, so it lags.
    else:
        yield from (index for index in rest_of_turn if index not in alignment.counterparts and not source.has_ended)
        since = source.updated
    for turn in later_turns:
        time = theirs[turn[0]].time
        if not time or time > since:
            yield from turn
