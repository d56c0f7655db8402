"""The worker behind every cmdlet: one JSON request in, JSON lines out."""

from __future__ import annotations

import errno
import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ...errors import BridgeError
from ...queries.context import QueryContext, answer, explain
from ...queries.results import Progress
from ...sync.run import Options
from ...text.strings import printable, well_formed
from . import batches

# A module is imported only when its operation is asked for.
QUERIES = {
    "journal": "history.journal.entries",
    "summary": "recap.summary.summary",
    "workspaces": "history.workspaces.workspaces",
    "chats": "history.chats.chats",
    "messages": "history.messages.messages",
    "search": "search.literal.search",
    "handoff": "agents.handoff.handoff",
    "agents": "agents.board.agents",
    "changes": "files.changes.changes",
    "restore": "files.restore.restore",
    "undo": "files.undo.undo_turn",
    "redo": "files.undo.redo_turn",
    "review": "review.review.review",
    "send_prompt": "review.send_prompt.send_prompt",
    "risks": "agents.risks.risks",
    "find": "search.ranked.find",
    "import": "admin.importing.import_archive",
    "wait": "agents.waiting.wait",
    "file_history": "files.file_history.history",
    "export": "export.export",
    "sync": "admin.syncing.sync",
    "configure": "admin.configuration.configure",
    "erasable": "admin.erasing.erasable",
    "erase": "admin.erasing.erase_chats",
}
# These take only the home folder, and leave no trace in it.
INSPECTIONS = {"status": "admin.syncing.status", "schema": "admin.schema.check"}

# A person at a progress bar can stop with Ctrl+C, so the time box is generous.
_SYNC_SECONDS = 60
_BATCH_ITEMS, _BATCH_CHARACTERS = 500, 400_000


class _NobodyListens(Exception):
    """The cmdlet has closed its end of the pipe."""


def find(name: str) -> Callable[..., Iterable[Any]]:
    module, function = name.rsplit(".", 1)
    query: Callable[..., Iterable[Any]] = getattr(import_module(f"...queries.{module}", __package__), function)
    return query


def serve(home: Path, requests: IO[bytes], replies: IO[bytes]) -> None:
    writer = _Writer(replies)
    with suppress(_NobodyListens):
        try:
            _dispatch(home, _with_strings(well_formed, json.loads(requests.read())), writer)
        except _NobodyListens:
            raise
        except Exception as error:
            writer.error(explain(home, error))
        writer.send("end")


def _with_strings(change: Callable[[str], str], value: Any) -> Any:
    """A JSON value with each of its strings changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {name: _with_strings(change, item) if item else item for name, item in value.items()}
    return [_with_strings(change, item) for item in value] if isinstance(value, list | tuple) else value


def _dispatch(home: Path, request: dict[str, Any], writer: _Writer) -> None:
    operation, arguments = request["operation"], request.get("arguments") or {}
    if operation in INSPECTIONS:
        writer.deliver(find(INSPECTIONS[operation])(home))
    elif operation in QUERIES:

        def work(context: QueryContext) -> None:
            if writer.has_sent_items:
                context.sync()
                raise BridgeError(
                    "ArchiveRecovered", "The archive was damaged and has been recovered. Ask again.", "ReadError"
                )
            writer.context = context
            writer.deliver(find(QUERIES[operation])(context, **arguments))

        options = Options(seconds=_SYNC_SECONDS, lock_seconds=2, on_progress=writer.importing)
        answer(home, work, options, request.get("folder"))
    else:
        from . import installer

        writer.deliver(installer.OPERATIONS[operation](**arguments))


class _Writer:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._items: list[Any] = []
        self._size = 0
        self._said: set[str] = set()
        self._next_progress, self._shows_progress = time.monotonic() + 0.3, False
        self.context: QueryContext | None = None
        self.has_sent_items = False

    def send(self, event: str, **fields: object) -> None:
        """Writes one line, in ASCII so that no code page can garble it, and with no text that can steer a terminal."""
        line = json.dumps({"event": event, **_with_strings(printable, fields)}, separators=(",", ":"))
        try:
            self._stream.write(line.encode() + b"\n")
            self._stream.flush()
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if error.errno in (errno.EPIPE, errno.EINVAL):
                raise _NobodyListens from error
            raise

    def deliver(self, answers: Iterable[Any]) -> None:
        """Sends a query's results. One that takes its time also yields None to pause, or a Progress."""
        for item in answers:
            if item is None:
                self._flush()
                self.send("alive")
            elif isinstance(item, Progress):
                self._flush()
                self._progress(item.activity, item.text, int(item.share * 100))
            else:
                self._items.append(item)
                self._size += batches.weight(item)
                if len(self._items) >= _BATCH_ITEMS or self._size > _BATCH_CHARACTERS:
                    self._flush()
        self._flush()

    def error(self, error: BridgeError) -> None:
        self._notes()
        self.send("error", id=error.id, category=error.category, text=well_formed(str(error)))

    def importing(self, done: int, total: int) -> None:
        if done >= total or time.monotonic() > self._next_progress:
            self._next_progress = time.monotonic() + 0.1
            self._progress("Importing Cursor chats", f"{done:,} of {total:,}", 100 * done // total if total else 100)

    def _progress(self, activity: str, text: str, percent: int) -> None:
        if percent < 100 or self._shows_progress:
            self.send("progress", activity=activity, text=text, percent=percent)
        self._shows_progress = percent < 100

    def _flush(self) -> None:
        self._notes()
        if self._items:
            self.send("items", **batches.encode(self._items))
            self._items, self._size, self.has_sent_items = [], 0, True

    def _notes(self) -> None:
        if not self.context:
            return
        notes = [("verbose", remark, remark) for remark in self.context.remarks]
        # While following the journal, a lasting problem comes up at every sync, with changing figures.
        notes += [("warning", f"{note.code} {note.text[:40]}", note.text) for note in self.context.warnings]
        errors, said = self.context.errors[:], set(self._said)
        for sent in (self.context.remarks, self.context.warnings, self.context.errors):
            sent.clear()
        for event, subject, text in notes:
            if subject not in said:
                self._said.add(subject)
                self.send(event, text=text)
        for error in errors:
            self.error(error)
