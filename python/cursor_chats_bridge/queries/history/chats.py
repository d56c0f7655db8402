"""Listing chats."""

from __future__ import annotations

from dataclasses import replace

from ...archive import chats as stored
from ...archive.chats import ChatFilter, ChatRow
from ...text import when
from ...text.strings import fold, one_line
from .. import results
from ..context import QueryContext
from ..lookup import checkouts, scope
from ..results import Chat, Loadable


def chats(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    since: str | None = None,
    active: bool = False,
    last: int | None = None,
    include_subagent: bool = False,
    branch: list[str] | None = None,
) -> Loadable[Chat]:
    """Chats, the most recently active first, each followed by its subagents if those are wanted."""
    start, _ = when.parse_range(since, None, context.now)
    context.refresh(start)
    chosen = replace(scope.chats_in(context, workspace), since=start)
    parents = replace(chosen, with_subagents=False, with_deleted=not active, branches=branch or None)
    listed = stored.most_recent(context.archive, parents, context.now, None if active else last)
    if active:
        listed = list({scope.project_key(context, chat): chat for chat in reversed(listed)}.values())
        listed.sort(key=lambda chat: -stored.last_activity(context.archive, chat, context.now))
    if include_subagent:
        listed = _with_subagents(context, listed, chosen, keep_orphans=not (active or branch))
    if not listed:
        advice = _known_branches(context, chosen, branch) if branch else ""
        context.explain_empty("chats", {"workspace": workspace, "since": start, "branch": branch}, advice)
    rows = {chat.number: chat for chat in listed[:last]}
    return Loadable(list(rows), lambda keys: (results.chat_of(context, rows[key]) for key in keys))


def _known_branches(context: QueryContext, chosen: ChatFilter, wanted: list[str]) -> str:
    """A sentence that names some branches that do have chats, the similar ones first."""
    known = stored.branches(context.archive, chosen)
    known.sort(key=lambda branch: not any(fold(name) in fold(branch) for name in wanted))
    if not known:
        return "Cursor recorded no branch for these chats."
    return f"Branches with chats: {', '.join(one_line(branch, 60) for branch in known[:5])}" + (
        ", ..." if len(known) > 5 else ""
    )


def _with_subagents(
    context: QueryContext, parents: list[ChatRow], chosen: ChatFilter, keep_orphans: bool
) -> list[ChatRow]:
    children: dict[str | None, list[ChatRow]] = {}
    for chat in stored.subagents(context.archive, chosen):
        children.setdefault(chat.parent_id, []).append(chat)
    listed, waiting = [], parents[::-1]
    while waiting:
        listed.append(waiting.pop())
        waiting += children.pop(listed[-1].chat_id, [])
    return listed + [chat for orphans in children.values() for chat in orphans if keep_orphans]


def latest_chat(context: QueryContext, workspace: list[str] | None) -> ChatRow | None:
    """The active chat of these workspaces, or of all."""
    chat = checkouts.own_folder_first(
        context, workspace, lambda among: stored.active(context.archive, among, context.now)
    )
    if not chat:
        context.explain_empty("chats", {"workspace": workspace})
    return chat
