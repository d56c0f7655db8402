"""All that is needed to take over a chat, derived from the record alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import chats, content, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...model import PROSE, Todo
from ...shell.steps import Step
from ...sync import turn_state
from ...text import when
from ...text.strings import counted, cut_middle, one_line
from .. import results
from ..context import QueryContext
from ..files.file_changes import FileChange, by_file, latest_file_changes
from ..lookup import scope
from ..results import Chat, InChat
from . import alerts, board, commands, middle_requests, recent_steps
from .alert import worded
from .commands import CommandRun
from .recent_steps import MAX_CALLS, MAX_REQUESTS

# As JSON. A reply to Claude adds a few lines.
MAX_CHARACTERS = 3700
_OTHER_CHATS = 3


@dataclass(frozen=True)
class _Limits:
    # In characters.
    request: int
    middle_requests: int
    reply: int
    plan: int
    output: int
    # In items.
    files: int
    commands: int
    todos: int


# The first with which the handoff fits is used. What the user asked for gives way last.
_LIMITS = (
    _Limits(request=400, middle_requests=1600, reply=700, plan=500, output=400, files=12, commands=5, todos=8),
    _Limits(request=400, middle_requests=1000, reply=500, plan=300, output=250, files=8, commands=3, todos=6),
    _Limits(request=300, middle_requests=800, reply=300, plan=200, output=150, files=5, commands=2, todos=4),
    _Limits(request=200, middle_requests=600, reply=200, plan=100, output=100, files=3, commands=1, todos=3),
    _Limits(request=150, middle_requests=400, reply=120, plan=60, output=0, files=1, commands=1, todos=1),
)


@dataclass(frozen=True)
class Handoff(InChat):
    alerts: list[str]
    state: str
    evidence: str
    last_activity: datetime
    goal: str | None
    latest_request: str | None
    latest_reply: str | None
    plan: str | None
    open_todos: list[str]
    files: list[FileChange]
    commands: list[CommandRun]
    other_chats: list[Chat]
    left_out: list[str]
    # Those between the goal and the latest request.
    requests: list[str]


def handoff(
    context: QueryContext, *, workspace: list[str] | None = None, chat_id: list[str] | None = None
) -> list[Handoff]:
    """The handoffs of the named chats, or of each workspace's foremost agent."""
    return [build(context, chat) for chat in board.chosen_chats(context, workspace, chat_id)]


def build(context: QueryContext, chat: ChatRow) -> Handoff:
    context.warn_if_incomplete([chat])
    archive, label, now = context.archive, results.in_chat(context, chat), context.clock()
    turn, weighed = turn_state.state_of_chat(archive, chat, now), recent_steps.steps_of_chat(context, chat)
    every_call, requests, raised = weighed.calls, weighed.requests, alerts.alerts_in(context, chat, weighed, turn.state)
    goal = selection.requests(archive, chat.number, first=1)
    calls = [call for call in every_call if call.state == "current"]
    whole = Handoff(
        *label,
        alerts=worded(raised),
        state=turn.state,
        evidence=turn.evidence(now),
        last_activity=when.local(chat.last_time),
        goal=goal[0].text if goal else None,
        latest_request=requests[-1].text if requests else None,
        latest_reply=_latest_reply(context, chat),
        plan=next((call.output or "" for call in reversed(calls) if call.action == "plan"), None),
        open_todos=_open_todos(chat, calls),
        files=latest_file_changes(context, chat, calls, _LIMITS[0].files),
        commands=[],
        other_chats=_other_chats(context, chat),
        left_out=_not_weighed(every_call, requests),
        requests=middle_requests.shortened([one.text for one in requests[:-1] if one.id != goal[0].id]),
    )
    runs = [step for step in weighed.current if step.command]
    named = [alert.row.id for alert in raised if alert.row and alert.kind in ("failed", "doubt")]
    suspects = [run for row_id in named for run in runs if run.id == row_id]
    file_count = len(by_file(calls, label.workspace_path))
    for limits in _LIMITS:
        shortened = _shortened(whole, limits, runs, suspects, file_count)
        if _size(shortened) <= MAX_CHARACTERS:
            break
    return shortened


def alerts_of(context: QueryContext, chat: ChatRow, state: str) -> list[str]:
    """The alerts of a chat whose agent is in this state, without the cost of the rest of its handoff."""
    return worded(alerts.alerts_of(context, chat, state))


