"""What an undo or a redo would do to each file. Nothing here writes."""

from __future__ import annotations

import hashlib
import os
import stat
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from ...archive import selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...errors import reason
from ...text import paths
from ..context import QueryContext
from . import file_lookup, file_versions, file_writer, git_repository, shell_changes, snapshots, text_format
from .file_lookup import FileIndex
from .file_writer import Write
from .shell_changes import ShellChange, short_command
from .text_format import UTF8
from .turn_calls import TurnCall
from .turn_files import ABSENT, TurnFile, Version, is_edit
from .working_tree import MAX_FILE_BYTES, WorkingTree

Direction = Literal["undo", "redo"]
# The actions of a file that stands in the way of the whole undo.
OBSTACLES = ("conflict", "unknown", "outside")


@dataclass(frozen=True)
class PlannedFile:
    file: TurnFile
    # Where the file is afterwards, in full.
    path: str
    action: str
    reason: str = ""
    writes: list[Write] = field(default_factory=list)


class _Step(NamedTuple):
    """A change of a file's content, in UTF-8. None is no file."""

    source: bytes | None
    target: bytes | None


class _Obstacle(Exception):
    """Why a file must be left alone."""

    def __init__(self, action: str, why: str) -> None:
        super().__init__(why)
        self.action = action


