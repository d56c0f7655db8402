"""What this machine's disk says about a project's folder. A share that is offline is not waited for."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .text import paths

T = TypeVar("T")

_PATIENCE_SECONDS = 2
_MAX_CHARACTERS = 1_000_000
_WORKTREE = re.compile(r"gitdir: (.+)[\\/]worktrees[\\/][^\\/]+[\\/]?")

# The folders that have not answered, each with the thread that still waits for it.
_stalled: dict[Path, threading.Thread] = {}


def targets(folder: str) -> list[str]:
    """The keys of the folders that this one stands for: its place in a worktree's main checkout, then its real path."""
    found = _look(folder, _targets) or []
    return [key for key in dict.fromkeys(paths.key(str(target)) for target in found) if key != paths.key(folder)]


def real_path(folder: str) -> str:
    """The key of the folder with its links resolved."""
    return paths.key(_look(folder, os.path.realpath) or folder)


def text_of(file: str) -> str:
    """The text of a small file. It is empty if the file cannot be read."""
    return _look(file, _text_of) or ""


def exists(folder: str) -> bool | None:
    """Whether the folder is on this machine. None for a share, and where the disk does not say."""
    if paths.is_share(folder):
        return None
    if not Path(folder).is_absolute():
        # WSL has Windows' drives under /mnt.
        return folder[1:2] == ":" and exists(f"/mnt/{folder[0].lower()}/" + folder[2:].replace("\\", "/"))
    return _look(folder, _exists)


def _look(given: str, question: Callable[[Path], T]) -> T | None:
    """The answer to a question about a path of this machine, or None.

    A mapped drive or a mount looks like any folder, and a call on it cannot be interrupted. Hence the thread.
    """
    path = Path(given)
    if paths.is_share(given) or not path.is_absolute():
        return None
    if any(thread.is_alive() and path.is_relative_to(folder) for folder, thread in list(_stalled.items())):
        return None
    reached, answers = [path], list[T]()

    def ask() -> None:
        with suppress(OSError, ValueError):
            for folder in [*reversed(path.parents), path]:
                reached.append(folder)
                os.path.exists(folder)  # noqa: PTH110 (only to learn which folder stalls; this never raises)
            answers.append(question(path))

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    if thread.is_alive():
        _stalled[reached[-1]] = thread
    return answers[0] if answers else None


def _targets(folder: Path) -> list[Path]:
    real = Path(os.path.realpath(folder))
    for root in (real, *real.parents):
        if found := _WORKTREE.fullmatch(_text_of(root / ".git").strip()):
            repository = Path(os.path.realpath(root / found[1].replace("\\", "/")))
            # A bare repository has no main checkout, unless it is hidden in a folder as .git is.
            main = repository.parent if repository.name.startswith(".") else repository
            return [main / real.relative_to(root), real]
        if (root / ".git").is_dir():
            break
    return [real]


def _text_of(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(_MAX_CHARACTERS)
    return ""


def _exists(folder: Path) -> bool:
    try:
        folder.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True
