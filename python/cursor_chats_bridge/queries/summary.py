"""What happened in a period, summed up."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from ..archive import selection
from ..archive.messages import MessageRow
from ..archive.selection import Selection
from ..text import when
from ..text.strings import one_line
from . import journal, results
from .file_changes import FileChange, file_changes
from .query_context import QueryContext
from .results import InChat, Message


@dataclass(frozen=True)
class ChatSummary(InChat):
    is_subagent: bool
    first_time: datetime
    last_time: datetime
    prompt_count: int
    reply_count: int
    tool_call_count: int
    asked: list[str]
    files: list[FileChange]
    commands: list[str]
    last_reply: str | None


@dataclass(frozen=True)
class Recap:
    since: datetime | None
    # The least recently active first.
    chats: list[ChatSummary]
    recent_messages: list[Message]


def summary(
    context: QueryContext, *, since: str | None = None, until: str | None = None, workspace: list[str] | None = None
) -> list[ChatSummary]:
    """A summary of each chat with messages written in the period, the least recently active first."""
    return recap(context, since=since, until=until, workspace=workspace).chats


def recap(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    workspace: list[str] | None = None,
    recent_messages: int = 0,
) -> Recap:
    """The summaries of a period, with its last so many messages."""
    start, end = when.parse_range(since, until, context.now)
    context.refresh(start)
    chosen = journal.period(context, workspace, start, end)
    numbers = selection.chats_of(context.archive, chosen)
    journal.report(context, chosen, bool(numbers), {"workspace": workspace})
    found = sorted((summarise(context, number, chosen) for number in numbers), key=lambda chat: chat.last_time)
    recent = journal.latest(context, chosen, recent_messages) if recent_messages else []
    return Recap(when.local(start) if start else None, found, recent)


def summarise(context: QueryContext, number: int, chosen: Selection) -> ChatSummary:
    """The summary of those of a chat's messages that are selected. There must be one."""
    chat = context.chat(number)
    rows = selection.rows(context.archive, replace(chosen, chats=[number]), "time", with_output=False)
    counts, label = Counter(row.kind for row in rows), results.in_chat(context, chat)
    commands = [_command_line(row) for row in rows if row.action == "command"]
    return ChatSummary(
        *label,
        is_subagent=bool(chat.is_subagent),
        first_time=when.local(min(row.time for row in rows)),
        last_time=when.local(max(row.time for row in rows)),
        prompt_count=counts["prompt"],
        reply_count=counts["reply"],
        tool_call_count=counts["tool"],
        asked=[one_line(row.text, 200) for row in rows if row.kind == "prompt"],
        files=file_changes(rows, label.workspace_path),
        # Of repeated runs, the last of each outcome stays.
        commands=list(dict.fromkeys(reversed(commands)))[::-1],
        last_reply=next((one_line(row.text, 200) for row in reversed(rows) if row.kind == "reply"), None),
    )


def _command_line(run: MessageRow) -> str:
    """A command with its outcome in front, unless it went well: ``(exit 1) pytest``."""
    outcome = (
        run.status if run.status in ("error", "cancelled", "rejected") else run.exit_code and f"exit {run.exit_code}"
    )
    return one_line(f"({outcome}) " * bool(outcome) + (run.command or "a command"), 200)
