"""Whether the tests, builds and linters in a command passed, by their own summaries and by the exit code."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from ..shell import exit_codes
from ..shell.patterns import compiled
from ..shell.programs import Program, programs
from ..shell.steps import Step
from ..text import paths
from ..text.terminal import clean_output
from .runners import CHECK_SCRIPT, Coverage, Runner, recognise
from .summaries import (
    BUILD_FORMATS,
    FORMATS,
    TEST_FORMATS,
    TOO_LITTLE_COVERAGE,
    Summary,
    Verdict,
    dotnet_projects,
    summaries,
)

# Summaries stand at the end, so only this much of an output is read.
OUTPUT_CHARACTERS = 32_000
_MAX_CHECKS = 20
# Ctrl+C and kill, in POSIX shells and on Windows.
INTERRUPTED = (130, 137, 143, -1073741510, 3221225786)
NOT_FOUND = (126, 127, 9009)

NOT_STARTED = (
    r"command not found|: not found$|is not recognized as|として認識され|: No module named \w+$|Missing script"
    r"|Could not read package\.json|Failed to spawn|No rule to make target|could not find `Cargo\.toml`|MSB1003"
    r"|: error: unrecognized arguments|service \S+ is not running|Cannot connect to the Docker daemon"
    rf"|{exit_codes.REFUSED_LINE}|syntax error near|no matches found:|\bcd:.* [Nn]o such file|PSSecurityException"
    r"|running scripts is disabled|^error: (?:unexpected argument|no library targets|no \w+ target named)"
)
# Programs beside a runner that hardly ever make a line fail.
_SURE_TO_SUCCEED = {"echo", "set", "source", ".", "activate", "activate.ps1", "sleep", "true", "exit", "mkdir", "rm"}
_SURE_TO_SUCCEED |= {"tail", "head", "tee", "cat", "sed", "pwd", "clear", "write-host", "import-module"}
_SEARCHES = ("grep", "egrep", "rg", "findstr", "select-string", "sls", "sed", "awk", "wc", "out-null", "where-object")
_RUN_NO_TESTS = {*_SURE_TO_SUCCEED, *_SEARCHES, "git", "select-object", "out-string"}
_LOOP = r"(?i)(?<![\w-])(?:for|foreach(?:-object)?|while|until|xargs)[ ({]|% ?\{"
# Options with which a later part's pass can be the last word after a failure.
_GOES_ON_AFTER_FAILURE = r"^npm .*(?:--workspaces|-ws)(?!\S)|-D(?:maven\.test\.failure\.ignore|testFailureIgnore)"
# What turbo and pnpm put before each line of a package's output.
_PACKAGE_PREFIX = r"^[\w@/.-]{1,80}[: ](?:test|build|lint|typecheck): "


@dataclass(frozen=True, slots=True)
class Check:
    """One run of a test runner, a compiler or a linter."""

    runner: Runner
    scope: Coverage
    # Its place among the programs of the line.
    position: int
    verdict: Verdict = "unknown"
    # The runner's own line that gave the verdict, if one did.
    summary: str = ""
    # The runners that a script such as "npm test" was seen to start.
    started: frozenset[str] = frozenset()
    # The runs in such a script, where it was printed.
    inner: tuple[Check, ...] = ()
    # False where the runner was not found, or refused its options.
    has_run: bool = True
    # The scope if the shell was still in the folder to which an earlier command had gone.
    other_scope: Coverage | None = None
    # Whether the verdict is unknown only because the output lost its start. What is left ends without a failure.
    ends_well: bool = False
    # The .NET test projects whose summaries the output shows, and whether it shows those of all that ran.
    projects: frozenset[str] = frozenset()
    shows_all_projects: bool = False


@dataclass(frozen=True, slots=True)
class _Cuts:
    """What the rest of the line took away from a program's output."""

    start: bool = False
    end: bool = False
    # Lines anywhere, among them perhaps those that report failures.
    lines: bool = False


@lru_cache(maxsize=4096)
def recognised(command: str, folder: str) -> dict[int, Check]:
    """The checks of a command by position, as yet without verdicts. The result is shared, and must not be changed."""
    found = ((position, recognise(program, folder)) for position, program in enumerate(programs(command)))
    return dict([(position, Check(*known, position)) for position, known in found if known][:_MAX_CHECKS])


