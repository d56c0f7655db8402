"""Planning which chats a sync reads, with the cheapest checks first."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..archive import chats, sync_state
from ..archive.connection import Archive
from ..archive.ingest.attribution import Attribution
from ..archive.journal import journal_state
from ..archive.sync_state import COMPARE_ALL, CopyState, LocationState, StoreState
from ..cursor import READER_VERSION
from ..cursor.locate import SearchPath
from ..cursor.stores import Store, transcript
from ..errors import UnreadableStore, reason
from ..model import Changes, Note, Rank, Survey
from ..text.when import HOUR, SECOND
from .turn_state import LEFT_BEHIND

# A file can change twice within one tick of its clock, so a fingerprint this recent is not saved.
_TOO_FRESH = 2 * SECOND
# A store with no more chats than this is surveyed whole at every sync.
FEW_CHATS = 100
# Numbers of chats.
_MOST_RECENT, _RECENT, _AT_MOST, _ROTATING_CHATS = 2, 10, 50, 25
AUDIT_RECORDS = 2000
# What it costs to open a chat, counted in records.
_CHAT_COST = 25
# Begins the fingerprint of a store of which only some chats were checked. Only a wait's quick look may then skip it.
_IN_PART = "in part "


class Task(NamedTuple):
    """One copy to read."""

    copy: CopyState
    stamp: str | None
    thorough: bool = False
    is_audit: bool = False

    @property
    def is_due(self) -> bool:
        """Whether the copy is known to have changed. Otherwise it is only being checked."""
        return self.stamp != self.copy.stamp or self.copy.reader < READER_VERSION

    @property
    def is_backlog(self) -> bool:
        return self.thorough and self.is_due


@dataclass
class StorePlan:
    store: Store
    state: StoreState
    modified: int
    # These two are saved once every task is done.
    fingerprint: str | None
    bookmark: str | None = None
    tasks: list[Task] = field(default_factory=list)
    problems: list[Note] = field(default_factory=list)

    def leave_unfinished(self, problems: list[Note] | None = None) -> None:
        """Has the next sync survey the whole store again."""
        self.fingerprint = self.bookmark = None
        self.problems = problems or self.problems


@dataclass
class Planner:
    archive: Archive
    attribution: Attribution
    now: int
    full: bool = False
    audit: bool = False
    focus: Collection[str] = ()
    only_focus: bool = False

    def plan(self, location: SearchPath) -> list[StorePlan]:
        """The work to be done in a location. Stores that have vanished from it are forgotten at once."""
        if self.only_focus:
            return self._plan_focus(location)
        archive, key = self.archive, location.key
        before, known = sync_state.locations(archive).get(key), sync_state.stores_at(archive, key)
        if skipped := self._chats_to_skip(location, known):
            known = {path: state for path, state in known.items() if transcript.owner(path) not in skipped}
        try:
            stores, problem = location.stores(skipped), None
        except OSError as error:
            stores, problem = None, reason(error)
        # Generation 0 marks history, and so does a location that has never been listed.
        generation, plans = int(before is not None and not before.problem), []
        for store in stores or []:
            state = known.pop(store.key, None) or StoreState(store.key, key, generation=generation)
            with closing(store):
                plans += self._plan_store(store, state)
        for vanished in known if stores is not None else ():
            with archive.transaction():
                sync_state.forget_store(archive, vanished)
        if (after := LocationState(key, location.kind, stores is not None, problem)) != before:
            sync_state.save_location(archive, after)
        return plans

    def _plan_focus(self, location: SearchPath) -> list[StorePlan]:
        """The work in the stores that hold the chats asked about. It lists no folder, unless one of them is gone."""
        plans = []
        for state in sync_state.stores_holding(self.archive, location.key, self.focus):
            if not (store := location.store(state.path)):
                return replace(self, only_focus=False).plan(location)
            with closing(store):
                plans += self._plan_store(store, state)
        return plans

    def _chats_to_skip(self, location: SearchPath, known: dict[str, StoreState]) -> set[str]:
        """The idle chats whose transcripts a question leaves to the poller. The editor holds them, and more fully."""
        if location.kind != "transcripts" or self.full or self.audit or len(known) <= FEW_CHATS:
            return set()
        archive, since = self.archive, self.now - LEFT_BEHIND
        # A subagent's transcript lies in its parent's folder, and may be its only copy.
        wanted = [chat.chat_id for chat in chats.touched_since(archive, since) if chat.is_subagent] + [*self.focus]
        stores = sync_state.stores_holding(archive, location.key, wanted)
        stores += [state for state in known.values() if state.fingerprint is None]
        idle = sync_state.idle_editor_chats(archive, since)
        return idle.difference((transcript.owner(state.path) for state in stores), self.focus)

    def _plan_store(self, store: Store, state: StoreState) -> list[StorePlan]:
        fingerprint, modified = store.fingerprint()
        if self.only_focus and state.fingerprint in (fingerprint, _IN_PART + fingerprint):
            return []
        if state.fingerprint == fingerprint and not self.full:
            audits = self._audits_of_unchanged(state) if store.stamps_miss_rewrites else []
            return (
                [StorePlan(store, state, modified, fingerprint, state.bookmark, audits, state.notes)] if audits else []
            )
        plan = StorePlan(store, state, modified, fingerprint if abs(self.now - modified) > _TOO_FRESH else None)
        bookmark, state.fingerprint, state.bookmark = state.bookmark, None, None
        try:
            # Made first, so that what is written during the survey is past it.
            plan.bookmark = store.bookmark()
            changes = store.changes_since(bookmark) if bookmark and state.inode == _inode(store) else None
            if changes:
                # A record's row can come before its place in the order, which is then written in place.
                sync_state.mark_recent(self.archive, store.key, changes.grown, self.now)
            if changes and not (self.full or self.audit or self._has_few_chats(store)):
                self._plan_quickly(plan, changes)
            else:
                self._plan_wholly(plan)
        except (UnreadableStore, OSError) as error:
            self.attribution.reload()
            sync_state.save_store(self.archive, state)
            plan.tasks = []
            plan.leave_unfinished([Note("UnreadableStore", reason(error))])
        return [plan]

    def _has_few_chats(self, store: Store) -> bool:
        return len(sync_state.chat_ids_in(self.archive, store.key, limit=FEW_CHATS + 1)) <= FEW_CHATS

    def _plan_wholly(self, plan: StorePlan) -> None:
        """Checks the stamp of every chat."""
        archive, store, survey = self.archive, plan.store, plan.store.survey()
        self._record(plan, survey, set(sync_state.chat_ids_in(archive, store.key)))
        copies = sync_state.copies_in(archive, store.key)
        if not store.stamps_miss_rewrites:
            plan.tasks = self._tasks(copies, survey, set())
            return
        recent = [copy for copy in copies if copy.size]
        watched = recent[:_RECENT] + [copy for copy in recent[:_AT_MOST] if copy.recency > self.now - HOUR]
        watched += [copy for copy in copies if copy.unreadable][:_RECENT]
        plan.tasks = self._tasks(copies, survey, self._unfinished_chats().union(copy.chat_id for copy in watched))
        is_small = sum(copy.size + _CHAT_COST for copy in copies) <= AUDIT_RECORDS
        if survey.whole and (self.audit or is_small):
            plan.tasks += self._audits(plan.state, {task.copy.chat_id for task in plan.tasks})

    def _plan_quickly(self, plan: StorePlan, changes: Changes) -> None:
        """Checks the chats that have grown, the recent ones, and the next few of the others in rotation."""
        archive, state = self.archive, plan.state
        recent = [copy.chat_id for copy in sync_state.recent_copies(archive, state.path, _RECENT)]
        watched = self._unfinished_chats().union(recent[:_MOST_RECENT])
        rotating = sync_state.chat_ids_in(archive, state.path, state.checked_up_to, _ROTATING_CHATS)
        state.checked_up_to = rotating[-1] if len(rotating) == _ROTATING_CHATS else ""
        ids = watched.union(changes.chat_ids, recent, rotating, chats.latest_unfinished(archive, _RECENT))
        if changes.all_chat_ids is not None:
            ids |= set(sync_state.chat_ids_in(archive, state.path)).symmetric_difference(changes.all_chat_ids)
        survey = plan.store.survey_of(ids)
        self._record(plan, survey, {copy.chat_id for copy in sync_state.copies_in(archive, state.path, ids)})
        plan.tasks = self._tasks(sync_state.copies_in(archive, state.path, survey.stamps), survey, watched)
        plan.fingerprint = plan.fingerprint and _IN_PART + plan.fingerprint

    def _record(self, plan: StorePlan, survey: Survey, known: set[str]) -> None:
        """Stores what a survey found: workspaces, mentions, and the copies that came or, of the known ones, went."""
        archive, store, state = self.archive, plan.store, plan.state
        with archive.transaction():
            for workspace in survey.workspaces:
                self.attribution.add_workspace(workspace)
            for mention in survey.mentions:
                self.attribution.remember(store.key, Rank.WORKSPACE_DATABASE, mention)
            for chat_id in survey.stamps.keys() - known:
                copy = CopyState(store.key, chat_id, history=not state.generation, recency=store.last_active(chat_id))
                sync_state.save_copy(archive, copy)
            plan.problems = survey.problems
            if survey.whole:
                sync_state.forget_copies(archive, store.key, known - survey.stamps.keys())
            elif known and not survey.problems:
                plan.problems = [Note("UnreadableStore", "it is empty, or has lost its tables")]
            if any(problem.code == "UnreadableStore" for problem in plan.problems):
                plan.leave_unfinished()
            plan.bookmark = plan.bookmark if survey.whole else None
            if state.inode != (inode := _inode(store)):
                sync_state.compare_store_again(archive, store.key)
            state.inode, state.cloud_agents = inode, store.cloud_agent_count()
            state.generation += survey.whole or state.generation > 0
            sync_state.save_store(archive, state)

    def _tasks(self, copies: list[CopyState], survey: Survey, watched: set[str]) -> list[Task]:
        """A task for each copy that has changed, is watched or is outdated."""
        changed, outdated = [], []
        for copy in (copy for copy in copies if copy.chat_id in survey.stamps):
            stamp, thorough = survey.stamps[copy.chat_id], self.full or copy.stamp in (None, COMPARE_ALL)
            if (copy.stamp != stamp and not thorough) or (copy.chat_id in watched and copy.stamp):
                changed.append(Task(copy, stamp, thorough or copy.reader < READER_VERSION))
            elif thorough or copy.reader < READER_VERSION:
                outdated.append(Task(copy, stamp, thorough=True))
        # Chats that go on come first, so that a long import does not hold back the live view.
        return sorted(changed, key=lambda task: task.stamp == task.copy.stamp) + outdated

    def _unfinished_chats(self) -> set[str]:
        """The ids of the running chats, whose rows can change while their stamps do not, and of those asked about."""
        touched = chats.touched_since(self.archive, self.now - LEFT_BEHIND)
        running = [chat for chat in touched if chat.signal == "working" or chat.needs_user]
        running += [chat for chat in touched if not chat.signal and chat.last_time > self.now - HOUR]
        ids = {chat.chat_id for chat in running[-_AT_MOST:]}
        return ids.union(self.focus, journal_state.chats_with_pending_messages(self.archive))

    def _audits_of_unchanged(self, state: StoreState) -> list[Task]:
        if self.audit:
            return self._audits(state, set())
        asked_about = sync_state.copies_in(self.archive, state.path, self.focus)
        return [Task(copy, copy.stamp, is_audit=True) for copy in asked_about if copy.audited < state.generation]

    def _audits(self, state: StoreState, planned: set[str]) -> list[Task]:
        """A bounded share of the chats that were not compared since the file last changed."""
        tasks, cost = [], 0
        for copy in sync_state.unaudited_copies(self.archive, state.path, state.generation, 200):
            if copy.chat_id not in planned and cost < AUDIT_RECORDS:
                tasks.append(Task(copy, copy.stamp, thorough=True, is_audit=True))
                cost += copy.size + _CHAT_COST
        return tasks


def _inode(store: Store) -> str | None:
    """The identity of the store's file, which changes when Cursor swaps in a backup."""
    with suppress(OSError):
        return str(store.path.stat().st_ino)
    return None
