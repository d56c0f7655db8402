"""Which edits wrote the lines of a text."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...archive.messages import MessageRow
from ...text import patches
from ...text.line_matching import bare_lines, matching_lines
from ...text.line_origins import has_words, origins, unformatted
from ..context import QueryContext
from . import snapshots

_BY_TEXT = "Cursor has no snapshots of an edit, so its recorded hunks were matched by their text. That can be wrong."

# For each line that is still looked for, the lines that it comes from in one version of the file.
_Places = dict[int, set[int]]


def authors(
    context: QueryContext, edits: Sequence[MessageRow], lines: list[str], wanted: Collection[int]
) -> dict[int, MessageRow]:
    """The edit that wrote each of these lines, by position. A line that no edit wrote is left out.

    Each line is followed back through the edits, the newest first, until one has it after and not before.
    """
    written_by: dict[int, MessageRow] = {}
    places: _Places = {number: {number} for number in wanted}
    for edit in reversed(edits):
        if not places:
            break
        before, after = _sides(context, edit)
        if before is None or after is None:
            if edit.action == "delete" and edit.state == "current":
                break
            added = _added_by_hunks(edit, lines)
            if own := [number for number, place in places.items() if place & added]:
                written_by |= dict.fromkeys(own, edit)
                context.warn("MatchedByText", _BY_TEXT)
        elif before != lines:  # Otherwise the edit was undone.
            in_after = _followed(places, lines, after)
            in_before = _followed(in_after, after, before)
            written_by |= dict.fromkeys(in_after.keys() - in_before.keys(), edit)
            # The files of a rewound edit may have been put back, so what it lacks proves nothing.
            if edit.state == "current":
                places, lines = in_before, before
        places = {number: place for number, place in places.items() if number not in written_by}
    return written_by


def contributors(context: QueryContext, edits: Sequence[MessageRow], old: list[str], new: list[str]) -> set[int]:
    """The ids of the edits that wrote or removed the lines in which two texts differ."""
    changes = patches.replacements(old, new)
    writers = authors(context, edits, new, [number for change in changes for number in change.new]).values()
    removers = _removers(context, edits, old, [number for change in changes for number in change.old])
    return {edit.id for edit in (*writers, *removers)}


def _removers(
    context: QueryContext, edits: Sequence[MessageRow], old: list[str], gone: Collection[int]
) -> list[MessageRow]:
    """The edits that removed these lines of an earlier text."""
    removers, left = [], {number for number in gone if has_words(old[number])}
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
            left -= dict(matching_lines(old, after)).keys()
            taken = left & dict(matching_lines(old, before)).keys()
        removers += [edit] if taken else []
        left -= taken
    return removers


def _sides(context: QueryContext, edit: MessageRow) -> list[list[str] | None]:
    texts = (snapshots.text_of(context, edit, version) for version in (edit.before_version, edit.after_version))
    return [None if text is None else bare_lines(text) for text in texts]


def _followed(places: _Places, lines: list[str], earlier: list[str]) -> _Places:
    """The places in an earlier text, for the lines of which no part is new."""
    if lines == earlier:
        return places
    sources = origins(lines, earlier)
    return {
        number: {source for position in place for source in sources[position]}
        for number, place in places.items()
        if place <= sources.keys()
    }


def _added_by_hunks(edit: MessageRow, lines: list[str]) -> set[int]:
    """The lines that the edit's recorded diff adds. A short or repeated line counts only beside another that fits."""
    recorded = [line for line in bare_lines(edit.output or "") if line.startswith(("+", " ")) and line[:4] != "+++ "]
    if edit.lines_added is None:
        return set()
    texts = unformatted(lines)
    places = dict(matching_lines(unformatted([line[1:] for line in recorded]), texts))
    return {
        place
        for number, place in places.items()
        if recorded[number].startswith("+")
        and (
            any(places.get(number + step) == place + step and texts[place + step] for step in (-1, 1))
            or (has_words(texts[place]) and texts.count(texts[place]) == 1)
        )
    }
