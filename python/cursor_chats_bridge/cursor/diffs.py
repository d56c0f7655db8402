"""The diff of an edit, from whichever form the edit tool recorded."""

from __future__ import annotations

import re

from ..text import patches
from ..text.line_matching import split_lines
from . import values
from .values import Fields

_FILE_HEADER = re.compile(r"--- .*\n\+\+\+ .*")


def count_lines(diff: str) -> tuple[int | None, int | None]:
    """Lines added and removed, or None for both if the text shows neither."""
    header = _FILE_HEADER.match(diff)
    lines = diff[header.end() :] if header else "\n" + diff
    added, removed = lines.count("\n+"), lines.count("\n-")
    return (added, removed) if added or removed else (None, None)


def between(before: str, after: str) -> str:
    """The diff of two texts. Line endings count only where nothing else changed."""
    old, new = _lines(before), _lines(after)
    if old != new:
        return patches.excerpt(old, new)
    endings = patches.excerpt(split_lines(before), split_lines(after))
    return "\n".join(filter(None, _lines(endings)))


def _lines(text: str) -> list[str]:
    # splitlines() would also break at a form feed or U+2028, which no editor counts as a new line.
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def precomputed(diff: object) -> str:
    """The diff that the editor prepared for display."""
    signs = {"added": "+", "removed": "-", "deleted": "-"}
    lines = values.objects(values.fields(diff).get("lines"))
    shown = [signs.get(values.text(line.get("type")), " ") + values.text(line.get("content")) for line in lines]
    if [line for line in shown if not line.startswith("+")] == ["-"]:
        shown.remove("-")  # The editor takes a new file for one empty line.
    return "\n".join(shown) or values.text(diff)


def requested(arguments: Fields) -> str:
    """The diff that the model asked for, where no result says what happened."""
    hunks = []
    for edit in values.objects(arguments.get("edits")) or [arguments]:
        old = values.first_text(edit, "old_string", "oldString")
        new = values.first_text(edit, "new_string", "newString", "contents", "content")
        if old or new:
            # The line numbers would count from the fragment, not from the file.
            lines = between(old, new).split("\n")
            hunks.append("\n".join("@@" if line.startswith("@@") else line for line in lines))
    return "\n".join(hunks) or values.first_text(arguments, "patch", "input")
