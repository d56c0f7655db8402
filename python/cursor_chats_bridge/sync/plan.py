"""Working out which chats need reading, from the cheapest evidence first."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field

from ..archive import journal_state, sync_state
from ..archive.attribution import Attribution
from ..archive.connection import Archive
from ..archive.sync_state import COMPARE_ALL, CopyState, LocationState, StoreState
from ..cursor import READER_VERSION
from ..cursor.locate import Location
from ..cursor.stores import Store
from ..errors import UnreadableStore, reason
from ..model import Note, Rank, Survey
from ..text.when import HOUR, SECOND

# A file can change again within one tick of its clock, so a fingerprint this fresh proves nothing.
_TOO_FRESH = 2 * SECOND
_WATCHED_CHATS, _WATCHED_AT_MOST = 10, 50
AUDIT_RECORDS = 2000
# What it costs to open a chat, counted in records.
_CHAT_COST = 25


@dataclass(frozen=True)
class Task:
    """One copy to read."""

    copy: CopyState
    stamp: str | None
    thorough: bool = False
    is_audit: bool = False

    @property
    def is_due(self) -> bool:
        """Whether the archive is known to be behind, as opposed to being checked."""
        return self.stamp != self.copy.stamp or self.copy.reader < READER_VERSION

    @property
    def is_backlog(self) -> bool:
        return self.thorough and self.is_due


@dataclass
class StorePlan:
    store: Store
    state: StoreState
    modified: int
    # To be saved once every task is done.
    fingerprint: str | None
    tasks: list[Task] = field(default_factory=list)
    problems: list[Note] = field(default_factory=list)


@dataclass
class Planner:
    archive: Archive
    attribution: Attribution
    now: int
    full: bool = False
    audit: bool = False

    def plan(self, location: Location, only_stores: Collection[str] | None = None) -> list[StorePlan]:
        """The work to be done in a location. Stores that have vanished from it are forgotten at once."""
        archive, key = self.archive, location.key
        before = sync_state.locations(archive).get(key)
        try:
            stores, problem = location.stores(), None
        except OSError as error:
            stores, problem = None, reason(error)
        known, plans = sync_state.stores_at(archive, key), []
        for store in stores or []:
            state = known.pop(store.key, None)
            if only_stores is None or store.key in only_stores:
                # Generation 0 marks history, and so does a location that has never been listed.
                state = state or StoreState(store.key, key, generation=int(before is not None and not before.problem))
                with closing(store):
                    plans += self._plan_store(store, state)
        for vanished in known if stores is not None else ():
            with archive.transaction():
                sync_state.forget_store(archive, vanished)
        if (found := LocationState(key, location.kind, stores is not None, problem)) != before:
            sync_state.save_location(archive, found)
        return plans

    def _plan_store(self, store: Store, state: StoreState) -> list[StorePlan]:
        fingerprint, modified = store.fingerprint()
        if state.fingerprint == fingerprint and not self.full:
            if not (self.audit and store.stamps_miss_rewrites):
                return []
            return [StorePlan(store, state, modified, fingerprint, self._audits(state, set()), state.notes)]
        plan = StorePlan(store, state, modified, fingerprint if abs(self.now - modified) > _TOO_FRESH else None)
        state.fingerprint = None
        try:
            survey = store.survey()
            with self.archive.transaction():
                self._record(plan, survey)
        except (UnreadableStore, OSError) as error:
            self.attribution.reload()
            sync_state.save_store(self.archive, state)
            plan.fingerprint, plan.problems = None, [Note("UnreadableStore", reason(error))]
            return [plan]
        plan.tasks = self._tasks(plan, survey)
        return [plan]

    def _record(self, plan: StorePlan, survey: Survey) -> None:
        """Stores what a survey found: workspaces, mentions, and copies that came or went."""
        archive, store, state = self.archive, plan.store, plan.state
        known = {copy.chat_id for copy in sync_state.copies_in(archive, store.key)}
        for workspace in survey.workspaces:
            self.attribution.add_workspace(workspace)
        for mention in survey.mentions:
            self.attribution.remember(store.key, Rank.WORKSPACE_DATABASE, mention)
        for chat_id in survey.stamps.keys() - known:
            sync_state.save_copy(
                archive, CopyState(store.key, chat_id, not state.generation, store.last_active(chat_id))
            )
        plan.problems = survey.problems
        if survey.whole:
            sync_state.forget_copies(archive, store.key, known - survey.stamps.keys())
        elif known and not survey.problems:
            plan.problems = [Note("UnreadableStore", "it is empty, or has lost its tables")]
        if any(problem.code == "UnreadableStore" for problem in plan.problems):
            plan.fingerprint = None
        inode = None
        with suppress(OSError):
            inode = str(store.path.stat().st_ino)
        if state.inode != inode:
            sync_state.compare_store_again(archive, store.key)
        state.inode = inode
        state.generation += survey.whole or state.generation > 0
        sync_state.save_store(archive, state)

    def _tasks(self, plan: StorePlan, survey: Survey) -> list[Task]:
        copies = [copy for copy in sync_state.copies_in(self.archive, plan.store.key) if copy.chat_id in survey.stamps]
        watched = self._watched(plan.store.key) if plan.store.stamps_miss_rewrites else set()
        changed, outdated = [], []
        for copy in copies:
            stamp, thorough = survey.stamps[copy.chat_id], self.full or copy.stamp in (None, COMPARE_ALL)
            if (copy.stamp != stamp and not thorough) or (copy.chat_id in watched and copy.stamp):
                changed.append(Task(copy, stamp, thorough or copy.reader < READER_VERSION))
            elif thorough or copy.reader < READER_VERSION:
                outdated.append(Task(copy, stamp, thorough=True))
        # Chats that go on come first, so that a long import does not hold back the live view.
        changed.sort(key=lambda task: task.stamp == task.copy.stamp)
        tasks = changed + outdated
        is_small = sum(copy.size + _CHAT_COST for copy in copies) <= AUDIT_RECORDS
        if plan.store.stamps_miss_rewrites and survey.whole and (self.audit or is_small):
            tasks += self._audits(plan.state, {task.copy.chat_id for task in tasks})
        return tasks

    def _watched(self, store: str) -> set[str]:
        """The chats whose rows may be rewritten with no other sign: recent, unsettled or partly unreadable ones."""
        recent = sync_state.recent_copies(self.archive, store, _WATCHED_AT_MOST)
        copies = recent[:_WATCHED_CHATS] + [copy for copy in recent if copy.recency > self.now - HOUR]
        copies += sync_state.unreadable_copies(self.archive, store, _WATCHED_CHATS)
        return {copy.chat_id for copy in copies}.union(journal_state.chats_with_pending_messages(self.archive))

    def _audits(self, state: StoreState, planned: set[str]) -> list[Task]:
        """A bounded share of the chats that were not compared since the file last changed."""
        tasks, cost = [], 0
        for copy in sync_state.unaudited_copies(self.archive, state.path, state.generation, 200):
            if copy.chat_id not in planned and cost < AUDIT_RECORDS:
                tasks.append(Task(copy, copy.stamp, thorough=True, is_audit=True))
                cost += copy.size + _CHAT_COST
        return tasks
