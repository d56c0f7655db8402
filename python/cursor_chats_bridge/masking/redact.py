"""Applying the rules to a text.

All of a first import goes through here, so a pattern runs only on text that passes two quick looks: for what its rule
needs, then for one of its hints.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate

from ..text.terminal import without_escapes
from .rules import RULES, Needs
from .values import LONGEST_READ, MASK, Span, looks_random, regex

# The end of a long word. With the space in it, the search can skip ahead by its whole length.
_LONG_WORD = b"x" * 20 + b" "
_WORD_BYTES = bytes(
    ord("x") if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-") else ord(" ") for byte in range(256)
)
# A token's prefix may be set off from its long part, as a webhook's address is.
_PREFIX_LENGTH = 64
_CONTINUED_LENGTH = 200
_FUNCTION_NAME_LENGTH = 20
# Every match of a CJK rule has one of these, and one character is found much faster than a word.
_CJK_MARKS = "ーﾊ暗合秘：＝密令번"
_MOST_PASSES = 8
_SHORT_TEXT = 300
# A line feed between two halves of a word, the second of which mixes letters and digits and is no name.
_WRAP = r"""\n(?![A-Z]?[a-z]*\s)(?:(?<=[\w+/-]\n)|(?<=[\w+/-]\r\n))
    (?=[\w+/-]{0,20}?(?:[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}))
    (?=(?P<rest>\w[\w+/-]*))(?!(?P=rest)(?::|=[^=\s]))"""
_NARROWEST_TERMINAL = 40

# Its start, the number of the rule that found it, and its end.
_Secret = tuple[int, int, int]


def mask(text: str) -> str:
    """The text with each secret replaced by MASK. Masking it again changes nothing."""
    return find_and_mask(text)[0]


def find_and_mask(text: str) -> tuple[str, dict[str, str]]:
    """The masked text, and the name of the rule that found each secret. Colours that hide a secret are removed."""
    rule_by_secret: dict[str, str] = {}
    if len(text) <= _SHORT_TEXT and _is_plain(text):
        return text, rule_by_secret
    # Masking one secret changes what stands around the next, so the text is read again until nothing is found.
    for _ in range(_MOST_PASSES):
        if (plain := without_escapes(text)) != text and (secrets := _all_secrets(plain)):
            text = plain
        elif not (secrets := _all_secrets(text)):
            break
        done = 0
        for start, number, end in secrets:
            if start >= done:
                rule_by_secret.setdefault(text[start:end], RULES[number].name)
            done = max(done, end)
        text = with_masks(text, [(start, end) for start, _, end in secrets])
    return text, rule_by_secret


@lru_cache(maxsize=2048)
def _is_plain(text: str) -> bool:
    """Whether a text has no colours and no secrets. Paths and commands come again and again."""
    return without_escapes(text) == text and not _all_secrets(text)


def with_masks(text: str, spans: list[Span]) -> str:
    """The text with MASK in place of each span. The spans are in order, and may overlap."""
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _all_secrets(text: str) -> list[_Secret]:
    return sorted([*_secrets(text), *_wrapped_secrets(text)])


def _wrapped_secrets(text: str) -> Iterator[_Secret]:
    """The parts of each secret that a terminal has broken at the end of a line."""
    breaks = [wrap.span() for wrap in regex(_WRAP).finditer(text) if _is_wrap(text, wrap)] if "\n" in text else []
    if not breaks:
        return
    breaks = [(start - (text[start - 1] == "\r"), end) for start, end in breaks]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    offsets = [0, *accumulate(map(len, pieces))]
    for start, number, end in _secrets("".join(pieces)):
        first, last = bisect_right(offsets, start) - 1, bisect_left(offsets, end) - 1
        for piece in range(first, last + 1) if first < last else ():
            shift = starts[piece] - offsets[piece]
            yield max(start, offsets[piece]) + shift, number, min(end, offsets[piece + 1]) + shift


def _is_wrap(text: str, wrap: re.Match[str]) -> bool:
    """Whether the word that starts a line is the rest of a generated one that filled the line before."""
    start, rest = wrap.start() - _NARROWEST_TERMINAL, wrap["rest"]
    is_line_full = start >= 0 and text.find("\n", start, wrap.start()) < 0
    # A short rest cannot be judged by its look, but a sentence would go on after it.
    is_short_rest = len(rest) < 12 and not text.startswith(" ", wrap.end("rest"))
    return is_line_full and (is_short_rest or looks_random(rest))


def _secrets(text: str) -> Iterator[_Secret]:
    # One byte a character, so that a position in the lower-case text is a position in the text.
    narrow = text.encode("ascii", "replace").lower()
    lowered = narrow.decode("ascii")
    numbers = _hinted("nothing", lowered)
    if long_words := _long_words(narrow, lowered):
        numbers += _hinted("a long word", long_words)
    if "-" in lowered and (command_lines := _lines_with_options(lowered)):
        numbers += _hinted("an option", command_lines)
    if "/" in lowered and regex(r"/(?<=\ /)[a-z]").search(lowered):
        numbers += _hinted("a switch", lowered)
    if '"' in text or "'" in text:
        numbers += _hinted("a quote", lowered)
        if "(" in text:
            numbers += _hinted("a call", "(".join([before[-_FUNCTION_NAME_LENGTH:] for before in lowered.split("(")]))
    if "|" in lowered:
        numbers += _hinted("a table", lowered)
    if not text.isascii() and any(map(text.__contains__, _CJK_MARKS)):
        numbers += _hinted("CJK", text)
    for number in set(numbers):
        rule, end = RULES[number], 0
        for match in regex(rule.pattern).finditer(text if rule.needs in ("a long word", "CJK") else lowered):
            if match.end() > end:  # A name inside the last secret needs no second look.
                for start, end in rule.locate(match, text):
                    if end - start >= LONGEST_READ and (rest := regex(r"""[^\s"'`\\]+""").match(text, end)):
                        end = rest.end()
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


def _lines_with_options(lowered: str) -> str:
    """The lines that have an option, each with the text just before it, where a continued command may begin."""
    pieces, end = [], 0
    for option in regex(r"""-(?<=[\s"']-)[-a-z].*""").finditer(lowered):
        start = max(lowered.rfind("\n", end, option.start()) - _CONTINUED_LENGTH, end)
        pieces.append(lowered[start : (end := option.end())])
    return "".join(pieces)


def _long_words(narrow: bytes, lowered: str) -> str:
    """The words that are long enough to be tokens, each with the text just before it."""
    shape, pieces, end = narrow.translate(_WORD_BYTES) + b" ", [], 0
    while (at := shape.find(_LONG_WORD, end)) >= 0:
        first, end = max(shape.rfind(b" ", 0, at) - _PREFIX_LENGTH, end), at + len(_LONG_WORD) - 1
        pieces.append(lowered[first : end + 2])
    return "".join(pieces)
