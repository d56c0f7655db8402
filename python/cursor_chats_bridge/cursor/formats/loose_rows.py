"""The last resort: bubble rows that nothing lists, in order of time. This revives abandoned branches."""

from __future__ import annotations

from .. import bubbles, values
from .bubble_rows import Entry, Layout, Order, StoredChat


def order(chat: StoredChat) -> Order | None:
    if not chat.row_ids or not chat.database:
        return None
    prefix = f"bubbleId:{chat.id}"
    sql = "SELECT key FROM cursorDiskKV WHERE key >= ? AND key < ? ORDER BY rowid"
    row_ids = [key[len(prefix) + 1 :] for (key,) in chat.database.rows(sql, prefix + ":", prefix + ";")]
    timed, time = [], 0
    for row_id, raw in zip(row_ids, chat.rows(row_ids), strict=True):
        time = bubbles.time_of(values.fields(values.parse(raw))) or time
        timed.append((time, row_id))
    timed.sort(key=lambda pair: pair[0])
    return Order("loose rows", [Entry(row_id) for _, row_id in timed], whole=False)


LAYOUT = Layout(order)
