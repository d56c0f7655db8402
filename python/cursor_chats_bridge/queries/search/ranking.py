"""Ordering chats by how well their messages hold a query's terms.

A chat is scored three ways, each scaled to the best chat's: as a whole, by its best passage, and by its title.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import log, sqrt

from ...archive.search.index_lookup import Hit
from .query_terms import Term

_WEIGHT_OF_SOURCE = {"title": 1.0, "prompt": 1.0, "reply": 1.0, "plan": 0.9, "question": 0.9}
_WEIGHT_OF_SOURCE |= {"thinking": 0.6, "notice": 0.6, "tool": 0.35, "bridge": 0.02}
_SECONDARY = 0.7
# A passage is a message with the one before and the one after it, which count for this much.
_NEIGHBOUR = 0.6
_TITLE = 0.5
# A chat is left out if both its score and the part of the query that it holds are below these shares of the best's.
_WEAK, _PART = 0.22, 0.55
# BM25's parameters for a chat as a whole: how soon repeats stop counting, and how much length counts against it.
_K1, _B = 0.8, 0.4
# The request for a call of this bridge, and the reply that retells its answer, lie within so many messages of it.
_ECHO_REACH = 4


@dataclass(frozen=True)
class FormHits:
    weight: float
    # The number of messages in the whole archive that hold the form, of which these hits are in scope.
    count: int
    hits: Sequence[Hit]
    # False if it was looked for only in the messages that rarer terms found.
    is_complete: bool = True


@dataclass
class RankedChat:
    number: int
    score: float = 0
    # The messages and the title that hold a term.
    keys: set[int] = field(default_factory=set)
    # The terms that it holds, hints and this bridge's own output aside.
    terms: list[Term] = field(default_factory=list)
    # The summed rarity of all the terms that it holds, hints aside.
    rarity: float = 0
    whole: float = 0
    title: float = 0
    # By position: the score of the passage, and of each message alone with its key.
    passages: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    messages: defaultdict[tuple[int, int], float] = field(default_factory=lambda: defaultdict(float))


def rank(by_term: Mapping[Term, Sequence[FormHits]], lengths: Mapping[int, int], total: int) -> list[RankedChat]:
    """The chats that hold a term, the best first. ``lengths`` has the chats in scope, in the order for ties."""
    echoes = _echoes(by_term)
    ranked: dict[int, RankedChat] = {}
    average_length = sum(lengths.values()) / max(len(lengths), 1)
    for term in sorted(by_term, key=lambda term: term.role == "hint"):
        by_chat = _strengths(by_term[term], echoes, total)
        spread = len(by_chat)
        if not all(form.is_complete for form in by_term[term]):
            spread = max(spread, min(len(lengths), sum(form.count for form in by_term[term])))
        chat_rarity = rarity(spread, len(lengths))
        for number, strengths in by_chat.items():
            if number not in ranked:
                if term.role == "hint" or number not in lengths:
                    continue
                ranked[number] = RankedChat(number)
            _add_term(ranked[number], term, strengths, chat_rarity, lengths[number] / average_length)
    return _in_order([ranked[number] for number in lengths if number in ranked])


def rarity(holders: int, total: int) -> float:
    """Inverse document frequency. FTS5's own is zero for a word in half of all messages, as in any new archive."""
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def _echoes(by_term: Mapping[Term, Sequence[FormHits]]) -> dict[int, set[int]]:
    """By chat, the positions around each hit in this bridge's own output."""
    echoes = defaultdict[int, set[int]](set)
    for forms in by_term.values():
        for form in forms:
            for hit in form.hits:
                if hit.source == "bridge":
                    echoes[hit.chat].update(range(hit.position - _ECHO_REACH, hit.position + _ECHO_REACH + 1))
    return echoes


# By a hit's key: its position, what its source and form count for, and its score.
_Strengths = dict[int, tuple[int, float, float]]


def _strengths(forms: Sequence[FormHits], echoes: Mapping[int, set[int]], total: int) -> dict[int, _Strengths]:
    """One term's hits by chat, each in its closest form."""
    by_chat = defaultdict[int, _Strengths](dict)
    holders = 0
    for form in forms:
        holders = max(holders, form.count)
        idf, top = rarity(holders, total), max((hit.score for hit in form.hits), default=0)
        for key, chat, position, source, is_secondary, score in form.hits:
            if chat in echoes and (key < 0 or position in echoes[chat]):
                source = "bridge"
            weight = form.weight * _WEIGHT_OF_SOURCE[source] * (_SECONDARY if is_secondary else 1)
            # The root softens BM25's liking for short messages: an answer is usually longer than a mention.
            by_chat[chat].setdefault(key, (position, weight, weight * idf * (sqrt(score / top) if key > 0 else 1)))
    return by_chat


def _add_term(chat: RankedChat, term: Term, strengths: _Strengths, idf: float, relative_length: float) -> None:
    near = defaultdict[int, float](float)
    best_weight = frequency = 0.0
    for key, (position, weight, score) in strengths.items():
        score *= term.weight
        frequency += weight
        if weight > best_weight:
            best_weight = weight
        if key < 0:
            chat.title += score
            continue
        chat.messages[position, key] += score
        for place, share in ((position, score), (position - 1, score * _NEIGHBOUR), (position + 1, score * _NEIGHBOUR)):
            if share > near[place]:
                near[place] = share
    for place, score in near.items():
        chat.passages[place] += score
    # However often it recurs, a term counts for no more than its best source does.
    frequency /= best_weight
    chat.whole += term.weight * idf * best_weight * frequency / (frequency + _K1 * (1 - _B + _B * relative_length))
    if term.role != "hint":
        chat.keys.update(strengths)
        chat.rarity += term.weight * idf
        if best_weight > _WEIGHT_OF_SOURCE["bridge"]:
            chat.terms.append(term)


def _in_order(chats: list[RankedChat]) -> list[RankedChat]:
    passages = [max([chat.title, *chat.passages.values()]) for chat in chats]
    top_passage, top_whole = max(passages, default=1), max((chat.whole for chat in chats), default=1)
    for chat, passage in zip(chats, passages, strict=True):
        chat.score = (chat.whole / top_whole + (passage + _TITLE * chat.title) / top_passage) / (2 + _TITLE)
    chats = sorted(chats, key=lambda chat: -chat.score)
    return [chat for chat in chats if chat.score >= _WEAK * chats[0].score or chat.rarity >= _PART * chats[0].rarity]


def best_message(chat: RankedChat) -> int | None:
    """The key of the message to open: a good one in a good passage. None if only the title was hit."""
    scores = {key: score + chat.passages[at] for (at, key), score in chat.messages.items() if key in chat.keys}
    return max(scores, key=scores.__getitem__, default=None)
