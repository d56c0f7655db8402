"""Edits, summed up by file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...model import EMPTY_VERSION
from ...text import paths
from ..context import QueryContext
from . import shell_changes, text_format, working_tree
from .shell_changes import ShellChange
from .working_tree import WorkingTree, full_path


@dataclass(frozen=True)
class FileChange:
    path: str
    edits: int
    lines_added: int | None
    lines_removed: int | None
    # added, modified or deleted.
    change: str
    # Whether the file is as the agent left it: same, changed, missing or unknown.
    on_disk: str


@dataclass
class EditedFile:
    """One file through a run of calls."""

    # Its full path after the calls, and before them.
    path: str
    old_path: str
    edits: list[MessageRow] = field(default_factory=list)
    is_deleted_by_shell: bool = False

    @property
    def finished_edits(self) -> list[MessageRow]:
        return [edit for edit in self.edits if edit.status != "running" or edit.after_version] or self.edits

    @property
    def is_new(self) -> bool:
        return creates_its_file(self.finished_edits[0])

    @property
    def is_deleted(self) -> bool:
        return self.is_deleted_by_shell or self.finished_edits[-1].action == "delete"

    @property
    def change(self) -> str:
        return "deleted" if self.is_deleted else "added" if self.is_new else "modified"

    def on_disk(self, tree: WorkingTree) -> str:
        """How the disk compares with what the agent left. A deleted file that is still absent is the same."""
        exists = tree.exists(self.path)
        if exists is None:
            return "unknown"
        if self.is_deleted or not exists:
            return "missing" if not self.is_deleted else "changed" if exists else "same"
        version = self.finished_edits[-1].after_version
        if not version or (data := tree.read(self.path)) is None:
            return "unknown"
        if version in text_format.versions_of(data):
            return "same"
        return "unknown" if text_format.utf8_text(data) is None else "changed"


def changes_a_file(row: MessageRow) -> bool:
    return row.action in ("edit", "delete") and row.status not in ("error", "cancelled", "rejected", "waiting")


def creates_its_file(row: MessageRow) -> bool:
    """Whether an edit made its file. Where Cursor does not say, a file that had no text is taken to be new."""
    if row.creates_file is None:
        return row.action == "edit" and row.before_version == EMPTY_VERSION
    return bool(row.creates_file)


@lru_cache(maxsize=4096)
def _located(path: str, folder: str | None) -> tuple[str, str]:
    """A file's full path, and its key."""
    return full_path(path, folder), paths.resolve(path, folder)


def by_file(calls: Iterable[MessageRow], workspace_path: str | None) -> dict[str, list[MessageRow]]:
    """The calls that changed a file, by the file's path key, in the order of first change."""
    edits: dict[str, list[MessageRow]] = {}
    for row in calls:
        if row.path and changes_a_file(row):
            edits.setdefault(_located(row.path, workspace_path)[1], []).append(row)
    return edits


def file_changes(calls: Iterable[MessageRow], workspace_path: str | None) -> list[FileChange]:
    """One entry a file, in the order of first change, from the edits alone: neither commands nor the disk are read."""
    changes = []
    for rows in by_file(calls, workspace_path).values():
        path = paths.relative(rows[0].path or "", workspace_path)
        changes.append(_summed(EditedFile(path, path, rows), path, "unknown"))
    return changes


def latest_file_changes(
    context: QueryContext, chat: ChatRow, calls: Iterable[MessageRow], last: int
) -> list[FileChange]:
    """The last so many files that a chat's calls changed, each compared with the disk."""
    tree = working_tree.tree_of_chat(context, chat)
    return [
        _summed(file, tree.relative(file.path) or _as_recorded(file), file.on_disk(tree))
        for file in edited_files(list(calls), tree)[-last:]
    ]


def edited_files(calls: Sequence[MessageRow], tree: WorkingTree) -> list[EditedFile]:
    """The files that the calls edited, in that order, followed through the shell's moves and deletions."""
    files: list[EditedFile] = []
    by_key: dict[str, EditedFile] = {}
    moves: list[ShellChange] = []
    edited = by_file(calls, tree.folder).keys()
    for row in calls:
        if row.path and changes_a_file(row):
            path, key = _located(row.path, tree.folder)
            if key not in by_key:
                may_have_moved = moves and not creates_its_file(row)
                by_key[key] = EditedFile(path, _path_before(moves, path, tree) if may_have_moved else path)
                files.append(by_key[key])
            by_key[key].edits.append(row)
            by_key[key].is_deleted_by_shell = False
        for change in shell_changes.of_command(row, tree) if edited and row.command else ():
            if change.kind == "move" and change.is_certain:
                moves.append(change)
                _follow_move(change, by_key, edited, tree)
            elif change.kind == "write" and (written := by_key.get(paths.key(change.path))):
                written.is_deleted_by_shell = False
            elif change.kind == "delete" and change.is_certain:
                for file in _candidates(change, by_key):
                    # The text of a command is weaker evidence than the disk.
                    file.is_deleted_by_shell |= change.names(paths.key(file.path)) and not tree.exists(file.path)
    return files


def _candidates(change: ShellChange, by_key: dict[str, EditedFile]) -> list[EditedFile]:
    """The files whose paths begin as the command's does."""
    start = paths.key(change.path).partition("*")[0]
    return [file for key, file in by_key.items() if key.startswith(start)]


def _follow_move(move: ShellChange, by_key: dict[str, EditedFile], edited: Iterable[str], tree: WorkingTree) -> None:
    for file in _candidates(move, by_key):
        if not file.is_deleted and (places := move.destinations(file.path)):
            confirmed = (place for place in places if paths.key(place) in edited or tree.read(place) is not None)
            place = next(confirmed, places[0])
            if by_key.get(paths.key(place), file) is file:
                del by_key[paths.key(file.path)]
                by_key[paths.key(place)], file.path = file, place


def _path_before(moves: list[ShellChange], path: str, tree: WorkingTree) -> str:
    key = paths.key(path)
    for move in reversed(moves):
        if move.names(key) and (source := move.source(path, tree)):
            path, key = source, paths.key(source)
    return path


def _as_recorded(file: EditedFile) -> str:
    recorded = file.edits[-1].path or ""
    return recorded if paths.key(recorded) == paths.key(file.path) else file.path


def _summed(file: EditedFile, path: str, on_disk: str) -> FileChange:
    added, removed = total(row.lines_added for row in file.edits), total(row.lines_removed for row in file.edits)
    return FileChange(path, len(file.edits), added, removed, file.change, on_disk)


def total(counts: Iterable[int | None]) -> int | None:
    """The sum of the counts that are known, or None if none is."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
