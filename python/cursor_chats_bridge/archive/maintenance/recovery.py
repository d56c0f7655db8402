"""Setting a damaged archive aside, and saving what can still be read from it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from .. import chat_counts, messages, migrations
from ..connection import FILE_NAME, Archive, placeholders, writer_lock
from ..search import search_index

# Progress through Cursor's files is not among them: everything is compared again.
_SAVED_TABLES = ("meta", "erased", "workspaces", "mentions", "chats", "messages", "active", "outbox")


def is_damage(error: BaseException) -> bool:
    """Whether SQLite's error means that the file is damaged, as opposed to locked, full or refused."""
    signs = ("no such table", "Could not decode", "malformed", "unsupported file format", "invalid fts5 file format")
    return type(error) is sqlite3.DatabaseError or (isinstance(error, sqlite3.Error) and str(error).startswith(signs))


def is_caused_by_damage(archive: Archive, error: Exception) -> bool:
    """Whether the file explains an error that should never happen. A torn page can read as rows of nonsense."""
    if isinstance(error, sqlite3.OperationalError | sqlite3.ProgrammingError):
        return False
    try:
        return bool(archive.value("PRAGMA integrity_check(1)") != "ok")
    except sqlite3.Error as failure:
        return is_damage(failure)


def verify(archive: Archive) -> None:
    if archive.value("PRAGMA quick_check(1)") != "ok":
        raise sqlite3.DatabaseError("the archive failed its check")


def set_aside_files(home: Path) -> list[Path]:
    return sorted(path for path in home.glob(f"{FILE_NAME}.damaged-*") if path.name[-1].isdigit())


def recover(home: Path, inode: int) -> None:
    """Replaces the archive with what can be saved of it, unless it is no longer the damaged file with this inode."""
    path, draft = home / FILE_NAME, home / f"{FILE_NAME}.tmp"
    with writer_lock(home, 120):
        if not path.exists() or path.stat().st_ino != inode:
            return
        draft.unlink(missing_ok=True)
        with closing(Archive(home, draft.name)) as fresh:
            fresh.db.execute("PRAGMA journal_mode = MEMORY")
            _copy_readable_rows(path, fresh)
            migrations.migrate(fresh.db)
            with fresh.transaction():
                _repair(fresh)
            fresh.db.execute("PRAGMA journal_mode = WAL")
        number = 1 + max((int(file.name.rpartition("-")[2]) for file in set_aside_files(home)), default=0)
        path.rename(f"{path}.damaged-{number}")
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").rename(f"{path}.damaged-{number}-wal")
        Path(f"{path}-shm").unlink(missing_ok=True)
        draft.rename(path)


def _copy_readable_rows(path: Path, fresh: Archive) -> None:
    """Copies rows by column name into the damaged file's own format, so that they go through the migrations too."""
    with closing(sqlite3.connect(path)) as damaged:
        damaged.text_factory = lambda raw: raw.decode("utf-8", "replace")
        try:
            # This lets SQLite read a file that is shorter than its header says.
            damaged.execute("PRAGMA writable_schema = ON")
            version = migrations.version(damaged)
            columns = {table: _column_names(damaged, table) for table in _SAVED_TABLES}
        except sqlite3.DatabaseError:
            return
        migrations.migrate(fresh.db, version if 0 < version <= len(migrations.STEPS) else None)
        with fresh.transaction():
            for table in _SAVED_TABLES:
                names = [name for name in _column_names(fresh.db, table) if name in columns[table]]
                sql = f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES {placeholders(names)}"
                for row in _readable_rows(damaged, table, names) if names else ():
                    with suppress(sqlite3.IntegrityError):
                        fresh.run(sql, *row)
            fresh.run("DELETE FROM messages WHERE typeof(text) != 'text' OR typeof(time) != 'integer'")


def _column_names(db: sqlite3.Connection, table: str) -> list[str]:
    return [name for _, name, *_ in db.execute(f"PRAGMA table_info({table})")]


def _repair(fresh: Archive) -> None:
    """Makes anew what follows from the messages."""
    fresh.run(
        "INSERT INTO chats (number, chat_id) SELECT DISTINCT chat, 'recovered-' || chat FROM messages "
        "WHERE chat NOT IN (SELECT number FROM chats)"
    )
    messages.fold_all(fresh)
    search_index.invalidate(fresh)
    for number in fresh.column("SELECT number FROM chats"):
        chat_counts.recount(fresh, number)
    meta = fresh.meta
    meta.archive_id, meta.adopted_length, meta.adopted_chats_checked = os.urandom(8).hex(), None, False
    meta.recovered_messages = fresh.value("SELECT count(*) FROM messages")


def _readable_rows(db: sqlite3.Connection, table: str, columns: list[str]) -> Iterator[list[Any]]:
    sql = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > ? ORDER BY rowid"
    after, failures = 0, 0
    while failures < 5030:
        try:
            for row_id, *values in db.execute(sql, (after,)):
                if row_id <= after:
                    raise sqlite3.DatabaseError("rows out of order")
                after, failures = row_id, 0
                yield values
            return
        except sqlite3.DatabaseError:
            # Row by row across a bad page or two, then in growing strides.
            failures += 1
            after += 2 ** max(failures - 5000, 0)
