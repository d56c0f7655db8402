"""Applying the rules to a text.

All of a first import goes through here, so a pattern runs only on text that passes two quick looks: for what its rule
needs, then for one of its hints.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from .rules import RULES, Needs
from .values import MASK, regex

# The end of a long word. With the space in it, the search can skip ahead by its whole length.
_LONG_WORD = b"x" * 20 + b" "
_WORD_BYTES = bytes(
    ord("x") if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-") else ord(" ") for byte in range(256)
)
# A token's prefix may be set off from its long part, as a webhook's address is.
_PREFIX_LENGTH = 64
# Every match of a Japanese rule has one of these, and one character is found much faster than a word.
_JAPANESE_MARKS = "ーﾊ暗合秘：＝"
_MOST_PASSES = 8


def mask(text: str) -> str:
    """The text with each secret replaced by MASK. Masking it again changes nothing."""
    return mask_and_name(text)[0]


def mask_and_name(text: str) -> tuple[str, tuple[str, ...]]:
    """The masked text, and the names of the rules that found something in it, each once."""
    names: dict[str, None] = {}
    # Masking one secret changes what stands around the next, so the text is read again until nothing is found.
    for _ in range(_MOST_PASSES):
        secrets = sorted(_secrets(text))
        if not secrets:
            break
        pieces, done = [], 0
        for start, number, end in secrets:
            if start >= done:
                pieces += [text[done:start], MASK]
                names[RULES[number].name] = None
            done = max(done, end)
        text = "".join(pieces) + text[done:]
    return text, tuple(names)


def _secrets(text: str) -> Iterator[tuple[int, int, int]]:
    """Each secret's start, the number of its rule, and its end."""
    # One byte a character, so that a position in the lower-case text is a position in the text.
    narrow = text.encode("ascii", "replace").lower()
    lowered = narrow.decode("ascii")
    numbers = _hinted("nothing", lowered)
    if long_words := _long_words(narrow, lowered):
        numbers += _hinted("a long word", long_words)
    if "-" in lowered and regex(r"""-(?<=[\s"']-)[-a-z]""").search(lowered):
        numbers += _hinted("an option", lowered)
    if "/" in lowered and regex(r"/(?<=\ /)[a-z]").search(lowered):
        numbers += _hinted("a switch", lowered)
    if '"' in text or "'" in text:
        numbers += _hinted("a quote", lowered)
    if not text.isascii() and any(map(text.__contains__, _JAPANESE_MARKS)):
        numbers += _hinted("Japanese", text)
    for number in set(numbers):
        rule, end = RULES[number], 0
        for found in regex(rule.pattern).finditer(text if rule.needs in ("a long word", "Japanese") else lowered):
            if found.end() > end:  # A name inside the last secret needs no second look.
                for start, end in rule.locate(found, text):
                    yield start, number, end


def _hinted(needs: Needs, text: str) -> list[int]:
    """The numbers of the rules with this need that have a hint in the text."""
    return [number for hint, numbers in _rules_by_hint(needs) if hint in text for number in numbers]


@cache
def _rules_by_hint(needs: Needs) -> list[tuple[str, list[int]]]:
    by_hint: dict[str, list[int]] = {}
    for number, rule in enumerate(RULES):
        for hint in rule.hints if rule.needs == needs else ():
            by_hint.setdefault(hint, []).append(number)
    return list(by_hint.items())


def _long_words(narrow: bytes, lowered: str) -> str:
    """The words that are long enough to be tokens, each with the text just before it."""
    shape, pieces, end = narrow.translate(_WORD_BYTES) + b" ", [], 0
    while (at := shape.find(_LONG_WORD, end)) >= 0:
        first, end = max(shape.rfind(b" ", 0, at) - _PREFIX_LENGTH, end), at + len(_LONG_WORD) - 1
        pieces.append(lowered[first : end + 2])
    return "".join(pieces)
