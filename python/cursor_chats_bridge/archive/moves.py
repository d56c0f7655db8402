"""Stored file paths under the user's path map. Each keeps what Cursor recorded, so any mapping can be taken back."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import lru_cache

from ..text.path_map import PathMap
from .connection import Archive
from .content import C

_KEY = "path_map"
_UNDO = "UPDATE messages SET path = recorded_path, recorded_path = NULL WHERE recorded_path IS NOT NULL"


def path_map(archive: Archive) -> PathMap:
    """The map that the stored paths follow."""
    return _parsed(archive.meta.get(_KEY, "{}"))


@lru_cache(maxsize=2)
def _parsed(stored: str) -> PathMap:
    return PathMap(json.loads(stored))


def moved(content: C, moves: PathMap) -> C:
    """Content as Cursor recorded it, with its path where the file is now."""
    if content.path and (path := moves.follow(content.path)) != content.path:
        return replace(content, path=path, recorded_path=content.path)
    return content


def undo_for_chat(archive: Archive, chat: int) -> None:
    """Gives a chat's paths back the form that Cursor recorded."""
    archive.run(f"{_UNDO} AND chat = ?", chat)


def apply(archive: Archive, moves: PathMap) -> None:
    """Makes every stored path follow this map instead of the earlier one. The caller holds a transaction."""
    archive.db.create_function("follow", 1, lru_cache(maxsize=4096)(moves.follow))
    archive.run(_UNDO)
    archive.run("UPDATE messages SET path = follow(path), recorded_path = path WHERE path != follow(ifnull(path, ''))")
    archive.meta.set(_KEY, moves.to_json())
