"""Which lines two texts have in common. Every diff and line count that the project computes comes from here."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

_LINE = re.compile(r".*\n|.+")
# The work allowed for an exact answer: it grows with the texts, up to about a second.
_LEAST_STEPS, _STEPS_PER_LINE, _MOST_STEPS = 20_000, 50, 2_000_000


def split_lines(text: str) -> list[str]:
    """The lines with their endings. As in git, only a line feed ends one."""
    return _LINE.findall(text)


def bare_lines(text: str) -> list[str]:
    """The lines without their endings or a byte order mark."""
    return [line.rstrip("\r\n") for line in split_lines(text.removeprefix("\ufeff"))]


def matching_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The positions in each text of the lines that stay, in order.

    They are as many as can be, unless so many lines moved that the search passes its limit of work.
    """
    shared = min(len(old), len(new))
    head = next((n for n in range(shared) if old[n] != new[n]), shared)
    tail = next((n for n in range(shared - head) if old[-1 - n] != new[-1 - n]), shared - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    common = set(old[head:old_end]) & set(new[head:new_end])
    in_old = [n for n in range(head, old_end) if old[n] in common]
    in_new = [n for n in range(head, new_end) if new[n] in common]
    old_middle, new_middle = [old[n] for n in in_old], [new[n] for n in in_new]
    middle = _longest_common_subsequence(old_middle, new_middle) or _around_unique_lines(old_middle, new_middle)
    return [
        *((n, n) for n in range(head)),
        *((in_old[x], in_new[y]) for x, y in middle),
        *((old_end + n, new_end + n) for n in range(tail)),
    ]


def unique_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of the lines that each text has exactly once, in the order of the old text."""
    old_counts, new_counts = Counter(old), Counter(new)
    in_new = {line: y for y, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    return [(x, in_new[line]) for x, line in enumerate(old) if line in in_new]


def _around_unique_lines(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Patience diff: the most unique lines that keep their order, and the best match in each gap between them."""
    anchors = _longest_increasing(unique_lines(old, new))
    pairs, old_start, new_start = list(anchors), 0, 0
    for old_end, new_end in [*anchors, (len(old), len(new))] if anchors else ():
        gap = _longest_common_subsequence(old[old_start:old_end], new[new_start:new_end])
        pairs += [(old_start + x, new_start + y) for x, y in gap]
        old_start, new_start = old_end + 1, new_end + 1
    return sorted(pairs)


def _longest_increasing(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence in which the second number rises."""
    # ends[n] is the smallest number that ends a subsequence of length n + 1.
    ends: list[int] = []
    lengths = []
    for _, y in pairs:
        lengths.append(bisect_left(ends, y))
        ends[lengths[-1] : lengths[-1] + 1] = [y]
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def _longest_common_subsequence(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Myers' algorithm, or nothing past the limit of work. difflib has no limit, and misses lines in long files."""
    # rounds[d][i] is how far into old a path with d differences, i of them removals, can get.
    rounds: list[list[int]] = []
    steps, limit = 0, min(_LEAST_STEPS + _STEPS_PER_LINE * (len(old) + len(new)), _MOST_STEPS)
    while old and new and steps < limit:
        reached = []
        for removals in range(len(rounds) + 1):
            start = x = _entry(rounds[-1], removals)[0] if rounds else 0
            y = x - 2 * removals + len(rounds)
            while x < len(old) and y < len(new) and old[x] == new[y]:
                x, y = x + 1, y + 1
            if x >= len(old) and y >= len(new):
                return _trace_back(rounds, removals, x)
            reached.append(x)
            steps += 1 + x - start
        rounds.append(reached)
    return []


def _entry(previous: list[int], removals: int) -> tuple[int, int]:
    """Where the best path stands after its next difference, and how many removals it had before."""
    if removals == 0 or (removals < len(previous) and previous[removals - 1] < previous[removals]):
        return previous[removals], removals
    return previous[removals - 1] + 1, removals - 1


def _trace_back(rounds: list[list[int]], removals: int, end: int) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    for differences in range(len(rounds), -1, -1):
        start, earlier = _entry(rounds[differences - 1], removals) if differences else (0, 0)
        pairs += [(x, x - 2 * removals + differences) for x in range(end - 1, start - 1, -1)]
        removals, end = earlier, rounds[differences - 1][earlier] if differences else 0
    return pairs[::-1]
