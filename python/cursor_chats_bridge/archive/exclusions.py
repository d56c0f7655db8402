"""Matching workspaces and folders against the exclusions in the settings. In doubt, they match."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from ..model import Workspace
from ..text import paths
from ..text.strings import fold
from .projects import Projects
from .workspaces import is_remote

# Begins the target of a link to a folder in which a chat worked on files.
FOLDER_PREFIX = "folder:"
# Begins the target of a link to a transcript's folder, whose name is a path with hyphens for all punctuation.
SLUG_PREFIX = "slug:"


class Exclusions:
    """The names, ids and paths of the setting exclude_workspaces. It is false when there are none."""

    def __init__(self, patterns: Collection[str], aliases_of: Callable[[str], Iterable[str]]) -> None:
        self.folders = [pattern for pattern in patterns if paths.looks_like_path(pattern)]
        self.names = {fold(pattern) for pattern in patterns if pattern not in self.folders}
        self.aliases_of = aliases_of

    def __bool__(self) -> bool:
        return bool(self.folders or self.names)


class ExcludedProjects:
    """Exclusions applied to projects. A project is excluded under all of its paths once one of them is named."""

    def __init__(self, exclusions: Exclusions, projects: Projects) -> None:
        self._projects, self._names = projects, exclusions.names
        named_by_id = [projects.recorded[name] for name in self._names if name in projects.recorded]
        given = [*map(paths.key, exclusions.folders), *_local_folders(named_by_id)]
        self._folders = {same for folder in given for same in projects.equivalents(folder)}
        # A transcript of an excluded folder stays out even when no workspace of that folder is known.
        self._aliases = {
            alias for folder in (*exclusions.folders, *self._folders) for alias in exclusions.aliases_of(folder)
        }
        self._is_excluded_name, self._is_in_given_folder = _matcher(self._names), _folder_matcher(self._folders)
        self._is_named_by_id: dict[str, bool] = {}

    def cover(self, target: str, workspaces: Iterable[Workspace]) -> bool:
        """Whether the target of a model.Link, or one of the workspaces that it names, is excluded."""
        if target.startswith(FOLDER_PREFIX):
            return self.cover_folder(target.removeprefix(FOLDER_PREFIX), by_name=True)
        return target in self._aliases or fold(target) in self._names or any(map(self._covers_workspace, workspaces))

    def cover_folder(self, folder: str, *, by_name: bool) -> bool:
        """Whether a folder lies in an excluded project. With ``by_name``, a folder of an excluded name is one."""
        spellings = self._projects.equivalents(folder)
        return any(map(self._is_in_project, spellings)) or (by_name and any(map(self._has_excluded_name, spellings)))

    def may_cover_slug(self, target: str) -> bool:
        """Whether a transcript's folder may stand for an excluded one. Its hyphens could be slashes, or not."""
        return target.startswith(SLUG_PREFIX) and self._is_excluded_slug(f"-{target.removeprefix(SLUG_PREFIX)}-")

    def _covers_workspace(self, workspace: Workspace) -> bool:
        return any(map(self._is_named, self._projects.members(self._projects.workspaces[workspace.id])))

    def _is_named(self, workspace: Workspace) -> bool:
        """Whether the exclusions name this very workspace, or a folder above it."""
        if workspace.id not in self._is_named_by_id:
            recorded = self._projects.recorded[workspace.id]
            # A dev container's host is the folder from which it was opened.
            host_folders = [paths.key(recorded.host)] if recorded.host and paths.looks_like_path(recorded.host) else []
            folders = {same for own in (*recorded.folders, *host_folders) for same in self._projects.equivalents(own)}
            self._is_named_by_id[workspace.id] = (
                fold(workspace.id) in self._names
                or any(self._is_excluded_name(fold(name)) for name in (workspace.name, recorded.name))
                or any(self._has_excluded_name(folder) or self._is_in_given_folder(folder) for folder in folders)
            )
        return self._is_named_by_id[workspace.id]

    def _has_excluded_name(self, folder: str) -> bool:
        return any(map(self._is_excluded_name, filter(None, fold(folder).split("/"))))

    @cached_property
    def _project_folders(self) -> set[str]:
        """The folders that were given, and those of the excluded workspaces."""
        return self._folders.union(_local_folders(filter(self._covers_workspace, self._projects.recorded.values())))

    @cached_property
    def _is_in_project(self) -> Callable[[str], bool]:
        return _folder_matcher(self._project_folders)

    @cached_property
    def _is_excluded_slug(self) -> Callable[[str], bool]:
        patterns = [f"-{slug}-*" for slug in map(_slug, self._project_folders) if slug]
        return _matcher(patterns + [f"*-{slug}-*" for slug in map(_slug, self._names) if slug.strip("*?-")])


def _local_folders(workspaces: Iterable[Workspace]) -> list[str]:
    return [workspace.folders[0] for workspace in workspaces if workspace.folders and not is_remote(workspace)]


def _slug(pattern: str) -> str:
    return re.sub(r"[^a-z0-9*?]+", "-", pattern.lower()).strip("-")


def _matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a text matches one of the patterns, in which only * and ? are wildcards."""
    regex = re.compile("|".join(fnmatch.translate(pattern.replace("[", "[[]")) for pattern in patterns) or "(?!)")
    return lambda text: regex.match(text) is not None


def _folder_matcher(folders: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a path's key is in one of the folders, whatever the letter case."""
    matches = _matcher(folder.lower().rstrip("/") + "/*" for folder in folders)
    return lambda path_key: matches(path_key.lower() + "/")
