"""What happened across chats, message by message."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...archive import chats, selection
from ...archive.chats import ChatFilter
from ...archive.selection import HighWaterMark, Selection
from ...model import PROSE
from ...text import when
from .. import results
from ..context import QueryContext
from ..lookup import scope
from ..results import Loadable, Message
from . import follow
from .messages import kinds_for


@dataclass(frozen=True)
class News:
    messages: Loadable[Message]
    # How far the archive went. Given as ``after``, it asks for what has arrived or changed since.
    mark: tuple[int, int]
    # The keys of the messages that had been there at ``after``, and have changed.
    updated: set[int]


def period(context: QueryContext, workspace: list[str] | None, start: int | None, end: int | None = None) -> Selection:
    """The messages of these workspaces in a period. A fork's inherited ones are left to the chat they came from."""
    return Selection(
        scope.chats_in(context, workspace), start=start, end=end, with_inherited=False, now=context.clock()
    )


def entries(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    workspace: list[str] | None = None,
    role: list[str] | None = None,
    kind: list[str] | None = None,
    last: int | None = None,
    wait: bool = False,
) -> Loadable[Message] | Iterator[Message | None]:
    """Messages from every chat, oldest first."""
    start, end = when.parse_range(since, until, context.now)
    context.refresh(start)
    chosen = replace(period(context, workspace, start, end), kinds=kinds_for(role, kind))
    if wait:
        return follow.Follower(context, workspace, chosen, last).messages()
    ids = selection.ids(context.archive, chosen, "time", last)
    report(context, chosen, bool(ids), {"workspace": workspace, "role": role, "kind": kind})
    return results.messages(context, ids)


def news(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    workspace: list[str] | None = None,
    kind: list[str] | None = None,
    after: tuple[int, int] | None = None,
    up_to: tuple[int, int] | None = None,
) -> News:
    """The same messages for a caller that asks again and again. Here ``since`` is exclusive.

    ``up_to`` is the mark of an earlier answer whose list is to be had again, as for its next page.
    """
    start, end = when.parse_range(since, until, context.now)
    context.refresh()
    seen = HighWaterMark(*after) if after else None
    mark = HighWaterMark(*up_to) if up_to else selection.high_water_mark(context.archive)
    chosen = replace(
        period(context, workspace, start and start + 1, end),
        kinds=kinds_for(None, kind),
        after_revision=seen.revision if seen else None,
        up_to_id=mark.id,
        # Whatever another process commits from here on belongs to the next call.
        up_to_revision=None if up_to else mark.revision,
    )
    ids = selection.ids(context.archive, chosen, "time")
    report(context, chosen, bool(ids), {"workspace": workspace, "newer than": after and "the token"})
    return News(results.messages(context, ids), mark, {key for key in ids if seen and key <= seen.id})


def latest(context: QueryContext, chosen: Selection, count: int) -> list[Message]:
    """The last so many prompts and replies of a selection."""
    return list(results.messages(context, selection.ids(context.archive, replace(chosen, kinds=PROSE), "time", count)))


def report(context: QueryContext, chosen: Selection, has_messages: bool, filters: dict[str, object]) -> None:
    """Says why a period is empty, or which of its chats have holes."""
    if isinstance(chosen.chats, ChatFilter):
        context.warn_if_incomplete(chats.incomplete(context.archive, replace(chosen.chats, since=chosen.start)))
    if not has_messages:
        context.explain_empty("messages", {"since": chosen.start, "until": chosen.end} | filters)
