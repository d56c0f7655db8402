"""Finding the history of a folder that has none under its own path, because it was moved."""

from __future__ import annotations

from ... import local_folders
from ...model import Workspace
from ...text import paths
from ...text.strings import fold, powershell_string
from ..context import QueryContext
from .workspace_match import spellings

_MAX_SUGGESTIONS = 3
# Asking the disk about 2,000 folders takes a second.
_RECENT_WORKSPACES = 50


def linked_since(context: QueryContext, folder: str, used: list[Workspace]) -> list[Workspace]:
    """The workspaces that have become links to this folder, or to one around it, since a sync last looked at them.

    Only the recent ones are tried, and those whose name is in the folder's path.
    """
    wanted, local = spellings(context, folder), _local(used)
    names = {fold(name) for spelling in wanted for name in spelling.split("/")}
    namesakes = [pair for pair in local[_RECENT_WORKSPACES:] if fold(pair[0].name) in names]
    return [
        workspace
        for workspace, path in local[:_RECENT_WORKSPACES] + namesakes
        if any(paths.contains(target, spelling) for target in local_folders.targets(path) for spelling in wanted)
    ]


def warn_of_vanished_namesakes(context: QueryContext, folder: str, used: list[Workspace], in_parents: bool) -> None:
    """Names the workspaces that were called as this folder or one of its parents is, and are no longer there."""
    places = [paths.native(folder)]
    while in_parents and (parent := paths.native(places[-1] + "/..")) not in places:
        places.append(parent)
    by_name = {fold(paths.last_part(place)): place for place in reversed(places)}
    namesakes = {path: place for _, path in _local(used) if (place := by_name.get(fold(paths.last_part(path))))}
    moves = [(old, new) for old, new in namesakes.items() if paths.key(old) != paths.key(new)]
    for old, new in [move for move in moves if local_folders.exists(move[0]) is False][:_MAX_SUGGESTIONS]:
        text = f"{old} has Cursor chats, but that folder no longer exists here. If it is now {new}, run: "
        context.warn("MovedFolder", text + map_command(old, new))


def map_command(old: str, new: str | None) -> str:
    """The PowerShell command that maps a folder or, given no new one, takes its mapping back."""
    return f"Set-CursorBridge -PathMap @{{ {powershell_string(old)} = {powershell_string(new) if new else '$null'} }}"


def _local(used: list[Workspace]) -> list[tuple[Workspace, str]]:
    return [(workspace, workspace.path) for workspace in used if workspace.path and workspace.kind == "folder"]
