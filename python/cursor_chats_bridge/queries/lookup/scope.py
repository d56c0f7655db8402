"""Which chats a list of ids, paths and names of workspaces means. A workspace stands for its whole project."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...archive import chats
from ...archive.chats import ChatFilter, ChatRow
from ...errors import BridgeError
from ...model import NO_WORKSPACE_ID, Workspace
from ...text import paths
from ...text.path_map import PathMap
from ...text.strings import one_line
from ..context import QueryContext
from . import chat_lookup, moved_folders
from .workspace_match import Match, expand_path
from .workspace_match import match as match

EVERYWHERE = "*"
NO_WORKSPACE = Workspace(NO_WORKSPACE_ID, "unknown", "(unknown)")
MAX_LENGTH = 4096

_VISIBLE = ChatFilter()


class ProjectChats(NamedTuple):
    # The project's workspaces that have chats: the main one, then the others by their last activity.
    workspaces: list[Workspace]
    chats: ChatFilter


def workspaces_of_chat(context: QueryContext, chat: ChatRow) -> list[Workspace]:
    """The workspaces of a chat, which can have several. One whose folder is unknown has only an id."""
    return _of_membership(context, chat.workspace_ids)


def project_key(context: QueryContext, chat: ChatRow) -> str:
    """A key that is the same for the chats of one project."""
    return context.projects.key(workspaces_of_chat(context, chat)[0])


def path_map_of(context: QueryContext, chat: ChatRow) -> PathMap:
    """The map for the paths in a chat's commands. ``MessageRow.path`` follows it already."""
    return context.projects.path_map_of(workspaces_of_chat(context, chat))


def path_map_back(context: QueryContext, chat: ChatRow) -> PathMap:
    """The map from the present folders of a chat to those in which its commands ran."""
    projects, back = context.projects, {}
    for workspace in workspaces_of_chat(context, chat):
        former = projects.former_paths(workspace) if chat.store == chats.IMPORTED else []
        for folder in projects.as_recorded(workspace).folders:
            back[projects.path_map.follow_key(folder)] = folder
        if former:
            back[workspace.folders[0]] = former[0]
    return PathMap().updated(back)


def _of_membership(context: QueryContext, membership: str) -> list[Workspace]:
    ids = json.loads(membership)
    return [context.workspaces.get(id_) or Workspace(id_, "unknown", id_) for id_ in ids] or [NO_WORKSPACE]


def label(workspace: Workspace) -> str:
    return (workspace.path or workspace.name) + (f" ({workspace.kind} {workspace.host})" if workspace.host else "")


def listed(workspaces: Iterable[Workspace]) -> str:
    """The labels of the first few, for a note."""
    labels = list(dict.fromkeys(map(label, workspaces)))
    more = f" and {len(labels) - 8} more" if len(labels) > 8 else ""
    return ", ".join(one_line(text, 150) for text in labels[:8]) + more or "none"


def chats_in(context: QueryContext, patterns: list[str] | None) -> ChatFilter:
    """The chats of the projects that these patterns mean."""
    wanted = resolve(context, patterns)
    return _VISIBLE if wanted is None else within(context, wanted)


def within(
    context: QueryContext,
    wanted: Iterable[Workspace],
    among: ChatFilter = _VISIBLE,
    key: Callable[[Workspace], str] | None = None,
) -> ChatFilter:
    """The chats of these workspaces' projects or, given a key, of the workspaces that share theirs."""
    key = key or context.projects.key
    keys = set(map(key, wanted))
    inside = [
        membership
        for membership in chats.memberships(context.archive, among)
        if not keys.isdisjoint(map(key, _of_membership(context, membership)))
    ]
    return replace(among, memberships=inside)


def each_project(context: QueryContext, patterns: list[str] | None, among: ChatFilter) -> Iterator[ProjectChats]:
    """Each project that the patterns mean, once however many paths and ids it has."""
    wanted, key_of = resolve(context, patterns, among), context.projects.key
    keys = None if wanted is None else set(map(key_of, wanted))
    by_project: dict[str, list[tuple[Workspace, str]]] = {}
    for membership in chats.memberships(context.archive, among):
        for workspace in _of_membership(context, membership):
            by_project.setdefault(key_of(workspace), []).append((workspace, membership))
    for key, pairs in by_project.items():
        if keys is None or key in keys:
            members = sorted(dict(pairs), key=lambda workspace: not context.projects.is_main(workspace))
            yield ProjectChats(
                members, replace(among, memberships=list(dict.fromkeys(membership for _, membership in pairs)))
            )


