"""Storing what a poorer copy adds to a chat, and giving it up again once the source has it too."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...model import PROSE, ChatCopy, Message, Rank, Record
from ...text.when import HOUR
from .. import messages
from ..chats import IMPORTED, ChatRow
from ..connection import Archive
from ..content import Content, Mask, PreparedMessage
from ..messages import MessageRow
from ..read_stats import ReadStats
from . import additions
from .additions import Merge, Rewound, Source
from .alignment import Alignment, Item, align, comparable
from .chat_secrets import ChatSecrets
from .reconcile import ReadContext, Reconciler, reorder


def current_rows(archive: Archive, chat: int, from_position: int = messages.FIRST_POSITION) -> list[MessageRow]:
    """A chat's current messages in order, without their output."""
    condition = "chat = ? AND position >= ? AND state = 'current' ORDER BY position"
    return messages.where(archive, condition, chat, from_position, with_output=False)


class PoorerCopy:
    """One read of a copy that is not the chat's source."""

    def __init__(self, archive: Archive, chat: ChatRow, copy: ChatCopy, reading: ReadContext, mask: Mask) -> None:
        self._archive, self._chat, self._copy, self._reading = archive, chat, copy, reading
        self._rows = current_rows(archive, chat.number)
        self._stored = {row.record: row for row in self._rows}
        # No record has this digest, so each is parsed. Naming the ids lets a reply that has grown keep its own.
        self._known = {row.record: -1 for row in self._rows if row.borrowed}
        self.stats = ReadStats()
        self._theirs = list(self._items(self.stats.watch(copy.records(self._known, True), {}), mask))
        own = {item.record for item in self._theirs}
        self._base = [row for row in self._rows if not (row.borrowed and row.record in own)]
        self._source = _source(archive, chat, self._base, is_gone=chat.deleted or chat.store == IMPORTED)
        self.added = self.updated = 0
        self.has_changed = False
        self.signal = chat.signal

    def save(self) -> None:
        merge = additions.merge(replace(self._source, updated=self._chat.updated or 0), self._theirs)
        self._finish_replies(merge.alignment)
        if chosen := self._chosen(merge):
            copy = replace(self._copy, order_is_whole=True)
            reconciler = Reconciler(self._archive, self._chat.number, copy, self._reading, role="merged")
            reconciler.apply(self._merged_records(chosen))
            self.added, self.updated = reconciler.added, self.updated + reconciler.updated
            self.has_changed = reconciler.has_changed
        self.has_changed = self.has_changed or bool(self.updated)
        self._take_signal(merge.alignment)

    def _items(self, records: Iterable[Record], mask: Mask) -> Iterator[Item]:
        stored_texts = {comparable(_stored_kind_and_text(row)[1]) for row in self._rows}
        secrets = ChatSecrets(self._archive, self._chat.chat_id, self._reading.redact)
        for record in (record for record in records if record.listed):
            for message in record.messages:
                kind, text = _kind_and_text(message)
                # Masking is slow, and text that is stored as it stands has nothing to mask.
                text = text if comparable(text) in stored_texts else secrets.mask_text(mask(text))
                yield Item(record.id, kind, text, None if record.time_is_estimated else record.time)

    def _chosen(self, merge: Merge) -> dict[str, int]:
        """The ids of the records to borrow, each with the index of the message before which it goes."""
        chat, end, taken = self._chat, len(self._base), {row.record for row in self._base}
        if self._copy.rank > Rank.MODEL_MESSAGES:
            # The editor's ids are not made from the text, so one that the source has cut is not being said again.
            sql = "SELECT record FROM messages WHERE chat = ? AND state = 'rewound'"
            taken.update(self._archive.column(sql, chat.number))
        # Only the source shows a pending approval, so nothing new goes after its end during a run.
        is_running = chat.signal == "working" and not self._source.is_gone and self._reading.now - chat.last_time < HOUR
        chosen = {self._theirs[index].record: before for before, added in merge.additions.items() for index in added}
        return {
            record: before
            for record, before in chosen.items()
            if record not in taken and not (is_running and before == end and record not in self._stored)
        }

    def _merged_records(self, chosen: dict[str, int]) -> Iterator[Record]:
        """The borrowed records among the stored ones, which stand as records without messages."""
        done = 0
        for record in self._copy.records(self._known, True):
            if (before := chosen.get(record.id)) is not None:
                yield from _placeholders(self._base[done:before])
                done = before
                if not record.time and before < len(self._base):
                    record = replace(record, time=self._base[max(before - 1, 0)].time, time_is_estimated=True)
                yield record
        yield from _placeholders(self._base[done:])

    def _finish_replies(self, alignment: Alignment) -> None:
        """Completes each reply of which the source has only the start, since it went on in a part that is lacking."""
        source = self._source
        for their in sorted(alignment.longer):
            *earlier, last = alignment.twins[their]
            is_cut_off = source.is_gone and not source.has_ended and last == len(self._base) - 1
            if is_cut_off or (source.holes or {}).get(last + 1):
                words = sum(len(source.items[index].text.split()) for index in earlier)
                row = self._base[last]
                finished = replace(row, text=self._theirs[their].text.split(None, words)[-1], progress="finished")
                messages.rewrite(self._archive, row.id, finished, **self._reading.change_columns(row.time, finished))
                self.updated += 1

    def _take_signal(self, alignment: Alignment) -> None:
        """Takes how the last turn ended, if the source lacks that turn or, like a store.db, records no such thing."""
        archive, chat, copy = self._archive, self._chat, self._copy
        last_prompts = [_last_prompt(self._source.items), _last_prompt(self._theirs)]
        is_same_turn = alignment.twins.get(last_prompts[1]) == last_prompts[:1]
        if has_borrowed_last_turn(archive, chat.number):
            self.signal = copy.signal
        elif (chat.rank, copy.rank) == (Rank.MODEL_MESSAGES, Rank.TRANSCRIPT) and chat.signal != "working":
            self.signal = copy.signal if is_same_turn else ""


