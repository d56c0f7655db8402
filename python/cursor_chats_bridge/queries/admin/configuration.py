"""Changing the settings."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...archive import chats
from ...cursor import locate
from ...errors import BridgeError
from ...home import settings
from ...sync import exclusion_health
from ...text import paths
from ...text.strings import counted, fold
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
    include_workspace: list[str] | None = None,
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
    if exclude_workspace is not None or include_workspace is not None:
        changes["exclude_workspaces"] = _updated_exclusions(context, exclude_workspace, include_workspace or [])
    if remember_locations:
        changes["remembered_paths"] = [str(folder) for folder in locate.default_folders()]
    before = context.settings
    if moves := path_mapping.parse(context, path_map, context.projects) if path_map else {}:
        changes["path_map"] = before.path_map.updated(moves).moves
    saved = settings.save(before.home, **changes)
    if not context.archive.meta.last_sync:
        context.warnings += exclusion_health.problems_before_first_sync(saved)
    elif "exclude_workspaces" in changes or redact is not None or moves:
        _apply_to_stored_chats(context, has_new_exclusion=bool(exclude_workspace))
        path_mapping.warn_of_likely_mistakes(context, moves, context.projects)
    path_mapping.warn_of_folders_in_use(context, moves)
    moved = list(saved.path_map.moves.items())
    return [Settings(list(saved.cursor_paths), list(saved.exclude_workspaces), saved.redact, saved.notify, moved)]


def _apply_to_stored_chats(context: QueryContext, has_new_exclusion: bool) -> None:
    """Masks, hides or moves what is already stored now, and not at some later sync."""
    hidden_before = chats.count_excluded(context.archive)
    context.sync(**NO_DEADLINE)
    hidden = chats.count_excluded(context.archive)
    if hidden > (0 if has_new_exclusion else hidden_before):
        text = f"{counted(hidden, 'chat')} stored earlier will be hidden. Clear-CursorJournal -Workspace erases them."
        context.warn("ExcludedButStored", text)


def _updated_exclusions(context: QueryContext, added: list[str] | None, removed: list[str]) -> list[str]:
    """The saved exclusions, without the removed ones and with the added ones."""
    if added is not None and not (added and all(map(_unquoted, added))):
        message = "-ExcludeWorkspace needs a name or a path. To end an exclusion, use -IncludeWorkspace."
        raise BridgeError("EmptyExclusion", message)
    saved = context.settings.exclude_workspaces
    if unknown := [typed for typed in removed if not saved_exclusion(context, typed)]:
        message = f"'{unknown[0]}' is not an exclusion. -IncludeWorkspace takes one of: {', '.join(saved) or 'none'}."
        raise BridgeError("ExclusionNotFound", message, "ObjectNotFound")
    ended = {_comparable(_anchored(context, typed)) for typed in removed}
    exclusions = {_comparable(pattern): pattern for pattern in saved if _comparable(pattern) not in ended}
    for pattern in (_anchored(context, typed) for typed in added or ()):
        exclusions.setdefault(_comparable(pattern), pattern)
    return list(exclusions.values())


def saved_exclusion(context: QueryContext, typed: str) -> str | None:
    """The exclusion in the settings that a name or path spells, if there is one."""
    wanted = _comparable(_anchored(context, typed))
    return next((pattern for pattern in context.settings.exclude_workspaces if _comparable(pattern) == wanted), None)


def _unquoted(typed: str) -> str:
    return typed.strip().strip('"').strip()


def _comparable(pattern: str) -> str:
    """One spelling for an exclusion."""
    return fold(paths.key(pattern) if paths.looks_like_path(pattern) else pattern)


def _anchored(context: QueryContext, typed: str) -> str:
    """The pattern with a relative path made absolute, since the poller runs in another folder."""
    pattern = _unquoted(typed)
    if not paths.looks_like_path(pattern) or paths.is_absolute(paths.key(pattern)) or pattern.startswith("*"):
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