@lru_cache(maxsize=1024)
def checks(step: Step) -> tuple[Check, ...]:
    """The tests, builds and linters that a command ran, each with its verdict."""
    if not step.took_effect or not recognised(step.command, step.path):
        return ()
    line, found = programs(step.command), dict(recognised(step.command, step.path))
    output = compiled(_PACKAGE_PREFIX).sub("", clean_output(step.output[-OUTPUT_CHARACTERS:]))
    for position, check in found.items():
        if check.runner.name == CHECK_SCRIPT and not any(summaries(output, name) for name in TEST_FORMATS):
            found[position] = check = replace(check, runner=check.runner._replace(kind="lint"))
        twins = [other for other in found if found[other].runner.name == check.runner.name]
        cuts = _cuts(line, position, output, len(step.output) > OUTPUT_CHARACTERS)
        lines = _summaries_of(check, output)
        if len(twins) == 1 and not (cuts.end or cuts.lines) and _is_only_run(found, line, position, step.command):
            lines = _without_nested(lines)
        check = _by_summary(check, lines, output, cuts, twins.index(position), len(twins))
        # A failure that cannot be told from its twin's leaves the run unknown.
        if check.summary or (lines and all(one.verdict != "failed" for one in lines)):
            check = _for_several_parts(check, line[position], output if len(twins) == 1 else check.summary, cuts)
        found[position] = check
    found = _by_exit_code(found, line, step, output)
    complaints = " ".join(text for text in output.splitlines()[-30:] if compiled(NOT_STARTED).search(text))
    if complaints or step.exit_code in NOT_FOUND:
        found = {position: _unless_missing(check, line[position], complaints) for position, check in found.items()}
    elif step.exit_code == 0:
        found = {position: _by_silence(check, line, position, output) for position, check in found.items()}
    return tuple(found.values())


def _cuts(line: tuple[Program, ...], position: int, output: str, is_shortened: bool) -> _Cuts:
    is_saved = any(out.path != "/dev/null" for out in line[position].outputs)
    cuts = _Cuts(start=is_shortened, lines=is_saved and position + 1 == len(line))
    for before, program in zip(line[position:], line[position + 1 :], strict=False):
        if before.followed_by != "|" and not is_saved:
            break
        words = " ".join(program.arguments).lower()
        count = compiled(r"(?:^|[ -]|-n)(\d{1,6})\b").search(words)
        # Output that is shorter than the limit has lost nothing.
        is_full = len(output.splitlines()) >= (int(count[1]) if count else 10) or "-c" in words
        if program.name == "tail" or "-last" in words or "-tail" in words:
            cuts = replace(cuts, start=cuts.start or is_full)
        elif program.name == "head" or "-first" in words:
            cuts = replace(cuts, end=is_full)
        elif program.name in _SEARCHES and not compiled(r"fail|失敗|test result|^-v ").search(words):
            cuts = replace(cuts, lines=True)
    return cuts


def _summaries_of(check: Check, output: str) -> list[Summary]:
    runner = check.runner
    any_format = {**TEST_FORMATS, "make": None, "npm": None} if runner.kind == "test" else BUILD_FORMATS
    names = list(any_format) if runner.formats == "*" else filter(None, runner.formats.split(","))
    return [summary for name in names for summary in summaries(output, name)]


def _is_only_run(found: dict[int, Check], line: tuple[Program, ...], position: int, command: str) -> bool:
    """Whether the runner is called directly and once, and nothing later in the line can print a test summary."""
    runner = found[position].runner
    if runner.formats not in TEST_FORMATS or compiled(_LOOP).search(command):
        return False
    return all(
        found[later].runner.kind != "test" if later in found else line[later].name in _RUN_NO_TESTS
        for later in range(position + 1, len(line))
    )


def _without_nested(lines: list[Summary]) -> list[Summary]:
    """The summaries of one run, without the failures that its tests printed by starting the runner themselves."""
    if not lines or not FORMATS[lines[-1].format].is_one_line:
        return lines
    earlier = [one for one in lines[:-1] if one.verdict != "failed" or one.line.startswith(TOO_LITTLE_COVERAGE)]
    return [*earlier, lines[-1]]


def _by_summary(check: Check, lines: list[Summary], output: str, cuts: _Cuts, number: int, count: int) -> Check:
    """The check with the verdict of its summary. It is run ``number`` of ``count`` runs of its runner in the line."""
    if check.runner.formats == "*":
        check = _with_started(check, output, {summary.format for summary in lines})
    if count > 1 and len(lines) == count:
        lines = [lines[number]]
    elif count > 1 and any(summary.verdict == "failed" for summary in lines):
        return check
    last_of_each = {(summary.format, summary.verdict): summary for summary in lines}
    for verdict in ("failed", "passed", "no_tests", "succeeded"):
        for summary in last_of_each.values():
            if summary.verdict == verdict and _is_believable(summary, output, cuts):
                return replace(check, verdict=_verdict(summary), summary=summary.line)
    return check


def _verdict(summary: Summary) -> Verdict:
    return "passed" if summary.verdict == "succeeded" else summary.verdict


def _with_started(script: Check, output: str, formats: set[str]) -> Check:
    """A script's check, with the runners that its output shows."""
    # npm, pnpm and yarn print a script before they run it.
    lines = compiled(r"^[>$] (.{1,300})").findall(output[:600])
    inner = tuple(check for line in lines for check in recognised(line, script.scope.folder).values())
    if "node" in formats:
        formats = formats - {"tap"}
    formats |= {name for name in ("ruff", "mypy") if summaries(output, name)}
    return replace(script, started=frozenset(formats | {check.runner.name for check in inner}), inner=inner)


