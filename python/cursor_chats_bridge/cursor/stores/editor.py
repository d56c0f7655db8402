"""The global state.vscdb, which holds every editor chat since 2025."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from ...model import Changes, ChatCopy, FileRead, Note, Rank, Survey
from .. import chat_fields, chat_lists, file_reads, stored_calls, values, whole_files
from ..formats import EDITOR_LAYOUTS, blob_tree, bubble_rows, layout_prefixes
from ..formats.bubble_rows import Entry, Order, StoredChat
from ..values import Fields
from ..workspaces import STRAY_FIELD, Linker
from . import Store, editor_bookmark, editor_shape

_TIME_FIELD = re.compile(rb'edAt": ?(\d{13})')
# How many of the rows that a layout keeps for a chat make up its tail.
_TAIL_ROWS = 6
_LATEST_CHATS = 5


class EditorStore(Store):
    stamps_miss_rewrites = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._linker = Linker()
        self._lists = chat_lists.GlobalLists(lambda: self.database)
        self._new_rows: editor_bookmark.NewRows | None = None

    def bookmark(self) -> str | None:
        return editor_bookmark.make(self.database) if "cursorDiskKV" in self.database.tables else None

    def changes_since(self, bookmark: str) -> Changes | None:
        database = self.database
        new_rows = editor_bookmark.rows_since(database, bookmark) if "cursorDiskKV" in database.tables else None
        if not new_rows:
            return None
        grown = [chat_id for chat_id, bubble_ids in new_rows.by_chat.items() if bubble_ids]
        # Bubbles without a document may mean that documents have moved.
        has_strays = not all(database.has(f"composerData:{chat_id}") for chat_id in grown)
        if has_strays and editor_shape.unknown_prefixes(database):
            return None
        self._new_rows = new_rows
        # A prompt that is edited and sent again adds no row.
        chat_ids = new_rows.by_chat.keys() | self._lists.latest(_LATEST_CHATS)
        return Changes(chat_ids, grown, None if new_rows.has_same_documents else self._document_ids())

    def survey(self) -> Survey:
        listed = self._lists.load_all()
        if "cursorDiskKV" not in self.database.tables:
            drift = editor_shape.without_main_table(self.database, bool(listed))
            return Survey(problems=[Note("FormatDrift", drift)] if drift else [], whole=False)
        documents = self._document_ids()
        layout_keys = [key for prefix in layout_prefixes() for key in self.database.keys(prefix)]
        survey = Survey(self._stamps(documents, layout_keys))
        # A chat that is listed and has rows is alive even without a document.
        survey.stamps |= self.survey_of(listed.keys() - documents).stamps
        if drift := editor_shape.renamed(self.database, set(documents), listed):
            survey.problems, survey.whole = [Note("FormatDrift", drift)], False
        return survey

    def survey_of(self, chat_ids: Collection[str]) -> Survey:
        ids = list(filter(values.identifier, chat_ids))
        with self.database.snapshot():
            prefixes = (f"{prefix}:{chat_id}" for chat_id in ids for prefix in layout_prefixes())
            keys = [key for prefix in prefixes for key in self.database.keys(prefix)]
        return Survey(self._stamps(ids, keys))

    def _document_ids(self) -> list[str]:
        return values.identifiers([key.partition(":")[2] for key in self.database.keys("composerData")])

    def _stamps(self, chat_ids: list[str], layout_keys: list[str]) -> dict[str, str]:
        """The stamps of those of the chats that are alive."""
        stamps, pages = {}, self._layout_checksums(layout_keys)
        documents = self.database.values([f"composerData:{chat_id}" for chat_id in chat_ids])
        for chat_id, raw in zip(chat_ids, documents, strict=True):
            rows, entries = self._row_stamp(chat_id), self._lists.of(chat_id)
            # A document that is there and NULL marks a deleted chat.
            if raw is not None or (rows and entries and not self.database.has(f"composerData:{chat_id}")):
                document = None if raw is None else values.digest(raw)
                listed = zlib.crc32(ascii(entries or None).encode())
                stamps[chat_id] = f"{document} {pages.get(chat_id)} {rows} {listed}"
        return stamps

    def _layout_checksums(self, keys: list[str]) -> dict[str, int]:
        """A checksum of each chat's last rows under the layouts' prefixes. A chat grows and is cut at its end."""
        by_chat = groupby(keys, lambda key: key.split(":")[:2])
        keys = [key for _, own in by_chat for key in list(own)[-_TAIL_ROWS:]]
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
        return values.latest(*map(int, times), *map(chat_fields.last_active, self._lists.of(chat_id))) or 0

    def unclaimed(self) -> list[str]:
        return editor_shape.unclaimed(self.database)

    def cloud_agent_count(self) -> int:
        return chat_lists.cloud_agent_count(self.database)

    def read(self, chat_id: str) -> ChatCopy | None:
        chat, is_damaged = self._load(chat_id)
        if not chat:
            return None
        order = _order(chat)
        copy = self._copy(chat, order)
        if not copy.about.links and order.entries:
            first = order.entries[0]
            bubble = values.fields(first.body or values.parse(next(chat.rows([first.id]))))
            copy.about.links = self._linker.of_bubble(bubble)
        copy.order_is_whole, copy.damaged = order.whole, is_damaged
        claimed = max(layout.claimed_count(chat) for layout in EDITOR_LAYOUTS)
        copy.looks_used = (copy.looks_used and not order.entries) or max(len(order.entries), claimed) > 1
        missing_keys = filter(None, (layout.missing_key(chat) for layout in EDITOR_LAYOUTS))
        copy.misread = any(editor_shape.has_moved(self.database, key) for key in missing_keys)
        chat.layout_rows.clear()
        if _has_no_bubbles(chat, order):
            self._recover(chat, order, copy)
        return copy

    def read_tail(self, chat_id: str, first_record: str, model: str | None) -> ChatCopy | None:
        database, layout_rows = self.database, {}
        with database.snapshot():
            document = values.fields(values.parse(database.value(f"composerData:{chat_id}")))
            for prefix in layout_prefixes():
                keys = database.keys(f"{prefix}:{chat_id}")
                layout_rows[prefix] = [*[None] * (len(keys) - _TAIL_ROWS), *database.values(keys[-_TAIL_ROWS:])]
        chat = StoredChat(chat_id, document, layout_rows, [], database, self.unknown)
        order = next(filter(None, (layout.tail(chat, first_record) for layout in EDITOR_LAYOUTS)), None)
        # A new row that the tail does not name was cut already, or belongs further up.
        if not order or not self._new_rows or bubble_rows.begins_with_parents_bubbles(chat):
            return None
        if not {entry.id for entry in order.entries}.issuperset(self._new_rows.by_chat.get(chat_id, ())):
            return None
        order.model = model
        return self._copy(chat, order)

    def _copy(self, chat: StoredChat, order: Order) -> ChatCopy:
        sources, records = self._by_trust(chat), partial(bubble_rows.records, chat, order)
        self.unknown.check("chat status", chat.document.get("status"), chat_fields.SIGNALS)
        about = chat_fields.mention(chat.id, sources, self._linker)
        return chat_fields.chat_copy(about, chat.document, sources, order.layout, Rank.EDITOR_DATABASE, records)

    def file_versions(self, chat_id: str, versions: Collection[str]) -> dict[str, str]:
        document = values.fields(values.parse(self.database.value(f"composerData:{chat_id}")))
        chat = StoredChat(chat_id, document, database=self.database)
        rows = (chat.file_text(whole_files.CONTENT_PREFIX + version) for version in versions)
        texts = whole_files.matching(versions, chain(rows, map(chat.original_text, chat.originals)))
        if (missing := set(versions) - texts.keys()) and not self._row_stamp(chat_id):
            texts |= whole_files.matching(missing, self._blob_chat(chat).file_texts())
        return texts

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
        if raw is None and not (row_ids and self._lists.of(chat_id)):
            return None, False
        document = values.parse(raw)
        is_sound = isinstance(document, dict)
        row_ids = [row_id for row_id in row_ids if values.identifier(row_id)]
        chat = StoredChat(chat_id, document if is_sound else {}, layout_rows, row_ids, database, self.unknown)
        return chat, raw is not None and not is_sound

    def _by_trust(self, chat: StoredChat) -> list[Fields]:
        """The list entries and the document, most trusted first. Cursor 3.12 wrote its list late."""
        listed = self._lists.of(chat.id)
        written = values.instant(chat.document.get("lastUpdatedAt")) or 0
        stale = [entry for entry in listed if (values.instant(entry.get("lastUpdatedAt")) or written) < written]
        document = chat.document | {"isArchived": None} if listed else chat.document
        return [*(entry for entry in listed if entry not in stale), document, *stale]

    def _blob_chat(self, chat: StoredChat) -> blob_tree.BlobChat:
        root = blob_tree.from_text(values.text(chat.document.get("conversationState")))
        if not root and (pointer := self.database.value(f"agentKv:checkpoint:{chat.id}")):
            root = self._blob(pointer.decode("ascii", "replace").strip('"')) or b""
        return blob_tree.BlobChat.from_root(chat.id, root, self._blob)

    def _recover(self, chat: StoredChat, order: Order, copy: ChatCopy) -> None:
        """Fills a chat that has no bubbles from the messages that the model was sent, if those survive."""
        stored = self._blob_chat(chat)
        if any(map(self._blob, stored.window)):
            conversation = stored.conversation(self.unknown)
            copy.layout, copy.rank, copy.records = "recovered blobs", Rank.MODEL_MESSAGES, conversation.records
            copy.order_is_whole = conversation.is_whole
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
