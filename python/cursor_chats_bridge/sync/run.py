"""One sync, from the writer's lock to the snapshot."""

from __future__ import annotations

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from math import inf

from .. import masking
from ..archive import chats, second_copy, sync_state
from ..archive.connection import Archive
from ..archive.exclusions import Exclusions
from ..archive.ingest.attribution import Attribution
from ..archive.journal import journal_file
from ..archive.maintenance import erase, remask
from ..archive.search import search_index
from ..cursor import locate, workspaces
from ..errors import UnreadableStore, reason
from ..home import settings
from ..model import Note
from ..text import when
from . import adopt, exclusion_health, health, snapshot
from .conform import conform
from .copy_importer import CopyImporter
from .feed import Feed
from .plan import Planner, StorePlan, Task

# A query about recent times goes on to older history only for this long.
_SECONDS_FOR_OLDER_CHATS = 0.3
# A commit for each chat took a fifth of an import.
_SECONDS_PER_COMMIT = 0.3


@dataclass(frozen=True)
class Options:
    seconds: float = inf
    lock_seconds: float = 60
    since: int | None = None
    full: bool = False
    audit: bool = False
    is_background: bool = False
    # Chats that the question is about. They are compared whether or not they show a sign of change.
    focus: Collection[str] = ()
    # Looks only at the stores that hold those chats, for a caller that looks every second.
    only_focus: bool = False
    on_progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Outcome:
    chats_read: int = 0
    updated_messages: int = 0
    journal_lines: int = 0
    pending_chats: int = 0
    # The chats that are not stored yet, because they may belong to an excluded project.
    waiting_chats: int = 0
    new_by_chat: Counter[str] = field(default_factory=Counter)
    problems: list[Note] = field(default_factory=list)


def sync(archive: Archive, options: Options, clock: Callable[[], int] = when.now) -> Outcome:
    """Brings the archive and the journal up to date. Raises Busy if another sync does not give way in time."""
    with archive.writing(options.lock_seconds):
        return _Sync(archive, options, clock()).run()


