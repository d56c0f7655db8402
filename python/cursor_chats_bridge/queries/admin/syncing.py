"""A sync on request, and what the last one left."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ...archive import chats, sync_state
from ...archive.chats import ChatFilter
from ...archive.connection import Archive, is_damage
from ...archive.projects import Projects
from ...cursor import locate
from ...home import names, notification_state, settings
from ...model import Note
from ...sync import exclusion_health, health
from ...sync.health import Location
from ..context import QueryContext

# The options of a sync that is to finish, however long it takes.
NO_DEADLINE = {"seconds": float("inf"), "lock_seconds": 600}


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
class Status:
    chat_count: int
    message_count: int
    locations: list[Location]
    problems: list[Note]


def sync(context: QueryContext, *, full: bool = False) -> list[SyncResult]:
    started = time.monotonic()
    outcome = context.sync(full=full, audit=True, **NO_DEADLINE)
    return [
        SyncResult(
            chats_read=outcome.chats_read,
            new_messages=sum(outcome.new_by_chat.values()),
            updated_messages=outcome.updated_messages,
            journal_lines=outcome.journal_lines,
            unreadable_records=sync_state.count_unreadable(context.archive)[0],
            pending_chats=outcome.pending_chats,
            seconds=round(time.monotonic() - started, 2),
        )
    ]


def status(home: Path) -> list[Status]:
    """The archive as of the last sync. This neither syncs, migrates nor creates anything."""
    saved = settings.load(home)
    searched = locate.locations(saved)
    # With a second copy there has been an archive.
    result, is_damaged = None, (home / names.SECOND_COPY).exists()
    try:
        if (home / names.ARCHIVE).exists():
            with closing(Archive(home)) as archive:
                result = _status_of(archive, saved, searched)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        is_damaged = True
    if not result:
        advice = "The archive is damaged or missing. Run Sync-CursorJournal -Full to recover it."
        problems = [Note("ArchiveDamaged", advice)] if is_damaged else []
        problems += exclusion_health.problems_before_first_sync(saved)
        result = Status(0, 0, health.describe(None, searched), problems)
    return [replace(result, problems=result.problems + notification_state.problems(home))]


def _status_of(archive: Archive, saved: settings.Settings, searched: list[locate.SearchPath]) -> Status | None:
    """The status of an archive, or None if it has never been synced."""
    is_current = archive.is_current()
    if not archive.has_tables() or not (archive.meta.first_sync or archive.meta.last_sync):
        return None
    totals = chats.totals(archive, ChatFilter())
    if not is_current:
        return Status(totals.chats, totals.messages, health.describe(None, searched), [])
    problems = health.problems(archive, searched)
    problems += exclusion_health.problems(archive, Projects.load(archive), saved.exclude_workspaces)
    return Status(totals.chats, totals.messages, health.describe(archive, searched), problems)
