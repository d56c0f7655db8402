"""The context of a query: the archive, the sync that refreshes it, and the warnings that go with the answer."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ..archive import chats, sync_state
from ..archive.chats import ChatFilter, ChatRow
from ..archive.connection import Archive, ArchiveReplaced, is_damage
from ..archive.maintenance import recovery
from ..archive.projects import Projects
from ..cursor import locate
from ..errors import BridgeError, Busy
from ..home import deployment, log, settings
from ..home.settings import Settings
from ..model import MAX_RECORD_BYTES, Note, Workspace
from ..sync import health
from ..sync.run import Options, Outcome, sync
from ..text import when
from ..text.strings import counted, one_line

T = TypeVar("T")


@dataclass
class QueryContext:
    archive: Archive
    options: Options
    # The caller's current folder, for relative paths.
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

    # These three last until the next sync, whether or not that succeeds.
    @cached_property
    def settings(self) -> Settings:
        return settings.load(self.archive.home)

    @cached_property
    def projects(self) -> Projects:
        return Projects.load(self.archive)

    @cached_property
    def _chats(self) -> dict[int, ChatRow]:
        return {}

    @property
    def workspaces(self) -> dict[str, Workspace]:
        """The workspaces by id, at their present paths."""
        return self.projects.workspaces

    def chat(self, number: int) -> ChatRow:
        """The chat of a message that has been selected."""
        if number not in self._chats:
            if not (row := chats.by_number(self.archive, number)):
                raise BridgeError("ChatNotFound", "A chat was erased during the answer. Ask again.", "ObjectNotFound")
            self._chats[number] = row
        return self._chats[number]

    def sync(self, **options: Any) -> Outcome:
        """Syncs with these options in place of the usual ones. Raises if it cannot."""
        try:
            self.outcome = self.with_recovery(lambda: sync(self.archive, replace(self.options, **options), self.clock))
        finally:
            for cached in ("settings", "projects", "_chats"):
                self.__dict__.pop(cached, None)
        for problem in self.outcome.problems:
            self.warn(problem.code, problem.text)
        if waiting := self.outcome.waiting_chats:
            text = (
                f"Partial answer: {counted(waiting, 'new chat')} of an unknown project may be excluded, and will be "
                "shown once the project is known or the turn has ended."
            )
            self.warn("ChatHeldBack", text)
        return self.outcome

    def refresh(self, since: int | None = None, focus: Collection[str] = (), again: bool = False) -> None:
        """Syncs, once for each question. If it cannot, the archive still answers, and the answer says how old it is."""
        if self._is_fresh and not again:
            return
        self._is_fresh = True
        try:
            pending, bound = self.sync(since=since, focus=focus).pending_chats, ""
        except (BridgeError, OSError, sqlite3.OperationalError) as error:
            if is_damage(error) or (isinstance(error, BridgeError) and error.category != "ResourceBusy"):
                raise
            cause = "another sync is running" if isinstance(error, Busy) else f"the sync failed ({error})"
            self.warn("StaleArchive", f"The latest messages may be missing: {cause}. {self.freshness()}")
            for problem in health.problems(self.archive, locate.locations(self.settings)):
                if problem.code != "CursorNotFound":
                    self.warn(problem.code, problem.text)
            # The other sync may still be listing them.
            pending, bound = sync_state.count_unread_copies(self.archive), "at least "
        if pending:
            text = f"Partial answer: {bound}{counted(pending, 'chat')} not imported yet; the newest were read first."
            self.warn("ImportInProgress", f"{text} Ask again, or run Sync-CursorJournal to finish.")

    def sleep(self, seconds: float) -> None:
        """Pauses with the archive closed, so that another process can replace, migrate or compact it."""
        self.archive.close()
        time.sleep(seconds)
        if not self.archive.home.is_dir():
            # Making it again would undo an uninstall, and store the chats that its settings excluded.
            raise BridgeError("HomeRemoved", f"{self.archive.home} was removed during the wait.", "ObjectNotFound")
        self.archive.connect()
        self.with_recovery(self.archive.prepare)

    def with_recovery(self, work: Callable[[], T]) -> T:
        """The result of some work on the archive. A damaged archive is restored, and the work is tried once more."""
        try:
            return work()
        except (sqlite3.Error, TypeError, ValueError) as error:
            if not recovery.is_needed(self.archive, error):
                raise
            is_replaced = isinstance(error, ArchiveReplaced)
        self.archive.close()
        recovery.recover(self.archive.home, self.archive.inode, is_replaced=is_replaced)
        self.archive.connect()
        self.archive.prepare()
        self._is_fresh = False
        return work()

    def freshness(self) -> str:
        last = self.archive.meta.last_sync
        return f"The last sync was {when.ago(self.clock() - last)}." if last else "No sync has finished yet."

    def warn(self, code: str, text: str) -> None:
        if Note(code, text) not in self.warnings:
            self.warnings.append(Note(code, text))

    def warn_if_incomplete(self, rows: Iterable[ChatRow]) -> None:
        if incomplete := [chat for chat in rows if chat.gaps]:
            named = ", ".join(one_line(chat.chat_id, 50) for chat in incomplete[:3])
            named += ", ..." if len(incomplete) > 3 else ""
            text = f"Cursor's copy of {counted(len(incomplete), 'chat')} has missing or unreadable records ({named})."
            if oversized := sum(chat.oversized for chat in incomplete):
                text += (
                    f" Skipped for being over the limit of {MAX_RECORD_BYTES >> 20} MB: {counted(oversized, 'record')}."
                )
            self.warn("IncompleteChat", f"{text} What was read earlier is kept.")

    def explain_empty(self, what: str, filters: dict[str, object], advice: str = "") -> None:
        """Says what was looked for, in how much, and how fresh that is."""
        if any(note.code in ("UnknownWorkspace", "CursorNotFound") for note in self.warnings) or self.errors:
            return
        applied = "; ".join(f"{name} {_shown(name, value)}" for name, value in filters.items() if value)
        totals = chats.totals(self.archive, ChatFilter())
        text = f"No {what}{f' ({applied})' if applied else ''}. The archive holds {counted(totals.chats, 'chat')}"
        if totals.chats:
            text += f", last active {when.local(totals.last_time):%Y-%m-%d %H:%M}"
        bad_rows, bad_chats = sync_state.count_unreadable(self.archive)
        if bad_rows or bad_chats:
            text += f"; {counted(bad_rows, 'record')} and {counted(bad_chats, 'chat')} in Cursor could not be read"
        if any(chat.oversized for chat in chats.incomplete(self.archive, ChatFilter())):
            text += f" (a record over {MAX_RECORD_BYTES >> 20} MB is skipped)"
        if self.settings.exclude_workspaces:
            text += "; some workspaces are excluded in the settings"
        self.warn("NothingFound", f"{text}. {self.freshness()} {advice}".rstrip())


def _shown(name: str, value: object) -> str:
    if name in ("since", "until", "before") and isinstance(value, int):
        return f"{when.local(value):%Y-%m-%d %H:%M}"
    return one_line(", ".join(dict.fromkeys(value)) if isinstance(value, list | tuple) else str(value), 120)


def answer(home: Path, work: Callable[[QueryContext], T], options: Options, folder: str | None = None) -> T:
    """The result of a query, run on the archive in this home folder."""
    settings.load(home).create_home()
    # Before the archive is migrated, since older workers would then refuse it.
    outdated = deployment.keep_current(home)
    with closing(Archive(home)) as archive:
        context = QueryContext(archive, options, folder, warnings=[outdated] if outdated else [])
        context.with_recovery(archive.prepare)
        return context.with_recovery(lambda: work(context))


def explain(home: Path, error: Exception) -> BridgeError:
    """Any failure as an error with a next step, for a worker's entry point. It also goes into the log."""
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
