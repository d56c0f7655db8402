"""Masking what is stored already: while masking was off, by weaker rules, or before a secret was known to be one.

The caller holds the writer's lock.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress

from ...masking import mask
from .. import content, messages
from ..connection import Archive
from ..content import Mask
from ..ingest import chat_secrets
from ..ingest.chat_secrets import ChatSecrets
from ..journal import journal_file
from ..journal.journal_file import Event, JournalInUse

_TEXT_FIELDS = ("text", "composer_name", "to_name", "to_subtitle")


def mask_everything(archive: Archive) -> None:
    """Masks the journals and the archive."""
    mask_journal(archive)
    with archive.transaction():
        for old in messages.load(archive, archive.column("SELECT id FROM messages")):
            if chat_secrets.save_masked(archive, old, content.masked(old)):
                archive.meta.needs_wipe = True
        for chat_id in archive.column("SELECT chat_id FROM chats UNION SELECT chat_id FROM mentions"):
            chat_secrets.mask_stored(archive, chat_id, _with_known_secrets(archive, chat_id))
    finish(archive)


def _with_known_secrets(archive: Archive, chat_id: str) -> Mask:
    secrets = ChatSecrets(archive, chat_id)
    return lambda text: secrets.mask_text(mask(text))


def mask_journal(archive: Archive) -> None:
    def masked(line: bytes, event: Event | None) -> bytes:
        return mask(line.decode("latin-1")).encode("latin-1") if event is None else _masked_line(line, event, mask)

    journal_file.rewrite(archive, masked)


def finish(archive: Archive) -> None:
    """Removes from the journals the secrets that were found after their lines had been written."""
    chat_ids = json.loads(archive.meta.chats_to_remask)
    masks: Mapping[str, Mask] = {chat_id: ChatSecrets(archive, chat_id).mask_text for chat_id in chat_ids}

    def masked(line: bytes, event: Event | None) -> bytes:
        mask_of_chat = event and masks.get(str(event.get("composer_id") or event.get("to_composer_id")))
        return _masked_line(line, event, mask_of_chat) if event and mask_of_chat else line

    # On Windows a reader keeps the file from being replaced. That must not stop archiving: the next sync tries again.
    with suppress(JournalInUse):
        if masks:
            journal_file.rewrite(archive, masked)
            archive.meta.chats_to_remask = "[]"


def _masked_line(line: bytes, event: Event, mask_text: Mask) -> bytes:
    clean = event | {name: mask_text(event[name]) for name in _TEXT_FIELDS if isinstance(event.get(name), str)}
    return line if clean == event else journal_file.encode(clean)
