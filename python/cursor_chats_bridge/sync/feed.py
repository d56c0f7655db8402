"""Deciding what goes into journal.ndjson, and when."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..archive import chats, journal_file, messages, read
from ..archive.connection import Archive, Row
from ..archive.journal_file import Event
from ..model import ROLE_OF_KIND
from ..text import when
from .adopt import NO_WORKSPACE

# A reply that has not changed for this long has been abandoned, whatever Cursor says.
_ABANDONED = 10 * when.MINUTE
_QUIET = 5 * when.SECOND
_BATCH = 500


def publish(archive: Archive, now: int) -> int:
    """Returns the number of lines appended."""
    count = journal_file.flush(archive)
    sql = """SELECT id, chat, kind, state, position, progress, time, estimated, waiting,
                    signal, updated, deleted, last_position
             FROM messages INDEXED BY messages_waiting JOIN chats ON number = chat
             WHERE waiting IS NOT NULL AND NOT excluded ORDER BY sort_time, chat, position"""
    settled = [row["id"] for row in archive.rows(sql) if has_settled(row, now)]
    switches = _switches(archive)
    for start in range(0, max(len(settled), bool(switches)), _BATCH):
        # What is in the file must not be forgotten by the archive in a power cut.
        archive.run("PRAGMA synchronous = FULL")
        with archive.transaction():
            events = [_announce(archive, chat, before, now) for chat, before in switches] if start == 0 else []
            journal_file.enqueue(archive, [*events, *_tell(archive, settled[start : start + _BATCH], now)])
        count += journal_file.flush(archive)
        archive.run("PRAGMA synchronous = NORMAL")
    journal_file.rotate(archive)
    return count


def has_settled(message: Row | dict[str, Any], now: int) -> bool:
    """Cursor rewrites a reply as it streams, and has no sure mark for the end."""
    if message["waiting"] is None or message["kind"] != "reply" or message["state"] != "current" or message["deleted"]:
        return True
    if message["position"] < message["last_position"] or message["progress"] not in ("", "streaming"):
        return True
    # abs(), because the clock may have stepped back.
    quiet = abs(now - message["waiting"])
    is_old = not message["estimated"] and now - message["time"] > _ABANDONED
    # The status may be the previous turn's, unless the chat was saved after this reply began.
    is_status_fresh = is_old or (not message["estimated"] and (message["updated"] or 0) >= message["time"])
    if message["signal"] not in ("", "working") and is_status_fresh:
        return True
    if message["signal"] == "working" or message["progress"] == "streaming":
        return bool(quiet > _ABANDONED)
    return bool(quiet > (0 if is_old else _QUIET))


def _tell(archive: Archive, ids: list[int], now: int) -> Iterator[Event]:
    for message in read.load(archive, ids):
        checksum = messages.checksum(message["text"])
        archive.update("messages", "id", message["id"], told=checksum, waiting=None)
        if checksum != message["told"] and not message["inherited"] and message["kind"] in ("prompt", "reply"):
            chat = archive.rows("SELECT * FROM chats WHERE number = ?", message["chat"])[0]
            yield _event(archive, "message" if message["told"] is None else "message_updated", chat, now) | {
                "composer_id": chat["chat_id"],
                "composer_name": chat["name"],
                "index": message["position"],
                "bubbleId": message["record"] + message["part"],
                "role": ROLE_OF_KIND[message["kind"]],
                "text": message["text"],
                "message_time": when.utc_text(message["time"]),
                "time_is_estimated": bool(message["estimated"]),
            }


def _switches(archive: Archive) -> list[tuple[Row, str | None]]:
    """Each workspace's active chat where that has changed, with the one before."""
    before = {row["workspace_id"]: row["chat_id"] for row in archive.rows("SELECT * FROM active")}
    pairs = ((chat, before.get(chat["workspace_id"] or NO_WORKSPACE)) for chat in chats.active(archive))
    return [(chat, earlier) for chat, earlier in pairs if earlier != chat["chat_id"]]


def _announce(archive: Archive, chat: Row, before: str | None, now: int) -> Event:
    archive.run("INSERT OR REPLACE INTO active VALUES (?, ?)", chat["workspace_id"] or NO_WORKSPACE, chat["chat_id"])
    if before is None:
        return _event(archive, "workspace_first_seen", chat, now) | {
            "composer_id": chat["chat_id"],
            "composer_name": chat["name"],
            "header_count_at_start": chat["last_position"] + 1,
        }
    return _event(archive, "composer_switch", chat, now) | {
        "from_composer_id": before,
        "to_composer_id": chat["chat_id"],
        "to_name": chat["name"],
        "to_subtitle": chat["subtitle"],
    }


def _event(archive: Archive, name: str, chat: Row, now: int) -> Event:
    return {
        "ts": when.utc_text(now),
        "event": name,
        "workspace_id": chat["workspace_id"] or NO_WORKSPACE,
        "workspace_path": archive.value("SELECT path FROM workspaces WHERE id = ?", chat["workspace_id"]),
    }
