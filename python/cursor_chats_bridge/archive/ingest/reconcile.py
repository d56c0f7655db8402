"""Bringing one chat's stored messages in line with a copy of it. Messages are matched by id, and never removed."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from ...model import PROSE, ChatCopy, Mention, Message, Rank, Record
from ...text.when import MINUTE
from .. import messages, moves
from ..connection import Archive
from ..content import Content, content_of
from ..messages import MessageRow, Placement
from . import rewrites
from .chat_secrets import ChatSecrets

# As the end of history, this makes nothing news.
ALL_HISTORY = 2**62
# In characters.
_RUN_SIZE, _RECORD_SIZE = 500_000, 1000


class ReadContext(NamedTuple):
    """The time, settings and extent of one read of a copy."""

    now: int
    revision: int
    redact: bool
    # Messages written up to this time are history, and not for the journal. None where everything is news.
    history_until: int | None = None
    # The file's modification time, for a chat that records no time at all.
    file_time: int = 0
    thorough: bool = True
    # A mended reader or a changed setting: unchanged records are parsed again.
    reread: bool = False
    reader_version: int = 0
    # How recent the copy was when it was last read. 0 if it never was, or only by an earlier reader.
    read_up_to: int = 0
    # The stored message at which the copy's records begin, where only the end of the chat was read.
    tail_start: MessageRow | None = None

    def is_history(self, time: int) -> bool:
        return self.history_until is not None and time <= self.history_until

    def change_columns(self, time: int, content: Content) -> dict[str, object]:
        """The columns that mark a message's new content as history, or as news that the journal awaits."""
        if self.is_history(time):
            return {"journaled": messages.checksum(content.text), "pending_since": None}
        return {"revision": self.revision, "pending_since": self.now if content.kind in PROSE else None}

    def mark_arrival(self, place: Placement, content: Content) -> None:
        """Marks a new message as history, or as news that the journal awaits."""
        is_prose = content.kind in PROSE
        if self.is_history(place.time):
            place.journaled = messages.checksum(content.text) if is_prose else 0
        else:
            place.revision, place.pending_since = self.revision, self.now if is_prose else None


# What the records are to the chat: its source's, those of a copy that takes over, or the source's with borrowed ones.
Role = Literal["source", "new source", "merged"]


class _Held(NamedTuple):
    """The columns of a stored message that matching needs."""

    id: int
    part: str
    kind: str
    position: int
    state: str
    time: int
    estimated: bool
    sort_time: int
    digest: int
    borrowed: bool


