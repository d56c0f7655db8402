"""Correcting a word that is not in the index. difflib would be shorter, but gets three times as many wrong."""

from __future__ import annotations

import re

from ...archive.connection import Archive
from ...archive.search import index_lookup
from ...archive.search.index_lookup import Form
from ...archive.search.index_text import KATAKANA, WORD, phrase, split_camel_case
from . import spelling
from .vocabulary import PARTICLES

# How many messages are read to learn a stem's spellings, and how many are searched for one spelling.
_SAMPLES, _SPELLING_SAMPLES = 4, 200
_CANDIDATES = 8
# A stem this long tells a word from others, however long its ending is.
_LONG_STEM = 5


def corrected(archive: Archive, text: str) -> str | None:
    """What was probably meant by a word, identifier or path that is not in the index. It may be two words."""
    if re.fullmatch(f"[{KATAKANA}]+", text):
        return _split_katakana(archive, text)
    # F# is no typo for C#.
    parts = phrase(split_camel_case(text.rstrip("+#"))).split()
    if len(parts) == 1:
        return _closest_indexed_word(archive, parts[0]) or _split(archive, parts[0])
    missing = [part for part in parts if not _occurs(archive, part)]
    if len(missing) == 1 and (word := _closest_indexed_word(archive, missing[0])):
        return re.sub(re.escape(missing[0]), word, text, count=1, flags=re.IGNORECASE)
    return None


def other_spelling(archive: Archive, word: str) -> str | None:
    """The spelling that the index has for a word that was found only by its stem, as idempotancy is."""
    if len(word) < 8 or not (word.isascii() and word.isalpha()):
        return None
    # A difference in the last two letters makes another form of the word.
    seen = [other for other in _spellings(archive, Form((word,)), word[:4]) if other[-2:] == word[-2:]]
    near = [other for other in seen if len(other) <= len(word) + 1 and spelling.distance(word, other) == 1]
    return near[0] if near and word not in seen and not index_lookup.has_spelling(archive, word) else None


def _occurs(archive: Archive, *phrases: str) -> bool:
    return bool(phrases and index_lookup.occurs(archive, Form(phrases)))


def _split(archive: Archive, word: str) -> str | None:
    """The word as two that occur side by side."""
    cuts = range(3, min(len(word) - 1, 20))
    pairs = [f"{word[:cut]} {word[cut:]}" for cut in cuts if len(word) - cut > 2 or word[cut:] in PARTICLES]
    return next((pair for pair in pairs if _occurs(archive, pair)), None)


def _split_katakana(archive: Archive, word: str) -> str | None:
    """A compound as the words that it is made of, if each occurs."""
    words: list[str] = []
    while word and len(words) < 4:
        ends = (end for end in range(min(len(word), 15), 1, -1) if len(word) - end != 1)
        if not (end := next((end for end in ends if _occurs(archive, phrase(word[:end]))), 0)):
            return None
        words.append(word[:end])
        word = word[end:]
    return " ".join(words) if not word and sum(len(part) == 2 for part in words) < 2 else None


def _closest_indexed_word(archive: Archive, word: str) -> str | None:
    """The nearest word that occurs. Of two equally near, the one whose stem is in more messages."""
    if not (allowed := spelling.allowed_typos(word)):
        return None
    alike = index_lookup.stems_beginning(archive, word[:2])
    return _with_one_typo(archive, word, alike) or (_with_two_typos(archive, word, alike) if allowed > 1 else None)


def _with_one_typo(archive: Archive, word: str, alike: dict[str, int]) -> str | None:
    """A word one typo away, or failing that another form of one. ``alike`` has the stems that begin as it does."""
    spellings = spelling.single_typos(word)
    stem_of = dict(zip(spellings, index_lookup.stems(spellings), strict=True))
    counts = alike | index_lookup.known_stems(archive, {stem for stem in stem_of.values() if stem[:2] != word[:2]})
    possible = [other for other in spellings if stem_of[other] in counts]
    # The first letter is the least likely to be wrong.
    possible.sort(key=lambda other: (other[0] != word[0], -counts[stem_of[other]]))
    for other in possible[:_CANDIDATES]:
        if index_lookup.has_spelling(archive, other, _SPELLING_SAMPLES):
            return other
    for other in possible[:_CANDIDATES]:
        if len(stem := stem_of[other]) >= _LONG_STEM:
            seen = _spellings(archive, Form((other,)), stem[:-1])
            forms = zip(seen, index_lookup.stems(seen), strict=True)
            return next((form for form, its_stem in forms if its_stem == stem), None)
    return None


def _with_two_typos(archive: Archive, word: str, alike: dict[str, int]) -> str | None:
    """A word two typos away. There are too many such spellings to try, so the search starts from the stems."""
    letters, near = set(word), []
    for stem, count in alike.items():
        if min(len(word) // 2, _LONG_STEM) <= len(stem) <= len(word) + 2 and len(set(stem) - letters) <= 2:
            typos = min(spelling.distances_to_prefixes(stem[2:], word[2:]))
            if typos <= min(2, len(stem) // 3):
                near.append((typos - len(stem) / 2, -count, stem))
    for _, _, stem in sorted(near)[:_CANDIDATES]:
        # What is asked for is stemmed, and a stem is not always its own stem.
        for other in _spellings(archive, Form((stem,), match="prefix"), stem[:-1]):
            if abs(len(other) - len(word)) <= 2 and spelling.distance(word, other) <= 2:
                return other
    return None


def _spellings(archive: Archive, form: Form, start: str) -> list[str]:
    """The words that begin so in the first few messages that hold a form."""
    text = "\n".join(index_lookup.texts(archive, form, _SAMPLES)).lower()
    return [word for word in dict.fromkeys(WORD.findall(text)) if word.startswith(start)]
