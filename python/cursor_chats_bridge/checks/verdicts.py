"""Whether the tests, builds and linters in a command passed.

A pass needs evidence: the runner's summary, or its own exit code with no sign of failure in the output.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from ..shell import exit_codes
from ..shell.patterns import compiled
from ..shell.programs import Program, programs
from ..shell.steps import Step
from ..text.terminal import clean_output
from .coverage import Coverage, recognise
from .error_lines import WRAPPER_NOISE, Strength, error_lines
from .pipes import SEARCHES, Cuts, cuts_of
from .runners import CHECK_SCRIPT, Runner
from .summaries import BUILD_FORMATS, DOTNET_PROJECT, FORMATS, TEST_FORMATS, Summary, Verdict, says_success, summaries

_MAX_CHECKS = 20
# Ctrl+C and kill, in POSIX shells and on Windows; and a pipe that its reader closed.
INTERRUPTED = (130, 137, 143, -1073741510, 3221225786, 141, -1)
_NOT_STARTED = (
    r"command not found|: not found$|is not recognized as|として認識され|CommandNotFound|: No module named \w+$"
    r"|Missing script|Could not read package\.json|Failed to spawn|No rule to make target|could not find `Cargo\.toml`"
    r"|MSB(?:10..|4025)|: error: unrecognized arguments|service \S+ is not running|Cannot connect to the Docker daemon"
    r"|(?:syntax|parse) error near|no matches found:|(?:\bcd|sh):.* [Nn]o such file|PSSecurityException|can't open file"
    r"|running scripts is disabled|[Cc]annot find (?:the )?path"
    r"|^error: (?:unexpected argument|no library targets|no \w+ target named)"
)
# Programs beside a runner that hardly ever make a line fail.
_HELPERS = {"echo", "set", "source", ".", "activate", "activate.ps1", "sleep", "true", "exit", "mkdir", "rm", "chmod"}
_READERS = {"tail", "head", "cat", "get-content"}
_HELPERS |= {*_READERS, "tee", "sed", "pwd", "clear", "import-module", "chcp", "cp"}
_LOOP = r"(?i)(?<![\w-])(?:for|foreach(?:-object)?|while|until|xargs)[ ({]|% ?\{"
# Options with which a later part's pass can be the last word after a failure.
_GOES_ON_AFTER_FAILURE = r"^npm .*(?:--workspaces|-ws)(?!\S)|-D(?:maven\.test\.failure\.ignore|testFailureIgnore)"
# The file or the folder of one .NET project, in a command that names no solution.
_ONE_PROJECT = r"(?i)^(?!.*\.sln).*(?:\.\w\wproj|\.dll|\.tests?[\\/]?)(?!\S)"
# What turbo and pnpm put before each line of a package's output; and the end of a very long line.
_NOT_READ = r"\n(?:[\w@/.-]{1,80}[: ](?:test|build|lint|typecheck): |(.{1000}).+)"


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
    # The runners that a script such as "npm test" was seen to start, and its runs where it was printed.
    started: frozenset[str] = frozenset()
    inner: tuple[Check, ...] = ()
    # False where the runner was not found, or refused its options.
    has_run: bool = True
    # The scope if the shell was still in the folder to which an earlier command had gone.
    other_scope: Coverage | None = None
    # Whether the verdict is unknown although the run came to its end and shows no failure.
    ends_well: bool = False
    # The .NET test projects whose summaries the output shows.
    projects: frozenset[str] = frozenset()


@lru_cache(maxsize=4096)
def recognised(command: str, folder: str) -> dict[int, Check]:
    """The checks of a command by position, as yet without verdicts. The result is shared, and must not be changed."""
    runs = ((position, recognise(program, folder)) for position, program in enumerate(programs(command)))
    return dict([(position, Check(*run, position)) for position, run in runs if run][:_MAX_CHECKS])


@lru_cache(maxsize=512)
def checks(step: Step) -> tuple[Check, ...]:
    """The tests, builds and linters that a command ran, each with its verdict."""
    if not step.took_effect or not (runs := recognised(step.command, step.path)):
        return ()
    if exit_codes.was_refused(step.command, step.exit_code, step.output):
        return tuple(replace(check, verdict="failed", has_run=False) for check in runs.values())
    line, output = programs(step.command), compiled(_NOT_READ).sub(r"\n\1", "\n" + clean_output(step.output))[1:]
    parts = _script_outputs(runs, line, output)
    runs = {place: _by_summary(check, step, parts.get(place, output), place in parts) for place, check in runs.items()}
    codes, judged = _exit_codes(step, runs, set(parts), output), list[Check]()
    for place, check in runs.items():
        if not (judged and judged[-1].verdict == "failed" and _is_chain(line[judged[-1].position : place])):
            # The errors in a shared output are those of the later runner.
            is_shared = codes[place] == 0 and any(runs[later].summary for later in runs if later > place)
            own_output = parts.get(place, "" if is_shared else output)
            judged.append(_unless_missing(_by_code_and_signs(check, step, codes[place], own_output), step))
    return tuple(judged)


def could_not_start(step: Step) -> str:
    """The complaints that a program was not found or refused its options. The command, if only its code says so."""
    lines = clean_output(step.output[-4000:]).splitlines()[-30:]
    complaints = " ".join(text for text in lines if compiled(_NOT_STARTED).search(text) and WRAPPER_NOISE not in text)
    return complaints or (step.command if step.exit_code in (126, 127, 9009) else "")


def _is_chain(programs_before: tuple[Program, ...]) -> bool:
    return all(program.followed_by == "&&" for program in programs_before)


def _is_helper(program: Program) -> bool:
    return program.name in _HELPERS or exit_codes.is_cmdlet(program)


def _script_outputs(runs: dict[int, Check], line: tuple[Program, ...], output: str) -> dict[int, str]:
    """Each script's own part of the output, where npm or pnpm announced it with a line such as ``> shop@1 lint``."""
    starts: dict[int, int] = {}
    banners = list(compiled(r"^> \S*@\S* (\S+)").finditer(output))
    for place in runs:
        if banner := next((banner for banner in banners if banner[1] in line[place].arguments), None):
            starts[place] = 0 if place == min(runs) else banner.start()
            del banners[: banners.index(banner) + 1]
    ends = [*starts.values(), len(output)][1:]
    return {place: output[start:end] for (place, start), end in zip(starts.items(), ends, strict=True)}


