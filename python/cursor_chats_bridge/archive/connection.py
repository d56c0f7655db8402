"""The connection to the archive, and the lock that admits one writer."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..errors import BridgeError, Busy
from ..home import names
from . import migrations
from .meta import Meta

_SIGNS_OF_DAMAGE = ("no such table", "Could not decode", "malformed", "unsupported file format", "invalid fts5 file")


class ArchiveReplaced(sqlite3.DatabaseError):
    """The archive is not the one that was last synced: it was deleted, emptied, or overwritten with another."""


def is_damage(error: BaseException) -> bool:
    """Whether SQLite's error means that the file is damaged, as opposed to locked, full or refused."""
    return type(error) is sqlite3.DatabaseError or (
        isinstance(error, sqlite3.Error) and str(error).startswith(_SIGNS_OF_DAMAGE)
    )


def too_new(path: Path, version: int) -> BridgeError:
    """The error for a file of a format that this release does not know."""
    message = (
        f"{path} was written by a newer CursorChatsBridge (format {version}), and has been "
        "left untouched. Update the module, then run Install-CursorBridge."
    )
    return BridgeError("ArchiveTooNew", message, "InvalidData")


@contextmanager
def writer_lock(home: Path, wait_seconds: float) -> Iterator[None]:
    """Holds the lock that admits one writer. SQLite's works everywhere, also between threads, and a kill ends it."""
    with closing(sqlite3.connect(home / names.SYNC_LOCK, timeout=wait_seconds, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            raise Busy from error
        yield


class Archive:
    """A connection to archive.db. Only this package passes it SQL."""

    def __init__(self, home: Path, file_name: str = names.ARCHIVE) -> None:
        self.home, self.path = home, home / file_name
        self.connect()

    def connect(self) -> None:
        self.db = sqlite3.connect(self.path, timeout=10, isolation_level=None)
        self.meta = Meta(self.db)
        self.inode = self.path.stat().st_ino

    def close(self) -> None:
        self.db.close()

    def is_current(self) -> bool:
        """Whether it has this release's format. A newer one is an error."""
        version = migrations.version(self.db)
        if version > len(migrations.STEPS):
            raise too_new(self.path, version)
        return version == len(migrations.STEPS)

    def has_tables(self) -> bool:
        return migrations.version(self.db) > 0

    def verify(self) -> None:
        """Reads the whole file, and raises SQLite's error for damage if there is any."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise sqlite3.DatabaseError("the archive failed its check")

    def prepare(self) -> None:
        """Creates or migrates the archive if need be."""
        if not self.is_current():
            with self.writing(60):
                pass

    @contextmanager
    def writing(self, wait_seconds: float) -> Iterator[None]:
        """Holds the writer's lock, on the file that is the archive now: it may have been replaced during the wait."""
        with writer_lock(self.home, wait_seconds):
            if not self.path.exists() or self.path.stat().st_ino != self.inode:
                self.close()
                self.connect()
            if not self.is_current():
                self._migrate()
            self.db.execute("PRAGMA synchronous = NORMAL")
            yield

    def _migrate(self) -> None:
        if not self.path.stat().st_size:
            # A process that still has a deleted archive open would share these with the new one.
            for ending in ("-wal", "-shm"):
                Path(f"{self.path}{ending}").unlink(missing_ok=True)
        self.db.execute("PRAGMA page_size = 16384")
        self.db.execute("PRAGMA journal_mode = WAL")
        migrations.migrate(self.db)
        self.meta.archive_id = self.meta.archive_id or os.urandom(8).hex()

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.db.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.db.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def run(self, sql: str, *parameters: object) -> int:
        """Returns the number of rows changed."""
        return self.db.execute(sql, parameters).rowcount

    def update(self, table: str, key: str, key_value: object, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.run(f"UPDATE {table} SET {assignments} WHERE {key} = ?", *columns.values(), key_value)

    def put(self, table: str, row: Any) -> None:
        """Inserts or replaces a row, from a dataclass whose fields are named as the columns are."""
        values = vars(row)
        self.run(
            f"INSERT OR REPLACE INTO {table} ({', '.join(values)}) VALUES {placeholders(values)}", *values.values()
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        finally:
            self.db.rollback()

    @contextmanager
    def durably(self) -> Iterator[None]:
        """Makes the commits inside it survive a power cut."""
        self.db.execute("PRAGMA synchronous = FULL")
        yield
        self.db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """A part of a transaction that happens wholly or not at all."""
        self.db.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            # A full disk has undone the whole transaction already.
            if self.db.in_transaction:
                self.db.execute("ROLLBACK TO part")
            raise
        self.db.execute("RELEASE part")

    def commit_so_far(self, between: Callable[[], None] = lambda: None) -> None:
        """Commits the open transaction, calls ``between``, and begins another."""
        self.db.commit()
        between()
        self.db.execute("BEGIN IMMEDIATE")


def columns_of(row_class: Any) -> str:
    """The list for a SELECT whose rows fill this dataclass."""
    return ", ".join(field.name for field in fields(row_class))


def placeholders(values: Iterable[object]) -> str:
    return "(" + ",".join("?" for _ in values) + ")"


def number_list(numbers: Iterable[int]) -> str:
    """A list for ``IN``, which takes too few parameters on older SQLite."""
    return "(" + ",".join(f"{number:d}" for number in numbers) + ")"
