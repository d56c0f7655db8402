"""Taking an existing journal into the archive: the earlier scripts', or our own where the archive is behind it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile

from ..archive import chats, messages, sync_state
from ..archive.connection import Archive
from ..archive.ingest import write
from ..archive.ingest.attribution import Attribution
from ..archive.ingest.reconcile import ALL_HISTORY, ReadContext
from ..archive.journal import adoption, journal_file
from ..archive.journal.journal_file import Event
from ..cursor import READER_VERSION, values, workspaces
from ..home import names
from ..model import NO_WORKSPACE_ID, ChatCopy, Link, Mention, Message, Note, Rank, Record
from ..text.strings import counted
from ..text.when import SECOND


@dataclass
class _Scan:
    unreadable_lines: int = 0
    # The time of the earliest line that this product, and not the earlier scripts, wrote.
    first_own_line: int | None = None


def adopt_journal(archive: Archive, attribution: Attribution, redact: bool, now: int) -> list[Note]:
    """Adopts the lines that the archive lacks: all for a new archive, the later ones for one from a backup."""
    meta = archive.meta
    if meta.adopted_length == journal_file.length(archive.home):
        return []
    reading = ReadContext(now, 0, redact, history_until=ALL_HISTORY, file_time=now, reader_version=READER_VERSION)
    since = None if meta.adopted_length is None else meta.last_sync or 0
    journal_file.flush(archive)
    with adoption.staging(archive):
        scan = _stage_files(archive, since)
        for chat_id, events in adoption.staged_chats(archive):
            _save(archive, attribution, chat_id, events, reading)
            meta.needs_wipe, meta.adopted_chats_checked = True, False
        meta.first_sync = meta.first_sync or scan.first_own_line or now
        meta.adopted_length = journal_file.length(archive.home)
    if since is not None or not scan.unreadable_lines:
        return []
    text = (
        f"{counted(scan.unreadable_lines, 'line')} of {archive.home / names.JOURNAL} could not be taken into the "
        "archive: not one JSON object in UTF-8 (cut short, edited, or saved as UTF-16). They are still in that file."
    )
    return [Note("UnreadableJournal", text)]


def mark_unclaimed_as_deleted(archive: Archive) -> None:
    """Labels the adopted chats that no store holds. Call it only once every store has been read."""
    if not archive.meta.adopted_chats_checked:
        sync_state.mark_chats_without_copies_deleted(archive)
        archive.meta.adopted_chats_checked = True


def _stage_files(archive: Archive, since: int | None) -> _Scan:
    """Stages every message line, or with ``since`` only this product's lines from that time on."""
    scan = _Scan()
    for path in journal_file.files(archive.home):
        try:
            for line, event in journal_file.lines(path):
                scan.unreadable_lines += event is None and bool(line.strip(b"\xef\xbb\xbf \t\r\n"))
                if not event or "text" not in event:
                    continue
                written = values.instant(event.get("ts")) if "message_time" in event else None
                scan.first_own_line = scan.first_own_line or written
                # The journal's times are whole seconds.
                if since is None or (written and written > since - SECOND):
                    _stage_message(archive, event)
        except (EOFError, zlib.error, BadGzipFile):
            scan.unreadable_lines += 1
    return scan


def _record_id(event: Event) -> str:
    checksum = messages.checksum(values.text(event.get("text")))
    return values.identifier(event.get("bubbleId")) or f"{values.integer(event.get('index'))}-{checksum}"


def _stage_message(archive: Archive, event: Event) -> None:
    chat_id, record = values.identifier(event.get("composer_id")), _record_id(event)
    if chat_id and values.text(event.get("text")).strip() and not adoption.is_journaled(archive, chat_id, record):
        adoption.stage(archive, chat_id, record, event)


def _save(
    archive: Archive, attribution: Attribution, chat_id: str, events: dict[str, Event], reading: ReadContext
) -> None:
    last, number = list(events.values())[-1], chats.number_of(chat_id)
    about = Mention(chat_id, values.text(last.get("composer_name")))
    workspace_id = values.identifier(last.get("workspace_id"))
    if workspace_id and workspace_id != NO_WORKSPACE_ID:
        is_known = workspace_id in attribution.workspaces
        workspace = None if is_known else workspaces.describe(workspace_id, last.get("workspace_path"))
        about.links.append(Link(workspaces.STRAY_FIELD, workspace_id, workspace))
    is_new = chats.by_number(archive, number) is None
    with adoption.journal_as_source(archive, number) as held:
        copy = ChatCopy(about, "journal", Rank.JOURNAL, partial(_records, events, held), order_is_whole=is_new)
        write.save(archive, attribution, adoption.SOURCE, copy, reading)
    for record, event in events.items():
        adoption.mark_adopted(
            archive, number, record, "message_time" not in event or event.get("time_is_estimated") is True
        )


def _records(events: dict[str, Event], held: list[str], known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
    if set(held).isdisjoint(events):
        yield from map(Record, held)  # The lines carry on from where the archive stops.
    for record, event in sorted(events.items(), key=lambda pair: values.integer(pair[1].get("index")) or 0):
        is_prompt = values.text(event.get("role")).strip().lower() == "user"
        message = Message("prompt" if is_prompt else "reply", values.text(event["text"]))
        time = values.instant(event.get("message_time"), event.get("ts"))
        yield Record(record, 0, time, [] if record in known else [message])
