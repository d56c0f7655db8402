"""A count of the names in Cursor's files that no reader knows, for Test-CursorSchema."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from typing import Literal

Category = Literal["tool", "tool status", "chat status", "turn status", "line type", "block type"]

# A word or a small number. More than three digits suggest an id.
_PLAIN_NAME = re.compile(r"(?!(?:\D*\d){4})[A-Za-z0-9_-]{1,48}")


class UnknownNames(Counter[tuple[Category, str]]):
    def add(self, category: Category, name: object) -> None:
        """Counts a name. One that is not a plain word might be chat text, a path or an id, and so is not kept."""
        shown = str(name) if isinstance(name, str | int) else ""
        self[category, shown if _PLAIN_NAME.fullmatch(shown) else "<other>"] += 1

    def check(self, category: Category, name: object, known: Container[str]) -> None:
        """Counts the name unless it is absent or known."""
        if name and not (isinstance(name, str) and name in known):
            self.add(category, name)
