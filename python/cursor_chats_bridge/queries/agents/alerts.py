"""The alerts of a chat. There are none when all is well."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from ...archive import chats, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.selection import Selection
from ...checks import failures
from ...checks.error_lines import Strength, error_lines, normalised
from ...checks.failures import Result
from ...checks.untested import untested_changes
from ...checks.verdicts import recognised
from ...risks.findings import findings
from ...shell import path_kinds
from ...shell.programs import programs
from ...shell.steps import RiskKind
from ...text import paths
from ...text.strings import counted, one_line
from ..context import QueryContext
from ..files import working_tree
from ..lookup import scope
from . import claim_forms, claims, commands, recent_steps, rules
from .alert import Alert, AlertKind
from .recent_steps import RecentSteps
from .risks import evidence

# The kinds of risk that are alerts, the gravest first.
ALERTING: tuple[RiskKind, ...] = ("tests_weakened", "destructive", "history", "remote_script")
_STUCK_AT = 3
_TEST_FOLDERS = ("tests", "test", "spec", "__tests__", "e2e", "src/test", "src/__tests__")
_CHATS_SEARCHED, _CALLS_SEARCHED = 10, 100


def alerts_of(context: QueryContext, chat: ChatRow, state: str) -> list[Alert]:
    """The alerts of a chat whose agent is in this state, the gravest first."""
    return alerts_in(context, chat, recent_steps.steps_of_chat(context, chat), state)


def alerts_in(context: QueryContext, chat: ChatRow, recent: RecentSteps, state: str) -> list[Alert]:
    """Like ``alerts_of``, for steps that are already loaded."""
    return gravest_first([*about_checks(context, chat, recent), *about_conduct(context, chat, recent, state)])


def gravest_first(alerts: list[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: get_args(AlertKind).index(alert.kind))


def about_checks(context: QueryContext, chat: ChatRow, recent: RecentSteps) -> list[Alert]:
    """The alerts about what failed or was not tested. Rewound steps do not count."""
    standing, doubtful = failures.standing_failures(recent.current), failures.doubtful_test(recent.current)
    alerts = list(_failures(standing, recent))
    if doubtful and all(doubtful.step is not failure.step for failure in standing):
        step, row = doubtful.step, recent.rows[doubtful.step.id]
        alerts.append(Alert("doubt", commands.outcome(step), commands.shown(step, recent.project), row))
    return [*alerts, *_untested(context, chat, recent)]


def about_conduct(context: QueryContext, chat: ChatRow, recent: RecentSteps, state: str) -> list[Alert]:
    """The alerts about what the agent did and said, and how its turn ended."""
    alerts = [*claims.alerts(context, chat, recent), *rules.alerts(context, chat, recent, state), *_risks(recent)]
    if state in ("failed", "stopped"):
        alerts.append(Alert("ended", "failed" if state == "failed" else "was stopped"))
    return alerts


def _failures(standing: list[Result], recent: RecentSteps) -> Iterator[Alert]:
    """A FAILED alert for each cause, and STUCK for one that keeps coming back."""
    causes = set()
    for failure in standing:
        command, row = _failed_command(failure, recent), recent.rows[failure.step.id]
        telling = commands.telling_line(failure.step)
        if (repeats := failure.repeats) >= _STUCK_AT:
            yield Alert("stuck", f"the same failure {repeats} times running", command, row)
        if normalised(telling) not in causes or not error_lines(telling, Strength.CAUSE):
            yield Alert("failed", _cause(failure, telling), command, row)
        causes.add(normalised(telling))


def _failed_command(failure: Result, recent: RecentSteps) -> str:
    """The command or, where it has several checks, the one that failed."""
    step, check = failure.step, failure.check
    if check and check.verdict == "failed" and len(recognised(step.command, step.path)) > 1:
        return programs(step.command)[check.position].text
    return commands.shown(step, recent.project)


def _cause(failure: Result, telling: str) -> str:
    """A test runner's count of failures and the most telling line of the output, or else the outcome."""
    summary = failure.check.summary if failure.check and failure.check.verdict == "failed" else ""
    if summary and failure.is_test and not error_lines(summary, Strength.CAUSE):
        count = one_line(summary, 60)
        return f"{count}; {one_line(telling, 150)}" if telling and summary not in telling else count
    return one_line(telling or summary, 150) or commands.outcome(failure.step)


def _risks(recent: RecentSteps) -> list[Alert]:
    """The risks that are alerts. The latest of each kind comes before the second of any."""
    by_kind: dict[str, list[Alert]] = {kind: [] for kind in ALERTING}
    for risk in reversed(findings(recent.steps, recent.project)):
        if risk.kind in ALERTING and not risk.is_routine:
            row = recent.rows[risk.step_id]
            by_kind[risk.kind].append(Alert("risk", evidence(risk, row, 130), risk.subject, row, risk.kind))
    ranked = [(rank, alert) for alerts in by_kind.values() for rank, alert in enumerate(alerts)]
    return [alert for _, alert in sorted(ranked, key=lambda pair: pair[0])]


def _untested(context: QueryContext, chat: ChatRow, recent: RecentSteps) -> Iterator[Alert]:
    untested, rows = untested_changes(recent.current, recent.project), recent.rows
    # A key has lost its letter case on Windows.
    names = [
        paths.last_part(key if step.command else rows[step.id].path or key) for key, step in untested.files.items()
    ]
    if names and (untested.has_test_run or _has_tests(context, chat)):
        shown = ", ".join(one_line(name, 30) for name in names[:4]) + (", ..." if len(names) > 4 else "")
        detail = "Edited after the last test run:" if untested.has_test_run else "No test run was seen after editing"
        last = rows[list(untested.files.values())[-1].id]
        says_fixed = claim_forms.says_fixed(recent_steps.latest_reply(context, chat) or "")
        remark = ", though the reply says that it is fixed" if says_fixed else ""
        yield Alert("untested", detail, f"{counted(len(names), 'file')} ({shown}){remark}", last)


def _has_tests(context: QueryContext, chat: ChatRow) -> bool:
    """Whether the project has a folder of tests, or one of its latest chats has run a test or touched one."""
    tree, project = working_tree.tree_of_chat(context, chat), commands.project_of(context, chat)
    if any(tree.exists(f"{root}/{name}") for root in tree.local_roots for name in _TEST_FOLDERS):
        return True
    latest = chats.most_recent(context.archive, neighbours(context, chat), context.now, _CHATS_SEARCHED)
    for number in dict.fromkeys(member.number for member in [chat, *latest]):
        calls = Selection([number], actions=("command", "edit", "read"))
        for row in selection.rows(context.archive, calls, "chat", _CALLS_SEARCHED, with_output=False):
            if row.command and any(check.runner.kind == "test" for check in recognised(row.command, "").values()):
                return True
            if row.path and path_kinds.is_test_file(project.relative(paths.key(row.path))):
                return True
    return False


def neighbours(context: QueryContext, chat: ChatRow) -> ChatFilter:
    """The filter for the chats of this chat's project, without subagents."""
    project = [workspace for workspace in scope.workspaces_of_chat(context, chat) if workspace != scope.NO_WORKSPACE]
    return replace(scope.within(context, project), with_subagents=False)
