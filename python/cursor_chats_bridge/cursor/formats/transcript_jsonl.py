"""Agent transcripts with one JSON message a line."""

from __future__ import annotations

from collections.abc import Iterable

from .. import values
from ..model_messages import Conversation


def read(chat_id: str, lines: Iterable[str]) -> Conversation:
    conversation = Conversation(chat_id)
    for line in lines:
        item = values.parse(line.removeprefix("\ufeff"))
        # A last line that has no end yet and is no JSON yet is still being written.
        being_written = item is None and not line.endswith("\n") and line.startswith("{")
        # Cursor adds kinds of line freely; only one that carries a message can be misread.
        is_event = isinstance(item, dict) and not item.keys() & {"role", "message", "content", "text"}
        if line.strip() and not being_written and not (is_event and item.get("type") not in (None, "turn_ended")):
            conversation.add(item)
    return conversation
