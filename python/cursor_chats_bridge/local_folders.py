"""Questions about a project's folder on this machine's disk. An offline share is not waited for."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .text import paths, wsl

T = TypeVar("T")

_PATIENCE_SECONDS = 2
_MAX_CHARACTERS = 1_000_000
_WORKTREE = re.compile(r"gitdir: (.+)[\\/]worktrees[\\/][^\\/]+[\\/]?")
# macOS asks the user before a background job may open anything in these. Relative ones are in the user's folder.
_MACOS_PROTECTED = ("Desktop", "Documents", "Downloads", "Library/CloudStorage", "Library/Mobile Documents", "/Volumes")

# The folders that have not answered, each with the thread that still waits for it.
_stalled: dict[Path, threading.Thread] = {}
# The lower-case keys of the folders that this process stays out of.
_avoided: list[str] = []


def avoid_protected_folders() -> None:
    """Keeps this process out of the folders for which macOS would show a privacy dialog. For the scheduled task."""
    if sys.platform == "darwin":
        _avoided[:] = [paths.key(str(Path.home() / folder)).lower() for folder in _MACOS_PROTECTED]


def is_avoided(path: str) -> bool:
    """Whether this process stays out of a path. A later sync by a cmdlet or by Claude can still look at it."""
    return any(paths.contains(folder, paths.key(path).lower()) for folder in _avoided)


def targets(folder: str) -> list[str]:
    """The keys of the folder's place in the main checkout, if it is in a worktree, and then of its real path."""
    keys = (paths.key(str(target)) for target in _ask_disk(folder, _targets) or [])
    return [key for key in dict.fromkeys(keys) if key != paths.key(folder)]


def real_path(folder: str) -> str:
    """The key of the folder with its links resolved."""
    return paths.key(_ask_disk(folder, os.path.realpath) or folder)


def text_of(file: str) -> str:
    """The text of a small file. It is empty if the file cannot be read."""
    return _ask_disk(file, _text_of) or ""


def exists(folder: str) -> bool | None:
    """Whether the folder is on this machine. None for a network share, and where the disk does not say."""
    if folder.startswith(wsl.SHARE):
        return _ask_in_thread(Path(folder), _exists)
    if paths.is_share(folder):
        return None
    if not Path(folder).is_absolute():
        # WSL has Windows' drives under /mnt.
        return folder[1:2] == ":" and exists(f"/mnt/{folder[0].lower()}/" + folder[2:].replace("\\", "/"))
    return _ask_disk(folder, _exists)


def checkout_root(folder: Path) -> Path | None:
    """The nearest folder, from this one upwards, that has a ``.git``."""
    return next((root for root in (folder, *folder.parents) if os.path.exists(root / ".git")), None)  # noqa: PTH110


def main_checkout(folder: str) -> str | None:
    """The main checkout of the repository of which this folder is a linked worktree, or None."""
    checkout = _ask_disk(folder, _main_checkout)
    return str(checkout) if checkout else None


def _ask_disk(path: str, question: Callable[[Path], T]) -> T | None:
    """The answer to a question about a path of this machine, or None."""
    is_local = Path(path).is_absolute() and not paths.is_share(path)
    return _ask_in_thread(Path(path), question) if is_local and not is_avoided(path) else None


def _ask_in_thread(path: Path, question: Callable[[Path], T]) -> T | None:
    """Runs the question with a timeout: a mount looks like any folder, and a call on it cannot be interrupted."""
    if any(thread.is_alive() and path.is_relative_to(folder) for folder, thread in list(_stalled.items())):
        return None
    reached, answers = [path], list[T]()

    def ask() -> None:
        with suppress(OSError, ValueError):
            for folder in [*reversed(path.parents), path]:
                reached.append(folder)
                os.path.exists(folder)  # noqa: PTH110 (only to learn which folder stalls; this never raises)
            if not (_avoided and is_avoided(os.path.realpath(path))):
                answers.append(question(path))

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    if thread.is_alive():
        _stalled[reached[-1]] = thread
    return answers[0] if answers else None


def _targets(folder: Path) -> list[Path]:
    real = Path(os.path.realpath(folder))
    root = checkout_root(real)
    main = root and _main_checkout(root)
    return [Path(os.path.realpath(main)) / real.relative_to(root), real] if root and main else [real]


def _main_checkout(root: Path) -> Path | None:
    if not (pointer := _WORKTREE.fullmatch(_text_of(root / ".git").strip())):
        return None
    repository = Path(os.path.normpath(root / pointer[1].replace("\\", "/")))
    # A bare repository has no main checkout, unless it is hidden in a folder as .git is.
    return repository.parent if repository.name.startswith(".") else repository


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
