"""Reading one copy of a chat from its store, and saving it in the archive."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..archive import chats, sync_state
from ..archive.connection import Archive
from ..archive.ingest import write
from ..archive.ingest.attribution import Attribution
from ..archive.ingest.reconcile import ReadContext
from ..archive.messages import MessageRow
from ..archive.sync_state import CopyState
from ..cursor import READER_VERSION
from ..home import log
from ..home.settings import Settings
from ..model import ChatCopy, Note, Rank
from ..text.when import SECOND
from . import screening
from .plan import StorePlan, Task

if TYPE_CHECKING:
    from .read_ahead import ReadAhead

# In chats.
READ_AHEAD_FROM = 150


@dataclass
class CopyImporter:
    """Carries out the tasks of one sync, and counts what they bring."""

    archive: Archive
    attribution: Attribution
    settings: Settings
    now: int
    new_by_chat: Counter[str] = field(default_factory=Counter)
    updated_messages: int = 0
    # Whether copies that this sync has already looked at have become worth another look.
    needs_second_pass: bool = False
    _ahead: ReadAhead | None = None
    _started: float = field(default_factory=time.monotonic)

    @contextmanager
    def reading_ahead(self, plan: StorePlan) -> Iterator[None]:
        """Has helper processes read a store's backlog, where that is long enough to repay their start."""
        backlog = [task.copy.chat_id for task in plan.tasks if task.is_backlog]
        if len(backlog) < READ_AHEAD_FROM or (os.cpu_count() or 1) < 2:
            yield
            return
        # Imported only here, since starting up is most of a quiet sync.
        from .read_ahead import ReadAhead

        self._ahead = ReadAhead(plan.store, backlog, self.settings.redact)
        try:
            yield
        finally:
            self._ahead.close()
            self._ahead = None

    def import_copy(self, plan: StorePlan, task: Task) -> bool:
        """Saves the copy's messages together with the progress. Returns False if it has gone or must wait."""
        store, before = plan.store, task.copy
        may_read_tail = not (task.thorough or before.has_late_gap) and before.verdict == "read"
        start = write.tail_start(self.archive, store.key, before.chat_id) if may_read_tail else None
        tail = store.read_tail(before.chat_id, start.record, start.model) if start else None
        copy = tail or (self._ahead and self._ahead.take(before.chat_id)) or store.read(before.chat_id)
        if not copy or screening.must_wait(self.archive, self.attribution, store, copy, self.now, task.thorough):
            return False
        if self._may_be_ahead_of_editor(store.key, copy):
            return False
        with self.archive.savepoint():
            self._save(plan, task, copy, self._read_context(plan, task, start if tail else None))
        return True

    def _may_be_ahead_of_editor(self, store: str, copy: ChatCopy) -> bool:
        """Whether a transcript was written during this sync. The next one may find its messages in a richer store."""
        elapsed = (time.monotonic() - self._started + 1) * SECOND
        if copy.rank != Rank.TRANSCRIPT or not self.now < (copy.updated or 0) <= self.now + elapsed:
            return False
        chat = chats.by_id(self.archive, copy.about.chat_id)
        return not chat or chat.store != store

    def _read_context(self, plan: StorePlan, task: Task, tail_start: MessageRow | None) -> ReadContext:
        meta, before = self.archive.meta, task.copy
        reread = before.reader < READER_VERSION and before.stamp is not None
        is_history = before.history or (reread and task.stamp == before.stamp)
        return ReadContext(
            now=self.now,
            revision=max(meta.revision + 1, self.now),
            redact=self.settings.redact,
            history_until=meta.first_sync if is_history else None,
            file_time=plan.modified,
            thorough=task.thorough,
            reread=reread,
            reader_version=READER_VERSION,
            read_up_to=before.recency if before.reader == READER_VERSION else 0,
            tail_start=tail_start,
        )

    def _save(self, plan: StorePlan, task: Task, copy: ChatCopy, reading: ReadContext) -> None:
        before = task.copy
        saved = write.save(self.archive, self.attribution, plan.store.key, copy, reading)
        after = replace(before, stamp=task.stamp, reader=max(before.reader, READER_VERSION))
        if not saved:
            after = replace(after, verdict="excluded", history=True, size=0)
        else:
            after = self._progress(after, copy, saved, reading)
            after = replace(after, audited=plan.state.generation) if task.thorough else after
            if saved.added or saved.updated:
                self.archive.meta.revision = reading.revision
            self.new_by_chat[before.chat_id] += saved.added
            self.updated_messages += saved.updated
            if saved.needs_other_copies and len(sync_state.copies_of(self.archive, before.chat_id)) > 1:
                sync_state.compare_chat_again(self.archive, before.chat_id)
                self.needs_second_pass = True
        if after.unreadable > before.unreadable:
            detail = f"{after.unreadable} in chat {after.chat_id} of {after.store}"
            log.error(self.archive.home, Note("UnreadableRecords", detail))
        if after != before:
            sync_state.save_progress(self.archive, before, after)

    def _progress(self, state: CopyState, copy: ChatCopy, saved: write.Saved, reading: ReadContext) -> CopyState:
        stats, is_tail = saved.stats, reading.tail_start is not None
        seen = self.now if (saved.added or saved.updated) and reading.history_until is None else 0
        return replace(
            state,
            verdict=saved.verdict,
            size=state.size + saved.added if is_tail else stats.records,
            unreadable=stats.bad_rows(copy) + (state.unreadable if is_tail else 0),
            has_late_gap=bool(stats.gaps) and (is_tail or stats.since_last_gap < 3 * write.TAIL_MESSAGES),
            recency=min(max(state.recency, copy.updated or 0, stats.last_time, seen), self.now),
            history=bool(state.history) and saved.verdict in ("misread", "silent"),
        )