def _by_summary(check: Check, step: Step, output: str, is_own_output: bool) -> Check:
    """The check with the verdict of its summary, if the output has one that can be believed."""
    line, runs, runner = programs(step.command), recognised(step.command, step.path), check.runner
    if runner.name == CHECK_SCRIPT and not any(summaries(output, name) for name in TEST_FORMATS):
        check = replace(check, runner=(runner := replace(runner, kind="lint")))
    cuts = cuts_of(line, check.position, output, runner.kind)
    cuts = replace(cuts, lines=True) if step.output_is_cut else cuts
    lines = [summary for name in _formats_of(runner) for summary in summaries(output, name)]
    if runner.is_script:
        check = _with_started(check, output, {summary.format for summary in lines})
    is_only_run = runner.formats in TEST_FORMATS and _is_alone(check, step) and not compiled(_LOOP).search(step.command)
    twins = [place for place in runs if runs[place].runner.name == runner.name and not is_own_output]
    if len(twins) > 1 and len(lines) == len(twins):
        lines = [lines[twins.index(check.position)]]
        output = lines[0].line
    elif len(twins) > 1 and (len(lines) < len(twins) or any(summary.verdict == "failed" for summary in lines)):
        return check
    elif lines and FORMATS[lines[-1].format].is_one_line and not (cuts.end or cuts.lines) and is_only_run:
        # The failures before the last summary are those that its tests printed, by starting the runner themselves.
        # Only pytest's complaint about coverage stands before a total that says "passed".
        lines = [said for said in lines if said is lines[-1] or said.verdict != "failed" or "test cov" in said.line]
    last_of_each = {(summary.format, summary.verdict): summary for summary in lines}.values()
    believed = [summary for summary in last_of_each if _is_believable(summary, output, cuts)]
    # Where the start is cut off, a last module without tests says nothing about the others.
    order = ("failed", "passed", *(("succeeded", "no_tests") if cuts.start else ("no_tests", "succeeded")))
    if best := min(believed, key=lambda summary: order.index(summary.verdict), default=None):
        check = replace(check, verdict="passed" if best.verdict == "succeeded" else best.verdict, summary=best.line)
    is_confirmed = step.exit_code == 0 and exit_codes.reaches_end(line, check.position)
    can_go_on = runner.name not in TEST_FORMATS and runner.name != "test file"
    if check.verdict == "passed" and can_go_on and not is_confirmed and _is_alone(check, step):
        # A script or a build can fail after a good summary, in a format that is not known.
        later_errors = error_lines(output[max(summary.end for summary in lines) :], Strength.FAILURE)
        check = replace(check, verdict="unknown", summary="") if later_errors else check
    return _for_several_parts(check, line[check.position], output, cuts) if lines else check


