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
from ..cursor.stores import Store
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
    """The exclusions that match none of the editor's workspaces. Nothing is stored."""
    projects, unmatched = Projects({}, settings.path_map, {}), list(settings.exclude_workspaces)
    # The list of workspaces comes first, since it is far quicker to read than the chats.
    for kind in ("workspaces", "editor"):
        for location in locate.locations(settings):
            if unmatched and location.kind == kind:
                with suppress(OSError):
                    for store in location.stores() or []:
                        _add_workspaces(projects, store)
                unmatched = _unmatched(projects, unmatched, ())
    return list(map(_unmatched_note, unmatched))


def _add_workspaces(projects: Projects, store: Store) -> None:
    """Adds the workspaces that a store lists, and those that its chats name."""
    with closing(store), suppress(UnreadableStore, OSError):
        survey = store.survey()
        links = [link for chat_id in survey.stamps if (copy := store.read(chat_id)) for link in copy.about.links]
        for workspace in {*survey.workspaces, *(link.workspace for link in links if link.workspace)}:
            projects.add(workspace)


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
