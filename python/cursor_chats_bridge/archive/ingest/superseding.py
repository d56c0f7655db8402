"""Hiding borrowed messages once the source has them too, without their twins being news a second time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...model import PROSE
from .. import messages
from ..chats import ChatRow
from ..connection import Archive
from ..messages import MessageRow
from . import additions
from .alignment import Alignment, align
from .reconcile import Reconciler, reorder
from .stored_items import as_records, current_rows, item_of_row, source_of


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
    merge = additions.merge(source_of(archive, chat, base), [item_of_row(row) for row in earlier])
    order = []
    for index in range(len(base) + 1):
        order += [earlier[added] for added in merge.additions.get(index, ()) if earlier[added].borrowed]
        order += base[index : index + 1]
    reorder(archive, chat.number, as_records(order), change.tail_start)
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
    alignment = align([item_of_row(row) for row in new], [item_of_row(row) for row in old])
    _supersede(archive, alignment, new, old, range(len(old)), set(read.entered))
    for row in () if keeps_lacking else old:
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
        if twins or (index in alignment.counterparts and row.kind not in PROSE):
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
