"""Counting what a read of a chat yielded, and judging from that whether the readers still understand Cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..model import PROSE, ChatCopy, Record


@dataclass
class ReadStats:
    """Counts of the records that one read of a chat yielded."""

    records: int = 0
    understood: int = 0
    prompts: int = 0
    prose: int = 0
    missing: int = 0
    unreadable: int = 0
    unrecognised: int = 0
    oversized: int = 0
    # A new format shows first at the end of a chat that began in the old one.
    unrecognised_at_end: int = 0
    last_time: int = 0
    # How many records of the chat's order follow the last one with a gap.
    since_last_gap: int = 0

    @classmethod
    def of(cls, records: Iterable[Record]) -> ReadStats:
        stats = cls()
        for _ in stats.watch(records, {}):
            pass
        return stats

    def watch(self, records: Iterable[Record], known: Mapping[str, int]) -> Iterator[Record]:
        """The same records, counted as they pass."""
        for record in records:
            self.records += 1
            is_unchanged = record.id in known and record.digest in (0, known[record.id])
            self.since_last_gap = 0 if record.gap else self.since_last_gap + record.listed
            if record.gap:
                setattr(self, record.gap, getattr(self, record.gap) + 1)
                self.unrecognised_at_end += record.listed and record.gap == "unrecognised"
            elif record.listed and (record.messages or is_unchanged):
                self.understood += 1
                self.unrecognised_at_end = 0
                self.last_time = max(self.last_time, record.time or 0)
                for message in record.messages:
                    self.prompts += message.kind == "prompt"
                    self.prose += message.kind in PROSE
            yield record

    @property
    def gaps(self) -> int:
        return self.missing + self.unreadable + self.unrecognised + self.oversized

    def bad_rows(self, copy: ChatCopy) -> int:
        return self.unreadable + self.unrecognised + self.oversized + copy.damaged

    def verdict(self, copy: ChatCopy) -> str:
        """One of read, misread (data is there, and makes no sense), silent (used, yet empty) and draft."""
        mostly_strange = self.unrecognised_at_end > 2 or self.unrecognised > max(1, (self.records - 1) // 4)
        all_blank = copy.looks_used and self.records > 1 and not self.gaps
        if copy.misread or mostly_strange or (not self.understood and (self.unrecognised or all_blank)):
            return "misread"
        if self.understood:
            return "read"
        return "silent" if copy.looks_used or copy.damaged else "draft"


def drift(location_kind: str, newest_first: Sequence[str]) -> str | None:
    """How a location's format seems to have changed, from the verdicts on its chats. It takes more than one."""
    newest = newest_first[:3]
    # Elsewhere a file is a chat, and a stray file must not raise the alarm.
    if location_kind == "editor" and "misread" in newest:
        return "recent chats hold records that no reader recognises"
    if newest and "read" not in newest[:2]:
        return "the most recent chats were used, yet yield no message"
    return None
