"""Taking an existing journal into a new archive: the earlier scripts', or our own after the archive was lost."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile

from ..archive import chats, erase, journal_file, messages, write
from ..archive.connection import Archive
from ..archive.journal_file import Event
from ..archive.messages import Mask
from ..archive.places import Places
from ..archive.reconcile import Occasion
from ..cursor import values, workspaces
from ..model import ChatCopy, Link, Mention, Message, Note, Rank, Record
from ..text.strings import counted

SOURCE = "journal"
NO_WORKSPACE = "_no_workspace"


@dataclass
class _Found:
    unreadable: int = 0
    # The earliest line that this product, and not the earlier scripts, wrote.
    first_own_line: int | None = None


def adopt_journal(archive: Archive, places: Places, mask: Mask, now: int) -> list[Note]:
    """All of it before the first sync. After that, what the earlier poller adds until an install replaces it."""
    occasion = Occasion(now, 0, mask, history_until=2**62, file_time=now)
    seen, length = archive.recall("adopted_length"), journal_file.length(archive.home)
    notes = _adopt_all(archive, places, occasion) if seen is None else []
    if seen is not None and length not in (0, seen):
        _adopt_appended(archive, places, occasion, seen if seen < length else 0)
    if length != seen:
        archive.note("adopted_length", journal_file.length(archive.home))
    return notes


def _adopt_all(archive: Archive, places: Places, occasion: Occasion) -> list[Note]:
    journal_file.flush(archive)
    with _staging(archive, places, occasion):
        found = _stage_files(archive)
        archive.note("first_sync", archive.recall("first_sync") or found.first_own_line or occasion.now)
        archive.note("adopted_length", 0)
    if not found.unreadable:
        return []
    text = (
        f"{counted(found.unreadable, 'line')} of {archive.home / journal_file.FILE_NAME} could not be taken into the "
        "archive: not one JSON object in UTF-8 (cut short, edited, or saved as UTF-16). They are still in that file."
    )
    return [Note("UnreadableJournal", text)]


def _adopt_appended(archive: Archive, places: Places, occasion: Occasion, start: int) -> None:
    def is_news(event: Event) -> bool:
        sql = "SELECT 1 FROM messages WHERE chat = ? AND record = ?"
        chat, record = chats.number_of(values.identifier(event.get("composer_id"))), _record_id(event)
        return not archive.value(sql, chat, record)

    appended = journal_file.lines(archive.home / journal_file.FILE_NAME, start)
    theirs = [event for _, event in appended if event and "text" in event and "message_time" not in event]
    if news := list(filter(is_news, theirs)):
        with _staging(archive, places, occasion):
            for event in news:
                _stage_message(archive, event)
    if theirs:
        erase.mask_journal(archive, occasion.mask)


@contextmanager
def _staging(archive: Archive, places: Places, occasion: Occasion) -> Iterator[None]:
    """Saves what was staged inside it. The staging is in SQLite, so that memory does not grow with the journal."""
    with archive.transaction():
        archive.run("CREATE TABLE staged (chat_id TEXT, record TEXT, event TEXT, PRIMARY KEY (chat_id, record))")
        yield
        for (chat_id,) in archive.rows("SELECT DISTINCT chat_id FROM staged"):
            sql = "SELECT record, event FROM staged WHERE chat_id = ? ORDER BY rowid"
            events = {record: json.loads(event) for record, event in archive.rows(sql, chat_id)}
            _save(archive, places, chat_id, events, occasion)
            archive.note("needs_wipe", True)
            archive.note("claims_settled", False)
        archive.run("DROP TABLE staged")


def mark_unclaimed_as_deleted(archive: Archive) -> None:
    """Once every store has been read, a chat that none of them holds is gone from Cursor."""
    if not archive.recall("claims_settled"):
        archive.run("UPDATE chats SET deleted = 1 WHERE chat_id NOT IN (SELECT chat_id FROM copies)")
        archive.note("claims_settled", True)


def _stage_files(archive: Archive) -> _Found:
    found = _Found()
    for path in journal_file.files(archive.home):
        try:
            for line, event in journal_file.lines(path):
                found.unreadable += event is None and bool(line.strip(b"\xef\xbb\xbf \t\r\n"))
                if event and "text" in event:
                    _stage_message(archive, event)
                    if "message_time" in event:
                        found.first_own_line = found.first_own_line or values.instant(event.get("ts"))
        except (EOFError, zlib.error, BadGzipFile):
            found.unreadable += 1
    return found


def _record_id(event: Event) -> str:
    checksum = messages.checksum(values.text(event.get("text")))
    return values.identifier(event.get("bubbleId")) or f"{values.integer(event.get('index'))}-{checksum}"


def _stage_message(archive: Archive, event: Event) -> None:
    chat_id, record = values.identifier(event.get("composer_id")), _record_id(event)
    if chat_id and values.text(event.get("text")).strip():
        # Of duplicates, the last has the fullest text and the first the truest time.
        sql = "SELECT event FROM staged WHERE chat_id = ? AND record = ?"
        first = json.loads(archive.value(sql, chat_id, record) or "{}")
        sql = "INSERT INTO staged VALUES (?1, ?2, ?3) ON CONFLICT (chat_id, record) DO UPDATE SET event = ?3"
        archive.run(sql, chat_id, record, json.dumps(event | {"ts": first.get("ts", event.get("ts"))}))


def _save(archive: Archive, places: Places, chat_id: str, events: dict[str, Event], occasion: Occasion) -> None:
    last = list(events.values())[-1]
    about = Mention(chat_id, values.text(last.get("composer_name")))
    workspace_id = values.identifier(last.get("workspace_id"))
    if workspace_id and workspace_id != NO_WORKSPACE:
        workspace = workspaces.describe(workspace_id, last.get("workspace_path"))
        about.links.append(
            Link(workspaces.STRAY_FIELD, workspace_id, None if places.knows(workspace_id) else workspace)
        )
    chat = chats.find(archive, chat_id)
    if chat:
        # What the archive holds stays; the journal only fills its holes.
        archive.update("chats", "number", chat["number"], store=SOURCE, rank=Rank.JOURNAL)
    sql = "SELECT record FROM messages WHERE chat = ? AND state = 'current' GROUP BY record ORDER BY min(position)"
    held = [record for (record,) in archive.rows(sql, chats.number_of(chat_id))]
    copy = ChatCopy(about, "journal", Rank.JOURNAL, partial(_records, events, held), order_is_whole=not chat)
    write.save(archive, places, SOURCE, copy, occasion)
    for record, event in events.items():
        estimated = "message_time" not in event or event.get("time_is_estimated") is True
        sql = "UPDATE messages SET estimated = ?, waiting = NULL, told = ifnull(told, 0) WHERE chat = ? AND record = ?"
        archive.run(sql, estimated, chats.number_of(chat_id), record)


def _records(events: dict[str, Event], held: list[str], known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
    if set(held).isdisjoint(events):
        yield from map(Record, held)  # The lines carry on from where the archive stops.
    for record, event in sorted(events.items(), key=lambda pair: values.integer(pair[1].get("index")) or 0):
        is_prompt = values.text(event.get("role")).strip().lower() == "user"
        message = Message("prompt" if is_prompt else "reply", values.text(event["text"]))
        time = values.instant(event.get("message_time"), event.get("ts"))
        yield Record(record, 0, time, [] if record in known else [message])
