"""The files that hold the prompts which were too long for a link."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...archive.messages import MessageRow
from ...home import atomic_write, names
from ...text import prompt_link
from ..context import QueryContext
from ..files import snapshots, working_tree

_KEPT_SECONDS = 7 * 24 * 3600


def save(home: Path, mark: str, text: str) -> Path:
    """Writes the file of the prompt with this mark, and removes those that are over a week old."""
    file = _file_of(home, mark)
    file.parent.mkdir(exist_ok=True)
    for old in file.parent.glob("ccb-*.md"):
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
    atomic_write.replace_bytes(file, f"{text}\n".encode(), mode=0o600)
    return file


def as_asked(context: QueryContext, request: MessageRow) -> MessageRow:
    """A request without its mark, followed by the text of its file if it has one still."""
    if not (mark := prompt_link.mark_in(request.text)):
        return request
    saved = working_tree.read_regular_file(_file_of(context.archive.home, mark)) or b""
    text = snapshots.masked(context, saved.decode(errors="replace"))
    return replace(request, text=f"{prompt_link.without_marks(request.text)}\n\n{text}".strip())


def _file_of(home: Path, mark: str) -> Path:
    return home / names.LONG_PROMPTS / f"{mark}.md"
