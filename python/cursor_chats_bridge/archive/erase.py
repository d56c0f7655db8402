"""Removing text from every one of our files: whole chats, or secrets. The caller holds the writer's lock."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..errors import BridgeError
from ..model import ChatCopy, Record
from ..text.when import MINUTE
from . import chats, journal_file, messages
from .connection import Archive, Row
from .messages import Mask

_CHAT_FIELDS = ("composer_id", "from_composer_id", "to_composer_id")
_TEXT_FIELDS = ("text", "composer_name", "to_name", "to_subtitle")


def erase_chats(archive: Archive, doomed: list[Row], now: int) -> None:
    """The journal goes first: if this is cut short, the chats can still be named for another try."""
    ids = {chat["chat_id"] for chat in doomed}

    def keep(line: bytes, event: dict[str, Any] | None) -> bytes:
        if event is None:
            return b"" if any(json.dumps(chat_id).encode() in line for chat_id in ids) else line
        return b"" if any(str(event.get(name)) in ids for name in _CHAT_FIELDS) else line

    journal_file.rewrite(archive, keep)
    with archive.transaction():
        for chat in doomed:
            _leave_tombstone(archive, chat, now)
            messages.delete(archive, "chat = ?", chat["number"])
            archive.run("DELETE FROM chats WHERE number = ?", chat["number"])
            archive.run("DELETE FROM active WHERE chat_id = ?", chat["chat_id"])
            archive.run("UPDATE mentions SET name = '' WHERE chat_id = ?", chat["chat_id"])
        for family in {chat["family"] for chat in doomed}:
            # A fork now owns what it had inherited.
            sql = """UPDATE messages SET inherited = 0, waiting = NULL
                     WHERE inherited AND chat IN (SELECT number FROM chats WHERE family = ?)"""
            archive.run(sql, family)
            chats.mark_inherited(archive, family)
        archive.note("needs_wipe", True)


def _leave_tombstone(archive: Archive, chat: Row, now: int) -> None:
    rows = archive.rows("SELECT record, time, estimated FROM messages WHERE chat = ?", chat["number"])
    earlier = archive.row("SELECT records, through FROM erased WHERE chat_id = ?", chat["chat_id"]) or ("[]", 0)
    records = sorted({row["record"] for row in rows}.union(json.loads(earlier[0])))
    times = [max(row["time"], now) if row["estimated"] else row["time"] for row in rows]
    through = max(earlier[1], *times or [now])
    tombstone = (chat["chat_id"], f"{chat['rank']} {chat['store']}", through, json.dumps(records))
    archive.run("INSERT OR REPLACE INTO erased VALUES (?, ?, ?, ?)", *tombstone)


def without_erased(archive: Archive, store: str, copy: ChatCopy) -> ChatCopy:
    """Only what was written after the chat was erased. Other stores have other ids, so there only time can tell."""
    tombstone = archive.row("SELECT * FROM erased WHERE chat_id = ?", copy.about.chat_id)
    if not tombstone:
        return copy
    erased, through = set(json.loads(tombstone["records"])), tombstone["through"]
    same_ids = tombstone["source"] == f"{copy.rank:d} {store}"

    def records(known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
        has_resumed = False
        # Naming the erased ids lets a reader see that a reply which has grown is still the erased one.
        for record in copy.records({**dict.fromkeys(erased, -1), **known}, thorough):
            is_later = record.id in known or (record.time or 0) > through
            has_resumed = has_resumed or is_later
            # A transcript gives times to the minute.
            may_be_new = same_ids and record.time > through - MINUTE if record.time else same_ids or has_resumed
            if is_later or (may_be_new and record.listed and record.id not in erased):
                yield record

    return replace(copy, records=records, subtitle="", todos=[], looks_used=False)


def mask_journal(archive: Archive, mask: Mask) -> None:
    def masked(line: bytes, event: dict[str, Any] | None) -> bytes:
        if event is None:
            return mask(line.decode("latin-1")).encode("latin-1")
        clean = event | {name: mask(event[name]) for name in _TEXT_FIELDS if isinstance(event.get(name), str)}
        return line if clean == event else journal_file.encode(clean)

    journal_file.rewrite(archive, masked)


def mask_stored(archive: Archive, mask: Mask) -> None:
    """For what was stored while masking was off, or by the earlier scripts."""

    def todos(stored: str | None) -> str | None:
        return messages.encode_todos(messages.decode_todos(stored), mask)

    mask_journal(archive, mask)
    with archive.transaction():
        for (message_id,) in archive.rows("SELECT id FROM messages"):
            _, old = messages.stored(archive, message_id)
            texts = {name: mask(text) for name in ("text", "path", "command", "output") if (text := getattr(old, name))}
            new = old._replace(**texts, todos=todos(old.todos))  # type: ignore[arg-type]
            if new != old:
                messages.rewrite(archive, message_id, new)
        for chat in archive.rows("SELECT * FROM chats"):
            archive.update(
                "chats", "number", chat["number"], subtitle=mask(chat["subtitle"]), todos=todos(chat["todos"])
            )
            chats.recount(archive, chat["number"])
            archive.note("needs_wipe", True)
        for mention in archive.rows("SELECT rowid, name FROM mentions"):
            archive.update("mentions", "rowid", mention["rowid"], name=mask(mention["name"]))
        archive.note("unsettled", True)


def wipe_free_space(archive: Archive) -> None:
    """Deleted text lingers in free pages and in the WAL."""
    if archive.recall("needs_wipe"):
        archive.run("VACUUM")
        if archive.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            message = (
                "A running query keeps erased text in the archive's WAL. Run Sync-CursorJournal once it has ended."
            )
            raise BridgeError("WipeIncomplete", message, "ResourceBusy")
        archive.note("needs_wipe", False)
