"""One agent transcript under ~/.cursor/projects. It is lossy, but outlives a deleted chat."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import UnreadableStore
from ...model import MAX_RECORD_BYTES, ChatCopy, Link, Mention, Rank, Survey
from .. import values, workspaces
from ..conversation import Conversation
from ..database import fingerprint
from ..formats import transcript_jsonl, transcript_text
from . import Store

FOLDER = "agent-transcripts"
SUFFIXES = (".jsonl", ".txt")
# A transcript is read from its start whenever it changes, since Cursor may have rewritten it.
MAX_BYTES = 256 * 1024 * 1024


def owner(path: str) -> str:
    """The id of the chat in whose folder or own file a transcript lies. For a subagent's, that is its parent."""
    below = path.rpartition(FOLDER + os.sep)[2]
    return below.partition(os.sep)[0].partition(".")[0]


class TranscriptStore(Store):
    def __init__(self, path: Path | str, project: Path | None) -> None:
        super().__init__(path)
        self._project = project

    def fingerprint(self) -> tuple[str, int]:
        return fingerprint(self._file)

    def survey(self) -> Survey:
        stamp, modified = self.fingerprint()
        return Survey({values.text(self.path.stem): f"{stamp} {modified}"})

    def read(self, chat_id: str) -> ChatCopy | None:
        if self.path.stat().st_size > MAX_BYTES:
            raise UnreadableStore(f"it is larger than {MAX_BYTES // 2**20} MB, the limit for a transcript")
        is_text = self.path.suffix.lower() == ".txt"
        items = transcript_text.items if is_text else transcript_jsonl.items
        conversation = Conversation(chat_id, lambda: items(self._lines()), self.unknown)
        about = Mention(chat_id, links=self._links())
        if self.path.parent.name == "subagents":
            about.parent_id, about.is_subagent = values.text(self.path.parent.parent.name), True
        modified = self.fingerprint()[1] or None
        return ChatCopy(
            about,
            "text transcript" if is_text else "JSONL transcript",
            Rank.TRANSCRIPT,
            conversation.records,
            created=conversation.first_time or modified,
            updated=modified,
            signal=conversation.signal,
            order_is_whole=conversation.is_whole,
        )

    def _lines(self) -> Iterator[str | None]:
        """Each line, or None for one past the size limit."""
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            if "\0" in file.read(8):
                raise UnreadableStore("it is not UTF-8 text; if it was saved as UTF-16, save it again as UTF-8")
            file.seek(0)
            while line := file.readline(MAX_RECORD_BYTES + 1):
                # A character takes at most four bytes, so only a long line needs to be measured.
                if len(line) * 4 <= MAX_RECORD_BYTES or len(line.rstrip("\n").encode()) <= MAX_RECORD_BYTES:
                    yield line
                    continue
                while line and not line.endswith("\n"):
                    line = file.readline(1024 * 1024)
                yield None

    def _links(self) -> list[Link]:
        if not self._project:
            return []
        links = [Link(workspaces.DERIVED_NAME, workspaces.slug_alias(self._project.name))]
        with suppress(OSError):
            trusted = values.fields(values.parse((self._project / ".workspace-trusted").read_bytes()))
            links += workspaces.Linker().to(workspaces.REPOSITORY, trusted.get("workspacePath"))
        return links
