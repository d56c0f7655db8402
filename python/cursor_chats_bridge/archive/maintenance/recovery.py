"""Restoring an archive that is damaged, lost or replaced."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ...home import atomic_write, names
from ...model import Note
from ...text import when
from ...text.strings import counted
from .. import chat_counts, chats, messages, migrations, second_copy
from ..connection import Archive, ArchiveReplaced, is_damage, placeholders, writer_lock
from ..search import search_index

# A row with its table's name. None stands for rows that damage hides.
_Rows = Iterable[tuple[str, Sequence[Any]] | None]
# Past a bad page, row ids are tried one by one, and then in steps that double.
_SINGLE_STEPS, _DOUBLING_STEPS = 5000, 30


def is_needed(archive: Archive, error: Exception) -> bool:
    """Whether the state of the archive's file explains an error. A torn page can read as rows of nonsense."""
    if isinstance(error, ArchiveReplaced) or is_damage(error):
        return True
    if isinstance(error, sqlite3.OperationalError | sqlite3.ProgrammingError):
        return False
    try:
        return bool(archive.value("PRAGMA integrity_check(1)") != "ok")
    except sqlite3.Error as failure:
        return is_damage(failure)


def set_aside_files(home: Path) -> list[Path]:
    return sorted(path for path in home.glob(names.DAMAGED_ARCHIVES) if path.name[-1].isdigit())


def warnings(archive: Archive) -> list[Note]:
    """What the last recovery did. It is said while the file that was set aside is there, or else for a day."""
    meta = archive.meta
    if meta.set_aside_file:
        is_current = (archive.home / meta.set_aside_file).exists()
    else:
        is_current = (meta.last_sync or 0) < meta.recovery_time + when.DAY
    return [Note("ArchiveRecovered", meta.recovery_report)] if meta.recovery_report and is_current else []


def recover(home: Path, inode: int, *, is_replaced: bool = False) -> None:
    """Replaces the archive with what its second copy holds, unless it is no longer the file with this inode."""
    path = home / names.ARCHIVE
    with writer_lock(home, 120):
        if not path.exists() or path.stat().st_ino != inode:
            return
        set_aside = None if is_replaced and _was_never_synced(home) else _next_set_aside_file(home)
        remove_drafts(home)
        with atomic_write.drafting(path, durable=True) as draft:
            with closing(Archive(home, draft.name)) as restored:
                restored.db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY")
                is_whole = _fill(restored, None if is_replaced else path)
                with restored.transaction():
                    _rebuild_derived_data(restored, is_whole)
                    _record_report(restored, set_aside, is_replaced, is_whole)
                # After a crash from here on, the old file does not match the copy, and is recovered again.
                second_copy.rebuild(restored)
                restored.db.execute("PRAGMA journal_mode = WAL")
            _move_or_delete(path, set_aside)


def remove_drafts(home: Path) -> None:
    """Deletes what a recovery that was killed has left."""
    for draft in home.glob(f"{names.ARCHIVE}.*.tmp*"):
        draft.unlink()


def _was_never_synced(home: Path) -> bool:
    with closing(Archive(home)) as archive:
        return not archive.has_tables() or not archive.meta.first_sync


def _next_set_aside_file(home: Path) -> Path:
    number = 1 + max((int(file.name.rpartition("-")[2]) for file in set_aside_files(home)), default=0)
    return home / f"{names.DAMAGED_ARCHIVES.partition('[')[0]}{number}"


def _move_or_delete(path: Path, destination: Path | None) -> None:
    for ending in ("", "-wal"):
        with suppress(FileNotFoundError):
            file = Path(f"{path}{ending}")
            if destination:
                file.rename(f"{destination}{ending}")
            else:
                file.unlink()
    Path(f"{path}-shm").unlink(missing_ok=True)


def _fill(restored: Archive, damaged_file: Path | None) -> bool:
    """Fills a new archive from the second copy, and its gaps from the damaged file. Returns whether there were none."""
    is_whole = False
    if header := second_copy.read_header(restored.home):
        is_whole = _insert(restored, header.format, second_copy.read_rows(restored.home))
    if damaged_file and not is_whole:
        _salvage(restored, damaged_file)
    migrations.migrate(restored.db)
    return is_whole


