"""Deploys the workers: the copy of this package in ``runtime/python``, which the scheduled task and Claude run.

The installer deploys them. So does any newer package before it migrates the archive, which an older copy would refuse.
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
_RENAME_ATTEMPTS, _RENAME_PAUSE_SECONDS = 8, 0.25


def code_stamp() -> tuple[int, int] | None:
    """A value that changes when the running package is replaced on disk. None once it has been deleted."""
    try:
        status = (_PACKAGE / "__init__.py").stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def deploy(workers: Path, backup: Path | None = None, only_if_outdated: bool = False) -> None:
    """Makes a folder a copy of this package. The earlier copy is moved to ``backup``, or else deleted.

    The new copy is made beside the old and then swapped in, so that no process meets half of each.
    """
    import shutil

    # The installer's cleanup knows these names.
    staged, retired = (workers.with_name(f"python.{age}-{os.urandom(4).hex()}") for age in ("new", "old"))
    try:
        _copy_package(staged, workers)
        # Another process may have deployed during the copy.
        if only_if_outdated and not _is_outdated(workers):
            return
        with suppress(FileNotFoundError):
            _rename(workers, backup or retired)
        try:
            _rename(staged, workers)
        except OSError:
            with suppress(OSError):
                (backup or retired).rename(workers)
            raise
    finally:
        for folder in (staged, retired):
            shutil.rmtree(folder, ignore_errors=True)


def keep_current(home: Path) -> Note | None:
    """Replaces deployed workers that are older than this package. Returns a note if the user has something to do."""
    workers = home / "runtime" / "python"
    cause = ""
    try:
        if not _is_outdated(workers):
            return None
        deploy(workers, only_if_outdated=True)
    except OSError as error:
        cause = f" ({reason(error)})"
    with suppress(OSError):
        # Another process may have got there first.
        if not _is_outdated(workers):
            return _reinstall_note(workers)
    text = f"The workers in {workers} could not be upgraded to {VERSION}{cause}"
    return Note("WorkersOutdated", f"{text}, so polling and Claude's tools may have stopped. Run Install-CursorBridge.")


def _is_outdated(workers: Path) -> bool:
    try:
        source = (workers / _PACKAGE.name / "__init__.py").read_text("utf-8", "replace")
    except (FileNotFoundError, NotADirectoryError):
        # An install without workers is an upgrade that was killed between its two renames.
        return workers.with_name("install.json").exists()
    deployed = re.search(r'^VERSION = "(.+)"', source, re.MULTILINE)
    return not deployed or _version_numbers(deployed[1]) < _version_numbers(VERSION)


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _copy_package(staged: Path, workers: Path) -> None:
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
    """Renames a folder, with retries: Windows refuses while a virus scanner has a file in it open."""
    for _ in range(_RENAME_ATTEMPTS - 1):
        with suppress(PermissionError):
            folder.rename(target)
            return
        time.sleep(_RENAME_PAUSE_SECONDS)
    folder.rename(target)


def _reinstall_note(workers: Path) -> Note | None:
    """A reminder to reinstall, if Claude is connected: its settings and a running server are the old release's."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads(workers.with_name("install.json").read_bytes())["Registrations"]:
            text = f"The workers were upgraded to {VERSION}. Run Install-CursorBridge to upgrade Claude's settings"
            return Note("WorkersUpgraded", f"{text} and hooks too. Restart Claude if it is open.")
    return None
