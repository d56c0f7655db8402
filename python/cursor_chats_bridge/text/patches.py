"""Unified diffs, as git writes and applies them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .line_matching import matching_lines

CONTEXT = 3
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f]')
_HUNK_HEADER = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@", re.MULTILINE)
_STARTS_A_PATCH = re.compile(r"^(?=diff --git |@@ -)", re.MULTILINE)


class Replacement(NamedTuple):
    """Lines of the old text that gave way to lines of the new. Either range can be empty."""

    old: range
    new: range


def replacements(old: Sequence[str], new: Sequence[str]) -> list[Replacement]:
    found, next_old, next_new = [], 0, 0
    for in_old, in_new in [*matching_lines(old, new), (len(old), len(new))]:
        if in_old > next_old or in_new > next_new:
            found.append(Replacement(range(next_old, in_old), range(next_new, in_new)))
        next_old, next_new = in_old + 1, in_new + 1
    return found


def hunks(changes: Sequence[Replacement], old: Sequence[str], new: Sequence[str]) -> str:
    """The body of a patch. The lines keep their endings."""
    groups: list[list[Replacement]] = []
    for change in changes:
        if not groups or change.old.start - groups[-1][-1].old.stop > 2 * CONTEXT:
            groups.append([])
        groups[-1].append(change)
    lines = (line for group in groups for line in _hunk(group, old, new))
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)


def _hunk(group: list[Replacement], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    first, last = group[0], group[-1]
    lead, trail = min(CONTEXT, first.old.start), min(CONTEXT, len(old) - last.old.stop)
    old_span = _span(first.old.start - lead, last.old.stop + trail)
    yield f"@@ -{old_span} +{_span(first.new.start - lead, last.new.stop + trail)} @@\n"
    done = first.old.start - lead
    for change in group:
        yield from (" " + line for line in old[done : change.old.start])
        yield from ("-" + old[number] for number in change.old)
        yield from ("+" + new[number] for number in change.new)
        done = change.old.stop
    yield from (" " + line for line in old[done : done + trail])


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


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
    return "".join(f"{mark} {name}" + "\t" * (" " in name) + "\n" for mark, name in names)


def _quoted(path: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda found: f"\\{ord(found[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
