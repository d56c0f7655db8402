"""Substring search over titles and messages."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..archive import chats, messages, selection
from ..archive.chats import ChatRow
from ..archive.messages import MessageRow
from ..archive.selection import SHOWN_STATES, Selection
from ..errors import BridgeError
from ..model import ROLE_OF_KIND
from ..text import when
from ..text.strings import fold
from . import results, scope
from .query_context import QueryContext
from .results import InChat, Loadable

MAX_QUERY = 2000
_BEFORE, _AFTER = 60, 120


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
    # Folding spells out ligatures, and so can lengthen it.
    if len(query) > MAX_QUERY or len(phrase := fold(query.strip())) > 5 * MAX_QUERY:
        raise BridgeError("TooLong", f"A query is at most {MAX_QUERY:,} characters. Search for a part of it.")
    if not phrase:
        raise BridgeError("EmptyQuery", "The query is empty. Give a word or phrase to look for.")
    start, _ = when.parse_range(since, None, context.now)
    context.refresh(start)
    chosen, kinds = scope.chats_in(context, workspace), [name.lower() for name in kind or ()]
    titles = [] if kinds else chats.titles(context.archive, replace(chosen, since=start))
    # A title's key is its chat's number, negated.
    keys = [-number for number, title, subtitle in titles if phrase in fold(f"{title}\n{subtitle}")]
    keys += selection.containing(
        context.archive, Selection(chosen, kinds, SHOWN_STATES, start, now=context.now), phrase
    )
    if not keys:
        what = "match for the whole phrase (try fewer words)" if " " in phrase else "match"
        context.explain_empty(what, {"query": f"'{query}'", "workspace": workspace, "since": start, "kind": kind})

    def load(wanted: Sequence[int]) -> Iterator[SearchHit]:
        yield from (_title_hit(context, context.chat(-key), phrase) for key in wanted if key < 0)
        for row in messages.load(context.archive, [key for key in wanted if key > 0]):
            yield _message_hit(context, row, phrase)

    return Loadable(keys[:first], load)


def _title_hit(context: QueryContext, chat: ChatRow, phrase: str) -> SearchHit:
    state = "deleted" if chat.deleted else "current"
    shown = next((text for text in (chat.name, chat.subtitle) if phrase in fold(text)), chat.name)
    return SearchHit(
        *results.in_chat(context, chat), None, when.local(chat.last_time), False, None, "title", state, shown
    )


def _message_hit(context: QueryContext, row: MessageRow, phrase: str) -> SearchHit:
    chat = context.chat(row.chat)
    snippets = (
        snippet(text or "", phrase) for text in (row.text, row.command, row.arguments, row.attachments, row.output)
    )
    return SearchHit(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        role=ROLE_OF_KIND[row.kind],
        matched_in=row.kind,
        state=results.state_of(row, chat),
        snippet=next(filter(None, snippets), row.text[:_AFTER]),
    )


def snippet(text: str, phrase: str) -> str | None:
    folded = fold(text)
    at = folded.find(phrase)
    if at < 0:
        return None
    if len(folded) != len(text):
        at = bisect_left(range(len(text)), at, key=lambda end: len(fold(text[:end])))
    start, end = max(at - _BEFORE, 0), at + min(len(phrase), 200) + _AFTER
    return ("..." if start else "") + " ".join(text[start:end].split()) + ("..." if end < len(text) else "")
