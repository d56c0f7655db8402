"""Masking a secret throughout its chat, once one message has shown that it is a secret."""

from __future__ import annotations

import json

from ...masking import KnownSecrets
from .. import chat_counts, chats, content, messages
from ..connection import Archive, number_list
from ..content import Content, Mask
from ..messages import MessageRow


class ChatSecrets:
    """The secrets of a chat, its parent and its subagents, which pass text to each other.

    To store anything through it, the caller holds the writer's lock and a transaction.
    """

    def __init__(self, archive: Archive, chat_id: str, redact: bool = True) -> None:
        relatives = """SELECT parent_id FROM mentions WHERE chat_id = ?1 AND parent_id IS NOT NULL
                       UNION SELECT chat_id FROM chats WHERE parent_id = ?1"""
        self._archive, self._chat_ids = archive, [chat_id, *archive.column(relatives, chat_id)]
        sql = f"""SELECT secret_hashes FROM messages INDEXED BY messages_with_secrets
                  WHERE chat IN {number_list(map(chats.number_of, self._chat_ids))} AND secret_hashes IS NOT NULL"""
        stored = archive.column(sql) if redact else []
        self._hashes = {secret_hash for hashes in stored for secret_hash in json.loads(hashes)}
        self._known = KnownSecrets(self._hashes)

    def mask_text(self, text: str) -> str:
        """A text without the secrets that are known so far. This stores nothing."""
        return self._known.mask(text)

    def masked(self, contents: list[Content]) -> list[Content]:
        """The contents without any secret of the chat. A secret that is new is also masked in the stored messages."""
        if new := {secret_hash for each in contents for secret_hash in each.secret_hash_list} - self._hashes:
            self._hashes |= new
            self._known = KnownSecrets(self._hashes)
            for chat_id in self._chat_ids:
                mask_stored(self._archive, chat_id, KnownSecrets(new).mask)
        return [content.with_texts_changed(each, self.mask_text) for each in contents] if self._hashes else contents


def mask_stored(archive: Archive, chat_id: str, mask: Mask) -> None:
    """Masks all that is stored of a chat. Where that changes anything, ``remask.finish`` has more to do."""
    number = chats.number_of(chat_id)
    rows = messages.load(archive, archive.column("SELECT id FROM messages WHERE chat = ?", number))
    changes = sum(save_masked(archive, old, content.with_texts_changed(old, mask)) for old in rows)
    for (title,) in archive.rows("SELECT DISTINCT name FROM mentions WHERE chat_id = ?", chat_id):
        sql = "UPDATE mentions SET name = ?1 WHERE chat_id = ?2 AND name = ?3 AND name != ?1"
        changes += archive.run(sql, mask(title), chat_id, title)
    if chat := chats.by_number(archive, number):
        todos = content.encode_todos(content.decode_todos(chat.todos), mask)
        labels = {"name": mask(chat.name), "subtitle": mask(chat.subtitle), "todos": todos}
        labels["branch"] = chat.branch and mask(chat.branch)
        changes += sum(getattr(chat, column) != text for column, text in labels.items())
        if changes:
            archive.update("chats", "number", number, **labels)
            chat_counts.recount(archive, number)
    if changes:
        archive.meta.chats_to_remask = json.dumps(sorted({chat_id, *json.loads(archive.meta.chats_to_remask)}))
        # A name that was made from the first prompt may end in the middle of the secret.
        archive.meta.needs_wipe = archive.meta.needs_attribution = True


def save_masked(archive: Archive, old: MessageRow, new: Content) -> bool:
    """Replaces a message's content, which is no news for the journal. Returns whether it differs."""
    if new != old:
        is_journaled = old.journaled == messages.checksum(old.text)
        messages.rewrite(archive, old.id, new, journaled=messages.checksum(new.text) if is_journaled else old.journaled)
    return new != old
