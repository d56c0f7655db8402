"""One agent transcript under ~/.cursor/projects. It is lossy, but outlives a deleted chat."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import UnreadableStore
from ...model import ChatCopy, Link, Mention, Rank, Survey
from .. import values, workspaces
from ..database import fingerprint
from ..formats import transcript_jsonl, transcript_text
from . import Store

FOLDER = "agent-transcripts"


class TranscriptStore(Store):
    def __init__(self, path: Path, project: Path | None) -> None:
        super().__init__(path)
        self._project = project

    def fingerprint(self) -> tuple[str, int]:
        return fingerprint(self.path)

    def survey(self) -> Survey:
        stamp, modified = self.fingerprint()
        return Survey({values.text(self.path.stem): f"{stamp} {modified}"})

    def read(self, chat_id: str) -> ChatCopy | None:
        is_text = self.path.suffix.lower() == ".txt"
        found = (transcript_text if is_text else transcript_jsonl).read(chat_id, self._lines())
        about = Mention(chat_id, links=self._links())
        if self.path.parent.name == "subagents":
            about.parent_id, about.is_subagent = values.text(self.path.parent.parent.name), True
        modified = self.fingerprint()[1] or None
        return ChatCopy(
            about,
            "text transcript" if is_text else "JSONL transcript",
            Rank.TRANSCRIPT,
            found.records,
            created=min(found.times, default=modified),
            updated=modified,
            signal=found.signal,
            order_is_whole=found.is_whole,
        )

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            if "\0" in file.read(8):
                raise UnreadableStore("it is not UTF-8 text; if it was saved as UTF-16, save it again as UTF-8")
            file.seek(0)
            while line := file.readline(values.MAX_ROW_BYTES):
                if len(line) == values.MAX_ROW_BYTES:
                    while line and not line.endswith("\n"):
                        line = file.readline(1024 * 1024)
                    line = "[a line past the size limit]\n"
                yield line

    def _links(self) -> list[Link]:
        if not self._project:
            return []
        links = [Link(workspaces.DERIVED_NAME, workspaces.slug_alias(self._project.name))]
        with suppress(OSError):
            trusted = values.fields(values.parse((self._project / ".workspace-trusted").read_bytes()))
            links += workspaces.Linker().to(workspaces.REPOSITORY, trusted.get("workspacePath"))
        return links
