"""The standing problems of exclusions: one that matches nothing, and a workspace whose folders are unknown."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import closing, suppress

from .. import local_folders
from ..archive import chats
from ..archive.connection import Archive
from ..archive.exclusions import ExcludedProjects, Exclusions
from ..archive.ingest import attribution
from ..archive.projects import Projects
from ..archive.workspaces import has_unknown_roots
from ..cursor import locate, workspaces
from ..errors import UnreadableStore
from ..home.settings import Settings
from ..model import Note
from ..text.strings import counted, powershell_string


def problems(archive: Archive, projects: Projects, patterns: Collection[str]) -> list[Note]:
    if not patterns:
        return []
    unmatched = _unmatched(projects, patterns, ())
    if unmatched:
        unmatched = _unmatched(projects, unmatched, attribution.link_targets_of_excluded_chats(archive))
    return [*map(_unmatched_note, unmatched), *_unreadable_workspace_files(archive, projects)]


def problems_before_first_sync(settings: Settings) -> list[Note]:
    """The exclusions that match none of the workspaces that Cursor lists. No chat is read, and nothing is stored."""
    if not settings.exclude_workspaces:
        return []
    projects = Projects({}, settings.path_map, {})
    for location in locate.locations(settings):
        with suppress(OSError):
            for store in (location.stores() or []) if location.kind == "workspaces" else []:
                with closing(store), suppress(UnreadableStore, OSError):
                    for workspace in store.survey().workspaces:
                        projects.add(workspace)
    return list(map(_unmatched_note, _unmatched(projects, settings.exclude_workspaces, ())))


def _unmatched(projects: Projects, patterns: Collection[str], link_targets: Collection[str]) -> list[str]:
    """The patterns that match no workspace and no link. A folder that exists is no typing error."""

    def is_matched(pattern: str) -> bool:
        excluded = ExcludedProjects(Exclusions([pattern], workspaces.aliases), projects)
        return (
            excluded.cover("", projects.workspaces.values())
            or any(excluded.cover(target, ()) or excluded.may_cover_slug(target) for target in link_targets)
            or bool(local_folders.exists(pattern))
        )

    return [pattern for pattern in patterns if not is_matched(pattern)]


def _unmatched_note(pattern: str) -> Note:
    quoted = powershell_string(pattern)
    text = (
        f"The exclusion {quoted} matches no workspace seen so far, and so keeps nothing out. If it is mistyped, "
        f"exclude the right name or path, and run Set-CursorBridge -IncludeWorkspace {quoted}."
    )
    return Note("UnmatchedExclusion", text)


def _unreadable_workspace_files(archive: Archive, projects: Projects) -> list[Note]:
    files = [
        workspace.path
        for workspace in projects.recorded.values()
        if has_unknown_roots(workspace)
        and not local_folders.is_avoided(workspace.path or "")
        and chats.any_in_workspace(archive, workspace.id)
    ]
    if not files:
        return []
    others = f" and {counted(len(files) - 1, 'other workspace file')}" if len(files) > 1 else ""
    text = (
        f"Could not read {files[0]}{others}, so it is not known whether it holds an excluded folder. Its chats are "
        "stored unless they work on files there. Restore the file, or exclude it with Set-CursorBridge."
    )
    return [Note("UnreadableWorkspace", text)]
