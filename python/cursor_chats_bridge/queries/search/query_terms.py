"""Reading a question, or a few words, as the terms to look for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from ...archive.search.index_lookup import Form
from ...archive.search.index_text import (
    HAN,
    HANGUL,
    HIRAGANA,
    KATAKANA,
    THAI,
    UNSPACED,
    phrase,
    spell_signs,
    split_camel_case,
    with_signs,
    without_punctuation,
)
from ...text.strings import fold
from .vocabulary import IRREGULAR_FORMS, PARTICLES, STOP_WORDS, UNSPACED_STOP_WORDS

_QUOTED = re.compile('["\u201c\u201e\u300c\u300e]([^"\u201c\u201d\u300d\u300f]*)["\u201c\u201d\u300d\u300f]')
_SCRIPT_CHANGE = re.compile(f"([{UNSPACED}]+)")
_ONE_SCRIPT = re.compile(f"(?P<paired>[{HAN}]+|[{HANGUL}]+)|(?P<whole>[{KATAKANA}]+|[{THAI}]+)|[{HIRAGANA}]+")
_CONTRACTION = re.compile("(?<=\\w)['\u2019](?:s|t|d|m|re|ve|ll)\\b", re.IGNORECASE)
# Whatever separates words in a sentence, as opposed to joining the parts of a name or path.
_SEPARATOR = re.compile(r"[\s,;|?!()\[\]{}<>=\u2013\u2014\u3001\u3002]+")
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class Term:
    text: str
    # The closest first.
    forms: tuple[Form, ...]
    weight: float = 1.0
    # A word or quotation is what the user typed, so its absence is worth a note. A guess is read out of those.
    # A hint finds no chat; it only raises one that was found.
    role: Literal["word", "quotation", "guess", "hint"] = "word"


def parse(query: str) -> list[Term]:
    """The terms of a query, the typed ones first. Stop words are left out, unless there is nothing else."""
    query = spell_signs(unicodedata.normalize("NFKC", query))
    terms = _terms(query, STOP_WORDS)
    if all(term.role == "hint" for term in terms):
        terms = [term for term in _terms(query, ()) if term.role != "hint"]
    unique: dict[Form, Term] = {}
    for term in sorted(terms, key=lambda term: ("quotation", "word", "guess", "hint").index(term.role)):
        unique.setdefault(term.forms[0], term)
    return list(unique.values())


def parts_of(identifier: str) -> list[Term]:
    """A hint for each part of an identifier or path. A plain word has none."""
    parts = phrase(split_camel_case(identifier)).split()
    return [Term(part, (Form((part,)),), 0.3, "hint") for part in parts if len(parts) > 1 and part not in STOP_WORDS]


def _word_term(text: str) -> Term:
    """The term for a word, an identifier or a path."""
    whole, parts = phrase(text), phrase(split_camel_case(text)).split()
    if len(parts) == 1:
        prefix = [Form((whole,), 0.4, "prefix")] if len(whole) >= _SHORTEST_PREFIX and not whole.isdigit() else []
        return Term(with_signs(text), (Form(IRREGULAR_FORMS.get(whole, (whole,))), *prefix))
    forms = [Form(tuple(dict.fromkeys((whole, " ".join(parts), "".join(parts)))))]
    if (last := phrase(re.split(r"[/\\]", text)[-1])) != whole and " " in last:
        forms.append(Form((last,), 0.7))
    if len(telling := tuple(part for part in parts if part not in STOP_WORDS)) > 1:
        forms.append(Form(telling, 0.4, "all"))
    return Term(text, tuple(forms), weight=1.3)


def _terms(query: str, stop_words: Collection[str]) -> list[Term]:
    terms: list[Term] = []
    for number, piece in enumerate(_QUOTED.split(query)):
        if number % 2 == 0:
            for run_number, run in enumerate(_SCRIPT_CHANGE.split(piece)):
                terms += _unspaced_terms(run, bool(stop_words)) if run_number % 2 else _spaced_terms(run, stop_words)
        elif words := phrase(piece):
            terms.append(Term(piece, (_form_of(words),), 1.5, "quotation"))
    return terms


def _form_of(words: str) -> Form:
    """The form for a phrase. A last character of an unspaced script is the start of a pair in the index."""
    is_open = _SCRIPT_CHANGE.fullmatch(words[-1]) and len(words.rpartition(" ")[2]) == 1
    return Form((words,), match="prefix" if is_open else "any")


def _spaced_terms(text: str, stop_words: Collection[str]) -> Iterator[Term]:
    words = [word for word in map(_trimmed, _SEPARATOR.split(_CONTRACTION.sub("", text))) if phrase(word)]
    for word in words:
        if phrase(word) not in stop_words:
            yield _word_term(word)
            yield from parts_of(word)
    for first, second in pairwise(map(phrase, words)):
        pair, telling = f"{first} {second}", (first not in stop_words) + (second not in stop_words)
        if telling:
            yield Term(pair, (Form((pair,)),), 0.15 * telling, "hint")
        if first not in stop_words and (telling == 2 or second in PARTICLES):
            # "web socket" for websocket, "log in" for login.
            yield Term(pair, (Form((first + second,)),), 0.8 * telling, "guess")


def _trimmed(word: str) -> str:
    """The word without the punctuation around it."""
    blanked = without_punctuation(word)
    return word[len(blanked) - len(blanked.lstrip()) : len(blanked.rstrip())]


def _unspaced_terms(run: str, drops_stop_words: bool) -> Iterator[Term]:
    """The terms of Japanese, Chinese, Korean or Thai text. A change of script is the best sign of a word's end."""
    text = UNSPACED_STOP_WORDS.sub(" ", fold(run)) if drops_stop_words else fold(run)
    for match in _ONE_SCRIPT.finditer(text):
        word = match[0]
        if match["paired"]:
            yield from _paired_terms(word, text[match.end() : match.end() + 1].strip())
        elif match["whole"]:
            # A long vowel at the end is a matter of taste.
            yield Term(word, (_form_of(phrase(word.rstrip("\u30fc") or word if len(word) > 3 else word)),))
        elif not drops_stop_words or (word == run and len(word) > 1):
            yield Term(word, (_form_of(phrase(word)),), role="guess")
        elif len(core := word.strip("のはがをにでともへか")) > 2:
            # Among other scripts, hiragana is mostly grammar.
            yield Term(core, (Form((phrase(core),)),), 0.3, "hint")


def _paired_terms(word: str, following: str) -> Iterator[Term]:
    """The terms of a run of characters in which a word can begin anywhere."""
    if len(word) == 1:
        alone = _form_of(word)
        yield Term(
            word, (Form((word + following,)), replace(alone, weight=0.6)) if following else (alone,), 0.7, "guess"
        )
        return
    # Of overlapping pairs, about every second is a word.
    weight = len(word) / 2 / (len(word) - 1)
    for first, second in pairwise(word):
        yield Term(first + second, (Form((first + second,)),), weight, "word" if len(word) == 2 else "guess")
    if len(word) > 2:
        yield Term(word, (Form((phrase(word),)),), 0.6, "hint")
