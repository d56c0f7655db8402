"""The global state.vscdb, which holds every editor chat since 2025."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from ...model import ChatCopy, FileRead, Mention, Note, Rank, Survey
from .. import chat_fields, chat_lists, file_reads, stored_calls, values, whole_files
from ..formats import EDITOR_LAYOUTS, blob_tree, bubble_rows, layout_prefixes
from ..formats.bubble_rows import Entry, Order, StoredChat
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
        pages, documents = self._layout_checksums(), self._documents()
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

    def _layout_checksums(self) -> dict[str, int]:
        keys = [key for prefix in layout_prefixes() for key in self.database.keys(prefix)]
        checksums: dict[str, int] = {}
        for key, raw in zip(keys, self.database.values(keys), strict=True):
            chat_id = key.split(":")[1]
            checksums[chat_id] = zlib.crc32(raw or b"", checksums.get(chat_id, 0))
        return checksums

    def _row_stamp(self, chat_id: str) -> tuple[int, float] | None:
        """A value that changes when a chat's bubble rows come or go, but not when one is rewritten in place."""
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
        chat, is_damaged = self._load(chat_id)
        if not chat:
            return None
        order, sources = _order(chat), self._by_trust(chat)
        about, records = self._mention(chat, order, sources), partial(bubble_rows.records, chat, order)
        copy = chat_fields.chat_copy(about, chat.document, sources, order.layout, Rank.EDITOR_DATABASE, records)
        self.unknown.check("chat status", chat.document.get("status"), chat_fields.SIGNALS)
        copy.order_is_whole, copy.damaged = order.whole, is_damaged
        claimed = max(layout.claimed_count(chat) for layout in EDITOR_LAYOUTS)
        copy.looks_used = (copy.looks_used and not order.entries) or max(len(order.entries), claimed) > 1
        missing_keys = filter(None, (layout.missing_key(chat) for layout in EDITOR_LAYOUTS))
        copy.misread = any(editor_shape.has_moved(self.database, key) for key in missing_keys)
        chat.layout_rows.clear()
        if _has_no_bubbles(chat, order):
            self._recover(chat, order, copy)
        return copy

    def file_versions(self, chat_id: str, versions: Collection[str]) -> dict[str, str]:
        document = values.fields(values.parse(self.database.value(f"composerData:{chat_id}")))
        chat = StoredChat(chat_id, document, database=self.database)
        rows = (chat.file_text(whole_files.CONTENT_PREFIX + version) for version in versions)
        found = whole_files.matching(versions, chain(rows, map(chat.original_text, chat.originals)))
        if (missing := set(versions) - found.keys()) and not self._row_stamp(chat_id):
            found |= whole_files.matching(missing, self._blob_chat(chat).file_texts())
        return found

    def file_read(self, chat_id: str, record_id: str) -> FileRead | None:
        bubble = bubble_rows.whole_bubble(StoredChat(chat_id, {}, database=self.database), Entry(record_id))
        if not bubble and (chat := self._load(chat_id)[0]):
            order = _order(chat)
            if _has_no_bubbles(chat, order):
                return self._blob_chat(chat).conversation(self.unknown).file_read(record_id)
            entry = next((entry for entry in order.entries if entry.id == record_id), Entry(record_id))
            bubble = bubble_rows.whole_bubble(chat, entry)
        call = stored_calls.from_bubble(values.fields(bubble.get("toolFormerData")), self.unknown)
        return file_reads.of_call(call) if call else None

    def _load(self, chat_id: str) -> tuple[StoredChat | None, bool]:
        """The chat as one transaction sees it, and whether its document is damaged."""
        database = self.database
        with database.snapshot():
            raw = database.value(f"composerData:{chat_id}")
            layout_rows = {
                prefix: list(database.values(database.keys(f"{prefix}:{chat_id}"))) for prefix in layout_prefixes()
            }
            row_ids = [key[len(chat_id) + 10 :] for key in database.keys(f"bubbleId:{chat_id}")]
        if raw is None and not (row_ids and chat_id in self._listed):
            return None, False
        document = values.parse(raw)
        is_sound = isinstance(document, dict)
        row_ids = [row_id for row_id in row_ids if values.identifier(row_id)]
        chat = StoredChat(chat_id, document if is_sound else {}, layout_rows, row_ids, database, self.unknown)
        return chat, raw is not None and not is_sound

    def _by_trust(self, chat: StoredChat) -> list[Fields]:
        """The list entries and the document, most trusted first. Cursor 3.12 wrote its list late."""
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

    def _blob_chat(self, chat: StoredChat) -> blob_tree.BlobChat:
        root = blob_tree.from_text(values.text(chat.document.get("conversationState")))
        if not root and (pointer := self.database.value(f"agentKv:checkpoint:{chat.id}")):
            root = self._blob(pointer.decode("ascii", "replace").strip('"')) or b""
        return blob_tree.BlobChat.from_root(chat.id, root, self._blob)

    def _recover(self, chat: StoredChat, order: Order, copy: ChatCopy) -> None:
        """Fills a chat that has no bubbles from the messages that the model was sent, if those survive."""
        stored = self._blob_chat(chat)
        if any(map(self._blob, stored.window)):
            found = stored.conversation(self.unknown)
            copy.layout, copy.rank, copy.records = "recovered blobs", Rank.MODEL_MESSAGES, found.records
            copy.order_is_whole = found.is_whole
            for uri in blob_tree.workspace_uris(stored.root):
                copy.about.links += self._linker.to(STRAY_FIELD, uri)
        elif order.entries and editor_shape.has_moved(self.database, f"{chat.id}:{order.entries[0].id}"):
            copy.misread = True

    def _blob(self, blob_id: str) -> bytes | None:
        return blob_tree.stored_bytes(self.database.value(f"agentKv:blob:{blob_id}"))


def _order(chat: StoredChat) -> Order:
    return next(filter(None, (layout.order(chat) for layout in EDITOR_LAYOUTS)), Order("empty", [], whole=False))


def _has_no_bubbles(chat: StoredChat, order: Order) -> bool:
    return not chat.row_ids and order.layout != "inline" and not chat.document.get("conversationMap")
