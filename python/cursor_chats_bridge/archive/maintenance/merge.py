"""Merging one chat of another archive into this one. The caller holds the writer's lock and a transaction."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from ...model import PROSE, Rank
from .. import chat_counts, chats, messages
from ..chats import IMPORTED, ChatRow
from ..connection import Archive
from ..ingest import opening_prompt, rewrites, source_priority
from ..messages import MessageRow
from ..read_stats import ReadStats

# What a chat's source says of it, as opposed to what follows from its messages and mentions.
_SOURCE_COLUMNS = (
    *("rank", "layout", "subtitle", "created", "updated", "changed", "changed_after", "gaps", "oversized", "todos"),
    *("signal", "signal_turn", "run_started", "heartbeat", "needs_user", "plan_is_pending"),
    *("model", "branch", "mode", "context_percent"),
)
_UNFINISHED = ("running", "waiting")


class Entry(NamedTuple):
    """What matching needs to know of a message."""

    id: int
    record: str
    part: str
    kind: str
    state: str
    position: int
    time: int
    sort_time: int
    digest: int


def entries(archive: Archive, chat: int) -> list[Entry]:
    """A chat's messages in order, a cut branch before what replaced it."""
    sql = f"SELECT {', '.join(Entry._fields)} FROM messages WHERE chat = ? ORDER BY position, state = 'current', id"
    return [Entry(*row) for row in archive.rows(sql, chat)]


@contextmanager
def rehearsal(archive: Archive) -> Iterator[None]:
    """A transaction that is rolled back, to learn what a merge would do."""
    with archive.transaction():
        yield
        archive.db.rollback()


