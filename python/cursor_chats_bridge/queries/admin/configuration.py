"""Changing the settings."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...archive import chats
from ...archive.exclusions import ExcludedProjects, Exclusions
from ...cursor import locate, workspaces
from ...errors import BridgeError
from ...home import settings
from ...text import paths
from ...text.strings import counted
from ..context import QueryContext
from . import path_mapping
from .syncing import NO_DEADLINE


@dataclass(frozen=True)
class Settings:
    cursor_path: list[str]
    exclude_workspace: list[str]
    redact: bool
    notify: bool
    # Pairs of old and new, since PowerShell cannot read JSON keys that differ only in letter case.
    path_map: list[tuple[str, str]]


def configure(
    context: QueryContext,
    *,
    cursor_path: list[str] | None = None,
    exclude_workspace: list[str] | None = None,
    redact: bool | None = None,
    notify: bool | None = None,
    path_map: dict[str, str | None] | None = None,
    remember_locations: bool = False,
) -> list[Settings]:
    """Saves the settings that are given, and returns all that are now in force."""
    switches = {"redact": redact, "notify": notify}
    changes: dict[str, object] = {name: value for name, value in switches.items() if value is not None}
    if cursor_path is not None:
        changes["cursor_paths"] = [_cursor_folder(context, path) for path in cursor_path]
    if exclude_workspace is not None:
        changes["exclude_workspaces"] = [_anchored(context, pattern.strip()) for pattern in exclude_workspace]
    if remember_locations:
        changes["remembered_paths"] = [str(folder) for folder in locate.default_folders()]
    before = context.settings
    if moves := path_mapping.parse(context, path_map, context.projects) if path_map else {}:
        changes["path_map"] = before.path_map.updated(moves).moves
    now = settings.save(before.home, **changes)
    if lifted := [pattern for pattern in before.exclude_workspaces if pattern not in now.exclude_workspaces]:
        text = f"No longer excluded: {', '.join(lifted)}. A list replaces the earlier one."
        context.warn("ExclusionLifted", text)
    if context.archive.meta.last_sync and (exclude_workspace is not None or redact is not None or moves):
        # What is already stored is masked, hidden or moved now, not at some later sync.
        hidden_before = chats.count_excluded(context.archive)
        context.sync(**NO_DEADLINE)
        hidden = chats.count_excluded(context.archive)
        if hidden > (0 if exclude_workspace else hidden_before):
            text = (
                f"{counted(hidden, 'chat')} stored earlier will be hidden. Clear-CursorJournal -Workspace erases them."
            )
            context.warn("ExcludedButStored", text)
        _warn_of_idle_exclusions(context, now.exclude_workspaces if exclude_workspace else ())
        path_mapping.warn_of_likely_mistakes(context, moves, context.projects)
    path_mapping.warn_of_folders_in_use(context, moves)
    moved = list(now.path_map.moves.items())
    return [Settings(list(now.cursor_paths), list(now.exclude_workspaces), now.redact, now.notify, moved)]


def _warn_of_idle_exclusions(context: QueryContext, patterns: tuple[str, ...]) -> None:
    """Warns of patterns that match nothing, since a mistyped name would let the project in without a sign."""
    for pattern in patterns:
        excluded = ExcludedProjects(Exclusions([pattern], workspaces.aliases), context.projects)
        if not excluded.cover("", context.workspaces.values()):
            text = f"'{pattern}' matches no workspace seen so far. It must be an exact name, an id or a path."
            context.warn("UnmatchedExclusion", text)


def _anchored(context: QueryContext, pattern: str) -> str:
    """The pattern with a relative path made absolute, since the poller runs in another folder."""
    if not paths.looks_like_path(pattern) or paths.is_absolute(paths.key(pattern)):
        return pattern
    return str((Path(context.folder or ".") / Path(pattern.replace("\\", "/")).expanduser()).resolve())


def _cursor_folder(context: QueryContext, given: str) -> str:
    folder = Path(context.folder or ".") / Path(given.strip().strip('"').replace("\\", "/")).expanduser()
    if not folder.exists():
        message = f"{folder} does not exist. Give Cursor's data folder (it holds User), a portable install, or .cursor."
        raise BridgeError("PathNotFound", message, "ObjectNotFound")
    if not locate.recognise(folder):
        context.warn("NoCursorData", f"{folder} holds no Cursor data yet: no User/globalStorage, projects or chats.")
    return str(folder.resolve())
