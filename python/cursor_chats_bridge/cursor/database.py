"""Read-only access to a SQLite file that Cursor may be writing."""

from __future__ import annotations

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import UnreadableStore
from ..model import MAX_RECORD_BYTES

# Stands for a row past the size limit. It is not JSON, so nothing takes it for data.
TOO_LARGE = b"\0too large"
_BATCH_ROWS, _BATCH_BYTES = 256, 4 * 1024 * 1024


def fingerprint(*files: Path | str) -> tuple[str, int]:
    """A value that changes when the files do, and their latest modification time."""
    parts, modified = [], 0
    for file in files:
        with suppress(OSError):
            status = os.stat(file)  # noqa: PTH116 (making a Path costs more than the call)
            # An empty WAL comes and goes with every program that opens the database.
            if status.st_size:
                parts.append(f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}")
                modified = max(modified, status.st_mtime_ns // 1_000_000)
    return " ".join(parts), modified


def database_fingerprint(path: Path | str, *others: str) -> tuple[str, int]:
    """The fingerprint of a database with its WAL, and of other files beside it, by name."""
    folder = os.path.dirname(path)  # noqa: PTH120 (as above)
    value, modified = fingerprint(path, f"{path}-wal", *(f"{folder}{os.sep}{name}" for name in others))
    if os.name == "nt":
        # Windows may keep an open file's old time. The WAL index counts commits; its header is outside the locks.
        with suppress(OSError), Path(f"{path}-shm").open("rb", buffering=0) as index:
            value += index.read(48).hex()
    return value, modified


def _idle_fingerprint(path: Path) -> str | None:
    """The fingerprint of a WAL database that nothing has open, and whose main file holds everything. Otherwise None."""
    wal = f"{path}-wal"
    is_open = os.access(wal, os.F_OK) and os.access(f"{path}-shm", os.F_OK)
    return None if is_open or fingerprint(wal, f"{path}-journal")[0] else fingerprint(path)[0]


def _uses_wal(uri: str) -> bool:
    """Whether a database is in WAL mode, which SQLite refuses to read without locks."""
    # Reading the file's header with open() would drop the locks that other threads hold on it.
    try:
        with closing(sqlite3.connect(f"{uri}&nolock=1", uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return "unable to open" in str(error)
    return False


class Database:
    """A read-only connection that never holds Cursor up: it fetches whole results, in short transactions.

    An idle WAL database is opened as immutable, since SQLite would otherwise create its side files in Cursor's folder.
    That takes no locks, so a read counts only if the database is still idle and unchanged after it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._open()

    def _open(self) -> None:
        # Path.as_uri() would put a UNC server where SQLite accepts no host.
        location = quote(os.fsencode(self._path.absolute().as_posix()), safe="/:")
        uri = f"file://{'' if location.startswith('/') else '/'}{location}?mode=ro"
        idle_as = _idle_fingerprint(self._path)
        # A database with a rollback journal looks idle between any two writes, and reading it creates no file.
        if idle_as is not None and _uses_wal(uri):
            uri += "&immutable=1"
        else:
            idle_as = None
        try:
            with ExitStack() as on_failure:
                connection = sqlite3.connect(uri, uri=True, timeout=0.5, isolation_level=None)
                on_failure.callback(connection.close)
                connection.text_factory = partial(str, encoding="utf-8", errors="replace")
                names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
                on_failure.pop_all()
        except sqlite3.Error as error:
            self._path.stat()  # SQLite has one message for every file that it cannot open. This raises the cause.
            if not os.access(self._path, os.R_OK):
                raise UnreadableStore(os.strerror(errno.EACCES)) from error
            raise self._unreadable(error) from error
        self._connection, self._idle_as = connection, idle_as
        self.tables: set[str] = {name for (name,) in names if not name.startswith("sqlite_")}
        if sys.version_info >= (3, 11):
            self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES)

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        if self._idle_as is not None and not self._connection.in_transaction:
            with self.snapshot():
                return self._fetch(sql, parameters)
        return self._fetch(sql, parameters)

    def _fetch(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._unreadable(error) from error

    def _is_no_longer_idle(self) -> bool:
        return self._idle_as is not None and self._idle_as != _idle_fingerprint(self._path)

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", table)]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """A transaction, in which several reads see the same state."""
        if self._connection.in_transaction:
            yield
            return
        if self._is_no_longer_idle():
            stale = self._connection
            self._open()
            stale.close()
        self._fetch("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()
            # This also replaces whatever error a torn read has caused.
            if self._is_no_longer_idle():
                raise UnreadableStore("it changed while it was being read")

    def blob(self, sql: str, key: str) -> bytes | None:
        try:
            rows = self.rows(sql, key)
        except UnreadableStore as error:
            if isinstance(error.__cause__, sqlite3.DataError):
                return TOO_LARGE
            raise
        raw: bytes | None = rows[0][0] if rows else None
        return TOO_LARGE if raw and len(raw) > MAX_RECORD_BYTES else raw

    def item(self, key: str) -> bytes | None:
        """A value of ItemTable. That table also holds the sign-in tokens, so it is only ever read by exact key."""
        if "ItemTable" not in self.tables:
            return None
        return self.blob("SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = ?", key)

    def item_keys(self, prefix: str) -> list[str]:
        """The keys of ItemTable that begin with the prefix and a dot."""
        sql = "SELECT key FROM ItemTable WHERE key >= ? AND key < ?"
        return [key for (key,) in self.rows(sql, prefix + ".", prefix + "/")] if "ItemTable" in self.tables else []

    def value(self, key: str) -> bytes | None:
        return self.blob("SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?", key)

    def has(self, key: str) -> bool:
        return bool(self.rows("SELECT 1 FROM cursorDiskKV WHERE key = ?", key))

    def values(self, keys: Sequence[str]) -> Iterator[bytes | None]:
        """The value of each key. They are read in small batches, each handed over once its transaction has ended."""
        done = 0
        while done < len(keys):
            batch, size = [], 0
            with self.snapshot():
                for key in keys[done : done + _BATCH_ROWS]:
                    batch.append(self.value(key))
                    size += len(batch[-1] or b"")
                    if size > _BATCH_BYTES:
                        break
            done += len(batch)
            yield from batch

    def keys(self, prefix: str) -> list[str]:
        """The keys that begin with ``prefix:``. A range uses the index, where LIKE would scan the table."""
        sql = "SELECT key FROM cursorDiskKV WHERE key >= ? AND key < ? ORDER BY key"
        return [key for (key,) in self.rows(sql, prefix + ":", prefix + ";")]

    def groups(self, prefix: str = "") -> Iterator[str]:
        """Each distinct name between the prefix and the next colon, at one index lookup a name."""
        sql = "SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY key LIMIT 1"
        after, end = prefix, prefix + "\U0010ffff"
        while rows := self.rows(sql, after, end):
            key = rows[0][0]
            name, colon, _ = key[len(prefix) :].partition(":")
            if colon:
                yield name
            # Whole files are stored under colonless keys, by the thousand.
            skip_to = "composer.content/" if key.startswith("composer.content.") else key
            skip_to = f"{prefix}{name};" if colon else skip_to
            if skip_to <= after:  # A key that is not UTF-8 sorts differently once decoded.
                return
            after = skip_to

    def _unreadable(self, error: sqlite3.Error) -> UnreadableStore:
        # Python 3.10 gives no error code, only SQLite's message.
        place, is_locked = self._path.as_posix().lower(), "locked" in str(error)
        if place.startswith("//wsl") or (place.startswith("/mnt/") and place[6:7] == "/"):
            return UnreadableStore(
                f"{error}. SQLite cannot share a live database between WSL and Windows; "
                "run the bridge on the side where Cursor runs, usually Windows",
                is_locked,
            )
        return UnreadableStore(str(error), is_locked)
