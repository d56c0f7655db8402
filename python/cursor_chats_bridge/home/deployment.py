"""Keeps the deployed workers as new as the code that opens the archive.

The poller and Claude run a copy of this package in ``runtime/python``. A newer package migrates the archive, which an
older copy then refuses, so the copy is replaced first.
"""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from .. import VERSION
from ..errors import reason
from ..model import Note

_PACKAGE = Path(__file__).parent.parent
_LAUNCHER = "run_worker.py"
_RENAME_ATTEMPTS, _RENAME_PAUSE_SECONDS = 5, 0.1


def keep_current(home: Path) -> Note | None:
    """Replaces deployed workers that are older than this package. Returns a note if the user has something to do."""
    workers = home / "runtime" / "python"
    failure = None
    try:
        if not _is_outdated(workers):
            return None
        _redeploy(workers)
    except OSError as error:
        failure = error
    with suppress(OSError):
        # Another process may have got there first.
        if not _is_outdated(workers):
            return _reinstall_note(workers)
    text = f"The workers in {workers} could not be upgraded to {VERSION}{f' ({reason(failure)})' if failure else ''}"
    return Note("WorkersOutdated", f"{text}, so polling and Claude's tools may have stopped. Run Install-CursorBridge.")


def _is_outdated(workers: Path) -> bool:
    try:
        source = (workers / _PACKAGE.name / "__init__.py").read_text("utf-8", "replace")
    except (FileNotFoundError, NotADirectoryError):
        # An install without workers is an upgrade that was killed between its two renames.
        return workers.with_name("install.json").exists()
    found = re.search(r'^VERSION = "(.+)"', source, re.MULTILINE)
    return not found or _release(found[1]) < _release(VERSION)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _redeploy(workers: Path) -> None:
    """Copies beside the old workers and then swaps, so that a poll never meets half of each."""
    import shutil

    # The installer's cleanup knows these names.
    staged, retired = (workers.with_name(f"python.{age}-{os.urandom(4).hex()}") for age in ("new", "old"))
    try:
        _copy_workers(staged, workers)
        if not _is_outdated(workers):
            return
        with suppress(FileNotFoundError):
            _rename(workers, retired)
        try:
            _rename(staged, workers)
        except OSError:
            with suppress(OSError):
                retired.rename(workers)
            raise
    finally:
        for folder in (staged, retired):
            shutil.rmtree(folder, ignore_errors=True)


def _copy_workers(staged: Path, workers: Path) -> None:
    # A package that pip installed has no launcher beside it, and the deployed one starts any release.
    launcher_folder = _PACKAGE.parent if _PACKAGE.with_name(_LAUNCHER).exists() else workers
    files = {Path(name): launcher_folder / name for name in (_LAUNCHER, "requirements.txt")}
    for path in _PACKAGE.rglob("*"):
        relative = path.relative_to(_PACKAGE.parent)
        if path.is_file() and "__pycache__" not in relative.parts:
            files[relative] = path
    for relative, source in files.items():
        (staged / relative).parent.mkdir(parents=True, exist_ok=True)
        # Not shutil.copy, which would carry over a read-only flag.
        (staged / relative).write_bytes(source.read_bytes())


def _rename(folder: Path, target: Path) -> None:
    """Windows refuses while a virus scanner has a file in the folder open, so this tries a few times."""
    for _ in range(_RENAME_ATTEMPTS - 1):
        with suppress(PermissionError):
            folder.rename(target)
            return
        time.sleep(_RENAME_PAUSE_SECONDS)
    folder.rename(target)


def _reinstall_note(workers: Path) -> Note | None:
    """What is left to do if Claude was connected: its settings and a running server are still the old release's."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads(workers.with_name("install.json").read_bytes())["Registrations"]:
            text = f"The workers were upgraded to {VERSION}. Run Install-CursorBridge to upgrade Claude's settings"
            return Note("WorkersUpgraded", f"{text} and hooks too. Restart Claude if it is open.")
    return None
