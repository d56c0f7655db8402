"""The tags that Cursor wraps around a prompt before the model sees it."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import BridgeError
from ..text import when
from . import values

_OPENING = re.compile(r"\s*(?:\[Image\]\s*)*<([a-z_]{1,60})(?: [^<>]{0,500})?>")
_NOTIFICATIONS = ("system_notification", "task_notification", "agent_notification")
_CONTEXT = ("timestamp", "user_info", "system_reminder", "image_files", "attached_files", "rules", "git_status")


class Unwrapped(NamedTuple):
    text: str
    time: int | None
    is_notice: bool


def unwrap(source: str) -> Unwrapped:
    """Removes only the outer envelope, so tags that the user typed survive. Pure context gives no text."""
    position, time, notices, is_context = 0, None, list[str](), False
    while opening := _OPENING.match(source, position):
        name, closing = opening[1], f"</{opening[1]}>"
        if name == "user_query":
            end = source.rfind(closing)
            typed = source[opening.end() : end if end >= opening.end() else None].strip()
            return Unwrapped("\n".join([*notices, typed]), time, bool(notices))
        end = source.find(closing, opening.end())
        if end < 0:
            break
        if name == "timestamp":
            time = time or _stamp(source[opening.end() : end])
        elif name in _NOTIFICATIONS:
            notices.append(source[opening.end() : end].strip())
        is_context = is_context or name in _CONTEXT
        position = end + len(closing)
    if notices:
        return Unwrapped("\n".join(notices), time, True)
    return Unwrapped((source[position:] if is_context else source).strip(), time, False)


def _stamp(text: str) -> int | None:
    """As in "Monday, Jun 1, 2026, 3:30 PM (UTC+2)"."""
    try:
        # Said in 1970, a relative or clock-only time falls outside the range that counts as a time.
        return values.instant(max(when.parse(re.sub(r"[()]", "", text), 3 * when.DAY), 10**11))
    except BridgeError:
        return None
