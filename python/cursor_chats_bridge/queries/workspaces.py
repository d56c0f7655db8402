"""The workspaces that have chats."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from ..archive import chats
from ..archive.chats import ChatFilter
from ..text import when
from . import scope
from .query_context import QueryContext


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
    """The workspaces that have chats, the most recently active first."""
    context.refresh()
    found = []
    for workspace, own in scope.each_workspace(context, name, ChatFilter(with_subagents=False)):
        if active := chats.active(context.archive, own, context.now):
            held = chats.totals(context.archive, own)
            described = (workspace.id, workspace.name, workspace.path, workspace.kind, workspace.host)
            found.append(Workspace(*described, held.chats, when.local(held.last_time), active.chat_id))
    if not found:
        context.explain_empty("workspace has chats", {"name": name})
    future = when.local(context.now + when.CLOCK_TOLERANCE)
    return sorted(found, key=lambda one: (one.last_activity <= future, one.last_activity), reverse=True)