class _Sync:
    def __init__(self, archive: Archive, options: Options, now: int) -> None:
        self._archive, self._options, self._now = archive, options, now
        # Read under the lock, so that no process stores anything under settings that have been replaced.
        self._settings = settings.load(archive.home)
        exclusions = Exclusions(self._settings.exclude_workspaces, workspaces.aliases)
        self._attribution = Attribution(archive, masking.mask if self._settings.redact else str, exclusions)
        self._outcome = Outcome()
        self._importer = CopyImporter(archive, self._attribution, self._settings, now)
        self._started = time.monotonic()
        # How many tasks are done, by whether they were of the backlog.
        self._done_by_backlog = Counter[bool]()

    def run(self) -> Outcome:
        archive, attribution, outcome = self._archive, self._attribution, self._outcome
        second_copy.check_archive_is_latest(archive)
        # Damage to one file must be found before the other has some too.
        is_check_due = self._options.is_background and abs(self._now - archive.meta.last_check) > when.DAY
        if self._options.full or is_check_due:
            second_copy.repair(archive, self._now)
        conform(archive, attribution, self._settings)
        adoption = adopt.adopt_journal(archive, attribution, self._settings.redact, self._now)
        locations = locate.locations(self._settings)
        self._read_locations(locations)
        if attribution.has_readmitted or self._importer.needs_second_pass:
            self._read_locations(locations)
        outcome.new_by_chat, outcome.updated_messages = self._importer.new_by_chat, self._importer.updated_messages
        outcome.waiting_chats = len(attribution.waiting_chats)
        if self._options.only_focus:
            return outcome
        outcome.problems = adoption + health.problems(archive, locations)
        outcome.problems += exclusion_health.problems(archive, attribution.projects, self._settings.exclude_workspaces)
        if not outcome.pending_chats and not health.may_miss_chats(outcome.problems):
            adopt.mark_unclaimed_as_deleted(archive)
        health.log_new(archive, outcome.problems)
        # A query does not wait for the index's backlog. A search indexes it, and so does a sync with no limit.
        search_index.update(archive, inf if self._options.seconds == inf else 0)
        remask.finish(archive)
        erase.wipe_free_space(archive)
        self._publish(locations)
        second_copy.update(archive)
        return outcome

    def _publish(self, locations: list[locate.SearchPath]) -> None:
        archive, outcome, known = self._archive, self._outcome, self._attribution.workspaces
        if (step_back := (archive.meta.last_sync or 0) - self._now) > when.CLOCK_TOLERANCE:
            sync_state.follow_clock_back(archive, step_back, self._now)
        active = chats.active_by_workspace(archive, self._now)
        outcome.journal_lines = Feed(archive, known, self._now).publish(active)
        archive.meta.last_sync, archive.meta.adopted_length = self._now, journal_file.length(archive.home)
        if self._options.is_background:
            archive.meta.last_poll = self._now
        described = snapshot.describe_active(active, known, outcome.new_by_chat)
        snapshot.write(archive, described, health.describe(archive, locations), outcome.problems, self._now)

    def _read_locations(self, locations: list[locate.SearchPath]) -> None:
        archive, options = self._archive, self._options
        planner = Planner(
            archive, self._attribution, self._now, options.full, options.audit, options.focus, options.only_focus
        )
        plans = [plan for location in locations for plan in planner.plan(location)]
        total, self._outcome.pending_chats = sum(len(plan.tasks) for plan in plans), 0
        for plan in plans:
            # A question about recent times is answered before a helper would have started.
            helpers = self._importer.reading_ahead(plan) if options.since is None else nullcontext()
            with closing(plan.store), helpers, archive.transaction():
                self._carry_out(plan, total)
        options.on_progress(total, total)
        self._attribution.attribute_all()

    def _carry_out(self, plan: StorePlan, total: int) -> None:
        outcome, is_locked, committed = self._outcome, False, time.monotonic()
        for task in plan.tasks:
            if time.monotonic() > committed + _SECONDS_PER_COMMIT:
                self._archive.commit_so_far(between=self._index_if_no_deadline)
                committed = time.monotonic()
            if is_locked or self._is_out_of_time(task):
                if not task.is_audit:
                    plan.leave_unfinished()
                outcome.pending_chats += not is_locked and task.is_due
            elif failure := self._read(plan, task):
                plan.leave_unfinished([Note("UnreadableStore", str(failure))])
                is_locked = failure.is_locked
            else:
                outcome.chats_read += 1
                self._done_by_backlog[task.is_backlog] += 1
                self._options.on_progress(outcome.chats_read, total)
        sync_state.finish_store(self._archive, plan.store.key, plan.fingerprint, plan.bookmark, plan.problems)

    def _index_if_no_deadline(self) -> None:
        """Indexes what has come so far, while the helpers are still reading."""
        if self._options.seconds == inf:
            search_index.update(self._archive, inf)

    def _is_out_of_time(self, task: Task) -> bool:
        spent, since = time.monotonic() - self._started, self._options.since
        # A chat's own clock can lag its messages, hence the day to spare.
        is_older = since is not None and task.copy.stamp is None and task.copy.recency < since - when.DAY
        # Every sync reads at least one live chat and one of the backlog, however short its time.
        is_late = spent > self._options.seconds and self._done_by_backlog[task.is_backlog] > 0
        return is_late or (is_older and spent > _SECONDS_FOR_OLDER_CHATS)

    def _read(self, plan: StorePlan, task: Task) -> UnreadableStore | None:
        """Reads one copy, and saves its messages together with the progress. Returns the failure, if it fails."""
        try:
            if not self._importer.import_copy(plan, task) and not task.is_audit:
                plan.leave_unfinished()
            return None
        except UnreadableStore as error:
            failure = error
        except OSError as error:
            failure = UnreadableStore(reason(error))
        except (MemoryError, RecursionError, OverflowError, sqlite3.DataError):
            # One oversized chat must not stop the others from being read.
            failure = UnreadableStore(f"chat {task.copy.chat_id} holds a record that is too large to be taken in")
        self._attribution.reload()
        return failure