def _salvage(restored: Archive, damaged_file: Path) -> None:
    with closing(sqlite3.connect(damaged_file)) as damaged:
        damaged.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            # This lets SQLite read a file that is shorter than its header says.
            damaged.execute("PRAGMA writable_schema = ON")
            version = migrations.version(damaged)
        except sqlite3.DatabaseError:
            return
        if max(migrations.version(restored.db), 1) <= version <= len(migrations.STEPS):
            _insert(restored, version, chain(*(_readable_rows(damaged, table) for table in second_copy.PART_KEYS)))


def _readable_rows(damaged: sqlite3.Connection, table: str) -> Iterator[tuple[str, Sequence[Any]]]:
    """The rows of a table that lie before, between and after its bad pages."""
    sql = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid"
    last_id = failures = 0
    while failures < _SINGLE_STEPS + _DOUBLING_STEPS:
        with suppress(sqlite3.DatabaseError):
            for row_id, *row in damaged.execute(sql, (last_id,)):
                if row_id <= last_id:
                    break
                last_id, failures = row_id, 0
                yield table, row
            else:
                return
        failures += 1
        last_id += 2 ** max(failures - _SINGLE_STEPS, 0)


def _insert(restored: Archive, version: int, rows: _Rows) -> bool:
    """Inserts the rows of an archive format that are not there yet. Returns whether none was hidden by damage."""
    migrations.migrate(restored.db, version)
    is_whole = True
    with restored.transaction():
        for table_and_row in rows:
            if table_and_row:
                table, row = table_and_row
                restored.run(f"INSERT OR IGNORE INTO {table} VALUES {placeholders(row)}", *row)
            else:
                is_whole = False
        restored.run("DELETE FROM messages WHERE typeof(text) != 'text' OR typeof(time) != 'integer'")
    return is_whole


def _rebuild_derived_data(restored: Archive, is_whole: bool) -> None:
    """Makes anew what follows from the messages. Cursor is compared again, since no progress is restored."""
    messages.fold_all(restored)
    search_index.invalidate(restored)
    meta = restored.meta
    meta.archive_id, meta.adopted_chats_checked = os.urandom(8).hex(), False
    if not is_whole:
        _add_lost_chats(restored)
        meta.adopted_length, meta.needs_attribution = None, True
        for number in restored.column("SELECT number FROM chats"):
            chat_counts.recount(restored, number)


def _add_lost_chats(restored: Archive) -> None:
    """Adds a row for each chat of which only messages are left. With its id, it gets its name and its project back."""
    ids = {chats.number_of(str(chat_id)): chat_id for chat_id in restored.column("SELECT chat_id FROM mentions")}
    for number in restored.column("SELECT DISTINCT chat FROM messages WHERE chat NOT IN (SELECT number FROM chats)"):
        chat_id = ids.get(number, f"recovered-{number}")
        restored.run("INSERT OR IGNORE INTO chats (number, chat_id) VALUES (?, ?)", number, chat_id)


def _record_report(restored: Archive, set_aside: Path | None, is_replaced: bool, is_whole: bool) -> None:
    count = counted(restored.value("SELECT count(*) FROM messages"), "message")
    if not set_aside:
        cause, advice = "The archive was missing or empty.", ""
    elif is_replaced:
        cause = f"The archive had been replaced by an older or another one, which has been set aside as {set_aside}."
        advice = "Import-CursorArchive adds what only that file holds. Move it elsewhere to end this warning."
    else:
        cause = f"The archive was damaged, and has been set aside as {set_aside}."
        advice = "Move that file elsewhere to end this warning."
    if is_whole:
        result = f"It was restored whole from its second copy, with {count}."
    else:
        result = (
            f"Its second copy was missing or damaged too. {count} could be recovered, and Cursor and the journal "
            "were read again; deleted chats may be missing, and erased ones may be back."
        )
    meta = restored.meta
    meta.recovery_report, meta.recovery_time = f"{cause} {result} {advice}".rstrip(), when.now()
    meta.set_aside_file = set_aside.name if set_aside else ""
