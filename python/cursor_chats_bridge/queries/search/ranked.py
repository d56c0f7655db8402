"""Finding chats from a few words or a whole question, the best first."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from ...archive import messages, selection
from ...archive.chats import ChatFilter
from ...archive.connection import is_damage
from ...archive.search import index_lookup, search_index
from ...archive.search.index_lookup import SearchScope
from ...archive.selection import Selection
from ...checks.error_lines import Strength, error_lines
from ...errors import BridgeError, Busy
from ...text import when
from ...text.strings import counted, one_line
from .. import results
from ..context import QueryContext
from ..lookup import scope
from ..results import InChat, Loadable
from . import errors, literal, passages, ranking
from .errors import Encounter
from .fixes import OUTCOMES, Fix, fix_after
from .literal import SearchHit
from .ranking import RankedChat
from .term_search import TermSearch

# An answer is poor if its best chat holds less than this share of what the best chat elsewhere does.
_POOR = 0.75
# Of so many chats that met an error, those that got past it come first.
_COMPARED = 20


@dataclass(frozen=True)
class FoundChat(InChat):
    # The message to open, and then its time, kind and state. For a hit in the title alone, the first request.
    message_id: str | None
    time: datetime
    time_is_estimated: bool
    matched_in: str
    state: str
    snippet: str
    # From 0 to 1. It compares the chats of one answer, and nothing else.
    score: float
    # The messages that hold a word of the query. A title counts as one.
    hit_count: int
    # Where the query is an error: fixed, unconfirmed or unresolved, and what the chat did about it.
    outcome: str | None = None
    fix: str | None = None


def find(
    context: QueryContext,
    *,
    query: str | list[str] = "",
    input_text: str = "",
    workspace: list[str] | None = None,
    since: str | None = None,
    until: str | None = None,
    first: int | None = 10,
) -> Loadable[FoundChat]:
    """The chats that best fit the query. As a list, it is a command line's arguments; ``input_text`` was piped."""
    query = query if isinstance(query, str) else _from_arguments(query)
    query = f"{query}\n{input_text}\n" if input_text else query
    within = literal.scope_of(context, query, workspace, since, until)
    chats = _ranked(context, query, within, None, "Leave out -Workspace to see them.")
    if not chats.keys and not any(note.code == "NoError" for note in context.warnings):
        context.explain_empty("chat found", literal.filters(query, workspace, within))
    elif first and len(chats.keys) > first:
        context.remarks.append(f"The best {first} of {counted(len(chats.keys), 'chat')}. -First gives more.")
    return replace(chats, keys=chats.keys[:first])


def chats_and_matches(
    context: QueryContext, *, query: str, workspace: list[str] | None, since: str, until: str, with_chats: bool
) -> tuple[Loadable[FoundChat] | None, Loadable[SearchHit]]:
    """The ranked chats, where they are wanted and can be had, and the literal matches."""
    within = literal.scope_of(context, query, workspace, since, until)
    matches = literal.matches(context, query, within) if literal.is_phrase(query) else _nothing()
    chats = None
    if with_chats and not search_index.is_supported(context.archive):
        context.warn("NoFullTextSearch", f"Only literal matches are listed. {_no_fts5()}")
    elif with_chats:
        chats = _ranked(context, query, within, matches.keys, 'Pass workspace="*" to see them.')
    if not matches.keys and not (chats and chats.keys):
        context.explain_empty("match", literal.filters(query, workspace, within))
    return chats, matches


def _from_arguments(arguments: list[str]) -> str:
    """The shell has removed the quotes, so among several arguments one with a space in it was a quoted phrase."""
    quotes = len(arguments) > 1
    return " ".join(f'"{word}"' if quotes and " " in word.strip() and '"' not in word else word for word in arguments)


def _no_fts5() -> str:
    return (
        f"The ranked search needs SQLite's FTS5, which this Python's SQLite {sqlite3.sqlite_version} was built "
        "without. Install a Python from python.org, then run Install-CursorBridge."
    )


def _ranked(
    context: QueryContext, query: str, within: SearchScope, literal_keys: list[int] | None, how_to_widen: str
) -> Loadable[FoundChat]:
    archive = context.archive
    if not search_index.is_supported(archive):
        raise BridgeError("NoFullTextSearch", f"{_no_fts5()} Search-CursorChat works without it.", "NotInstalled")
    _complete_index(context)
    if not search_index.exists(archive):
        return _nothing()
    if (by_error := _by_error(context, query, within, how_to_widen)) is not None:
        return by_error

    def scan(text: str) -> list[int]:
        is_known = literal_keys is not None and text == query.strip()
        return literal_keys or [] if is_known else literal.matches(context, text, within).keys

    terms = TermSearch(archive, query, scan)
    _warn_of_changed_words(context, terms)
    ranked = terms.rank(within, index_lookup.chat_lengths(archive, within.chats))
    if within.chats.memberships is not None:
        _point_elsewhere(context, terms, within, ranked, how_to_widen)
    by_number, words = {chat.number: chat for chat in ranked}, terms.passage_words() if ranked else {}

    def load(numbers: Sequence[int]) -> Iterator[FoundChat]:
        return (_found_chat(context, by_number[number], words) for number in numbers)

    return Loadable(list(by_number), load)


def _nothing() -> Loadable[Any]:
    return Loadable([], lambda keys: iter(()))


