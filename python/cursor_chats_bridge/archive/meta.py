"""The archive's single values, such as the time of the last sync."""

from __future__ import annotations

import sqlite3
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class _Value(Generic[T]):
    """An attribute that reads and writes one row of the table meta. Nothing is cached."""

    def __init__(self, key: str, default: T) -> None:
        self._key, self._default = key, default

    def __get__(self, meta: Meta, owner: type) -> T:
        value: T = meta.get(self._key, self._default)
        return value

    def __set__(self, meta: Meta, value: T) -> None:
        meta.set(self._key, value)


class Meta:
    # Differs between an archive and the one that replaces it after a loss or damage.
    archive_id = _Value[str]("archive_id", "")
    # Rises with each message that arrives or changes, and is never behind the clock.
    revision = _Value[int]("revision", 0)
    # Messages written before this are history, which is not journaled.
    first_sync = _Value[int | None]("first_sync", None)
    last_sync = _Value[int | None]("last_sync", None)
    last_poll = _Value[int | None]("last_poll", None)

    # The journal's length when the outbox was filled, and at the end of the last sync.
    journal_length = _Value[int]("journal_length", 0)
    adopted_length = _Value[int | None]("adopted_length", None)
    # Whether the chats adopted from a journal have been looked for in Cursor.
    adopted_chats_checked = _Value[bool]("claims_settled", False)

    # The settings and the code to which the stored data conforms. The exclusions are JSON.
    is_masked = _Value[bool | None]("masked", None)
    masking_version = _Value[int]("masking_version", 1)
    exclusions = _Value[str | None]("excluded", None)
    reader_version = _Value[int]("reader", 0)

    # Unfinished maintenance, stored so that it resumes after a crash.
    needs_wipe = _Value[bool]("needs_wipe", False)
    needs_attribution = _Value[bool]("unsettled", False)
    # The ids of the workspaces whose folders the background job had to stay out of, as JSON.
    unseen_workspaces = _Value[str]("unseen_workspaces", "[]")
    # The numbers of the chats whose journal lines may hold a secret that was recognised later, as JSON.
    chats_to_remask = _Value[str]("remask", "[]")

    # The problems that poller.log has already, as JSON.
    logged_problems = _Value[str]("logged", "[]")

    # The generation of the last update of the second copy that was begun, and of the last that was completed.
    copy_started = _Value[int]("copy_started", 0)
    copy_finished = _Value[int]("copy_finished", 0)
    # When the archive and the second copy were last read whole.
    last_check = _Value[int]("last_check", 0)
    # The warning about the last recovery, its time, and the name of the file that it set aside.
    recovery_report = _Value[str]("recovery_report", "")
    recovery_time = _Value[int]("recovery_time", 0)
    set_aside_file = _Value[str]("set_aside_file", "")

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, key: str, default: Any = None) -> Any:
        rows = self._db.execute("SELECT value FROM meta WHERE name = ?", (key,)).fetchall()
        return default if not rows or rows[0][0] is None else rows[0][0]

    def set(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))
