"""Substring search over titles and messages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import chats, messages, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.search.index_lookup import SearchScope
from ...archive.selection import SHOWN_STATES, Selection
from ...errors import BridgeError
from ...model import ROLE_OF_KIND
from ...text import when
from ...text.strings import fold
from .. import results
from ..context import QueryContext
from ..lookup import scope
from ..results import InChat, Loadable
from . import passages

# In characters. A ranked query can be a whole output, of which only the error lines are used.
MAX_QUERY, MAX_RANKED_QUERY = 2000, 2_000_000
_OPENING = 120


@dataclass(frozen=True)
class SearchHit(InChat):
    message_id: str | None
    time: datetime
    time_is_estimated: bool
    role: str | None
    # The kind of message, or "title".
    matched_in: str
    state: str
    snippet: str


def search(
    context: QueryContext,
    *,
    query: str,
    workspace: list[str] | None = None,
    since: str | None = None,
    kind: list[str] | None = None,
    first: int | None = None,
) -> Loadable[SearchHit]:
    """Titles, then prompts and replies, then the rest; the newest first within each."""
    if not is_phrase(query):
        raise BridgeError("TooLong", f"A query is at most {MAX_QUERY:,} characters. Search for a part of it.")
    within = scope_of(context, query, workspace, since, None)
    hits = matches(context, query, within, kind or ())
    if not hits.keys:
        advice = "Find-CursorChat takes words in any order, in other forms and misspelt."
        what = "match for the whole phrase" if " " in query.strip() else "match"
        context.explain_empty(what, filters(query, workspace, within) | {"kind": kind}, advice)
    return replace(hits, keys=hits.keys[:first])


def is_phrase(query: str) -> bool:
    """Whether the query is short enough for the literal search. Folding spells out ligatures, and can lengthen it."""
    return len(query) <= MAX_QUERY and len(fold(query)) <= 5 * MAX_QUERY


def scope_of(
    context: QueryContext, query: str, workspace: list[str] | None, since: str | None, until: str | None
) -> SearchScope:
    """Where a search is to look, in an archive that is fresh. A query that is empty or too long is refused first."""
    if len(query) > MAX_RANKED_QUERY:
        raise BridgeError("TooLong", f"A query is at most {MAX_RANKED_QUERY:,} characters. Search for a part of it.")
    if not query.strip() or not fold(query.strip()[:MAX_QUERY]):
        raise BridgeError("EmptyQuery", "The query is empty. Give a word or phrase, or pipe errors in with 2>&1.")
    start, end = when.parse_range(since, until, context.now)
    context.refresh(start)
    return SearchScope(scope.chats_in(context, workspace), start, end)


def filters(query: str, workspace: list[str] | None, within: SearchScope) -> dict[str, object]:
    """What a search was limited by, for the note on an empty answer."""
    return {"query": f"'{query[:200]}'", "workspace": workspace, "since": within.start, "until": within.end}


def matches(context: QueryContext, query: str, within: SearchScope, kinds: Sequence[str] = ()) -> Loadable[SearchHit]:
    """The titles and messages that hold the query as it stands. A title's key is its chat's number, negated."""
    phrase, (chosen, start, end) = fold(query.strip()), within
    titles = [] if kinds else chats.titles(context.archive, replace(chosen, since=start))
    titled = [number for number, title, subtitle in titles if phrase in fold(f"{title}\n{subtitle}")]
    keys = [-number for number in titled if end is None or context.chat(number).last_time <= end]
    wanted = Selection(chosen, [name.lower() for name in kinds], SHOWN_STATES, start, end, now=context.now)
    keys += selection.containing(context.archive, wanted, phrase)

    def load(wanted: Sequence[int]) -> Iterator[SearchHit]:
        yield from (_title_hit(context, context.chat(-key), phrase) for key in wanted if key < 0)
        for row in messages.load(context.archive, [key for key in wanted if key > 0]):
            yield _message_hit(context, row, phrase)

    return Loadable(keys, load)


def texts_of(row: MessageRow) -> list[str]:
    """The parts of a message that are searched."""
    return [text for text in (row.text, row.command, row.arguments, row.attachments, row.output) if text]


def _title_hit(context: QueryContext, chat: ChatRow, phrase: str) -> SearchHit:
    state = "deleted" if chat.deleted else "current"
    shown = next((text for text in (chat.name, chat.subtitle) if phrase in fold(text)), chat.name)
    return SearchHit(
        *results.in_chat(context, chat), None, when.local(chat.last_time), False, None, "title", state, shown
    )


def _message_hit(context: QueryContext, row: MessageRow, phrase: str) -> SearchHit:
    chat = context.chat(row.chat)
    snippets = (passages.around_phrase(text, phrase) for text in texts_of(row))
    return SearchHit(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        role=ROLE_OF_KIND[row.kind],
        matched_in=row.kind,
        state=results.state_of(row, chat),
        snippet=next(filter(None, snippets), row.text[:_OPENING]),
    )
