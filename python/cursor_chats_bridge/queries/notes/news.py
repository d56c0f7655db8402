"""What a Claude session has not been told yet: an agent started, ended, needs the user, or gave cause for an alert."""

from __future__ import annotations

from ...archive import chats, selection
from ...archive.chats import ChatFilter
from ...archive.selection import Selection
from ...home.claude_sessions import Session
from ...sync import turn_state
from ...text.strings import counted
from ..agents import board
from ..agents.board import LATELY, Run
from ..context import QueryContext
from ..lookup import scope
from .new_alerts import new_alerts
from .wording import MAX_CHATS, RECORD, changed_files, chat_label, clock_time, quoted

_BUSY = ("working", "waiting")
_ENDINGS = {"done": "finished", "stopped": "was stopped", "failed": "failed"}


def news(context: QueryContext, session: Session) -> str:
    """The news since the session was last told, which is usually none."""
    context.refresh()
    runs = _runs(context, session, scope.within(context, scope.current_project(context)))
    changes = [(run, _state_change(context, session, run)) for run in runs]
    events = [(run, change, new_alerts(context, session, run, bool(change))) for run, change in changes]
    # Where not all fit, what needs attention comes first.
    events.sort(key=lambda event: not (event[2] or event[0].turn.state == "waiting"))
    lines = [
        f"- {chat_label(run.chat)}: {'; '.join(state + alerts)}" for run, state, alerts in events if state or alerts
    ]
    heading = f"Cursor, since {clock_time(session.told_at, context.now)}:"
    mark_as_told(context, session, runs)
    if not lines:
        return ""
    left_out = len(lines) - MAX_CHATS
    more = [f"- {counted(left_out, 'more chat')}, which list_agents has."] if left_out > 0 else []
    return "\n".join([heading, *lines[:MAX_CHATS], *more, RECORD])


def mark_as_told(context: QueryContext, session: Session, runs: list[Run]) -> None:
    session.told_at, session.revision = context.now, context.archive.meta.revision
    session.turns |= {run.chat.chat_id: _turn_key(context, run) for run in runs}


def _runs(context: QueryContext, session: Session, ours: ChatFilter) -> list[Run]:
    """The agents on the board, and those that have been and gone since the session was last told."""
    archive, runs = context.archive, {run.chat.number: run for run in board.recent_runs(context, ours)}
    changed = Selection(ours, start=session.told_at - LATELY, after_revision=session.revision, with_inherited=False)
    others = [chats.root_of(archive, context.chat(number)) for number in selection.chats_of(archive, changed)]
    were_busy = (chats.by_id(archive, chat_id) for chat_id, (_, state, _) in session.turns.items() if state in _BUSY)
    for chat in [*others, *filter(None, were_busy)]:
        if chat.number not in runs and not (chat.is_subagent or chat.excluded):
            runs[chat.number] = Run(chat, turn_state.state_of_chat(archive, chat, context.clock()))
    return sorted(runs.values(), key=lambda run: -run.turn.last_sign)


def _turn_key(context: QueryContext, run: Run) -> list[str]:
    """The turn, its state, and the message that it waits at, since one turn can need the user twice."""
    request, waits_at = (
        board.latest_request(context, run.chat),
        run.turn.current if run.turn.state == "waiting" else None,
    )
    return [request.record if request else "", run.turn.state, waits_at.record if waits_at else ""]


def _headline(context: QueryContext, run: Run) -> str:
    return next((agent.headline for agent in board.describe(context, [run])), "")


def _state_change(context: QueryContext, session: Session, run: Run) -> list[str]:
    turn, request, now = run.turn, board.latest_request(context, run.chat), context.now
    key, known = _turn_key(context, run), session.turns.get(run.chat.chat_id)
    # Cursor also touches an old chat that is merely opened or renamed, and a fork starts with its parent's turn.
    is_old = not known and (run.chat.last_time < session.told_at - LATELY or bool(request and request.inherited))
    if key == known or (is_old and not turn.is_busy):
        return []
    is_new_turn = not known or known[0] != key[0]
    events = []
    if is_new_turn and request:
        events.append(f"started at {clock_time(request.time, now)}, asked {quoted(request.text, 120)}")
    was_busy, at = bool(known and known[1] in _BUSY), clock_time(turn.last_sign or now, now)
    if turn.state == "waiting":
        events.append(f"needs the user since {at}: {quoted(_headline(context, run) or turn.reason, 160)}")
    elif turn.state in _ENDINGS and (is_new_turn or (known and known[1] not in _ENDINGS)):
        files = [edits[0].path or "" for edits in board.turn_files(context, run.chat).values()]
        events += [f"{_ENDINGS[turn.state]} at {at}", *([changed_files(files)] if files else [])]
        if turn.state == "done" and (headline := _headline(context, run)).endswith(("?", "\uff1f")):
            events.append(f"asks {quoted(headline, 160)}")
    elif turn.state == "unknown" and (is_new_turn or was_busy):
        events.append(f"last active at {at}, and not known to have finished")
    elif turn.state == "working" and (is_new_turn or (known and known[1] in _ENDINGS)):
        events.append(f"working as of {clock_time(now, now)}")
    return events
