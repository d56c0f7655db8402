"""Cursor 3.26 and later: the order is in ``composerConvHeaders`` pages, and the document's own list is empty."""

from __future__ import annotations

from .. import values
from .bubble_rows import Order, StoredChat, listed_entries


def order(chat: StoredChat) -> Order | None:
    log = values.fields(chat.document.get("headerLog"))
    has_own_list = bool(values.items(chat.document.get("fullConversationHeadersOnly")))
    if (has_own_list and not (log and chat.pages)) or not (log or chat.pages):
        return None
    page_count, count = values.integer(log.get("chunkCount")), values.integer(log.get("count"))
    if not chat.pages and count != 0:
        return None
    # Pages past chunkCount, and entries past count, are left over from before a rewind.
    pages = chat.pages[: page_count if page_count is not None and page_count >= 0 else None]
    entries, whole = [], True
    for raw in pages:
        page = values.parse(raw)
        found = listed_entries(page)
        whole = whole and isinstance(page, list) and len(found) == len(page)
        entries += found
    if count is not None and count >= 0:
        return Order("paged", entries[:count], whole and len(entries) >= count)
    return Order("paged", entries, whole)
