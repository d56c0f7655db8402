"""One message as a row: masked, bounded and ready for search."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..model import Message, Todo
from ..text.strings import cut_middle, fold, one_line
from .connection import Archive

Mask = Callable[[str], str]

MAX_OUTPUT = 16_000
_TOOL_LINE = 200


class Content(NamedTuple):
    """The columns that say what a message is, as opposed to where it stands."""

    kind: str
    progress: str
    text: str
    tool: str | None = None
    action: str | None = None
    status: str | None = None
    exit_code: int | None = None
    lines_added: int | None = None
    lines_removed: int | None = None
    path: str | None = None
    command: str | None = None
    todos: str | None = None
    output: str | None = None


class Place(NamedTuple):
    chat: int
    record: str
    part: str
    position: int
    state: str
    time: int
    estimated: bool
    sort_time: int
    inherited: bool
    revision: int
    told: int | None
    waiting: int | None
    digest: int


_COLUMNS = Place._fields + Content._fields
_INSERT = f"INSERT INTO messages ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_INDEX = "INSERT OR REPLACE INTO folded VALUES (?, ?)"


def content_of(message: Message, mask: Mask) -> Content:
    """Masks before it shortens, since half a secret no longer looks like one."""
    call = message.tool
    if not call:
        return Content(message.kind, message.progress, mask(message.text))
    return Content(
        "tool",
        message.progress,
        one_line(mask(message.text), _TOOL_LINE),
        call.name,
        call.action,
        call.status,
        call.exit_code,
        call.lines_added,
        call.lines_removed,
        call.path and mask(call.path),
        call.command and mask(call.command),
        encode_todos(call.todos, mask),
        call.output and cut_middle(mask(call.output), MAX_OUTPUT),
    )


def encode_todos(todos: list[Todo] | None, mask: Mask) -> str | None:
    return json.dumps([[mask(todo.id), mask(todo.text), todo.status[:20]] for todo in todos]) if todos else None


def decode_todos(stored: str | None) -> list[Todo]:
    return [Todo(*todo) for todo in json.loads(stored or "[]")]


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def searchable(text: str) -> str:
    """GLOB stops at a NUL."""
    return fold(text).replace("\0", "\ufffd")


def insert(archive: Archive, places: list[Place], contents: list[Content]) -> Sequence[int]:
    """Returns the new ids."""
    if not places:
        return ()
    archive.db.executemany(_INSERT, [place + content for place, content in zip(places, contents, strict=True)])
    end = archive.value("SELECT last_insert_rowid()") + 1
    ids = range(end - len(places), end)
    texts = [_all_text(content.text, content.command, content.output) for content in contents]
    archive.db.executemany(_INDEX, zip(ids, texts, strict=True))
    return ids


def rewrite(archive: Archive, message_id: int, content: Content, **columns: Any) -> None:
    archive.update("messages", "id", message_id, **content._asdict(), **columns)
    archive.run(_INDEX, message_id, _all_text(content.text, content.command, content.output))


def stored(archive: Archive, message_id: int) -> tuple[Place, Content]:
    row = archive.rows(f"SELECT {', '.join(_COLUMNS)} FROM messages WHERE id = ?", message_id)[0]
    return Place(*row[: len(Place._fields)]), Content(*row[len(Place._fields) :])


def delete(archive: Archive, condition: str, *parameters: object) -> None:
    archive.run(f"DELETE FROM folded WHERE id IN (SELECT id FROM messages WHERE {condition})", *parameters)
    archive.run(f"DELETE FROM messages WHERE {condition}", *parameters)


def fold_all(archive: Archive) -> None:
    for message_id, *texts in archive.db.execute("SELECT id, text, command, output FROM messages"):
        archive.run(_INDEX, message_id, _all_text(*texts))


def _all_text(text: str, command: str | None, output: str | None) -> str:
    if command and command not in text:
        text += "\n" + command
    return searchable(f"{text}\n{output}" if output else text)
