"""Taking values from JSON in which any field may hold anything."""

from __future__ import annotations

import json
import re
import zlib
from datetime import datetime, timezone
from typing import Any

from ..text.strings import well_formed

Fields = dict[str, Any]

MAX_ID_LENGTH = 500
# A number outside 2001 to 2099 is an uptime, a duration or damage.
_EARLIEST, _LATEST = 10**12, 4_102_444_800_000
_decode = json.JSONDecoder().decode


def parse(raw: bytes | str | None) -> Any:
    """The JSON value, or None if there is none to be had."""
    if not raw:
        return None
    try:
        return _decode(raw.decode("utf-8", "replace").removeprefix("\ufeff") if isinstance(raw, bytes) else raw)
    except (ValueError, RecursionError):
        return None


def dump(value: Any) -> str:
    try:
        return well_formed(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        return ""


def digest(raw: bytes) -> int:
    return (len(raw) % 2**30) << 32 | zlib.crc32(raw)


def fields(value: Any) -> Fields:
    """An object, also one that is stored as a JSON string."""
    if isinstance(value, str):
        value = parse(value)
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Fields]:
    return [item for item in items(value) if isinstance(item, dict)]


def text(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def first_text(source: Fields, *names: str) -> str:
    for name in names:
        value = source.get(name)
        if value and isinstance(value, str):
            return well_formed(value)
    return ""


def identifier(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) and len(value) <= MAX_ID_LENGTH else ""


def identifiers(value: Any) -> list[str]:
    return [name for item in items(value) if (name := identifier(item))]


def integer(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}", value):
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and -1e15 < value < 1e15:
        return int(value)
    return None


def model_name(value: Any) -> str | None:
    """A model's name. Cursor stores its Auto choice as ``default``."""
    name = identifier(value)
    return "auto" if name == "default" else name or None


def instant(*candidates: Any) -> int | None:
    """The first candidate that is a time: ISO 8601, or epoch milliseconds or seconds."""
    for value in candidates:
        if value is None:
            continue
        number = _iso(value) if isinstance(value, str) and "-" in value else integer(value)
        if number and _EARLIEST <= (number := number if number >= _EARLIEST else number * 1000) < _LATEST:
            return number
    return None


def latest(*candidates: Any) -> int | None:
    return max(filter(None, map(instant, candidates)), default=None)


def _iso(value: str) -> int | None:
    try:
        moment = datetime.fromisoformat(value.replace("Z", "+00:00"))
        return round((moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp() * 1000)
    except (ValueError, OverflowError):
        return None
