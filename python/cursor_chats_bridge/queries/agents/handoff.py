"""The handoff: what is needed to take over a chat, built from its stored messages."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import chats, content, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...checks.verdicts import checks
from ...model import Todo
from ...sync import turn_state
from ...text import paths, when
from ...text.strings import counted, cut_middle, one_line
from .. import results
from ..context import QueryContext
from ..files.file_changes import FileChange, by_file, latest_file_changes
from ..results import Chat, InChat
from . import alerts, board, commands, recent_steps, requests
from .alert import Alert, worded
from .commands import CommandRun
from .recent_steps import MAX_CALLS, MAX_REQUESTS, RecentSteps

# As JSON. A reply to Claude adds a few lines.
MAX_CHARACTERS = 5700
_MAX_OTHER_CHATS = 6


@dataclass(frozen=True)
class _Limits:
    # In characters.
    reply: int
    request: int
    goal: int
    requests: int
    plan: int
    output: int
    # In items.
    files: int
    commands: int
    todos: int


# The first with which the handoff fits is used. The last reply and the current request give way last.
_LIMITS = (
    _Limits(reply=4000, request=2000, goal=800, requests=1600, plan=800, output=400, files=12, commands=5, todos=8),
    _Limits(reply=4000, request=2000, goal=500, requests=1200, plan=400, output=250, files=8, commands=4, todos=6),
    _Limits(reply=3500, request=2000, goal=300, requests=800, plan=200, output=0, files=5, commands=3, todos=4),
    _Limits(reply=2000, request=2000, goal=400, requests=1000, plan=300, output=200, files=6, commands=3, todos=5),
    _Limits(reply=2000, request=1200, goal=300, requests=700, plan=150, output=0, files=4, commands=2, todos=3),
    _Limits(reply=2000, request=500, goal=150, requests=400, plan=80, output=0, files=2, commands=1, todos=2),
    _Limits(reply=1000, request=400, goal=150, requests=400, plan=60, output=0, files=1, commands=1, todos=1),
)


@dataclass(frozen=True)
class Handoff(InChat):
    alerts: list[str]
    state: str
    evidence: str
    last_activity: datetime
    # The request that began the present topic.
    goal: str | None
    latest_request: str | None
    latest_reply: str | None
    plan: str | None
    open_todos: list[str]
    files: list[FileChange]
    commands: list[CommandRun]
    other_chats: list[Chat]
    left_out: list[str]
    # The others but the first, in order.
    requests: list[str]
    # The chat's first request, where the topic has changed since.
    first_request: str | None
    # The end of the reply that the latest request answers, where that is as bare as "A" or "fix it".
    in_reply_to: str | None


def handoff(
    context: QueryContext, *, workspace: list[str] | None = None, chat_id: list[str] | None = None
) -> list[Handoff]:
    """The handoffs of the named chats, or of each workspace's busy agent or active chat."""
    return [build(context, chat) for chat in board.chosen_chats(context, workspace, chat_id)]


def build(context: QueryContext, chat: ChatRow) -> Handoff:
    context.warn_if_incomplete([chat])
    archive, label, now = context.archive, results.in_chat(context, chat), context.clock()
    turn, recent = turn_state.state_of_chat(archive, chat, now), recent_steps.steps_of_chat(context, chat)
    raised = alerts.alerts_in(context, chat, recent, turn.state)
    calls = [call for call in recent.calls if call.state == "current"]
    first = next(iter(selection.requests(archive, chat.number, first=1)), None)
    goal, latest = first and requests.goal(first, recent), recent.requests[-1] if recent.requests else None
    answered, edited = requests.answered_replies(archive, chat, recent.requests), by_file(calls, label.workspace_path)
    whole = Handoff(
        *label,
        alerts=worded(raised),
        state=turn.state,
        evidence=turn.evidence(now),
        last_activity=when.local(chat.last_time),
        goal=goal.text if goal else None,
        latest_request=latest.text if latest else None,
        latest_reply=recent_steps.latest_reply(context, chat),
        plan=next((call.output or "" for call in reversed(calls) if call.action == "plan"), None),
        open_todos=open_todos(chat, calls),
        files=latest_file_changes(context, chat, calls, _LIMITS[0].files),
        commands=[],
        other_chats=_other_chats(context, chat, set(edited)),
        left_out=_left_out(recent),
        requests=[],
        first_request=first.text if first and first != goal else None,
        in_reply_to=answered.get(latest.id) if latest else None,
    )
    others = requests.shortened([row for row in recent.requests if row not in (first, goal, latest)], answered)
    for limits in _LIMITS:
        shortened = _shortened(whole, limits, _commands(recent, raised, limits), others)
        counts = {
            "earlier file": len(edited) - len(shortened.files),
            "earlier command": sum(bool(call.command) for call in calls) - len(shortened.commands),
            "more open to-do": len(whole.open_todos) - len(shortened.open_todos),
            "other request": len(others) - len(shortened.requests),
        }
        shortened = replace(shortened, left_out=_counted(counts) + whole.left_out)
        if _size(shortened) <= MAX_CHARACTERS:
            break
    return shortened


