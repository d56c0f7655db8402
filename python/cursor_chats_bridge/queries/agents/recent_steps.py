"""A chat's latest requests and calls, which are all that a handoff and its alerts weigh."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import attrgetter

from ...archive import chats, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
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


def steps_of_chat(context: QueryContext, chat: ChatRow) -> RecentSteps:
    requests, calls = selection.requests(context.archive, chat.number, MAX_REQUESTS), _calls(context, chat)
    rows = {row.id: row for row in sorted([*requests, *calls], key=attrgetter("sort_time", "position"))}
    steps = commands.steps_of(context, chat, rows.values())
    current = [step for step in steps if rows[step.id].state == "current"]
    return RecentSteps(requests, calls, rows, steps, current, commands.project_of(context, chat))


def _calls(context: QueryContext, chat: ChatRow) -> list[MessageRow]:
    own = Selection([chat.number], states=SHOWN_STATES, actions=("command", "edit", "delete", "plan", "todos"))
    calls = selection.rows(context.archive, own, "chat", MAX_CALLS)
    if helpers := [helper.number for helper in chats.with_descendants(context.archive, chat)[1:]]:
        calls += selection.rows(context.archive, replace(own, chats=helpers, with_inherited=False), "time", MAX_CALLS)
    return sorted(calls, key=attrgetter("sort_time"))[-MAX_CALLS:]