class Reconciler:
    """Applies the records of one read, and keeps count of what they changed."""

    def __init__(self, archive: Archive, chat: int, copy: ChatCopy, reading: ReadContext, role: Role) -> None:
        self._archive, self._chat, self._copy, self._reading = archive, chat, copy, reading
        self._is_new_source, self._is_merged = role == "new source", role == "merged"
        self._path_map = moves.path_map(archive)
        self.secrets = ChatSecrets(archive, copy.about.chat_id, reading.redact)
        start = reading.tail_start
        self._position, self._time, self._sort_time = (
            (start.position, start.time, start.sort_time) if start else (0, 0, 0)
        )
        self.first_position = start.position if start else messages.FIRST_POSITION
        self._held = self._load("position >= ?", self.first_position)
        # A source does not name borrowed messages. They keep their places until they are merged anew.
        self.borrowed_positions = {
            row.position for row in chain(*self._held.values()) if row.borrowed and row.state == "current"
        }
        self._reserved = set[int]() if self._is_merged else self.borrowed_positions
        # How many records are lacking after each record.
        self.holes = Counter[str]()
        self._last_record = ""
        self._kept: dict[int, int] = {}
        self._sort_times: list[int] = []
        self._positions: list[int] = []
        self._undated_turn: int | None = None
        self._arrivals: list[tuple[Placement, Message]] = []
        # The ids of the messages that became part of the chat, and of those that ceased to be.
        self.entered: list[int] = []
        self.left: list[int] = []
        self.added = self.updated = self.moved = 0

    def _load(self, condition: str, parameter: object) -> dict[str, list[_Held]]:
        by_record: dict[str, list[_Held]] = {}
        sql = f"SELECT record, {', '.join(_Held._fields)} FROM messages WHERE chat = ? AND {condition}"
        for record_id, *held in self._archive.db.execute(sql, (self._chat, parameter)):
            by_record.setdefault(record_id, []).append(_Held(*held))
        return by_record

    @property
    def has_changed(self) -> bool:
        return bool(self.added or self.moved or self.left)

    @property
    def known(self) -> dict[str, int]:
        """The digests of the records that need not be parsed again."""
        if self._is_new_source or self._reading.reread:
            return {}
        return {record_id: held[0].digest for record_id, held in self._held.items() if not held[0].borrowed}

    def apply(self, records: Iterable[Record]) -> None:
        for record, following in pairwise(chain(self._in_runs(records), [Record("")])):
            held = self._held.get(record.id, [])
            if not held and self._reading.tail_start:
                held = self._load("record = ?", record.id).get(record.id, [])
            if record.listed:
                self._take(record, following, held)
            elif not held:
                self._take_leftover(record)
        self._insert_arrivals()
        if self._copy.order_is_whole or self._is_new_source:
            self._mark_rewound()
        self._date_last_turn()
        if self._reading.history_until is not None:
            self._await_unfinished_reply()

    def _in_runs(self, records: Iterable[Record]) -> Iterator[Record]:
        """The same records. Reading, masking and inserting a run at a time is a quarter faster than one by one."""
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
        if held or record.messages:
            self._last_record = record.id
        elif record.gap:
            self.holes[self._last_record] += 1
        if not record.messages:
            self._time = record.time or self._time
            for row in sorted(held, key=lambda row: row.position):
                self._keep(row, row.time)
            return
        pairs = self._pair(record, held) if held else [None] * len(record.messages)
        for message, old in zip(record.messages, pairs, strict=True):
            if old:
                time = record.time or (self._estimate(message, following) if self._is_new_source else old.time)
                self._change(old, record, message, time)
                self._keep(old, time)
            else:
                self._add(record, message, record.time or self._estimate(message, following))
        if record.time:
            self._undated_turn = None

    def _pair(self, record: Record, held: list[_Held]) -> list[_Held | None]:
        """The stored message that each of a record's messages continues. What the record has dropped is set apart.

        Kinds are matched before parts, since a message's part changes when another joins its record.
        """
        free, pairs = list(held), list[_Held | None]([None] * len(record.messages))
        is_read_anew = self._is_read_anew(held[0].digest, record)
        for same_kind, same_part in [(True, True), (True, False), (False, True)]:
            for index, message in enumerate(record.messages):
                for row in free if pairs[index] is None else ():
                    # A subagent's prompts are stored as notices.
                    is_kin = row.kind == message.kind or (row.kind, message.kind) == ("notice", "prompt")
                    if (is_kin if same_kind else is_read_anew) and (row.part == message.part or not same_part):
                        pairs[index] = row
                        free.remove(row)
                        break
        for row in free:
            if not is_read_anew:
                rewrites.keep_earlier(self._archive, messages.by_id(self._archive, row.id))
            messages.delete(self._archive, "id = ?", row.id)
            held.remove(row)
            self.moved += 1
        for old, message in zip(pairs, record.messages, strict=True):
            if old and old.part != message.part:
                # Frees the part for whichever message takes it. _change() sets the new one.
                self._archive.update("messages", "id", old.id, part=f"#{old.id}")
        return pairs

    def _advance(self, time: int) -> int:
        self._time, self._sort_time = time, max(self._sort_time, time)
        while self._position in self._reserved:
            self._position += 1
        self._sort_times.append(self._sort_time)
        self._positions.append(self._position)
        self._position += 1
        return self._position - 1

    def _estimate(self, message: Message, following: Record) -> int:
        """A time for an undated message. A prompt was sent just before its reply; all else follows what precedes it."""
        start = self._copy.created or self._copy.updated or self._reading.file_time
        is_answered = following.listed and all(later.kind != "prompt" for later in following.messages)
        if message.kind != "prompt":
            return self._time or min(start, following.time or start)
        if following.time and is_answered:
            return following.time
        self._undated_turn = self._position
        resumed = self._copy.updated if self._held and not self._is_new_source else None
        return max(self._time or min(start, following.time or start), resumed or 0)

    def _keep(self, row: _Held, time: int) -> None:
        if not self._copy.order_is_whole and not self._is_new_source:
            # An order with holes must not move messages, or make rewound ones current.
            if row.state == "current":
                self._position = max(self._position, row.position)
                self._advance(time)
            return
        position = self._kept[row.id] = self._advance(time)
        borrowed = self._is_merged and (row.borrowed or row.state != "current")
        if (row.position, row.state, row.sort_time, row.borrowed) != (position, "current", self._sort_time, borrowed):
            place = {"position": position, "state": "current", "sort_time": self._sort_time, "borrowed": borrowed}
            self._archive.update("messages", "id", row.id, **place)
            self.moved += 1
        if row.state in ("unlisted", "superseded"):
            self._insert_arrivals()
            self.entered.append(self._announce(row.id) if row.state == "unlisted" else row.id)

    def _announce(self, row_id: int) -> int:
        """Returns a new id for a row that was written before the order named it, and so arrives only now."""
        row = messages.by_id(self._archive, row_id)
        if row.journaled is not None or self._reading.is_history(row.time):
            return row_id
        pending_since = self._reading.now if row.kind in PROSE else None
        messages.delete(self._archive, "id = ?", row_id)
        self.added += 1
        place = replace(row.placement, revision=self._reading.revision, pending_since=pending_since)
        return messages.insert(self._archive, [(place, row)])[0]

    def _placement(self, record: Record, message: Message, position: int, state: str, time: int) -> Placement:
        return Placement(
            chat=self._chat,
            record=record.id,
            part=message.part,
            position=position,
            state=state,
            time=time,
            estimated=record.time_is_estimated or not record.time,
            sort_time=self._sort_time if state == "current" else time,
            digest=record.digest,
            inherited=self._is_inherited(record),
            borrowed=self._is_merged,
        )

    def _is_inherited(self, record: Record) -> bool:
        """Whether a record was copied from a parent. After a rewind, new turns stand where the copies stood."""
        # The copies come with the chat, and may be dated as they are written.
        copying = 0 if self._held else MINUTE
        return record.inherited and (record.time or 0) <= (self._copy.created or ALL_HISTORY) + copying

    def _contents(self, read: Iterable[Message]) -> list[Content]:
        """The messages as they are stored. A secret that they reveal is masked in the stored ones too."""
        redact = self._reading.redact
        return self.secrets.masked([moves.moved(content_of(message, redact), self._path_map) for message in read])

    def _add(self, record: Record, message: Message, time: int) -> None:
        self._arrivals.append((self._placement(record, message, self._advance(time), "current", time), message))
        self.added += 1

    def _insert_arrivals(self) -> None:
        contents = self._contents(message for _, message in self._arrivals)
        new = [(place, content) for (place, _), content in zip(self._arrivals, contents, strict=True)]
        for place, content in new:
            self._reading.mark_arrival(place, content)
        self.entered += messages.insert(self._archive, new)
        self._arrivals = []

    def _change(self, row: _Held, record: Record, message: Message, time: int) -> None:
        (content,) = self._contents([message])
        old = messages.by_id(self._archive, row.id)
        content = rewrites.with_known_result(content, old)
        is_same = messages.content_values(content) == messages.content_values(old)
        inherited = self._is_read_anew(old.digest, record) and (old.inherited or self._is_inherited(record))
        if (
            is_same
            and (record.digest, time, message.part) == (row.digest, row.time, old.part)
            and inherited == old.inherited
        ):
            return
        columns: dict[str, object] = {"digest": record.digest, "time": time, "part": message.part}
        columns["estimated"] = row.estimated and (record.time_is_estimated or not record.time)
        if self._is_read_anew(old.digest, record, may_be_growing=old.pending_since is not None):
            columns["journaled"] = None if old.journaled is None else messages.checksum(content.text)
            columns["inherited"] = inherited
        elif (old.text, old.output, old.status) != (content.text, content.output, content.status):
            rewrites.keep_versions(self._archive, replace(old, part=row.part), content)
            columns |= self._reading.change_columns(time, content) | {"inherited": False}
            self.updated += 1
        messages.rewrite(self._archive, row.id, content, **columns)
        self.moved += 1

    def _is_read_anew(self, digest: int, record: Record, may_be_growing: bool = False) -> bool:
        """Whether we read the message differently, as opposed to Cursor having rewritten it."""
        # These stores' digests are of what a reader made of the record, and so change with the reader.
        has_new_digest = self._reading.reread and self._copy.rank <= Rank.MODEL_MESSAGES and not may_be_growing
        # A journal's lines have no digest.
        return digest == record.digest or has_new_digest or (self._is_new_source and not digest)

    def _take_leftover(self, record: Record) -> None:
        """Stores a row that was cut from the chat before we ever saw it there."""
        time = record.time or self._time or self._copy.created or self._reading.file_time
        earlier = bisect_right(self._sort_times, time)
        position = self._positions[earlier - 1] + 1 if earlier else max(self.first_position, 0)
        for message, content in zip(record.messages, self._contents(record.messages), strict=True):
            messages.insert(self._archive, [(self._placement(record, message, position, "unlisted", time), content)])
            self.moved += 1

    def _mark_rewound(self) -> None:
        """Labels the messages that the order no longer names, and keeps each cut branch at its point of cutting."""
        cut = max(self.first_position, 0)
        for row in sorted(chain(*self._held.values()), key=lambda row: (row.position, row.state == "current")):
            if row.id in self._kept:
                cut = self._kept[row.id] + 1 if row.state == "current" else cut
            elif row.state == "current" and row.borrowed and not self._is_merged:
                cut += row.position == cut
            elif row.state == "current":
                self._archive.update("messages", "id", row.id, state="rewound", position=cut)
                self.left.append(row.id)
            elif row.state != "superseded" and row.position != cut:
                self._archive.update("messages", "id", row.id, position=cut)

    def _date_last_turn(self) -> None:
        """Dates the last turn of a chat with no times by the chat's last change, not by its start."""
        if self._undated_turn and self._copy.updated and not self._held:
            sql = """UPDATE messages SET time = max(time, ?1), sort_time = max(sort_time, ?1)
                     WHERE chat = ?2 AND position >= ?3"""
            self._archive.run(sql, self._copy.updated, self._chat, self._undated_turn)

    def _await_unfinished_reply(self) -> None:
        """Lets a reply that the first import caught mid-stream be news once it grows."""
        sql = "UPDATE messages SET journaled = NULL WHERE id = ? AND kind = 'reply' AND (? OR progress = 'streaming')"
        if self.entered and not self._is_new_source and not self._reading.reread:
            self._archive.run(sql, self.entered[-1], self._copy.signal == "working")


def reorder(archive: Archive, chat: int, records: list[Record], tail_start: MessageRow | None) -> None:
    """Gives a chat's current messages the order of these records. Those that are not among them are rewound."""
    copy = ChatCopy(Mention(""), "", Rank.JOURNAL, lambda known, thorough: records)
    reading = ReadContext(now=0, revision=0, redact=False, tail_start=tail_start)
    Reconciler(archive, chat, copy, reading, "merged").apply(records)
