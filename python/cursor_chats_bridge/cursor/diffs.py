"""The diff of an edit, from whichever form the edit tool recorded."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable

from . import values
from .values import Fields

# Looks up the whole text of a file that a tool result names by key.
Contents = Callable[[str], "str | None"]

_CONTEXT = 2
_FILE_HEADER = re.compile(r"--- .*\n\+\+\+ .*")
# difflib is quadratic at worst; past this, the changed region is shown as replaced whole.
_MAX_LINE_PAIRS = 4_000_000


def of_edit(arguments: Fields, result: Fields, extra: Fields, contents: Contents) -> str:
    chunks = values.objects(values.fields(result.get("diff")).get("chunks"))
    if recorded := "\n".join(values.text(chunk.get("diffString")).rstrip("\n") for chunk in chunks).strip("\n"):
        return recorded
    if after_key := values.text(result.get("afterContentId")):
        before_key = values.text(result.get("beforeContentId"))
        before, after = contents(before_key) if before_key else "", contents(after_key)
        if before is not None and after is not None:
            return between(before, after)
    return _precomputed(extra.get("precomputedDiff")) or _requested(arguments)


def count_lines(diff: str) -> tuple[int | None, int | None]:
    """Lines added and removed; unknown where the tool recorded new text rather than a diff."""
    header = _FILE_HEADER.match(diff)
    lines = diff[header.end() :] if header else "\n" + diff
    added, removed = lines.count("\n+"), lines.count("\n-")
    return (added, removed) if added or removed else (None, None)


def between(before: str, after: str) -> str:
    old, new = before.splitlines(), after.splitlines()
    shared = min(len(old), len(new))
    head = next((n for n in range(shared) if old[n] != new[n]), shared)
    tail = next((n for n in range(shared - head) if old[-1 - n] != new[-1 - n]), shared - head)
    if (len(old) - head - tail) * (len(new) - head - tail) > _MAX_LINE_PAIRS:
        removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
        return "\n".join([f"@@ line {head + 1} @@", *("-" + line for line in removed), *("+" + line for line in added)])
    head, tail = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ line {head + group[0][3] + 1} @@")
        for change, old_start, old_end, new_start, new_end in group:
            lines += [(" " if change == "equal" else "-") + line for line in old[old_start:old_end]]
            lines += ["+" + line for line in new[new_start:new_end] if change != "equal"]
    return "\n".join(lines)


def _precomputed(diff: object) -> str:
    signs = {"added": "+", "removed": "-", "deleted": "-"}
    lines = values.objects(values.fields(diff).get("lines"))
    shown = (signs.get(values.text(line.get("type")), " ") + values.text(line.get("content")) for line in lines)
    return "\n".join(shown) or values.text(diff)


def _requested(arguments: Fields) -> str:
    """What the model asked for, where no result says what happened."""
    hunks = []
    for edit in values.objects(arguments.get("edits")) or [arguments]:
        old = values.first_text(edit, "old_string", "oldString")
        new = values.first_text(edit, "new_string", "newString", "contents", "content")
        if old or new:
            # The line numbers would count from the fragment, not from the file.
            lines = between(old, new).split("\n")
            hunks.append("\n".join("@@" if line.startswith("@@") else line for line in lines))
    return "\n".join(hunks) or values.first_text(arguments, "patch", "input", "code_edit", "streamingContent")