class ChatMerge:
    """Adds what the other archive's version of a chat has and ours lacks.

    The version that went further gives the order. What only the other one has is kept as rewound.
    """

    def __init__(
        self,
        archive: Archive,
        chat: ChatRow,
        theirs: list[Entry],
        load: Callable[[Sequence[int]], Iterator[MessageRow]],
    ) -> None:
        """``load`` gives the other archive's messages by their ids, with their content as it is to be stored."""
        self._archive, self._their_chat, self._theirs, self._load = archive, chat, theirs, load
        self._number = chats.number_of(chat.chat_id)
        self._our_chat = chats.by_number(archive, self._number)
        self._ours = entries(archive, self._number)
        # Our message for the id of each of theirs that we have.
        self._twins = _pair(theirs, self._ours)
        self.is_new, self.has_changed = self._our_chat is None, False
        # How many more messages the chat shows than before.
        self.added = 0

    def run(self) -> None:
        ours, theirs = self._our_chat, self._their_chat
        paired = {twin.id for twin in self._twins.values()}
        # An opening prompt that was borrowed from another copy is no part of the order.
        only_ours = [one.id for one in self._ours if one.state == "current" and one.position >= 0]
        only_ours = [row_id for row_id in only_ours if row_id not in paired]
        has_same_ids = not ours or not only_ours or ours.rank == theirs.rank > Rank.MODEL_MESSAGES
        if not ours:
            self._archive.run("INSERT INTO chats (number, chat_id) VALUES (?, ?)", self._number, theirs.chat_id)
        if not ours or self._has_gone_further(ours, bool(only_ours), has_same_ids):
            self._take_their_order(only_ours)
        else:
            self._keep_our_order(ours, has_same_ids)
        if self.has_changed:
            opening_prompt.give_back(self._archive, self._number)
            chat_counts.recount(self._archive, self._number)
            sql = "SELECT count(*) FROM messages WHERE chat = ? AND state != 'superseded'"
            before = sum(entry.state != "superseded" for entry in self._ours)
            self.added = max(self._archive.value(sql, self._number) - before, 0)

    def _has_gone_further(self, ours: ChatRow, lacks_some: bool, has_same_ids: bool) -> bool:
        theirs = self._their_chat
        has_more = any(one.state == "current" and one.id not in self._twins for one in self._theirs)
        if lacks_some:
            stats = ReadStats(understood=1, prompts=theirs.prompts, prose=theirs.prose, missing=theirs.gaps)
            stats.last_time = theirs.last_time
            would_win = source_priority.takes_over(replace(ours, deleted=False), theirs.rank, theirs.updated, stats)
            return has_more and not has_same_ids and would_win
        is_newer = ours.store == IMPORTED and (theirs.updated or 0) > (ours.updated or 0)
        is_richer = ours.rank == Rank.JOURNAL < theirs.rank
        grown = (their.state == our.state == "current" and _extends(their, our) for their, our in self._differing())
        return has_more or is_newer or is_richer or any(grown)

    def _take_their_order(self, only_ours: list[int]) -> None:
        archive, ours, theirs = self._archive, self._our_chat, self._their_chat
        for their, our in self._differing():
            if _extends(our, their):
                continue
            if _has_more(our, their) and ours and ours.rank > Rank.JOURNAL:
                rewrites.keep_earlier(archive, our)
            content = rewrites.with_known_result(their, our)
            messages.rewrite(archive, our.id, content, digest=their.digest, journaled=_journaled(their))
        entered = []
        for entry in self._theirs:
            if twin := self._twins.get(entry.id):
                place = {"state": entry.state, "position": entry.position, "sort_time": entry.sort_time}
                archive.update("messages", "id", twin.id, **place)
        for row in self._lacking():
            row_id = self._insert(row)
            entered += [row_id] if row.state == "current" else []
        for row_id in only_ours:
            archive.update("messages", "id", row_id, state="rewound")
        if only_ours:
            source_priority.hand_over(archive, only_ours, entered)
        is_in_cursor = ours and ours.store != IMPORTED and not ours.deleted and ours.rank > Rank.JOURNAL
        columns = {name: getattr(theirs, name) for name in _SOURCE_COLUMNS}
        archive.update(
            "chats", "number", self._number, **columns, store=IMPORTED, deleted=theirs.deleted and not is_in_cursor
        )
        self.has_changed = True

    def _keep_our_order(self, ours: ChatRow, has_same_ids: bool) -> None:
        for their, our in self._differing():
            if _has_more(their, our):
                version = f"{our.record}~{messages.checksum(f'{their.text} {their.output}')}"
                self._insert(replace(their, record=version, state="unlisted", position=our.position))
        current = [entry for entry in self._ours if entry.state == "current"]
        positions, cut = self._cut_points(current, has_same_ids), []
        for row in self._lacking():
            state = "rewound" if row.state == "current" else row.state
            row_id = self._insert(replace(row, state=state, position=positions[row.id]))
            cut += [row_id] if row.state == "current" else []
        if cut and not has_same_ids:
            source_priority.hand_over(self._archive, cut, [entry.id for entry in current])
        theirs = self._their_chat
        if ours.store == IMPORTED and theirs.deleted and not ours.deleted and theirs.last_time >= ours.last_time:
            self._archive.update("chats", "number", self._number, deleted=True)
            self.has_changed = True

    def _cut_points(self, current: list[Entry], has_same_ids: bool) -> dict[int, int]:
        """For each of their messages, the position in our order at which it branches off."""
        if not has_same_ids:
            times = [entry.sort_time for entry in current]
            return {entry.id: bisect_right(times, entry.time) for entry in self._theirs}
        found, position = {}, 0
        for entry in self._theirs:
            if twin := self._twins.get(entry.id):
                position = max(position, twin.position + (twin.state == "current"))
            found[entry.id] = position
        return found

    def _lacking(self) -> Iterator[MessageRow]:
        return self._load([entry.id for entry in self._theirs if entry.id not in self._twins])

    def _differing(self) -> Iterator[tuple[MessageRow, MessageRow]]:
        """Their version and ours of each message that Cursor may have rewritten on one machine only."""
        twins = ((entry, self._twins[entry.id]) for entry in self._theirs if entry.id in self._twins)
        ids = [entry.id for entry, twin in twins if entry.digest != twin.digest and entry.state != "superseded"]
        return ((their, messages.by_id(self._archive, self._twins[their.id].id)) for their in self._load(ids))

    def _insert(self, row: MessageRow) -> int:
        """Stores a message as history, unless it is an earlier version that we have too. Returns its id."""
        original, is_version, _ = row.record.rpartition("~")
        sql = """SELECT id FROM messages WHERE chat = ?1 AND (record = ?2 OR record BETWEEN ?2 || '~' AND ?2 || '~~')
                 AND text = ?3 AND output IS ?4"""
        if is_version and (found := self._archive.value(sql, self._number, original, row.text, row.output)):
            return int(found)
        place = replace(row.placement, chat=self._number, revision=0, pending_since=None, journaled=_journaled(row))
        taken = "SELECT 1 FROM messages WHERE chat = ? AND record = ? AND part = ?"
        while not self.is_new and self._archive.value(taken, self._number, place.record, place.part):
            place.part += "+"
        self.has_changed = True
        return messages.insert(self._archive, [(place, row)])[0]


def _pair(theirs: list[Entry], ours: list[Entry]) -> dict[int, Entry]:
    """Our message for each of theirs. Readers differ in how they number a record's parts, so kind says more."""
    free: dict[str, list[Entry]] = {}
    for entry in ours:
        free.setdefault(entry.record, []).append(entry)
    twins: dict[int, Entry] = {}
    for same_kind, same_part in [(True, True), (True, False), (False, True)]:
        for their in theirs:
            for our in free.get(their.record, ()) if their.id not in twins else ():
                if (our.kind == their.kind or not same_kind) and (our.part == their.part or not same_part):
                    twins[their.id] = our
                    free[their.record].remove(our)
                    break
    return twins


def _has_more(one: MessageRow, other: MessageRow) -> bool:
    """Whether one version of a message says something that the other does not."""
    has_finished = other.status in _UNFINISHED and one.status not in _UNFINISHED
    if one.kind == "tool":
        return has_finished or rewrites.loses_text(one, other)
    return source_priority.comparable(one.text) not in source_priority.comparable(other.text)


def _extends(one: MessageRow, other: MessageRow) -> bool:
    return _has_more(one, other) and not _has_more(other, one)


def _journaled(row: MessageRow) -> int:
    """The mark of a message that the journal need not have."""
    return messages.checksum(row.text) if row.kind in PROSE else 0
