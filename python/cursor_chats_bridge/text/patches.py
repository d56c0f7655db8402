"""Unified diffs, as git writes and applies them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .line_matching import matching_lines

_PATCH_CONTEXT, _EXCERPT_CONTEXT = 3, 2
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f]')
_HUNK_HEADER = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@", re.MULTILINE)
_STARTS_A_PATCH = re.compile(r"^(?=diff --git |@@ -)", re.MULTILINE)


class Replacement(NamedTuple):
    """Lines of the old text that gave way to lines of the new. Either range can be empty."""

    old: range
    new: range


class _Hunk(NamedTuple):
    old: range
    new: range
    # Each begins with a space, a minus or a plus.
    lines: list[str]


def replacements(old: Sequence[str], new: Sequence[str]) -> list[Replacement]:
    """The differences between two texts, in order."""
    changes, next_old, next_new = [], 0, 0
    for in_old, in_new in [*matching_lines(old, new), (len(old), len(new))]:
        if in_old > next_old or in_new > next_new:
            changes.append(Replacement(range(next_old, in_old), range(next_new, in_new)))
        next_old, next_new = in_old + 1, in_new + 1
    return changes


def hunks(changes: Sequence[Replacement], old: Sequence[str], new: Sequence[str]) -> str:
    """The body of a patch. The lines keep their endings."""
    lines = []
    for hunk in _hunks(changes, old, new, _PATCH_CONTEXT):
        lines += [f"@@ -{_span(hunk.old)} +{_span(hunk.new)} @@\n", *hunk.lines]
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)


def excerpt(old: Sequence[str], new: Sequence[str]) -> str:
    """A short diff for reading, of lines without their endings."""
    lines = []
    for hunk in _hunks(replacements(old, new), old, new, _EXCERPT_CONTEXT):
        lines += [f"@@ line {hunk.new.start + 1} @@", *hunk.lines]
    return "\n".join(lines)


def _hunks(changes: Sequence[Replacement], old: Sequence[str], new: Sequence[str], context: int) -> Iterator[_Hunk]:
    groups: list[list[Replacement]] = []
    for change in changes:
        if not groups or change.old.start - groups[-1][-1].old.stop > 2 * context:
            groups.append([])
        groups[-1].append(change)
    for group in groups:
        first, last = group[0], group[-1]
        lead, trail = min(context, first.old.start), min(context, len(old) - last.old.stop)
        lines, done = [], first.old.start - lead
        for change in group:
            lines += [" " + line for line in old[done : change.old.start]]
            lines += ["-" + old[number] for number in change.old]
            lines += ["+" + new[number] for number in change.new]
            done = change.old.stop
        lines += [" " + line for line in old[done : done + trail]]
        old_span = range(first.old.start - lead, last.old.stop + trail)
        yield _Hunk(old_span, range(first.new.start - lead, last.new.stop + trail), lines)


def _span(lines: range) -> str:
    return str(lines.stop) if len(lines) == 1 else f"{lines.start + 1 if lines else lines.start},{len(lines)}"


def patch(old_path: str | None, new_path: str | None, body: str) -> str:
    """One file's patch. A new file has no old path, and a deleted one no new path."""
    header = f"diff --git {_quoted(f'a/{old_path or new_path}')} {_quoted(f'b/{new_path or old_path}')}\n"
    if not old_path or not new_path:
        header += f"{'deleted' if old_path else 'new'} file mode 100644\n"
    elif old_path != new_path:
        header += f"rename from {_quoted(old_path)}\nrename to {_quoted(new_path)}\n"
    return header + (_file_names(old_path, new_path) + body if body else "")


def for_reading(old_path: str | None, new_path: str | None, body: str, reason: str) -> str:
    """A diff that says why it is no patch, in a form that git passes over whatever the body holds."""
    body = _STARTS_A_PATCH.sub(" ", _HUNK_HEADER.sub(r"@@ line \1 @@", body))
    return f"# Not for applying: {reason}.\n{_file_names(old_path, new_path)}{body}"


def _file_names(old_path: str | None, new_path: str | None) -> str:
    sides = (("---", "a", old_path), ("+++", "b", new_path))
    names = [(mark, _quoted(f"{side}/{path.lstrip('/')}") if path else "/dev/null") for mark, side, path in sides]
    # A tab tells git where a name with spaces ends.
    return "".join(f"{mark} {name}\t\n" if " " in name else f"{mark} {name}\n" for mark, name in names)


def _quoted(path: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda match: f"\\{ord(match[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
