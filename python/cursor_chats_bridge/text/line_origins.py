"""Which lines of an earlier text each line comes from, through reformatting, rewrapping and moves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from .line_matching import matching_lines, unique_lines

# What a formatter adds or drops where it breaks or joins lines: comment marks, brackets, separators and backslashes.
_WRAPPING = re.compile(r"^(?:#+|//+|\*|--|>)|[(),;]|\\$")
# A rewrapped passage is looked for at so many of the places where a line begins as it does.
_MOST_CANDIDATES = 20


def origins(lines: Sequence[str], earlier: Sequence[str]) -> dict[int, list[int]]:
    """The positions in the earlier text of each line that is not new. A line that was joined has several."""
    new, old = unformatted(lines), unformatted(earlier)
    pairs = _moved(new, old)
    taken = set(pairs.values())
    pairs |= {x: y for x, y in matching_lines(new, old) if x not in pairs and y not in taken}
    taken = set(pairs.values())
    added = {x: _WRAPPING.sub("", line) for x, line in enumerate(new) if x not in pairs}
    removed = {y: _WRAPPING.sub("", line) for y, line in enumerate(old) if y not in taken}
    return {x: [y] for x, y in pairs.items()} | _rewrapped(added, removed)


def unformatted(lines: Sequence[str]) -> list[str]:
    """The lines without what a formatter changes: spaces, the kind of quotes, and a last comma or semicolon."""
    return ["".join(line.split()).replace("'", '"').rstrip(",;") for line in lines]


def has_words(line: str) -> bool:
    """Whether a line is more than a bracket or a blank, which could be anyone's."""
    return bool(re.search(r"\w", line))


def _moved(new: list[str], old: list[str]) -> dict[int, int]:
    """The lines that each text has once, wherever they stand, with the equal lines around them."""
    pairs = {x: y for x, y in unique_lines(new, old) if has_words(new[x])}
    anchors, taken = list(pairs.items()), set(pairs.values())
    for step in (1, -1):
        for x, y in anchors:
            x, y = x + step, y + step
            while 0 <= x < len(new) and 0 <= y < len(old) and new[x] == old[y] and x not in pairs and y not in taken:
                pairs[x] = y
                taken.add(y)
                x, y = x + step, y + step
    return pairs


def _rewrapped(added: dict[int, str], removed: dict[int, str]) -> dict[int, list[int]]:
    """The added lines that, run together, say the same as some removed lines run together."""
    new, old = ([(position, text) for position, text in lines.items() if text] for lines in (added, removed))
    starts: dict[str, dict[int, None]] = {}
    for y, (_, text) in enumerate(old):
        starts.setdefault(text[:2], {})[y] = None
    sources: dict[int, list[int]] = {}
    x = 0
    while x < len(new):
        candidates = islice(starts.get(new[x][1][:2], ()), _MOST_CANDIDATES)
        overlaps = next(filter(None, (_overlaps(new, x, old, y) for y in candidates)), [])
        for in_new, in_old in overlaps:
            sources.setdefault(new[in_new][0], []).append(old[in_old][0])
            starts[old[in_old][1][:2]].pop(in_old, None)
        x += len({in_new for in_new, _ in overlaps}) or 1
    # A closing bracket that got a line of its own goes with the line above.
    for position, text in added.items():
        if not text and position - 1 in sources:
            sources[position] = sources[position - 1][-1:]
    return sources


def _overlaps(new: list[tuple[int, str]], x: int, old: list[tuple[int, str]], y: int) -> list[tuple[int, int]]:
    """The pairs of lines that share text, from these two up to where both texts end a line; none if they differ first.

    One line for one line is no rewrapping, but a change of its brackets.
    """
    pairs, new_rest, old_rest = [(x, y)], new[x][1], old[y][1]
    while new_rest != old_rest:
        if old_rest.startswith(new_rest) and x + 1 < len(new):
            x, old_rest = x + 1, old_rest[len(new_rest) :]
            new_rest = new[x][1]
        elif new_rest.startswith(old_rest) and y + 1 < len(old):
            y, new_rest = y + 1, new_rest[len(old_rest) :]
            old_rest = old[y][1]
        else:
            return []
        pairs.append((x, y))
    return pairs if len(pairs) > 1 else []
