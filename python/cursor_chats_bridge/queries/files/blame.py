"""Which edits wrote the lines of a text."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ...archive.messages import MessageRow
from ...text.line_matching import bare_lines, matching_lines
from ..context import QueryContext
from . import snapshots

_BY_TEXT = "Cursor has no snapshots of an edit, so its recorded hunks were matched by their text. That can be wrong."


def authors(
    context: QueryContext, edits: Sequence[MessageRow], lines: list[str], wanted: Collection[int]
) -> dict[int, MessageRow]:
    """The edit that wrote each of these lines, by position. A line that no edit wrote is left out.

    Each line is followed back through the edits, the newest first, until one has it after and not before.
    """
    found: dict[int, MessageRow] = {}
    # Where each line that is still looked for stands in ``lines``, which goes back in time with the walk.
    places = {number: number for number in wanted}
    for edit in reversed(edits):
        if not places:
            break
        before, after = _sides(context, edit)
        if before is None or after is None:
            if edit.action == "delete" and edit.state == "current":
                break
            added = _added_by_hunks(edit, lines)
            found |= {number: edit for number, place in places.items() if place in added}
            places = {number: place for number, place in places.items() if place not in added}
            if edit in found.values():
                context.warn("MatchedByText", _BY_TEXT)
        elif before != lines:  # Otherwise the edit was undone.
            in_after, in_before = _positions(_unformatted(lines), _unformatted(after)), _positions(after, before)
            kept = {number: in_after[place] for number, place in places.items() if place in in_after}
            found |= {number: edit for number, place in kept.items() if place not in in_before}
            if edit.state == "current":
                places = {number: in_before[place] for number, place in kept.items() if place in in_before}
                lines = before
            else:  # Its files may have been put back, so what it lacks proves nothing.
                places = {number: place for number, place in places.items() if number not in found}
    return found


def removers(
    context: QueryContext, edits: Sequence[MessageRow], old: list[str], gone: Collection[int]
) -> list[MessageRow]:
    """The edits that removed these lines of an earlier text."""
    found, left = [], {number for number in gone if _is_telling(old[number])}
    for edit in reversed(edits):
        if not left:
            break
        before, after = _sides(context, edit)
        if before is None or after is None:
            removed = {line[1:] for line in bare_lines(edit.output or "") if line.startswith("-")}
            taken = {number for number in left if old[number] in removed}
            if taken:
                context.warn("MatchedByText", _BY_TEXT)
        else:
            left -= _positions(old, after).keys()
            taken = left & _positions(old, before).keys()
        found += [edit] if taken else []
        left -= taken
    return found


def _sides(context: QueryContext, edit: MessageRow) -> list[list[str] | None]:
    texts = (snapshots.text_of(context, edit, version) for version in (edit.before_version, edit.after_version))
    return [None if text is None else bare_lines(text) for text in texts]


def _positions(lines: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    return dict(matching_lines(lines, other))


def _unformatted(lines: list[str]) -> list[str]:
    """The lines without what a formatter changes: spaces, the kind of quotes, and a last comma or semicolon."""
    return ["".join(line.split()).replace("'", '"').rstrip(",;") for line in lines]


def _added_by_hunks(edit: MessageRow, lines: list[str]) -> set[int]:
    """The lines that the edit's recorded diff adds. A short or repeated line counts only beside another that fits."""
    recorded = [line for line in bare_lines(edit.output or "") if line.startswith(("+", " ")) and line[:4] != "+++ "]
    if edit.lines_added is None:
        return set()
    texts = _unformatted(lines)
    places = _positions(_unformatted([line[1:] for line in recorded]), texts)
    return {
        place
        for number, place in places.items()
        if recorded[number].startswith("+")
        and (
            any(places.get(number + step) == place + step and texts[place + step] for step in (-1, 1))
            or (_is_telling(texts[place]) and texts.count(texts[place]) == 1)
        )
    }


def _is_telling(line: str) -> bool:
    """Whether a line is more than a bracket or a blank, which could be anyone's."""
    return bool(re.search(r"\w", line))
