"""Agent transcripts with one JSON message a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from .. import values
from ..model_messages import Skipped


def items(lines: Iterable[str | None]) -> Iterator[Any]:
    """Each line, parsed. None among the lines stands for one past the size limit."""
    for line in lines:
        if line is None:
            yield Skipped("oversized")
        elif not line.isspace():
            item = values.parse(line.removeprefix("\ufeff"))
            # A last line that has no end yet and is no JSON yet is still being written.
            if item is not None or line.endswith("\n") or not line.startswith("{"):
                yield item
