"""The journal's progress: the messages that are not written yet, and each workspace's last announced chat."""

from __future__ import annotations

from .. import messages
from ..connection import Archive
from ..messages import MessageRow


def pending_ids(archive: Archive) -> list[int]:
    """The messages that await the journal, oldest first. Those of excluded chats go on waiting."""
    sql = """SELECT id FROM messages INDEXED BY messages_waiting CROSS JOIN chats ON number = chat
             WHERE pending_since IS NOT NULL AND NOT excluded ORDER BY sort_time, chat, position"""
    return archive.column(sql)


def chats_with_pending_messages(archive: Archive) -> list[str]:
    pending = "SELECT chat FROM messages INDEXED BY messages_waiting WHERE pending_since IS NOT NULL"
    return archive.column(f"SELECT chat_id FROM chats WHERE number IN ({pending})")


def mark_journaled(archive: Archive, message: MessageRow) -> bool:
    """Records that the journal has the message's present text. Returns whether it had another, or none."""
    checksum = messages.checksum(message.text)
    archive.update("messages", "id", message.id, journaled=checksum, pending_since=None)
    return checksum != message.journaled


def announced_chats(archive: Archive) -> dict[str, str]:
    """The id of the chat that the journal last called active, by workspace id."""
    return dict(archive.rows("SELECT workspace_id, chat_id FROM active"))


def mark_announced(archive: Archive, workspace_id: str, chat_id: str) -> None:
    archive.run("INSERT OR REPLACE INTO active VALUES (?, ?)", workspace_id, chat_id)