def _left_out(recent: RecentSteps) -> list[str]:
    """Notes on what was rewound, and on what is too old to have been read."""
    rewound = [call.action for call in recent.calls if call.state != "current"]
    counts = {
        "rewound edit": rewound.count("edit") + rewound.count("delete"),
        "rewound command": rewound.count("command"),
    }
    notes = _counted(counts)
    if len(recent.calls) >= MAX_CALLS:
        notes.append(f"whatever came before the last {MAX_CALLS} commands and edits")
    if len(recent.requests) >= MAX_REQUESTS:
        notes.append(f"requests before the last {MAX_REQUESTS}")
    return notes


def _counted(counts: dict[str, int]) -> list[str]:
    return [counted(count, noun) for noun, count in counts.items() if count > 0]


def _commands(recent: RecentSteps, raised: list[Alert], limits: _Limits) -> list[CommandRun]:
    """The last commands, the last test run, and those that an alert names, which come with the end of their output."""
    runs = [step for step in recent.current if step.command]
    suspects = [alert.row.id for alert in raised if alert.row and alert.kind in ("failed", "doubt")][: limits.commands]
    tests = (run.id for run in reversed(runs) if any(check.runner.kind == "test" for check in checks(run)))
    shown = {*suspects, *(run.id for run in runs[-limits.commands :]), next(tests, None)}
    return [
        commands.describe(run, recent.project, limits.output if run.id in suspects[:2] else 0)
        for run in runs
        if run.id in shown
    ]


def _shortened(whole: Handoff, limits: _Limits, runs: list[CommandRun], others: dict[str, bool]) -> Handoff:
    def cut(text: str | None, limit: int) -> str | None:
        return text and cut_middle(text.strip(), limit)

    return replace(
        whole,
        goal=cut(whole.goal, limits.request if whole.goal == whole.latest_request else limits.goal),
        first_request=cut(whole.first_request, limits.goal // 2),
        latest_request=cut(whole.latest_request, limits.request),
        in_reply_to=whole.in_reply_to and requests.ending(whole.in_reply_to.strip(), limits.request // 2),
        latest_reply=cut(whole.latest_reply, limits.reply),
        plan=cut(whole.plan, limits.plan),
        open_todos=whole.open_todos[: limits.todos],
        files=whole.files[-limits.files :],
        commands=runs,
        requests=requests.chosen(others, limits.requests),
    )


def _size(value: object) -> int:
    """About how many characters a value takes as JSON that leaves out empty fields."""
    if isinstance(value, list):
        return sum(map(_size, value)) + len(value) + 1
    if isinstance(value, Chat):
        # Only its id, name, time and state are shown.
        return len(value.chat_id) + len(value.chat_name) + 105
    if isinstance(value, Handoff) and value.goal and value.goal == value.latest_request:
        # It is shown once.
        return _size(replace(value, goal=None))
    if isinstance(value, (Handoff, FileChange, CommandRun)):
        return sum(len(name) + 4 + _size(part) for name, part in vars(value).items() if part not in (None, [], "")) + 1
    text = str(value)
    return len(text) + sum(map(text.count, '"\\\n\t')) + 2


def open_todos(chat: ChatRow, calls: list[MessageRow]) -> list[str]:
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


def _other_chats(context: QueryContext, chat: ChatRow, files: set[str]) -> list[Chat]:
    """The project's other busy agents, then its chats that edited one of these files from a day before on."""
    nearby, since = alerts.neighbours(context, chat), min(chat.last_time, context.now) - when.DAY
    others = [run.chat for run in board.recent_runs(context, nearby) if run.turn.is_busy]
    recent = replace(nearby, since=since, with_deleted=False)
    for other in chats.most_recent(context.archive, recent, context.now, 2 * _MAX_OTHER_CHATS) if files else ():
        folder = results.in_chat(context, other).workspace_path
        edits = selection.edited_paths(context.archive, Selection([other.number], states=("current",), start=since))
        if any(paths.resolve(path, folder) in files for path in {edit.path for edit in edits}):
            others.append(other)
    distinct = {other.number: other for other in others if other.number != chat.number}
    return [results.chat_of(context, other) for other in list(distinct.values())[:_MAX_OTHER_CHATS]]
