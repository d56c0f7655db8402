"""One sync, from the writer's lock to the snapshot."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple, dataclass, field

from ..archive import erase, recovery, write
from ..archive.connection import Archive, writer_lock
from ..archive.places import Exclusions, Places
from ..archive.reconcile import Occasion
from ..cursor import READER_VERSION, locate, workspaces
from ..errors import UnreadableStore, reason
from ..home import log
from ..home.settings import Settings
from ..masking import redact
from ..model import ChatCopy, Note
from ..text import when
from . import adopt, feed, health, snapshot
from .plan import Planner, StorePlan, Task

# A query about recent times goes on to older history only for this long.
_SECONDS_FOR_OLDER_CHATS = 0.3
# A commit for each chat took a fifth of an import.
_SECONDS_PER_COMMIT = 0.3


@dataclass(frozen=True)
class Options:
    seconds: float = float("inf")
    lock_seconds: float = 60
    since: int | None = None
    full: bool = False
    audit: bool = False
    is_poll: bool = False
    # Looks at this chat alone, for a caller that looks every second.
    only_chat: str | None = None
    on_progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Outcome:
    chats_read: int = 0
    updated_messages: int = 0
    journal_lines: int = 0
    pending_chats: int = 0
    new_by_chat: Counter[str] = field(default_factory=Counter)
    problems: list[Note] = field(default_factory=list)


def sync(archive: Archive, settings: Settings, options: Options, clock: Callable[[], int] = when.now) -> Outcome:
    """Raises Busy if another sync does not give way in time."""
    with writer_lock(settings.home, options.lock_seconds):
        return _Sync(archive, settings, options, clock()).run()


class _Sync:
    def __init__(self, archive: Archive, settings: Settings, options: Options, now: int) -> None:
        self._archive, self._settings, self._options, self._now = archive, settings, options, now
        self._mask = redact.mask if settings.redact else str
        self._places = Places(archive, self._mask, Exclusions(settings.exclude_workspaces, workspaces.aliases))
        self._outcome = Outcome()
        self._started = time.monotonic()
        self._kinds_of_work_done: set[bool] = set()

    def run(self) -> Outcome:
        archive, options, outcome = self._archive, self._options, self._outcome
        if options.full:
            recovery.verify(archive)
        self._follow_settings()
        adoption = adopt.adopt_journal(archive, self._places, self._mask, self._now)
        locations = locate.locations(self._settings)
        if options.only_chat:
            self._look_at(options.only_chat, locations)
            return outcome
        planner = Planner(archive, self._places, self._now, options.full, options.audit)
        plans = [plan for location in locations for plan in planner.plan(location)]
        total = sum(len(plan.tasks) for plan in plans)
        for plan in plans:
            with closing(plan.store), archive.transaction():
                self._carry_out(plan, total)
        options.on_progress(total, total)
        self._places.settle_all()
        outcome.problems = adoption + health.problems(archive, locations)
        if not outcome.pending_chats and not health.is_blind(outcome.problems):
            adopt.mark_unclaimed_as_deleted(archive)
        health.log_new(archive, outcome.problems)
        erase.wipe_free_space(archive)
        outcome.journal_lines = feed.publish(archive, self._now)
        snapshot.write(archive, locations, outcome.problems, outcome.new_by_chat, self._now, options.is_poll)
        return outcome

    def _follow_settings(self) -> None:
        archive, settings = self._archive, self._settings
        was_masked, excluded = archive.recall("masked"), json.dumps(settings.exclude_workspaces)
        is_newer_reader = (archive.recall("reader") or 0) < READER_VERSION
        if was_masked == settings.redact and archive.recall("excluded") == excluded and not is_newer_reader:
            return
        if settings.redact and not was_masked:
            erase.mask_stored(archive, self._mask)
        with archive.transaction():
            if was_masked != settings.redact:
                archive.run("UPDATE copies SET reader = 0")
            archive.run("UPDATE copies SET stamp = NULL WHERE verdict = 'excluded'")
            archive.run("UPDATE stores SET fingerprint = NULL")
            archive.note("reader", max(archive.recall("reader") or 0, READER_VERSION))
            archive.note("masked", settings.redact)
            archive.note("excluded", excluded)
            archive.note("unsettled", True)
        # Hides newly excluded chats even if this sync gets no further.
        self._places.settle_all()

    def _look_at(self, chat_id: str, locations: list[locate.Location]) -> None:
        sql = "SELECT * FROM copies JOIN stores ON path = store WHERE chat_id = ? AND stamp IS NOT NULL"
        copies = {copy["store"]: copy for copy in self._archive.rows(sql, chat_id)}
        wanted = {copy["location"] for copy in copies.values()}
        for location in (location for location in locations if location.key in wanted):
            for store in location.stores() or []:
                copy = copies.get(store.key)
                if copy and (found := store.fingerprint())[0] != copy["fingerprint"]:
                    with closing(store), self._archive.transaction():
                        plan = StorePlan(store, None, found[1])
                        self._read(plan, Task(chat_id, copy["stamp"], copy))

    def _carry_out(self, plan: StorePlan, total: int) -> None:
        outcome, is_locked, committed = self._outcome, False, time.monotonic()
        for task in plan.tasks:
            if time.monotonic() > committed + _SECONDS_PER_COMMIT:
                self._archive.commit_so_far()
                committed = time.monotonic()
            if is_locked or self._is_out_of_time(task):
                plan.fingerprint = plan.fingerprint if task.is_audit else None
                outcome.pending_chats += not is_locked and task.is_due
            elif problem := self._read(plan, task):
                plan.fingerprint, plan.problems = None, [Note("UnreadableStore", problem)]
                is_locked = "locked" in problem
            else:
                outcome.chats_read += 1
                self._kinds_of_work_done.add(task.is_backlog)
                self._options.on_progress(outcome.chats_read, total)
        problems = json.dumps([astuple(problem) for problem in plan.problems])
        self._archive.update("stores", "path", plan.store.key, fingerprint=plan.fingerprint, problems=problems)

    def _is_out_of_time(self, task: Task) -> bool:
        spent, since = time.monotonic() - self._started, self._options.since
        # A chat's own clock can lag its messages, hence the day to spare.
        is_older = since is not None and task.is_first_read and task.copy["recency"] < since - when.DAY
        # However short the time, every sync gets somewhere, both with live chats and with the backlog.
        is_late = spent > self._options.seconds and task.is_backlog in self._kinds_of_work_done
        return is_late or (is_older and spent > _SECONDS_FOR_OLDER_CHATS)

    def _read(self, plan: StorePlan, task: Task) -> str | None:
        """Messages and progress are committed together. Returns the reason if the store failed."""
        try:
            copy = plan.store.read(task.chat_id)
            if copy:
                with self._archive.step():
                    self._save(plan, task, copy)
            elif not task.is_audit:
                plan.fingerprint = None
        except (UnreadableStore, OSError) as error:
            self._places.reload()
            return reason(error)
        return None

    def _save(self, plan: StorePlan, task: Task, copy: ChatCopy) -> None:
        archive, reread = self._archive, task.copy["reader"] < READER_VERSION and not task.is_first_read
        if self._places.exclusions and copy.about.parent_id and plan.store.stamps_miss_rewrites:
            # A subagent is newer than its parent, so it is read first, and may name no workspace of its own.
            parent = plan.store.read(copy.about.parent_id)
            if parent:
                self._places.remember(plan.store.key, parent.rank, parent.about)
        is_history = task.copy["history"] or (reread and task.stamp == task.copy["stamp"])
        revision = max((archive.recall("revision") or 0) + 1, self._now)
        history_until = archive.recall("first_sync") if is_history else None
        occasion = Occasion(self._now, revision, self._mask, history_until, plan.modified, task.thorough, reread)
        saved = write.save(archive, self._places, plan.store.key, copy, occasion)

        progress: dict[str, object] = {"stamp": task.stamp, "reader": max(task.copy["reader"], READER_VERSION)}
        if not saved:
            progress |= {"verdict": "excluded", "history": True, "size": 0}
        else:
            tally, has_news = saved.tally, bool(saved.added or saved.updated)
            progress |= {"verdict": saved.verdict, "size": tally.records, "unreadable": tally.bad_rows(copy)}
            seen = self._now if has_news and not is_history else 0
            progress["recency"] = max(task.copy["recency"], copy.updated or 0, tally.last_time, seen)
            progress["history"] = bool(task.copy["history"]) and progress["verdict"] in ("misread", "silent")
            progress["audited"] = plan.generation if task.thorough else task.copy["audited"]
            if has_news:
                archive.note("revision", revision)
            self._outcome.new_by_chat[task.chat_id] += saved.added
            self._outcome.updated_messages += saved.updated
            if tally.bad_rows(copy) > task.copy["unreadable"]:
                detail = f"{tally.bad_rows(copy)} in chat {task.chat_id} of {plan.store.key}"
                log.error(archive.home, Note("UnreadableRecords", detail))
        if any(task.copy[name] != value for name, value in progress.items()):
            assignments = ", ".join(f"{name} = ?" for name in progress)
            sql = f"UPDATE copies SET {assignments} WHERE store = ? AND chat_id = ?"
            archive.run(sql, *progress.values(), plan.store.key, task.chat_id)
