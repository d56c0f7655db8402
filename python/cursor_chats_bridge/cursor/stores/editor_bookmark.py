"""Which chats of the global database have gained or lost rows since an earlier look.

A new row gets a rowid past the highest, but the highest is used again after a delete. So a bookmark holds the last few
rows, and is void once none of them is where it was. A row that is rewritten in place leaves no trace here.
"""

from __future__ import annotations

import json
import zlib
from dataclasses import dataclass, field

from ..database import Database
from ..formats import layout_prefixes
from . import editor_shape

_ROWS = "SELECT rowid, CAST(key AS TEXT) FROM cursorDiskKV"
_KEPT_ROWS = 64
# Past this, a survey of everything is no slower.
_MAX_NEW_ROWS = 20_000


@dataclass
class NewRows:
    # The ids of the new bubbles, for each chat that gained or lost a row of any kind.
    by_chat: dict[str, list[str]] = field(default_factory=dict)
    has_same_documents: bool = True


def make(database: Database) -> str:
    """A bookmark of the database as it is now."""
    # A long chat's pages may all be written anew for one message, and would take the whole bookmark with them.
    pages = [f"{prefix}:*" for prefix in layout_prefixes()]
    is_kept = " AND ".join("ifnull(CAST(key AS TEXT), '') NOT GLOB ?" for _ in pages)
    with database.snapshot():
        rows = database.rows(f"{_ROWS} WHERE {is_kept} ORDER BY rowid DESC LIMIT ?", *pages, _KEPT_ROWS)
        kept = [[rowid, _checksum(key), _chat_of(key)] for rowid, key in reversed(rows)]
        return json.dumps({"rows": kept, "documents": _count_documents(database), "shape": _shape(database)})


def rows_since(database: Database, bookmark: str) -> NewRows | None:
    """What has been added since the bookmark, or None if that cannot be told."""
    saved, new_rows = json.loads(bookmark), NewRows()
    kept = {(rowid, checksum): chat_id for rowid, checksum, chat_id in saved["rows"]}
    if not kept or saved["shape"] != _shape(database):
        return None
    rows = database.rows(f"{_ROWS} WHERE rowid >= ? ORDER BY rowid LIMIT ?", min(kept)[0], _MAX_NEW_ROWS)
    # With its oldest rows gone as well, the rowids below the bookmark may have been used again.
    if len(rows) == _MAX_NEW_ROWS or not rows or (rows[0][0], _checksum(rows[0][1])) not in kept:
        return None
    for rowid, key in rows:
        if kept.pop((rowid, _checksum(key)), None) is None and (chat_id := _chat_of(key)):
            prefix, _, *bubble_id = key.split(":", 2)
            new_rows.by_chat.setdefault(chat_id, []).extend(bubble_id if prefix == "bubbleId" else ())
    for chat_id in filter(None, kept.values()):
        new_rows.by_chat.setdefault(chat_id, [])
    new_rows.has_same_documents = saved["documents"] == _count_documents(database)
    return new_rows


def _chat_of(key: str | None) -> str:
    """The id of the chat to which a row belongs, or an empty string."""
    prefix, _, rest = (key or "").partition(":")
    return rest.partition(":")[0] if prefix in ("composerData", "bubbleId", *layout_prefixes()) else ""


def _checksum(key: str | None) -> int:
    return zlib.crc32((key or "").encode())


def _count_documents(database: Database) -> list[float]:
    """The number of documents, with the sum of their rowids. Both come from the index alone."""
    sql = "SELECT count(*), total(rowid) FROM cursorDiskKV WHERE key >= 'composerData:' AND key < 'composerData;'"
    return list(database.rows(sql)[0])


def _shape(database: Database) -> int:
    return _checksum(" ".join([*sorted(database.tables), *editor_shape.unknown_prefixes(database)]))
