"""The alerts of a chat. There are none when all is well."""

from __future__ import annotations

from collections.abc import Iterator

from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...checks import failures
from ...checks.untested import untested_changes
from ...risks.findings import findings
from ...shell.steps import Finding, RiskKind
from ...text import paths
from ...text.strings import counted, one_line
from ..context import QueryContext
from . import commands, recent_steps
from .alert import Alert
from .recent_steps import RecentSteps
from .risks import evidence

# The kinds of risk that are alerts, the gravest first.
ALERTING: tuple[RiskKind, ...] = ("tests_weakened", "destructive", "history", "remote_script")


def alerts_of(context: QueryContext, chat: ChatRow, state: str) -> list[Alert]:
    """The alerts of a chat whose agent is in this state, the gravest first."""
    return alerts_in(context, chat, recent_steps.steps_of_chat(context, chat), state)


def alerts_in(context: QueryContext, chat: ChatRow, recent: RecentSteps, state: str) -> list[Alert]:
    """Like ``alerts_of``, for steps that are already loaded. Of rewound steps, only risks count."""
    alerts = [*_failures(recent), *_risks(recent)]
    if state in ("failed", "stopped"):
        alerts.append(Alert("ended", "failed" if state == "failed" else "was stopped"))
    doubtful = failures.doubtful_test(recent.current)
    if doubtful and all(alert.row is not recent.rows[doubtful.step.id] for alert in alerts if alert.kind == "failed"):
        step = doubtful.step
        alerts.append(Alert("doubt", commands.outcome(step), step.command, recent.rows[step.id]))
    return [*alerts, *_untested(recent)]


def _failures(recent: RecentSteps) -> Iterator[Alert]:
    for failure in failures.standing_failures(recent.current):
        step, summary = failure.step, failure.check.summary if failure.check else ""
        why = one_line(summary, 70) if summary and not step.exit_code else commands.outcome(step)
        yield Alert("failed", why, step.command, recent.rows[step.id])


def grave_risks(recent: RecentSteps) -> list[tuple[Finding, MessageRow]]:
    """The risks that are alerts, each with its message, the latest first."""
    risks = reversed(findings(recent.steps, recent.project))
    return [(risk, recent.rows[risk.step_id]) for risk in risks if risk.kind in ALERTING and not risk.is_routine]


def _risks(recent: RecentSteps) -> list[Alert]:
    """The risks that are alerts. The latest of each kind comes before the second of any."""
    by_kind: dict[str, list[Alert]] = {kind: [] for kind in ALERTING}
    for risk, row in grave_risks(recent):
        by_kind[risk.kind].append(Alert("risk", evidence(risk, row, 130), risk.subject, row, risk.kind))
    ranked = [(rank, alert) for alerts in by_kind.values() for rank, alert in enumerate(alerts)]
    return [alert for _, alert in sorted(ranked, key=lambda pair: pair[0])]


def _untested(recent: RecentSteps) -> Iterator[Alert]:
    untested, rows = untested_changes(recent.current, recent.project), recent.rows
    # A key has lost its letter case on Windows.
    names = [
        paths.last_part(key if step.command else rows[step.id].path or key) for key, step in untested.files.items()
    ]
    if names:
        shown = ", ".join(one_line(name, 30) for name in names[:4]) + (", ..." if len(names) > 4 else "")
        detail = "Edited after the last test run:" if untested.has_test_run else "No test run was seen after editing"
        last = rows[list(untested.files.values())[-1].id]
        yield Alert("untested", detail, f"{counted(len(names), 'file')} ({shown})", last)
