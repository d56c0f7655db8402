"""Setting a damaged archive aside, and saving what can still be read from it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from . import chats, messages, migrations
from .connection import FILE_NAME, Archive, writer_lock

# Progress through Cursor's files is not among them: everything is compared again.
_SAVED_TABLES = ("meta", "erased", "workspaces", "mentions", "chats", "messages", "active", "outbox")


def is_damage(error: BaseException) -> bool:
    signs = ("no such table", "Could not decode", "malformed", "unsupported file format")
    return type(error) is sqlite3.DatabaseError or (isinstance(error, sqlite3.Error) and str(error).startswith(signs))


def verify(archive: Archive) -> None:
    if archive.value("PRAGMA quick_check(1)") != "ok":
        raise sqlite3.DatabaseError("the archive failed its check")


def set_aside_files(home: Path) -> list[Path]:
    return sorted(path for path in home.glob(f"{FILE_NAME}.damaged-*") if path.name[-1].isdigit())


def recover(home: Path, inode: int) -> None:
    """``inode`` is that of the file found damaged; another process may have replaced it while we waited."""
    path, draft = home / FILE_NAME, home / f"{FILE_NAME}.tmp"
    with writer_lock(home, 120):
        if path.stat().st_ino != inode:
            return
        draft.unlink(missing_ok=True)
        with closing(Archive(home, draft.name)) as fresh:
            fresh.db.execute("PRAGMA journal_mode = MEMORY")
            migrations.migrate(fresh.db)
            with fresh.transaction():
                _salvage(path, fresh)
            fresh.db.execute("PRAGMA journal_mode = WAL")
        number = 1 + max((int(file.name.rpartition("-")[2]) for file in set_aside_files(home)), default=0)
        path.rename(f"{path}.damaged-{number}")
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").rename(f"{path}.damaged-{number}-wal")
        Path(f"{path}-shm").unlink(missing_ok=True)
        draft.rename(path)


def _salvage(path: Path, fresh: Archive) -> None:
    with closing(sqlite3.connect(path)) as damaged:
        damaged.text_factory = lambda raw: raw.decode("utf-8", "replace")
        try:
            # This lets SQLite read a file that is shorter than its header says.
            damaged.execute("PRAGMA writable_schema = ON")
            tables = {name for (name,) in damaged.execute("SELECT name FROM sqlite_master")}
        except sqlite3.DatabaseError:
            tables = set()
        for table in tables.intersection(_SAVED_TABLES):
            for row in _readable_rows(damaged, table):
                with suppress(sqlite3.IntegrityError, sqlite3.OperationalError):
                    fresh.run(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", *row)
    fresh.run("DELETE FROM messages WHERE typeof(text) != 'text' OR typeof(time) != 'integer'")
    fresh.run(
        "INSERT INTO chats (number, chat_id) SELECT DISTINCT chat, 'recovered-' || chat FROM messages "
        "WHERE chat NOT IN (SELECT number FROM chats)"
    )
    messages.fold_all(fresh)
    for chat in fresh.rows("SELECT number FROM chats"):
        chats.recount(fresh, chat["number"])
    fresh.run("DELETE FROM meta WHERE name IN ('adopted_length', 'claims_settled')")
    fresh.note("recovered", fresh.value("SELECT count(*) FROM messages"))


def _readable_rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    after, failures = 0, 0
    while failures < 5030:
        try:
            for row in db.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid", (after,)):
                if row[0] <= after:
                    raise sqlite3.DatabaseError("rows out of order")
                after, failures = row[0], 0
                yield row[1:]
            return
        except sqlite3.DatabaseError:
            # Row by row across a bad page or two, then in growing strides.
            failures += 1
            after += 2 ** max(failures - 5000, 0)
