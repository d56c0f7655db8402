"""What every query needs: a fresh archive, and a place to say what the answer alone would not."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ..archive import recovery
from ..archive.connection import FILE_NAME, Archive, Busy, Row
from ..archive.places import load_workspaces
from ..cursor import locate
from ..errors import BridgeError
from ..home import log, settings
from ..home.settings import Settings
from ..model import Note, Workspace
from ..sync import health
from ..sync.run import Options, Outcome, sync
from ..text import when
from ..text.strings import counted, one_line

T = TypeVar("T")


@dataclass
class QueryContext:
    archive: Archive
    settings: Settings
    options: Options
    # Where the caller stands, for relative paths.
    folder: str | None = None
    clock: Callable[[], int] = when.now
    # Why the answer is empty, partial or surprising.
    warnings: list[Note] = field(default_factory=list)
    # How the question was understood.
    remarks: list[str] = field(default_factory=list)
    # Failures of one item among several.
    errors: list[BridgeError] = field(default_factory=list)
    outcome: Outcome = field(default_factory=Outcome)
    _is_fresh: bool = False

    @cached_property
    def now(self) -> int:
        """The moment of asking, from which relative times count."""
        return self.clock()

    @cached_property
    def chats(self) -> dict[int, Row]:
        return {row["number"]: row for row in self.archive.rows("SELECT * FROM chats WHERE NOT excluded")}

    @cached_property
    def workspaces(self) -> dict[str, Workspace]:
        return load_workspaces(self.archive)

    def warn(self, code: str, text: str) -> None:
        if Note(code, text) not in self.warnings:
            self.warnings.append(Note(code, text))

    def sync(self, **options: Any) -> Outcome:
        self.outcome = sync(self.archive, self.settings, replace(self.options, **options), self.clock)
        for cached in ("chats", "workspaces"):
            self.__dict__.pop(cached, None)
        for problem in self.outcome.problems:
            self.warn(problem.code, problem.text)
        return self.outcome

    def refresh(self, since: int | None = None, again: bool = False) -> None:
        """Syncs, once for each question. If it cannot, the archive still answers, and the answer says how old it is."""
        if self._is_fresh and not again:
            return
        self._is_fresh = True
        try:
            pending = self.sync(since=since).pending_chats
        except (Busy, OSError, sqlite3.OperationalError) as error:
            if recovery.is_damage(error):
                raise
            cause = "another sync is running" if isinstance(error, Busy) else f"the sync failed ({error})"
            self.warn("StaleArchive", f"The latest messages may be missing: {cause}. {self.freshness()}")
            for problem in health.problems(self.archive, locate.locations(self.settings)):
                if problem.code != "CursorNotFound":
                    self.warn(problem.code, problem.text)
            pending = self.archive.value("SELECT count(*) FROM copies WHERE stamp IS NULL")
        if pending:
            text = f"Partial answer: {counted(pending, 'chat')} not imported yet; the newest were read first."
            self.warn("ImportInProgress", f"{text} Ask again, or run Sync-CursorJournal to finish.")

    def freshness(self) -> str:
        last = self.archive.recall("last_sync")
        return f"The last sync was {when.ago(self.clock() - last)}." if last else "No sync has finished yet."

    def find_chat(self, wanted: str, among: list[Row] | None = None) -> Row:
        """By id or unique prefix; never by position in a list."""
        wanted, chats = wanted.strip(), list(self.chats.values()) if among is None else among
        found = [chat for chat in chats if chat["chat_id"] == wanted]
        found = found or [chat for chat in chats if wanted and chat["chat_id"].lower().startswith(wanted.lower())]
        found = [chat for chat in found if chat["chat_id"].lower() == wanted.lower()] or found
        if len(found) == 1:
            return found[0]
        shown = one_line(wanted, 80)
        if found:
            examples = ", ".join(one_line(chat["chat_id"], 50) for chat in found[:5])
            raise BridgeError("AmbiguousChat", f"'{shown}' begins {len(found)} chat ids ({examples}). Give more of it.")
        raise BridgeError(
            "ChatNotFound", f"No chat with the id '{shown}': {self._why_absent(wanted)}", "ObjectNotFound"
        )

    def find_chats(self, wanted: list[str], among: list[Row] | None = None) -> list[Row]:
        found = {}
        for chat_id in dict.fromkeys(wanted):
            try:
                chat = self.find_chat(chat_id, among)
                found[chat["number"]] = chat
            except BridgeError as error:
                self.errors.append(error)
        return list(found.values())

    def _why_absent(self, chat_id: str) -> str:
        if self.archive.value("SELECT 1 FROM erased WHERE chat_id = ?", chat_id):
            return "it was erased with Clear-CursorJournal."
        copy = self.archive.row("SELECT stamp, verdict FROM copies WHERE chat_id = ?", chat_id)
        if not copy and re.fullmatch(r"[\d.]+(E\+\d+)?", chat_id):
            return "in a list, PowerShell reads some ids as numbers. Put them in quotes."
        if not copy:
            return "take an id from Get-CursorChat, list_chats or a search."
        reasons = {"excluded": "its workspace is excluded.", "draft": "it is a draft with no messages."}
        unread = "Cursor lists it, but none of its messages could be read. Run Test-CursorSchema."
        return reasons.get(copy["verdict"], unread) if copy["stamp"] else "it is not imported yet. Ask again shortly."

    def warn_if_incomplete(self, chats: list[Row]) -> None:
        if incomplete := [one_line(chat["chat_id"], 50) for chat in chats if chat["gaps"]]:
            named = ", ".join(incomplete[:3]) + (", ..." if len(incomplete) > 3 else "")
            text = f"Cursor's copy of {counted(len(incomplete), 'chat')} has missing or unreadable records ({named})."
            self.warn("IncompleteChat", f"{text} What was read earlier is kept.")

    def explain_empty(self, what: str, filters: dict[str, object]) -> None:
        """Says what was looked for, in how much, and how fresh that is."""
        if any(note.code in ("UnknownWorkspace", "CursorNotFound") for note in self.warnings) or self.errors:
            return
        applied = "; ".join(f"{name} {_shown(name, value)}" for name, value in filters.items() if value)
        text = f"No {what}{f' ({applied})' if applied else ''}. The archive holds {counted(len(self.chats), 'chat')}"
        if self.chats:
            text += f", last active {when.local(max(chat['last_time'] for chat in self.chats.values())):%Y-%m-%d %H:%M}"
        sql = "SELECT total(unreadable), total(verdict IN ('silent', 'misread')) FROM copies"
        bad_rows, bad_chats = map(int, self.archive.rows(sql)[0])
        if bad_rows or bad_chats:
            text += f"; {counted(bad_rows, 'record')} and {counted(bad_chats, 'chat')} in Cursor could not be read"
        if self.settings.exclude_workspaces:
            text += "; some workspaces are excluded in the settings"
        self.warn("NothingFound", f"{text}. {self.freshness()}")


def _shown(name: str, value: object) -> str:
    if name in ("since", "until", "before") and isinstance(value, int):
        return f"{when.local(value):%Y-%m-%d %H:%M}"
    return one_line(", ".join(dict.fromkeys(value)) if isinstance(value, list | tuple) else str(value), 120)


def answer(home: Path, work: Callable[[QueryContext], T], options: Options, folder: str | None = None) -> T:
    """Runs a query on the archive. A damaged one is set aside and the query is tried once more."""
    current = settings.load(home)
    current.create_home()
    for may_recover in (True, False):
        with closing(Archive(home)) as archive:
            inode = (home / FILE_NAME).stat().st_ino
            try:
                archive.prepare()
                return work(QueryContext(archive, current, options, folder))
            except sqlite3.Error as error:
                if not (may_recover and recovery.is_damage(error)):
                    raise
        recovery.recover(home, inode)
    raise AssertionError("the second attempt returns or raises")


def explain(home: Path, error: Exception) -> BridgeError:
    """For a worker's entry point: any failure as an error with a next step, and a line in the log."""
    if isinstance(error, BridgeError):
        known = error
    elif isinstance(error, OSError | sqlite3.OperationalError):
        text = f"Could not use the files in {home}: {error}. Check that the disk has room and the files are writable."
        known = BridgeError("StorageFailed", text, "WriteError")
    else:
        known = BridgeError("InternalError", log.crash(error).text, "NotSpecified")
    if known.category not in ("InvalidArgument", "ObjectNotFound", "ResourceExists", "ResourceBusy"):
        log.error(home, Note(known.id, str(known)))
    return known
