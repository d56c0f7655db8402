"""Cursor 3.26 and later: the order is in ``composerConvHeaders`` pages, and the document's own list is empty."""

from __future__ import annotations

from typing import Any

from .. import values
from .bubble_rows import Layout, Order, StoredChat, entries_from, listed_entries

_PAGES = "composerConvHeaders"


def order(chat: StoredChat) -> Order | None:
    log, stored = values.fields(chat.document.get("headerLog")), chat.layout_rows[_PAGES]
    has_own_list = bool(values.items(chat.document.get("fullConversationHeadersOnly")))
    if (has_own_list and not (log and stored)) or not (log or stored):
        return None
    page_count, count = values.integer(log.get("chunkCount")), values.integer(log.get("count"))
    if not stored and count != 0:
        return None
    # Pages past chunkCount, and entries past count, are left over from before a rewind.
    pages = stored[: page_count if page_count is not None and page_count >= 0 else None]
    entries, whole = [], True
    for raw in pages:
        page = values.parse(raw)
        on_page = listed_entries(page)
        whole = whole and isinstance(page, list) and len(on_page) == len(page)
        entries += on_page
    if count is not None and count >= 0:
        return Order("paged", entries[:count], whole and len(entries) >= count)
    return Order("paged", entries, whole)


def _tail(chat: StoredChat, first_id: str) -> Order | None:
    log, headers = values.fields(chat.document.get("headerLog")), list[Any]()
    size, page_count = values.integer(log.get("chunkSize")) or 0, values.integer(log.get("chunkCount")) or 0
    for number, raw in reversed(list(enumerate(chat.layout_rows[_PAGES][:page_count]))):
        headers = values.items(values.parse(raw)) + headers
        # Unless the count adds up with full pages before this one, only the whole order says where the chat ends.
        if number * size + len(headers) != _claimed_count(chat):
            return None
        if entries := entries_from(headers, first_id):
            return Order("paged", entries)
    return None


def _claimed_count(chat: StoredChat) -> int:
    return values.integer(values.fields(chat.document.get("headerLog")).get("count")) or 0


def _missing_key(chat: StoredChat) -> str | None:
    return f"{chat.id}:000000" if _claimed_count(chat) and not chat.layout_rows[_PAGES] else None


LAYOUT = Layout(order, (_PAGES,), _claimed_count, _missing_key, _tail)
