"""Opening another machine's archive. A copy is read, since SQLite writes beside, and even into, what it opens."""

from __future__ import annotations

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import BridgeError, Busy, reason
from ...home import names
from .. import migrations
from ..connection import Archive, is_damage, writer_lock
from ..projects import Projects
from . import recovery

_SQLITE_HEADER = b"SQLite format 3\0"
_TABLES = {"meta", "chats", "messages", "mentions", "erased"}
_WHAT_TO_GIVE = f"Give the other machine's home folder (.claude/mcp/cursor-chats) or the {names.ARCHIVE} in it."


class Source(Archive):
    """The copy, in this release's format."""

    def __init__(self, folder: Path, original: Path, is_salvaged: bool) -> None:
        super().__init__(folder)
        self.original, self.is_salvaged = original, is_salvaged
        self.db.text_factory = partial(str, encoding="utf-8", errors="replace")

    def load(self) -> None:
        migrations.migrate(self.db)
        self.projects = Projects.load(self)
        self.exclusions: list[str] = json.loads(self.meta.exclusions or "[]")
        # Raises now, and not halfway through the import, if the record of an erasure is garbled.
        for records in self.column("SELECT records FROM erased"):
            json.loads(records)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        # An error of SQLite's that got further would be taken for damage to this machine's archive.
        try:
            return super().rows(sql, *parameters)
        except sqlite3.Error as error:
            raise _damaged(self.original) from error

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def chat_numbers(self) -> list[int]:
        """Its chats, the oldest first, as a fork's parent must be."""
        # Salvaged messages whose chat is lost could be of one that is excluded or erased.
        sql = "SELECT number FROM chats WHERE NOT (? AND chat_id = 'recovered-' || number) ORDER BY created, rowid"
        return self.column(sql, self.is_salvaged)

    def count_kept_out(self) -> int:
        """How many chats its exclusions kept from being stored at all."""
        sql = """SELECT count(DISTINCT chat_id) FROM copies
                 WHERE verdict = 'excluded' AND chat_id NOT IN (SELECT chat_id FROM chats)"""
        return int(self.value(sql))


def find_file(given: Path, own: Archive) -> Path:
    """The archive that a path means: the file itself, or the one in a home folder."""
    try:
        file = given / names.ARCHIVE if given.is_dir() else given
        if file.samefile(own.path):
            raise BridgeError("SameArchive", f"{file} is this machine's own archive. Give another machine's.")
        if file.is_file():
            with file.open("rb") as stream:
                if stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                    return file
    except (FileNotFoundError, NotADirectoryError) as error:
        missing = f"{given} holds no {names.ARCHIVE}" if given.is_dir() else f"{given} does not exist"
        raise BridgeError("PathNotFound", f"{missing}. {_WHAT_TO_GIVE}", "ObjectNotFound") from error
    except OSError as error:
        raise _unreadable(given, reason(error)) from error
    raise _no_archive(file)


@contextmanager
def opened(file: Path, home: Path) -> Iterator[Source]:
    """The archive in this file. The copy lies in the home folder, which is private, for as long as it is open."""
    scratch = home / names.IMPORT_SCRATCH
    scratch.mkdir(exist_ok=True)
    try:
        with writer_lock(scratch, 600):
            folder = scratch / "copy"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            _copy(file, folder / names.ARCHIVE)
            with closing(Source(folder, file, _check_or_salvage(folder, file))) as source:
                try:
                    source.load()
                except (sqlite3.Error, ValueError, TypeError) as error:
                    raise _damaged(file) from error
                if source.is_salvaged and not source.chat_numbers():
                    raise _damaged(file)
                yield source
    finally:
        remove_abandoned_copy(home)


def remove_abandoned_copy(home: Path) -> None:
    """Removes the copy unless an import is reading it. One that was killed leaves it, with all that it was to skip."""
    scratch = home / names.IMPORT_SCRATCH
    if scratch.exists():
        with suppress(Busy, sqlite3.OperationalError, OSError):
            with writer_lock(scratch, 0):
                shutil.rmtree(scratch / "copy", ignore_errors=True)
            (scratch / names.SYNC_LOCK).unlink()
            scratch.rmdir()


def _copy(file: Path, copy: Path) -> None:
    """Copies the file with its WAL, which holds the latest messages."""
    real = file.resolve()

    def stamps() -> dict[str, tuple[int, int]]:
        parts = {ending: Path(f"{real}{ending}") for ending in ("", "-wal")}
        statuses = {ending: part.stat() for ending, part in parts.items() if part.exists()}
        return {ending: (status.st_size, status.st_mtime_ns) for ending, status in statuses.items()}

    try:
        before = stamps()
        for ending in before:
            shutil.copyfile(f"{real}{ending}", f"{copy}{ending}")
        has_changed = stamps() != before
    except OSError as error:
        raise _unreadable(file, reason(error)) from error
    if has_changed:
        message = f"{file} changed while it was being read. Try again, or import a copy of it."
        raise BridgeError("ArchiveInUse", message, "ResourceBusy")


def _check_or_salvage(folder: Path, original: Path) -> bool:
    """Makes sure that the copy is a sound archive. Returns whether it had to be salvaged."""
    with closing(Archive(folder)) as copy:
        try:
            version, tables = migrations.version(copy.db), copy.column("SELECT name FROM sqlite_master")
            if not version or len(_TABLES.intersection(tables)) < len(_TABLES) - 1:
                raise _no_archive(original)
            if version > len(migrations.STEPS):
                message = f"{original} was written by a newer CursorChatsBridge (format {version}). Update this one."
                raise BridgeError("ArchiveTooNew", message, "InvalidData")
            if copy.value("PRAGMA integrity_check(1)") == "ok":
                return False
        except sqlite3.Error as error:
            if not is_damage(error):
                raise _unreadable(original, str(error)) from error
        except UnicodeDecodeError as error:
            # SQLite's message quotes the damaged schema.
            raise _damaged(original) from error
    try:
        recovery.recover(folder, copy.inode)
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise _damaged(original) from error
    return True


def _no_archive(file: Path) -> BridgeError:
    return BridgeError("NotAnArchive", f"{file} is not an archive of CursorChatsBridge. {_WHAT_TO_GIVE}")


def _unreadable(file: Path, cause: str) -> BridgeError:
    message = f"Could not copy {file} into the home folder to read it: {cause}."
    return BridgeError("UnreadableArchive", message, "ReadError")


def _damaged(file: Path) -> BridgeError:
    message = f"{file} is too damaged to be imported. Copy it again, with its -wal file if it has one."
    return BridgeError("DamagedArchive", message, "InvalidData")
