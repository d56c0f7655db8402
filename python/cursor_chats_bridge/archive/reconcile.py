"""Bringing one chat's stored messages in line with a copy of it. Messages are matched by id, and never removed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from ..model import PROSE, ChatCopy, Message, Record
from . import messages, versions
from .connection import Archive
from .messages import Mask, Place

# In characters.
_RUN_SIZE, _RECORD_SIZE = 500_000, 1000


@dataclass(frozen=True)
class Occasion:
    """The circumstances of one read."""

    now: int
    revision: int
    mask: Mask
    # Messages written up to this time are history, and not for the journal. None where everything is news.
    history_until: int | None = None
    # The last resort for a chat with no time in it at all.
    file_time: int = 0
    thorough: bool = True
    # A mended reader or a changed setting: unchanged records are parsed again.
    reread: bool = False


class _Held(NamedTuple):
    id: int
    part: str
    position: int
    state: str
    time: int
    estimated: bool
    sort_time: int
    digest: int


class Reconciler:
    def __init__(self, archive: Archive, chat: int, copy: ChatCopy, occasion: Occasion, new_supplier: bool) -> None:
        self._archive, self._chat, self._copy, self._occasion = archive, chat, copy, occasion
        self._new_supplier = new_supplier
        self._held: dict[str, list[_Held]] = {}
        sql = f"SELECT record, {', '.join(_Held._fields)} FROM messages WHERE chat = ?"
        for record_id, *held in archive.db.execute(sql, (chat,)):
            self._held.setdefault(record_id, []).append(_Held(*held))
        self._kept: dict[int, int] = {}
        self._position, self._time, self._sort_time = 0, 0, 0
        self._sort_times: list[int] = []
        self._undated_turn: int | None = None
        self._arrivals: list[tuple[Record, Message, int, int, int]] = []
        self.entered: list[int] = []
        self.left: list[int] = []
        self.added = self.updated = self.moved = 0

    @property
    def known(self) -> dict[str, int]:
        if self._new_supplier or self._occasion.reread:
            return {}
        return {record_id: held[0].digest for record_id, held in self._held.items()}

    def apply(self, records: Iterable[Record]) -> None:
        for record, following in pairwise(chain(self._in_runs(records), [Record("")])):
            held = self._held.get(record.id, [])
            if record.listed:
                self._take(record, following, held)
            elif not held:
                self._take_leftover(record)
        self._insert_arrivals()
        if self._copy.order_is_whole or self._new_supplier:
            self._mark_rewound()
        self._date_last_turn()
        if self._occasion.history_until is not None:
            self._await_unfinished_reply()

    def _in_runs(self, records: Iterable[Record]) -> Iterator[Record]:
        """Reading, masking and inserting a run at a time is a quarter faster than doing all three for each record."""
        run, size = [], 0
        for record in records:
            run.append(record)
            size += _RECORD_SIZE + sum(message.size for message in record.messages)
            if size > _RUN_SIZE:
                yield from run
                self._insert_arrivals()
                run, size = [], 0
        yield from run

    def _take(self, record: Record, following: Record, held: list[_Held]) -> None:
        by_part = {row.part: row for row in held}
        if not record.messages:
            self._time = record.time or self._time
            for row in sorted(held, key=lambda row: row.position):
                self._keep(row, row.time)
            return
        for message in record.messages:
            if old := by_part.pop(message.part, None):
                time = record.time or (self._estimate(message, following) if self._new_supplier else old.time)
                self._change(old, record, message, time)
                self._keep(old, time)
            else:
                self._add(record, message, record.time or self._estimate(message, following))
        if record.time:
            self._undated_turn = None
        for row in by_part.values():
            messages.delete(self._archive, "id = ?", row.id)  # Its content has moved to another part of the record.

    def _advance(self, time: int) -> int:
        self._time, self._sort_time = time, max(self._sort_time, time)
        self._sort_times.append(self._sort_time)
        self._position += 1
        return self._position - 1

    def _estimate(self, message: Message, following: Record) -> int:
        """A prompt was sent just before its reply began; anything else follows the message before it."""
        start = self._copy.created or self._copy.updated or self._occasion.file_time
        is_answered = following.listed and all(later.kind != "prompt" for later in following.messages)
        if message.kind != "prompt":
            return self._time or min(start, following.time or start)
        if following.time and is_answered:
            return following.time
        self._undated_turn = self._position
        resumed = self._copy.updated if self._held and not self._new_supplier else None
        return max(self._time or min(start, following.time or start), resumed or 0)

    def _keep(self, row: _Held, time: int) -> None:
        if not self._copy.order_is_whole and not self._new_supplier:
            # A doubtful order may not move or revive what a sound one has placed.
            if row.state == "current":
                self._position = max(self._position, row.position)
                self._advance(time)
            return
        position = self._kept[row.id] = self._advance(time)
        if (row.position, row.state, row.sort_time) != (position, "current", self._sort_time):
            self._archive.update(
                "messages", "id", row.id, position=position, state="current", sort_time=self._sort_time
            )
            self.moved += 1
        if row.state in ("unlisted", "superseded"):
            self._insert_arrivals()
            self.entered.append(self._announce(row.id))

    def _announce(self, message_id: int) -> int:
        """A row can be written before the order names it. It arrives only now, so it gets a new id."""
        place, content = messages.stored(self._archive, message_id)
        if place.told is not None:
            return message_id
        waiting = self._occasion.now if content.kind in PROSE else None
        messages.delete(self._archive, "id = ?", message_id)
        self.added += 1
        place = place._replace(revision=self._occasion.revision, waiting=waiting)
        return messages.insert(self._archive, [place], [content])[0]

    def _add(self, record: Record, message: Message, time: int) -> None:
        position = self._advance(time)
        self._arrivals.append((record, message, position, time, self._sort_time))
        self.added += 1

    def _insert_arrivals(self) -> None:
        occasion, places = self._occasion, []
        contents = [messages.content_of(message, occasion.mask) for _, message, *_ in self._arrivals]
        for (record, message, position, time, sort_time), content in zip(self._arrivals, contents, strict=True):
            is_prose = message.kind in PROSE
            if occasion.history_until is not None and time <= occasion.history_until:
                revision, told, waiting = 0, messages.checksum(content.text) if is_prose else 0, None
            else:
                revision, told, waiting = occasion.revision, None, occasion.now if is_prose else None
            where = (self._chat, record.id, message.part, position, "current", time, not record.time, sort_time)
            places.append(Place(*where, record.inherited, revision, told, waiting, record.digest))
        self.entered += messages.insert(self._archive, places, contents)
        self._arrivals = []

    def _change(self, row: _Held, record: Record, message: Message, time: int) -> None:
        place, old = messages.stored(self._archive, row.id)
        content = versions.with_known_result(messages.content_of(message, self._occasion.mask), old)
        if (content, record.digest, time) == (old, row.digest, row.time) and not self._new_supplier:
            return
        columns: dict[str, object] = {"digest": record.digest, "time": time}
        columns["estimated"] = row.estimated and not record.time
        if self._new_supplier or row.digest == record.digest:
            # We read it differently; the user did not write it differently.
            columns["told"] = None if place.told is None else messages.checksum(content.text)
        elif (old.text, old.output, old.status) != (content.text, content.output, content.status):
            if versions.loses_text(old, content, has_settled=place.told is not None):
                versions.keep_earlier(self._archive, place, old)
            columns["revision"] = self._occasion.revision
            columns["waiting"] = self._occasion.now if message.kind in PROSE else None
            columns["told"] = place.told if old.kind == content.kind else None
            columns["inherited"] = False
            self.updated += 1
        messages.rewrite(self._archive, row.id, content, **columns)
        self.moved += 1

    def _take_leftover(self, record: Record) -> None:
        """A row that was cut from the chat before we ever saw it there."""
        time = record.time or self._time or self._copy.created or self._occasion.file_time
        for message in record.messages:
            position = bisect_right(self._sort_times, time)
            where = (self._chat, record.id, message.part, position, "unlisted", time, not record.time, time)
            place = Place(*where, False, 0, None, None, record.digest)
            messages.insert(self._archive, [place], [messages.content_of(message, self._occasion.mask)])
            self.moved += 1

    def _mark_rewound(self) -> None:
        """A cut branch is filed at the point where it was cut."""
        cut = 0
        current = (row for held in self._held.values() for row in held if row.state == "current")
        for row in sorted(current, key=lambda row: row.position):
            if row.id in self._kept:
                cut = self._kept[row.id] + 1
            else:
                self._archive.update("messages", "id", row.id, state="rewound", position=cut)
                self.left.append(row.id)

    def _date_last_turn(self) -> None:
        """In a chat with no times, the last turn is as old as the chat's last change, not as the chat."""
        if self._undated_turn and self._copy.updated and not self._held:
            sql = """UPDATE messages SET time = max(time, ?1), sort_time = max(sort_time, ?1)
                     WHERE chat = ?2 AND position >= ?3"""
            self._archive.run(sql, self._copy.updated, self._chat, self._undated_turn)

    def _await_unfinished_reply(self) -> None:
        """A reply that the first import caught mid-stream is news once it grows."""
        sql = "UPDATE messages SET told = NULL WHERE id = ? AND kind = 'reply' AND (? OR progress = 'streaming')"
        if self.entered and not self._new_supplier:
            self._archive.run(sql, self.entered[-1], self._copy.signal == "working")
