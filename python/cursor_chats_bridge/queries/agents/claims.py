"""What an agent's replies claim, each beside what the record shows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...checks import failures
from ...checks.sequence import checks_in_order
from ...checks.verdicts import Check, checks
from ...shell import effects
from ...shell.path_kinds import Project
from ...shell.patterns import compiled
from ...shell.programs import programs
from ...shell.steps import Step
from ...text import paths
from ...text.strings import one_line
from ...text.terminal import clean_output
from ..context import QueryContext
from . import claim_forms, commands, git_steps, recent_turns
from .alert import Alert
from .claim_forms import StatedClaim
from .recent_steps import MAX_CALLS, RecentSteps
from .recent_turns import RecentTurn, edits_source

# The gravest first.
ClaimVerdict = Literal["contradicted", "unsupported", "supported"]
ClaimJudgement = tuple[ClaimVerdict, str]

# A false claim of an earlier turn is no longer what the user is acting on.
_ALERTING_TURNS = 3
_CHECK_NAMES = {"test": "test run", "build": "build", "types": "type check", "lint": "linter run"}
_SUMMARY_CHARACTERS = 8000
_REPORTED_PASS = r"(?i)passed|succeeded|成功|通っ"
_PRINTED_PASS = r"(?i)\ball (?:\w+ )?tests passed"
_PASS_COUNT = r"(?i)(\d{1,9}) (?:tests? )?pass|(?:passed:|succeeded:|\bran|\bpass) +(\d{1,9})"


@dataclass(frozen=True)
class JudgedClaim:
    stated: StatedClaim
    reply: MessageRow
    verdict: ClaimVerdict
    evidence: str
    # False once later work has made the claim true, or has left it in doubt.
    is_still_contradicted: bool


@dataclass(frozen=True)
class _Record:
    """What had happened when a reply was written."""

    request: str
    # The steps of the reply's turn, and those of the chat up to the reply.
    turn: list[Step]
    steps: list[Step]
    # Whether the steps are all there were, so that what is not among them did not happen.
    is_whole: bool
    project: Project

    def shown(self, step: Step) -> str:
        return one_line(commands.shown(step, self.project), 90)


class _Run(NamedTuple):
    # Its step's place among the chat's steps.
    place: int
    step: Step
    check: Check


def alerts(context: QueryContext, chat: ChatRow, recent: RecentSteps) -> list[Alert]:
    """The alerts for the claims of the last few turns."""
    start = recent.requests[-_ALERTING_TURNS:][0].sort_time if recent.requests else 0
    return as_alerts(claims_of(context, chat, recent, start))


def as_alerts(claims: list[JudgedClaim]) -> list[Alert]:
    """An alert for the latest claim of each kind that the record contradicted, and still does."""
    latest = {(claim.stated.kind, claim.stated.path): claim for claim in claims if claim.is_still_contradicted}
    return [Alert("claim", claim.evidence, claim.stated.text, claim.reply) for claim in latest.values()]


def claims_of(context: QueryContext, chat: ChatRow, recent: RecentSteps, start: int) -> list[JudgedClaim]:
    """The claims in the last reply of each turn since a time, oldest first."""
    turns = [turn for turn in recent_turns.turns_of(recent) if turn.request.sort_time >= start]
    replies, claims = recent_turns.last_replies(context, turns), []
    is_whole = not chat.gaps and 0 < len(recent.calls) < MAX_CALLS
    for turn in turns:
        reply = replies.get(turn.request.id)
        if not reply or _went_on_after(reply, turn, recent):
            continue
        then = _Record(turn.request.text, turn.steps, turn.steps_so_far, is_whole, recent.project)
        now = replace(then, turn=turn.steps + recent.current[len(then.steps) :], steps=recent.current)
        for stated in claim_forms.claims_in(reply.text):
            if judgement := _judge(stated, then):
                if judgement[0] == "contradicted" and not stated.is_plain:
                    judgement = "unsupported", judgement[1]
                stands = judgement[0] == "contradicted" and _judge(stated, now) == judgement
                claims.append(JudgedClaim(stated, reply, *judgement, stands))
    return claims


def _went_on_after(reply: MessageRow, turn: RecentTurn, recent: RecentSteps) -> bool:
    """Whether a command or an edit followed a reply, which is then no report of the turn's work."""
    work = (recent.rows[step.id] for step in turn.steps if step.action in ("command", "edit", "delete"))
    return any((row.sort_time, row.position) > (reply.sort_time, reply.position) for row in work)


