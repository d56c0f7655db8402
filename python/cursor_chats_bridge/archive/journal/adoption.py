"""The archive's side of adopting a journal. Lines are staged in SQLite, so that memory does not grow with them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ...model import Rank
from ..chats import by_number, number_of
from ..connection import Archive
from .journal_file import Event

SOURCE = "journal"


@contextmanager
def staging(archive: Archive) -> Iterator[None]:
    """A transaction in which lines can be staged."""
    with archive.transaction():
        archive.run("CREATE TABLE staged (chat_id TEXT, record TEXT, event TEXT, PRIMARY KEY (chat_id, record))")
        yield
        archive.run("DROP TABLE staged")


def is_journaled(archive: Archive, chat_id: str, record: str) -> bool:
    """Whether the archive holds the record, and knows that the journal has it."""
    sql = "SELECT 1 FROM messages WHERE chat = ? AND record = ? AND journaled IS NOT NULL"
    return bool(archive.value(sql, number_of(chat_id), record))


def stage(archive: Archive, chat_id: str, record: str, event: Event) -> None:
    """Stages a line. Of duplicates, the last has the fullest text and the first the truest time."""
    first = json.loads(
        archive.value("SELECT event FROM staged WHERE chat_id = ? AND record = ?", chat_id, record) or "{}"
    )
    sql = "INSERT INTO staged VALUES (?1, ?2, ?3) ON CONFLICT (chat_id, record) DO UPDATE SET event = ?3"
    archive.run(sql, chat_id, record, json.dumps(event | {"ts": first.get("ts", event.get("ts"))}))


def staged_chats(archive: Archive) -> Iterator[tuple[str, dict[str, Event]]]:
    """Each chat's id, with its staged lines by record id."""
    for chat_id in archive.column("SELECT DISTINCT chat_id FROM staged"):
        rows = archive.rows("SELECT record, event FROM staged WHERE chat_id = ? ORDER BY rowid", chat_id)
        yield chat_id, {record: json.loads(event) for record, event in rows}


@contextmanager
def journal_as_source(archive: Archive, number: int) -> Iterator[list[str]]:
    """Lets the journal's lines, which have the source's ids, continue a stored chat. Gives its records' ids."""
    chat = by_number(archive, number)
    archive.update("chats", "number", number, store=SOURCE, rank=Rank.JOURNAL)
    sql = "SELECT record FROM messages WHERE chat = ? AND state = 'current' GROUP BY record ORDER BY min(position)"
    yield archive.column(sql, number)
    if chat:
        archive.update("chats", "number", number, store=chat.store, rank=chat.rank, layout=chat.layout)


def mark_adopted(archive: Archive, chat: int, record: str, is_time_estimated: bool) -> None:
    sql = """UPDATE messages SET estimated = ?, pending_since = NULL, journaled = ifnull(journaled, 0)
             WHERE chat = ? AND record = ?"""
    archive.run(sql, is_time_estimated, chat, record)
