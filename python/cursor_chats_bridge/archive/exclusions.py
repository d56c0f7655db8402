"""Which workspaces the user keeps out of the archive."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from ..model import Workspace
from ..text import paths
from ..text.strings import fold
from .projects import Projects


class Exclusions:
    """The names, ids and paths of the setting exclude_workspaces. It is false when there are none."""

    def __init__(self, patterns: Collection[str], aliases_of: Callable[[str], Iterable[str]]) -> None:
        self.folders = [pattern for pattern in patterns if paths.looks_like_path(pattern)]
        self.names = {fold(pattern) for pattern in patterns if pattern not in self.folders}
        self.aliases_of = aliases_of

    def __bool__(self) -> bool:
        return bool(self.folders or self.names)


class ExcludedProjects:
    """Exclusions applied to projects. A project is out under all of its paths once one of them is named."""

    def __init__(self, exclusions: Exclusions, projects: Projects) -> None:
        self._projects, self._names = projects, exclusions.names
        folders = {same for folder in exclusions.folders for same in projects.equivalents(paths.key(folder))}
        self._folders = {folder.lower() for folder in folders}
        # A transcript of an excluded folder stays out even when no workspace of that folder is known.
        self._aliases = {alias for folder in (*exclusions.folders, *folders) for alias in exclusions.aliases_of(folder)}
        self._is_named: dict[str, bool] = {}

    def cover(self, target: str, found: Iterable[Workspace]) -> bool:
        """Whether the target of a model.Link, or one of the workspaces that it names, is excluded."""
        if target in self._aliases or fold(target) in self._names:
            return True
        projects = self._projects
        return any(self._name(member) for one in found for member in projects.members(projects.workspaces[one.id]))

    def _name(self, workspace: Workspace) -> bool:
        """Whether the exclusions name this very workspace."""
        if workspace.id not in self._is_named:
            recorded = self._projects.recorded[workspace.id]
            folders = {same.lower() for folder in recorded.folders for same in self._projects.equivalents(folder)}
            names = [workspace.id, workspace.name, recorded.name, *map(paths.last_part, folders)]
            self._is_named[workspace.id] = any(fold(name) in self._names for name in names) or any(
                paths.contains(excluded, folder) for excluded in self._folders for folder in folders
            )
        return self._is_named[workspace.id]
