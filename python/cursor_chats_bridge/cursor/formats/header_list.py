"""Mid 2025 to Cursor 3.25: the document lists the order, and each bubble has a row."""

from __future__ import annotations

from .. import values
from .bubble_rows import Layout, Order, StoredChat, entries_from, listed_entries


def order(chat: StoredChat) -> Order | None:
    headers = values.items(chat.document.get("fullConversationHeadersOnly"))
    entries = listed_entries(headers)
    return Order("header list", entries, whole=len(entries) == len(headers)) if entries else None


def _tail(chat: StoredChat, first_id: str) -> Order | None:
    entries = entries_from(values.items(chat.document.get("fullConversationHeadersOnly")), first_id)
    # With rows of a newer layout beside it, the document's own list may be out of date.
    return Order("header list", entries) if entries and not any(chat.layout_rows.values()) else None


LAYOUT = Layout(order, tail=_tail)
