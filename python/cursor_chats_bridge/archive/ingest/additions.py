"""Deciding what a poorer copy adds to a chat: its opening prompt, what fills a hole, and what comes after the end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ...text.when import MINUTE
from .alignment import Alignment, Item, Stretch, align, comparable, turns


class Rewound:
    """What the user was seen to take back. A transcript can go on holding it."""

    def __init__(self, items: Iterable[tuple[int, Item]]) -> None:
        """Takes each message with the position at which it was cut, in order."""
        self._positions = {line: position for position, item in items for line in _lines(item)}

    def holds(self, items: Iterable[Item], from_position: int) -> bool:
        """Whether all of these messages were cut at that position or after it."""
        return all(self._positions.get(line, -1) >= from_position for item in items for line in _lines(item))


def _lines(item: Item) -> Iterator[tuple[str, int]]:
    """Stores split replies differently, but only between lines."""
    lines = filter(None, map(comparable, item.text.splitlines()))
    return ((item.kind, hash(line)) for line in lines if item.kind != "notice")


@dataclass(frozen=True)
class Source:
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
    # When it last changed. It has seen every turn that began earlier.
    updated: int = 0


@dataclass
class Merge:
    alignment: Alignment
    # The indexes of the poorer copy's messages that go before each of the source's, or after its last.
    additions: dict[int, list[int]] = field(default_factory=dict)

    def add(self, before: int, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.additions.setdefault(before, []).append(index)


def merge(source: Source, theirs: Sequence[Item]) -> Merge:
    opening = _lacking_opening(source.items, theirs)
    # Without it, both copies begin in the middle of the same turn.
    theirs = [Item(item.record, "notice", "") if index == opening else item for index, item in enumerate(theirs)]
    result = Merge(align(source.items, theirs))
    result.add(0, [] if opening is None else [opening])
    alignment = result.alignment
    for stretch in alignment.stretches:
        first = 0 if opening is None else opening + 1
        unmatched = [index for index in stretch.theirs if index >= first and index not in alignment.twins]
        unmatched = _without_rewound(source, theirs, stretch, unmatched)
        filled = _fill_holes(result, source, stretch, [i for i in unmatched if i not in alignment.reworded])
        if stretch is alignment.stretches[-1]:
            rest = [index for index in unmatched if index > filled]
            result.add(len(source.items), _after_end(source, theirs, alignment, rest))
    return result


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


def _fill_holes(result: Merge, source: Source, stretch: Stretch, extra: list[int]) -> int:
    """Deals the extra messages out to the stretch's holes. Returns the index of the last one dealt, or -1."""
    holes = {stretch.ours.stop: len(extra)} if source.holes is None else source.holes
    dealt = 0
    for before in range(stretch.ours.start, stretch.ours.stop + 1):
        filling = extra[dealt : dealt + holes.get(before, 0)]
        result.add(before, filling)
        dealt += len(filling)
    return extra[dealt - 1] if dealt else -1


def _after_end(source: Source, theirs: Sequence[Item], alignment: Alignment, indexes: list[int]) -> Iterator[int]:
    """Those of their last messages that the source never had, as opposed to words that it has otherwise or has cut."""
    rest_of_turn, *later_turns = turns(theirs, indexes)
    if source.is_gone:
        yield from rest_of_turn
        # A transcript gives its times to the minute.
        since = next((item.time or 0 for item in reversed(source.items) if item.kind == "prompt"), 0) - MINUTE
    elif any(source.items[index].kind == "prompt" for index in alignment.stretches[-1].ours):
        return  # The copy lacks the source's last prompt, so it lags.
    else:
        yield from (index for index in rest_of_turn if index not in alignment.reworded and not source.has_ended)
        since = source.updated
    for turn in later_turns:
        time = theirs[turn[0]].time
        if not time or time > since:
            yield from turn
