"""Syncing on request, settings, status and erasing."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..archive import erase, recovery
from ..archive.connection import FILE_NAME, Archive, writer_lock
from ..archive.places import Exclusions
from ..cursor import locate, workspaces
from ..errors import BridgeError
from ..home import settings
from ..model import Note
from ..sync import health
from ..sync.health import Location
from ..text import paths, when
from ..text.strings import counted, one_line
from . import results, scope
from .query_context import QueryContext
from .results import Chat

_UNHURRIED = {"seconds": float("inf"), "lock_seconds": 600}


@dataclass(frozen=True)
class SyncResult:
    chats_read: int
    new_messages: int
    updated_messages: int
    journal_lines: int
    unreadable_records: int
    pending_chats: int
    seconds: float


@dataclass(frozen=True)
class Settings:
    cursor_path: list[str]
    exclude_workspace: list[str]
    redact: bool


@dataclass(frozen=True)
class Status:
    chat_count: int
    message_count: int
    locations: list[Location]
    problems: list[Note]


def sync(context: QueryContext, *, full: bool = False) -> list[SyncResult]:
    started = time.monotonic()
    outcome = context.sync(full=full, audit=True, **_UNHURRIED)
    unreadable = int(context.archive.value("SELECT total(unreadable) FROM copies"))
    counts = (outcome.chats_read, sum(outcome.new_by_chat.values()), outcome.updated_messages, outcome.journal_lines)
    return [SyncResult(*counts, unreadable, outcome.pending_chats, round(time.monotonic() - started, 2))]


def configure(
    context: QueryContext,
    *,
    cursor_path: list[str] | None = None,
    exclude_workspace: list[str] | None = None,
    redact: bool | None = None,
    remember_locations: bool = False,
) -> list[Settings]:
    changes: dict[str, object] = {} if redact is None else {"redact": redact}
    if cursor_path is not None:
        changes["cursor_paths"] = [_cursor_folder(context, path) for path in cursor_path]
    if exclude_workspace is not None:
        changes["exclude_workspaces"] = [_anchored(context, pattern.strip()) for pattern in exclude_workspace]
    if remember_locations:
        changes["remembered_paths"] = [str(folder) for folder in locate.default_folders()]
    before = context.settings
    context.settings = now = settings.save(before.home, **changes)
    if lifted := [pattern for pattern in before.exclude_workspaces if pattern not in now.exclude_workspaces]:
        text = f"No longer excluded: {', '.join(lifted)}. A list replaces the earlier one."
        context.warn("ExclusionLifted", text)
    if context.archive.recall("last_sync") and (exclude_workspace is not None or redact is not None):
        # What is already stored is masked or hidden now, not at some later sync.
        context.sync(**_UNHURRIED)
        if exclude_workspace and (hidden := context.archive.value("SELECT count(*) FROM chats WHERE excluded")):
            text = (
                f"{counted(hidden, 'chat')} stored earlier will be hidden. Clear-CursorJournal -Workspace erases them."
            )
            context.warn("ExcludedButStored", text)
        _warn_of_idle_exclusions(context, now.exclude_workspaces if exclude_workspace else ())
    return [Settings(list(now.cursor_paths), list(now.exclude_workspaces), now.redact)]


def _warn_of_idle_exclusions(context: QueryContext, patterns: tuple[str, ...]) -> None:
    """A mistyped name would let the project in without a sign."""
    for pattern in patterns:
        if not Exclusions([pattern], workspaces.aliases).cover("", list(context.workspaces.values())):
            text = f"'{pattern}' matches no workspace seen so far. It must be an exact name, an id or a path."
            context.warn("UnmatchedExclusion", text)


def _anchored(context: QueryContext, pattern: str) -> str:
    """The poller runs in another folder, so a relative path is fixed now."""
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


def status(home: Path) -> list[Status]:
    """As of the last sync. It neither syncs nor creates anything."""
    searched = locate.locations(settings.load(home))
    problems = []
    if (home / FILE_NAME).exists():
        try:
            with closing(Archive(home)) as archive:
                if archive.is_current():
                    chats, messages = archive.rows(
                        "SELECT count(*), total(message_count) FROM chats WHERE NOT excluded"
                    )[0]
                    return [
                        Status(
                            chats, int(messages), health.describe(archive, searched), health.problems(archive, searched)
                        )
                    ]
        except sqlite3.Error as error:
            if not recovery.is_damage(error):
                raise
            problems.append(
                Note("ArchiveDamaged", "The archive is damaged. Run Sync-CursorJournal -Full to recover it.")
            )
    return [Status(0, 0, health.describe(None, searched), problems)]


def erasable(
    context: QueryContext,
    *,
    chat_id: list[str] | None = None,
    workspace: list[str] | None = None,
    before: str | None = None,
) -> list[Chat]:
    """What Clear-CursorJournal would erase. Hidden chats count, and a workspace must match exactly."""
    end, _ = when.parse_range(before, None, context.now)
    context.sync(**_UNHURRIED)
    every = context.archive.rows("SELECT * FROM chats ORDER BY last_time DESC")
    chosen = context.find_chats(chat_id, every) if chat_id else every
    if (wanted := scope.resolve(context, workspace, every, exact=True)) is not None:
        chosen = scope.within(context, chosen, wanted)
    if end:
        living = {chat["chat_id"] for chat in every if chat["last_time"] >= end}
        chosen = [chat for chat in chosen if living.isdisjoint((chat["chat_id"], chat["parent_id"]))]
    ids = {chat["chat_id"] for chat in chosen}
    while children := {chat["chat_id"] for chat in every if chat["parent_id"] in ids} - ids:
        ids |= children
    if not ids:
        context.explain_empty("chats to erase", {"workspace": workspace, "before": end})
    families = {chat["family"] for chat in every if chat["chat_id"] in ids} - {None}
    if forks := [one_line(c["chat_id"], 50) for c in every if c["family"] in families and c["chat_id"] not in ids]:
        text = f"Through a fork, some of these messages are also in {', '.join(forks[:5])}. Erase that too."
        context.warn("ForkKeepsCopy", text)
    return [results.chat_of(context, chat) for chat in every if chat["chat_id"] in ids]


def erase_chats(context: QueryContext, *, chat_id: list[str]) -> list[Chat]:
    home, wanted = context.settings.home, set(chat_id)
    with writer_lock(home, 600):
        doomed = [chat for chat in context.archive.rows("SELECT * FROM chats") if chat["chat_id"] in wanted]
        erase.erase_chats(context.archive, doomed, context.now)
    # The sync wipes the free space and writes the snapshot anew.
    context.sync(**_UNHURRIED)
    for damaged in recovery.set_aside_files(home):
        context.warn("DamagedCopy", f"{damaged} may still hold these chats. It is never changed; delete it yourself.")
    return [results.chat_of(context, chat) for chat in doomed]
