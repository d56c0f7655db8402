"""Upgrading chats from before release 2.0.0, when a poorer copy could take one over and hide the editor's messages."""

from __future__ import annotations

from ...model import Rank
from .. import chat_counts, chats, messages
from ..connection import Archive
from .stored_items import current_rows
from .superseding import SourceChange, reconsider

_FIRST_READER_THAT_MERGES = 3
# The ids that readers make for the messages of transcripts and blob stores.
_MADE_ID = f"record GLOB '{'[0-9a-f]' * 16}-[0-9]*-[0-9]*'"


def restore(archive: Archive) -> None:
    """Makes the editor's messages current again, even where Cursor has deleted them. The caller holds a transaction."""
    if archive.meta.reader_version >= _FIRST_READER_THAT_MERGES:
        return
    sql = "SELECT number, source FROM chats JOIN mentions USING (chat_id) WHERE mentions.rank = ?1 AND chats.rank < ?1"
    for number, editor in dict(archive.rows(sql, Rank.EDITOR_DATABASE)).items():
        _restore_chat(archive, number, editor)
    # Those releases borrowed an opening prompt, and the end of a deleted chat, without marking them.
    editors_chats = f"SELECT number FROM chats WHERE rank > {Rank.MODEL_MESSAGES:d}"
    archive.run(f"UPDATE messages SET borrowed = 1 WHERE position < 0 OR ({_MADE_ID} AND chat IN ({editors_chats}))")


def _restore_chat(archive: Archive, number: int, editor: str) -> None:
    # A takeover filed all that it displaced at the chat's start: as rewound if the poorer copy lacked the prose.
    displaced = f"""chat = ? AND NOT {_MADE_ID} AND position = 0 AND state IN ('superseded', 'rewound')
                    ORDER BY sort_time, id"""
    hidden = messages.where(archive, displaced, number, with_output=False)
    # A journal's lines have the editor's ids too, and no digest.
    if not any(row.state == "superseded" and row.digest for row in hidden):
        return
    before = current_rows(archive, number)
    archive.run("UPDATE messages SET borrowed = 1 WHERE chat = ? AND state = 'current'", number)
    for position, row in enumerate(hidden, len(before)):
        archive.update("messages", "id", row.id, state="current", position=position)
    is_held = "SELECT 1 FROM copies JOIN chats USING (chat_id) WHERE number = ? AND copies.store = ?"
    source = {"store": editor, "rank": Rank.EDITOR_DATABASE, "deleted": not archive.value(is_held, number, editor)}
    archive.update("chats", "number", number, **source, gaps=1, holes=None)
    chat = chats.by_number(archive, number)
    assert chat
    reconsider(archive, chat, before, SourceChange(entered=[row.id for row in hidden]))
    chat_counts.recount(archive, number)
