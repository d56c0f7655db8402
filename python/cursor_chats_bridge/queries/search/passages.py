"""Cutting from a message the passage that shows why it was found. Phrases and words are given folded."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice

from ...text.strings import fold

_BEFORE, _AFTER = 60, 120
# Folding is slow, so a long text is folded a piece at a time.
_PIECE = 8000
_OCCURRENCES = 30


def around_phrase(text: str, phrase: str) -> str | None:
    """The passage around an occurrence of the phrase, if there is one."""
    at = _find(text, phrase)
    return None if at is None else _cut(text, at - _BEFORE, at + min(len(phrase), 200) + _AFTER)


def around_words(text: str, weights: Mapping[str, float]) -> tuple[float, str]:
    """The passage with the greatest weight of different words, after that weight. A word may go on in the text."""
    offset = 0
    if len(text) > _PIECE:
        offsets = (_find(text, word) for word in sorted(weights, key=lambda word: -weights[word])[:3])
        offset = max(next((at for at in offsets if at is not None), 0) - _PIECE // 2, 0)
    piece = text[offset : offset + _PIECE]
    folded = fold(piece)
    places = sorted(place for word, weight in weights.items() for place in _places(folded, word, weight))
    best, first, last = 0.0, 0, 0
    for number, (start, _, _) in enumerate(places):
        seen: dict[str, float] = {}
        for at, word, weight in places[number : bisect_left(places, (start + _AFTER,))]:
            seen[word] = max(seen.get(word, 0), weight)
            if sum(seen.values()) > best:
                best, first, last = sum(seen.values()), start, at
    first, last = (offset + _unfolded_offset(piece, folded, at) for at in (first, last))
    start = max(first - _BEFORE, 0)
    end = max(start + _BEFORE + _AFTER, last + _BEFORE)
    # Begins and ends between words, where the text has spaces.
    if start and (space := text.find(" ", start, start + 20)) >= 0:
        start = space
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) >= 0:
        end = space
    return best, _cut(text, start, end)


def _places(folded: str, word: str, weight: float) -> Iterator[tuple[int, str, float]]:
    """Where a word occurs. Inside another word it counts for less, since that may or may not be an identifier."""
    for match in islice(re.finditer(re.escape(word), folded), _OCCURRENCES):
        before = folded[match.start() - 1 : match.start()]
        yield match.start(), word, weight / 4 if before.isascii() and before.isalpha() and word.isascii() else weight


def _find(text: str, phrase: str) -> int | None:
    """The offset of an occurrence: the first if it is in the first piece, and otherwise the one quickest to find."""
    for start in range(0, len(text), _PIECE):
        piece = text[start : start + _PIECE + 3 * len(phrase)]
        if (at := (folded := fold(piece)).find(phrase)) >= 0:
            return start + _unfolded_offset(piece, folded, at)
        if start == 0 and len(text) > _PIECE:
            if (at := text.find(phrase)) >= 0:
                return at
            if phrase.upper() != phrase and (match := re.search(re.escape(phrase), text, re.IGNORECASE)):
                return match.start()
    return None


def _unfolded_offset(text: str, folded: str, at: int) -> int:
    if len(folded) == len(text):
        return at
    return bisect_left(range(len(text)), at, key=lambda end: len(fold(text[:end])))


def _cut(text: str, start: int, end: int) -> str:
    start = max(start, 0)
    return ("..." if start else "") + " ".join(text[start:end].split()) + ("..." if end < len(text) else "")
