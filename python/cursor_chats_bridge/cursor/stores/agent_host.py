"""The per-chat session.sqlite of Cursor 3.27. No real file of it is known, so it is only recognised and reported."""

from __future__ import annotations

from ...model import ChatCopy, Survey
from . import Store


class AgentHostStore(Store):
    def fingerprint(self) -> tuple[str, int]:
        return "present", 0

    def survey(self) -> Survey:
        return Survey()

    def read(self, chat_id: str) -> ChatCopy | None:
        return None

    def unclaimed(self) -> list[str]:
        return ["session.sqlite, which is not read; Cursor mirrors these chats into state.vscdb"]
