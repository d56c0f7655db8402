"""Mid 2025 to Cursor 3.25: the document lists the order, and each bubble has a row."""

from __future__ import annotations

from .. import values
from .bubble_rows import Layout, Order, StoredChat, listed_entries


def order(chat: StoredChat) -> Order | None:
    headers = values.items(chat.document.get("fullConversationHeadersOnly"))
    entries = listed_entries(headers)
    return Order("header list", entries, whole=len(entries) == len(headers)) if entries else None


LAYOUT = Layout(order)
