"""Working out which chats need reading, from the cheapest evidence first."""

from __future__ import annotations

import json
from contextlib import closing, suppress
from dataclasses import dataclass, field

from ..archive.connection import Archive, Row
from ..archive.places import Places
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
_COMPARE_ALL = "compare all"


@dataclass(frozen=True)
class Task:
    chat_id: str
    stamp: str | None
    copy: Row
    thorough: bool = False
    is_audit: bool = False

    @property
    def is_first_read(self) -> bool:
        return self.copy["stamp"] is None

    @property
    def is_backlog(self) -> bool:
        return self.thorough and self.is_due

    @property
    def is_due(self) -> bool:
        """Whether the archive is known to be behind, as opposed to being checked."""
        return bool(self.stamp != self.copy["stamp"] or self.copy["reader"] < READER_VERSION)


@dataclass
class StorePlan:
    store: Store
    # To be saved once every task is done.
    fingerprint: str | None
    modified: int
    generation: int = 0
    tasks: list[Task] = field(default_factory=list)
    problems: list[Note] = field(default_factory=list)


@dataclass
class Planner:
    archive: Archive
    places: Places
    now: int
    full: bool = False
    audit: bool = False

    def plan(self, location: Location) -> list[StorePlan]:
        key = location.key
        before = self.archive.row("SELECT * FROM locations WHERE path = ?", key)
        try:
            stores, problem = location.stores(), None
        except OSError as error:
            stores, problem = None, reason(error)
        known = {row["path"]: row for row in self.archive.rows("SELECT * FROM stores WHERE location = ?", key)}
        plans = []
        for store in stores or []:
            with closing(store):
                row = known.pop(store.key, None)
                # What could not be read on the first visit is still history on the next.
                is_history = not row["generation"] if row else not before or bool(before["problem"])
                plans += self._plan_store(store, key, row, is_history)
        for vanished in known if stores is not None else ():
            with self.archive.transaction():
                self._forget(vanished, list(self._copies(vanished)))
                self.archive.run("DELETE FROM stores WHERE path = ?", vanished)
        found = (key, location.kind, stores is not None, problem)
        if not before or tuple(before) != found:
            self.archive.run("INSERT OR REPLACE INTO locations VALUES (?, ?, ?, ?)", *found)
        return plans

    def _plan_store(self, store: Store, location: str, row: Row | None, is_history: bool) -> list[StorePlan]:
        fingerprint, modified = store.fingerprint()
        trusted = fingerprint if abs(self.now - modified) > _TOO_FRESH else None
        plan = StorePlan(store, trusted, modified, row["generation"] if row else 0)
        if row and row["fingerprint"] == fingerprint and not self.full:
            plan.fingerprint, plan.problems = fingerprint, [Note(*note) for note in json.loads(row["problems"])]
            plan.tasks = self._audits(plan, set()) if self.audit and store.stamps_miss_rewrites else []
            return [plan] if plan.tasks else []
        if not row:
            # Generation 0 is kept for a store whose history has yet to be listed.
            plan.generation = int(not is_history)
            sql = "INSERT OR REPLACE INTO stores (path, location, generation) VALUES (?, ?, ?)"
            self.archive.run(sql, plan.store.key, location, plan.generation)
        try:
            survey = store.survey()
            with self.archive.transaction():
                self._record(plan, survey, row, is_history)
        except (UnreadableStore, OSError) as error:
            self.places.reload()
            plan.fingerprint, plan.problems = None, [Note("UnreadableStore", reason(error))]
            return [plan]
        plan.tasks = self._tasks(plan, survey)
        return [plan]

    def _record(self, plan: StorePlan, survey: Survey, row: Row | None, is_history: bool) -> None:
        archive, copies = self.archive, self._copies(plan.store.key)
        for workspace in survey.workspaces:
            self.places.add_workspace(workspace)
        for mention in survey.mentions:
            self.places.remember(plan.store.key, Rank.WORKSPACE_DATABASE, mention)
        for chat_id in survey.stamps.keys() - copies.keys():
            sql = "INSERT INTO copies (store, chat_id, history, recency) VALUES (?, ?, ?, ?)"
            archive.run(sql, plan.store.key, chat_id, is_history, plan.store.last_active(chat_id))
        plan.problems = survey.problems
        if survey.whole:
            self._forget(plan.store.key, list(copies.keys() - survey.stamps.keys()))
        elif copies and not survey.problems:
            plan.problems = [Note("UnreadableStore", "it is empty, or has lost its tables")]
        if any(problem.code == "UnreadableStore" for problem in plan.problems):
            plan.fingerprint = None
        inode = None
        with suppress(OSError):
            inode = str(plan.store.path.stat().st_ino)
        if row and row["inode"] != inode:
            archive.run(
                "UPDATE copies SET stamp = ? WHERE store = ? AND stamp IS NOT NULL", _COMPARE_ALL, plan.store.key
            )
        plan.generation += survey.whole or plan.generation > 0
        archive.update("stores", "path", plan.store.key, inode=inode, generation=plan.generation, fingerprint=None)

    def _forget(self, store: str, chat_ids: list[str]) -> None:
        """The chats are kept and labelled. Any other copy of them gets the chance to take over."""
        for chat_id in chat_ids:
            self.archive.run("DELETE FROM copies WHERE store = ? AND chat_id = ?", store, chat_id)
            if self.archive.run("UPDATE chats SET deleted = 1 WHERE chat_id = ? AND store = ?", chat_id, store):
                self.archive.run(
                    "UPDATE copies SET stamp = ? WHERE chat_id = ? AND stamp IS NOT NULL", _COMPARE_ALL, chat_id
                )
                sql = "UPDATE stores SET fingerprint = NULL WHERE path IN (SELECT store FROM copies WHERE chat_id = ?)"
                self.archive.run(sql, chat_id)

    def _copies(self, store: str) -> dict[str, Row]:
        """Newest first."""
        rows = self.archive.rows("SELECT * FROM copies WHERE store = ? ORDER BY recency DESC, chat_id", store)
        return {row["chat_id"]: row for row in rows}

    def _tasks(self, plan: StorePlan, survey: Survey) -> list[Task]:
        copies = [copy for copy in self._copies(plan.store.key).values() if copy["chat_id"] in survey.stamps]
        watched = self._watched(copies) if plan.store.stamps_miss_rewrites else set()
        changed, outdated = [], []
        for copy in copies:
            stamp, thorough = survey.stamps[copy["chat_id"]], self.full or copy["stamp"] in (None, _COMPARE_ALL)
            if (copy["stamp"] != stamp and not thorough) or (copy["chat_id"] in watched and copy["stamp"]):
                changed.append(Task(copy["chat_id"], stamp, copy, thorough))
            elif thorough or copy["reader"] < READER_VERSION:
                outdated.append(Task(copy["chat_id"], stamp, copy, True))
        # Chats that go on come first, so that a long import does not hold back the live view.
        changed.sort(key=lambda task: task.stamp == task.copy["stamp"])
        tasks = changed + outdated
        is_small = sum(copy["size"] + _CHAT_COST for copy in copies) <= AUDIT_RECORDS
        if plan.store.stamps_miss_rewrites and survey.whole and (self.audit or is_small):
            tasks += self._audits(plan, {task.chat_id for task in tasks})
        return tasks

    def _watched(self, copies: list[Row]) -> set[str]:
        """Chats whose rows may be rewritten with no other sign: recent, unsettled or partly unreadable ones."""
        sql = "SELECT chat_id FROM chats WHERE number IN (SELECT chat FROM messages WHERE waiting IS NOT NULL)"
        watched = {row["chat_id"] for row in self.archive.rows(sql)}
        with_rows = [copy for copy in copies if copy["size"]]
        watched.update(copy["chat_id"] for copy in with_rows[:_WATCHED_CHATS])
        watched.update(copy["chat_id"] for copy in with_rows[:_WATCHED_AT_MOST] if copy["recency"] > self.now - HOUR)
        return watched.union([copy["chat_id"] for copy in copies if copy["unreadable"]][:_WATCHED_CHATS])

    def _audits(self, plan: StorePlan, planned: set[str]) -> list[Task]:
        """A bounded share of the chats not compared since the file last changed, the longest unchecked first."""
        sql = """SELECT * FROM copies WHERE store = ? AND audited < ? AND stamp IS NOT NULL AND size > 0
                 ORDER BY audited, recency DESC LIMIT 200"""
        tasks, cost = [], 0
        for copy in self.archive.rows(sql, plan.store.key, plan.generation):
            if copy["chat_id"] not in planned and cost < AUDIT_RECORDS:
                tasks.append(Task(copy["chat_id"], copy["stamp"], copy, thorough=True, is_audit=True))
                cost += copy["size"] + _CHAT_COST
        return tasks
