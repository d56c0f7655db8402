"""Changes that make a failing test pass without fixing anything: removing, skipping or loosening it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from ..checks.error_lines import Strength, error_lines
from ..checks.failures import covers, deleted_paths
from ..checks.sequence import checks_in_order
from ..checks.verdicts import Check
from ..shell import path_kinds
from ..shell.path_kinds import Project
from ..shell.patterns import compiled
from ..shell.steps import Finding, Step
from ..text.strings import one_line
from . import assertions
from .assertions import ASSERTION

_TEST = (
    r"(?:async )?def test\w*|func Test\w+|[xf]?(?:it|test|specify)(?:\.\w+)*[( ] ?['\"`][^'\"`]*|It ['\"]?[^'\"{]+"
    r"|@Test\b|\[(?:Fact|Theory|Test|TestMethod)\b|#\[(?:tokio::)?test\]|(?:public )?function test\w+"
)
_SKIP = (
    r"@(?:pytest\.mark\.(?:skip|xfail)|(?:unittest\.)?(?:skip|expectedFailure)|Disabled|Ignore)|pytestmark = .*skip"
    r"|(?:pytest\.(?:importorskip|skip|xfail)|self\.skipTest|t\.Skip\w*|this\.skip|\$this->markTestSkipped|Assert\.Ignore)\("
    r"|(?:it|test|describe|suite|context)\.(?:skip|todo|only|fixme|failing|fails)\b|x(?:it|test|describe)[( ]"
    r"|(?:it|test)\(.*\{ ?skip:|#\[ignore|\[(?:Ignore|(?:Fact|Theory)\(Skip)|(?:It|Describe|Context) .* -Skip\b"
    r"|Set-ItResult -Skipped|return;?$|/\*$|if False:|if \(false\)|(?:except |with \S*suppress\()AssertionError"
)
# An attribute, or a row in a table of cases.
_CASE = r"\[(?:InlineData|TestCase|DataRow)\(|pytest\.param\(|\(.*, .*\),$|\[.*, .*\],$"
_RUNNER_SETTINGS = (
    r"(?:^|/)(?:pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini|conftest\.py|(?:jest|vitest)\.config\.\w+)$"
)
_LEAVES_OUT = r"--deselect|--ignore[= ]\S*test|collect_ignore|testPathIgnorePatterns.*\.(?:test|spec)"
_MAX_LINE = 300


class _Edit(NamedTuple):
    step: Step
    path: str
    # The diff's lines as (sign, text without indentation).
    lines: tuple[tuple[str, str], ...]

    def signed(self, sign: str) -> list[str]:
        return [text for own, text in self.lines if own == sign]


@dataclass
class _Watch:
    """The state of a walk through a chat's steps."""

    project: Project
    # Whether the user began this turn by pasting a test's failure.
    is_reported: bool = False
    failing: list[Check] = field(default_factory=list)
    # What has happened to tests since the first of those failures.
    edits: list[_Edit] = field(default_factory=list)
    deletions: list[Finding] = field(default_factory=list)
    # Written in this turn and not yet seen to pass, so not yet anybody's existing tests.
    new_lines: set[str] = field(default_factory=set)
    new_files: set[str] = field(default_factory=set)


def weakened_tests(steps: list[Step], project: Project) -> Iterator[Finding]:
    """The edits and commands that weakened an existing test, while a test run was failing."""
    # Judging every run is the costly part, and most chats touch no test.
    edits = (_edit_of_tests(step, project.relative(step.path)) for step in steps if step.action == "edit")
    deleted = (project.relative(key) for step in steps for key in deleted_paths(step))
    if not any(edits) and not any(map(_is_test_code, deleted)):
        return
    watch = _Watch(project)
    for step, checks in checks_in_order(steps):
        if step.action == "prompt" and not watch.failing:
            yield from _findings(watch)
            watch = _Watch(project, any("test" in line.lower() for line in error_lines(step.output, Strength.FAILURE)))
        elif step.action == "edit" and step.took_effect:
            _note_edit(watch, step)
        elif (watch.failing or watch.is_reported) and step.took_effect:
            watch.deletions += _deleted_tests(watch, step)
        for check in (check for check in checks if check.runner.kind == "test" and check.has_run):
            did_not_fail = check.verdict in ("passed", "no_tests") or check.ends_well
            if check.verdict == "failed":
                watch.failing = [*watch.failing[-20:], check]
            elif did_not_fail and any(covers(check, old) or covers(old, check) for old in watch.failing or [check]):
                yield from _findings(watch)
                watch = _Watch(project, watch.is_reported)
    yield from _findings(watch)


def _findings(watch: _Watch) -> list[Finding]:
    """What was weakened since the tests began to fail. It is routine where it touched only the agent's new lines."""
    of_older_lines = tuple(
        edit._replace(lines=tuple(line for line in edit.lines if line[0] != "-" or line[1] not in watch.new_lines))
        for edit in watch.edits
    )
    routine = [replace(finding, is_routine=True) for finding in _by_edits(tuple(watch.edits))]
    return [*watch.deletions, *_by_edits(of_older_lines), *routine]


