"""A chat's latest requests and calls, from which its handoff and its alerts are built."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import attrgetter

from ...archive import chats, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ...model import PROSE
from ...shell.path_kinds import Project
from ...shell.steps import Step
from ..context import QueryContext
from . import commands

# Limits on the commands, edits and plans, and on the requests, so that the cost is the same however long the chat.
MAX_CALLS = 300
MAX_REQUESTS = 200


@dataclass(frozen=True)
class RecentSteps:
    requests: list[MessageRow]
    # The calls that did something, rewound ones and those of subagents too.
    calls: list[MessageRow]
    # Requests and calls together: by id, as steps in order, and as steps without the rewound ones.
    rows: dict[int, MessageRow]
    steps: list[Step]
    current: list[Step]
    project: Project


def steps_of_chat(
    context: QueryContext, chat: ChatRow, end: int | None = None, max_calls: int = MAX_CALLS
) -> RecentSteps:
    """A chat's latest steps, or those that were its latest at the time ``end``."""
    asked = Selection([chat.number], ("prompt",), ("current",), end=end, with_briefs=True)
    requests, calls = (
        selection.rows(context.archive, asked, "chat", MAX_REQUESTS),
        _calls(context, chat, end, max_calls),
    )
    rows = {row.id: row for row in sorted([*requests, *calls], key=attrgetter("sort_time", "position"))}
    steps = commands.steps_of(context, chat, rows.values())
    current = [step for step in steps if rows[step.id].state == "current"]
    return RecentSteps(requests, calls, rows, steps, current, commands.project_of(context, chat))


def latest_reply(context: QueryContext, chat: ChatRow) -> str | None:
    """The reply to the latest request. One from before that request would pass for its answer."""
    said = selection.rows(context.archive, Selection([chat.number], PROSE, ("current",), with_briefs=True), "chat", 1)
    return next((message.text for message in said if message.kind == "reply"), None)


def _calls(context: QueryContext, chat: ChatRow, end: int | None, limit: int) -> list[MessageRow]:
    own = Selection(
        [chat.number], states=SHOWN_STATES, end=end, actions=("command", "edit", "delete", "plan", "todos", "other")
    )
    calls = selection.rows(context.archive, own, "chat", limit)
    if subagents := [subagent.number for subagent in chats.with_descendants(context.archive, chat)[1:]]:
        calls += selection.rows(context.archive, replace(own, chats=subagents, with_inherited=False), "time", limit)
    return sorted(calls, key=attrgetter("sort_time"))[-limit:]
