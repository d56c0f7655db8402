"""The workspaces that have chats."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from ...archive import chats
from ...archive.chats import ChatFilter
from ...text import when
from ..context import QueryContext
from ..lookup import scope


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
    # The links, worktrees and former folders under which Cursor recorded some of its chats.
    other_paths: list[str]


def workspaces(context: QueryContext, *, name: list[str] | None = None) -> list[Workspace]:
    """The projects that have chats, the most recently active first."""
    context.refresh()
    listed = []
    for project in scope.each_project(context, name, ChatFilter(with_subagents=False)):
        if active := chats.active(context.archive, project.chats, context.now):
            main, held = project.workspaces[0], chats.totals(context.archive, project.chats)
            described = (main.id, main.name, main.path, main.kind, main.host)
            last_activity, others = when.local(held.last_time), _other_paths(context, project)
            listed.append(Workspace(*described, held.chats, last_activity, active.chat_id, others))
    if not listed:
        context.explain_empty("workspace has chats", {"name": name})
    future = when.local(context.now + when.CLOCK_TOLERANCE)
    return sorted(listed, key=lambda item: (item.last_activity <= future, item.last_activity), reverse=True)


def _other_paths(context: QueryContext, project: scope.ProjectChats) -> list[str]:
    every = [*project.workspaces, *map(context.projects.as_recorded, project.workspaces)]
    by_folder: dict[str, str] = {}
    for workspace in every:
        if workspace.path:
            by_folder.setdefault(workspace.folders[0], workspace.path)
    return list(by_folder.values())[1:]
