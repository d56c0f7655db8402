"""Workspaces, chats, and the messages of a chat."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from ..archive import read
from ..archive.chats import activity
from ..archive.connection import Row
from ..archive.places import identity
from ..errors import BridgeError
from ..model import PROSE, ROLE_OF_KIND
from ..text import when
from . import results, scope
from .query_context import QueryContext
from .results import Chat, Loadable, Message


@dataclass(frozen=True)
class Workspace:
    workspace_id: str
    name: str
    workspace_path: str | None
    kind: str
    host_name: str | None
    chat_count: int
    last_activity: datetime
    active_chat_id: str


def workspaces(context: QueryContext, *, name: list[str] | None = None) -> list[Workspace]:
    """The most recently active first."""
    context.refresh()
    rows = [chat for chat in context.chats.values() if not chat["is_subagent"]]
    used, wanted = scope.in_use(context, rows), scope.resolve(context, name, rows)
    chosen = set(map(identity, used if wanted is None else wanted))
    found = []
    for key, workspace in {identity(workspace): workspace for workspace in reversed(used)}.items():
        if key in chosen:
            own = scope.within(context, rows, [workspace])
            described = (workspace.id, workspace.name, workspace.path, workspace.kind, workspace.host)
            last = when.local(max(chat["last_time"] for chat in own))
            found.append(Workspace(*described, len(own), last, max(own, key=activity)["chat_id"]))
    if not found:
        context.explain_empty("workspace has chats", {"name": name})
    return sorted(found, key=lambda workspace: workspace.last_activity, reverse=True)


def chats(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    since: str | None = None,
    active: bool = False,
    last: int | None = None,
    include_subagent: bool = False,
) -> list[Chat]:
    """The most recently active first, each followed by its subagents if those are wanted."""
    start, _ = when.parse_range(since, None, context.now)
    context.refresh(start)
    rows = [chat for chat in scope.chats_in(context, workspace) if chat["last_time"] >= (start or 0)]
    listed = [chat for chat in rows if not chat["is_subagent"]]
    if active:
        by_place = {identity(scope.of_chat(context, chat)[0]): chat for chat in sorted(listed, key=activity)}
        listed = [chat for chat in by_place.values() if not chat["deleted"]]
    listed.sort(key=lambda chat: activity(chat)[1:], reverse=True)
    if include_subagent:
        listed = _with_subagents(listed, [chat for chat in rows if chat["is_subagent"]], keep_orphans=not active)
    if not listed:
        context.explain_empty("chats", {"workspace": workspace, "since": start})
    return [results.chat_of(context, chat) for chat in listed[:last]]


def _with_subagents(parents: list[Row], subagents: list[Row], keep_orphans: bool) -> list[Row]:
    children: dict[str | None, list[Row]] = {}
    for chat in sorted(subagents, key=activity):
        children.setdefault(chat["parent_id"], []).append(chat)
    listed, waiting = [], parents[::-1]
    while waiting:
        listed.append(waiting.pop())
        waiting += children.pop(listed[-1]["chat_id"], [])
    return listed + [chat for orphans in children.values() for chat in orphans if keep_orphans]


def kinds_for(role: list[str] | None, kind: list[str] | None) -> list[str]:
    """Prompts and replies, unless a kind is named or the role has neither."""
    roles = [name.lower() for name in role or ()]
    kinds = [name.lower() for name in kind] if kind else [*PROSE, *(["notice"] if "system" in roles else [])]
    return [name for name in kinds if not roles or ROLE_OF_KIND.get(name) in roles] or ["nothing"]


def messages(
    context: QueryContext,
    *,
    chat_id: list[str],
    role: list[str] | None = None,
    kind: list[str] | None = None,
    last: int | None = None,
    include_rewound: bool = False,
) -> Loadable[Message]:
    context.refresh()
    rows, ids = context.find_chats(chat_id), []
    for chat in rows:
        ids += message_ids(
            context, chat, kinds_for(role, kind), include_rewound, last, with_briefs=not role and not kind
        )
    context.warn_if_incomplete(rows)
    if not ids:
        hint = None if include_rewound else "left out"
        context.explain_empty("messages", {"chat": chat_id, "role": role, "kind": kind or PROSE, "rewound ones": hint})
    return results.messages(context, ids)


def message_ids(
    context: QueryContext,
    chat: Row,
    kinds: list[str],
    include_rewound: bool,
    last: int | None = None,
    with_briefs: bool = True,
) -> list[int]:
    states = ("current", "rewound", "unlisted") if include_rewound else ("current",)
    return read.select(
        context.archive, read.Selection([chat["number"]], kinds, states, with_briefs=with_briefs), "chat", last
    )


def find_message(context: QueryContext, chat: Row, message_id: str) -> Row:
    sql = "SELECT * FROM messages WHERE chat = ? AND record || part = ? AND state != 'superseded'"
    if found := context.archive.row(sql, chat["number"], message_id):
        return found
    raise BridgeError(
        "MessageNotFound", "That chat has no such message. Take a message_id from a search.", "ObjectNotFound"
    )


def latest_chat(context: QueryContext, workspace: list[str] | None) -> Row | None:
    """The active chat of these workspaces, or of all."""
    rows = [chat for chat in scope.chats_in(context, workspace) if not chat["is_subagent"]]
    if not rows:
        context.explain_empty("chats", {"workspace": workspace})
    return max(rows, key=activity, default=None)
