"""All that is needed to take over a chat, derived from the record alone."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from ..archive import messages, read
from ..archive.connection import Row, number_list
from ..model import Todo
from ..text import paths, when
from ..text.strings import counted, cut_middle, one_line
from . import agent_state, commands, results, scope
from .chats import latest_chat
from .commands import CommandRun
from .query_context import QueryContext
from .results import Chat, FileChange, InChat

_FILES, _COMMANDS, _TODOS, _FAILURES, _OTHER_CHATS = 12, 5, 8, 3, 3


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
    context.refresh()
    return [build(context, chat) for chat in chosen_chats(context, workspace, chat_id)]


def chosen_chats(context: QueryContext, workspace: list[str] | None, chat_id: list[str] | None) -> list[Row]:
    if chat_id:
        return context.find_chats(chat_id)
    latest = (_named_or_latest(context, one) for one in workspace or [""])
    return list({chat["number"]: chat for chat in latest if chat}.values())


def _named_or_latest(context: QueryContext, name: str) -> Row | None:
    """The views show eight characters of a chat's id, and people type them where the workspace goes."""
    is_chat = len(name) >= 8 and any(chat["chat_id"].startswith(name) for chat in context.chats.values())
    if is_chat and not scope.match(context, name, [], exact=True)[0]:
        return context.find_chat(name)
    return latest_chat(context, [name] if name else None)


def build(context: QueryContext, chat: Row) -> Handoff:
    context.warn_if_incomplete([chat])
    place, calls = results.in_chat(context, chat), _tool_calls(context, chat)
    state = agent_state.of_chat(context.archive, chat, context.clock())
    goal, request, reply, plan = _texts(context, chat, calls)
    runs = [call for call in calls if call["action"] == "command" and call["command"]]
    failures, doubtful = commands.unresolved_failures(runs, place[3]), commands.doubtful_test(calls, place[3])
    shown_runs = [run for run in runs if run in [*failures[:_FAILURES], doubtful, *runs[-_COMMANDS:]]]
    files, todos = results.file_changes(calls, place[3]), _open_todos(chat, calls)
    counts = {"earlier file": len(files) - _FILES, "earlier command": len(runs) - len(shown_runs)}
    counts |= {"more open to-do": len(todos) - _TODOS, "earlier unresolved failure": len(failures) - _FAILURES}
    return Handoff(
        *place,
        alerts=_alerts(state, calls, failures[:_FAILURES], doubtful, place[3]),
        state=state.state,
        evidence=state.evidence,
        last_activity=when.local(chat["last_time"]),
        goal=goal,
        latest_request=request,
        latest_reply=reply,
        plan=plan,
        open_todos=todos[:_TODOS],
        files=files[-_FILES:],
        commands=[commands.describe(context, run, with_output=run in [*failures, doubtful][:2]) for run in shown_runs],
        other_chats=_other_chats(context, chat),
        left_out=[counted(count, noun) for noun, count in counts.items() if count > 0],
    )


def _tool_calls(context: QueryContext, chat: Row) -> list[Row]:
    """A subagent's edits and test runs are this chat's too."""
    family = [chat]
    for member in family:
        family += [c for c in context.chats.values() if c["parent_id"] == member["chat_id"] and c not in family]
    sql = f"""SELECT id, chat, action, status, path, command, exit_code, lines_added, lines_removed, todos FROM messages
              WHERE chat IN {number_list(member["number"] for member in family)} AND state = 'current'
                AND action IN ('command', 'edit', 'delete', 'plan', 'todos') AND (chat = ? OR NOT inherited)
              ORDER BY sort_time, position"""
    return context.archive.rows(sql, chat["number"])


def _texts(context: QueryContext, chat: Row, calls: list[Row]) -> tuple[str | None, ...]:
    """The goal, the latest request, the reply to that request, and the plan."""

    def ids(kinds: list[str], last: int | None = None) -> list[int]:
        chosen = read.Selection([chat["number"]], kinds, ("current",), with_briefs=True)
        return read.select(context.archive, chosen, "chat", last)

    def text(keys: list[int], column: str, limit: int) -> str | None:
        return next((cut_middle((row[column] or "").strip(), limit) for row in read.load(context.archive, keys)), None)

    prompts, plans = ids(["prompt"]), [call["id"] for call in calls if call["action"] == "plan"]
    # A reply from before the latest request would pass for its answer.
    reply = [key for key in ids(["prompt", "reply"], 1) if key not in prompts]
    return (
        text(prompts[:1], "text", 400),
        text(prompts[-1:], "text", 400),
        text(reply, "text", 700),
        text(plans[-1:], "output", 500),
    )


def _alerts(
    state: agent_state.AgentState, calls: list[Row], failures: list[Row], doubtful: Row | None, folder: str | None
) -> list[str]:
    alerts = [
        f"FAILED ({commands.outcome(run)}), with no passing run since: {one_line(run['command'], 120)}"
        for run in failures
    ]
    if state.state in ("failed", "stopped"):
        alerts.append(f"The agent's last turn {'failed' if state.state == 'failed' else 'was stopped'} before its end.")
    if doubtful:
        shown = one_line(doubtful["command"], 120)
        alerts.append(f"A test run is not known to have passed ({commands.outcome(doubtful)}): {shown}")
    tests = [number for number, call in enumerate(calls) if call["command"] and commands.is_test(call)]
    untested = results.file_changes(calls[tests[-1] :] if tests else calls, folder)
    if untested:
        names = ", ".join(one_line(paths.last_part(file.path), 40) for file in untested[:4])
        edited = f"{counted(len(untested), 'file')} ({names}{', ...' if len(untested) > 4 else ''})"
        alerts.append(
            f"Edited after the last test run: {edited}." if tests else f"No test run was seen after editing {edited}."
        )
    return alerts


def _open_todos(chat: Row, calls: list[Row]) -> list[str]:
    """The chat's own list, or else what its to-do tools said, merged."""
    merged: dict[str, Todo] = {}
    for source in [chat] if chat["todos"] else [call for call in calls if call["chat"] == chat["number"]]:
        for todo in messages.decode_todos(source["todos"]):
            merged[todo.id] = Todo(todo.id, todo.text or merged.get(todo.id, todo).text, todo.status)
    return [
        one_line(todo.text, 100) + (" (in progress)" if "progress" in todo.status.lower() else "")
        for todo in merged.values()
        if not todo.status.lower().endswith(("completed", "cancelled"))
    ]


def _other_chats(context: QueryContext, chat: Row) -> list[Chat]:
    """The project's chats that were active within a day of this one, or since."""
    project = [workspace for workspace in scope.of_chat(context, chat) if workspace != scope.NO_WORKSPACE]
    nearby = scope.within(context, list(context.chats.values()), project)
    others = [
        c for c in nearby if c["last_time"] > chat["last_time"] - when.DAY and not c["is_subagent"] and not c["deleted"]
    ]
    others = sorted((c for c in others if c["number"] != chat["number"]), key=lambda c: -c["last_time"])
    return [results.chat_of(context, other) for other in others[:_OTHER_CHATS]]
