"""The text that the agent got from a call that read a file."""

from __future__ import annotations

import re

from ..model import FileRead
from . import tool_names, values
from .stored_calls import StoredCall

_OMISSION = re.compile(r"^\.\.\. \d+ lines? not shown \.\.\.$\n?", re.MULTILINE)
_START_FIELDS = ("offset", "startLineOneIndexed", "start_line_one_indexed")
_LIMIT_FIELDS = ("limit", "endLineOneIndexedInclusive", "end_line_one_indexed_inclusive")


def of_call(call: StoredCall) -> FileRead | None:
    """The text that a call read. None if the call read no file, failed, or has no recorded text."""
    if not tool_names.reads_a_file(call.name) or call.status != "completed":
        return None
    start, limit = (_first_number(call, names) for names in (_START_FIELDS, _LIMIT_FIELDS))
    # In a model message the result is text, even where the file happens to be JSON.
    facts = call.outcome if call.details is None else call.details
    text, is_cut = facts.get("contents", facts.get("content")), 0
    if not isinstance(text, str):
        if call.details is None or not isinstance(call.result, str):
            return None
        text, is_cut = _OMISSION.subn("", "" if facts.get("isEmpty") is True else call.result)
    text = _without_line_numbers(values.text(text), max(start or 1, 1))
    size = values.integer(facts.get("numCharactersInRequestedRange")) or 0
    is_cut = is_cut or facts.get("exceededLimit") is True or size > len(text.encode("utf-16-le")) // 2
    total = values.integer(facts.get("totalLinesInFile", facts.get("totalLines")))
    has_every_line = limit is None if total is None else text.count("\n") + 1 >= total <= (limit or total)
    return FileRead(text, has_every_line and start in (None, 0, 1) and not is_cut)


def _first_number(call: StoredCall, names: tuple[str, ...]) -> int | None:
    return next(filter(None, (values.integer(call.arguments.get(name)) for name in names)), None)


def _without_line_numbers(text: str, first: int) -> str:
    """The text without ``     7|`` or ``L7:``. A number is removed only if it is that line's own."""
    lines = text.split("\n")
    form = "L{}:" if text.startswith(f"L{first}:") else "{:>6}|"
    return "\n".join(line.removeprefix(form.format(number)) for number, line in enumerate(lines, first))
