"""The whole text of files, read from Cursor when it is asked for. The archive holds only hashes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from ... import masking
from ...archive import sync_state
from ...archive.ingest.chat_secrets import ChatSecrets
from ...archive.messages import MessageRow
from ...cursor import locate
from ...cursor.stores import Store
from ...errors import UnreadableStore, reason
from ...model import EMPTY_VERSION, FileRead
from ..context import QueryContext

T = TypeVar("T")


def text_of(context: QueryContext, edit: MessageRow, version: str | None) -> str | None:
    """The text of one of an edit's two versions, checked against its hash. None if Cursor no longer has it."""
    if version is None or version == EMPTY_VERSION:
        return "" if version else None
    answers = _ask(context, edit, lambda store, chat_id: store.file_versions(chat_id, [version]).get(version))
    return next(answers, None)


def text_read(context: QueryContext, read: MessageRow) -> FileRead | None:
    """What the agent got when it read a file, if Cursor still has it."""
    return next(_ask(context, read, lambda store, chat_id: store.file_read(chat_id, read.record)), None)


def masked(context: QueryContext, text: str, *names: str, chats: Iterable[int] = ()) -> str:
    """A file's text as Claude or a diff may have it, also without the secrets that these chats gave away.

    A secrets file loses its values even when masking is off.
    """
    if any(map(masking.is_secrets_file, names)):
        text = masking.without_values(text)
    if not context.settings.redact:
        return text
    text = masking.mask(text)
    for chat in chats:
        text = ChatSecrets(context.archive, context.chat(chat).chat_id).mask_text(text)
    return text


def _ask(context: QueryContext, row: MessageRow, question: Callable[[Store, str], T | None]) -> Iterator[T]:
    """The answer of each store that holds the message's chat and has one."""
    chat = context.chat(row.chat)
    others = [copy.store for copy in sync_state.copies_of(context.archive, chat.chat_id)]
    for key in dict.fromkeys([chat.store, *others]):
        answer = None
        try:
            if store := locate.store_at(context.settings, key):
                with closing(store):
                    answer = question(store, chat.chat_id)
        except (UnreadableStore, OSError) as error:
            text = f"Cursor's snapshots cannot be read just now ({reason(error)}). Ask again for a better answer."
            context.warn("SnapshotsUnavailable", text)
        if answer is not None:
            yield answer
