"""Keeping the full-text index in step with the messages and titles. The caller holds the writer's lock.

The table unindexed notes what has changed. The index keeps its own copy of the text that it was given,
so removing a row does not depend on preparing that text in the same way again.
"""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Iterator

from ..connection import Archive
from .index_text import for_index

TOKENIZER = "porter ascii"
# Of a longer text, half of this many characters are indexed from its start and half from its end.
MAX_OUTPUT, MAX_THOUGHT = 600, 4000

# Raise it when text is prepared in another way: the index is then built anew.
_VERSION, _VERSION_KEY = 2, "search_index"
# The first batch is all that a sync in a hurry does.
_FIRST_BATCH, _BATCH = 200, 5000

_BRIDGE_COMMAND = re.compile(r"[a-z]-cursor(?:chat|journal|message|handoff|agent|change|risk|file)|cursor.chats")
# Every answer to Claude and every line of the journal names a chat so.
_BRIDGE_FIELD, _BRIDGE_FIELD_WITHIN = '"composer_id":', 20_000


def is_supported(archive: Archive) -> bool:
    """Whether this Python's SQLite has FTS5."""
    try:
        return bool(archive.value("SELECT fts5_source_id()"))
    except sqlite3.OperationalError as error:
        if "no such function" not in str(error):
            raise
        return False


def exists(archive: Archive) -> bool:
    """Whether there is an index of this release's kind, complete or not."""
    return bool(archive.meta.get(_VERSION_KEY) == _VERSION)


def backlog(archive: Archive) -> int:
    """How many messages and titles the index has yet to take in."""
    return int(archive.value(f"SELECT count(*) FROM {'unindexed' if exists(archive) else 'messages'}"))


def invalidate(archive: Archive) -> None:
    """Has the next update build the index anew."""
    archive.meta.set(_VERSION_KEY, None)


def update(archive: Archive, seconds: float) -> None:
    """Indexes one small batch, and then more for as long as this. Each batch is a transaction."""
    if not is_supported(archive):
        return
    deadline, size = time.monotonic() + seconds, _FIRST_BATCH
    if not exists(archive):
        _create(archive)
    while (
        last := archive.value("SELECT max(id) FROM (SELECT id FROM unindexed ORDER BY id LIMIT ?)", size)
    ) is not None:
        with archive.transaction():
            _drop_outdated(archive, last)
            _add(archive, last)
        if time.monotonic() >= deadline:
            return
        size = _BATCH


def purge(archive: Archive) -> None:
    """Removes every trace of text that has left the archive or is hidden. Deleting a row only marks its words."""
    if not archive.value("SELECT 1 FROM sqlite_master WHERE name = 'search_index'"):
        return
    with archive.transaction():
        if is_supported(archive) and exists(archive):
            _drop_outdated(archive, archive.value("SELECT ifnull(max(id), 0) FROM unindexed"))
            archive.run("INSERT INTO search_index (search_index) VALUES ('optimize')")
        else:
            # Another Python made it. FTS5 needs the rows up to 10, which hold no text, to drop the table later.
            for rows in ("content", "idx", "data WHERE id > 10"):
                archive.run(f"DELETE FROM search_index_{rows}")
            invalidate(archive)


def _create(archive: Archive) -> None:
    with archive.transaction():
        for statement in (
            "DROP TABLE IF EXISTS search_stems",
            "DROP TABLE IF EXISTS search_index",
            f"CREATE VIRTUAL TABLE search_index USING fts5(text, tokenize = '{TOKENIZER}')",
            "CREATE VIRTUAL TABLE search_stems USING fts5vocab(search_index, row)",
            "DELETE FROM bridge_output",
            "INSERT OR IGNORE INTO unindexed SELECT id FROM messages UNION ALL SELECT -number FROM chats",
        ):
            archive.run(statement)
        archive.meta.set(_VERSION_KEY, _VERSION)


def _drop_outdated(archive: Archive, last: int) -> None:
    outdated = "SELECT id FROM unindexed CROSS JOIN search_index_docsize USING (id) WHERE id <= ?"
    rows = archive.rows(outdated, last)
    archive.db.executemany("DELETE FROM search_index WHERE rowid = ?", rows)
    archive.db.executemany("DELETE FROM bridge_output WHERE id = ?", rows)


def _add(archive: Archive, last: int) -> None:
    titles = """SELECT id, CASE name WHEN opening_line THEN '' ELSE name END || ' ' || subtitle
                FROM unindexed CROSS JOIN chats ON number = -id WHERE id <= min(?, -1) AND NOT excluded ORDER BY id"""
    messages = """SELECT u.id, kind, action, tool, text, command, arguments, attachments, output
                  FROM unindexed u CROSS JOIN messages m ON m.id = u.id CROSS JOIN chats ON number = chat
                  WHERE u.id BETWEEN 1 AND ? AND NOT excluded ORDER BY u.id"""
    from_bridge = []

    def texts() -> Iterator[tuple[int, str]]:
        yield from ((key, for_index(title)) for key, title in archive.rows(titles, last) if title.strip())
        for key, kind, action, tool, text, command, arguments, attachments, output in archive.db.execute(
            messages, (last,)
        ):
            if is_from_bridge(command or tool, output or text):
                from_bridge.append((key,))
            if kind == "thinking":
                text = _ends(text, MAX_THOUGHT)
            if command and command not in text:
                text += "\n" + _ends(command, MAX_OUTPUT)
            for part in (attachments, arguments, output):
                if part:
                    text += "\n" + (part if action in ("plan", "question") else _ends(part, MAX_OUTPUT))
            yield key, for_index(text)

    archive.db.executemany("INSERT INTO search_index (rowid, text) VALUES (?, ?)", texts())
    archive.db.executemany("INSERT OR IGNORE INTO bridge_output VALUES (?)", from_bridge)
    archive.run("DELETE FROM unindexed WHERE id <= ?", last)


def is_from_bridge(called: str | None, text: str) -> bool:
    """Whether a message is a call of this bridge, or quotes its answer."""
    if called and "cursor" in (called := called.lower()) and _BRIDGE_COMMAND.search(called):
        return True
    return _BRIDGE_FIELD in text[:_BRIDGE_FIELD_WITHIN]


def _ends(text: str, limit: int) -> str:
    """The start and the end of a long text, without the words that the cuts would halve."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-limit // 2 :]
    return f"{head[: max(head.rfind(' '), len(head) - 40)]}\n{tail[tail.find(' ', 0, 40) + 1 :]}"