def _formats_of(runner: Runner) -> list[str]:
    if not runner.is_script:
        return [name for name in runner.formats.split(",") if name]
    return {"test": [*TEST_FORMATS, "make", "npm"], "format": ["formatter"]}.get(runner.kind, list(BUILD_FORMATS))


def _is_alone(check: Check, step: Step) -> bool:
    """Whether no other program of the line is likely to have printed an error."""
    line, is_first_check = programs(step.command), check.position == min(recognised(step.command, step.path))
    # As in "git pull && make | tail", where the line would have ended with the failure of an earlier program.
    has_got_there = is_first_check and step.exit_code == 0 and _is_chain(line[: check.position])
    is_first = all((has_got_there or _is_helper(run)) and run.name not in _READERS for run in line[: check.position])
    return is_first and all(_is_helper(program) or program.name in SEARCHES for program in line[check.position + 1 :])


def _with_started(script: Check, output: str, formats: set[str]) -> Check:
    """A script's check, with the runners that its output shows. npm, pnpm and yarn print a script before it runs."""
    lines = compiled(r"^[>$] (.{1,300})").findall(output[:600])
    inner = tuple(check for line in lines for check in recognised(line, script.scope.folder).values())
    formats |= {name for name in ("ruff", "mypy") if summaries(output, name)}
    return replace(script, started=frozenset(formats | {check.runner.name for check in inner}), inner=inner)


def _is_believable(summary: Summary, output: str, cuts: Cuts) -> bool:
    known = FORMATS[summary.format]
    if summary.verdict == "failed":
        return True
    if known.interrupted and compiled(known.interrupted).search(output):
        return False
    if known.is_one_line:
        return True
    if summary.verdict == "no_tests":
        # Cargo and Go report each part of a project, and a part without tests can come last.
        return summary.format not in ("cargo", "go") or cuts == Cuts()
    if (cuts.start or cuts.lines) and known.first_line:
        return known.first_line in output and not cuts.end
    return not (cuts.end or cuts.lines)


def _for_several_parts(check: Check, program: Program, output: str, cuts: Cuts) -> Check:
    """The check of a run that sums up each project or package apart, so that its end may not speak for the whole."""
    projects = [name.lower() for name in compiled(DOTNET_PROJECT).findall("\n" + output)]
    check = replace(check, projects=frozenset(projects))
    if cuts != Cuts(start=True) or check.verdict == "failed":
        return check
    hides_errors = any(out.path == "/dev/null" for out in program.outputs)
    if compiled(_GOES_ON_AFTER_FAILURE).search(program.text) or (hides_errors and "--no-fail-fast" in program.text):
        return replace(check, verdict="unknown", summary="")
    names_project = compiled(_ONE_PROJECT).search(" ".join([program.folder, *program.arguments]))
    is_in_project = any(name.startswith(check.scope.folder.lower().rpartition("/")[2] + ".dll") for name in projects)
    if len(projects) > 1 or (projects and not (names_project or is_in_project)):
        return replace(check, verdict="unknown", summary="", ends_well=check.verdict == "passed")
    # Cargo ends with an error if any part failed, but its last part, the examples in the docs, is mostly empty.
    return replace(check, ends_well=check.runner.name == "cargo" and check.verdict == "unknown")


