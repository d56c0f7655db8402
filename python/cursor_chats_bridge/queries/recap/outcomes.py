"""The commits that an agent's commands made, and the latest verdict of each set of tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from ...archive import messages
from ...archive.connection import Archive
from ...archive.messages import MessageRow
from ...checks import verdicts
from ...shell import effects
from ...text import when
from ...text.strings import one_line
from ..agents.commands import step_of


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str


@dataclass(frozen=True)
class TestVerdict:
    command: str
    # passed, failed, no_tests or unknown.
    verdict: str
    # The runner's own line that gave the verdict, if one did.
    summary: str | None
    time: datetime


def commits(archive: Archive, rows: Iterable[MessageRow]) -> list[Commit]:
    """The commits that git reported making, in order."""
    runs = _with_output(archive, rows, lambda command: "git" in command)
    made = (commit for run in runs for commit in effects.commits_made(run.command or "", run.output or ""))
    return [Commit(commit.hash, one_line(commit.subject, 200)) for commit in dict.fromkeys(made)]


def latest_tests(archive: Archive, rows: Iterable[MessageRow], project: str | None) -> list[TestVerdict]:
    """The last run of each runner on each selection of tests, in order."""
    latest: dict[object, TestVerdict] = {}
    for run in _with_output(archive, rows, lambda command: bool(verdicts.recognised(command, ""))):
        for check in verdicts.checks(step_of(run, project)):
            if check.runner.kind == "test":
                key, summary = (check.runner.name, check.scope), one_line(check.summary, 120) or None
                latest.pop(key, None)
                latest[key] = TestVerdict(
                    one_line(run.command or "", 200), check.verdict, summary, when.local(run.time)
                )
    return list(latest.values())


def _with_output(
    archive: Archive, rows: Iterable[MessageRow], is_wanted: Callable[[str], bool]
) -> Iterator[MessageRow]:
    """The wanted commands, loaded again with their output, which is too large to load for all."""
    return messages.load(archive, [row.id for row in rows if row.command and is_wanted(row.command)])