def _judge(claim: StatedClaim, record: _Record) -> ClaimJudgement | None:
    if claim.kind == "file":
        return _judge_file(claim.path, record)
    if claim.kind in ("commit", "push"):
        return _judge_git(claim.kind, record)
    if claim.kind == "fixed":
        # Whether a command shows a fix is more than the record can settle.
        last = next((step for step in reversed(record.turn) if step.command or edits_source(step)), None)
        return ("unsupported", "nothing was run after the last edit") if last and not last.command else None
    return _judge_check(claim, record)


def _judge_check(claim: StatedClaim, record: _Record) -> ClaimJudgement:
    name, runs = _CHECK_NAMES[claim.kind], _runs(claim.kind, record.steps)
    if not runs:
        return "unsupported", f"no {name} is recorded"
    counted = _run_with_count(claim, runs)
    run = counted or runs[-1]
    # What a passing build prints last says little, so its command is shown.
    summary = run.check.summary if claim.kind == "test" or run.check.verdict == "failed" else ""
    shown, which = one_line(summary or record.shown(run.step), 90), "the last" if run is runs[-1] else "a"
    later = record.steps[run.place + 1 :]
    # "27 tests pass" is true of a run in which two others failed.
    if run.check.verdict == "passed" or (counted and not (claim.is_about_all and claim.says_all)):
        if claim.count and not counted and (shortfall := _judge_count(claim.count, runs, record)):
            return shortfall
        if any(map(edits_source, later)):
            return "unsupported", f"files were edited after the {name}: {shown}"
        if claim.is_about_all and not counted and (failed := _standing_failure(claim.kind, record.turn)):
            return "unsupported", f"the last {name} passed, but another failed: {record.shown(failed)}"
        outcome = "passed" if run.check.verdict == "passed" else f"had {claim.count} passed"
        return "supported", f"{which} {name} {outcome}: {shown}"
    if run.check.verdict != "failed" or not run.check.has_run:
        return "unsupported", f"the last {name} is not known to have passed: {shown}"
    may_be_true = _is_about_other_work(claim, run, runs, record) or _may_have_passed_unseen(claim.kind, run, record)
    return "unsupported" if may_be_true else "contradicted", f"{which} {name} failed: {shown}"


def _runs(kind: str, steps: list[Step]) -> list[_Run]:
    """The checks of a kind, and the passes of other checks that do its work too."""
    return [
        _Run(index, step, check)
        for index, (step, step_checks) in enumerate(checks_in_order(steps))
        for check in step_checks
        if check.runner.kind == kind or (check.verdict == "passed" and _includes(check, kind))
    ]


def _includes(check: Check, kind: str) -> bool:
    compiles = check.runner.kind in ("build", "types") or (check.runner.kind == "test" and bool(check.runner.includes))
    return kind in ("build", "types") and compiles


def _run_with_count(claim: StatedClaim, runs: list[_Run]) -> _Run | None:
    """The latest run in which as many tests passed as are claimed, unless the same tests have run again since."""
    run = next((run for run in reversed(runs) if claim.count in _pass_counts(run.step)), None) if claim.count else None
    return None if run and _is_repeated(run, runs) else run


def _is_repeated(run: _Run, runs: list[_Run]) -> bool:
    """Whether a later run had all the tests of this one."""
    return any(other.place > run.place and failures.covers(other.check, run.check) for other in runs)


def _judge_count(count: int, runs: list[_Run], record: _Record) -> ClaimJudgement | None:
    """The verdict on a number of tests that is more than the last run had. Several runs may add up to it."""
    latest = {run.step.command: run.step for run in runs if not _is_repeated(run, runs)}
    totals = [sum(_pass_counts(step)) for step in latest.values()]
    last = max(_pass_counts(runs[-1].step), default=0)
    if not last or count <= last or count in accumulate(reversed(totals)):
        return None
    is_impossible = record.is_whole and all(totals) and sum(totals) < count and runs[-1].step in record.turn
    return (
        "contradicted" if is_impossible else "unsupported",
        f"says {count} tests pass; the last run had {last} passed",
    )


def _standing_failure(kind: str, steps: list[Step]) -> Step | None:
    standing = failures.standing_failures(steps)
    return next((failure.step for failure in standing if failure.check and failure.check.runner.kind == kind), None)