def has_borrowed_last_turn(archive: Archive, chat: int) -> bool:
    """Whether the chat has gone on in a poorer copy alone."""
    sql = """SELECT borrowed FROM messages WHERE chat = ? AND state = 'current'
             AND (NOT borrowed OR kind = 'prompt' OR action = 'brief') ORDER BY position DESC LIMIT 1"""
    return bool(archive.value(sql, chat))


class SourceChange(NamedTuple):
    """The ids of the messages that became part of a source and that ceased to be, and the first one looked at."""

    entered: Sequence[int]
    left: Sequence[int] = ()
    tail_start: MessageRow | None = None


def reconsider(archive: Archive, chat: ChatRow, before: Sequence[MessageRow], change: SourceChange) -> None:
    """Merges the borrowed messages anew after a change to the source. ``before`` is the chat as it stood."""
    start = change.tail_start.position if change.tail_start else 0
    rows = current_rows(archive, chat.number, start or messages.FIRST_POSITION)
    base, still_current = [row for row in rows if not row.borrowed], {row.id: row for row in rows}
    earlier = [still_current[row.id] for row in _not_cut(chat, before, set(change.left)) if row.id in still_current]
    merge = additions.merge(_source(archive, chat, base), [_item_of_row(row) for row in earlier])
    order = []
    for index in range(len(base) + 1):
        order += [earlier[added] for added in merge.additions.get(index, ()) if earlier[added].borrowed]
        order += base[index : index + 1]
    reorder(archive, chat.number, _placeholders(order), change.tail_start)
    positions = {row.id: position for position, row in enumerate(order, start)}
    dropped, cut = [], start
    for index, row in enumerate(earlier):
        if row.id in positions:
            cut = positions[row.id] + 1
        elif twins := merge.alignment.twins.get(index):
            cut = positions[base[twins[-1]].id] + 1
        if row.id not in positions:
            dropped.append(index)
            archive.update("messages", "id", row.id, position=cut)
    _supersede(archive, merge.alignment, base, earlier, dropped, set(change.entered))


