"""Reading the commands that an agent ran: which were tests, and which failures still stand."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..archive.messages import MessageRow
from ..text import paths
from ..text.strings import one_line

_COMMAND_START = (
    r"(?:^|[;&|(] ?)(?:\w+=\S* |(?:uv|poetry|pipenv|pdm|hatch) run |npx |bunx |\w+ exec |time(?:out \w+)? ){0,5}"
    r"(?:\S*[\\/])?"
)
_TEST_RUNNERS = (
    r"(?:py(?:thon[\d.]*)?(?:\.exe)? -m )?(?:pytest|unittest|tox|nox)(?:\.exe)?",
    r"jest|vitest|mocha|rspec|phpunit|ctest|invoke-pester|node --test|python[\d.]* manage\.py test",
    r"(?:run[-_]?)?tests?\.(?:sh|ps1|cmd|bat)",
    r"(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mvnw?|gradlew?|make|just|mix|swift|flutter|playwright|rake|rails)"
    r"(?: [\w.:=/@-]+){0,3}? (?:tests?|nextest|verify)",
)
_TEST_RUN = re.compile(rf"{_COMMAND_START}(?:{'|'.join(_TEST_RUNNERS)})(?![\w./\\-])", re.IGNORECASE)
_RUNS_NOTHING = re.compile(r"[^;&|]* (?:-h|--(?:help|version|collect-only|co|list|listTests|no-run))(?![\w-])")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_CHANGE_OF_FOLDER = re.compile(r"^(?:cd|set-location)(?: /d)? ([^&;]{1,300})(?:&&|;) ?", re.IGNORECASE)
# These exit with 1 when they find no match.
_SEARCH = re.compile(r"(?:git )?(?:e?grep|rg|findstr) [^;&|]*")


@dataclass(frozen=True)
class CommandRun:
    command: str
    exit_code: int | None
    # "ok", "exit 1", or why there is no exit code.
    outcome: str
    output_end: str | None


def _bare(run: MessageRow) -> str:
    """The command on one line, without the text that it quotes."""
    command = re.sub(r"<<-? ?['\"]?(\w+).*?\n\1\b", "", (run.command or "")[:2000], flags=re.DOTALL)
    command = _QUOTED.sub(lambda quoted: re.sub(r"[\s;&|(]", "_", quoted[0][1:-1]), command)
    return " ".join(re.sub(r"[\\`]\r?\n", " ", command).strip().replace("\n", ";").split())


def _identity(run: MessageRow, project: str | None) -> tuple[str, str]:
    """The folder and the command, without what agents vary between runs."""
    command, folder = " ".join((run.command or "").split()), paths.resolve(run.path or ".", project)
    if moved := _CHANGE_OF_FOLDER.match(command):
        command, folder = command[moved.end() :], paths.resolve(moved[1].strip(" \"'"), folder)
    return folder, re.sub(r"^python[\d.]* -m | (?:-q+|-v+|--quiet|--verbose|2>&1)(?= |$)", "", command)


def _after_test(run: MessageRow) -> str | None:
    """What follows the name of the test runner. None if no test ran."""
    command = _bare(run)
    rests = (command[found.end() :] for found in _TEST_RUN.finditer(command))
    return next((rest for rest in rests if not _RUNS_NOTHING.match(rest)), None)


def is_test(run: MessageRow) -> bool:
    return run.status != "rejected" and _after_test(run) is not None


def has_failed(run: MessageRow) -> bool:
    found_nothing = run.exit_code == 1 and _SEARCH.fullmatch(_CHANGE_OF_FOLDER.sub("", _bare(run)))
    return (bool(run.exit_code) and not found_nothing) or run.status == "error"


def _hides_result(run: MessageRow) -> bool:
    """After a pipe, ``||`` or ``;``, the exit code is that of another program."""
    others = r"\|\||; ?\S| &$" if "pipefail" in (run.command or "") else r"\||; ?\S| &$"
    return bool(re.search(others, (_after_test(run) or "").removesuffix("; exit $LASTEXITCODE")))


def unresolved_failures(runs: list[MessageRow], project: str | None) -> list[MessageRow]:
    """Test runs first, then the latest first. Only a pass of the same command in the same folder clears a failure."""
    failed: dict[tuple[str, str], MessageRow] = {}
    for run in runs:
        if has_failed(run) or run.exit_code == 0:
            failed.pop(_identity(run, project), None)
        if has_failed(run):
            failed[_identity(run, project)] = run
    return sorted(failed.values(), key=is_test)[::-1]


def doubtful_test(calls: list[MessageRow], project: str | None) -> MessageRow | None:
    """In the last round of tests, the latest that is known neither to have passed nor to have failed."""
    seen: set[tuple[str, str]] = set()
    for call in reversed(calls):
        if seen and call.action in ("edit", "delete"):
            break
        if call.command and is_test(call) and _identity(call, project) not in seen:
            if outcome(call) != "ok" and not has_failed(call):
                return call
            seen.add(_identity(call, project))
    return None


def outcome(run: MessageRow) -> str:
    if run.exit_code is None or run.status == "running":
        return "result not recorded" if run.status in ("completed", "unknown") else str(run.status)
    if run.exit_code:
        return f"exit {run.exit_code}"
    return "error" if has_failed(run) else "exit code hidden" if _hides_result(run) else "ok"


def describe(run: MessageRow, with_output: bool) -> CommandRun:
    output = run.output if with_output else None
    # Colour codes would use up the room.
    lines = re.sub(r"\x1b\[[0-9;]{0,30}[A-Za-z]", "", output or "").strip().splitlines()
    return CommandRun(
        one_line(run.command or "", 120), run.exit_code, outcome(run), "\n".join(lines[-6:])[-400:] or None
    )
