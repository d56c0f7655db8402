"""Summaries of the chats that were active in a period."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import selection
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...errors import BridgeError
from ...text import when
from ...text.requests import is_continuation
from ...text.strings import one_line
from .. import results
from ..context import QueryContext
from ..files.file_changes import FileChange, file_changes
from ..history import journal
from ..results import InChat, Loadable, Message
from . import outcomes, totals
from .outcomes import Commit, TestVerdict
from .totals import Total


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
    active_minutes: int | None
    commits: list[Commit]
    tests: list[TestVerdict]


@dataclass(frozen=True)
class Recap:
    since: datetime | None
    until: datetime | None
    projects: list[Total]
    # The most recently active first.
    chats: Loadable[ChatSummary]
    recent_messages: list[Message]


def summary(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    workspace: list[str] | None = None,
    by: str = "chat",
) -> list[ChatSummary] | list[Total]:
    """A summary of each chat with messages written in the period, the least recently active first; or totals."""
    by = by.lower()
    if by not in ("chat", *totals.GROUPINGS):
        raise BridgeError("BadGrouping", f"Choose one of: chat, {', '.join(totals.GROUPINGS)}.")
    chosen, numbers = _active_chats(context, workspace, *when.parse_range(since, until, context.now))
    if by != "chat":
        return totals.totals(context, numbers, chosen, by)
    return sorted((summarise(context, number, chosen) for number in numbers), key=lambda chat: chat.last_time)


def recap(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    window_minutes: int = 60,
    workspace: list[str] | None = None,
    recent_messages: int = 0,
    with_totals: bool = True,
) -> Recap:
    """The totals by project, the summaries and the last so many messages of a period.

    Without ``since``, the period is the window that ends at ``until``, or now.
    """
    start, end = when.parse_range(since, until, context.now)
    start = start or max((end or context.now) - window_minutes * when.MINUTE, when.DAY)
    chosen, numbers = _active_chats(context, workspace, start, end)
    latest_first = sorted(numbers, key=lambda number: _last_time(context, number, chosen), reverse=True)
    return Recap(
        since=when.local(start),
        until=when.local(end) if end else None,
        projects=totals.totals(context, numbers, chosen, "workspace") if with_totals else [],
        chats=Loadable(latest_first, lambda keys: (summarise(context, number, chosen) for number in keys)),
        recent_messages=journal.latest(context, chosen, recent_messages) if recent_messages else [],
    )


def _active_chats(
    context: QueryContext, workspace: list[str] | None, start: int | None, end: int | None
) -> tuple[Selection, list[int]]:
    """The period's messages, and the numbers of their chats."""
    context.refresh(start)
    chosen = journal.period(context, workspace, start, end)
    numbers = selection.chats_of(context.archive, chosen)
    journal.report(context, chosen, bool(numbers), {"workspace": workspace})
    return chosen, numbers


def _last_time(context: QueryContext, number: int, chosen: Selection) -> int:
    last = selection.rows(context.archive, replace(chosen, chats=[number]), "time", 1, with_output=False)
    return last[0].time if last else 0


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
        asked=[one_line(row.text, 200) for row in rows if row.kind == "prompt" and not is_continuation(row.text)],
        files=file_changes(rows, label.workspace_path),
        # Of repeated runs, the last of each outcome stays.
        commands=list(dict.fromkeys(reversed(commands)))[::-1],
        last_reply=next((one_line(row.text, 200) for row in reversed(rows) if row.kind == "reply"), None),
        active_minutes=totals.active_minutes(totals.recorded_times(rows)),
        commits=outcomes.commits(context.archive, rows),
        tests=outcomes.latest_tests(context.archive, rows, label.workspace_path),
    )


def _command_line(run: MessageRow) -> str:
    """A command with its outcome in front, unless it went well: ``(exit 1) pytest``."""
    has_no_code = run.status in ("error", "cancelled", "rejected", "waiting")
    outcome = f"({run.status}) " if has_no_code else f"(exit {run.exit_code}) " if run.exit_code else ""
    return one_line(outcome + (run.command or "a command"), 200)
