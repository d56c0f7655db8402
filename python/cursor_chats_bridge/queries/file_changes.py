"""Edits, summed up by file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..archive.chats import ChatRow
from ..archive.messages import MessageRow
from ..text import paths
from .query_context import QueryContext
from .results import in_chat


@dataclass(frozen=True)
class FileChange:
    path: str
    edits: int
    lines_added: int | None
    lines_removed: int | None


def changes_a_file(row: MessageRow) -> bool:
    return row.action in ("edit", "delete") and row.status not in ("error", "cancelled", "rejected", "waiting")


def by_file(calls: Iterable[MessageRow], workspace_path: str | None) -> dict[str, list[MessageRow]]:
    """The calls that changed a file, by the file's path key, in the order of first change."""
    found: dict[str, list[MessageRow]] = {}
    for row in calls:
        if row.path and changes_a_file(row):
            found.setdefault(paths.resolve(row.path, workspace_path), []).append(row)
    return found


def file_changes(calls: Iterable[MessageRow], workspace_path: str | None) -> list[FileChange]:
    """One entry a file, in the order of first change. Line counts are unknown if no edit recorded any."""
    return [
        FileChange(
            paths.relative(rows[0].path or "", workspace_path),
            len(rows),
            _total(row.lines_added for row in rows),
            _total(row.lines_removed for row in rows),
        )
        for rows in by_file(calls, workspace_path).values()
    ]


def latest_file_changes(
    context: QueryContext, chat: ChatRow, calls: Iterable[MessageRow], last: int
) -> list[FileChange]:
    """The last so many files that a chat's calls changed."""
    return file_changes(calls, in_chat(context, chat).workspace_path)[-last:]


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
