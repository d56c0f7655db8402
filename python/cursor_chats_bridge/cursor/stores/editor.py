"""The global state.vscdb, which holds every editor chat since 2025."""

from __future__ import annotations

import re
import zlib
from functools import cached_property, partial
from pathlib import Path

from ...model import ChatCopy, Mention, Note, Rank, Survey
from .. import chat_fields, chat_lists, values
from ..formats import EDITOR_LAYOUTS, blob_tree, bubble_rows
from ..formats.bubble_rows import Order, StoredChat
from ..values import Fields
from ..workspaces import STRAY_FIELD, Linker
from . import Store, editor_shape

_TIME_FIELD = re.compile(rb'edAt": ?(\d{13})')


class EditorStore(Store):
    stamps_miss_rewrites = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._linker = Linker()

    @cached_property
    def _listed(self) -> dict[str, list[Fields]]:
        return chat_lists.global_entries(self.database)

    def survey(self) -> Survey:
        if "cursorDiskKV" not in self.database.tables:
            drift = editor_shape.without_main_table(self.database, bool(self._listed))
            return Survey(problems=[Note("FormatDrift", drift)] if drift else [], whole=False)
        pages, documents = self._checksums("composerConvHeaders"), self._documents()
        # A NULL document is a deleted chat. One that is listed and has rows is alive even without a document.
        alive = [chat_id for chat_id, checksum in documents.items() if checksum is not None]
        alive += [chat_id for chat_id in self._listed if chat_id not in documents and self._row_stamp(chat_id)]
        stamps = {
            chat_id: f"{documents.get(chat_id)} {pages.get(chat_id)} {self._row_stamp(chat_id)} "
            f"{zlib.crc32(ascii(self._listed.get(chat_id)).encode())}"
            for chat_id in alive
        }
        drift = editor_shape.renamed(self.database, set(documents), self._listed)
        return Survey(stamps, problems=[Note("FormatDrift", drift)] if drift else [], whole=not drift)

    def _documents(self) -> dict[str, int | None]:
        keys = [key for key in self.database.keys("composerData") if values.identifier(key.partition(":")[2])]
        found = zip(keys, self.database.values(keys), strict=True)
        return {key.partition(":")[2]: None if raw is None else values.digest(raw) for key, raw in found}

    def _checksums(self, prefix: str) -> dict[str, int]:
        keys, checksums = self.database.keys(prefix), dict[str, int]()
        for key, raw in zip(keys, self.database.values(keys), strict=True):
            chat_id = key.split(":")[1]
            checksums[chat_id] = zlib.crc32(raw or b"", checksums.get(chat_id, 0))
        return checksums

    def _row_stamp(self, chat_id: str) -> tuple[int, float] | None:
        """Shows rows that came or went, from the index alone. A row rewritten in place does not show here."""
        sql = "SELECT count(*), total(rowid) FROM cursorDiskKV WHERE key >= ? AND key < ?"
        count, total = self.database.rows(sql, f"bubbleId:{chat_id}:", f"bubbleId:{chat_id};")[0]
        return (count, total) if count else None

    def last_active(self, chat_id: str) -> int:
        # Parsing every document for this would delay the first answer.
        times = _TIME_FIELD.findall(self.database.value(f"composerData:{chat_id}") or b"")
        return values.latest(*map(int, times), *map(chat_fields.last_active, self._listed.get(chat_id, []))) or 0

    def unclaimed(self) -> list[str]:
        return editor_shape.unclaimed(self.database)

    def read(self, chat_id: str) -> ChatCopy | None:
        with self.database.snapshot():
            raw = self.database.value(f"composerData:{chat_id}")
            pages = list(self.database.values(self.database.keys(f"composerConvHeaders:{chat_id}")))
            row_ids = [key[len(chat_id) + 10 :] for key in self.database.keys(f"bubbleId:{chat_id}")]
        if raw is None and not (row_ids and chat_id in self._listed):
            return None
        document = values.parse(raw)
        row_ids = [row_id for row_id in row_ids if values.identifier(row_id)]
        chat = StoredChat(chat_id, document if isinstance(document, dict) else {}, pages, row_ids, self.database)
        order = next(filter(None, (layout(chat) for layout in EDITOR_LAYOUTS)), Order("empty", [], whole=False))
        chat.pages = []
        sources = self._by_trust(chat)
        about = self._mention(chat, order, sources)
        copy = chat_fields.chat_copy(
            about, sources, order.layout, Rank.EDITOR_DATABASE, partial(bubble_rows.records, chat, order)
        )
        copy.order_is_whole = order.whole
        copy.damaged = raw is not None and not isinstance(document, dict)
        promised = values.integer(values.fields(chat.document.get("headerLog")).get("count")) or 0
        copy.looks_used = (copy.looks_used and not order.entries) or max(len(order.entries), promised) > 1
        copy.misread = bool(promised and not pages) and editor_shape.has_moved(self.database, f"{chat_id}:000000")
        if not row_ids and order.layout != "inline" and not chat.document.get("conversationMap"):
            self._recover(chat, order, copy)
        return copy

    def _by_trust(self, chat: StoredChat) -> list[Fields]:
        """Lists are trusted over the document, unless they are older: Cursor 3.12 wrote its list late."""
        listed = self._listed.get(chat.id, [])
        written = values.instant(chat.document.get("lastUpdatedAt")) or 0
        stale = [entry for entry in listed if (values.instant(entry.get("lastUpdatedAt")) or written) < written]
        document = chat.document | {"isArchived": None} if listed else chat.document
        return [*(entry for entry in listed if entry not in stale), document, *stale]

    def _mention(self, chat: StoredChat, order: Order, sources: list[Fields]) -> Mention:
        about = chat_fields.mention(chat.id, sources, self._linker)
        if not about.links and order.entries:
            first = order.entries[0]
            about.links = self._linker.of_bubble(values.fields(first.body or values.parse(next(chat.rows([first.id])))))
        return about

    def _recover(self, chat: StoredChat, order: Order, copy: ChatCopy) -> None:
        """A chat without bubbles may survive as the messages that the model was sent."""
        root = blob_tree.from_text(values.text(chat.document.get("conversationState")))
        if not root and (pointer := self.database.value(f"agentKv:checkpoint:{chat.id}")):
            root = self._blob(pointer.decode("ascii", "replace").strip('"')) or b""
        window = blob_tree.listed_ids(root)
        if any(map(self._blob, window)):
            found = blob_tree.conversation(chat.id, blob_tree.summarised_ids(root, self._blob), window, self._blob)
            copy.layout, copy.rank, copy.records = "recovered blobs", Rank.MODEL_MESSAGES, found.records
            copy.order_is_whole = found.is_whole
            for uri in blob_tree.workspace_uris(root):
                copy.about.links += self._linker.to(STRAY_FIELD, uri)
        elif order.entries and editor_shape.has_moved(self.database, f"{chat.id}:{order.entries[0].id}"):
            copy.misread = True

    def _blob(self, blob_id: str) -> bytes | None:
        return blob_tree.stored_bytes(self.database.value(f"agentKv:blob:{blob_id}"))
