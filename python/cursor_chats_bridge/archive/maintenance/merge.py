"""Merging one chat of another archive into this one, as one more copy of it. The caller holds a transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import groupby
from typing import NamedTuple

from ...model import PROSE, ChatCopy, Mention, Message, Rank, Record
from ...text import when
from .. import chat_counts, chats, content, messages
from ..chats import IMPORTED, ChatRow
from ..connection import Archive
from ..content import PreparedMessage
from ..ingest import rewrites, write
from ..ingest.alignment import comparable
from ..ingest.attribution import Attribution
from ..ingest.chat_secrets import ChatSecrets
from ..ingest.reconcile import ALL_HISTORY, ReadContext
from ..ingest.stored_items import current_rows
from ..messages import MessageRow

# Gives the other archive's messages by their ids, with their content as it is to be stored.
Loader = Callable[[Sequence[int]], Iterator[MessageRow]]

_COPY_FIELDS = {field.name for field in fields(ChatCopy)} & {field.name for field in fields(ChatRow)}
# What a sync observes as it reads a chat, which the same messages cannot show again.
_OBSERVED = ("updated", "changed", "changed_after", "signal_turn", "gaps", "oversized", "holes")


class Entry(NamedTuple):
    id: int
    record: str
    part: str
    state: str
    position: int
    time: int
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
    """Saves their current messages like any copy, and then keeps as rewound whatever else only they have."""

    def __init__(self, archive: Archive, chat: ChatRow, theirs: list[Entry], load: Loader) -> None:
        self._archive, self._their_chat, self._theirs, self._load = archive, chat, theirs, load
        self._number = chats.number_of(chat.chat_id)
        self._our_chat = chats.by_number(archive, self._number)
        self._secrets = ChatSecrets(archive, chat.chat_id)
        self.is_new, self.has_changed = self._our_chat is None, False
        # How many more messages the chat shows than before.
        self.added = 0

    def run(self, attribution: Attribution) -> None:
        archive, theirs, before = self._archive, self._their_chat, entries(self._archive, self._number)
        if self.is_new:
            self._copy_whole_chat()
        else:
            reading = ReadContext(now=when.now(), revision=0, redact=True, history_until=ALL_HISTORY)
            write.merge_copy(archive, attribution, IMPORTED, self._as_copy(), reading)
            self._keep_the_rest()
        self._take_observed_columns()
        after = entries(archive, self._number)
        if after != before:
            chat_counts.recount(archive, self._number)
        self.has_changed = after != before or chats.by_id(archive, theirs.chat_id) != self._our_chat
        self.added = max(_count_shown(after) - _count_shown(before), 0)

    def _copy_whole_chat(self) -> None:
        # Their name may be unmasked. Ours is made from the mentions and the messages.
        self._archive.put("chats", replace(self._their_chat, store=IMPORTED, name="", opening_line=""))
        for row in self._load([entry.id for entry in self._theirs]):
            self._insert(row)

    def _as_copy(self) -> ChatCopy:
        chat = self._their_chat
        described = {name: getattr(chat, name) for name in _COPY_FIELDS}
        described |= {"rank": Rank(chat.rank), "todos": content.decode_todos(chat.todos)}
        # A chat goes on after its time of update, and of two archives the one that saw more is the later.
        described["updated"] = max(chat.updated or 0, chat.last_time)
        return ChatCopy(Mention(chat.chat_id), records=self._records, **described)

    def _records(self, known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
        current = self._load([entry.id for entry in self._theirs if entry.state == "current"])
        for record, group in groupby(current, lambda row: row.record):
            first, *others = group
            parts: list[Message] = [PreparedMessage.of(row, row.part) for row in (first, *others)]
            yield Record(
                record, first.digest, first.time, parts, inherited=first.inherited, time_is_estimated=first.estimated
            )

    def _keep_the_rest(self) -> None:
        ours = {(entry.record, entry.part): entry for entry in entries(self._archive, self._number)}
        twins = {entry.id: ours[key] for entry in self._theirs if (key := (entry.record, entry.part)) in ours}
        prose = {comparable(row.text) for row in current_rows(self._archive, self._number)}
        # Under the ids of another kind of store, their messages may well be ours. Only prose can be told apart then.
        has_other_ids = not any(entry.state == "current" and entry.id in twins for entry in self._theirs)
        position = 0
        for entry in self._theirs:
            if twin := twins.get(entry.id):
                position = max(position, twin.position + (twin.state == "current"))
            if entry.state == "superseded" or (twin and twin.digest == entry.digest):
                continue
            row = replace(next(self._load([entry.id])), position=twin.position if twin else position)
            if twin:
                if rewrites.loses_text(row, messages.by_id(self._archive, twin.id)):
                    self._keep_version(row, row.record)
            elif "~" in row.record:
                self._keep_version(row, row.record.rpartition("~")[0])
            elif row.state != "current":
                self._insert(row)
            elif not has_other_ids or (row.kind in PROSE and comparable(row.text) not in prose):
                self._insert(replace(row, state="rewound"))

    def _keep_version(self, row: MessageRow, record: str) -> None:
        """Stores a version of one of a record's messages, unless we have it."""
        held = messages.where(self._archive, "chat = ? AND record = ?", self._number, record)
        held += rewrites.versions(self._archive, self._number, record)
        if not any(rewrites.is_same_version(row, version) for version in held):
            self._insert(replace(row, record=rewrites.version_id(self._archive, record), state="unlisted"))

    def _take_observed_columns(self) -> None:
        """Takes their record of deletion and of gaps, if their copy is now the source."""
        ours, theirs, merged = self._our_chat, self._their_chat, chats.by_number(self._archive, self._number)
        if merged and merged.store == IMPORTED and (not ours or ours.last_time <= theirs.last_time):
            is_in_cursor = ours and ours.store != IMPORTED and not ours.deleted and ours.rank > Rank.JOURNAL
            was_deleted = theirs.deleted or bool(ours and ours.deleted and ours.last_time == theirs.last_time)
            columns = {name: getattr(theirs, name) for name in _OBSERVED}
            self._archive.update("chats", "number", self._number, **columns, deleted=was_deleted and not is_in_cursor)

    def _insert(self, row: MessageRow) -> None:
        """Stores a message as history."""
        (masked,) = self._secrets.masked([row])
        place = replace(row.placement, revision=0, pending_since=None, journaled=messages.checksum(masked.text))
        messages.insert(self._archive, [(place, masked)])


def _count_shown(rows: list[Entry]) -> int:
    return sum(entry.state != "superseded" for entry in rows)
