"""Deciding what goes into journal.ndjson, and when."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..archive import chats, messages
from ..archive.chats import ChatRow
from ..archive.connection import Archive
from ..archive.journal import journal_file, journal_state
from ..archive.journal.journal_file import Event
from ..model import NO_WORKSPACE_ID, PROSE, ROLE_OF_KIND, Workspace
from ..text import when
from . import turn_state

_BATCH = 500


@dataclass
class Feed:
    """Appends one sync's news to the journal."""

    archive: Archive
    workspaces: Mapping[str, Workspace]
    now: int

    def publish(self, active: list[ChatRow]) -> int:
        """Appends the messages that have settled, and each change of active chat. Returns the number of lines."""
        archive = self.archive
        count, settled = journal_file.flush(archive), self._settled_ids()
        announced = journal_state.announced_chats(archive)
        local = [chat for chat in active if chat.store != chats.IMPORTED]
        switched = [chat for chat in local if announced.get(_workspace_id(chat)) != chat.chat_id]
        for start in range(0, max(len(settled), bool(switched)), _BATCH):
            # What is in the file must not be forgotten by the archive in a power cut.
            with archive.durably():
                with archive.transaction():
                    events = [self._announce(chat, announced.get(_workspace_id(chat))) for chat in switched]
                    journal_file.enqueue(archive, [*events, *self._message_events(settled[start : start + _BATCH])])
                count += journal_file.flush(archive)
            switched = []
        journal_file.rotate(archive)
        return count

    def _settled_ids(self) -> list[int]:
        return [
            message.id
            for message in messages.load(self.archive, journal_state.pending_ids(self.archive))
            if (chat := chats.by_number(self.archive, message.chat))
            and turn_state.has_settled(self.archive, chat, message, self.now)
        ]

    def _message_events(self, ids: list[int]) -> Iterator[Event]:
        for message in messages.load(self.archive, ids):
            is_news = journal_state.mark_journaled(self.archive, message)
            chat = chats.by_number(self.archive, message.chat)
            if chat and is_news and not message.inherited and message.kind in PROSE:
                yield self._event("message" if message.journaled is None else "message_updated", chat) | {
                    "composer_id": chat.chat_id,
                    "composer_name": chat.name,
                    "index": max(message.position, 0),
                    "bubbleId": message.message_id,
                    "role": ROLE_OF_KIND[message.kind],
                    "text": message.text,
                    "message_time": when.utc_text(message.time),
                    "time_is_estimated": bool(message.estimated),
                }

    def _announce(self, chat: ChatRow, before: str | None) -> Event:
        journal_state.mark_announced(self.archive, _workspace_id(chat), chat.chat_id)
        if before is None:
            return self._event("workspace_first_seen", chat) | {
                "composer_id": chat.chat_id,
                "composer_name": chat.name,
                "header_count_at_start": chat.last_position + 1,
            }
        return self._event("composer_switch", chat) | {
            "from_composer_id": before,
            "to_composer_id": chat.chat_id,
            "to_name": chat.name,
            "to_subtitle": chat.subtitle,
        }

    def _event(self, name: str, chat: ChatRow) -> Event:
        workspace = self.workspaces.get(_workspace_id(chat))
        return {
            "ts": when.utc_text(self.now),
            "event": name,
            "workspace_id": _workspace_id(chat),
            "workspace_path": workspace and workspace.path,
        }


def _workspace_id(chat: ChatRow) -> str:
    return chat.workspace_id or NO_WORKSPACE_ID
