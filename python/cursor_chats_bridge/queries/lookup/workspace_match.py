"""Which workspaces one id, path or name means."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from ... import local_folders
from ...model import Workspace
from ...text import paths, wsl
from ...text.strings import fold
from ..context import QueryContext


class Match(NamedTuple):
    workspaces: list[Workspace]
    # How the pattern relates to them.
    relation: Literal["is", "is part of", "lies in", "is the end of", "contains"]


def match(context: QueryContext, pattern: str, used: list[Workspace], exact: bool = False) -> Match:
    """The workspaces that a pattern means, under any of their paths. Only those in ``used`` can match loosely."""
    projects = context.projects
    known = list({workspace.id: workspace for workspace in (*used, *context.workspaces.values())}.values())
    if by_id := _with_id(known, pattern):
        return Match(by_id, "is")
    if paths.looks_like_path(pattern):
        return _by_path(context, pattern, known, {workspace.id for workspace in used}, exact)

    def names(workspace: Workspace) -> set[str]:
        return _names(workspace, projects.folders_of(workspace)) | _names(projects.as_recorded(workspace))

    if named := [workspace for workspace in known if fold(pattern) in names(workspace)]:
        return Match(named, "is")
    part = "" if exact else fold(pattern).strip("*")
    return Match(
        [candidate for candidate in used if part and any(part in name for name in names(candidate))], "is part of"
    )


def match_as_recorded(context: QueryContext, pattern: str, used: list[Workspace]) -> Match:
    """The workspaces that Cursor recorded under exactly this id, name or path. Erasing takes no others."""
    used = list(map(context.projects.as_recorded, used))
    known = list(dict.fromkeys([*used, *context.projects.recorded.values()]))
    if by_id := _with_id(known, pattern):
        return Match(by_id, "is")
    if not paths.looks_like_path(pattern):
        return Match([workspace for workspace in known if fold(pattern) in _names(workspace)], "is")
    wanted = paths.key(expand_path(pattern, context.folder))
    real = local_folders.real_path(wanted) if wanted.startswith("/") else wanted
    for normal in (str, str.lower):
        for spelling in (wanted, real):
            if same := _at(known, lambda workspace: workspace.folders, [spelling], normal):
                return Match(same, "is")
    return Match([], "contains")


def expand_path(pattern: str, folder: str | None) -> str:
    """A path as it was typed, taken from the folder or from ~ unless it is absolute on some system."""
    if pattern.replace("\\", "/").split("/")[0] == "~":
        pattern = str(Path.home()) + pattern[1:].replace("\\", os.sep)
    if paths.is_absolute(paths.key(pattern)) or not folder:
        return pattern
    return paths.native(f"{folder}/{pattern}")


def spellings(context: QueryContext, folder: str) -> list[str]:
    """The present keys of a folder and of what it stands for, whether the disk says so now or did earlier."""
    own = paths.key(folder)
    keys = [own, *local_folders.targets(folder), *context.projects.targets.get(own, ())]
    return list(dict.fromkeys(map(context.projects.path_map.follow_key, keys)))


def _by_path(context: QueryContext, pattern: str, known: list[Workspace], used: set[str], exact: bool) -> Match:
    wanted = spellings(context, wsl.to_windows(expand_path(pattern, context.folder), wsl.caller()))
    own = {workspace.id: context.projects.folders_of(workspace) for workspace in known}
    for normal in (str, str.lower):
        if same := _at(known, lambda workspace: own[workspace.id], wanted, normal):
            return Match(same, "is")
    if exact:
        return Match([], "is")
    wanted = [spelling.lower() for spelling in wanted]
    folders = [(folder.lower(), workspace) for workspace in known for folder in own[workspace.id]]
    around = [(len(key) - len(f), w) for f, w in folders for key in wanted if paths.contains(f, key)]
    if around:
        nearest = min(distance for distance, _ in around)
        return Match([workspace for distance, workspace in around if distance == nearest], "lies in")
    folders = [(folder, workspace) for folder, workspace in folders if workspace.id in used]
    ending = "/" + paths.key(pattern).lower()
    if ends := [workspace for folder, workspace in folders if folder.endswith(ending)]:
        return Match(ends, "is the end of")
    return Match([w for folder, w in folders if any(paths.contains(key, folder) for key in wanted)], "contains")


def _at(
    known: list[Workspace],
    folders_of: Callable[[Workspace], Iterable[str]],
    wanted: Collection[str],
    normal: Callable[[str], str],
) -> list[Workspace]:
    keys = set(map(normal, wanted))
    return [workspace for workspace in known if not keys.isdisjoint(map(normal, folders_of(workspace)))]


def _with_id(known: list[Workspace], pattern: str) -> list[Workspace]:
    return [workspace for workspace in known if workspace.id.lower() == pattern.lower()]


def _names(workspace: Workspace, more_folders: Iterable[str] = ()) -> set[str]:
    return {fold(workspace.name), *(fold(paths.last_part(folder)) for folder in (*workspace.folders, *more_folders))}
