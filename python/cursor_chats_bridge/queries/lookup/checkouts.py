"""The folders of one project: the folder that was asked for comes first, and then its other worktrees."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ... import local_folders
from ...archive.chats import ChatFilter, ChatRow
from ...archive.workspaces import identity
from ...model import Workspace
from ...text import paths
from ...text.strings import fold
from ..context import QueryContext
from . import scope
from .workspace_match import expand_path

T = TypeVar("T")


def own_folder_first(context: QueryContext, patterns: list[str] | None, choose: Callable[[ChatFilter], T]) -> T:
    """What ``choose`` finds among the chats of the named folders or, with a warning, of their other worktrees."""
    wanted = scope.resolve(context, patterns)
    if wanted is None:
        return choose(ChatFilter())
    members = list(dict.fromkeys(member for workspace in wanted for member in context.projects.members(workspace)))
    own = [member for pattern in scope.cleaned(patterns) for member in _in_checkout(context, pattern, members)]
    others = [member for member in members if member not in own]
    if not others:
        return choose(scope.within(context, wanted))
    if chosen := choose(scope.within(context, own, key=identity)):
        return chosen
    if chosen := choose(scope.within(context, wanted)):
        context.warn("OtherFolder", f"This is from another folder of the project: {scope.listed(others)}.")
    return chosen


def main_workspace(context: QueryContext, chat: ChatRow) -> Workspace:
    """The workspace that names a chat's project: the main checkout, where the chat ran in a link or a worktree."""
    projects, own = context.projects, scope.workspaces_of_chat(context, chat)[0]
    if projects.is_main(own):
        return own
    folder = projects.key(own).strip()
    never_opened = replace(own, name=paths.last_part(folder), path=paths.native(folder))
    return next(filter(projects.is_main, projects.members(own)), never_opened)


def _in_checkout(context: QueryContext, pattern: str, members: list[Workspace]) -> list[Workspace]:
    """The workspaces that are in the very checkout that a pattern names. A link and its target are one checkout."""
    if not paths.looks_like_path(pattern):
        named = [member for member in members if fold(pattern) in (fold(member.name), fold(member.id))]
        folders = {_real_folder(member) for member in named or filter(context.projects.is_main, members)}
        return [member for member in members if _real_folder(member) in folders]
    path = expand_path(pattern, context.folder)
    folder = local_folders.real_path(path).lower()
    around = [own for own in map(_real_folder, members) if paths.contains(own, folder)]
    if around:
        return [member for member in members if _real_folder(member) == max(around, key=len)]
    # Cursor never opened this checkout, or the path only hints at the project, as a parent folder does.
    is_worktree = any(target.lower() != folder for target in local_folders.targets(path))
    return [] if is_worktree else list(filter(context.projects.is_main, members))


def _real_folder(workspace: Workspace) -> str:
    return local_folders.real_path(workspace.folders[0]).lower() if workspace.folders else workspace.id
