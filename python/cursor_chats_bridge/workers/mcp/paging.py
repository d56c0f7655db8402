"""Fitting an answer into replies of bounded size, from which all of it can be had."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import BridgeError

MAX_REPLY = 20_000
# The rest is for notes, tokens and the other fields around the list.
ITEMS_BUDGET = MAX_REPLY - 6_000
_SMALL_FIELD = 250

Item = dict[str, Any]


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace").decode()


def size(value: object) -> int:
    """The length of a value as JSON, in UTF-16 units, as Claude Code counts."""
    return len(dumps(value).encode("utf-16-le")) // 2


def clip(text: str, limit: int) -> str:
    """The text, cut to a length as JSON, where one character can take six."""
    head = next(_slices(text, limit), "")
    return text if head == text else head + "..."


def to_token(state: dict[str, Any]) -> str:
    """A token that holds all that is needed to go on, and so outlives the server that issued it."""
    return base64.urlsafe_b64encode(zlib.compress(dumps(state).encode())).decode().rstrip("=")


def from_token(token: str, purpose: str) -> dict[str, Any]:
    try:
        packed = base64.urlsafe_b64decode(token.strip()[:4000] + "===")
        unpacker = zlib.decompressobj()
        state = json.loads(unpacker.decompress(packed, 20_000))
        if unpacker.eof and isinstance(state, dict) and state.get("for") == purpose:
            return state
    except (ValueError, zlib.error):
        pass
    raise BridgeError("BadToken", f"That is not a token for {purpose}. Copy it exactly, or call again without it.")


@dataclass(frozen=True)
class Page:
    items: list[Item]
    # The key and the part at which the next page starts, if there is one.
    resume: tuple[Any, int] | None
    remaining: int


def page(keys: Sequence[Hashable], render: Callable[[Any], Item | None], part: int, limit: int, room: int) -> Page:
    """Items from the start of ``keys``. One that is too large for any page is sent alone, in parts."""
    items: list[Item] = []
    used = 0
    for index, key in enumerate(keys):
        item = render(key) if len(items) < limit else {}
        if item is None:
            continue
        used += size(item) + 1
        if len(items) >= limit or (used > room and items):
            return Page(items, (key, 0), len(keys) - index)
        if used > room or part:
            parts = split(item, room)
            part = min(part, len(parts) - 1)
            if part + 1 < len(parts):
                return Page([parts[part]], (key, part + 1), len(keys) - index)
            rest = keys[index + 1 :]
            return Page([parts[part]], (rest[0], 0) if rest else None, len(rest))
        items.append(item)
    return Page(items, None, 0)


def split(item: Item, room: int) -> list[Item]:
    """An item in parts, each with its small fields. Joining a large field over the parts gives it whole."""
    small = {name: value for name, value in item.items() if size(value) <= _SMALL_FIELD}
    room -= size(small) + 60
    parts: list[Item] = [{}]
    for name, value in item.items():
        if name not in small:
            for piece in _slices(value, room) if isinstance(value, str) else _runs(value, room):
                if parts[-1] and (name in parts[-1] or size(parts[-1]) + size({name: piece}) > room):
                    parts.append({})
                parts[-1][name] = piece
    blank = {"text": ""} if "text" in item else {}
    return [{"part": f"{number}/{len(parts)}", **blank, **small, **large} for number, large in enumerate(parts, 1)]


def _slices(text: str, room: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        length = room
        while (excess := size(text[start : start + length]) - room) > 0 and length > 1:
            length = max(min(length, len(text) - start) * room // (room + excess) - 1, 1)
        yield text[start : start + length]
        start += length


def _runs(values: Any, room: int) -> Iterator[list[Any]]:
    run: list[Any] = []
    used = 2
    for value in values if isinstance(values, list) else [values]:
        value = value if size(value) < room - 10 else clip(dumps(value), room - 20)
        if run and used + size(value) + 1 > room:
            yield run
            run, used = [], 2
        run.append(value)
        used += size(value) + 1
    yield run
