"""Which workspaces an id, a path or a name means."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from ..archive.connection import Row
from ..archive.places import identity
from ..errors import BridgeError
from ..model import Workspace
from ..text import paths
from ..text.strings import fold, one_line
from .query_context import QueryContext

EVERYWHERE = "*"
NO_WORKSPACE = Workspace("_no_workspace", "unknown", "(unknown)")
MAX_LENGTH = 4096


def of_chat(context: QueryContext, chat: Row) -> list[Workspace]:
    """A chat can belong to several. One whose folder is unknown has only an id."""
    ids = json.loads(chat["workspace_ids"])
    return [context.workspaces.get(id_) or Workspace(id_, "unknown", id_) for id_ in ids] or [NO_WORKSPACE]


def label(workspace: Workspace) -> str:
    return (workspace.path or workspace.name) + (f" ({workspace.kind} {workspace.host})" if workspace.host else "")


def chats_in(context: QueryContext, patterns: list[str] | None) -> list[Row]:
    chats = list(context.chats.values())
    wanted = resolve(context, patterns, chats)
    return chats if wanted is None else within(context, chats, wanted)


def within(context: QueryContext, chats: list[Row], wanted: list[Workspace]) -> list[Row]:
    identities = set(map(identity, wanted))
    samples = {chat["workspace_ids"]: chat for chat in chats}
    inside = {ids for ids, chat in samples.items() if identities.intersection(map(identity, of_chat(context, chat)))}
    return [chat for chat in chats if chat["workspace_ids"] in inside]


def in_use(context: QueryContext, chats: Iterable[Row]) -> list[Workspace]:
    """The most recently active first."""
    samples = {chat["workspace_ids"]: chat for chat in sorted(chats, key=lambda chat: -chat["last_time"])}
    return list(dict.fromkeys(workspace for chat in samples.values() for workspace in of_chat(context, chat)))


def resolve(
    context: QueryContext, patterns: list[str] | None, chats: list[Row], exact: bool = False
) -> list[Workspace] | None:
    """None means every workspace."""
    patterns = [pattern.strip().strip('"') for pattern in patterns or []]
    if not patterns or EVERYWHERE in patterns:
        return None
    used, found = in_use(context, chats), []
    for pattern in dict.fromkeys(patterns):
        if len(pattern) > MAX_LENGTH:
            raise BridgeError("TooLong", f"A workspace is at most {MAX_LENGTH:,} characters. Give its name or path.")
        matches, how = match(context, pattern, used, exact)
        labels = list(dict.fromkeys(map(label, matches)))
        said = f"Workspace '{one_line(pattern, 200)}' {how} {_some(labels)}."
        if not matches:
            known = _some(list(dict.fromkeys(map(label, used))))
            excluded = " Some are excluded in the settings." if context.settings.exclude_workspaces else ""
            text = f"No Cursor workspace matches '{one_line(pattern, 200)}'. Workspaces with chats: {known}.{excluded}"
            context.warn("UnknownWorkspace", text)
        elif len(labels) > 1 or how not in ("is", "lies in"):
            context.warn("WorkspaceMatch", said)
        else:
            context.remarks.append(said)
        found += matches
    return found


def match(
    context: QueryContext, pattern: str, used: list[Workspace], exact: bool = False
) -> tuple[list[Workspace], str]:
    """The workspaces, and the verb that says how they match."""
    known = list(dict.fromkeys([*used, *context.workspaces.values()]))
    if by_id := [workspace for workspace in known if workspace.id.lower() == pattern.lower()]:
        return by_id, "is"
    if paths.looks_like_path(pattern):
        return _by_path(context, pattern, known, used, exact)
    name = fold(pattern)
    names = {w: {fold(w.name), *(fold(paths.last_part(folder)) for folder in w.folders)} for w in known}
    if named := [workspace for workspace in known if name in names[workspace]]:
        return named, "is" if len(set(map(identity, named))) == 1 else "matches"
    part = name.strip("*")
    return [w for w in used if part and not exact and any(part in known_as for known_as in names[w])], "is part of"


def _by_path(
    context: QueryContext, pattern: str, known: list[Workspace], used: list[Workspace], exact: bool
) -> tuple[list[Workspace], str]:
    expanded = str(Path.home()) + pattern[1:] if pattern.split("/")[0].split("\\")[0] == "~" else pattern
    wanted = paths.resolve(expanded, context.folder)
    spellings = [wanted]
    if wanted.startswith("/") and not wanted.startswith("//") and "\0" not in wanted:
        spellings.append(paths.key(str(Path(wanted).resolve())))
    for normal in (str, str.lower):
        for spelling in map(normal, spellings):
            if same := [w for w in known if spelling in map(normal, w.folders)]:
                return same, "is" if len(set(map(identity, same))) == 1 else "matches"
    folders = [(folder.lower(), workspace) for workspace in known for folder in workspace.folders]
    inside = [w for folder, w in folders if paths.contains(wanted.lower(), folder) and w in used]
    if exact:
        # What one path keeps out, the same path erases.
        is_excluded = wanted.lower() in (paths.key(one).lower() for one in context.settings.exclude_workspaces)
        return inside if is_excluded else [], "contains"
    enclosing = [(len(f), w) for f, w in folders if any(paths.contains(f, s.lower()) for s in spellings)]
    if enclosing:
        nearest = max(length for length, _ in enclosing)
        return [workspace for length, workspace in enclosing if length == nearest], "lies in"
    ending = "/" + paths.key(pattern).lower()
    if ends := [w for folder, w in folders if folder.endswith(ending) and w in used]:
        return ends, "is the end of"
    return inside, "contains"


def _some(labels: list[str]) -> str:
    more = f" and {len(labels) - 8} more" if len(labels) > 8 else ""
    return ", ".join(one_line(text, 150) for text in labels[:8]) + more or "none"
