"""Opening the archive, and taking turns to write it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from . import migrations

FILE_NAME = "archive.db"
Row = sqlite3.Row


class Busy(BridgeError):
    def __init__(self) -> None:
        super().__init__("Busy", "Another sync is writing the archive. Try again in a moment.", "ResourceBusy")


@contextmanager
def writer_lock(home: Path, wait_seconds: float) -> Iterator[None]:
    """SQLite's file lock works alike on every system and between threads, and dies with its process."""
    with closing(sqlite3.connect(home / "sync.lock", timeout=wait_seconds, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            raise Busy from error
        yield


class Archive:
    def __init__(self, home: Path, file_name: str = FILE_NAME) -> None:
        self.home = home
        self.db = sqlite3.connect(home / file_name, timeout=10, isolation_level=None)
        self.db.row_factory = Row

    def close(self) -> None:
        self.db.close()

    def is_current(self) -> bool:
        found = migrations.version(self.db)
        if found > len(migrations.STEPS):
            message = (
                f"{self.home / FILE_NAME} was written by a newer CursorChatsBridge (format {found}), and has been "
                "left untouched. Update the module, then run Install-CursorBridge."
            )
            raise BridgeError("ArchiveTooNew", message, "InvalidData")
        return found == len(migrations.STEPS)

    def prepare(self) -> None:
        """Creates or migrates the archive if need be."""
        if not self.is_current():
            with writer_lock(self.home, 60):
                self.db.execute("PRAGMA page_size = 16384")
                self.db.execute("PRAGMA journal_mode = WAL")
                migrations.migrate(self.db)
        self.db.execute("PRAGMA synchronous = NORMAL")

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return self.db.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        found = self.row(sql, *parameters)
        return found[0] if found else None

    def run(self, sql: str, *parameters: object) -> int:
        """Returns the number of rows changed."""
        return self.db.execute(sql, parameters).rowcount

    def update(self, table: str, key: str, key_value: object, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.run(f"UPDATE {table} SET {assignments} WHERE {key} = ?", *columns.values(), key_value)

    def recall(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def note(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        finally:
            self.db.rollback()

    @contextmanager
    def step(self) -> Iterator[None]:
        """A part of a transaction that happens wholly or not at all."""
        self.db.execute("SAVEPOINT step")
        try:
            yield
        except BaseException:
            # A full disk has undone the whole transaction already.
            if self.db.in_transaction:
                self.db.execute("ROLLBACK TO step")
            raise
        self.db.execute("RELEASE step")

    def commit_so_far(self) -> None:
        self.db.commit()
        self.db.execute("BEGIN IMMEDIATE")


def number_list(numbers: Iterable[int]) -> str:
    """For ``IN``, which takes too few parameters on older SQLite."""
    return "(" + ",".join(f"{number:d}" for number in numbers) + ")"
