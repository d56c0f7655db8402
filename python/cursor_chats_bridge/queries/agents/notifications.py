"""Deciding when the user is told that an agent needs them, has failed, is stuck or has finished."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...archive import chats
from ...archive.connection import writer_lock
from ...home import notification_state
from ...home.notification_state import NotificationState
from ...text import when
from ...text.strings import one_line, printable
from ..context import QueryContext
from . import board
from .alerts import alerts_of
from .board import Agent, Run

_TITLES = {"waiting": "needs you", "failed": "failed", "working": "is stuck", "done": "finished"}
# What the watcher learns later than this, as after a night's sleep, is the past.
_STILL_NEWS = 10 * when.MINUTE
# Weighing a working agent's steps at every look would be most of the watcher's cost.
_SECONDS_BETWEEN_STUCK_CHECKS = 10
_LOCK_SECONDS = 5


class Notice(NamedTuple):
    title: str
    text: str


class Announcer:
    """Gives a notice for each event at most once, whatever other runs of the watcher there are or have been."""

    def __init__(self) -> None:
        self._next_stuck_check = 0.0

    def take_notices(self, context: QueryContext) -> list[Notice]:
        """The notices that are due after a sync."""
        if not context.settings.notify:
            notification_state.remove(context.archive.home)
            return []
        agents = board.describe(context, self._take_due(context))
        return [Notice(f"Cursor's agent {_TITLES[agent.state]}", _text(agent)) for agent in agents]

    def _take_due(self, context: QueryContext) -> list[Run]:
        """The runs to announce. They are recorded first, so that a crash can lose a notice but not repeat it."""
        home, now, events = context.archive.home, context.clock(), self._events(context)
        with writer_lock(home, _LOCK_SECONDS):
            stored = notification_state.load(home)
            state = stored or NotificationState(since=now)
            new = {event: run for event, run in events.items() if event not in state.events}
            if new or not stored:
                kept = {event: seen for event, seen in state.events.items() if now - seen < when.DAY}
                notification_state.save(home, replace(state, events=kept | dict.fromkeys(new, now)))
        earliest = max(state.since, now - _STILL_NEWS)
        return [run for run in new.values() if stored and _time_of(run) >= earliest]

    def _events(self, context: QueryContext) -> dict[str, Run]:
        """The runs that are in a state to be announced, by a checksum of the chat and that state."""
        if checks_stuck := time.monotonic() >= self._next_stuck_check:
            self._next_stuck_check = time.monotonic() + _SECONDS_BETWEEN_STUCK_CHECKS
        return {
            f"{chats.number_of(run.chat.chat_id + board.state_key(context, run)):x}": run
            for run in board.recent_runs(context)
            if run.turn.state in _TITLES and (run.turn.state != "working" or (checks_stuck and _is_stuck(context, run)))
        }


def record_outcome(home: Path, failure: str | None) -> None:
    """Keeps why the latest notice could not be shown, or that it could, for Get-CursorBridge."""
    with writer_lock(home, _LOCK_SECONDS):
        if (state := notification_state.load(home)) and state.failure != failure:
            notification_state.save(home, replace(state, failure=failure))


def _is_stuck(context: QueryContext, run: Run) -> bool:
    alerts = board.of_latest_turn(context, run, alerts_of(context, run.chat, run.turn.state))
    return any(alert.kind == "stuck" for alert in alerts)


def _time_of(run: Run) -> int:
    """When the chat's messages last changed, at the earliest. Opening or renaming a chat does not move it."""
    current = run.turn.current
    return max(run.chat.last_time, run.chat.changed_after or 0, current.time if current else 0)


def _text(agent: Agent) -> str:
    lines = [": ".join(filter(None, [agent.workspace_name, agent.chat_name])), agent.headline]
    if agent.state == "waiting":
        lines += agent.alerts[:1]
    return "\n".join(printable(one_line(line, 250)) for line in lines)
