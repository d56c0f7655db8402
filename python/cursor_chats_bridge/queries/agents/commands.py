"""Stored tool calls as steps for the rules, and a command as a handoff shows it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...checks.error_lines import Strength, error_lines, without_folders
from ...checks.failures import is_probe
from ...checks.verdicts import checks
from ...model import EMPTY_VERSION
from ...shell.exit_codes import was_refused
from ...shell.path_kinds import Project
from ...shell.programs import final_folder, programs
from ...shell.steps import Step
from ...text import paths
from ...text.strings import one_line
from ...text.terminal import clean_output, unwrapped
from ..context import QueryContext
from ..files.file_changes import creates_its_file
from ..lookup import scope

_CHANGE_OF_FOLDER = r"(?i)\s*(?:cd|set-location|pushd) [^&;|\n]{1,500}(?:&&|;|\n)(?=\s*\S)"
# A chat names the same few paths again and again.
_resolve = lru_cache(maxsize=4096)(paths.resolve)


@dataclass(frozen=True)
class CommandRun:
    command: str
    exit_code: int | None
    # "ok", "exit 1", "failed" by the runner's summary, "no tests ran", or why the result is not known.
    outcome: str
    output_end: str | None
    # The line with which a test runner, a compiler or a linter summed up the run.
    summary: str | None


def project_of(context: QueryContext, chat: ChatRow) -> Project:
    """A chat's folders: where they were at the time, as in its commands, and where they are now."""
    now = [folder for workspace in scope.workspaces_of_chat(context, chat) for folder in workspace.folders]
    return Project(tuple(dict.fromkeys([*map(scope.path_map_back(context, chat).follow_key, now), *now])))


def steps_of(context: QueryContext, chat: ChatRow, rows: Iterable[MessageRow]) -> list[Step]:
    """A chat's calls, with the paths that they had at the time, since a path map leaves commands as they were."""
    back, workspace = scope.path_map_back(context, chat), context.workspaces.get(chat.workspace_id or "")
    steps = [step_of(row, workspace.path if workspace else None) for row in rows]
    return [step._replace(path=back.follow_key(step.path)) for step in steps] if back else steps


def step_of(row: MessageRow, workspace_path: str | None) -> Step:
    path = row.path or ("." if row.action == "command" else "")
    had_text = row.before_version not in (None, EMPTY_VERSION)
    return Step(
        row.id,
        row.action or row.kind,
        row.status or "completed",
        row.command or "",
        path and _resolve(path, workspace_path),
        row.exit_code,
        row.text if row.kind == "prompt" else row.output or "",
        creates_its_file(row),
        had_text and row.after_version == EMPTY_VERSION,
        arguments=(row.arguments or "") if row.action == "other" else "",
        output_is_cut=bool(row.output_is_cut),
    )


def outcome(step: Step) -> str:
    """How a command ended, in a few words."""
    runs = checks(step)
    verdicts = {check.verdict for check in runs}
    if not step.took_effect:
        return "not run: awaits approval" if step.status == "waiting" else step.status
    if was_refused(step.command, step.exit_code, step.output) or (runs and not any(run.has_run for run in runs)):
        return "did not start"
    if step.status not in ("completed", "unknown") and not step.exit_code:
        return step.status
    if "no_tests" in verdicts and "failed" not in verdicts:
        return "no tests ran"
    if step.exit_code:
        return f"exit {step.exit_code}"
    if "failed" in verdicts:
        return "failed"
    if step.exit_code is None and verdicts != {"passed"}:
        return "result not recorded"
    if "unknown" in verdicts:
        return "errors in its output" if error_lines(step.output, Strength.FAILURE) else "exit code hidden"
    # A pipe, a script that catches its errors, and a failed cmdlet all leave the code at 0.
    end = "" if runs else step.output[-2000:]
    can_fail = "FullyQualifiedErrorId" in end or not all(map(is_probe, programs(step.command)))
    return "errors in its output" if can_fail and error_lines(end, Strength.FAILURE) else "ok"


def shown(step: Step, project: Project) -> str:
    """A command on one line. A ``cd`` at its start, whose path can fill the line, becomes a note at its end."""
    change = re.match(_CHANGE_OF_FOLDER, step.command)
    if not change:
        return one_line(step.command, 120)
    folder = project.relative(project.resolve(final_folder(change[0]), step.path))
    place = "" if folder == "." else f" (in {one_line('/'.join(folder.split('/')[-2:]), 34)})"
    return one_line(step.command[change.end() :], 120) + place


def telling_line(step: Step) -> str:
    """The line of a command's output that best says what went wrong, without folders. Empty if there is none."""
    return without_folders(next(iter(error_lines(unwrapped(clean_output(step.output)))), ""))


def describe(step: Step, project: Project, output_characters: int) -> CommandRun:
    lines = clean_output(step.output[-4000:]).strip().splitlines() if output_characters else []
    end = "\n".join(line for line in lines[-6:] if line.strip())[-output_characters:]
    summary = one_line("; ".join(check.summary for check in checks(step) if check.summary), 100)
    return CommandRun(shown(step, project), step.exit_code, outcome(step), end or None, summary or None)
