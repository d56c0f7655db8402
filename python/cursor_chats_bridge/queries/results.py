"""The answers that several queries share. Their fields are the cmdlets' output properties."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from ..archive import read
from ..archive.connection import Row
from ..model import ROLE_OF_KIND
from ..text import paths, when
from .query_context import QueryContext

T = TypeVar("T")


@dataclass(frozen=True)
class Loadable(Generic[T]):
    """A long answer: its keys are known, and its items are loaded as they are wanted."""

    keys: list[int]
    load: Callable[[Sequence[int]], Iterator[T]]

    def __iter__(self) -> Iterator[T]:
        return self.load(self.keys)


@dataclass(frozen=True)
class InChat:
    chat_id: str
    chat_name: str
    workspace_id: str | None
    workspace_path: str | None


@dataclass(frozen=True)
class Chat(InChat):
    workspace_name: str | None
    subtitle: str
    state: str
    created: datetime | None
    last_activity: datetime
    message_count: int
    is_archived: bool
    is_subagent: bool
    parent_id: str | None
    is_incomplete: bool
    source: str


@dataclass(frozen=True)
class Message(InChat):
    message_id: str
    time: datetime
    time_is_estimated: bool
    role: str
    kind: str
    state: str
    text: str
    tool: str | None
    status: str | None
    path: str | None
    command: str | None
    exit_code: int | None
    output: str | None


@dataclass(frozen=True)
class FileChange:
    path: str
    edits: int
    lines_added: int | None
    lines_removed: int | None


def in_chat(context: QueryContext, chat: Row) -> tuple[str, str, str | None, str | None]:
    workspace = context.workspaces.get(chat["workspace_id"])
    return chat["chat_id"], chat["name"], chat["workspace_id"], workspace.path if workspace else None


def chat_of(context: QueryContext, row: Row) -> Chat:
    workspace = context.workspaces.get(row["workspace_id"])
    return Chat(
        *in_chat(context, row),
        workspace_name=workspace.name if workspace else None,
        subtitle=row["subtitle"],
        state="deleted" if row["deleted"] else "current",
        created=when.local(row["created"]) if row["created"] else None,
        last_activity=when.local(row["last_time"]),
        message_count=row["message_count"],
        is_archived=bool(row["archived"]),
        is_subagent=bool(row["is_subagent"]),
        parent_id=row["parent_id"],
        is_incomplete=bool(row["gaps"]),
        source=row["layout"],
    )


def state_of(message: Row, chat: Row) -> str:
    return "rewound" if message["state"] != "current" else "deleted" if chat["deleted"] else "current"


def message_of(context: QueryContext, row: Row) -> Message:
    chat = context.chats[row["chat"]]
    return Message(
        *in_chat(context, chat),
        message_id=row["record"] + row["part"],
        time=when.local(row["time"]),
        time_is_estimated=bool(row["estimated"]),
        role=ROLE_OF_KIND[row["kind"]],
        kind=row["kind"],
        state=state_of(row, chat),
        text=row["text"],
        tool=row["tool"],
        status=row["status"],
        path=row["path"],
        command=row["command"],
        exit_code=row["exit_code"],
        output=row["output"],
    )


def messages(context: QueryContext, ids: list[int]) -> Loadable[Message]:
    return Loadable(ids, lambda keys: (message_of(context, row) for row in read.load(context.archive, keys)))


def changes_a_file(row: Row) -> bool:
    return row["action"] in ("edit", "delete") and row["status"] not in ("error", "cancelled", "rejected", "waiting")


def file_changes(edits: Iterable[Row], workspace_path: str | None) -> list[FileChange]:
    """One entry a file, in the order of first change. Line counts are unknown if no edit recorded any."""
    by_file: dict[str, list[Row]] = {}
    for row in edits:
        if row["path"] and changes_a_file(row):
            by_file.setdefault(paths.resolve(row["path"], workspace_path), []).append(row)

    def total(rows: list[Row], column: str) -> int | None:
        known = [row[column] for row in rows if row[column] is not None]
        return sum(known) if known else None

    return [
        FileChange(
            paths.relative(rows[0]["path"], workspace_path),
            len(rows),
            total(rows, "lines_added"),
            total(rows, "lines_removed"),
        )
        for rows in by_file.values()
    ]
