"""poller.log: errors only, one a line, and never chat text."""

from __future__ import annotations

import traceback
from contextlib import suppress
from pathlib import Path

from ..model import Note
from ..text import when
from . import names

MAX_BYTES = 256 * 1024


def error(home: Path, problem: Note) -> None:
    path = home / names.LOG
    line = f"{when.utc_text(when.now())} {problem.code}: {' '.join(problem.text.split())}\n"
    # The log is the last resort, so there is nowhere to report that it failed.
    with suppress(OSError):
        if path.exists() and path.stat().st_size > MAX_BYTES:
            path.replace(home / names.PREVIOUS_LOG)
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(line)


def crash(error: BaseException) -> Note:
    """A note that says where an unexpected error arose. Its message could quote a chat, and is left out."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return Note("InternalError", f"{type(error).__name__} at {place}. This is a fault in the bridge; please report it.")
