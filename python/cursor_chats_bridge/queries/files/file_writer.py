"""Changing several of the user's files, all or none, with a copy of each in the home folder.

Files are written in place, which keeps their owner, permissions and hard links on every system. The copies and a record
of the intended writes reach the disk first, so the next run can roll back a write that was interrupted.
"""

from __future__ import annotations

import json
import os
import shutil
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from itertools import takewhile
from pathlib import Path
from typing import Any

from ...archive.connection import writer_lock
from ...errors import BridgeError, reason
from ...home import atomic_write, names
from ..context import QueryContext
from .text_format import UTF8
from .working_tree import MAX_FILE_BYTES

# A run's record has the first name until all its writes are done.
_PENDING, _DONE = "pending.json", "done.json"
_LOCK_SECONDS = 20


@dataclass(frozen=True)
class Write:
    # With no link in it.
    path: Path
    # The content that the file must still have, and its new content. None is no file.
    # Where the two are equal, the write is only recorded.
    old: bytes | None
    new: bytes | None
    # The permissions of a file that is made or deleted. None gives a new file the usual ones.
    mode: int | None = None
    # A name under which ``latest_writes`` finds this write again, and what it was for: undo, redo or skip.
    label: str = ""
    purpose: str = ""
    # That of both contents.
    encoding: str = UTF8


@dataclass(frozen=True)
class Backups:
    # The copy of each file that existed, and the folder that holds them all.
    copies: dict[Path, str] = field(default_factory=dict)
    folder: str | None = None


def read(path: Path) -> bytes | None:
    """A file's content, or None if there is no file. Raises OSError for anything that must not be written."""
    if Path(os.path.realpath(path)) != path:
        raise OSError("it is behind a link")
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise OSError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
    return path.read_bytes()


def write_all(context: QueryContext, writes: Sequence[Write]) -> Backups:
    """Makes every write or none."""
    if all(write.old == write.new for write in writes):
        return Backups()
    home = context.archive.home
    with writer_lock(home, _LOCK_SECONDS):
        folder = home / names.UNDO_BACKUPS / f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}-{os.getpid()}"
        _save_copies(folder, writes)
        begun = 0
        try:
            for number, write in enumerate(writes):
                if write.old == write.new:
                    continue
                if read(write.path) != write.old:
                    raise OSError("it changed just now")
                begun = number + 1
                _put(write.path, write.new, write.mode)
            (folder / _PENDING).replace(folder / _DONE)
        except OSError as error:
            text = f"Could not write {write.path}: {reason(error)}."
            if left := _roll_back(folder, begun):
                raise BridgeError("RestoreFailed", f"{text} {left} The next run retries.", "WriteError") from error
            raise BridgeError("RestoreFailed", f"{text} No file has been changed.", "WriteError") from error
        replaced = ((number, write.path) for number, write in enumerate(writes) if write.old is not None)
        copies = {path: str(_old_copy(folder, number, path)) for number, path in replaced}
        if not copies and not any(write.label for write in writes):
            shutil.rmtree(folder, ignore_errors=True)
        return Backups(copies, str(folder) if copies else None)


def roll_back_interrupted(context: QueryContext) -> None:
    """Takes back the writes of any run that did not finish, with a warning."""
    home = context.archive.home
    if not _records(home, _PENDING):
        return
    # A run that is still writing holds the lock.
    with writer_lock(home, _LOCK_SECONDS):
        for record in _records(home, _PENDING):
            left = _roll_back(record.parent)
            record.unlink(missing_ok=True)
            context.warn("RolledBack", f"An interrupted undo, redo or restore has been rolled back. {left}".rstrip())


def interrupted_writes(context: QueryContext) -> dict[Path, Write]:
    """The writes that ``roll_back_interrupted`` would take back, with a warning. Nothing is changed."""
    home, writes = context.archive.home, {}
    if not _records(home, _PENDING):
        return {}
    with writer_lock(home, _LOCK_SECONDS):
        for record in _records(home, _PENDING):
            context.warn("WouldRollBack", "An interrupted undo, redo or restore would first be rolled back.")
            for number, entry in enumerate(json.loads(record.read_bytes())):
                with suppress(OSError):
                    write = _load(record.parent, number, entry)
                    if _is_result_of(write, read(write.path)):
                        writes[write.path] = write
    return writes


