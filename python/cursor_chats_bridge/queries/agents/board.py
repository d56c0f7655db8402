"""The agents that are at work, need the user, or have lately finished."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from ...archive import chats, selection, sync_state
from ...archive.chats import ChatFilter, ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...errors import BridgeError
from ...sync import turn_state
from ...sync.turn_state import LEFT_BEHIND, State, TurnState
from ...text import paths, when
from ...text.strings import counted, one_line
from .. import results
from ..context import QueryContext
from ..files import file_changes
from ..history import follow
from ..history.chats import latest_chat
from ..lookup import chat_lookup, checkouts, scope
from ..results import InChat
from .alert import Alert, worded
from .alerts import alerts_of

# How long an agent that has ended without an alert stays on the board.
LATELY = when.HOUR

_DOING = {"command": "Running", "edit": "Editing", "delete": "Deleting", "read": "Reading"}


@dataclass(frozen=True)
class Agent(InChat):
    # The project, which a worktree shares with its main checkout.
    workspace_name: str | None
    state: str
    # The one thing to know: what it asks of the user, or its first alert, or else its activity.
    headline: str
    alerts: list[str]
    evidence: str
    # What it is doing, what it needs, or how it ended; and since when.
    activity: str
    since: datetime
    seconds: int
    request: str | None
    turn_started: datetime | None
    model: str | None
    branch: str | None
    mode: str | None
    context_percent: float | None
    # The files that its latest turn changed, and those of them that another running agent has changed too.
    files: list[str]
    overlaps: list[str]


@dataclass(frozen=True)
class Run:
    """A chat with the state of its latest turn."""

    chat: ChatRow
    turn: TurnState

    def is_recent(self, now: int) -> bool:
        return self.turn.is_live(now) or now - self.turn.last_sign < LATELY


def agents(
    context: QueryContext, *, workspace: list[str] | None = None, state: list[str] | None = None, wait: bool = False
) -> list[Agent] | Iterator[Agent | None]:
    """The board or, with ``wait``, the board and then each agent whose state changes."""
    return _changes(context, workspace, _states(state)) if wait else board(context, workspace=workspace, state=state)


def board(context: QueryContext, *, workspace: list[str] | None = None, state: list[str] | None = None) -> list[Agent]:
    """First the agents that need the user, then those at work, then those that have ended."""
    states = _states(state)
    context.refresh()
    chosen = scope.chats_in(context, workspace)
    shown = describe(context, [run for run in all_runs(context, chosen) if run.turn.state in states])
    if not shown:
        what = "agent is working or waiting, or has finished in the last hour"
        context.explain_empty("such agent" if state else what, {"workspace": workspace, "state": state})
    _mention_cloud_agents(context)
    return shown


def _mention_cloud_agents(context: QueryContext) -> None:
    if count := sync_state.cloud_agent_count(context.archive):
        text = f"Cursor also lists {counted(count, 'cloud agent')}, whose messages are not on this machine."
        context.warn("CloudAgents", text)


def _states(names: list[str] | None) -> list[str]:
    """The states that were asked for, or all."""
    states = [name.strip().lower() for name in names or get_args(State)]
    if unknown := [name for name in states if name not in get_args(State)]:
        raise BridgeError(
            "BadState", f"There is no state '{unknown[0][:40]}'. Choose from: {', '.join(get_args(State))}."
        )
    return states


def _changes(context: QueryContext, workspace: list[str] | None, states: list[str]) -> Iterator[Agent | None]:
    """Each agent once for each state that it enters, without end. None marks a pause, in which the caller delivers."""
    known: dict[int, str] = {}

    def look() -> list[Agent]:
        context.refresh(again=True)
        _mention_cloud_agents(context)
        runs = all_runs(context, scope.chats_in(context, workspace))
        keys = {run.chat.number: state_key(context, run) for run in runs}
        changed = [run for run in runs if keys[run.chat.number] != known.get(run.chat.number)]
        shown = describe(context, [run for run in changed if run.turn.state in states])
        known.update(keys)
        return shown

    for is_due in follow.looks(context):
        if is_due:
            yield from context.with_recovery(look)
        yield None


def state_key(context: QueryContext, run: Run) -> str:
    """A value that differs for each turn, each state of it, and each thing for which it waits or at which it fails."""
    request, turn = latest_request(context, run.chat), run.turn
    # A prompt that is edited and sent again may keep its id.
    turn_key = f"{request.message_id} {request.time}" if request else ""
    step = turn.current.message_id if turn.current and turn.state in ("waiting", "failed") else ""
    return f"{turn.state} {turn_key} {step}"


def describe(context: QueryContext, runs: list[Run]) -> list[Agent]:
    """Those of these runs that belong on the board, in its order."""
    if not runs:
        return []
    now = context.clock()
    # An agent in another window can be at the same file.
    owners = Counter(
        key
        for run in recent_runs(context)
        if run.turn.is_busy
        for key in _file_keys(context, run.chat, turn_files(context, run.chat))
    )
    shown = []
    for run in sorted(runs, key=lambda run: (run.turn.state != "waiting", run.turn.state != "working")):
        alerts = alerts_of(context, run.chat, run.turn.state)
        if run.is_recent(now) or run.turn.state == "failed" or of_latest_turn(context, run, alerts):
            shown.append(_agent(context, run, alerts, owners))
    return shown


def of_latest_turn(context: QueryContext, run: Run, alerts: list[Alert]) -> list[Alert]:
    """The alerts about steps that came after the user last wrote in the chat."""
    request = latest_request(context, run.chat)
    start = (request.sort_time, request.id) if request else (0, 0)
    return [alert for alert in alerts if alert.row and (alert.row.sort_time, alert.row.id) > start]


def recent_runs(context: QueryContext, chosen: ChatFilter | None = None) -> list[Run]:
    """The chats whose agent is working or waiting, or has lately ended, the latest first."""
    return [run for run in all_runs(context, chosen) if run.is_recent(context.clock())]


def all_runs(context: QueryContext, chosen: ChatFilter | None = None) -> list[Run]:
    """The chats with a sign of life in the last 12 hours, the latest first. Subagents count as their parents."""
    now, roots = context.clock(), {}
    for chat in chats.touched_since(context.archive, now - LEFT_BEHIND):
        root = chats.root_of(context.archive, chat)
        if not (root.is_subagent or root.deleted or root.excluded) and (not chosen or chosen.covers(root)):
            roots[root.number] = root
    runs = [Run(chat, turn_state.state_of_chat(context.archive, chat, now)) for chat in roots.values()]
    current = [run for run in runs if now - run.turn.last_sign < LEFT_BEHIND]
    return sorted(current, key=lambda run: (run.turn.last_sign, run.chat.last_time), reverse=True)


def chosen_chats(context: QueryContext, workspace: list[str] | None, chat_id: list[str] | None) -> list[ChatRow]:
    """The chats that are named or, for each workspace, the one in which the user is most likely interested."""
    if chat_id:
        return chat_lookup.refresh_and_find(context, chat_id)
    context.refresh()
    names = workspace or [""]
    chosen = (scope.chat_named_as_workspace(context, name) or foremost_chat(context, name) for name in names)
    return list({chat.number: chat for chat in chosen if chat}.values())


def foremost_chat(context: QueryContext, workspace: str) -> ChatRow | None:
    """The latest agent of a workspace that is working or waiting, or else its active chat. Empty means everywhere."""
    names = [workspace] if workspace else None

    def choose(chosen: ChatFilter) -> ChatRow | None:
        busy = (run.chat for run in recent_runs(context, chosen) if run.turn.is_busy)
        return next(busy, None) or chats.active(context.archive, chosen, context.now)

    # Where there is none, latest_chat says why.
    return checkouts.own_folder_first(context, names, choose) or latest_chat(context, names)


def turn_files(context: QueryContext, chat: ChatRow) -> dict[str, list[MessageRow]]:
    """The edits of a chat's latest turn, its subagents' included, by the path key of their file."""
    archive, request = context.archive, latest_request(context, chat)
    edits = Selection([chat.number], states=("current",), actions=("edit", "delete"))
    calls = selection.rows(
        archive, replace(edits, from_position=request.position if request else None), "chat", with_output=False
    )
    if helpers := [helper.number for helper in chats.with_descendants(archive, chat)[1:]]:
        theirs = replace(edits, chats=helpers, start=request.time if request else None, with_inherited=False)
        calls += selection.rows(archive, theirs, "time", with_output=False)
    return file_changes.by_file(calls, results.in_chat(context, chat).workspace_path)


def latest_request(context: QueryContext, chat: ChatRow) -> MessageRow | None:
    return next(iter(selection.requests(context.archive, chat.number, 1)), None)


def _file_keys(context: QueryContext, chat: ChatRow, keys: Iterable[str]) -> list[tuple[str | None, str]]:
    """Keys that are equal only for the same file on the same host. A relative path is known only within its chat."""
    host = scope.workspaces_of_chat(context, chat)[0].host
    return [(host if paths.is_absolute(key) else chat.chat_id, key) for key in keys]


def _agent(context: QueryContext, run: Run, alerts: list[Alert], owners: Counter[tuple[str | None, str]]) -> Agent:
    chat, turn, now = run.chat, run.turn, context.clock()
    label, request, edits = results.in_chat(context, chat), latest_request(context, chat), turn_files(context, chat)
    files = [paths.relative(calls[0].path or "", label.workspace_path) for calls in edits.values()]
    keys = _file_keys(context, chat, edits)
    overlaps = [file for file, key in zip(files, keys, strict=True) if owners[key] > turn.is_busy]
    since = min(turn.current.time if turn.is_busy and turn.current else turn.last_sign, now)
    activity = one_line(_activity(turn, label.workspace_path), 200)
    headline = _headline(context, run, alerts, overlaps) or activity
    return Agent(
        *label,
        workspace_name=checkouts.main_workspace(context, chat).name if chat.workspace_id else None,
        state=turn.state,
        headline=headline,
        alerts=worded(alerts),
        evidence=turn.evidence(now),
        activity=headline if turn.state == "done" and alerts else activity,
        since=when.local(since),
        seconds=(now - since) // when.SECOND,
        request=one_line(request.text, 200) if request else None,
        turn_started=when.local(request.time) if request else None,
        model=(request and request.model) or chat.model,
        branch=chat.branch,
        mode=chat.mode,
        context_percent=None if chat.context_percent is None else round(chat.context_percent, 1),
        files=files,
        overlaps=overlaps,
    )


def _headline(context: QueryContext, run: Run, alerts: list[Alert], overlaps: list[str]) -> str | None:
    """The one thing to know about an agent, where that is not its activity."""
    turn = run.turn
    if turn.state in ("waiting", "failed"):
        return None
    if turn.state == "working":
        alerts = [alert for alert in of_latest_turn(context, run, alerts) if not alert.awaits_end_of_turn]
    if alerts:
        return alerts[0].text
    if overlaps and turn.state == "working":
        return one_line(f"Shared with another agent: {', '.join(overlaps)}", 200)
    reply = turn.current.text if turn.state == "done" and turn.current and turn.current.kind == "reply" else ""
    last_sentence = re.split(r"(?<=[.!])\s+|[。\n]", reply.rstrip()[-1000:])[-1]
    return one_line(last_sentence, 200) if last_sentence.endswith(("?", "？")) else None


def _activity(turn: TurnState, folder: str | None) -> str:
    message = turn.current
    if not message or (not turn.is_busy and (turn.state != "done" or message.kind != "reply")):
        return turn.reason[:1].upper() + turn.reason[1:]
    if turn.state == "done":
        return message.text
    subject = message.command or (message.path and paths.relative(message.path, folder))
    if turn.state == "waiting":
        if message.action == "question" and message.status in ("waiting", "unknown"):
            return message.text
        return f"Needs approval: {subject or message.tool}" if message.status == "waiting" else "Needs the user"
    if message.kind != "tool":
        return {"thinking": "Thinking", "reply": "Writing a reply"}.get(message.kind, "Starting")
    if message.status == "running" and subject and message.action in _DOING:
        return f"{_DOING[message.action]} {subject}"
    return f"Edited {subject}" if message.action == "edit" and message.status == "completed" else message.text