def _by_error(context: QueryContext, query: str, within: SearchScope, how_to_widen: str) -> Loadable[FoundChat] | None:
    """The chats that met the error in the query. None if the query is to be read as words instead."""
    is_output = "\n" in query.strip() or query.endswith("\n")
    # The words of a long log would match any chat.
    is_log = is_output and not literal.is_phrase(query)
    lines = errors.telling_lines(query, Strength.MENTION if is_output or len(query.split()) > 3 else Strength.CAUSE)
    is_failure = is_output and bool(error_lines(query, Strength.FAILURE))
    if is_output and not is_failure and (errors.has_pass_summary(query) or (is_log and not lines)):
        context.warn("NoError", "This output states no error, so there is nothing to look for.")
        return _nothing()
    encounters = errors.encounters(context.archive, lines, within)
    if not (encounters or is_failure or is_log):
        return None
    if not encounters:
        shown = "; ".join(one_line(line, 120) for line in lines.values()) or "its lines say only that something failed"
        context.warn("ErrorNotFound", f"No chat met this error: {shown}. Search for words to find similar ones.")
        everywhere = within._replace(chats=ChatFilter())
        if within.chats.memberships is not None and errors.encounters(context.archive, lines, everywhere):
            context.warn("HitsElsewhere", f"Chats of other projects met it. {how_to_widen}")
    fix_of = cache(lambda number: fix_after(context, encounters[number].last[0]))
    latest = sorted(encounters, key=lambda n: (-len(encounters[n].wordings), -encounters[n].last[0].time))
    best = sorted(latest[:_COMPARED], key=lambda n: (-len(encounters[n].wordings), OUTCOMES.index(fix_of(n).outcome)))

    def load(numbers: Sequence[int]) -> Iterator[FoundChat]:
        return (_chat_with_error(context, encounters[number], fix_of(number), len(lines)) for number in numbers)

    return Loadable(best + latest[_COMPARED:], load)


def _chat_with_error(context: QueryContext, encounter: Encounter, fix: Fix, line_count: int) -> FoundChat:
    row, line = encounter.last
    chat = context.chat(row.chat)
    return FoundChat(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        matched_in=row.kind,
        state=results.state_of(row, chat),
        snippet=one_line(line, 240),
        score=round(len(encounter.wordings) / line_count, 3),
        hit_count=len(encounter.reports),
        outcome=fix.outcome,
        fix=fix.text,
    )


def _complete_index(context: QueryContext) -> None:
    """Works off the index's backlog for as long as a sync may take, and says so if some is left."""
    archive, options = context.archive, context.options
    if search_index.exists(archive) and not search_index.backlog(archive):
        return
    has_waited = any(note.code == "StaleArchive" for note in context.warnings)
    try:
        with archive.writing(0 if has_waited else options.lock_seconds):
            search_index.update(archive, options.seconds)
    except (Busy, sqlite3.OperationalError) as error:
        if is_damage(error):
            raise
    if left := search_index.backlog(archive):
        text = f"Partial answer: {counted(left, 'message')} not yet in the search index."
        context.warn("IndexInProgress", f"{text} Ask again, or run Sync-CursorJournal to finish.")


def _warn_of_changed_words(context: QueryContext, terms: TermSearch) -> None:
    if terms.corrected:
        changes = ", ".join(f"'{meant}' for '{typed}'" for typed, meant in terms.corrected.items())
        context.warn("WordCorrected", f"Not found as typed, so corrected: {one_line(changes, 300)}.")
    if terms.missing:
        words = one_line(", ".join(f"'{word}'" for word in terms.missing), 200)
        context.warn("WordNotFound", f"No hit for {words}.")
    if terms.is_cut:
        context.warn("QueryCut", "The query has too many words, and only its first ones were used.")


def _point_elsewhere(
    context: QueryContext, terms: TermSearch, within: SearchScope, ranked: list[RankedChat], how_to_widen: str
) -> None:
    """Says so if the answer is poor and other projects have a better one."""
    held = max(map(terms.coverage, ranked[:5]), default=0)
    if held >= _POOR or not terms.terms:
        return
    inside = index_lookup.chat_lengths(context.archive, within.chats)
    everywhere = index_lookup.chat_lengths(context.archive, ChatFilter())
    outside = {number: length for number, length in everywhere.items() if number not in inside}
    elsewhere = terms.rank(within._replace(chats=ChatFilter()), outside) if outside else []
    if better := [chat for chat in elsewhere if held < _POOR * terms.coverage(chat)]:
        places = (scope.label(scope.workspaces_of_chat(context, context.chat(chat.number))[0]) for chat in better[:3])
        named = ", ".join(one_line(place, 100) for place in dict.fromkeys(places))
        what = f"{'better ' if ranked else ''}hits, in {counted(len(better), 'chat')}"
        context.warn("HitsElsewhere", f"Other projects have {what}; the best are in {named}. {how_to_widen}")


def _found_chat(context: QueryContext, ranked: RankedChat, words: dict[str, float]) -> FoundChat:
    archive, chat, key = context.archive, context.chat(ranked.number), ranking.best_message(ranked)
    if row := next(messages.load(archive, [key] if key else []), None):
        matched_in, texts = row.kind, literal.texts_of(row) or [""]
    else:
        matched_in, texts = "title", [chat.name, chat.subtitle]
        opening = selection.requests(archive, chat.number, first=1)
        row = next(iter(opening or selection.rows(archive, Selection([chat.number]), "chat", last=1)), None)
    return FoundChat(
        *results.in_chat(context, chat),
        message_id=row.message_id if row else None,
        time=when.local(row.time if row else chat.last_time),
        time_is_estimated=bool(row and row.estimated),
        matched_in=matched_in,
        state=results.state_of(row, chat) if row else "deleted" if chat.deleted else "current",
        snippet=max((passages.around_words(text, words) for text in texts), key=lambda passage: passage[0])[1],
        score=round(ranked.score, 3),
        hit_count=len(ranked.keys),
    )
