"""What a chat did after it last met an error, and whether the record shows that this worked."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from ...archive import messages, selection
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...checks.error_lines import Strength, error_lines
from ...checks.failures import covers
from ...checks.verdicts import checks
from ...shell import exit_codes
from ...shell.arguments import split
from ...shell.programs import Program, programs
from ...shell.steps import Step
from ...text import paths
from ...text.strings import one_line
from .. import results
from ..agents import commands
from ..context import QueryContext
from ..files.file_changes import changes_a_file

# From the best to the worst.
OUTCOMES = ("fixed", "unconfirmed", "unresolved")
# How many messages after the error are read, and how many edits and commands are shown.
_REACH, _MAX_SHOWN = 150, 8
# Programs that only look, print or wait.
_IDLE = ("cat", "dir", "echo", "find", "findstr", "grep", "head", "ls", "ps", "pwd", "rg", "sleep", "tail", "wc")
_IDLE_CMDLETS = ("get-", "select-", "write-", "test-path", "start-sleep")
_CHANGED_LINE = re.compile(r"(?m)^[+-](?!\+\+ |-- ).*\S")
_STILL_BROKEN = re.compile(
    r"(?i)\b(?:still|same|again|but|not|no|\w+n['\u2019]?t)\b|[?\uff1f]|まだ|同じ|ない|ません|が、"
)
# Thanks alone say nothing about the error.
_CONFIRMS = re.compile(
    r"(?i)(?:^\W*|\b(?:it|that|this|now|everything)(?:['\u2019]?s| is)? )(?:work(?:s|ed|ing)|fixed|solved)"
    r"(?: (?:it|now|fine|great|perfectly))*(?:$|[.,!\n]| thank)|直りました|直った|動きました|解決しました"
)
# An option that leaves work out, so that a command can succeed without meeting the error.
_LEAVES_OUT = re.compile(r"(?i)--(?:no-(?:build|verify)|skip|ignore)|\S*=false$")
# By the kind of a check, the signs that a pasted error came from such a check.
_COMPILER_ERROR = r"\berror:? ?\[?[A-Z]+\d+|Type error"
_SIGNS_OF_CHECK = {"test": r"Assert|FAIL|test failed", "build": _COMPILER_ERROR, "types": _COMPILER_ERROR}


@dataclass(frozen=True)
class Fix:
    # Unconfirmed: something was changed, and nothing shows whether it helped.
    outcome: Literal["fixed", "unconfirmed", "unresolved"]
    evidence: str
    edits: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    explanation: str = ""

    @property
    def text(self) -> str:
        """The fix as users see it, a fact a line."""
        lines = [self.evidence, *(f"Edited {edit}" for edit in self.edits), *(f"Ran {run}" for run in self.commands)]
        return "\n".join(lines + ([f"The agent said: {self.explanation}"] if self.explanation else []))


def fix_after(context: QueryContext, report: MessageRow) -> Fix:
    """The fix that followed a chat's last report of an error, which is a pasted prompt or a tool's output."""
    if report.state != "current":
        return Fix("unresolved", "This chat never got past the error: that turn was rewound.")
    after = Selection([report.chat], ("prompt", "reply", "tool"), ("current",), from_position=report.position)
    ids = selection.ids(context.archive, after, "chat")
    rows = list(messages.load(context.archive, ids[ids.index(report.id) :][:_REACH] if report.id in ids else []))
    calls = [row for row in rows if row.command]
    steps = {step.id: step for step in commands.steps_of(context, context.chat(report.chat), calls)}
    later = rows[1:]
    reruns = [row for row in later if row.command and report.command and _repeats(steps[row.id], steps[report.id])]
    if success := next((row for row in reruns if _succeeded(steps[row.id])), None):
        end = later.index(success)
        closing = [row for row in _rest_of_turn(later[end:]) if row.kind == "reply"]
        evidence = f"Got past it: {_shown(success)} then succeeded."
        between = [row for row in later[:end] if row.command != report.command]
        return _described(context, "fixed", evidence, between + closing[:1])
    turn = _rest_of_turn(later)
    if not any(map(_changes_something, turn)) and not _confirmation(later[len(turn) :]):
        # The agent may only have explained, and been told to go ahead.
        turn = later[: len(turn) + 1] + _rest_of_turn(later[len(turn) + 1 :])
    if answer := _confirmation(later[len(turn) :]):
        return _described(context, "fixed", f'Got past it: the user then wrote "{one_line(answer, 80)}".', turn)
    last = next(filter(_changes_something, reversed(turn)), None)
    if report.kind == "prompt" and last and last.command and _settles(steps[last.id], report.text):
        return _described(context, "fixed", f"Got past it: {_shown(last)} then passed.", turn)
    # The user may have followed an agent that only gave advice.
    is_answered = report.kind == "prompt" and any(row.kind == "reply" for row in turn)
    if not (is_answered or any(map(_changes_something, later))):
        return Fix("unresolved", "This chat never got past the error.")
    return _described(context, "unconfirmed", "Nothing shows that this chat got past the error. It tried this.", turn)


def _confirmation(rows: list[MessageRow]) -> str | None:
    """The start of the prompt with which the rows begin, if it says that the error is gone."""
    answer = rows[0].text[:300] if rows else ""
    return answer if _CONFIRMS.search(answer) and not _STILL_BROKEN.search(answer) else None


def _settles(step: Step, pasted: str) -> bool:
    """Whether a step passed a check of the kind that printed a pasted error. A build says nothing of a crash."""
    signs = (_SIGNS_OF_CHECK.get(check.runner.kind) for check in checks(step))
    return _succeeded(step) and any(sign and re.search(sign, pasted) for sign in signs)


def _rest_of_turn(rows: list[MessageRow]) -> list[MessageRow]:
    return list(takewhile(lambda row: row.kind != "prompt", rows))


def _changes_something(row: MessageRow) -> bool:
    return changes_a_file(row) or _does_work(row)


def _described(
    context: QueryContext, outcome: Literal["fixed", "unconfirmed"], evidence: str, rows: list[MessageRow]
) -> Fix:
    folder = results.in_chat(context, context.chat(rows[0].chat)).workspace_path if rows else None
    diffs: dict[str, list[str]] = {}
    for row in rows:
        if row.path and changes_a_file(row):
            diffs.setdefault(paths.relative(row.path, folder), []).extend(_CHANGED_LINE.findall(row.output or ""))
    edits = [f"{path}: {one_line(' '.join(lines), 200)}" if lines else path for path, lines in diffs.items()]
    runs = [_shown(row) for row in rows if _does_work(row)]
    return Fix(outcome, evidence, _first_few(edits), _first_few(runs), one_line(_explanation(rows), 600))


def _explanation(rows: list[MessageRow]) -> str:
    """The last reply before the first change, which is where an agent gives the cause. Failing that, the next one."""
    before = takewhile(lambda row: not _changes_something(row), rows)
    replies = [row.text for row in [*reversed(list(before)), *rows] if row.kind == "reply"]
    return replies[0] if replies else ""


def _shown(row: MessageRow) -> str:
    """The command on one line, without a change of folder at its start."""
    return one_line(re.sub(r"^cd [^&;]+(?:&&|;)", "", row.command or ""), 140)


def _first_few(items: list[str]) -> list[str]:
    items = list(dict.fromkeys(items))
    return items if len(items) <= _MAX_SHOWN else [*items[:_MAX_SHOWN], f"{len(items) - _MAX_SHOWN} more"]


def _work(command: str) -> set[tuple[str, ...]]:
    """The programs of a command that do something, each with its first operands."""
    return {(program.name, *split(program.arguments).operands[:2]) for program in filter(_works, programs(command))}


def _works(program: Program) -> bool:
    return not (program.name in _IDLE or program.name.startswith(_IDLE_CMDLETS))


def _does_work(row: MessageRow) -> bool:
    return bool(row.command and row.status not in ("rejected", "waiting") and _work(row.command))


def _repeats(later: Step, failed: Step) -> bool:
    """Whether the later command does the work in which the error came."""
    words = [{word for program in programs(step.command) for word in program.arguments} for step in (later, failed)]
    if any(map(_LEAVES_OUT.match, words[0] - words[1])):
        return False
    if failing := [check for check in checks(failed) if check.verdict == "failed"]:
        return later.took_effect and any(covers(check, failure) for check in checks(later) for failure in failing)
    return later.took_effect and set() < _work(failed.command) <= _work(later.command)


def _succeeded(step: Step) -> bool:
    if verdicts := {check.verdict for check in checks(step)}:
        return verdicts == {"passed"}
    line = programs(step.command)
    is_own_code = all(exit_codes.reaches_end(line, place) for place, program in enumerate(line) if _works(program))
    return step.exit_code == 0 and is_own_code and not error_lines(step.output, Strength.FAILURE)
