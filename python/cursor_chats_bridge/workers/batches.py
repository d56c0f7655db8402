"""Results in the form that PowerShell turns into objects fastest: many to a line, with the fix-ups named once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any

# ConvertFrom-Json would make a DateTime of such text.
_DATE_LIKE = re.compile(r"\d{4}-\d\d-\d\dT|/Date\(")


def weight(item: object) -> int:
    return sum(len(value) for value in vars(item).values() if isinstance(value, str))


def encode(items: Sequence[Any]) -> dict[str, Any]:
    """Takes dataclasses of one type. ``chat_id`` becomes ``ChatId``."""
    batch: dict[str, Any] = {"type": type(items[0]).__name__ if items else "", "times": [], "guarded": [], "nested": []}
    columns = {}
    for field in vars(items[0]) if items else ():
        name, column = field.title().replace("_", ""), [getattr(item, field) for item in items]
        leaves = [leaf for value in column for leaf in (value if isinstance(value, list) else [value])]
        sample = next((leaf for leaf in leaves if leaf is not None), None)
        if isinstance(sample, datetime):
            batch["times"].append(name)
            column = [value and round(value.timestamp() * 1000) for value in column]
        elif is_dataclass(sample):
            batch["nested"].append(name)
            column = [encode(value) for value in column]
        elif isinstance(sample, str) and any(leaf and _DATE_LIKE.match(leaf) for leaf in leaves):
            batch["guarded"].append(name)
            column = [_guard(value) for value in column]
        columns[name] = column
    return batch | {"items": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]}


def _guard(value: Any) -> Any:
    return [_guard(item) for item in value] if isinstance(value, list) else None if value is None else "~" + value
