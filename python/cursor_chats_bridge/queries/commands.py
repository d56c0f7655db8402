"""Reading the commands that an agent ran: which were tests, and which failures still stand."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..archive.connection import Row
from ..text import one_line
from .inquiry import Inquiry

_COMMAND_START = (
    r"(?:^|[;&|(] ?)(?:\w+=\S* |(?:uv|poetry|pipenv|pdm|hatch) run |npx |bunx |\w+ exec |time ){0,5}(?:\S*[\\/])?"
)
_TEST_RUNNERS = (
    r"(?:py(?:thon[\d.]*)?(?:\.exe)? -m )?(?:pytest|unittest|tox|nox)(?:\.exe)?",
    r"jest|vitest|mocha|rspec|phpunit|ctest|invoke-pester|node --test|python[\d.]* manage\.py test",
    r"(?:run[-_]?)?tests?\.(?:sh|ps1|cmd|bat)",
    r"(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mvnw?|gradlew?|make|just|mix|swift|flutter|playwright|rake|rails)"
    r"(?: [\w.:=/@-]+){0,3}? (?:tests?|nextest|verify)",
)
_TEST_RUN = re.compile(rf"{_COMMAND_START}(?:{'|'.join(_TEST_RUNNERS)})(?![\w./\\-])", re.IGNORECASE)


@dataclass(frozen=True)
class CommandRun:
    command: str
    exit_code: int | None
    # "ok", "exit 1", or why there is no exit code.
    outcome: str
    output_end: str | None


def _same_command(command: str) -> str:
    """Leaves out what agents vary between runs of one command."""
    plain = re.sub(r"^cd [^&;]{1,300}(?:&&|;) | 2>&1", "", " ".join(command.split()))
    return re.sub(r"^python[\d.]* -m | (?:-q+|-v+|--quiet|--verbose)(?= |$)", "", plain)


def is_test(run: Row) -> bool:
    return bool(_TEST_RUN.search(" ".join(run["command"][:1000].replace("\n", ";").split())))


def has_failed(run: Row) -> bool:
    return bool(run["exit_code"]) or run["status"] == "error"


def unresolved_failures(runs: list[Row]) -> list[Row]:
    """Test runs first, then the latest first. Only a pass of the same command clears a failure."""
    failed: dict[str, Row] = {}
    for run in runs:
        if has_failed(run) or run["exit_code"] == 0:
            failed.pop(_same_command(run["command"]), None)
        if has_failed(run):
            failed[_same_command(run["command"])] = run
    return sorted(failed.values(), key=is_test)[::-1]


def outcome(run: Row) -> str:
    if run["exit_code"] is not None and run["status"] != "running":
        return f"exit {run['exit_code']}" if run["exit_code"] else "error" if has_failed(run) else "ok"
    return "result not recorded" if run["status"] in ("completed", "unknown") else str(run["status"])


def describe(inquiry: Inquiry, run: Row, with_output: bool) -> CommandRun:
    output = inquiry.archive.value("SELECT output FROM messages WHERE id = ?", run["id"]) if with_output else None
    # Colour codes would use up the room.
    lines = re.sub(r"\x1b\[[0-9;]{0,30}[A-Za-z]", "", output or "").strip().splitlines()
    return CommandRun(
        one_line(run["command"], 120), run["exit_code"], outcome(run), "\n".join(lines[-6:])[-400:] or None
    )
