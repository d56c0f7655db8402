"""Secrets in the cells of a table, as Markdown and database clients draw it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .values import Span, is_mixed, is_placeholder, looks_random, regex

# The end of a cell that holds nothing but the name of a secret.
TELLING_CELL = r"""(?:password|pwd|secret|token|key(?:(?<=api.key)|(?<=apikey)|(?<=(?:secret|access).key)))
    (?=[*`\ ]{0,200}(?:\||\r?$))"""
_LONGEST_ROW = 2000
_RULER = r"[-+|:\ ]{3,}\r?\n"
_CELL = r"[*`\ ]*([^\s|*`]+)[*`\ ]*(?:\||\r?$)"
# The rest of the headings, a ruler, and the rows up to the next ruler.
_ROWS_BELOW = rf"""[^\n]{{0,{_LONGEST_ROW}}}\n{_RULER}(?P<rows>(?:(?!{_RULER})[^\n|]*\|[^\n]*\n?)+)"""


def secret_cells(match: re.Match[str], text: str) -> Iterator[Span]:
    """The cells below a telling cell that is a column's heading, or else the cell to its right."""
    *lines, lead = text[max(match.start() - _LONGEST_ROW, 0) : match.end()].rsplit("\n", 1)
    *earlier, name = lead.split("|")
    if (not lines and match.start() > _LONGEST_ROW) or not regex(r"[*`\ ]*(?:\w+[\ .-]){0,2}\w+").fullmatch(name):
        return
    if table := regex(_ROWS_BELOW).match(text, match.end()):
        cells = [*regex(rf"^(?:[^|\n]*\|){{{len(earlier)}}}{_CELL}").finditer(text, *table.span("rows"))]
    else:
        cells = [cell] if (cell := regex(r"[*`\ ]*\|" + _CELL).match(text, match.end())) else []
    for cell in cells:
        is_generated = len(cell[1]) >= 16 and looks_random(cell[1]) and not is_placeholder(cell[1])
        if is_generated or (match[0].startswith("p") and is_mixed(cell[1])):
            yield cell.span(1)
