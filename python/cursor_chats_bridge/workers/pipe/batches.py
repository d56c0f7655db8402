"""Results in the form that PowerShell turns into objects fastest: many to a line, with the fix-ups named once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import is_dataclass
from datetime import datetime, timezone
from typing import Any

# ConvertFrom-Json would make a DateTime of such text.
_DATE_LIKE = re.compile(r"\d{4}-\d\d-\d\dT|/Date\(")


def weight(item: object) -> int:
    return sum([len(value) for value in vars(item).values() if type(value) is str])


def encode(items: Sequence[Any]) -> dict[str, Any]:
    """Takes dataclasses of one type. ``chat_id`` becomes ``ChatId``. PowerShell looks for ``type`` as the first key."""
    batch: dict[str, Any] = {"type": type(items[0]).__name__ if items else "", "times": [], "guarded": [], "nested": []}
    names = [field.title().replace("_", "") for field in vars(items[0])] if items else []
    columns = []
    for name, column in zip(names, zip(*(vars(item).values() for item in items), strict=True), strict=True):
        fix_up, encoded = _encode_column(column)
        if fix_up:
            batch[fix_up].append(name)
        columns.append(encoded)
    return batch | {"items": [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]}


def _encode_column(column: Sequence[Any]) -> tuple[str | None, Sequence[Any]]:
    leaves = list(filter(None, column))
    if leaves and isinstance(leaves[0], list | tuple):
        leaves = [leaf for value in leaves for leaf in value]
    sample = leaves[0] if leaves else None
    if isinstance(sample, datetime):
        return "times", [value and value.astimezone(timezone.utc).isoformat("T", "milliseconds") for value in column]
    if is_dataclass(sample):
        return "nested", [encode(value) for value in column]
    if isinstance(sample, str) and any(map(_DATE_LIKE.match, leaves)):
        return "guarded", [_guard(value) for value in column]
    return None, column


def _guard(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_guard(item) for item in value]
    return None if value is None else "~" + value
