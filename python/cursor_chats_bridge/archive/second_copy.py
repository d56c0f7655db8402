"""The second copy: a compressed mirror of the archive, from which a damaged or lost one is restored.

It is an SQLite file of parts. A part is a few rows of one table, as gzipped JSON lines. The archive's table uncopied
lists the parts that have changed, so that an update writes only those. The caller holds the writer's lock.
"""

from __future__ import annotations

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from ..home import names
from . import migrations
from .connection import Archive, ArchiveReplaced, is_damage, too_new

# For each table that is copied, the key of a row's part. The other tables are made anew from these and from Cursor.
PART_KEYS = {
    "meta": "0",
    "workspaces": "id",
    "active": "workspace_id",
    "erased": "chat_id",
    "mentions": "chat_id",
    "chats": "chat_id",
    "messages": f"id / {migrations.MESSAGES_PER_PART}",
}
_EMPTY_TABLES = """
DROP TABLE IF EXISTS header;
DROP TABLE IF EXISTS parts;
CREATE TABLE header (archive_id TEXT NOT NULL, format INTEGER NOT NULL, generation INTEGER NOT NULL);
CREATE TABLE parts (name TEXT NOT NULL, key NOT NULL, data BLOB NOT NULL, UNIQUE (name, key));
"""
# What reading a damaged part raises.
_BAD_PART = (gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Header(NamedTuple):
    archive_id: str
    format: int
    # Counts the updates.
    generation: int


def read_header(home: Path) -> Header | None:
    """The header of the second copy, or None if the copy is missing or damaged."""
    path = home / names.SECOND_COPY
    if not path.exists():
        return None
    try:
        with closing(_connect(path)) as copy:
            header = next((Header(*row) for row in copy.execute("SELECT * FROM header")), None)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        return None
    if header and header.format > len(migrations.STEPS):
        raise too_new(path, header.format)
    return header


def check_archive_is_latest(archive: Archive) -> Header | None:
    """Returns the copy's header. Raises ArchiveReplaced if the copy is of another archive, or newer than this one."""
    header, meta = read_header(archive.home), archive.meta
    if header and (header.archive_id != meta.archive_id or header.generation > meta.copy_started):
        raise ArchiveReplaced
    return header


def update(archive: Archive) -> None:
    """Writes the parts that have changed. A copy that is missing, damaged or outdated is written anew."""
    header = check_archive_is_latest(archive)
    if not header or header.format != len(migrations.STEPS) or header.generation < archive.meta.copy_finished:
        rebuild(archive)
    elif changed := archive.rows("SELECT name, key FROM uncopied ORDER BY rowid"):
        _write_or_start_over(archive, changed)


def rebuild(archive: Archive) -> None:
    """Writes the whole second copy."""
    _write_or_start_over(archive, None)


def repair(archive: Archive, now: int) -> None:
    """Reads both files whole. Damage to the archive is raised, and a damaged copy is written anew."""
    archive.verify()
    if read_header(archive.home) and None in read_rows(archive.home):
        rebuild(archive)
    archive.meta.last_check = now


def read_rows(home: Path) -> Iterator[tuple[str, list[Any]] | None]:
    """Each copied row with its table's name, and None wherever damage hides some."""
    with closing(_connect(home / names.SECOND_COPY)) as copy:
        try:
            for table, data in copy.execute("SELECT name, data FROM parts ORDER BY rowid"):
                yield from ((table, row) if row else None for row in _unpack(data))
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            yield None


def _connect(path: Path) -> sqlite3.Connection:
    copy = sqlite3.connect(path, timeout=10)
    # Erased and masked text must not stay behind in free pages.
    copy.execute("PRAGMA secure_delete = ON")
    return copy


def _write_or_start_over(archive: Archive, changed: list[tuple[str, Any]] | None) -> None:
    try:
        _write(archive, changed)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        # If the damage is the archive's, the copy must stay.
        archive.verify()
        (archive.home / names.SECOND_COPY).unlink()
        _write(archive, None)
    _mark_copied(archive)


def _write(archive: Archive, changed: list[tuple[str, Any]] | None) -> None:
    """Writes the changed parts and the table meta, or with None every part, in one transaction."""
    # Counted in the archive first, so that no crash can make the copy look newer than the archive.
    with archive.durably():
        archive.meta.copy_started += 1
    with closing(_connect(archive.home / names.SECOND_COPY)) as copy, copy:
        if changed is None:
            copy.executescript(f"BEGIN; {_EMPTY_TABLES}")
        for table, key in _every_part(archive) if changed is None else [*changed, ("meta", 0)]:
            if data := _pack(_rows_of_part(archive, table, key)):
                # Unlike REPLACE, this keeps the rowid, and so the order in which chats are restored.
                sql = "INSERT INTO parts VALUES (?1, ?2, ?3) ON CONFLICT (name, key) DO UPDATE SET data = ?3"
                copy.execute(sql, (table, key, data))
            else:
                copy.execute("DELETE FROM parts WHERE name = ? AND key = ?", (table, key))
        copy.execute("DELETE FROM header")
        header = Header(archive.meta.archive_id, len(migrations.STEPS), archive.meta.copy_started)
        copy.execute("INSERT INTO header VALUES (?, ?, ?)", header)


def _mark_copied(archive: Archive) -> None:
    with archive.transaction():
        archive.run("DELETE FROM uncopied")
        archive.meta.copy_finished = archive.meta.copy_started


def _every_part(archive: Archive) -> list[tuple[str, Any]]:
    return [
        (table, key)
        for table, part_key in PART_KEYS.items()
        for key in archive.column(f"SELECT {part_key} FROM {table} GROUP BY 1 ORDER BY min(rowid)")
    ]


def _rows_of_part(archive: Archive, table: str, key: Any) -> sqlite3.Cursor:
    if table == "messages":
        # SQLite would scan the table for the part's key.
        size = migrations.MESSAGES_PER_PART
        return archive.db.execute("SELECT * FROM messages WHERE id >= ? AND id < ?", (key * size, (key + 1) * size))
    return archive.db.execute(f"SELECT * FROM {table} WHERE {PART_KEYS[table]} = ?", (key,))


def _pack(rows: Iterable[tuple[Any, ...]]) -> bytes:
    """The rows as gzipped JSON lines. It is empty if there are none."""
    packer = zlib.compressobj(level=1, wbits=31)
    pieces = [packer.compress(_to_json(row).encode() + b"\n") for row in rows]
    return b"".join([*pieces, packer.flush()]) if pieces else b""


def _unpack(data: bytes) -> Iterator[list[Any] | None]:
    """The rows of a part, or a single None if it is damaged."""
    with suppress(*_BAD_PART):
        # The checksum comes last, so no row is trusted until all are read.
        return iter([json.loads(line) for line in gzip.GzipFile(fileobj=BytesIO(data))])
    return iter([None])
