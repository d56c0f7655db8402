"""journal.ndjson and its rotated predecessors. The caller holds the writer's lock.

A line is committed to the outbox together with the file's length, and leaves the outbox once it is in the file. After a
crash, the bytes past that length show how far the append got, so no line is lost, doubled or left torn.
"""

from __future__ import annotations

import gzip
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import BridgeError
from ...home import atomic_write, names
from ..connection import Archive

ROTATE_BYTES = 32 * 1024 * 1024

Event = dict[str, Any]


def encode(event: Event) -> bytes:
    line = json.dumps(event, ensure_ascii=False)
    # Some line readers break at these too.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return (line + "\n").encode("utf-8", "replace")


def enqueue(archive: Archive, events: Iterable[Event]) -> None:
    """Puts events into the empty outbox, inside the transaction that marks them as journaled."""
    archive.db.executemany("INSERT INTO outbox (line) VALUES (?)", ((encode(event),) for event in events))
    archive.meta.journal_length = length(archive.home)


def flush(archive: Archive) -> int:
    """Appends the outbox to the journal, and returns the number of lines."""
    lines = archive.column("SELECT line FROM outbox ORDER BY id")
    if not lines:
        return 0
    path = archive.home / names.JOURNAL
    with _naming_a_holder(path), path.open("a+b", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        start = min(archive.meta.journal_length, end)
        file.seek(max(start - 1, 0))
        # An editor, or the earlier scripts when killed, may have left the last line without its end.
        payload = (b"" if not start or file.read(1) == b"\n" else b"\n") + b"".join(lines)
        present = file.read()
        if payload.startswith(present):
            payload = payload[len(present) :]
        else:
            # The file has been edited or replaced since.
            absent = b"".join(line for line in lines if line not in present)
            payload = absent if present.endswith(b"\n") else b"\n" + absent
        try:
            while payload:
                payload = payload[file.write(payload) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(end)
            raise
    archive.run("DELETE FROM outbox")
    return len(lines)


def rotate(archive: Archive) -> None:
    """Sets a full journal aside and compresses it. Each step is a rename, so a crash leaves every line in one file."""
    home, live = archive.home, archive.home / names.JOURNAL
    # On Windows, a program that holds a file open makes the rename fail. The next sync tries again.
    with suppress(PermissionError):
        if live.exists() and live.stat().st_size >= ROTATE_BYTES:
            # Were the emptying of the outbox undone by a power cut, its lines would go to the next file as well.
            archive.rows("PRAGMA wal_checkpoint(FULL)")
            number = 1 + max((int(path.name[8:14]) for path in _rotated_files(home)), default=0)
            live.rename(home / f"journal-{number:06}.ndjson")
            live.touch()
        for plain in sorted(home.glob(names.ROTATED_JOURNALS)):
            for leftover in home.glob(f"{plain.name}*.tmp"):
                leftover.unlink()
            with plain.open("rb") as source, _replacing(Path(f"{plain}.gz")) as target:
                shutil.copyfileobj(source, target)
            plain.unlink()


def files(home: Path) -> list[Path]:
    """The journal files, oldest first."""
    return [path for path in (*_rotated_files(home), home / names.JOURNAL) if path.exists()]


def _rotated_files(home: Path) -> list[Path]:
    return sorted([*home.glob(names.ROTATED_JOURNALS), *home.glob(names.COMPRESSED_JOURNALS)])


def length(home: Path) -> int:
    path = home / names.JOURNAL
    return path.stat().st_size if path.exists() else 0


def lines(path: Path) -> Iterator[tuple[bytes, Event | None]]:
    """Each line with its event, or with None if it holds none."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for line in file:
            try:
                event = json.loads(line.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                event = None
            yield line, event if isinstance(event, dict) else None


def rewrite(archive: Archive, change: Callable[[bytes, Event | None], bytes]) -> None:
    """Passes every line of every journal through ``change``. A file that it does not change is not touched."""
    flush(archive)
    for leftover in archive.home.glob("journal*.ndjson*.tmp"):
        leftover.unlink()
    for path in files(archive.home):
        if any(change(line, event) != line for line, event in lines(path)):
            with _naming_a_holder(path), _replacing(path) as target:
                target.writelines(change(line, event) for line, event in lines(path))


class JournalInUse(BridgeError):
    """Another program keeps a journal file from being written."""


@contextmanager
def _naming_a_holder(path: Path) -> Iterator[None]:
    """Windows reports a file that a reader holds open as a refusal, although the file is writable."""
    try:
        yield
    except PermissionError as error:
        if os.name != "nt" or not os.access(path, os.W_OK):
            raise
        message = f"Another program has {path} open, so it cannot be written. Nothing is lost: close it and sync again."
        raise JournalInUse("JournalInUse", message, "ResourceBusy") from error


@contextmanager
def _replacing(path: Path) -> Iterator[gzip.GzipFile | BinaryIO]:
    """A stream whose content replaces a journal file, compressed if the file's name says so."""
    with (
        atomic_write.replacing(path, durable=True) as draft,
        gzip.GzipFile(path, "wb", 6, draft) if path.suffix == ".gz" else nullcontext(draft) as target,
    ):
        yield target
