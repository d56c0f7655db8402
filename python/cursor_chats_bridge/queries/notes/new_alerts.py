"""The alerts of a chat that a Claude session has not been told of."""

from __future__ import annotations

from ...archive import chats, selection
from ...archive.selection import SHOWN_STATES, Selection
from ...home.claude_sessions import Session, checksum
from ..agents import board, recent_steps
from ..agents.alerts import alerts_of
from ..agents.board import LATELY, Run
from ..context import QueryContext
from .wording import clock_time, quoted

_MAX_SHOWN, _REMEMBERED = 3, 300


def new_alerts(context: QueryContext, session: Session, run: Run, has_changed_state: bool) -> list[str]:
    """The alerts about what has arrived since the session was last told, or about a turn that has since ended.

    Records them in the session.
    """
    family = [member.number for member in chats.with_descendants(context.archive, run.chat)]
    arrived = Selection(
        family,
        states=SHOWN_STATES,
        actions=("command", "edit", "delete", "other"),
        start=session.told_at - LATELY,
        after_revision=session.revision,
        with_inherited=False,
    )
    new_ids = set(selection.ids(context.archive, arrived, "time", recent_steps.MAX_CALLS))
    has_ended = has_changed_state and not run.turn.is_busy
    if not (new_ids or has_ended):
        return []
    alerts = alerts_of(context, run.chat, run.turn.state)
    of_ended_turn = board.of_latest_turn(context, run, alerts) if has_ended else []
    unknown: dict[str, str] = {}
    for alert in alerts:
        is_due = alert.row and alert.row.id in new_ids and not alert.awaits_end_of_turn
        if alert.row and (is_due or alert in of_ended_turn):
            # A command arrives twice: when it starts, and with its result.
            key = checksum(run.chat.chat_id, alert.row.message_id, alert.kind, alert.label)
            if key not in session.alerts:
                unknown[key] = f"alert at {clock_time(alert.row.time, context.now)}: {quoted(alert.text, 260)}"
    session.alerts = [*session.alerts, *unknown][-_REMEMBERED:]
    texts = list(unknown.values())
    more = [f"{len(texts) - _MAX_SHOWN} more, which get_handoff has"] if len(texts) > _MAX_SHOWN else []
    return texts[:_MAX_SHOWN] + more
