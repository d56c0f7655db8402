"""A handoff's alerts: what to know before trusting the agent's own account. There are none when all is well."""

from __future__ import annotations

from dataclasses import dataclass

from ...archive.messages import MessageRow
from ...checks import failures
from ...checks.failures import Result
from ...checks.untested import untested_changes
from ...risks.findings import findings
from ...shell.steps import Finding, RiskKind, Step
from ...text import paths
from ...text.strings import counted, one_line
from . import commands
from .recent_steps import RecentSteps
from .risks import evidence

MAX_FAILURES = 3
# The kinds of risk that are alerts, the gravest first.
ALERTING: tuple[RiskKind, ...] = ("tests_weakened", "destructive", "history", "remote_script")
_MAX_RISKS = 4


@dataclass(frozen=True)
class Review:
    alerts: list[str]
    # The commands that the alerts name as failed or doubtful, the most important first.
    suspects: list[Step]
    failures_left_out: int


def review(recent: RecentSteps, state: str) -> Review:
    """The alerts for a chat whose agent is in this state. Of rewound steps, only risks count."""
    standing, doubtful = failures.standing_failures(recent.current), failures.doubtful_test(recent.current)
    alerts = [_failure(failure) for failure in standing[:MAX_FAILURES]] + _risks(recent)
    if state in ("failed", "stopped"):
        alerts.append(f"The agent's last turn {'failed' if state == 'failed' else 'was stopped'} before its end.")
    suspects = [failure.step for failure in standing[:MAX_FAILURES]]
    if doubtful and doubtful.step not in suspects:
        suspects.append(doubtful.step)
        shown = one_line(doubtful.step.command, 120)
        alerts.append(f"A test run is not known to have passed ({commands.outcome(doubtful.step)}): {shown}")
    return Review(alerts + _untested(recent), suspects, max(len(standing) - MAX_FAILURES, 0))


def _failure(failure: Result) -> str:
    step, summary = failure.step, failure.check.summary if failure.check else ""
    why = one_line(summary, 70) if summary and not step.exit_code else commands.outcome(step)
    if failure.check and not failure.check.has_run and not step.exit_code:
        why = "it did not start"
    return f"FAILED ({why}), with no passing run since: {one_line(step.command, 120)}"


def grave_risks(recent: RecentSteps) -> list[tuple[Finding, MessageRow]]:
    """The risks that are alerts, each with its message, the latest first."""
    found = reversed(findings(recent.steps, recent.project))
    return [(finding, recent.rows[finding.step_id]) for finding in found if finding.kind in ALERTING]


def _risks(recent: RecentSteps) -> list[str]:
    by_kind: dict[str, list[str]] = {kind: [] for kind in ALERTING}
    for finding, row in grave_risks(recent):
        text = f"RISK ({finding.kind}{'' if row.state == 'current' else ', rewound'}): {evidence(finding, row, 130)}"
        if text not in by_kind[finding.kind]:
            by_kind[finding.kind].append(text)
    # The latest of each kind comes before the second of any.
    ranked = [texts[rank] for rank in range(_MAX_RISKS) for texts in by_kind.values() if rank < len(texts)]
    more = sum(map(len, by_kind.values())) - _MAX_RISKS
    return ranked[:_MAX_RISKS] + [f"{counted(more, 'more risk')}: see Get-CursorRisk or get_risks."] * (more > 0)


def _untested(recent: RecentSteps) -> list[str]:
    untested, rows = untested_changes(recent.current, recent.project), recent.rows
    # A key has lost its letter case on Windows.
    names = [
        paths.last_part(key if step.command else rows[step.id].path or key) for key, step in untested.files.items()
    ]
    if not names:
        return []
    shown = ", ".join(one_line(name, 40) for name in names[:4]) + ", ..." * (len(names) > 4)
    edited = f"{counted(len(names), 'file')} ({shown})"
    if untested.has_test_run:
        return [f"Edited after the last test run: {edited}."]
    return [f"No test run was seen after editing {edited}."]
