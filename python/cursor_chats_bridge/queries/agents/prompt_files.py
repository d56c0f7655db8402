"""The files that hold the prompts which were too long for a link."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...archive.messages import MessageRow
from ...home import atomic_write, names
from ...masking import KnownSecrets, Masker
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


def pointer_to(file: Path) -> str:
    """The short prompt that stands in for the text of a file."""
    return f"Read `{file}` and do what it says."


def as_asked(context: QueryContext, request: MessageRow) -> MessageRow:
    """A request without its mark, and with the masked text of its file, if it has one still, for the pointer to it."""
    if not (mark := prompt_link.mark_in(request.text)):
        return request
    file, text = _file_of(context.archive.home, mark), prompt_link.without_marks(request.text)
    if saved := working_tree.read_regular_file(file):
        masked = _masked(context, saved.decode(errors="replace"), request.chat)
        text = f"{text.replace(pointer_to(file), '')}\n\n{masked}"
    elif pointer_to(file) in text:
        context.warn("PromptFileGone", f"{file} has been removed, so its request and rules are unknown.")
    return replace(request, text=text.strip())


def _masked(context: QueryContext, text: str, chat: int) -> str:
    """The text as the archive would hold it: a secret that is recognised once is masked wherever it stands."""
    if not context.settings.redact:
        return text
    masker = Masker()
    text = masker.mask(text)
    return snapshots.masked(context, KnownSecrets(set(masker.hashes)).mask(text), chats=[chat])


def _file_of(home: Path, mark: str) -> Path:
    return home / names.LONG_PROMPTS / f"{mark}.md"
