"""Looking at files in a way that tells a refusal from an absence.

From Python 3.14, ``Path.exists``, ``is_file``, ``is_dir`` and ``glob`` take a refusal for an absence, and a chat that
cannot be read would then pass for deleted.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

# A path with a NUL in it raises ValueError, and names nothing.
_ABSENT = (FileNotFoundError, NotADirectoryError, ValueError)


def status(path: Path | str) -> os.stat_result | None:
    """The file's status, or None if it is absent. Raises OSError for a refusal."""
    try:
        return os.stat(path)  # noqa: PTH116 (making a Path costs more than the call)
    except _ABSENT:
        return None


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """The folder's entries by name, or none if it is absent. Raises OSError for a refusal."""
    try:
        with os.scandir(folder) as listing:
            return sorted(listing, key=attrgetter("name"))
    except _ABSENT:
        return []


def folders(folder: Path | str) -> list[str]:
    """The paths of the folders in a folder. Raises OSError for a refusal."""
    return [entry.path for entry in entries(folder) if entry.is_dir()]


def may_exist(path: Path | str) -> bool:
    return _is_or_refuses(path, lambda mode: True)


def may_be_file(path: Path | str) -> bool:
    return _is_or_refuses(path, stat.S_ISREG)


def may_be_folder(path: Path) -> bool:
    return _is_or_refuses(path, stat.S_ISDIR)


def _is_or_refuses(path: Path | str, has_type: Callable[[int], bool]) -> bool:
    try:
        file_status = status(path)
    except OSError:
        return True
    return file_status is not None and has_type(file_status.st_mode)
