"""A workspaceStorage folder: the workspace's identity, which chats it claims, and the chats of 2024."""

from __future__ import annotations

import re
from functools import partial

from ...errors import UnreadableStore
from ...model import ChatCopy, Link, Mention, Note, Rank, Survey
from .. import chat_fields, chat_lists, files, values, workspaces
from ..database import database_fingerprint
from ..formats import bubble_rows, inline, tabs
from ..values import Fields
from . import Store

_LIST_KEY = "composer.composerData"
_PANE = "workbench.panel.composerChatViewPane"


class WorkspaceStore(Store):
    _chats: dict[str, tuple[str, Fields]] | None = None

    @property
    def _id(self) -> str:
        return self.path.parent.name

    def fingerprint(self) -> tuple[str, int]:
        return database_fingerprint(self._file, "workspace.json")

    def close(self) -> None:
        super().close()
        self._chats = None

    def survey(self) -> Survey:
        survey = Survey()
        try:
            survey.workspaces += filter(None, [workspaces.from_storage(self.path.parent)])
        except (ValueError, RecursionError):
            survey.problems.append(Note("BadWorkspaceFile", "its workspace.json is not valid JSON in UTF-8"))
        status = files.status(self.path)
        if not status or not status.st_size:
            return survey
        try:
            survey.mentions = self._mentions()
            for chat_id, (_, document) in self._inline_chats().items():
                survey.stamps[chat_id] = str(values.digest(values.dump(document).encode()))
        except UnreadableStore as error:
            # workspace.json still names the workspace for chats in the global database.
            survey.problems.append(Note("UnreadableStore", str(error)))
            survey.whole = False
        return survey

    def _item(self, key: str) -> Fields:
        if self.database.tables and "ItemTable" not in self.database.tables:
            raise UnreadableStore("it has no ItemTable")
        raw = self.database.item(key)
        parsed = values.parse(raw)
        if raw and not isinstance(parsed, dict):
            raise UnreadableStore(f"its row {key} is damaged or too large")
        return values.fields(parsed)

    def _mentions(self) -> list[Mention]:
        listing, linker = self._item(_LIST_KEY), workspaces.Linker()
        mentions = {}
        for chat_id, entry in chat_lists.entries(listing).items():
            mentions[chat_id] = chat_fields.mention(chat_id, [entry], linker)
            mentions[chat_id].links.append(Link(workspaces.LISTED, self._id))
        selected = values.identifiers(listing.get("selectedComposerIds"))
        selected += values.identifiers(listing.get("lastFocusedComposerIds"))
        for key in self.database.item_keys(_PANE):
            pane = (self.database.item(key) or b"").decode("utf-8", "replace")
            selected += re.findall(r"aichat\.view\.([\w-]{1,100})", pane)
        for chat_id in selected:
            mentions.setdefault(chat_id, Mention(chat_id, links=[Link(workspaces.SELECTED, self._id)]))
        return list(mentions.values())

    def _inline_chats(self) -> dict[str, tuple[str, Fields]]:
        if self._chats is None:
            layouts = {
                "tabs": tabs.documents(self._item(tabs.KEY)),
                "inline": chat_lists.entries(self._item(_LIST_KEY)),
            }
            self._chats = {
                chat_id: (layout, document)
                for layout, documents in layouts.items()
                for chat_id, document in documents.items()
                if values.items(document.get("conversation"))
            }
        return self._chats

    def last_active(self, chat_id: str) -> int:
        return chat_fields.last_active(self._inline_chats().get(chat_id, ("", {}))[1]) or self.fingerprint()[1]

    def read(self, chat_id: str) -> ChatCopy | None:
        layout, document = self._inline_chats().get(chat_id, ("", {}))
        chat = bubble_rows.StoredChat(chat_id, document, unknown=self.unknown)
        order = inline.order(chat)
        if not order:
            return None
        about = chat_fields.mention(chat_id, [document], workspaces.Linker())
        about.links.append(Link(workspaces.LISTED, self._id))
        records = partial(bubble_rows.records, chat, order)
        copy = chat_fields.chat_copy(about, document, [document], layout, Rank.WORKSPACE_DATABASE, records)
        copy.looks_used = len(order.entries) > 1
        return copy
