"""The earlier chat that a prompt clearly concerns. Unlike a search, this would rather find nothing than guess."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...archive import messages
from ...archive.chats import ChatRow
from ...archive.connection import Archive
from ...archive.search import index_lookup, search_index
from ...archive.search.index_lookup import SearchScope
from ...archive.search.index_text import for_index, phrase
from ..context import QueryContext
from . import query_terms, ranking
from .query_terms import Term
from .vocabulary import TASK_WORDS

# A prompt says what it is about at its start.
_OPENING, _MAX_TERMS, _READ = 400, 20, 6000
_MAX_HITS, _MAX_CANDIDATES = 2000, 12
_SPOKEN = ("title", "prompt", "reply", "plan")
# A sentence and its chat's topic must hold this share of the weight of the prompt's subject words.
_MIN_SHARE = 0.5
# They must hold this many of the words; fewer will do if they are nearly all. An agent says far more than a user
# asks, so a reply needs one more.
_MIN_WORDS, _FEWEST_WORDS, _NEARLY_ALL = 4, 3, 0.7
# Two of them must be specific: in no more than this many of the project's chats, or this share of them.
_MIN_SPECIFIC, _FEW_CHATS, _SMALL_SHARE = 2, 3, 0.12
# A prompt that fits more chats than this is a habit, such as "commit and push".
_MAX_CHATS = 3
# Code blocks, markup, addresses, attached files and absolute paths.
_NOT_SPEECH = re.compile(r"```[\s\S]*?(?:```|\Z)|<[^<>]{1,300}>|https?://\S+|(?<![^\s'\"(])(?:@|[A-Z]:\\|/\w+/)\S+")
_SENTENCE = re.compile(r"[^\n。]{1,300}?(?:[.!?](?=\s)|[\n。]|$)|[^\n]{1,300}")


class Match(NamedTuple):
    share: float
    word_count: int
    chat: ChatRow
    line: str


@dataclass(frozen=True)
class _Subject:
    """A prompt's subject words, and where the project's chats hold them."""

    weights: dict[Term, float]
    specific: set[Term]
    # By chat and by the key of a message or the title.
    held: dict[tuple[int, int], set[Term]]
    # By chat, the key of its first prompt.
    openings: dict[int, int]

    def share(self, terms: set[Term], is_reply: bool = False) -> float:
        """The part of the subject that these terms cover. It is 0 if they could match by chance."""
        share = sum(self.weights[term] for term in terms) / sum(self.weights.values())
        needed = (_FEWEST_WORDS if share >= _NEARLY_ALL else _MIN_WORDS) + is_reply
        return share if len(terms) >= needed and len(terms & self.specific) >= _MIN_SPECIFIC else 0


def chat_about(context: QueryContext, prompt: str, within: SearchScope) -> Match | None:
    """The chat in which one sentence, with the chat's topic, holds most of the prompt's subject words."""
    archive = context.archive
    if not (search_index.is_supported(archive) and search_index.exists(archive)):
        return None
    subject = _subject(archive, _subject_terms(_NOT_SPEECH.sub(" ", prompt[:_READ])[:_OPENING]), within)

    @cache
    def topic(chat: int) -> set[Term]:
        """The terms in a chat's title and, if that is short, in its first prompt."""
        key = subject.openings.get(chat)
        is_short = key and len(messages.by_id(archive, key).text) <= _OPENING
        return subject.held.get((chat, -chat), set()) | (subject.held[chat, key] if key and is_short else set())

    bounds = {(chat, key): subject.share(terms | topic(chat)) for (chat, key), terms in subject.held.items()}
    candidates = sorted((at for at in bounds if bounds[at] >= _MIN_SHARE), key=lambda at: -bounds[at])
    matches = [
        Match(share, len(terms), context.chat(chat), line)
        for chat, key in candidates[:_MAX_CANDIDATES]
        for line, terms, is_reply in _sentences(context, chat, key, subject.held[chat, key])
        if len(terms) > 1 and (share := subject.share(terms | topic(chat), is_reply)) >= _MIN_SHARE
    ]
    if len({match.chat.number for match in matches}) > _MAX_CHATS:
        return None
    return max(matches, key=lambda match: (match.share, match.word_count, match.chat.last_time), default=None)


def _subject(archive: Archive, terms: list[Term], within: SearchScope) -> _Subject:
    subject, total = _Subject({}, set(), {}, {}), max(index_lookup.size(archive), 100)
    few_chats = max(_FEW_CHATS, _SMALL_SHARE * len(index_lookup.chat_lengths(archive, within.chats)))
    for term in terms if len(terms) >= _FEWEST_WORDS else ():
        count = index_lookup.count(archive, term.forms[0])
        # A word that no chat has counts against a match, but no more than a rare one counts for it.
        subject.weights[term] = term.weight * ranking.rarity(max(count, 3), total)
        hits = index_lookup.hits(archive, term.forms[0], within) if 0 < count <= _MAX_HITS else []
        spoken = [hit for hit in hits if hit.source in _SPOKEN and not hit.is_secondary]
        if len({hit.chat for hit in spoken}) <= few_chats:
            subject.specific.add(term)
        for hit in spoken:
            subject.held.setdefault((hit.chat, hit.key), set()).add(term)
        subject.openings.update({hit.chat: hit.key for hit in spoken if hit.source == "prompt" and hit.position <= 0})
    return subject


def _subject_terms(prompt: str) -> list[Term]:
    """The prompt's terms, without those that any request for a change might have."""
    terms = [term for term in query_terms.parse(prompt) if term.role != "hint" and " " not in term.text]
    general = set(index_lookup.stems([phrase(word) for word in TASK_WORDS]))
    terms = [term for term in terms if not term.text.isdigit()][: 3 * _MAX_TERMS]
    stems = index_lookup.stems([term.forms[0].phrases[0] for term in terms])
    by_stem = {stem: term for term, stem in zip(terms, stems, strict=True) if stem not in general}
    # "admin" adds nothing to "sub-admin".
    parts = {part for stem in by_stem if " " in stem for part in stem.split()}
    return [term for stem, term in by_stem.items() if stem not in parts][:_MAX_TERMS]


def _sentences(context: QueryContext, chat: int, key: int, terms: set[Term]) -> Iterator[tuple[str, set[Term], bool]]:
    """The sentences of a message, or a chat's title. Each has its terms, and whether the agent said it."""
    if key < 0:
        yield context.chat(chat).name, terms, False
        return
    row = messages.by_id(context.archive, key)
    sentences = _SENTENCE.findall(_NOT_SPEECH.sub(" ", (row.output or row.text)[:_READ]))
    phrases = [(term, words) for term in terms for words in term.forms[0].phrases]
    stems = index_lookup.stems([words for _, words in phrases])
    for sentence, stemmed in zip(sentences, index_lookup.stems([for_index(s) for s in sentences]), strict=True):
        held = {term for (term, _), stem in zip(phrases, stems, strict=True) if f" {stem} " in f" {stemmed} "}
        yield sentence, held, row.kind != "prompt"
