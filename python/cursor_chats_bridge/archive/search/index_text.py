"""Preparing text for SQLite's tokenizer, which knows only ASCII and splits only at spaces and punctuation."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from ...text.strings import fold

# Parts of character classes, for text that is folded.
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc"
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANGUL = "\uac00-\ud7a3"
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
# The scripts in which spaces do not mark off words.
UNSPACED = HIRAGANA + KATAKANA + HAN + HANGUL + THAI

# The tokenizer's words. Any character outside ASCII counts as a letter, so spaced() removes those that are none.
# As a list of what it leaves out, it compiles far faster.
WORD = re.compile("[^\x00-/:-@\\[-`{-\x7f]+")

# It begins with a plain character class, for which the regex engine scans twice as fast.
_NON_ASCII = re.compile("[^\x00-\x7f][^\x00-\x7f]*")
_HUMP = re.compile("[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
# A text's shape has A for a capital, a for any other byte of a word, and spaces. Humps are far quicker to find there.
_SHAPES = bytes(ord("A" if 65 <= byte <= 90 else "a" if WORD.match(chr(byte)) else " ") for byte in range(256))
_FROM_HUMP_ON = re.compile(b"A(?:(?<=aA)|(?<=AA)(?=aa))[aA]*")
# These two are slow to compile, and most syncs need neither.
_UNSPACED_RUN = f"[{UNSPACED}]+"
_NOT_A_LETTER = rf"[^\w{UNSPACED}]"
_LONGEST_IDENTIFIER = 60
_SIGNS = [
    (sign, re.compile(rf"{re.escape(sign)}(?<=(?<![A-Za-z0-9])[A-Za-z]{re.escape(sign)})(?![A-Za-z])"), spelling)
    for sign, spelling in (("++", "plusplus "), ("#", "sharp "))
]


def for_index(text: str) -> str:
    """The text as it is indexed: its words, then the parts of its camel-case identifiers."""
    text = spaced(text)
    data = text.encode()
    shape = data.translate(_SHAPES)
    words = (data[shape.rfind(b" ", 0, hump.start()) + 1 : hump.end()] for hump in _FROM_HUMP_ON.finditer(shape))
    parts = (_camel_case_parts(word) for word in words if len(word) <= _LONGEST_IDENTIFIER)
    return "\n".join([text, *filter(None, parts)])


def spaced(text: str) -> str:
    """The text with all that is not ASCII folded, and with unspaced scripts in overlapping pairs of characters."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: _spaced_short(run[0]) if len(run[0]) < 9 else _spaced_run(run[0]), text)
    return spell_signs(text).replace("\0", " ")


def spell_signs(text: str) -> str:
    """C++ as Cplusplus and F# as Fsharp, since the tokenizer would make the same word of C, C++ and C#."""
    for sign, pattern, spelling in _SIGNS:
        text = pattern.sub(spelling, text) if sign in text else text
    return text


def with_signs(word: str) -> str:
    """The reverse of ``spell_signs``, for one word."""
    return next((word[0] + sign for sign, _, spelling in _SIGNS if word[1:] == spelling.strip()), word)


def phrase(text: str) -> str:
    """The words that the index holds, one after another, wherever the text occurs."""
    words = WORD.findall(spaced(text).lower())
    # Where the text occurs, its last run may go on.
    if len(words) > 1 and re.fullmatch(_UNSPACED_RUN, words[-2]) and words[-2][1:] == words[-1]:
        words.pop()
    return " ".join(words)


def split_camel_case(word: str) -> str:
    """QueuePool as Queue Pool, and HTTPServer as HTTP Server."""
    return _HUMP.sub(lambda capital: " " + capital[0], word)


def without_punctuation(text: str) -> str:
    """The text with a space for each character that is no letter, digit, underscore or vowel sign."""
    return re.sub(_NOT_A_LETTER, lambda match: match[0] if _is_vowel_sign(match[0]) else " ", text)


def _is_vowel_sign(character: str) -> bool:
    # From U+2000 on, marks belong to symbols and emoji.
    return character < "\u2000" and unicodedata.category(character).startswith("M")


@lru_cache(maxsize=20_000)
def _camel_case_parts(encoded: bytes) -> str:
    parts = split_camel_case(word := encoded.decode())
    return "" if parts == word else parts


def _spaced_run(run: str) -> str:
    return re.sub(_UNSPACED_RUN, _pairs, without_punctuation(fold(run)))


_spaced_short = lru_cache(maxsize=5000)(_spaced_run)


def _pairs(run: re.Match[str]) -> str:
    """Each character with the next. The last stands alone, so that every character begins a word."""
    return f" {' '.join(map(str.__add__, run[0], run[0][1:] + ' '))}"
