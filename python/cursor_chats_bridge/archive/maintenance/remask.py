"""Masking what is stored already: while masking was off, by weaker rules, or by the earlier scripts."""

from __future__ import annotations

from ...masking import mask
from .. import chat_counts, chats, content, messages
from ..connection import Archive
from ..journal import journal_file
from ..journal.journal_file import Event

_TEXT_FIELDS = ("text", "composer_name", "to_name", "to_subtitle")


def mask_journal(archive: Archive) -> None:
    def masked(line: bytes, event: Event | None) -> bytes:
        if event is None:
            return mask(line.decode("latin-1")).encode("latin-1")
        clean = event | {name: mask(event[name]) for name in _TEXT_FIELDS if isinstance(event.get(name), str)}
        return line if clean == event else journal_file.encode(clean)

    journal_file.rewrite(archive, masked)


def mask_everything(archive: Archive) -> None:
    """Masks the journals and the archive. The caller holds the writer's lock."""
    mask_journal(archive)
    with archive.transaction():
        for old in messages.load(archive, archive.column("SELECT id FROM messages")):
            if (new := content.masked(old)) != old:
                is_journaled = old.journaled == messages.checksum(old.text)
                journaled = messages.checksum(new.text) if is_journaled else old.journaled
                messages.rewrite(archive, old.id, new, journaled=journaled)
        for chat in chats.select(archive, chats.ChatFilter(with_excluded=True)):
            todos = content.encode_todos(content.decode_todos(chat.todos), mask)
            branch = chat.branch and mask(chat.branch)
            archive.update("chats", "number", chat.number, subtitle=mask(chat.subtitle), todos=todos, branch=branch)
            chat_counts.recount(archive, chat.number)
            archive.meta.needs_wipe = True
        for row_id, name in archive.rows("SELECT rowid, name FROM mentions"):
            archive.update("mentions", "rowid", row_id, name=mask(name))
        archive.meta.needs_attribution = True
