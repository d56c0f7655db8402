"""All that is needed to take over a chat, derived from the record alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from ..archive import chats, content, selection
from ..archive.chats import ChatRow
from ..archive.messages import MessageRow
from ..archive.selection import Selection
from ..model import PROSE, Todo
from ..sync import turn_state
from ..sync.turn_state import TurnState
from ..text import paths, when
from ..text.strings import counted, cut_middle, one_line
from . import agents, commands, results, scope
from .commands import CommandRun
from .file_changes import FileChange, file_changes, latest_file_changes
from .query_context import QueryContext
from .results import Chat, InChat

_FILES, _COMMANDS, _TODOS, _FAILURES, _OTHER_CHATS = 12, 5, 8, 3, 3
# A handoff weighs a chat's latest so many commands, edits and plans, so that it costs the same however long the chat.
MAX_CALLS = 300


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


def handoff(
    context: QueryContext, *, workspace: list[str] | None = None, chat_id: list[str] | None = None
) -> list[Handoff]:
    """The handoffs of the named chats, or of each workspace's foremost agent."""
    return [build(context, chat) for chat in agents.chosen_chats(context, workspace, chat_id)]


def build(context: QueryContext, chat: ChatRow) -> Handoff:
    context.warn_if_incomplete([chat])
    label, calls, now = results.in_chat(context, chat), _tool_calls(context, chat), context.clock()
    folder, turn = label.workspace_path, turn_state.of_chat(context.archive, chat, now)
    goal, request, reply, plan = _texts(context, chat, calls)
    runs = [call for call in calls if call.action == "command" and call.command]
    failures, doubtful = commands.unresolved_failures(runs, folder), commands.doubtful_test(calls, folder)
    shown_runs = [run for run in runs if run in [*failures[:_FAILURES], doubtful, *runs[-_COMMANDS:]]]
    files, todos = file_changes(calls, folder), _open_todos(chat, calls)
    counts = {"earlier file": len(files) - _FILES, "earlier command": len(runs) - len(shown_runs)}
    counts |= {"more open to-do": len(todos) - _TODOS, "earlier unresolved failure": len(failures) - _FAILURES}
    return Handoff(
        *label,
        alerts=_alerts(turn, calls, failures[:_FAILURES], doubtful, folder),
        state=turn.state,
        evidence=turn.evidence(now),
        last_activity=when.local(chat.last_time),
        goal=goal,
        latest_request=request,
        latest_reply=reply,
        plan=plan,
        open_todos=todos[:_TODOS],
        files=latest_file_changes(context, chat, calls, _FILES),
        commands=[commands.describe(run, with_output=run in [*failures, doubtful][:2]) for run in shown_runs],
        other_chats=_other_chats(context, chat),
        left_out=[counted(count, noun) for noun, count in counts.items() if count > 0]
        + [f"whatever came before the last {MAX_CALLS} commands and edits"] * (len(calls) >= MAX_CALLS),
    )


def _tool_calls(context: QueryContext, chat: ChatRow) -> list[MessageRow]:
    """The latest calls that did something, in order. A subagent's are this chat's too."""
    own = Selection([chat.number], states=("current",), actions=("command", "edit", "delete", "plan", "todos"))
    calls = selection.rows(context.archive, own, "chat", MAX_CALLS)
    if helpers := [helper.number for helper in chats.with_descendants(context.archive, chat)[1:]]:
        calls += selection.rows(context.archive, replace(own, chats=helpers, with_inherited=False), "time", MAX_CALLS)
    return sorted(calls, key=lambda call: call.sort_time)[-MAX_CALLS:]


def _texts(context: QueryContext, chat: ChatRow, calls: list[MessageRow]) -> tuple[str | None, ...]:
    """The goal, the latest request, the reply to that request, and the plan."""
    archive = context.archive
    # A reply from before the latest request would pass for its answer.
    said = selection.rows(archive, Selection([chat.number], PROSE, ("current",), with_briefs=True), "chat", 1)
    candidates = [
        ([request.text for request in selection.requests(archive, chat.number, first=1)], 400),
        ([request.text for request in selection.requests(archive, chat.number, 1)], 400),
        ([message.text for message in said if message.kind == "reply"], 700),
        ([call.output or "" for call in calls if call.action == "plan"], 500),
    ]
    return tuple(cut_middle(texts[-1].strip(), limit) if texts else None for texts, limit in candidates)


def _alerts(
    turn: TurnState,
    calls: list[MessageRow],
    failures: list[MessageRow],
    doubtful: MessageRow | None,
    folder: str | None,
) -> list[str]:
    alerts = [
        f"FAILED ({commands.outcome(run)}), with no passing run since: {one_line(run.command or '', 120)}"
        for run in failures
    ]
    if turn.state in ("failed", "stopped"):
        alerts.append(f"The agent's last turn {'failed' if turn.state == 'failed' else 'was stopped'} before its end.")
    if doubtful:
        shown = one_line(doubtful.command or "", 120)
        alerts.append(f"A test run is not known to have passed ({commands.outcome(doubtful)}): {shown}")
    tests = [number for number, call in enumerate(calls) if call.command and commands.is_test(call)]
    untested = file_changes(calls[tests[-1] :] if tests else calls, folder)
    if untested:
        names = ", ".join(one_line(paths.last_part(file.path), 40) for file in untested[:4])
        edited = f"{counted(len(untested), 'file')} ({names}{', ...' if len(untested) > 4 else ''})"
        alerts.append(
            f"Edited after the last test run: {edited}." if tests else f"No test run was seen after editing {edited}."
        )
    return alerts


def _open_todos(chat: ChatRow, calls: list[MessageRow]) -> list[str]:
    """The open items of the chat's own list, or else of what its to-do tools said, merged."""
    merged: dict[str, Todo] = {}
    for stored in [chat.todos] if chat.todos else [call.todos for call in calls if call.chat == chat.number]:
        for todo in content.decode_todos(stored):
            merged[todo.id] = Todo(todo.id, todo.text or merged.get(todo.id, todo).text, todo.status)
    return [
        one_line(todo.text, 100) + (" (in progress)" if "progress" in todo.status.lower() else "")
        for todo in merged.values()
        if not todo.status.lower().endswith(("completed", "cancelled"))
    ]


def _other_chats(context: QueryContext, chat: ChatRow) -> list[Chat]:
    """The project's other busy agents, then its chats that were active within a day of this one, or since."""
    project = [workspace for workspace in scope.of_chat(context, chat) if workspace != scope.NO_WORKSPACE]
    nearby = scope.within(context, project)
    busy = [run.chat for run in agents.recent_runs(context, nearby) if run.turn.is_busy and run.chat != chat]
    since = min(chat.last_time, context.now) - when.DAY
    recent = replace(nearby, since=since, with_subagents=False, with_deleted=False)
    others = [*busy, *chats.most_recent(context.archive, recent, context.now, _OTHER_CHATS + 1)]
    others = list({other.number: other for other in others if other.number != chat.number}.values())
    return [results.chat_of(context, other) for other in others[: min(max(len(busy), _OTHER_CHATS), 2 * _OTHER_CHATS)]]
