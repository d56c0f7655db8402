"""Finding, for a word that occurs nowhere, a near one that does."""

from __future__ import annotations

import re

from ..archive import index_lookup
from ..archive.connection import Archive
from ..text import spelling
from ..text.index_text import KATAKANA, WORD, phrase, split_camel_case
from ..text.query_terms import Form
from ..text.vocabulary import PARTICLES

# How many messages are read to see how a stem is spelt there, and for how many stems.
_SAMPLES, _CANDIDATES = 4, 8
_LONGEST_ENDING = 7


def corrected(archive: Archive, text: str) -> str | None:
    """What was probably meant by a word, identifier or path that is not in the index. It may be two words."""
    if re.fullmatch(f"[{KATAKANA}]+", text):
        return _split_katakana(archive, text)
    parts = phrase(split_camel_case(text)).split()
    if len(parts) == 1:
        return _nearest(archive, parts[0]) if _begins_a_word(archive, parts[0]) else _mended(archive, parts[0])
    missing = [part for part in parts if not _occurs(archive, part)]
    if len(missing) == 1 and (word := _nearest(archive, missing[0])):
        return re.sub(re.escape(missing[0]), word, text, count=1, flags=re.IGNORECASE)
    return None


def other_spelling(archive: Archive, word: str) -> str | None:
    """The spelling that the index has for a word that was found only by its stem, as idempotancy is."""
    if len(word) < 8 or not (word.isascii() and word.isalpha()):
        return None
    # A difference in the last two letters makes another form of the word.
    seen = [other for other in _spellings(archive, Form((word,)), word[:4]) if other[-2:] == word[-2:]]
    near = [other for other in seen if spelling.distance(word, other) == 1]
    return near[0] if near and word not in seen and not index_lookup.has_spelling(archive, word) else None


def _occurs(archive: Archive, *phrases: str) -> bool:
    return bool(phrases and index_lookup.occurs(archive, Form(phrases)))


def _begins_a_word(archive: Archive, word: str) -> bool:
    return index_lookup.occurs(archive, Form((word,), match="prefix"))


def _mended(archive: Archive, word: str) -> str | None:
    return _split(archive, word) or _nearest(archive, word) or _with_first_letters_mended(archive, word)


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


def _nearest(archive: Archive, word: str) -> str | None:
    """The nearest word with the same first two letters. Of two equally near, the one in more messages."""
    if not (allowed := spelling.allowed_typos(word)):
        return None
    (own_stem,) = index_lookup.stems([word])
    letters, candidates = set(word), []
    for stem, count in index_lookup.stems_beginning(archive, word[:2]).items():
        if (
            max(len(word) - _LONGEST_ENDING, 3) <= len(stem) <= len(word) + allowed
            and len({*stem} - letters) <= allowed
        ):
            slips = spelling.distances_to_prefixes(stem, word)
            if min(slips) <= allowed:
                candidates.append((min(slips) - len(stem) / 2, -count, stem))
    found = []
    for _, rarity, stem in sorted(candidates)[:_CANDIDATES]:
        has_near_stem = len(stem) > 4 and spelling.distance(stem, own_stem) == 1
        # A stem is stemmed again when it is asked for, so it is asked for as a prefix.
        for other in _spellings(archive, Form((stem,), match="prefix"), stem[:-1]):
            if (slips_in_all := spelling.distance(word, other)) <= allowed:
                found.append((slips_in_all, rarity, other))
            elif has_near_stem and index_lookup.stems([other]) == [stem]:
                found.append((allowed + 1, rarity, other))
    return min(found)[2] if found else None


def _with_first_letters_mended(archive: Archive, word: str) -> str | None:
    if not spelling.allowed_typos(word):
        return None
    spellings = spelling.with_slip_at_start(word)
    seen = _spellings(archive, Form(tuple(spellings)), "")
    return next((other for other in seen if other in spellings), None)


def _spellings(archive: Archive, form: Form, start: str) -> list[str]:
    """The words that begin so in the first few messages that hold a form."""
    text = "\n".join(index_lookup.texts(archive, form, _SAMPLES)).lower()
    return [word for word in dict.fromkeys(WORD.findall(text)) if word.startswith(start)]
