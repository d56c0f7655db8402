"""The failed tests and grave risks of a chat that a Claude session has not been told of."""

from __future__ import annotations

from collections.abc import Iterator

from ...archive import chats, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ...checks import failures
from ...home.claude_sessions import Session, checksum
from ..agents import alerts, recent_steps, risks
from ..agents.board import LATELY
from ..context import QueryContext
from .wording import clock_time, quoted

_MAX_SHOWN, _REMEMBERED = 3, 300


def new_alerts(context: QueryContext, session: Session, chat: ChatRow) -> list[str]:
    """The alerts in what has arrived since the session was last told. Notes them in the session."""
    family = [member.number for member in chats.with_descendants(context.archive, chat)]
    arrived = Selection(
        family,
        states=SHOWN_STATES,
        actions=("command", "edit", "delete"),
        start=session.told_at - LATELY,
        after_revision=session.revision,
        with_inherited=False,
    )
    if not (new_ids := set(selection.ids(context.archive, arrived, "time", recent_steps.MAX_CALLS))):
        return []
    found = {
        checksum(chat.chat_id, row.message_id, kind): text
        for row, kind, text in _alerts(context, chat)
        if row.id in new_ids
    }
    # A command arrives twice: when it starts, and with its result.
    unknown = {key: text for key, text in found.items() if key not in session.alerts}
    session.alerts = [*session.alerts, *unknown][-_REMEMBERED:]
    texts = list(unknown.values())
    return texts[:_MAX_SHOWN] + [f"{len(texts) - _MAX_SHOWN} more, which get_risks has"] * (len(texts) > _MAX_SHOWN)


def _alerts(context: QueryContext, chat: ChatRow) -> Iterator[tuple[MessageRow, str, str]]:
    """Each alert's message, kind and text, by the handoff's rules. A failure that has been made good is none."""
    recent = recent_steps.steps_of_chat(context, chat)
    if failed := next(
        (failure.step for failure in failures.standing_failures(recent.current) if failure.is_test), None
    ):
        row = recent.rows[failed.id]
        yield row, "failed", f"tests failed at {clock_time(row.time, context.now)}: {quoted(failed.command, 120)}"
    for finding, row in alerts.grave_risks(recent):
        evidence = quoted(risks.evidence(finding, row, 130), 200)
        yield row, finding.kind, f"risk ({finding.kind}) at {clock_time(row.time, context.now)}: {evidence}"