def _exit_codes(step: Step, runs: dict[int, Check], announced: set[int], output: str) -> dict[int, int | None]:
    """The exit codes that are surely the runners' own. ``announced`` are the scripts that were seen to start."""
    line = programs(step.command)
    last_seen = max([0, *announced, *(place for place in runs if runs[place].summary)])
    codes = {place: exit_codes.printed(line, place, output) for place in runs}
    codes |= {place: 0 for place in runs if place < last_seen and _is_chain(line[place:last_seen])}
    code = 1 if step.status == "error" and not step.exit_code else step.exit_code
    if code is None or code in INTERRUPTED or step.status in ("running", "cancelled"):
        return codes
    chain = [place for place, program in enumerate(line) if place in runs or not _is_helper(program)]
    chain = [place for place in chain if exit_codes.reaches_end(line, place)]
    if not code:
        # PowerShell ends a program whose reader has had enough, and then has no code for it.
        return codes | {place: 0 for place in chain if not cuts_of(line, place, output).end}
    # One member of a chain failed. That can be the last after a good summary, for instance over coverage.
    unsettled = [place for place in chain if place >= last_seen and not (place in runs and runs[place].summary)]
    suspects = unsettled or chain[-1:]
    # A later script would have announced itself too.
    is_plain = len(suspects) == 1 or (last_seen in announced and last_seen in suspects)
    return codes | {suspects[0]: code} if is_plain else codes


def _by_code_and_signs(check: Check, step: Step, code: int | None, output: str) -> Check:
    """The check with what its own exit code adds, and the general signs in the output where it has no summary."""
    if check.verdict in ("failed", "no_tests") or (check.verdict == "passed" and not code):
        return check
    if code:
        return replace(check, verdict="failed", summary="")
    if step.status == "running" or step.exit_code in INTERRUPTED:
        return check
    success = says_success(output, is_test=check.runner.kind == "test")
    # Home-made tests often exit with 0 whatever they find. Other programs also log errors that they get over.
    is_home_made = check.runner.operands == "file" or check.runner.name == "test script"
    if error_lines(output, Strength.FAILURE):
        is_failure = not success and (code is None or is_home_made) and _is_alone(check, step)
        return replace(check, verdict="failed", ends_well=False) if is_failure else check
    if code == 0 and not check.runner.exits_0_on_failure and (success or not (is_home_made and error_lines(output))):
        return replace(check, verdict="passed")
    if success and not {check.runner.name, *check.started} & TEST_FORMATS.keys() and _is_alone(check, step):
        cuts = cuts_of(programs(step.command), check.position, output, check.runner.kind)
        return check if cuts.end or cuts.lines else replace(check, verdict="passed", summary=success)
    return replace(check, ends_well=True) if check.runner.kind != "test" and not error_lines(output) else check


def _unless_missing(check: Check, step: Step) -> Check:
    """The check, marked as not having run if nothing but a complaint about starting it was printed."""
    program = programs(step.command)[check.position]
    has_result = check.summary and not check.started and not compiled(_NOT_STARTED).search(check.summary)
    if has_result or check.started & TEST_FORMATS.keys():
        return check
    complaints = could_not_start(step).lower()
    is_named = any(name in complaints for name in (program.name, *program.launchers))
    is_all_output = step.output.count("\n") <= 10 and _is_alone(check, step)
    if complaints and (check.verdict == "failed" or ((is_named or is_all_output) and not check.summary)):
        return replace(check, verdict="failed", has_run=False, ends_well=False)
    return check
