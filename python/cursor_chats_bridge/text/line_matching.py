"""Which lines two texts have in common."""

from __future__ import annotations

import re
from collections.abc import Sequence

_LINE = re.compile(r".*\n|.+")
# About a second's work. It allows for 2,000 lines that moved; lines that only one text has cost nothing.
_MAX_STEPS = 2_000_000


def split_lines(text: str) -> list[str]:
    """The lines with their endings. As in git, only a line feed ends one."""
    return _LINE.findall(text)


def bare_lines(text: str) -> list[str]:
    """The lines without their endings or a byte order mark."""
    return [line.rstrip("\r\n") for line in split_lines(text.removeprefix("\ufeff"))]


def matching_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The positions in each text of the lines that stay, in order.

    Past the limit of work, everything between the first and the last difference counts as replaced.
    """
    shared = min(len(old), len(new))
    head = next((n for n in range(shared) if old[n] != new[n]), shared)
    tail = next((n for n in range(shared - head) if old[-1 - n] != new[-1 - n]), shared - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    common = set(old[head:old_end]) & set(new[head:new_end])
    in_old = [n for n in range(head, old_end) if old[n] in common]
    in_new = [n for n in range(head, new_end) if new[n] in common]
    middle = _longest_common_subsequence([old[n] for n in in_old], [new[n] for n in in_new])
    return [
        *((n, n) for n in range(head)),
        *((in_old[x], in_new[y]) for x, y in middle),
        *((old_end + n, new_end + n) for n in range(tail)),
    ]


def _longest_common_subsequence(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Myers' algorithm. difflib has no bound on its work, and can miss most of what two long files share."""
    # rounds[d][i] is how far into old a path with d differences, i of them removals, can get.
    rounds: list[list[int]] = []
    steps = 0
    while steps < _MAX_STEPS:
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