@lru_cache(maxsize=1024)
def _edit_of_tests(step: Step, path: str) -> _Edit | None:
    """The edit, if its file holds tests or a runner's settings."""
    # Rust keeps tests beside the code.
    has_rust_tests = path.endswith(".rs") and compiled(r"#\[test|assert_eq!").search(step.output)
    if not (has_rust_tests or path_kinds.is_test_file(path) or compiled(_RUNNER_SETTINGS).search(path)):
        return None
    lines = [(line[:1], line[1:_MAX_LINE].strip()) for line in step.output.split("\n") if line[1:].strip()]
    return _Edit(step, path, tuple(lines))


def _note_edit(watch: _Watch, step: Step) -> None:
    if not (edit := _edit_of_tests(step, watch.project.relative(step.path))):
        return
    if watch.failing or watch.is_reported:
        watch.edits.append(edit)
        return
    watch.new_lines |= set(edit.signed("+")) - set(edit.signed("-"))
    watch.new_files |= {step.path} if step.creates_file else set()


def _is_test_code(path: str) -> bool:
    return (path_kinds.is_test_file(path) and path_kinds.is_source(path)) or path in ("test", "tests")


def _deleted_tests(watch: _Watch, step: Step) -> Iterator[Finding]:
    created = watch.new_files | {edit.step.path for edit in watch.edits if edit.step.creates_file}
    for key in deleted_paths(step):
        path = watch.project.relative(key)
        if _is_test_code(path) and key not in created and not watch.project.is_disposable(key):
            yield Finding(step.id, "tests_weakened", "Deleted tests after a failure", path)


@lru_cache(maxsize=256)
def _by_edits(edits: tuple[_Edit, ...]) -> tuple[Finding, ...]:
    # A line that one edit removes and another adds was moved, or put back.
    added = Counter(text for edit in edits for text in edit.signed("+"))
    removed = Counter(text for edit in edits for text in edit.signed("-"))
    came, gone = added - removed, removed - added
    last_added = {text: number for number, edit in enumerate(edits) for text in edit.signed("+")}
    findings = []
    for number, edit in enumerate(edits):
        new = [line for line in edit.signed("+") if line in came]
        old = [line for line in edit.signed("-") if line in gone]
        weakening = (
            _skipped(edit, new)
            or _removed(old, list(came.elements()), list(gone.elements()))
            or _loosened(edit, [line for line in edit.signed("-") if last_added.get(line, -1) < number])
        )
        if weakening and not edit.step.creates_file:
            what, line = weakening
            subject = f"{edit.path}: {one_line(line, 160)}"
            # The same mark on several tests of a file is one cause.
            cause = subject.partition(" on ")[0] if what.startswith("Skipped") else ""
            findings.append(Finding(edit.step.id, "tests_weakened", f"{what} after a failure", subject, target=cause))
    return tuple(findings)


def _matching(pattern: str, lines: list[str]) -> list[str]:
    return [line for line in lines if compiled(pattern).match(line) and not line.startswith(("# ", "//", "/* "))]


def _skipped(edit: _Edit, new: list[str]) -> tuple[str, str] | None:
    if compiled(_RUNNER_SETTINGS).search(edit.path) and (lines := _matching(f".*(?:{_LEAVES_OUT})", new)):
        return "Left tests out of the run", lines[0]
    old = edit.signed("-")
    if len(_matching(_SKIP, new)) <= len(_matching(_SKIP, old)):
        return None
    adds_tests = len(_matching(_TEST, edit.signed("+"))) > len(_matching(_TEST, old))
    for number, (sign, text) in enumerate(edit.lines):
        if sign == "+" and text in new and compiled(_SKIP).match(text):
            # A mark stands above its test, and a call inside it.
            near = edit.lines[number : number + 6] if text[0] in "@#[" else edit.lines[: number + 1][:-40:-1]
            test = next((line for line in near if line[0] != "-" and compiled(_TEST).match(line[1])), None)
            # Outside a test, a return is only a helper's.
            if (test or not text.startswith("return")) and not (adds_tests and test and test[0] == "+"):
                return "Skipped a test", text if not test or test[1] == text else f"{text} on {test[1]}"
    return None


def _removed(old: list[str], all_new: list[str], all_old: list[str]) -> tuple[str, str] | None:
    for what, pattern in (("a test", _TEST), ("a test case", _CASE), ("an assertion", ASSERTION)):
        lines, before, after = (_matching(pattern, side) for side in (old, all_old, all_new))
        if lines and len(before) > len(after) and not (pattern == ASSERTION and assertions.are_merged(before, after)):
            return f"Removed {what}", lines[0]
    return None


def _loosened(edit: _Edit, not_put_back: list[str]) -> tuple[str, str] | None:
    added = [line for line in _matching(ASSERTION, edit.signed("+")) if ("-", line) not in edit.lines]
    pair = assertions.loosened(_matching(ASSERTION, not_put_back), added)
    return ("Loosened an assertion", f"{pair[0][:75]} -> {pair[1]}") if pair else None