def _is_believable(summary: Summary, output: str, cuts: _Cuts) -> bool:
    known = FORMATS[summary.format]
    if summary.verdict == "failed":
        return True
    if compiled(f"^{known.interrupted}").search(output):
        return False
    if known.is_one_line:
        return True
    if summary.verdict == "no_tests":
        # Cargo and Go report each part of a project, and a part without tests can come last.
        return summary.format not in ("cargo", "go", "tap") or not (cuts.start or cuts.end or cuts.lines)
    if (cuts.start or cuts.lines) and known.first_line:
        return known.first_line in output and not cuts.end
    return not (cuts.end or cuts.lines) and known.is_complete(output)


def _for_several_parts(check: Check, program: Program, output: str, cuts: _Cuts) -> Check:
    """The check of a run that sums up each project or package apart, so that its end may not speak for the whole."""
    projects = dotnet_projects(output)
    check = replace(check, projects=frozenset(projects), shows_all_projects=bool(projects) and cuts == _Cuts())
    if not cuts.start or cuts.end or cuts.lines or check.verdict == "failed":
        return check
    hides_errors = any(out.path == "/dev/null" for out in program.outputs)
    if compiled(_GOES_ON_AFTER_FAILURE).search(program.text) or (hides_errors and "--no-fail-fast" in program.text):
        return replace(check, verdict="unknown", summary="")
    if projects and not (len(projects) == 1 and _names_one_project(check, program)):
        return replace(check, verdict="unknown", summary="", ends_well=check.verdict == "passed")
    # Cargo ends with an error if any part failed, but its last part, the examples in the docs, is mostly empty.
    return replace(check, ends_well=check.runner.name == "cargo" and check.verdict == "unknown")


def _names_one_project(check: Check, program: Program) -> bool:
    """Whether dotnet was given a project's file or folder, or ran in that folder, and not in a solution's."""
    if compiled(r"\.sln[xf]?(?!\S)").search(program.text):
        return False
    folders = {paths.last_part(target).lower() for target in check.scope.targets}
    names = {project.partition(".dll ")[0] for project in check.projects}
    is_project_folder = all(folder in names or compiled(r".tests$").search(folder) for folder in folders)
    return is_project_folder or bool(compiled(r"\.(?:\w\wproj|dll)(?!\S)").search(program.text))


def _by_exit_code(found: dict[int, Check], line: tuple[Program, ...], step: Step, output: str) -> dict[int, Check]:
    """The checks with what exit codes add, without those that an earlier failure kept from running."""
    for position, check in found.items():
        if (code := exit_codes.printed(line, position, output)) is not None:
            found[position] = _with_code(check, code)
    last_seen = max((position for position, check in found.items() if check.summary), default=0)
    for position, check in list(found.items()):
        if position < last_seen and all(program.followed_by == "&&" for program in line[position:last_seen]):
            found[position] = _with_code(check, 0)
        elif position in found and check.verdict == "failed":
            for later in range(position + 1, len(line)):
                if line[later - 1].followed_by != "&&":
                    break
                found.pop(later, None)
    code = 1 if step.status == "error" and not step.exit_code else step.exit_code
    if code is None or code in INTERRUPTED or step.status in ("running", "cancelled"):
        return found
    chain = [n for n, one in enumerate(line) if one.name not in _SURE_TO_SUCCEED and exit_codes.reaches_end(line, n)]
    if code:
        if any(found[position].verdict == "failed" for position in chain if position in found):
            return found
        # The last program can fail after a good summary, for instance over coverage.
        chain = [position for position in chain if position > last_seen] or chain[-1:]
        chain = [n for n in chain if len(chain) == 1 or n not in found or found[n].verdict == "unknown"]
    return found | {position: _with_code(found[position], code) for position in chain if position in found}


def _with_code(check: Check, code: int) -> Check:
    if check.verdict in ("failed", "no_tests"):
        return check
    if code:
        return replace(check, verdict="failed", summary="")
    return check if check.runner.exits_0_on_failure else replace(check, verdict="passed")


def _unless_missing(check: Check, program: Program, complaints: str) -> Check:
    """The check, marked as not having run if nothing but a complaint about starting it was printed."""
    if check.verdict == "passed" or check.started & TEST_FORMATS.keys() or (check.summary and not check.started):
        return check
    if check.verdict == "unknown" and not any(name in complaints for name in (program.name, *program.launchers)):
        return check
    return replace(check, verdict="failed", has_run=False)


def _by_silence(check: Check, line: tuple[Program, ...], position: int, output: str) -> Check:
    """Compilers and linters often say nothing when all is well, and end with their errors when it is not."""
    is_quiet = check.runner.name in ("maven", "gradle") and "-q" in line[position].arguments and not output.strip()
    if check.verdict != "unknown" or (check.runner.kind == "test" and not is_quiet):
        return check
    if line[position].followed_by not in ("|", ";") or line[position].outputs:
        return check
    cuts = _cuts(line, position, output, False)
    complains = compiled(r"(?i)(?<!\b0 )(?<!no )(?<![\w/.-])(?:errors?|fail\w*)(?![\w.-])|エラー|:\d+:").search(output)
    shows_too_little = cuts.end or cuts.lines or (cuts.start and len(output.splitlines()) < 5)
    return check if shows_too_little or complains else replace(check, verdict="passed")
