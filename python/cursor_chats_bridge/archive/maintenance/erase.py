"""Removing whole chats from every one of our files. The caller holds the writer's lock."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence

from ...errors import BridgeError
from ...home import names
from .. import forks, messages, second_copy, tombstones
from ..chats import ChatRow
from ..connection import Archive
from ..journal import journal_file
from ..journal.journal_file import Event
from ..search import search_index
from . import recovery

_CHAT_FIELDS = ("composer_id", "from_composer_id", "to_composer_id")


def erase_chats(archive: Archive, chosen: Sequence[ChatRow], now: int) -> None:
    """Erases chats, from the journal first: if this is cut short, they can still be named for another try."""
    ids = {chat.chat_id for chat in chosen}

    def keep(line: bytes, event: Event | None) -> bytes:
        if event is None:
            return b"" if any(json.dumps(chat_id).encode() in line for chat_id in ids) else line
        return b"" if any(str(event.get(name)) in ids for name in _CHAT_FIELDS) else line

    remove_long_prompts(archive)
    journal_file.rewrite(archive, keep)
    with archive.transaction():
        for chat in chosen:
            tombstones.leave(archive, chat, now)
            messages.delete(archive, "chat = ?", chat.number)
            archive.run("DELETE FROM chats WHERE number = ?", chat.number)
            archive.run("DELETE FROM active WHERE chat_id = ?", chat.chat_id)
            archive.run("UPDATE mentions SET name = '' WHERE chat_id = ?", chat.chat_id)
        for family in {chat.family for chat in chosen}:
            # A fork now owns what it had inherited.
            sql = """UPDATE messages SET inherited = 0, pending_since = NULL
                     WHERE inherited AND chat IN (SELECT number FROM chats WHERE family = ?)"""
            archive.run(sql, family)
            forks.mark_inherited(archive, family)
        archive.meta.needs_wipe = True
    second_copy.update(archive)


def remove_long_prompts(archive: Archive) -> None:
    """Deletes the files that Send-CursorPrompt left for Cursor, since they can quote any chat."""
    shutil.rmtree(archive.home / names.LONG_PROMPTS, ignore_errors=True)


def wipe_free_space(archive: Archive) -> None:
    """Rewrites the archive after text was removed from it, since that lingers in the index, free pages and the WAL."""
    if archive.meta.needs_wipe:
        recovery.remove_drafts(archive.home)
        for draft in archive.home.glob(f"{names.SNAPSHOT}*.tmp"):
            draft.unlink()
        second_copy.update(archive)
        search_index.purge(archive)
        archive.run("VACUUM")
        if archive.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            message = (
                "A running query keeps erased text in the archive's WAL. Run Sync-CursorJournal once it has ended."
            )
            raise BridgeError("WipeIncomplete", message, "ResourceBusy")
        archive.meta.needs_wipe = False