def supersede_misread(archive: Archive, read: Reconciler, keeps_lacking: bool) -> None:
    """Hides the messages that a mended reader has given other ids. The others stay as rewound, if asked."""
    old, new = (list(messages.load(archive, ids, with_output=False)) for ids in (read.left, read.entered))
    alignment = align([_item_of_row(row) for row in new], [_item_of_row(row) for row in old])
    _supersede(archive, alignment, new, old, range(len(old)), set(read.entered))
    for row in old:
        if not keeps_lacking or row.kind not in PROSE:
            archive.update("messages", "id", row.id, state="superseded", pending_since=None)


def _supersede(
    archive: Archive,
    alignment: Alignment,
    new: Sequence[MessageRow],
    old: Sequence[MessageRow],
    indexes: Iterable[int],
    entered: set[int],
) -> None:
    """Hides those of the old messages that have a twin, and keeps the twins from being news a second time."""
    for index in indexes:
        row, twins = old[index], [new[twin] for twin in alignment.twins.get(index, ())]
        if twins or (index in alignment.reworded and row.kind not in PROSE):
            archive.update("messages", "id", row.id, state="superseded", pending_since=None)
        for twin in (twin for twin in twins if twin.id in entered and twin.kind != "tool"):
            journaled = None if row.journaled is None else messages.checksum(twin.text)
            # A follower has not yet shown a message that awaits the journal.
            revision = row.revision if row.pending_since is None else twin.revision
            archive.update(
                "messages", "id", twin.id, journaled=journaled, pending_since=row.pending_since, revision=revision
            )


def _not_cut(chat: ChatRow, rows: Sequence[MessageRow], left: set[int]) -> Iterator[MessageRow]:
    """The rows, less the borrowed ones that lay in a part which the source has just cut."""
    holes, previous, run = json.loads(chat.holes or "{}"), None, list[MessageRow]()
    for row in rows:
        if row.borrowed:
            run.append(row)
            continue
        if row.id not in left:
            yield from run
        elif previous and previous.id not in left:
            yield from run[: holes.get(previous.record, 0)]
        yield row
        previous, run = row, []
    if not previous or previous.id not in left:
        yield from run


def _source(archive: Archive, chat: ChatRow, rows: Sequence[MessageRow], is_gone: bool = False) -> Source:
    condition = "chat = ? AND position >= ? AND state IN ('rewound', 'unlisted') ORDER BY position"
    cut = messages.where(archive, condition, chat.number, rows[0].position if rows else 0, with_output=False)
    index_after = {"": 0} | {row.record: index for index, row in enumerate(rows, 1)}
    counts = json.loads(chat.holes or "{}")
    holes = {index_after[record]: count for record, count in counts.items() if record in index_after}
    last = rows[-1] if rows else None
    return Source(
        [_item_of_row(row) for row in rows],
        [row.position for row in rows],
        Rewound((row.position, _item_of_row(row)) for row in cut),
        holes=None if chat.gaps and chat.holes is None else holes,
        has_ended=bool(last and (last.progress == "ends_turn" or (last.kind, chat.signal) == ("reply", "done"))),
        is_gone=is_gone,
    )


def _placeholders(rows: Iterable[MessageRow]) -> list[Record]:
    return [Record(record, time=time) for record, time in {row.record: row.time for row in rows}.items()]


def _last_prompt(items: Sequence[Item]) -> int:
    return max((index for index, item in enumerate(items) if item.kind == "prompt"), default=-1)


def _item_of_row(row: MessageRow) -> Item:
    return Item(row.record, *_stored_kind_and_text(row), None if row.estimated else row.time)


def _stored_kind_and_text(content: Content) -> tuple[str, str]:
    if content.kind == "tool":
        return "tool", _call_text(content.action, content.command, content.path)
    return "prompt" if content.action == "brief" else content.kind, content.text


def _kind_and_text(message: Message) -> tuple[str, str]:
    if isinstance(message, PreparedMessage) and message.content:
        return _stored_kind_and_text(message.content)
    call = message.tool
    return message.kind, _call_text(call.action, call.command, call.path) if call else message.text


def _call_text(action: str | None, command: str | None, path: str | None) -> str:
    """What identifies a tool call in any store. Stores name tools differently, and spell paths differently."""
    name = (path or "").replace("\\", "/").rpartition("/")[2]
    return name if action in ("edit", "delete") else command or ""
