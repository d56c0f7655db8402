"""The agents that are at work, need the user, or have lately finished."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from ...archive import chats, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...errors import BridgeError
from ...sync import turn_state
from ...sync.turn_state import LEFT_BEHIND, State, TurnState
from ...text import paths, when
from ...text.strings import one_line
from .. import results
from ..context import QueryContext
from ..files import file_changes
from ..history.chats import latest_chat
from ..lookup import chat_lookup, scope
from ..results import InChat

# How long an agent that has finished stays on the board.
LATELY = when.HOUR

_DOING = {"command": "Running", "edit": "Editing", "delete": "Deleting", "read": "Reading"}


@dataclass(frozen=True)
class Agent(InChat):
    workspace_name: str | None
    state: str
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


def agents(context: QueryContext, *, workspace: list[str] | None = None, state: list[str] | None = None) -> list[Agent]:
    """The board: first the agents that need the user, then those at work, then those that have lately finished."""
    states = [name.strip().lower() for name in state or ()]
    if unknown := [name for name in states if name not in get_args(State)]:
        raise BridgeError(
            "BadState", f"There is no state '{unknown[0][:40]}'. Choose from: {', '.join(get_args(State))}."
        )
    context.refresh()
    everywhere, chosen = recent_runs(context), scope.chats_in(context, workspace)
    shown = [run for run in everywhere if chosen.covers(run.chat) and (not states or run.turn.state in states)]
    if not shown:
        what = "agent is working or waiting, or has finished in the last hour"
        context.explain_empty("such agent" if states else what, {"workspace": workspace, "state": states})
    # An agent in another window can be at the same file.
    running = [run for run in everywhere if run.turn.is_busy]
    files = {run.chat.number: turn_files(context, run.chat) for run in [*shown, *running]}
    owners = Counter(key for run in running for key in _file_keys(context, run.chat, files[run.chat.number]))
    shown.sort(key=lambda run: (run.turn.state != "waiting", run.turn.state != "working"))
    return [_agent(context, run, files[run.chat.number], owners) for run in shown]


def recent_runs(context: QueryContext, chosen: ChatFilter | None = None) -> list[Run]:
    """The chats that belong on the board, the latest first. Subagents count as part of their parents."""
    now, roots = context.clock(), {}
    for chat in chats.touched_since(context.archive, now - LEFT_BEHIND):
        root = chats.root_of(context.archive, chat)
        if not (root.is_subagent or root.deleted or root.excluded) and (not chosen or chosen.covers(root)):
            roots[root.number] = root
    runs = [Run(chat, turn_state.state_of_chat(context.archive, chat, now)) for chat in roots.values()]
    current = [run for run in runs if run.turn.is_live(now) or now - run.turn.last_sign < LATELY]
    return sorted(current, key=lambda run: (run.turn.last_sign, run.chat.last_time), reverse=True)


def chosen_chats(context: QueryContext, workspace: list[str] | None, chat_id: list[str] | None) -> list[ChatRow]:
    """The chats that are named or, for each workspace, the one in which the user is most likely interested."""
    if chat_id:
        return chat_lookup.refresh_and_find(context, chat_id)
    context.refresh()
    found = (scope.chat_named_as_workspace(context, name) or foremost_chat(context, name) for name in workspace or [""])
    return list({chat.number: chat for chat in found if chat}.values())


def foremost_chat(context: QueryContext, workspace: str) -> ChatRow | None:
    """The latest agent of a workspace that is working or waiting, or else its active chat. Empty means everywhere."""
    names = [workspace] if workspace else None
    busy = (run.chat for run in recent_runs(context, scope.chats_in(context, names)) if run.turn.is_busy)
    return next(busy, None) or latest_chat(context, names)


def turn_files(context: QueryContext, chat: ChatRow) -> dict[str, list[MessageRow]]:
    """The edits of a chat's latest turn, its subagents' included, by the path key of their file."""
    archive, request = context.archive, _latest_request(context, chat)
    edits = Selection([chat.number], states=("current",), actions=("edit", "delete"))
    calls = selection.rows(
        archive, replace(edits, from_position=request.position if request else None), "chat", with_output=False
    )
    if helpers := [helper.number for helper in chats.with_descendants(archive, chat)[1:]]:
        theirs = replace(edits, chats=helpers, start=request.time if request else None, with_inherited=False)
        calls += selection.rows(archive, theirs, "time", with_output=False)
    return file_changes.by_file(calls, results.in_chat(context, chat).workspace_path)


def _latest_request(context: QueryContext, chat: ChatRow) -> MessageRow | None:
    return next(iter(selection.requests(context.archive, chat.number, 1)), None)


def _file_keys(context: QueryContext, chat: ChatRow, keys: Iterable[str]) -> list[tuple[str | None, str]]:
    """Keys that are equal only for the same file on the same host. A relative path is known only within its chat."""
    host = scope.workspaces_of_chat(context, chat)[0].host
    return [(host if paths.is_absolute(key) else chat.chat_id, key) for key in keys]


def _agent(
    context: QueryContext, run: Run, edits: dict[str, list[MessageRow]], owners: Counter[tuple[str | None, str]]
) -> Agent:
    chat, turn, now = run.chat, run.turn, context.clock()
    label, request = results.in_chat(context, chat), _latest_request(context, chat)
    files = [paths.relative(calls[0].path or "", label.workspace_path) for calls in edits.values()]
    others = [owners[key] - turn.is_busy for key in _file_keys(context, chat, edits)]
    since = min(turn.current.time if turn.is_busy and turn.current else turn.last_sign, now)
    workspace = context.workspaces.get(chat.workspace_id or "")
    return Agent(
        *label,
        workspace_name=workspace.name if workspace else None,
        state=turn.state,
        evidence=turn.evidence(now),
        activity=one_line(_activity(turn, label.workspace_path), 200),
        since=when.local(since),
        seconds=(now - since) // when.SECOND,
        request=one_line(request.text, 200) if request else None,
        turn_started=when.local(request.time) if request else None,
        model=(request and request.model) or chat.model,
        branch=chat.branch,
        mode=chat.mode,
        context_percent=None if chat.context_percent is None else round(chat.context_percent, 1),
        files=files,
        overlaps=[file for file, count in zip(files, others, strict=True) if count > 0],
    )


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
