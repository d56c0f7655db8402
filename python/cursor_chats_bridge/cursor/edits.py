"""What an edit or a deletion did to each file: its diff, and the versions of the file on each side."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..model import EMPTY_VERSION, ToolCall
from . import diffs, values, whole_files, workspaces
from .stored_calls import StoredCall

# Looks up the whole text of a file that a tool result names by key.
Contents = Callable[[str], "str | None"]

_PATCH_HEADING = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.{1,1000})$", re.MULTILINE)
_PATCH_MOVE = re.compile(r"^\*\*\* Move to: (.{1,1000})$", re.MULTILINE)


def changes(call: ToolCall, stored: StoredCall, contents: Contents) -> list[ToolCall]:
    """One ToolCall for each file that the call changes."""
    if call.action == "delete":
        return [_deletion(call, stored)]
    files = list(_patched_files(call, values.first_text(stored.arguments, "patch", "input")))
    if len(files) <= 1:
        files = [replace(files[0], path=call.path or files[0].path) if files else replace(call)]
        if files[0].action == "edit":
            _fill_edit(files[0], stored, contents)
    if stored.error and call.status != "completed":
        # The reason takes the place of a diff that was never applied.
        return [replace(call, action=change.action, path=change.path) for change in files]
    return files


def _patched_files(call: ToolCall, patch: str) -> Iterator[ToolCall]:
    """Each file of a patch, with the part of the patch that concerns it. A move deletes the old file."""
    pieces = _PATCH_HEADING.split(patch)
    for verb, named, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        path, body = workspaces.native_path(named.strip()), rest.partition("\n*** End Patch")[0].rstrip("\n")
        moved = _PATCH_MOVE.search(body)
        if verb != "Delete":
            diff = f"*** Begin Patch\n*** {verb} File: {named}{body}\n*** End Patch"
            added, removed = diffs.count_lines(diff)
            target = workspaces.native_path(moved[1].strip()) if moved else path
            change = replace(call, path=target, output=diff, lines_added=added, lines_removed=removed)
            yield replace(change, creates_file=verb == "Add" or bool(moved))
        if verb == "Delete" or moved:
            after = EMPTY_VERSION if call.status == "completed" else None
            yield replace(call, action="delete", path=path, after_version=after)


def _deletion(call: ToolCall, stored: StoredCall) -> ToolCall:
    outcome = stored.outcome
    if outcome.get("rejected") is True:
        call.status = "rejected"
    elif call.status == "completed" and outcome.get("fileNonExistent") is True:
        call.status, call.output = "error", "The file does not exist."
    elif call.status == "completed" and outcome.get("fileDeletedSuccessfully") is False:
        call.status = "error"
    if call.status == "completed":
        call.before_version, call.after_version = whole_files.version(outcome.get("prevContent")), EMPTY_VERSION
    return call


def _fill_edit(call: ToolCall, stored: StoredCall, contents: Contents) -> None:
    outcome = stored.outcome
    if outcome.get("rejected") is True:
        call.status = "rejected"
    call.path = call.path or workspaces.native_path(values.text(outcome.get("path")))
    _fill_versions(call, stored)
    diff = _recorded_diff(stored, contents)
    if diff is None:
        diff = diffs.precomputed(stored.additional.get("precomputedDiff")) or call.output
        diff = diff or diffs.requested(stored.arguments)
    if diff:
        call.output = diff
        call.lines_added, call.lines_removed = diffs.count_lines(diff)
    elif call.after_version and call.after_version == call.before_version:
        call.lines_added = call.lines_removed = 0
    else:
        # This is new text rather than a diff, so its lines say nothing of what was added or removed.
        call.output = values.first_text(stored.arguments, "code_edit", "streamingContent") or None
    if outcome.keys() & {"linesAdded", "linesRemoved"}:
        call.lines_added = values.integer(outcome.get("linesAdded")) or 0
        call.lines_removed = values.integer(outcome.get("linesRemoved")) or 0


def _fill_versions(call: ToolCall, stored: StoredCall) -> None:
    outcome = stored.outcome
    if after := whole_files.version_in_key(outcome.get("afterContentId")):
        has_before = bool(outcome.get("beforeContentId"))
        before = whole_files.version_in_key(outcome.get("beforeContentId"))
    elif after := whole_files.version(outcome.get("afterFullFileContent")):
        before = whole_files.version(outcome.get("beforeFullFileContent"))
        # Lines can only be removed from a file that was there, even if its text was not recorded.
        has_before = bool(before or outcome.get("linesRemoved"))
    else:
        return
    call.before_version, call.after_version = before if has_before else EMPTY_VERSION, after
    if not has_before or values.text(outcome.get("diffString")).startswith("--- /dev/null"):
        call.creates_file = True
    elif before != EMPTY_VERSION:
        call.creates_file = False


def _recorded_diff(stored: StoredCall, contents: Contents) -> str | None:
    """The diff that the result holds, or that its two whole files give."""
    outcome = stored.outcome
    chunks = values.objects(values.fields(outcome.get("diff")).get("chunks")) or [outcome]
    if recorded := "\n".join(values.text(chunk.get("diffString")).rstrip("\n") for chunk in chunks).strip("\n"):
        return recorded
    if after_key := values.text(outcome.get("afterContentId")):
        before_key = values.text(outcome.get("beforeContentId"))
        before, after = contents(before_key) if before_key else "", contents(after_key)
    else:
        before, after = outcome.get("beforeFullFileContent", ""), outcome.get("afterFullFileContent")
    if isinstance(before, str) and isinstance(after, str):
        return diffs.between(values.text(before), values.text(after))
    return None
