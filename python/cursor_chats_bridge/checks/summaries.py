"""The lines with which test runners, compilers and linters sum up a run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..shell.patterns import compiled
from .error_lines import Strength, error_lines

Verdict = Literal["passed", "failed", "no_tests", "unknown"]

_SOME = r"[1-9]\d*"


@dataclass(frozen=True)
class SummaryFormat:
    """Patterns for the start of a line. Where two match the same line, the earlier field wins."""

    failed: str
    no_tests: str = "(?!)"
    passed: str = "(?!)"
    # A success that does not say whether any test ran.
    succeeded: str = "(?!)"
    # Whether one line gives the whole result, so that it can be believed wherever the output was cut.
    is_one_line: bool = False
    # The first line that can report a failure. Output that lost its beginning must still have it.
    first_line: str = ""
    # A line which shows that the summary is of only part of the run.
    interrupted: str = ""


@dataclass(frozen=True, slots=True)
class Summary:
    format: str
    verdict: Verdict | Literal["succeeded"]
    line: str
    # Where the output goes on after it.
    end: int


_PYTEST_COUNT = r"\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
_PYTEST = rf"(?:=+ )?(?=(?:{_PYTEST_COUNT}(?:, )?)+(?: in [\d.]+ ?s.*| =+| *)$)"
_DOTNET = r"(?:Passed|Failed|Skipped|成功|失敗|スキップ)! +- ?(?:Failed|失敗): +"
# What each of dotnet's summaries is of, such as "Cart.Tests.dll (net8.0)". Empty at a higher verbosity.
DOTNET_PROJECT = rf"\n(?:{_DOTNET}.* - (.+\.dll .*)|Test Run \w+\.|テストの実行に)"

TEST_FORMATS = {
    "pytest": SummaryFormat(
        failed=rf"{_PYTEST}.*\b{_SOME} (?:failed|errors?)|ImportError while loading conftest|FAIL Required test cov",
        no_tests=rf"{_PYTEST}(?!.*\b{_SOME} passed)|(?:=+ )?no tests ran|ERROR: file or directory not found",
        passed=_PYTEST,
        interrupted=r"!! (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)",
        is_one_line=True,
    ),
    "unittest": SummaryFormat(
        failed=r"FAILED \((?:failures|errors|unexpected successes)=",
        no_tests=r"Ran 0 tests|NO TESTS RAN|Ran (?P<ran>\d+) tests? in .*\n+OK \(skipped=(?P=ran)\)",
        passed=r"Ran \d+ tests? in .*\n+OK\b",
        succeeded=r"OK(?: \((?:skipped|expected failures)=.*)?$",
        is_one_line=True,
    ),
    "jest": SummaryFormat(
        failed=rf"(?:Tests|Test Suites): +{_SOME} failed|Jest: .*coverage threshold",
        no_tests=r"No tests found\b|Tests: +(?:\d+ (?:skipped|todo), )*\d+ total",
        passed=rf"Tests: .*\b{_SOME} passed",
        first_line="Test Suites: ",
    ),
    "vitest": SummaryFormat(
        failed=rf" *(?:Tests|Test Files) +{_SOME} failed| *Errors +{_SOME} error|ERROR: Coverage for ",
        no_tests=r"No test files found| *Tests +(?:no tests|\d+ (?:skipped|todo))",
        passed=rf" *Tests +{_SOME} passed",
        first_line="Test Files ",
    ),
    "mocha": SummaryFormat(
        failed=rf" *{_SOME} failing$", no_tests=r" *0 passing\b|Error: No test files found", passed=r" *\d+ passing\b"
    ),
    "playwright": SummaryFormat(
        failed=rf"  {_SOME} (?:failed|interrupted)$", no_tests="Error: No tests found", passed=r" +\d+ passed \(\d"
    ),
    "node": SummaryFormat(
        failed=rf"[#ℹ] (?:fail|cancelled) +{_SOME}|✖ failing tests:",
        no_tests=r"[#ℹ] pass +0",
        passed=rf"[#ℹ] pass +{_SOME}",
    ),
    "bun": SummaryFormat(failed=rf" {_SOME} fail$", no_tests=" 0 pass$", passed=r" \d+ pass$"),
    "cargo": SummaryFormat(
        failed=r"test result: FAILED|error: (?:test failed|doctest failed|test run failed|\d+ targets? failed)",
        no_tests=r"test result: ok\. 0 passed",
        passed=rf"test result: ok\.| *Summary \[.*\] \d+ tests? run: {_SOME} passed(?!.*failed)",
    ),
    "go": SummaryFormat(
        failed=r"FAIL(?:$|\t)|--- FAIL: ",
        no_tests=r"(?:ok|\?) .*\[no test|(?<=\A\n)(?:(?:=== |--- SKIP|    ).*\n)+PASS\nok ",
        passed=r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))",
    ),
    "dotnet": SummaryFormat(
        failed=rf"{_DOTNET}{_SOME}|Test Run (?:Failed|Aborted)|Test summary: total: \d+, failed: {_SOME}"
        r"|Test run summary: Failed|\[xUnit\.net .*\[FAIL\]$|テストの実行の概要: 失敗|テストの実行[にがは](?:失敗|中止)"
        rf"|テスト概要: .*失敗数?: {_SOME}",
        no_tests=rf"{_DOTNET}0[,、] ?(?:Passed|合格): +0|No test (?:matches|is available)|指定のテストケース フィルター"
        r"|Test summary: .*succeeded: 0|Test run summary: Zero tests|テスト概要: .*成功数?: 0",
        passed=rf"{_DOTNET}0|Test Run Successful|Test summary: total|Test run summary: Passed"
        r"|テストの実行の概要: (?:成功|合格)|テスト概要: 合計|テストの実行に成功",
    ),
    "maven": SummaryFormat(
        failed=rf"(?:\[\w+\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME}).*Skipped: \d+$",
        no_tests=r"(?:\[\w+\] )?(?:Tests run: (?P<ran>\d+), .*Skipped: (?P=ran)$|No tests to run|Tests are skipped)"
        r"|\[INFO\] --- \S*surefire.*\n\[INFO\] -----",
        passed=r"(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: \d+$",
    ),
    "pester": SummaryFormat(
        failed=rf"(?:Tests )?Passed: \d+,? Failed: {_SOME}|(?:Container|BeforeAll \\ AfterAll) failed: {_SOME}",
        no_tests=r"(?:Tests )?Passed: 0,? Failed: 0|.{0,60}No test files were found",
        passed=r"(?:Tests )?Passed: \d+,? Failed: 0",
    ),
    "prove": SummaryFormat(
        failed="Result: FAIL", no_tests="Result: NOTESTS", passed="Result: PASS|All tests successful", is_one_line=True
    ),
    # It has no total, so only the exit code or a script's own summary shows a pass.
    "tap": SummaryFormat(failed=r"not ok\b(?!.*# (?i:todo|skip))|Bail out!|# Looks like you", no_tests=r"1\.\.0\b"),
    "rspec": SummaryFormat(
        failed=rf"\d+ (?:examples?|tests?|runs?),.* {_SOME} (?:failure|error)",
        no_tests=r"0 (?:examples|tests|runs),",
        passed=r"\d+ (?:examples?|tests?|runs?),.* 0 failures",
        is_one_line=True,
    ),
    "phpunit": SummaryFormat(
        failed=rf"FAILURES!|ERRORS!| *Tests: +.*\b{_SOME} failed.*assertions",
        no_tests="No tests executed",
        passed=r"OK \(\d+ tests?|OK, but| *Tests: .*passed.*assertions",
        is_one_line=True,
    ),
    "ctest": SummaryFormat(
        failed=rf"\d+% tests passed, {_SOME}", no_tests="No tests were found", passed="100% tests", is_one_line=True
    ),
}

BUILD_FORMATS = {
    "cargo build": SummaryFormat(failed=r"error: could not compile|error\[E\d+\]", succeeded=r" +Finished .* target"),
    "go build": SummaryFormat(failed=r"(?:vet: )?\S+\.go:\d+:\d+: "),
    "dotnet build": SummaryFormat(
        failed=rf"Build (?:FAILED|failed)|.*: error [A-Z]+\d+:| *{_SOME} (?:Error\(s\)|エラー)$",
        succeeded=r" *0 (?:Error\(s\)|エラー)|Build succeeded|.{0,20}ビルド[にし]?.{0,8}成功しました",
    ),
    "maven build": SummaryFormat(
        failed=r"\[INFO\] BUILD FAILURE|\[ERROR\] (?:Failed to execute goal|\[Help 1\])",
        succeeded=r"\[INFO\] BUILD SUCCESS",
    ),
    "gradle": SummaryFormat(failed="BUILD FAILED", succeeded="BUILD SUCCESSFUL"),
    "make": SummaryFormat(failed=r"g?make(?:\[\d+\])?: \*\*\* .*Error|ninja: build stopped"),
    # Also pnpm, yarn, Turborepo and Nx.
    "npm": SummaryFormat(
        failed=r"npm (?:ERR!|error) (?:Test failed|Lifecycle script)|[ \[]?ELIFECYCLE|error Command fail"
        r"|.{0,8}ERR_PNPM_RECURSIVE_(?:RUN_FIRST_)?FAIL| ERROR +run failed| NX +Running targets? .* failed",
        no_tests=r" Tasks: +0 successful, 0 total| NX +No tasks were run",
        succeeded=r" Tasks: +(?P<tasks>\d+) successful, (?P=tasks) total| NX +Successfully ran target"
        r"|(?:✨ +)?Done in [\d.]+s\.$",
    ),
    "bundler": SummaryFormat(
        failed="error during build|Failed to compile|(?:> )?Build error occurred",
        succeeded=r".{0,40}(?:✓ built in|[Cc]ompiled successfully|\((?:Static|Dynamic)\) +(?:prerendered|server-rend))",
    ),
    "tsc": SummaryFormat(failed=r".*\berror TS\d+: "),
    "eslint": SummaryFormat(
        failed=rf"✖ \d+ problems? \({_SOME} error", succeeded=r"✖ \d+ problems? \(0 errors|✔ No ESLint"
    ),
    "findings": SummaryFormat(failed=r"\S+:\d+:\d+: [A-Z]+\d*:? | *\^-*\^? SC\d+"),
    "ruff": SummaryFormat(
        failed=rf"Found \d+ errors?(?:\.| \(\d+ fixed, {_SOME} remaining)",
        succeeded=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining",
    ),
    "mypy": SummaryFormat(failed=r"Found \d+ errors? in \d+ files? \(", succeeded="Success: no issues found"),
    "pyright": SummaryFormat(failed=rf"{_SOME} errors?, \d+ warning", succeeded=r"0 errors, \d+ warning"),
    "formatter": SummaryFormat(failed=r"\d+ files? would be reformatted|\[warn\] Code style issues"),
}

FORMATS = TEST_FORMATS | BUILD_FORMATS
# How programs that have no format here, such as home-made scripts, commonly say that all went well.
_TESTS_SUCCEEDED = (
    r"(?i)^.{0,40}(?:\ball (?:\w+ ){0,3}(?:pass(?:ed|ing)|succe)|\b([1-9]\d*)/\1 (?:\w+ )?passed"
    r"|[1-9].{0,30}\b(?:0 fail(?:ed|ures)|failed: 0)|(?:全|すべての).{0,10}(?:成功|合格|パス)"
    r"|\b(?:tests|validation|verification) (?:completed? )?(?:succe|passed)).*"
)
_BUILD_SUCCEEDED = (
    r"(?i)^.{0,40}(?:\b(?:build\]?|compilation|generation) (?:complete|succe|folder is ready)|successfully built"
    r"|(?:✓|100%\]) built|\b(?:no|found 0) (?:syntax )?(?:errors|issues|problems|offenses)"
    r"|all (?:checks passed|matched files)).*"
)


def summaries(output: str, format_name: str) -> list[Summary]:
    """The lines of clean output that are in this format, in order."""
    verdicts: tuple[Verdict | Literal["succeeded"], ...] = ("failed", "no_tests", "passed", "succeeded")
    choices = "|".join(f"(?P<{verdict}>{getattr(FORMATS[format_name], verdict)})" for verdict in verdicts)
    # A search for a newline is several times as fast as one for "^".
    return [
        Summary(format_name, next(name for name in verdicts if match[name] is not None), _tidy(match[0]), match.end())
        for match in compiled(f"\n(?:{choices}).*").finditer("\n" + output)
    ]


def says_success(output: str, is_test: bool) -> str:
    """A line near the end of clean output that announces a success in common words. Empty if there is none."""
    match = compiled(_TESTS_SUCCEEDED if is_test else _BUILD_SUCCEEDED).search(output[-2000:])
    # "Not all tests passed" and "Tests passed: 3/5" have those words too.
    return _tidy(match[0]) if match and not error_lines(match[0], Strength.FAILURE) else ""


def _tidy(lines: str) -> str:
    return " ".join(lines[-300:].strip("= \n").split())
