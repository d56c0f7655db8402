"""Storing what a poorer copy adds to a chat."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...model import ChatCopy, Rank, Record
from ...text.when import HOUR
from .. import messages
from ..chats import IMPORTED, ChatRow
from ..connection import Archive
from ..content import Mask, content_of
from ..read_stats import ReadStats
from . import additions
from .additions import Merge
from .alignment import Alignment, Item, comparable, turns
from .chat_secrets import ChatSecrets
from .reconcile import ReadContext, Reconciler
from .stored_items import as_records, current_rows, kind_and_text, source_of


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
        self._source = source_of(archive, chat, self._base)._replace(
            is_gone=chat.deleted or chat.store == IMPORTED,
            is_outdated=(copy.updated or 0) > max(chat.last_time, reading.read_up_to),
            updated=chat.updated or 0,
        )
        self.added = self.updated = 0
        self.has_changed = False
        self.signal = chat.signal

    def save(self) -> None:
        merge = additions.merge(self._source, self._theirs)
        self._finish_replies(merge.alignment)
        if chosen := self._chosen(merge):
            copy = replace(self._copy, order_is_whole=True)
            reconciler = Reconciler(self._archive, self._chat.number, copy, self._reading, role="merged")
            reconciler.apply(self._merged_records(chosen, self._replaced(chosen, merge.alignment)))
            self.added, self.updated = reconciler.added, self.updated + reconciler.updated
            self.has_changed = reconciler.has_changed
        self.has_changed = self.has_changed or bool(self.updated)
        self._take_signal(merge.alignment)

    def _items(self, records: Iterable[Record], mask: Mask) -> Iterator[Item]:
        stored_texts = {comparable(kind_and_text(row)[1]) for row in self._rows}
        secrets = ChatSecrets(self._archive, self._chat.chat_id, self._reading.redact)
        for record in (record for record in records if record.listed):
            for message in record.messages:
                kind, text = kind_and_text(content_of(message, redact=False))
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

    def _replaced(self, chosen: dict[str, int], alignment: Alignment) -> set[int]:
        """The ids of the source's replies to a prompt, if the copy has a new answer to it."""
        last_turn = turns(self._source.items, alignment.stretches[-1].ours)[0]
        replies = {our for our in last_turn if self._base[our].kind == "reply"}
        answered = (our for their, our in alignment.counterparts.items() if self._theirs[their].record in chosen)
        if replies.isdisjoint(answered):
            return set()
        return {self._base[our].id for our in replies.difference(*alignment.twins.values())}

    def _merged_records(self, chosen: dict[str, int], replaced: set[int]) -> Iterator[Record]:
        """The borrowed records among the stored ones, less the replaced ones, which are thereby rewound."""
        done = 0
        for record in self._copy.records(self._known, True):
            if (before := chosen.get(record.id)) is not None:
                yield from as_records(row for row in self._base[done:before] if row.id not in replaced)
                done = before
                if not record.time and before < len(self._base):
                    record = replace(record, time=self._base[max(before - 1, 0)].time, time_is_estimated=True)
                yield record
        yield from as_records(self._base[done:])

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


def _last_prompt(items: Sequence[Item]) -> int:
    return max((index for index, item in enumerate(items) if item.kind == "prompt"), default=-1)
