"""Looking a query's terms up in the index. Common words are read only in part, which bounds the cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from ...archive.connection import Archive
from ...archive.search import index_lookup
from ...archive.search.index_lookup import Form, SearchScope
from ...archive.search.index_text import phrase, with_signs
from . import corrections, query_terms, ranking
from .query_terms import Term
from .ranking import FormHits, RankedChat

MAX_TERMS, _MAX_CHARACTERS = 100, 4000
# A word that is not in the index is looked for as a substring, if the query has so few words and the word this length.
_FEW_WORDS, _SHORTEST_SUBSTRING = 3, 4
_MOST_CORRECTIONS = 6
# Terms are read in full, the rarest first, up to this many hits or this share of the archive, whichever is more.
_HITS_IN_FULL, _SHARE_IN_FULL = 3000, 0.05
# Beyond that, a term in this share of all messages is taken for a stop word.
_SHARE_OF_STOP_WORD = 0.15
# What passing over a hit that is out of scope costs, against reading it.
_COST_OF_SKIPPING = 0.15


class TermSearch:
    """A query's terms, as corrected against the index. ``scan`` gives the ids of the messages that hold a substring."""

    def __init__(self, archive: Archive, query: str, scan: Callable[[str], Sequence[int]]) -> None:
        self._archive, self._scan = archive, scan
        self._count = cache(lambda form: index_lookup.count(archive, form))
        self._total = index_lookup.size(archive)
        self._room = max(_HITS_IN_FULL, self._total * _SHARE_IN_FULL)
        self._substring_hits: dict[Term, FormHits] = {}
        # What was typed, with what is looked for in its place.
        self.corrected: dict[str, str] = {}
        self.missing: list[str] = []
        terms = query_terms.parse(query[:_MAX_CHARACTERS])
        self._typed = [term for term in terms if term.role in ("word", "quotation")]
        self.is_cut = len(query) > _MAX_CHARACTERS or any(term.role != "hint" for term in terms[MAX_TERMS:])
        self.terms = [resolved for term in terms[:MAX_TERMS] for resolved in self._resolved(term)]

    def rank(self, scope: SearchScope, lengths: dict[int, int]) -> list[RankedChat]:
        """The chats in scope that hold a term, the best first. ``lengths`` is that of ``chat_lengths``."""
        by_term: dict[Term, list[FormHits]] = {term: [] for term in self.terms}
        keys: set[int] = set()
        cost_per_hit = min(sum(lengths.values()) / max(self._total, 1) + _COST_OF_SKIPPING, 1)
        room = self._room
        for term in sorted(self.terms, key=lambda term: (term.role == "hint", self._count(term.forms[0]))):
            for form in self._distinct_forms(term):
                count = self._count(form)
                in_full = count * cost_per_hit <= room or (not keys and term.role != "hint")
                if in_full or count < self._total * _SHARE_OF_STOP_WORD:
                    hits = index_lookup.hits(self._archive, form, scope, None if in_full else keys)
                    by_term[term].append(FormHits(form.weight, count, hits, in_full))
                    keys.update(hit.key for hit in hits)
                    room -= count * cost_per_hit if in_full else 0
            if term in self._substring_hits:
                by_term[term].append(self._substring_hits[term])
        return ranking.rank(by_term, lengths, self._total)

    def _distinct_forms(self, term: Term) -> list[Form]:
        """The forms that occur, without a prefix that finds only what the word itself does."""
        closest, *looser = term.forms
        looser = [form for form in looser if form.match != "prefix" or self._count(form) != self._count(closest)]
        return [form for form in (closest, *looser) if self._count(form)]

    def coverage(self, chat: RankedChat) -> float:
        """The share of the query that a chat holds. Common words are left out, since they are not read in full."""
        return sum(term.weight for term in chat.terms if term in self._telling) / sum(t.weight for t in self._telling)

    @cached_property
    def _telling(self) -> list[Term]:
        terms = [term for term in self.terms if term.role != "hint"]
        return [term for term in terms if self._count(term.forms[0]) <= self._room] or terms

    def _resolved(self, term: Term) -> list[Term]:
        """The term if it occurs, and otherwise what stands in for it."""
        if self._count(term.forms[0]):
            if term.role == "word" and (other := corrections.other_spelling(self._archive, phrase(term.text))):
                self.corrected[term.text] = other
            return [term]
        has_looser_form = any(map(self._count, term.forms))
        if term.role not in ("word", "quotation"):
            return [term] if has_looser_form else []
        if not has_looser_form and self._has_substring(term):
            return [term]
        if meant := self._correction(term, has_looser_form):
            self.corrected[term.text] = meant
            terms = query_terms.parse(f'"{meant}"' if meant.isascii() and " " in meant else meant)
            return [replace(new, weight=new.weight * 0.8) for new in terms] + ([term] if has_looser_form else [])
        if has_looser_form:
            return [term]
        self.missing.append(term.text)
        parts = query_terms.parts_of(term.text) if term.role == "word" else []
        return [replace(part, role="guess") for part in parts] if all(self._count(p.forms[0]) for p in parts) else []

    def _has_substring(self, term: Term) -> bool:
        """Whether it occurs inside a longer word, or in a part of a long output that is not indexed."""
        if len(self._typed) > _FEW_WORDS or len(term.text) < _SHORTEST_SUBSTRING:
            return False
        if hits := index_lookup.as_hits(self._archive, self._scan(term.text)):
            self._substring_hits[term] = FormHits(0.6, len(hits), hits)
        return bool(hits)

    def _correction(self, term: Term, has_looser_form: bool) -> str | None:
        if term.role != "word" or len(self.corrected) + len(self.missing) >= _MOST_CORRECTIONS:
            return None
        meant = corrections.corrected(self._archive, term.text)
        # The start of a word is no slip for some other word.
        return None if has_looser_form and meant and not meant.startswith(phrase(term.text)) else meant

    def passage_words(self) -> dict[str, float]:
        """What to look for in a message's text, with weights: each word, less any ending that its forms differ in."""
        weights = {
            word: term.weight * ranking.rarity(self._count(term.forms[0]), self._total)
            for term in self.terms
            if term.role != "hint"
            for word in " ".join(term.forms[0].phrases).split()
        }
        stems = index_lookup.stems(list(weights))
        return {_as_written(word, stem): weights[word] for word, stem in zip(weights, stems, strict=True)}


def _as_written(word: str, stem: str) -> str:
    """The start that all forms of an indexed word have in a message's own text."""
    if with_signs(word) != word:
        return with_signs(word)
    # A stem's last letter can stand for another: polici for policy, hope for hoping.
    return stem[:-1] if (len(stem) > 3 and stem[-1] in "ie") or not word.startswith(stem) else stem