def in_use(context: QueryContext, among: ChatFilter = _VISIBLE) -> list[Workspace]:
    """The workspaces that have chats, the most recently active first."""
    memberships = chats.memberships(context.archive, among)
    return list(
        dict.fromkeys(workspace for membership in memberships for workspace in _of_membership(context, membership))
    )


def current_project(context: QueryContext) -> list[Workspace]:
    """The workspaces in which the caller's folder lies, if there are any."""
    return match(context, ".", []).workspaces if context.folder else []


def or_project(context: QueryContext, given: str, is_project_known: bool) -> list[str] | None:
    """The patterns for a caller whose default is its own project. Without a project, the default is everywhere.

    Where the caller's folder is not known to be a project, it counts as one only if it lies in a workspace.
    """
    if given.strip() == EVERYWHERE:
        context.remarks.append("All workspaces.")
        return None
    if given.strip():
        return [given]
    context.refresh()
    if context.folder and (is_project_known or current_project(context)):
        return [context.folder]
    context.remarks.append("There is no current project, so this covers all workspaces.")
    if context.folder:
        moved_folders.warn_of_vanished_namesakes(context, context.folder, in_use(context), in_parents=False)
    return None


def cleaned(patterns: list[str] | None) -> list[str]:
    """The patterns without quotes and repeats. None is left where they mean everywhere."""
    distinct = list(dict.fromkeys(pattern.strip().strip('"') for pattern in patterns or []))
    if EVERYWHERE in distinct:
        return []
    if any(len(pattern) > MAX_LENGTH for pattern in distinct):
        raise BridgeError("TooLong", f"A workspace is at most {MAX_LENGTH:,} characters. Give its name or path.")
    return distinct


def resolve(context: QueryContext, patterns: list[str] | None, among: ChatFilter = _VISIBLE) -> list[Workspace] | None:
    """The workspaces that these patterns mean, or None for all. The answer says how each was understood."""
    if not (patterns := cleaned(patterns)):
        return None
    used, workspaces = in_use(context, among), []
    with_chats = set(map(context.projects.key, used))
    for pattern in patterns:
        matched = match(context, pattern, used)
        has_chats = not with_chats.isdisjoint(map(context.projects.key, matched.workspaces))
        if paths.looks_like_path(pattern) and not (has_chats and matched.relation == "is"):
            folder = expand_path(pattern, context.folder)
            if not has_chats and (linked := moved_folders.linked_since(context, folder, used)):
                matched = Match(linked, "lies in")
            else:
                moved_folders.warn_of_vanished_namesakes(context, folder, used, in_parents=not has_chats)
        explain(context, pattern, matched, used, context.projects.key)
        workspaces += matched.workspaces
    return workspaces


def explain(
    context: QueryContext, pattern: str, matched: Match, used: list[Workspace], key: Callable[[Workspace], str]
) -> None:
    """Says how a pattern was understood: with a warning, unless it plainly means workspaces of one key."""
    shown, is_one = one_line(pattern, 200), len(set(map(key, matched.workspaces))) == 1
    relation = "matches" if matched.relation == "is" and not is_one else matched.relation
    said = f"Workspace '{shown}' {relation} {listed(matched.workspaces)}."
    if not matched.workspaces:
        excluded = " Some are excluded in the settings." if context.settings.exclude_workspaces else ""
        text = f"No Cursor workspace matches '{shown}'. Workspaces with chats: {listed(used)}.{excluded}"
        context.warn("UnknownWorkspace", text)
    elif not is_one or relation not in ("is", "lies in"):
        context.warn("WorkspaceMatch", said)
    elif said not in context.remarks:
        context.remarks.append(said)


def chat_named_as_workspace(context: QueryContext, name: str) -> ChatRow | None:
    """The chat whose id was given in place of a workspace. The views show eight characters, and people type those."""
    if len(name) < 8 or paths.looks_like_path(name) or not chat_lookup.with_id(context, name, ChatFilter()):
        return None
    return None if match(context, name, [], exact=True).workspaces else chat_lookup.find_chat(context, name)