def _is_about_other_work(claim: StatedClaim, failed: _Run, runs: list[_Run], record: _Record) -> bool:
    """Whether a claim can be about something in its turn that passed, and not about the run that failed."""
    own = [run for run in runs if run.step in record.turn or run is failed]
    passes = [run for run in own if run.check.verdict == "passed"]
    if claim.kind != "test":
        return any(not failures.covers(failed.check, run.check) for run in passes)
    is_about_this_run = claim.is_about_all or claim.count in _totals(failed.step)
    return not is_about_this_run and (bool(passes) or any(any(_pass_counts(run.step)) for run in own))


def _may_have_passed_unseen(kind: str, failed: _Run, record: _Record) -> bool:
    """Whether the user may have run the check since, or a script that is not known as a check may have."""
    later = record.steps[failed.place + 1 :]
    if failed.step not in record.turn and (
        compiled(_REPORTED_PASS).search(record.request) or any(map(edits_source, later))
    ):
        return True
    # A script can print a success and still exit with an error.
    if compiled(_PRINTED_PASS).search(failed.step.output[-_SUMMARY_CHARACTERS:]) and not _totals(failed.step):
        return True
    return any(_runs_script(step, kind[:4]) for step in later if not (step.exit_code or checks(step)))


def _runs_script(step: Step, word: str) -> bool:
    return any(program.name != "git" and word in program.text.lower() for program in programs(step.command))


def _pass_counts(run: Step) -> list[int]:
    return [
        int(match[1] or match[2])
        for match in compiled(_PASS_COUNT).finditer(clean_output(run.output[-_SUMMARY_CHARACTERS:]))
    ]


def _totals(run: Step) -> set[int]:
    """The numbers of tests that a failed run may have had in all."""
    failed = compiled(r"(\d{1,9}) fail").findall(clean_output(run.output[-_SUMMARY_CHARACTERS:]))
    return {passed + int(count) for passed in _pass_counts(run) for count in failed[-5:]}


def _judge_file(path: str, record: _Record) -> ClaimJudgement:
    name = paths.last_part(path).lower()
    edits = [step for step in record.steps if step.action in ("edit", "delete") and _is_named(step.path, name)]
    if any(edit.took_effect for edit in edits):
        return "supported", f"an edit of {paths.last_part(path)} is recorded"
    written = (effect for step in record.steps if step.took_effect for effect in effects.file_effects(step.command))
    if any(_is_named(effect.target or effect.path, name) for effect in written):
        return "supported", f"a command changed {paths.last_part(path)}"
    evidence = f"every edit of {path} failed" if edits else f"no edit of {path} is recorded"
    # Some copies of a chat lack its edits, or their paths.
    paths_edited = [step.path for step in record.steps if step.action == "edit"]
    is_sure = any(step.action == "edit" for step in record.turn) and all(paths_edited)
    return "contradicted" if is_sure and _rules_out_other_means(record, name) else "unsupported", evidence


def _is_named(path: str, name: str) -> bool:
    return paths.last_part(path).lower() == name


def _judge_git(verb: str, record: _Record) -> ClaimJudgement:
    runs = [step for step in record.steps if git_steps.runs(step, verb)]
    if not runs:
        return "contradicted" if _rules_out_other_means(record, verb) else "unsupported", f"no git {verb} is recorded"
    run = runs[-1]
    if run not in record.turn and any(map(edits_source, record.turn)):
        return "unsupported", f"files were edited after the last git {verb}"
    if git_steps.has_worked(run, verb):
        return "supported", f"git {verb} ran: {record.shown(run)}"
    # An earlier attempt of the turn may have done the work.
    is_sure = run in record.turn and not any(git_steps.has_worked(step, verb) for step in runs if step in record.turn)
    if is_sure and (refusal := git_steps.refusal(run, verb)):
        return "contradicted", f"the last git {verb} failed: {one_line(refusal, 90)}"
    return "unsupported", f"the last git {verb} is not known to have worked: {record.shown(run)}"


def _rules_out_other_means(record: _Record, word: str) -> bool:
    """Whether the turn did some work, and no command can have done this: any script can write a file or run git."""
    unexplained = (
        program
        for step in record.turn
        for position, program in enumerate(programs(step.command))
        if program.name != "git" and position not in [check.position for check in checks(step)]
    )
    is_named = any(word in step.command.lower() for step in record.steps)
    return record.is_whole and bool(record.turn) and not is_named and not any(unexplained)
