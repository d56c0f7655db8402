"""A sync on request, and what the last one left."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...archive import chats, sync_state
from ...archive.chats import ChatFilter
from ...archive.connection import Archive, is_damage
from ...cursor import locate
from ...home import names, settings
from ...model import Note
from ...sync import health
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
    searched = locate.locations(settings.load(home))
    # With a second copy there has been an archive.
    is_damaged = (home / names.SECOND_COPY).exists()
    if (home / names.ARCHIVE).exists():
        try:
            with closing(Archive(home)) as archive:
                is_current = archive.is_current()
                held = chats.totals(archive, ChatFilter()) if is_current or archive.has_tables() else None
                if held and not is_current:
                    return [Status(held.chats, held.messages, health.describe(None, searched), [])]
                if held:
                    locations = health.describe(archive, searched)
                    return [Status(held.chats, held.messages, locations, health.problems(archive, searched))]
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            is_damaged = True
    advice = "The archive is damaged or missing. Run Sync-CursorJournal -Full to recover it."
    problems = [Note("ArchiveDamaged", advice)] if is_damaged else []
    return [Status(0, 0, health.describe(None, searched), problems)]
