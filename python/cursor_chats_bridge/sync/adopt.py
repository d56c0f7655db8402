"""Taking an existing journal into a new archive: the earlier scripts', or our own after the archive was lost."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile

from ..archive import chats, messages, sync_state
from ..archive.connection import Archive
from ..archive.ingest import write
from ..archive.ingest.attribution import Attribution
from ..archive.ingest.reconcile import ReadContext
from ..archive.journal import adoption, journal_file
from ..archive.journal.journal_file import Event
from ..archive.maintenance import remask
from ..cursor import READER_VERSION, values, workspaces
from ..model import NO_WORKSPACE_ID, ChatCopy, Link, Mention, Message, Note, Rank, Record
from ..text.strings import counted


@dataclass
class _Found:
    unreadable: int = 0
    # The earliest line that this product, and not the earlier scripts, wrote.
    first_own_line: int | None = None


def adopt_journal(archive: Archive, attribution: Attribution, redact: bool, now: int) -> list[Note]:
    """Adopts all of it before the first sync, and later what the earlier poller adds until an install replaces it."""
    reading = ReadContext(now, 0, redact, history_until=2**62, file_time=now, reader_version=READER_VERSION)
    seen, length = archive.meta.adopted_length, journal_file.length(archive.home)
    notes = _adopt_all(archive, attribution, reading) if seen is None else []
    if seen is not None and length not in (0, seen):
        _adopt_appended(archive, attribution, reading, seen if seen < length else 0)
    if length != seen:
        archive.meta.adopted_length = journal_file.length(archive.home)
    return notes


def mark_unclaimed_as_deleted(archive: Archive) -> None:
    """Labels the adopted chats that no store holds. Call it only once every store has been read."""
    if not archive.meta.adopted_chats_checked:
        sync_state.mark_chats_without_copies_deleted(archive)
        archive.meta.adopted_chats_checked = True


def _adopt_all(archive: Archive, attribution: Attribution, reading: ReadContext) -> list[Note]:
    journal_file.flush(archive)
    with _saving_staged(archive, attribution, reading):
        found = _stage_files(archive)
        archive.meta.first_sync = archive.meta.first_sync or found.first_own_line or reading.now
        archive.meta.adopted_length = 0
    if not found.unreadable:
        return []
    text = (
        f"{counted(found.unreadable, 'line')} of {archive.home / journal_file.FILE_NAME} could not be taken into the "
        "archive: not one JSON object in UTF-8 (cut short, edited, or saved as UTF-16). They are still in that file."
    )
    return [Note("UnreadableJournal", text)]


def _adopt_appended(archive: Archive, attribution: Attribution, reading: ReadContext, start: int) -> None:
    def is_news(event: Event) -> bool:
        chat = chats.number_of(values.identifier(event.get("composer_id")))
        return not messages.has_record(archive, chat, _record_id(event))

    appended = journal_file.lines(archive.home / journal_file.FILE_NAME, start)
    theirs = [event for _, event in appended if event and "text" in event and "message_time" not in event]
    if news := list(filter(is_news, theirs)):
        with _saving_staged(archive, attribution, reading):
            for event in news:
                _stage_message(archive, event)
    if theirs and reading.redact:
        remask.mask_journal(archive)


@contextmanager
def _saving_staged(archive: Archive, attribution: Attribution, reading: ReadContext) -> Iterator[None]:
    """A transaction that ends by saving what was staged in it."""
    with adoption.staging(archive):
        yield
        for chat_id, events in adoption.staged_chats(archive):
            _save(archive, attribution, chat_id, events, reading)
            archive.meta.needs_wipe, archive.meta.adopted_chats_checked = True, False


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
    chat_id = values.identifier(event.get("composer_id"))
    if chat_id and values.text(event.get("text")).strip():
        adoption.stage(archive, chat_id, _record_id(event), event)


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
    held = adoption.make_journal_the_source(archive, number)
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
