"""The alerts, claims, rules and checks of the turns under review, over all their chats."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from ...archive.messages import MessageRow
from ...checks import failures
from ...checks.sequence import checks_in_order
from ...checks.verdicts import Check
from ...shell.steps import Step
from ...sync import turn_state
from ...text import when
from ...text.strings import one_line
from ..agents import alerts, claims, commands, recent_steps, recent_turns, rules
from ..agents.alert import Alert
from ..agents.claims import JudgedClaim
from ..agents.recent_steps import MAX_REQUESTS, RecentSteps
from ..agents.rules import JudgedRule
from ..context import QueryContext
from ..turns import TurnNumbers
from .work import ChatWork

# Of each chat, so many of the last commands and edits are read.
MAX_CALLS = 2000
_CHECK_ORDER = ("failed", "no_tests", "unknown", "passed")


@dataclass(frozen=True)
class Claim:
    text: str
    # supported, contradicted or unsupported.
    verdict: str
    evidence: str
    chat_id: str
    turn: int


@dataclass(frozen=True)
class Rule:
    # A rule file's path, or the turn and the chat of a prompt.
    source: str
    text: str
    # kept, broken or unchecked.
    verdict: str
    evidence: str | None


@dataclass(frozen=True)
class CheckResult:
    # test, build, types, lint or format.
    kind: str
    command: str
    # passed, failed, no_tests or unknown.
    verdict: str
    summary: str | None
    time: datetime
    # Whether files other than documentation were edited after it.
    is_outdated: bool


@dataclass(frozen=True)
class ChatRecord:
    """The steps of one chat up to the end of its work under review, with its claims and rules."""

    work: ChatWork
    recent: RecentSteps
    state: str
    claims: list[JudgedClaim]
    rules: list[JudgedRule]

    @property
    def requests(self) -> list[MessageRow]:
        return [row for row in self.recent.requests if self.covers(row)]

    @property
    def calls(self) -> list[MessageRow]:
        return [row for row in self.recent.calls if self.covers(row) and row.state == "current"]

    @property
    def last_time(self) -> int:
        return max((row.sort_time for row in self.recent.rows.values()), default=0)

    @property
    def is_cut(self) -> bool:
        """Whether the work has more calls or requests than were read."""
        limits = ((self.recent.calls, MAX_CALLS), (self.recent.requests, MAX_REQUESTS))
        return any(len(rows) >= limit and self.covers(rows[0]) for rows, limit in limits)

    def covers(self, row: MessageRow) -> bool:
        return row.sort_time >= self.work.start


def record_of(context: QueryContext, work: ChatWork) -> ChatRecord:
    chat, recent = work.chat, recent_steps.steps_of_chat(context, work.chat, work.end, MAX_CALLS)
    state = turn_state.state_of_chat(context.archive, chat, context.clock()).state if work.end is None else "done"
    if state in ("working", "waiting"):
        context.warn("StillWorking", f"The agent of chat {chat.chat_id[:8]} is still {state}, so its work may change.")
    start = max(work.start, recent.calls[0].sort_time) if len(recent.calls) >= MAX_CALLS else work.start
    stated = claims.claims_of(context, chat, recent, start)
    return ChatRecord(work, recent, state, stated, rules.rules_of(context, chat, recent, state, start))


def alerts_of(context: QueryContext, records: list[ChatRecord]) -> list[Alert]:
    """The alerts, the gravest first. A pass in a later chat clears the failure of an earlier one."""
    raised = [
        alert
        for latest, steps in _by_project(records)
        for alert in alerts.about_checks(context, latest.work.chat, steps)
    ]
    for record in reversed(records):
        conduct = alerts.about_conduct(context, record.work.chat, record.recent, record.state)
        # A handoff weighs the claims of the last turns and the rules of all. Here both go by the turns under review.
        raised += [a for a in conduct if a.kind not in ("claim", "rule") and (not a.row or record.covers(a.row))]
        raised += [*claims.as_alerts(record.claims), *rules.as_alerts(record.rules, record.recent)]
    return alerts.gravest_first(raised)


def claims_of(context: QueryContext, records: list[ChatRecord]) -> list[Claim]:
    """The claims: contradicted, unsupported and then supported, each the latest first."""
    judged = sorted((claim for record in records for claim in record.claims), key=lambda claim: -claim.reply.sort_time)
    judged.sort(key=lambda claim: get_args(claims.ClaimVerdict).index(claim.verdict))
    turns = TurnNumbers(context)
    return [
        Claim(
            one_line(claim.stated.text, 200),
            claim.verdict,
            claim.evidence,
            context.chat(claim.reply.chat).chat_id,
            turns.of(claim.reply),
        )
        for claim in judged
    ]


def rules_of(context: QueryContext, records: list[ChatRecord]) -> list[Rule]:
    """The rules: broken, unchecked and then kept. One that held in several chats has its gravest verdict."""
    judged = [rule for record in records for rule in record.rules]
    judged.sort(key=lambda rule: (rule.judgement.rank, isinstance(rule.source, str)))
    distinct: dict[tuple[str, str], Rule] = {}
    for rule in judged:
        key = (rule.source if isinstance(rule.source, str) else "", rule.text)
        if key not in distinct:
            source = rule.source if isinstance(rule.source, str) else _prompt_name(context, rule.source)
            distinct[key] = Rule(source, rule.text, rule.judgement.verdict, rule.judgement.evidence or None)
    return list(distinct.values())


def checks_of(records: list[ChatRecord]) -> list[CheckResult]:
    """The latest verdict of each check, the failures first. A run that a later one covers is left out."""
    results = []
    for _, recent in _by_project(records):
        latest: list[tuple[Step, Check]] = []
        for step, checks in checks_in_order(recent.current):
            for check in checks:
                latest = [*(pair for pair in latest if not _replaces(check, pair[1])), (step, check)]
        edits = [recent.rows[step.id].sort_time for step in recent.current if recent_turns.edits_source(step)]
        for step, check in reversed(latest):
            row, summary = recent.rows[step.id], one_line(check.summary, 120) or None
            command, is_outdated = one_line(commands.shown(step, recent.project), 200), row.sort_time < max([0, *edits])
            results.append(
                CheckResult(check.runner.kind, command, check.verdict, summary, when.local(row.time), is_outdated)
            )
    return sorted(results, key=lambda result: _CHECK_ORDER.index(result.verdict))


def last_reply(context: QueryContext, record: ChatRecord) -> MessageRow | None:
    return next(iter(recent_turns.last_replies(context, recent_turns.turns_of(record.recent)[-1:]).values()), None)


def _replaces(later: Check, earlier: Check) -> bool:
    """Whether a run makes an earlier one's verdict obsolete. One whose result is unknown hides no failure."""
    is_same = (later.runner.name, later.scope) == (earlier.runner.name, earlier.scope)
    is_telling = later.verdict in ("passed", "failed") or earlier.verdict != "failed"
    return is_telling and (is_same or (later.verdict == "passed" and failures.covers(later, earlier)))


def _prompt_name(context: QueryContext, prompt: MessageRow) -> str:
    return f"turn {TurnNumbers(context).of(prompt)} of chat {context.chat(prompt.chat).chat_id[:8]}"


def _by_project(records: list[ChatRecord]) -> list[tuple[ChatRecord, RecentSteps]]:
    """For each folder, its latest chat, and the reviewed steps of all its chats in the order of time."""
    folders: dict[object, list[ChatRecord]] = {}
    for record in sorted(records, key=lambda record: record.last_time):
        folders.setdefault(record.work.tree.folder or record.work.chat.number, []).append(record)
    return [(group[-1], _merged(group)) for group in folders.values()]


def _merged(records: list[ChatRecord]) -> RecentSteps:
    rows = {row.id: row for record in records for row in record.recent.rows.values() if record.covers(row)}
    steps = [step for record in records for step in record.recent.steps if step.id in rows]
    steps.sort(key=lambda step: rows[step.id].sort_time)
    return replace(
        records[-1].recent,
        requests=[row for record in records for row in record.requests],
        calls=[row for record in records for row in record.calls],
        rows=rows,
        steps=steps,
        current=[step for step in steps if rows[step.id].state == "current"],
    )
