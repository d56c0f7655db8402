"""Which workspaces an id, a path or a name means."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from ..archive import chats
from ..archive.chats import ChatFilter, ChatRow
from ..archive.workspaces import identity
from ..errors import BridgeError
from ..model import NO_WORKSPACE_ID, Workspace
from ..text import paths
from ..text.strings import fold, one_line
from .query_context import QueryContext

EVERYWHERE = "*"
NO_WORKSPACE = Workspace(NO_WORKSPACE_ID, "unknown", "(unknown)")
MAX_LENGTH = 4096

_VISIBLE = ChatFilter()


class Match(NamedTuple):
    workspaces: list[Workspace]
    # How the pattern relates to them.
    relation: Literal["is", "matches", "is part of", "lies in", "is the end of", "contains"]


def of_chat(context: QueryContext, chat: ChatRow) -> list[Workspace]:
    """The workspaces of a chat, which can have several. One whose folder is unknown has only an id."""
    return _of_membership(context, chat.workspace_ids)


def project_of(context: QueryContext, chat: ChatRow) -> str:
    """A key that is the same for the chats of one project."""
    return identity(of_chat(context, chat)[0])


def _of_membership(context: QueryContext, membership: str) -> list[Workspace]:
    ids = json.loads(membership)
    return [context.workspaces.get(id_) or Workspace(id_, "unknown", id_) for id_ in ids] or [NO_WORKSPACE]


def label(workspace: Workspace) -> str:
    return (workspace.path or workspace.name) + (f" ({workspace.kind} {workspace.host})" if workspace.host else "")


def chats_in(
    context: QueryContext, patterns: list[str] | None, among: ChatFilter = _VISIBLE, exact: bool = False
) -> ChatFilter:
    """The chats of the workspaces that these patterns mean."""
    wanted = resolve(context, patterns, among, exact)
    return among if wanted is None else within(context, wanted, among)


def within(context: QueryContext, wanted: Iterable[Workspace], among: ChatFilter = _VISIBLE) -> ChatFilter:
    """The chats of these workspaces."""
    identities = set(map(identity, wanted))
    inside = [
        membership
        for membership in chats.memberships(context.archive, among)
        if identities.intersection(map(identity, _of_membership(context, membership)))
    ]
    return replace(among, memberships=inside)


def each_workspace(
    context: QueryContext, patterns: list[str] | None, among: ChatFilter
) -> Iterator[tuple[Workspace, ChatFilter]]:
    """Each workspace that the patterns mean, once however many ids it has, with its chats."""
    wanted = resolve(context, patterns, among)
    identities = None if wanted is None else set(map(identity, wanted))
    found: dict[str, tuple[Workspace, list[str]]] = {}
    for membership in chats.memberships(context.archive, among):
        for workspace in _of_membership(context, membership):
            found.setdefault(identity(workspace), (workspace, []))[1].append(membership)
    for key, (workspace, memberships) in found.items():
        if identities is None or key in identities:
            yield workspace, replace(among, memberships=memberships)


def in_use(context: QueryContext, among: ChatFilter = _VISIBLE) -> list[Workspace]:
    """The workspaces that have chats, the most recently active first."""
    memberships = chats.memberships(context.archive, among)
    return list(dict.fromkeys(workspace for one in memberships for workspace in _of_membership(context, one)))


def current_project(context: QueryContext) -> list[Workspace]:
    """The workspaces in which the caller's folder lies, if there are any."""
    found = match(context, ".", in_use(context))
    return found.workspaces if context.folder and found.relation != "contains" else []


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
    return None


def resolve(
    context: QueryContext, patterns: list[str] | None, among: ChatFilter = _VISIBLE, exact: bool = False
) -> list[Workspace] | None:
    """The workspaces that these patterns mean, or None for all. The answer says how each was understood."""
    patterns = [pattern.strip().strip('"') for pattern in patterns or []]
    if not patterns or EVERYWHERE in patterns:
        return None
    used, found = in_use(context, among), []
    for pattern in dict.fromkeys(patterns):
        if len(pattern) > MAX_LENGTH:
            raise BridgeError("TooLong", f"A workspace is at most {MAX_LENGTH:,} characters. Give its name or path.")
        matches, relation = match(context, pattern, used, exact)
        labels = list(dict.fromkeys(map(label, matches)))
        said = f"Workspace '{one_line(pattern, 200)}' {relation} {_some(labels)}."
        if not matches:
            known = _some(list(dict.fromkeys(map(label, used))))
            excluded = " Some are excluded in the settings." if context.settings.exclude_workspaces else ""
            text = f"No Cursor workspace matches '{one_line(pattern, 200)}'. Workspaces with chats: {known}.{excluded}"
            context.warn("UnknownWorkspace", text)
        elif len(labels) > 1 or relation not in ("is", "lies in"):
            context.warn("WorkspaceMatch", said)
        elif said not in context.remarks:
            context.remarks.append(said)
        found += matches
    return found


def match(context: QueryContext, pattern: str, used: list[Workspace], exact: bool = False) -> Match:
    """The workspaces that one pattern means. Only those in ``used`` can match loosely."""
    known = list(dict.fromkeys([*used, *context.workspaces.values()]))
    if by_id := [workspace for workspace in known if workspace.id.lower() == pattern.lower()]:
        return Match(by_id, "is")
    if paths.looks_like_path(pattern):
        return _by_path(context, pattern, known, set(used), exact)
    name = fold(pattern)
    names = {w: {fold(w.name), *(fold(paths.last_part(folder)) for folder in w.folders)} for w in known}
    if named := [workspace for workspace in known if name in names[workspace]]:
        return _exactly(named)
    part = "" if exact else name.strip("*")
    return Match([w for w in used if part and any(part in known_as for known_as in names[w])], "is part of")


def _exactly(found: list[Workspace]) -> Match:
    return Match(found, "is" if len(set(map(identity, found))) == 1 else "matches")


def _by_path(context: QueryContext, pattern: str, known: list[Workspace], used: set[Workspace], exact: bool) -> Match:
    expanded = str(Path.home()) + pattern[1:] if pattern.split("/")[0].split("\\")[0] == "~" else pattern
    wanted = paths.resolve(expanded, context.folder)
    spellings = [wanted]
    if wanted.startswith("/") and not wanted.startswith("//") and "\0" not in wanted:
        spellings.append(paths.key(str(Path(wanted).resolve())))
    for normal in (str, str.lower):
        for spelling in map(normal, spellings):
            if same := [w for w in known if spelling in map(normal, w.folders)]:
                return _exactly(same)
    folders = [(folder.lower(), workspace) for workspace in known for folder in workspace.folders]
    inside = [w for folder, w in folders if paths.contains(wanted.lower(), folder) and w in used]
    if exact:
        # What one path keeps out, the same path erases.
        is_excluded = wanted.lower() in (paths.key(one).lower() for one in context.settings.exclude_workspaces)
        return Match(inside if is_excluded else [], "contains")
    enclosing = [(len(f), w) for f, w in folders if any(paths.contains(f, s.lower()) for s in spellings)]
    if enclosing:
        nearest = max(length for length, _ in enclosing)
        return Match([workspace for length, workspace in enclosing if length == nearest], "lies in")
    ending = "/" + paths.key(pattern).lower()
    if ends := [w for folder, w in folders if folder.endswith(ending) and w in used]:
        return Match(ends, "is the end of")
    return Match(inside, "contains")


def _some(labels: list[str]) -> str:
    more = f" and {len(labels) - 8} more" if len(labels) > 8 else ""
    return ", ".join(one_line(text, 150) for text in labels[:8]) + more or "none"
