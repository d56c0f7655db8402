"""The net diff of one file over a run of edits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ... import masking
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...text import patches, paths
from ...text.line_matching import bare_lines, matching_lines, split_lines
from ..context import QueryContext
from . import blame, file_versions, snapshots, text_format, working_tree
from .file_changes import EditedFile, total
from .file_lookup import FileIndex
from .working_tree import WorkingTree

_NO_SNAPSHOTS = "Cursor has no snapshots of this file, so these are the hunks that each edit recorded, and no net diff"
_MOST_CHARACTERS = working_tree.MAX_FILE_BYTES


@dataclass
class NetDiff:
    body: str
    lines_added: int | None
    lines_removed: int | None
    # Why it is not for applying.
    obstacles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_unchanged(file: EditedFile) -> bool:
    """Whether the edits cancel out, as far as their hashes show."""
    if file.is_new or file.is_deleted:
        return file.is_new and file.is_deleted
    first, last = file.finished_edits[0], file.finished_edits[-1]
    return (
        file.path == file.old_path and first.before_version is not None and first.before_version == last.after_version
    )


def without_reverted_edits(file: EditedFile) -> EditedFile:
    """The file without the edits that were taken back: those before the last one that began from its first text."""
    first = file.edits[0]
    if not first.before_version or file.path != file.old_path:
        return file
    start = max(number for number, edit in enumerate(file.edits) if edit.before_version == first.before_version)
    rest = replace(file, edits=file.edits[start:])
    return rest if rest.is_new == file.is_new and was_changed_between_edits(file) else file


def contributors(context: QueryContext, file: EditedFile) -> set[int]:
    """The ids of the edits whose lines are in the file's net diff. Without snapshots, none is known."""
    before, after = _sides(context, file)
    if before is None or after is None or file.is_deleted:
        return set()
    return blame.contributors(context, file.edits, bare_lines(before), bare_lines(after))


def was_changed_between_edits(file: EditedFile) -> bool:
    return any(
        edit.after_version and following.before_version and edit.after_version != following.before_version
        for edit, following in pairwise(file.finished_edits)
    )


def net_diff(
    context: QueryContext, file: EditedFile, tree: WorkingTree, project_files: Callable[[ChatRow], FileIndex]
) -> NetDiff:
    """The diff from the first edit's "before" to the last edit's "after", or else the hunks that were recorded."""
    first, notes = file.finished_edits[0], []
    before, after = _sides(context, file)
    if before is None and first.action == "delete":
        key = paths.resolve(first.path or "", tree.folder)
        version = file_versions.last_known_before(project_files(context.chat(first.chat)), key, first)
        if version and version.is_whole:
            before = version.text
            notes.append(f"Cursor kept no text of the deleted file. This is the file {version.origin}.")
            notes += version.notes
    if before is None or after is None:
        is_bare_deletion = all(edit.action == "delete" for edit in file.edits)
        return _recorded(
            context, file, "Cursor kept no text of the deleted file" if is_bare_deletion else _NO_SNAPSHOTS
        )
    if max(len(before), len(after)) > _MOST_CHARACTERS:
        reason = f"the file is over the limit of {_MOST_CHARACTERS >> 20} MB, so these are the recorded hunks"
        return _recorded(context, file, reason)
    if was_changed_between_edits(file):
        notes.append("The file changed between two edits, so the diff includes someone else's changes, or a command's.")
    if difference := text_format.difference(tree.read(file.path), after or before):
        notes.append(f"The file on disk {difference}, so git may refuse the patch.")
    diff = _between(context, before, after, file)
    diff.notes = notes
    return diff


def _sides(context: QueryContext, file: EditedFile) -> tuple[str | None, str | None]:
    first, last = file.finished_edits[0], file.finished_edits[-1]
    before = "" if file.is_new else snapshots.text_of(context, first, first.before_version)
    after = "" if file.is_deleted else snapshots.text_of(context, last, last.after_version)
    return before, after


def _masked(context: QueryContext, file: EditedFile, text: str) -> str:
    return snapshots.masked(context, text, file.path, file.old_path, chats={edit.chat for edit in file.edits})


def _between(context: QueryContext, before: str, after: str, file: EditedFile) -> NetDiff:
    old, new = split_lines(before), split_lines(after)
    changes = patches.replacements(old, new)
    # Whole files are masked, since a hunk can lie in the middle of a key. A secret that changed still shows as changed.
    shown = [_line_for_line(lines, _masked(context, file, "".join(lines))) for lines in (old, new)]
    body = patches.hunks(changes, *shown)
    added, removed = sum(len(change.new) for change in changes), sum(len(change.old) for change in changes)
    return NetDiff(body, added, removed, ["secrets are masked"] if body != patches.hunks(changes, old, new) else [])


def _line_for_line(lines: list[str], masked_text: str) -> list[str]:
    """The masked text with as many lines as the original. Masking a private key joins lines."""
    masked = split_lines(masked_text)
    if len(masked) == len(lines):
        return masked
    kept, known = dict(matching_lines(lines, masked)), set(masked)
    alone = (line if number in kept else masking.mask(line) for number, line in enumerate(lines))
    return [line if line in known else masking.MASK + "\n" for line in alone]


def _recorded(context: QueryContext, file: EditedFile, reason: str) -> NetDiff:
    body = "".join(map(_recorded_hunks, file.edits))
    added, removed = total(edit.lines_added for edit in file.edits), total(edit.lines_removed for edit in file.edits)
    return NetDiff(body and _masked(context, file, body), added, removed, [reason])


def _recorded_hunks(edit: MessageRow) -> str:
    if edit.action != "edit" or not edit.output:
        return ""
    return ("" if edit.output.startswith("@@") else "@@\n") + edit.output.removesuffix("\n") + "\n"
