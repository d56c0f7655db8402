"""Tombstones: the ids and times of erased messages, kept so that they are not imported again."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..model import ChatCopy, Rank, Record
from ..text.when import CLOCK_TOLERANCE, MINUTE
from .chats import ChatRow, number_of
from .connection import Archive, columns_of


@dataclass(frozen=True)
class Tombstone:
    chat_id: str
    # The rank and the store of the copy whose ids ``records`` lists, as JSON.
    source: str
    records: str
    # The time of the latest erased message.
    through: int
    erased_at: int | None
    reader: int

    @property
    def record_ids(self) -> set[str]:
        return set(json.loads(self.records))

    def covers(self, other: Tombstone) -> bool:
        return self.through >= other.through and self.record_ids >= other.record_ids


def exists(archive: Archive, chat_id: str) -> bool:
    return bool(archive.value("SELECT 1 FROM erased WHERE chat_id = ?", chat_id))


def find(archive: Archive, chat_id: str) -> Tombstone | None:
    rows = archive.rows(f"SELECT {columns_of(Tombstone)} FROM erased WHERE chat_id = ?", chat_id)
    return Tombstone(*rows[0]) if rows else None


def leave(archive: Archive, chat: ChatRow, now: int) -> None:
    """Records a chat's messages as erased."""
    rows = archive.rows("SELECT record, time, estimated FROM messages WHERE chat = ?", chat.number)
    earlier = find(archive, chat.chat_id)
    records = sorted({record for record, _, _ in rows}.union(json.loads(earlier.records) if earlier else ()))
    times = [max(time, now) if estimated else time for _, time, estimated in rows]
    through = max(earlier.through if earlier else 0, *times or [now])
    source = f"{chat.rank} {chat.store}"
    archive.put(
        "erased", Tombstone(chat.chat_id, source, json.dumps(records), through, now, archive.meta.reader_version)
    )


def take_over(archive: Archive, source: Archive) -> list[str]:
    """Adds another archive's tombstones. Returns the ids of the chats that get none, since we hold their messages."""
    stored_here = []
    for chat_id in source.column("SELECT chat_id FROM erased"):
        ours, theirs = find(archive, chat_id), find(source, chat_id)
        if not theirs or (ours and ours.covers(theirs)):
            continue
        if archive.value("SELECT 1 FROM messages WHERE chat = ? AND time <= ?", number_of(chat_id), theirs.through):
            stored_here.append(chat_id)
            continue
        both = ours or theirs
        records = json.dumps(sorted(both.record_ids | theirs.record_ids))
        archive.put("erased", replace(both, records=records, through=max(both.through, theirs.through)))
    return stored_here


def erased_only_here(archive: Archive, source: Archive, chat: ChatRow) -> Callable[[str, int], bool]:
    """A test of a record's id and time, for a chat of another archive. A subagent goes with its parent."""
    for chat_id in filter(None, (chat.chat_id, chat.parent_id)):
        ours, theirs = find(archive, chat_id), find(source, chat_id)
        if ours and not (theirs and theirs.covers(ours)):
            erased, through = ours.record_ids, ours.through
            return lambda record, time: record in erased or time <= through
    return lambda record, time: False


def without_erased(archive: Archive, store: str, copy: ChatCopy, now: int, reader_version: int) -> ChatCopy:
    """The copy with only what was written after the chat was erased. In another store, only time can tell."""
    tombstone = find(archive, copy.about.chat_id)
    if not tombstone:
        return copy
    erased, through = tombstone.record_ids, tombstone.through
    same_ids = tombstone.source == f"{copy.rank:d} {store}"
    # Ids that are made from content change with the reader, so an unknown one may be an erased message's.
    ids_may_differ = copy.rank <= Rank.MODEL_MESSAGES and tombstone.reader < reader_version
    # A clock that was fast, for the chat or for the erasure, must not hide what is written now.
    cutoff = min(through, tombstone.erased_at or through)
    cutoff = cutoff if cutoff <= now + CLOCK_TOLERANCE else 0

    def records(known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
        has_resumed = False
        # Naming the erased ids lets a reader see that a reply which has grown is still the erased one.
        for record in copy.records({**dict.fromkeys(erased, -1), **known}, thorough):
            is_later = record.id in known or (record.time or 0) > through
            # A transcript gives times to the minute.
            is_unseen = same_ids and record.id not in erased and (record.time or through) > cutoff - MINUTE
            is_prompt = any(message.kind == "prompt" for message in record.messages)
            has_resumed = has_resumed or is_later or (is_unseen and is_prompt and record.listed)
            may_be_new = (is_unseen and (is_prompt or not ids_may_differ)) or (has_resumed and not record.time)
            if is_later or (may_be_new and record.listed and record.id not in erased):
                yield record

    return replace(copy, records=records, subtitle="", todos=[], looks_used=False)
