"""A chat of model messages as records. Such messages have no ids, so each gets one made from its content."""

from __future__ import annotations

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from typing import Any

from ..errors import UnreadableStore
from ..model import FileRead, Record
from . import file_reads, values
from .model_messages import ModelMessage, Parser
from .unknown_names import UnknownNames

# How much of a chat's end stays in memory, in characters. The rest is parsed again if the archive lacks it.
_KEPT_SIZE, _ENTRY_SIZE = 8_000_000, 500
_MAX_VANISHED = 100


class Conversation:
    """Reads the chat once when it is made. ``items`` must give the parsed lines or blobs anew at each call."""

    def __init__(self, chat_id: str, items: Callable[[], Iterable[Any]], unknown: UnknownNames) -> None:
        self._chat_id, self._items = chat_id, items
        # An id is ``<hash>-<length>-<repeat>``. The length lets a reply that has grown keep the id of its beginning.
        self._ids: list[str] = []
        self._digests: list[int] = []
        self._times: list[int | None] = []
        self._kept: deque[ModelMessage] = deque()
        parser, repeats, kept_size = Parser(unknown), Counter[str](), 0
        for entry in parser.entries(items()):
            stem = self._stem(entry.id_kind, entry.identity)
            repeats[stem] += 1
            self._ids.append(f"{stem}-{repeats[stem]}")
            self._digests.append(_digest(entry, stem))
            self._times.append(entry.time)
            entry.call = None
            self._kept.append(entry)
            kept_size += _size(entry)
            while kept_size > _KEPT_SIZE and len(self._kept) > 1:
                kept_size -= _size(self._kept.popleft())
        self._gaps = parser.gaps
        self.signal, self.model, self.is_whole = parser.signal, parser.model, not parser.gaps
        self.first_time = min(filter(None, self._times), default=None)

    def records(self, known: Mapping[str, int], thorough: bool = True) -> Iterator[Record]:
        vanished = sorted(set(known).difference(self._ids))[:_MAX_VANISHED]
        ids = self._with_earlier_ids(known, vanished)
        changed = [known.get(record_id) != digest for record_id, digest in zip(ids, self._digests, strict=True)]
        dropped = len(ids) - len(self._kept)
        earlier = self._read_again(dropped) if any(changed[:dropped]) else repeat(None, dropped)
        for index, entry in enumerate(chain(earlier, self._kept)):
            record = Record(ids[index], self._digests[index], self._times[index])
            if entry and changed[index]:
                record.messages = entry.messages
                if record.id not in known:
                    record.id = self._id_before_growing(entry, vanished) or record.id
            yield record
        for number, gap in enumerate(self._gaps):
            yield Record(f"gap-{number}", gap=gap, listed=False)

    def file_read(self, record_id: str) -> FileRead | None:
        if record_id not in self._ids:
            return None
        (entry,) = deque(self._read_again(self._ids.index(record_id) + 1), maxlen=1)
        return file_reads.of_call(entry.call) if entry.call else None

    def _read_again(self, count: int) -> Iterator[ModelMessage]:
        """The first entries. Raises UnreadableStore if they are no longer the same."""
        entries = Parser(UnknownNames()).entries(self._items())
        for record_id in islice(self._ids, count):
            entry = next(entries, None)
            if not entry or not record_id.startswith(self._stem(entry.id_kind, entry.identity)):
                raise UnreadableStore("it changed while it was being read")
            yield entry

    def _with_earlier_ids(self, known: Mapping[str, int], vanished: list[str]) -> list[str]:
        """The ids, with those of replies that grew before the last read as the archive has them."""
        by_digest = {known[old]: old for old in vanished}
        ids = list(self._ids)
        for index, digest in enumerate(self._digests):
            if digest in by_digest and ids[index] not in known:
                ids[index] = by_digest.pop(digest)
                vanished.remove(ids[index])
        return ids

    def _id_before_growing(self, entry: ModelMessage, vanished: list[str]) -> str | None:
        """The id of a vanished reply with which this one begins. It is taken off the list."""
        for old in vanished if entry.id_kind in ("reply", "thinking") else ():
            length = values.integer(old.split("-")[1]) if old.count("-") == 2 else None
            if length and old.startswith(self._stem(entry.id_kind, entry.identity[:length]) + "-"):
                vanished.remove(old)
                return old
        return None

    def _stem(self, kind: str, identity: str) -> str:
        return f"{hashlib.sha256(f'{self._chat_id} {kind} {identity}'.encode()).hexdigest()[:16]}-{len(identity)}"


def _digest(entry: ModelMessage, stem: str) -> int:
    first = entry.messages[0]
    # The stem already stands for the text of anything but a call.
    rest = entry.messages if first.tool else (first.kind, first.progress, first.model, first.attachments)
    return values.digest(f"{stem} {rest!r}{first.terminal_text or ''}".encode())


def _size(entry: ModelMessage) -> int:
    return _ENTRY_SIZE + len(entry.identity) + sum(message.size for message in entry.messages)