def latest_writes(home: Path, labels: Collection[str]) -> dict[str, Write]:
    """The latest write with each of these labels. A rename, which is a new file and a deletion, is given as one."""
    latest: dict[str, Write] = {}
    for record in _records(home, _DONE):
        # The user may delete copies at any time.
        with suppress(OSError, ValueError):
            writes: dict[str, Write] = {}
            for number, entry in enumerate(json.loads(record.read_bytes())):
                if (label := entry["label"]) in labels and label not in latest:
                    write = _load(record.parent, number, entry)
                    writes[label] = replace(writes[label], old=write.old) if label in writes else write
            latest |= writes
    return latest


def _records(home: Path, name: str) -> list[Path]:
    return sorted((home / names.UNDO_BACKUPS).glob(f"*/{name}"), reverse=True)


def _old_copy(folder: Path, number: int, path: Path) -> Path:
    return folder / str(number) / path.name


def _new_copy(folder: Path, number: int) -> Path:
    return folder / f"{number}.new"


def _save_copies(folder: Path, writes: Sequence[Write]) -> None:
    entries = [
        {
            "path": str(write.path),
            "has_old": write.old is not None,
            "has_new": write.new is not None,
            "mode": write.mode,
            "label": write.label,
            "purpose": write.purpose,
            "encoding": write.encoding,
            "new_folders": [str(path) for path in takewhile(lambda path: not path.exists(), write.path.parents)],
        }
        for write in writes
    ]
    try:
        for copy, content in [*_copies(folder, writes), (folder / _PENDING, json.dumps(entries, indent=1).encode())]:
            if content is not None:
                copy.parent.mkdir(parents=True, exist_ok=True)
                atomic_write.replace_bytes(copy, content, mode=0o600, durable=True)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        text = f"Could not copy the files to {folder}: {reason(error)}. No file has been changed."
        raise BridgeError("RestoreFailed", text, "WriteError") from error


def _copies(folder: Path, writes: Sequence[Write]) -> Iterator[tuple[Path, bytes | None]]:
    for number, write in enumerate(writes):
        yield _old_copy(folder, number, write.path), write.old
        yield _new_copy(folder, number), write.new


def _load(folder: Path, number: int, entry: dict[str, Any]) -> Write:
    path = Path(entry["path"])
    old = _old_copy(folder, number, path).read_bytes() if entry["has_old"] else None
    new = _new_copy(folder, number).read_bytes() if entry["has_new"] else None
    return Write(path, old, new, entry["mode"], entry["label"], entry["purpose"], entry["encoding"])


def _put(path: Path, content: bytes | None, mode: int | None) -> None:
    if content is None:
        path.unlink()
        return
    is_new = not path.exists()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb" if is_new else "r+b") as stream:
        if is_new and mode is not None:
            path.chmod(mode)
        stream.write(content)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())


def _roll_back(folder: Path, count: int | None = None) -> str:
    """Takes back the first so many writes of a run. Returns a sentence about the files that it could not put back."""
    left = []
    for number, entry in reversed(list(enumerate(json.loads((folder / _PENDING).read_bytes())))[:count]):
        try:
            write = _load(folder, number, entry)
            if write.old != write.new and (content := read(write.path)) != write.old:
                if not _is_result_of(write, content):
                    raise OSError("it has changed since")
                _put(write.path, write.old, write.mode)
        except OSError as error:
            left.append(f"{entry['path']} ({reason(error)})")
        for new_folder in entry["new_folders"]:
            with suppress(OSError):
                Path(new_folder).rmdir()
    if left:
        return f"Not put back: {', '.join(left)}. The copies are in {folder}."
    (folder / _PENDING).unlink()
    shutil.rmtree(folder, ignore_errors=True)
    return ""


def _is_result_of(write: Write, content: bytes | None) -> bool:
    """Whether the write left this content, whole or cut short: the start of the new, then the rest of the old."""
    if content is None or write.new is None or content == write.new:
        return content == write.new
    pairs = enumerate(zip(content, write.new, strict=False))
    written = next((n for n, (byte, wanted) in pairs if byte != wanted), min(len(content), len(write.new)))
    return content[written:] == (write.old or b"")[written:]
