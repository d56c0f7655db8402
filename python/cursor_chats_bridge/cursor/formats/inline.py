"""Late 2024 to spring 2025: the bubbles are inside the document."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .. import values
from ..values import Fields
from .bubble_rows import Entry, Layout, Order, StoredChat


def order(chat: StoredChat) -> Order | None:
    conversation = values.items(chat.document.get("conversation"))
    return Order("inline", entries(chat.id, conversation, _tool_calls(chat.document))) if conversation else None


def entries(chat_id: str, conversation: list[Any], calls: Fields) -> list[Entry]:
    listed = []
    repeats: Counter[str] = Counter()
    for bubble in conversation:
        given = bubble if isinstance(bubble, dict) else {}
        bubble_id = values.identifier(given.get("bubbleId") or given.get("id"))
        if bubble_id in calls and not given.get("toolFormerData"):
            bubble = given | {"toolFormerData": calls[bubble_id]}
        # The oldest bubbles have no id. Their text, unlike their position, stays with them.
        content = f"{chat_id} {values.first_text(given, 'text', 'rawText', 'initText')}"
        bubble_id = bubble_id or f"{values.digest(content.encode()):x}"
        repeats[bubble_id] += 1
        suffix = f"-{repeats[bubble_id]}" if repeats[bubble_id] > 1 else ""
        repeats[bubble_id + suffix] += bool(suffix)
        listed.append(Entry(bubble_id + suffix, body=bubble))
    return listed


def _tool_calls(document: Fields) -> Fields:
    for capability in values.objects(document.get("capabilities")):
        if capability.get("type") == 15:
            return values.fields(values.fields(capability.get("data")).get("bubbleDataMap"))
    return {}


LAYOUT = Layout(order)
