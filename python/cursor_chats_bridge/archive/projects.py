"""Which workspaces are one project: a link and its target, a repository's worktrees, and the two sides of a move."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model import Workspace
from ..text import paths
from ..text.path_map import PathMap
from . import moves
from .connection import Archive
from .workspaces import identity, load_workspaces

# Begins the name of the row of meta that lists a folder's targets.
_TARGETS = "targets of "


class Projects:
    """The workspaces, and how they belong together. Nothing here looks at the disk."""

    def __init__(self, recorded: dict[str, Workspace], path_map: PathMap, targets: Mapping[str, Sequence[str]]) -> None:
        # By id: as Cursor named them, and where they are now.
        self.recorded = recorded
        self.workspaces = {id_: moved(workspace, path_map) for id_, workspace in recorded.items()}
        self.path_map = path_map
        # What each folder was seen to stand for, the latest first. It outlasts the link or the worktree.
        self.targets = dict(targets)
        self._members: dict[str, list[Workspace]] | None = None

    @classmethod
    def load(cls, archive: Archive) -> Projects:
        rows = archive.rows("SELECT name, value FROM meta WHERE name > ?1 AND name < ?1 || char(1114111)", _TARGETS)
        targets = {name.removeprefix(_TARGETS): json.loads(value) for name, value in rows}
        return cls(load_workspaces(archive), moves.path_map(archive), targets)

    def add(self, workspace: Workspace) -> None:
        is_new = workspace.id not in self.recorded
        self.recorded[workspace.id] = workspace
        now = self.workspaces[workspace.id] = moved(workspace, self.path_map)
        if is_new and self._members is not None:
            self._members.setdefault(self.key(now), []).append(now)
        else:
            self._members = None

    def add_targets(self, archive: Archive, folder: str, found: Sequence[str]) -> bool:
        """Stores what a folder stands for. Returns whether that is news."""
        known = list(self.targets.get(folder, ()))
        latest = list(dict.fromkeys([*found, *known]))
        if latest == known:
            return False
        archive.meta.set(_TARGETS + folder, json.dumps(latest))
        self.targets[folder] = latest
        if known or f" {self.path_map.follow_key(folder)}" in (self._members or ()):
            self._members = None
        return True

    def as_recorded(self, workspace: Workspace) -> Workspace:
        return self.recorded.get(workspace.id, workspace)

    def is_main(self, workspace: Workspace) -> bool:
        """Whether the workspace is its project's own folder, as opposed to a link or a worktree."""
        return self.key(workspace) == identity(workspace)

    def key(self, workspace: Workspace) -> str:
        """A key that is the same for the workspaces of one project."""
        if not workspace.folders or workspace.host:
            return identity(workspace)
        # Of a worktree, the folders also name the main checkout.
        folder = workspace.folders[-1 if workspace.kind == "folder" else 0]
        recorded = self.as_recorded(workspace).folders[0]
        for start in (workspace.folders[0], recorded, folder):
            if found := self.targets.get(start):
                return " " + self.path_map.follow_key(found[0])
        return " " + folder

    def members(self, workspace: Workspace) -> list[Workspace]:
        """The known workspaces of this one's project."""
        if self._members is None:
            self._members = {}
            for known in self.workspaces.values():
                self._members.setdefault(self.key(known), []).append(known)
        return self._members.get(self.key(workspace), [])

    def folders_of(self, workspace: Workspace) -> set[str]:
        """The keys of the present folders by which a workspace is found."""
        if not self.targets:
            return set(workspace.folders)
        own = {*workspace.folders, *self.as_recorded(workspace).folders}
        found = (target for folder in own for target in self.targets.get(folder, ()))
        return {*workspace.folders, *map(self.path_map.follow_key, found)}

    def equivalents(self, folder: str) -> set[str]:
        """The keys of a folder and of its targets, on all sides of the moves."""
        sides = self.path_map.all_sides(folder)
        found = [target for side in sides for target in self.targets.get(side, ())]
        return sides.union(*map(self.path_map.all_sides, found))


def moved(workspace: Workspace, path_map: PathMap) -> Workspace:
    """The workspace at its present path."""
    if not path_map or not workspace.path or not any(map(path_map.affects, workspace.folders)):
        return workspace
    path = path_map.follow(workspace.path)
    folders = tuple(dict.fromkeys([paths.key(path), *map(path_map.follow_key, workspace.folders[1:])]))
    is_named_by_folder = workspace.name == paths.last_part(workspace.path)
    return replace(
        workspace, name=paths.last_part(path) if is_named_by_folder else workspace.name, path=path, folders=folders
    )