@dataclass
class Planner:
    context: QueryContext
    chat: ChatRow
    tree: WorkingTree
    direction: Direction
    # The chat's calls after the turns.
    later_calls: Sequence[TurnCall]
    # Where the text of each file that was deleted without a snapshot comes from.
    _origins: dict[str, str] = field(default_factory=dict)

    def plan(self, files: Sequence[TurnFile]) -> list[PlannedFile]:
        """One entry for each file, but for those whose changes cancel out."""
        earlier_writes = file_writer.latest_writes(self.context.archive.home, set(map(self._label, files)))
        undone = {label for label, write in earlier_writes.items() if write.purpose == "undo"}
        plan: list[PlannedFile | None] = []
        for file in files:
            earlier = earlier_writes.get(self._label(file))
            try:
                if self.direction == "redo" and undone and earlier and earlier.purpose == "skip":
                    plan.append(PlannedFile(file, file.path, "unchanged", "the undo left it alone"))
                else:
                    plan.append(self._plan_file(file, earlier))
            except _Obstacle as obstacle:
                plan.append(PlannedFile(file, file.path, obstacle.action, str(obstacle)))
            except OSError as error:
                plan.append(PlannedFile(file, file.path, "conflict", reason(error)))
        checked = _without_double_writes([planned for planned in plan if planned])
        return [self._with_skip_recorded(planned, undone) for planned in checked]

    def _with_skip_recorded(self, planned: PlannedFile, undone: set[str]) -> PlannedFile:
        """An undo records each file that it leaves alone, so that its redo brings back nothing that was rejected."""
        label = self._label(planned.file)
        if planned.writes or self.direction == "redo" or label in undone:
            return planned
        return replace(planned, writes=[Write(Path(), None, None, label=label, purpose="skip")])

    def _plan_file(self, file: TurnFile, earlier: Write | None) -> PlannedFile | None:
        if file.changed_by:
            raise _Obstacle("unknown", f"changed by: {short_command(file.changed_by)}")
        if move := self._move_over_another(file):
            raise _Obstacle("unknown", f"replaced by: {short_command(move)}")
        steps = self._steps(file, earlier)
        if not steps and file.path == file.old_path:
            return None
        start, end = self._paths(file, steps)
        source, target = self._real_path(start), self._real_path(end)
        old = self._read(source)
        if old is None and source != target:
            # It may have been moved back already.
            start, source, old = end, target, self._read(target)
        if old is None and not steps:
            raise _Obstacle("conflict", "it no longer exists")
        new, encoding, is_merged = _apply_all(steps, old, earlier.encoding if earlier else UTF8)
        if new is None:
            end, target = start, source
        if (new, target) == (old, source):
            return PlannedFile(file, end, "unchanged", f"there is nothing to {self.direction} in it")
        if (new is None or old is None or source != target) and self.tree.is_link(start):
            raise _Obstacle("conflict", "it is a link")
        mode = self._mode_if_writable(source) if old is not None else earlier.mode if earlier else None
        write = Write(source, old, new, mode, self._label(file), self.direction, encoding)
        if source != target and (self.tree.is_link(end) or self._read(target) is not None):
            raise _Obstacle("conflict", f"{self.tree.shown(end)} is in the way")
        writes = [write] if source == target else [replace(write, path=target, old=None), replace(write, new=None)]
        return PlannedFile(file, end, *self._describe(file, start, end, write, is_merged), writes)

    def _move_over_another(self, file: TurnFile) -> MessageRow | None:
        """The move that gave the file its name, if its turn had just read another file of that name."""
        move = next((call for call in file.calls if call.row.command), None)
        if file.path == file.old_path or not move or not move.turn.request:
            return None
        reads = Selection([move.row.chat], actions=("read",), start=move.turn.request.sort_time)
        rows = selection.rows(self.context.archive, reads, "chat", with_output=False)
        seen = (row for row in rows if row.status == "completed" and row.sort_time < move.row.sort_time)
        keys = {paths.resolve(row.path or "", self.tree.folder) for row in seen}
        return move.row if paths.key(file.path) in keys else None

    def _read(self, path: Path) -> bytes | None:
        """A file's content, as it is once any interrupted run has been rolled back."""
        return self._interrupted[path].old if path in self._interrupted else file_writer.read(path)

    def _mode_if_writable(self, path: Path) -> int | None:
        if path in self._interrupted:
            return self._interrupted[path].mode
        if not os.access(path, os.W_OK):
            raise _Obstacle("conflict", "it is read-only")
        return stat.S_IMODE(path.stat().st_mode)

    def _describe(self, file: TurnFile, start: str, end: str, write: Write, is_merged: bool) -> tuple[str, str]:
        if write.new is None:
            return "delete", "the turn added it" if self.direction == "undo" else "the turn deleted it"
        if write.old is None:
            cause = "the turn deleted it" if self.direction == "undo" else "the turn added it"
            return "restore", self._origins.get(file.path, cause)
        reasons = [f"keeps {self._later_work(file, write.old)}"] if is_merged else []
        reasons += [self._origins[file.path]] if file.path in self._origins else []
        if start != end:
            return "rename", "; ".join([f"from {self.tree.shown(start)}", *reasons])
        return "merge" if is_merged else "revert" if self.direction == "undo" else "reapply", "; ".join(reasons)

    def _later_work(self, file: TurnFile, content: bytes) -> str:
        """Whose changes a merge keeps: those of later turns, and others wherever the snapshots do not join up."""
        edits = (call for call in self.later_calls if is_edit(call.row))
        later = [call for call in edits if paths.resolve(call.row.path or "", self.tree.folder) in file.keys]
        sources, chain = [f"turn {call.turn.number}" for call in later], [*file.edits, *(call.row for call in later)]
        has_gaps = any(edit.after_version != following.before_version for edit, following in pairwise(chain))
        if has_gaps or not later or chain[-1].after_version not in text_format.versions_of(content):
            sources.append("other edits")
        *others, last = dict.fromkeys(sources)
        return f"{', '.join(others)} and {last}" if others else last

    def _paths(self, file: TurnFile, steps: list[_Step]) -> tuple[str, str]:
        """Where the file is, and where it must go."""
        path = file.path
        for move in self._later_moves:
            path = next((place for place in move.destinations(path) if self.tree.exists(place)), path)
        if path == file.path:
            return (path, file.old_path) if self.direction == "undo" else (file.old_path, path)
        if file.path != file.old_path or any(None in step for step in steps):
            raise _Obstacle("conflict", f"a later turn moved it to {self.tree.shown(path)}")
        return path, path

    def _real_path(self, path: str) -> Path:
        if not (real := self.tree.real_path(path)):
            raise _Obstacle("outside", "it lies outside the workspace, or behind a link that leads out")
        return real

    def _label(self, file: TurnFile) -> str:
        identity = [self.chat.chat_id, paths.key(file.old_path), *(call.row.message_id for call in file.calls)]
        return hashlib.sha256(repr(identity).encode()).hexdigest()

    def _steps(self, file: TurnFile, earlier: Write | None) -> list[_Step]:
        """The steps to take. One that repeats or reverses an earlier write is exact to the byte."""
        if not earlier or not self._stands_for_turn(earlier):
            return self._steps_of_snapshots(file)
        old, new = (text and text_format.recoded(text, earlier.encoding, UTF8) for text in (earlier.old, earlier.new))
        step = _Step(old, new) if earlier.purpose == self.direction else _Step(new, old)
        return [step] if old != new else []

    def _stands_for_turn(self, earlier: Write) -> bool:
        """Whether an earlier write holds all that is to be done. It lacks any part that a person had done already."""
        if (earlier.old is None) != (earlier.new is None):
            return True
        return earlier.purpose == "undo" and (self.direction == "redo" or self._read(earlier.path) == earlier.new)

    def _steps_of_snapshots(self, file: TurnFile) -> list[_Step]:
        """One step for each unbroken run of edits, so that what others wrote between two runs is kept."""
        runs = file.runs(self.tree)
        steps = [_Step(self._content(file, before), self._content(file, after)) for before, after in runs]
        return [_Step(step.target, step.source) for step in reversed(steps)] if self.direction == "undo" else steps

    def _content(self, file: TurnFile, version: Version) -> bytes | None:
        if version.name == ABSENT:
            return None
        text = snapshots.text_of(self.context, version.edit, version.name)
        if text is None and version.edit.action == "edit":
            raise _Obstacle("unknown", "Cursor has no snapshot of it")
        content = (self._text_before_deletion(file, version.edit) if text is None else text).encode()
        if len(content) > MAX_FILE_BYTES:
            raise _Obstacle("unknown", f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
        return content

    def _text_before_deletion(self, file: TurnFile, deletion: MessageRow) -> str:
        version = file_versions.last_known_before(self._project_files, paths.key(file.path), deletion)
        # Where Cursor recorded the deleted text's hash, that decides.
        if not version or not (
            deletion.before_version in text_format.versions_of(version.text.encode())
            if deletion.before_version
            else version.is_whole and not version.missed_changes
        ):
            how = f"deleted by: {short_command(deletion)}" if deletion.command else "Cursor kept no text of it"
            raise _Obstacle("unknown", how)
        self._origins[file.path] = f"no snapshot; {version.origin}"
        return version.text

    @cached_property
    def _interrupted(self) -> dict[Path, Write]:
        return file_writer.interrupted_writes(self.context)

    @cached_property
    def _project_files(self) -> FileIndex:
        return file_lookup.of_project(self.context, self.chat)

    @cached_property
    def _later_moves(self) -> list[ShellChange]:
        changes = (change for call in self.later_calls for change in shell_changes.of_command(call.row, self.tree))
        return [change for change in changes if change.kind == "move" and change.is_certain]


def _apply_all(steps: list[_Step], content: bytes | None, earlier_encoding: str) -> tuple[bytes | None, str, bool]:
    """A file's content after the steps, its encoding, and whether that took a merge."""
    if not steps:
        return content, UTF8, False
    text, encoding, is_merged = content, earlier_encoding, False
    # A file that is absent or in plain ASCII does not show its encoding.
    if content and text_format.recoded(content, encoding, "ascii") != content:
        if not (reading := text_format.as_utf8(content, [side for step in steps for side in step if side])):
            raise _Obstacle("unknown", "it is not text in an encoding that Cursor's snapshots prove")
        text, encoding = reading
    for step in steps:
        text, needed_merge = _apply(step, text)
        is_merged |= needed_merge
    saved = text and text_format.recoded(text, UTF8, encoding)
    if text and not saved:
        raise _Obstacle("unknown", f"its text cannot be saved as {encoding}")
    return saved, encoding, is_merged


def _apply(step: _Step, content: bytes | None) -> tuple[bytes | None, bool]:
    """A file's content after a step, and whether that took a merge."""
    if content in step:
        return step.target, False
    if content is None:
        raise _Obstacle("conflict", "it no longer exists")
    if step.source is None or step.target is None:
        if content not in text_format.saved_like(content, step.source or step.target or b""):
            raise _Obstacle("conflict", "it has changed since" if step.target is None else "another file has its name")
        return None if step.target is None else content, False
    source, target = text_format.saved_like(content, step.source, step.target)
    if content in (source, target):
        return target, False
    if not git_repository.find_program():
        raise _Obstacle("conflict", "it has changed since, and merging needs git, which is not on the PATH")
    if (merged := git_repository.merge(content, source, target)) is None:
        raise _Obstacle("conflict", "later changes touch the same lines")
    return merged, True


def _without_double_writes(plan: list[PlannedFile]) -> list[PlannedFile]:
    """The plan, with a conflict for each file that was changed under two names, as through a link."""
    counts = Counter(write.path for planned in plan for write in planned.writes)
    return [
        PlannedFile(planned.file, planned.path, "conflict", "it was also changed under another name")
        if any(counts[write.path] > 1 for write in planned.writes)
        else planned
        for planned in plan
    ]
