"""Turning the folders of -PathMap, as they were typed, into moves."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ... import local_folders
from ...archive.projects import Projects
from ...cursor import workspaces
from ...errors import BridgeError
from ...text import paths
from ...text.path_map import PathMap
from ...text.strings import one_line
from ..context import QueryContext
from ..lookup import scope
from ..lookup.moved_folders import map_command
from ..lookup.workspace_match import expand_path


def parse(context: QueryContext, given: Mapping[str, str | None], projects: Projects) -> dict[str, str]:
    """Each old folder of these projects with its new one, as full paths. An empty new one takes a mapping back."""
    known = _known_folders(projects) | {paths.key(old) for old in context.settings.path_map.moves}
    moves: dict[str, str] = {}
    for typed in sorted(given):
        old = _in_known_case(_folder(context, typed), known)
        new = _folder(context, given[typed] or "") if (given[typed] or "").strip() else ""
        if any(paths.key(other) == paths.key(old) and moves[other] != new for other in moves):
            raise BridgeError("BadPathMap", f"-PathMap gives {old} two new folders. Give it one.")
        moves[old] = new
    together = PathMap().updated(moves)
    if circular := [old for old in moves if together.is_circular(old)]:
        message = f"-PathMap goes in a circle ({', '.join(circular)}). Map each folder to where it is now."
        raise BridgeError("BadPathMap", message)
    return moves


def warn_of_likely_mistakes(context: QueryContext, moves: Mapping[str, str], projects: Projects) -> None:
    """Warns of moves that lead from no workspace or to no folder, since a typing error would show in no other way."""
    known, path_map = _known_folders(projects), context.settings.path_map.updated(moves)
    for old, new in moves.items():
        if new and not any(paths.contains(paths.key(old), folder) for folder in known):
            context.warn("UnmatchedPathMap", f"{old} holds no workspace seen so far, so its mapping moves nothing yet.")
        elif new and local_folders.exists(path_map.follow(new)) is False:
            text = f"{path_map.follow(new)} does not exist here. If that is a mistake, map {old} again."
            context.warn("MappedFolderMissing", text)


def warn_of_folders_in_use(context: QueryContext, moves: Mapping[str, str]) -> None:
    for old, new in moves.items():
        if new and is_still_there(old, new):
            text = f"{old} still exists, and what Cursor does there will be shown under {new} too. To undo this: "
            context.warn("MappedFolderInUse", text + map_command(old, None))


def is_still_there(old: str, new: str) -> bool:
    """Whether the old folder exists, other than as a link to the new one or as its parent."""
    real_old, real_new = (local_folders.real_path(folder) for folder in (old, new))
    return bool(local_folders.exists(old)) and not paths.contains(real_old, real_new)


def _folder(context: QueryContext, typed: str) -> str:
    bare = typed.strip().strip('"')
    path = workspaces.native_path(bare) if bare.lower().startswith("file://") else bare
    if not path or len(path) > scope.MAX_LENGTH or min(path) < " ":
        raise BridgeError("BadPathMap", f"'{one_line(typed, 100)}' is no folder. Give -PathMap @{{ 'old' = 'new' }}.")
    return paths.native(expand_path(path, context.folder or "/"))


def _known_folders(projects: Projects) -> set[str]:
    recorded = {folder for workspace in projects.recorded.values() for folder in workspace.folders}
    return {side for folder in recorded for side in projects.path_map.all_sides(folder)}


def _in_known_case(folder: str, known: Collection[str]) -> str:
    """The folder in the letter case of a known one, if it is known in no other way."""
    key = paths.key(folder)
    if any(paths.contains(key, path) for path in known):
        return folder
    return min((path[: len(key)] for path in known if paths.contains(key.lower(), path.lower())), default=folder)