def _latest_reply(context: QueryContext, chat: ChatRow) -> str | None:
    """The reply to the latest request. One from before that request would pass for its answer."""
    said = selection.rows(context.archive, Selection([chat.number], PROSE, ("current",), with_briefs=True), "chat", 1)
    return next((message.text for message in said if message.kind == "reply"), None)


def _not_weighed(calls: list[MessageRow], requests: list[MessageRow]) -> list[str]:
    rewound = [call.action for call in calls if call.state != "current"]
    counts = {
        "rewound edit": rewound.count("edit") + rewound.count("delete"),
        "rewound command": rewound.count("command"),
    }
    return (
        _counted(counts)
        + [f"whatever came before the last {MAX_CALLS} commands and edits"] * (len(calls) >= MAX_CALLS)
        + [f"requests before the last {MAX_REQUESTS}"] * (len(requests) >= MAX_REQUESTS)
    )


def _counted(counts: dict[str, int]) -> list[str]:
    return [counted(count, noun) for noun, count in counts.items() if count > 0]


def _shortened(whole: Handoff, limits: _Limits, runs: list[Step], suspects: list[Step], file_count: int) -> Handoff:
    def cut(text: str | None, limit: int) -> str | None:
        return text and cut_middle(text.strip(), limit)

    # The alerts name every suspect, so a tight handoff can do without repeating them.
    shown = {step.id for step in [*suspects[: limits.commands], *runs[-limits.commands :]]}
    with_output = {step.id for step in suspects[:2]}
    requests = middle_requests.chosen(whole.requests, limits.middle_requests)
    counts = {
        "earlier file": file_count - limits.files,
        "earlier command": len(runs) - len(shown),
        "more open to-do": len(whole.open_todos) - limits.todos,
        "other request": len(whole.requests) - len(requests),
    }
    return replace(
        whole,
        goal=cut(whole.goal, limits.request),
        latest_request=cut(whole.latest_request, limits.request),
        latest_reply=cut(whole.latest_reply, limits.reply),
        plan=cut(whole.plan, limits.plan),
        open_todos=whole.open_todos[: limits.todos],
        files=whole.files[-limits.files :],
        commands=[commands.describe(run, limits.output * (run.id in with_output)) for run in runs if run.id in shown],
        left_out=_counted(counts) + whole.left_out,
        requests=requests,
    )


def _size(value: object) -> int:
    """About how many characters a value takes as JSON that leaves out empty fields."""
    if isinstance(value, list):
        return sum(map(_size, value)) + len(value) + 1
    if isinstance(value, Chat):
        # Only its id, name, time and state are shown.
        return len(value.chat_id) + len(value.chat_name) + 105
    if isinstance(value, (Handoff, FileChange, CommandRun)):
        return sum(len(name) + 4 + _size(part) for name, part in vars(value).items() if part not in (None, [], "")) + 1
    text = str(value)
    return len(text) + sum(map(text.count, '"\\\n\t')) + 2


def _open_todos(chat: ChatRow, calls: list[MessageRow]) -> list[str]:
    """The open items of the chat's own list, or else of what its to-do tools said, merged."""
    merged: dict[str, Todo] = {}
    for stored in (
        [chat.todos] if chat.todos else [call.todos for call in calls if call.todos and call.chat == chat.number]
    ):
        for todo in content.decode_todos(stored):
            merged[todo.id] = Todo(todo.id, todo.text or merged.get(todo.id, todo).text, todo.status)
    return [
        one_line(todo.text, 100) + (" (in progress)" if "progress" in todo.status.lower() else "")
        for todo in merged.values()
        if not todo.status.lower().endswith(("completed", "cancelled"))
    ]


def _other_chats(context: QueryContext, chat: ChatRow) -> list[Chat]:
    """The project's other busy agents, then its chats that were active within a day of this one, or since."""
    project = [workspace for workspace in scope.workspaces_of_chat(context, chat) if workspace != scope.NO_WORKSPACE]
    nearby = scope.within(context, project)
    busy = [run.chat for run in board.recent_runs(context, nearby) if run.turn.is_busy and run.chat != chat]
    since = min(chat.last_time, context.now) - when.DAY
    recent = replace(nearby, since=since, with_subagents=False, with_deleted=False)
    others = [*busy, *chats.most_recent(context.archive, recent, context.now, _OTHER_CHATS + 1)]
    others = list({other.number: other for other in others if other.number != chat.number}.values())
    return [results.chat_of(context, other) for other in others[: min(max(len(busy), _OTHER_CHATS), 2 * _OTHER_CHATS)]]
