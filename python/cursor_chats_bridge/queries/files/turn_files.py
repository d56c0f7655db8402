"""The files that some turns changed, each with the calls that changed it, as an undo needs them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...archive.messages import MessageRow
from ...checks import verdicts
from ...model import EMPTY_VERSION
from ...shell import effects, git
from ...shell.path_kinds import Project
from ...shell.programs import Program, programs
from ...text import paths
from . import shell_changes, text_format
from .file_changes import changes_a_file, creates_its_file
from .shell_changes import ShellChange
from .turn_calls import TurnCall
from .working_tree import WorkingTree, full_path

# Stands for the version of a file that does not exist.
ABSENT = "absent"
_READ_ONLY_PROGRAM = re.compile(
    r"awk|cat|cmp|cut|date|diff|dir|du|echo|false|file|find|findstr|grep|head|jq|ls|nl|printf|ps|pwd|rg|sed|sleep|sort"
    r"|stat|tail|test|tr|tree|true|type|uniq|wc|where|which|(?:get|test|format|select|measure|sort|where|write)-\w+"
    r"|git (?:blame|diff|grep|log|ls-files|rev-parse|show|status)"
)


class Version(NamedTuple):
    """A file on one side of an edit."""

    edit: MessageRow
    # A snapshot's hash, ABSENT, or None where Cursor recorded none.
    name: str | None


@dataclass
class TurnFile:
    # Its full path after the turns, and before them. A command can also name a folder or a wildcard.
    path: str
    old_path: str
    # Every call that changed it, and those of them that edited or deleted it. A command among these deleted it.
    calls: list[TurnCall] = field(default_factory=list)
    edits: list[MessageRow] = field(default_factory=list)
    # A command that changed it in a way that cannot be taken back.
    changed_by: MessageRow | None = None
    # The chat's last edit of it in an earlier turn.
    earlier_edit: MessageRow | None = None

    @property
    def keys(self) -> set[str]:
        return {paths.key(self.path), paths.key(self.old_path)}

    def has_net_change(self, tree: WorkingTree) -> bool:
        return bool(self.changed_by or self.path != self.old_path or self.runs(tree))

    def runs(self, tree: WorkingTree) -> list[tuple[Version, Version]]:
        """The versions before and after each run of edits, in which each edit began where the one before ended."""
        runs: list[tuple[Version, Version]] = []
        for previous, edit in zip([self.earlier_edit, *self.edits], self.edits, strict=False):
            before = Version(edit, ABSENT if _creates(edit, previous) else edit.before_version)
            after = Version(edit, edit.after_version if edit.action == "edit" else ABSENT)
            left = runs[-1][1].name if runs else None
            # The text of a command is weaker evidence than the disk.
            if edit.command and (content := tree.read(self.path)) and left in text_format.versions_of(content):
                continue
            # A deletion has no snapshot. It needs none if the run has made the file, or has deleted it already.
            needs_no_text = after.name == ABSENT and runs and ABSENT in (left, runs[-1][0].name) and not before.name
            if needs_no_text or (left and before.name == left):
                before = runs.pop()[0]
            runs.append((before, after))
        return [(before, after) for before, after in runs if not before.name or before.name != after.name]


def turn_files(calls: Sequence[TurnCall], tree: WorkingTree, earlier: Iterable[TurnCall] = ()) -> list[TurnFile]:
    """The files in the order of their first change. The calls of commands must have their output."""
    earlier_edits = {paths.resolve(call.row.path or "", tree.folder): call.row for call in earlier if is_edit(call.row)}
    files: dict[str, TurnFile] = {}

    def file_at(path: str) -> TurnFile:
        key = paths.key(path)
        return files.setdefault(key, TurnFile(path, path, earlier_edit=earlier_edits.get(key)))

    writes = []
    for call in calls:
        if is_edit(call.row):
            _add_edit(file_at(full_path(call.row.path or "", tree.folder)), call)
        for change in shell_changes.of_command(call.row, tree):
            if change.kind == "delete":
                if is_project_file(change.path, tree):
                    file_at(change.path)
                for key in filter(change.names, files):
                    _add_edit(files[key], call)
            elif change.kind == "move" and _is_plain_rename(change, files, earlier_edits, tree):
                file = file_at(change.path)
                del files[paths.key(file.path)]
                file.path = change.destinations(change.path)[0]
                file.calls.append(call)
                files[paths.key(file.path)] = file
            elif change.path:
                writes.append((change, call))
                for path in (change.path, change.target):
                    if is_project_file(path, tree):
                        file_at(path)
    for change, call in writes:
        for key, file in files.items():
            if key == paths.key(change.path) or (change.names(key) if change.target else change.alters(key, tree)):
                file.changed_by = call.row
                file.calls.append(call)
    return list(files.values())


def is_edit(row: MessageRow) -> bool:
    """Whether a call edited or deleted a file. Cursor applies an edit only when it is finished."""
    return bool(row.path) and changes_a_file(row) and (row.status != "running" or bool(row.after_version))


def is_project_file(path: str, tree: WorkingTree) -> bool:
    """Whether a path in a command lies in the workspace, and is no build output, cache, log or scratch file."""
    project = Project(tuple(map(paths.key, tree.roots)))
    inner = tree.relative(path) if path else None
    # A command's "~" is the user's folder, and no folder of that name.
    return inner is not None and "~" not in inner.split("/") and not project.is_disposable(paths.key(path))


def lasting_commands(calls: Iterable[TurnCall], tree: WorkingTree) -> list[MessageRow]:
    """The commands that may have done more than read, run checks, and change the project files that they name."""
    rows = (call.row for call in calls if shell_changes.has_run(call.row))
    return [row for row in rows if _has_lasting_effects(row, tree)]


def _add_edit(file: TurnFile, call: TurnCall) -> None:
    file.calls.append(call)
    file.edits.append(call.row)


def _creates(edit: MessageRow, previous: MessageRow | None) -> bool:
    """Whether an edit made its file. A file that the edit before left empty was there already."""
    was_left_empty = previous is not None and previous.action == "edit" and previous.after_version == EMPTY_VERSION
    return edit.action == "edit" and creates_its_file(edit) and bool(edit.creates_file or not was_left_empty)


def _is_plain_rename(
    move: ShellChange, files: dict[str, TurnFile], earlier_edits: dict[str, MessageRow], tree: WorkingTree
) -> bool:
    """Whether a move can be moved back: it names one project file, and nothing suggests that it replaced another."""
    if not move.is_certain or "*" in move.path:
        return False
    target = move.destinations(move.path)[0]
    source, earlier_edit = files.get(paths.key(move.path)), earlier_edits.get(paths.key(target))
    is_draft = source and source.edits and creates_its_file(source.edits[0])
    is_taken = paths.key(target) in (*files, paths.key(move.path)) or (earlier_edit and earlier_edit.action == "edit")
    return not is_draft and not is_taken and is_project_file(move.path, tree) and is_project_file(target, tree)


def _has_lasting_effects(row: MessageRow, tree: WorkingTree) -> bool:
    if not all(is_project_file(change.path, tree) for change in shell_changes.of_command(row, tree)):
        return True
    checks = verdicts.recognised(row.command or "", "")
    return not all(n in checks or _touches_only_files(program) for n, program in enumerate(programs(row.command or "")))


def _touches_only_files(program: Program) -> bool:
    return bool(_READ_ONLY_PROGRAM.fullmatch(git.subcommand(program).name) or effects.of_program(program))
