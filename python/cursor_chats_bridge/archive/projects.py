"""Which workspaces are one project: a link and its target, a repository's worktrees, and the two sides of a move."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ..model import Workspace
from ..text import paths
from ..text.path_map import PathMap
from . import moves
from .connection import Archive
from .workspaces import identity, is_remote, load_workspaces

# These and a folder's key name a row of meta, which holds a list of paths.
_TARGETS, _FORMER_PATHS = "targets of ", "former paths of "


class Projects:
    """The workspaces, and how they belong together. Nothing here looks at the disk."""

    def __init__(self, recorded: dict[str, Workspace], path_map: PathMap, targets: Mapping[str, Sequence[str]]) -> None:
        # By id: as Cursor named them, and where they are now.
        self.recorded = recorded
        self.workspaces = {id_: moved(workspace, path_map) for id_, workspace in recorded.items()}
        self.path_map = path_map
        # What each folder was seen to stand for, the latest first. It outlasts the link or the worktree.
        self.targets = dict(targets)
        # Where another machine had a folder, if the map of the settings does not say so.
        self._former_paths: dict[str, list[str]] = {}
        self._members: dict[str, list[Workspace]] | None = None

    @classmethod
    def load(cls, archive: Archive) -> Projects:
        projects = cls(load_workspaces(archive), moves.path_map(archive), _lists(archive, _TARGETS))
        projects._former_paths = _lists(archive, _FORMER_PATHS)
        return projects

    def add(self, workspace: Workspace) -> None:
        is_new = workspace.id not in self.recorded
        self.recorded[workspace.id] = workspace
        now = self.workspaces[workspace.id] = moved(workspace, self.path_map)
        if is_new and self._members is not None:
            self._members.setdefault(self.key(now), []).append(now)
        else:
            self._members = None

    def add_targets(self, archive: Archive, folder: str, targets: Sequence[str]) -> bool:
        """Stores what a folder stands for. Returns whether that is news."""
        known = list(self.targets.get(folder, ()))
        latest = list(dict.fromkeys([*targets, *known]))
        if latest == known:
            return False
        archive.meta.set(_TARGETS + folder, json.dumps(latest))
        self.targets[folder] = latest
        if known or f" {self.path_map.follow_key(folder)}" in (self._members or ()):
            self._members = None
        return True

    def add_former_paths(self, archive: Archive, folder: str, former: Iterable[str]) -> None:
        known = self._former_paths.get(folder, [])
        if new := [path for path in former if paths.key(path) != folder and path not in known]:
            self._former_paths[folder] = known + new
            archive.meta.set(_FORMER_PATHS + folder, json.dumps(known + new))

    def former_paths(self, workspace: Workspace) -> list[str]:
        folders = (*self.as_recorded(workspace).folders[:1], *workspace.folders[:1])
        return [path for folder in dict.fromkeys(folders) for path in self._former_paths.get(folder, ())]

    def path_map_of(self, workspaces: Iterable[Workspace]) -> PathMap:
        """The map for the paths in the commands of these workspaces, whose text stays as it was written."""
        workspaces = list(workspaces)
        if workspaces and all(map(is_remote, workspaces)):
            return PathMap()
        former = {path: own.path for own in workspaces if own.path for path in self.former_paths(own)}
        return self.path_map.updated(former) if former else self.path_map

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
            if targets := self.targets.get(start):
                return " " + self.path_map.follow_key(targets[0])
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
        if not self.targets or is_remote(workspace):
            return set(workspace.folders)
        own = {*workspace.folders, *self.as_recorded(workspace).folders}
        targets = (target for folder in own for target in self.targets.get(folder, ()))
        return {*workspace.folders, *map(self.path_map.follow_key, targets)}

    def equivalents(self, folder: str) -> set[str]:
        """The keys of a folder and of its targets, on all sides of the moves."""
        sides = self.path_map.all_sides(folder)
        targets = [target for side in sides for target in self.targets.get(side, ())]
        return sides.union(*map(self.path_map.all_sides, targets))


def _lists(archive: Archive, prefix: str) -> dict[str, list[str]]:
    rows = archive.rows("SELECT name, value FROM meta WHERE name > ?1 AND name < ?1 || char(1114111)", prefix)
    return {name.removeprefix(prefix): json.loads(value) for name, value in rows}


def moved(workspace: Workspace, path_map: PathMap) -> Workspace:
    """The workspace at its present path. A remote one stays, since the map is of this machine's folders."""
    is_moved = path_map and not is_remote(workspace) and any(map(path_map.affects, workspace.folders))
    return _moved(workspace, path_map) if is_moved else workspace


# A query loads the workspaces for its sync and again for its answer.
@lru_cache(maxsize=4096)
def _moved(workspace: Workspace, path_map: PathMap) -> Workspace:
    if not workspace.path:
        return workspace
    path = path_map.follow(workspace.path)
    folders = tuple(dict.fromkeys([paths.key(path), *map(path_map.follow_key, workspace.folders[1:])]))
    is_named_by_folder = workspace.name == paths.last_part(workspace.path)
    return replace(
        workspace, name=paths.last_part(path) if is_named_by_folder else workspace.name, path=path, folders=folders
    )
