"""Which workspaces the user keeps out of the archive."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from ..model import Workspace
from ..text import paths
from ..text.strings import fold


class Exclusions:
    """The names, ids and paths of the setting exclude_workspaces. It is false when there are none."""

    def __init__(self, patterns: Collection[str], aliases_of: Callable[[str], Iterable[str]]) -> None:
        folders = [pattern for pattern in patterns if paths.looks_like_path(pattern)]
        self._folders = [paths.key(folder).lower() for folder in folders]
        self._names = {fold(pattern) for pattern in patterns if pattern not in folders}
        # A transcript of an excluded folder stays out even when no workspace of that folder is known.
        self._aliases = {alias for folder in folders for alias in aliases_of(folder)}

    def __bool__(self) -> bool:
        return bool(self._folders or self._names)

    def cover(self, target: str, found: list[Workspace]) -> bool:
        """Whether a link's target, or one of the workspaces that it names, is excluded."""
        folders = [folder.lower() for workspace in found for folder in workspace.folders]
        names = [target, *(name for workspace in found for name in (workspace.id, workspace.name))]
        return (
            target in self._aliases
            or any(fold(name) in self._names for name in names + [paths.last_part(folder) for folder in folders])
            or any(paths.contains(excluded, folder) for excluded in self._folders for folder in folders)
        )
