"""One session of the command-line agent: a store.db of blobs."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from ...model import ChatCopy, FileRead, Link, Mention, Note, Rank, Survey
from .. import chat_fields, stored_calls, values, whole_files, workspaces
from ..database import database_fingerprint
from ..formats import blob_tree
from ..values import Fields
from . import Store


class AgentSessionStore(Store):
    layout = "command-line store"

    def fingerprint(self) -> tuple[str, int]:
        return database_fingerprint(self._file, "meta.json")

    def survey(self) -> Survey:
        if not {"blobs", "meta"} <= self.database.tables:
            # A session that has only just started has no tables at all.
            drift = [Note("FormatDrift", "it lacks the table blobs or meta")] if self.database.tables else []
            return Survey(problems=drift, whole=False)
        meta = self._meta()
        return Survey({self._chat_id(meta): self._stamp(meta)})

    def read(self, chat_id: str) -> ChatCopy | None:
        meta, sidecar = self._meta(), self._sidecar()
        chat = self._chat(chat_id, meta)
        root, conversation = chat.root, chat.conversation(self.unknown)
        parent_id = values.identifier(values.fields(meta.get("subagentInfo")).get("parentAgentId")) or None
        name = chat_fields.title(meta.get("name")) or chat_fields.title(sidecar.get("title"))
        folder = sidecar.get("cwd") or meta.get("cwd")
        links = [Link(workspaces.DERIVED_NAME, self._workspace_alias())]
        for uri in [folder] if folder else blob_tree.workspace_uris(root):
            links += workspaces.Linker().to(workspaces.REPOSITORY, uri)
        mode = values.identifier(meta.get("mode"))
        return ChatCopy(
            Mention(chat_id, name, parent_id=parent_id, is_subagent=bool(parent_id), links=links),
            self.layout if root else f"{self.layout} without a root",
            Rank.MODEL_MESSAGES,
            conversation.records,
            created=values.instant(meta.get("createdAt"), sidecar.get("createdAtMs")),
            updated=values.instant(sidecar.get("updatedAtMs"), database_fingerprint(self.path)[1]),
            model=values.model_name(meta.get("lastUsedModel")) or conversation.model,
            mode="agent" if mode == "default" else mode or None,
            order_is_whole=bool(root) and conversation.is_whole,
            looks_used=len(chat.window) > 2 or sidecar.get("hasConversation") is True,
        )

    def file_versions(self, chat_id: str, versions: Collection[str]) -> dict[str, str]:
        return whole_files.matching(versions, self._chat(chat_id, self._meta()).file_texts())

    def file_read(self, chat_id: str, record_id: str) -> FileRead | None:
        return self._chat(chat_id, self._meta()).conversation(self.unknown).file_read(record_id)

    def _chat_id(self, meta: Fields) -> str:
        return values.text(self.path.parent.name)

    def _stamp(self, meta: Fields) -> str:
        return f"{self.fingerprint()[0]} {values.text(meta.get('latestRootBlobId'))}"

    def _workspace_alias(self) -> str:
        return f"md5:{values.text(self.path.parent.parent.name)}"

    def _chat(self, chat_id: str, meta: Fields) -> blob_tree.BlobChat:
        root = self._blob(values.text(meta.get("latestRootBlobId"))) or b""
        chat = blob_tree.BlobChat.from_root(chat_id, root, self._blob)
        if chat.window:
            chat.summarised = chat.summarised or self._before_summary(chat.window)
        else:
            chat.summarised, chat.window = [], self._in_stored_order()
        return chat

    def _meta(self) -> Fields:
        raw = self.database.blob("SELECT CAST(value AS BLOB) FROM meta WHERE key = ?", "0")
        return values.fields(values.parse(blob_tree.stored_bytes(raw)))

    def _sidecar(self) -> Fields:
        with suppress(OSError):
            return values.fields(values.parse(self.path.with_name("meta.json").read_bytes()))
        return {}

    def _blob(self, blob_id: str) -> bytes | None:
        return blob_tree.stored_bytes(self.database.blob("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", blob_id))

    def _beginning_with(self, start: bytes) -> list[str]:
        ids = [blob_id for (blob_id,) in self.database.rows("SELECT CAST(id AS TEXT) FROM blobs ORDER BY rowid")]
        return [blob_id for blob_id in ids if blob_id and (self._blob(blob_id) or b"").startswith(start)]

    def _in_stored_order(self) -> list[str]:
        """The ids of all messages in the order of writing, which is the best that is left without a root."""
        return self._beginning_with(b'{"role"')

    def _before_summary(self, window: list[str]) -> list[str]:
        """The ids that earlier roots list. After a summary with no archive, only they name what it replaced."""
        if not any(_is_summary(values.fields(values.parse(self._blob(blob_id)))) for blob_id in window[:4]):
            return []
        roots = (blob_tree.listed_ids(self._blob(blob_id) or b"") for blob_id in self._beginning_with(b"\x0a\x20"))
        return list(dict.fromkeys(message_id for root in roots for message_id in root))


def _is_summary(message: Fields) -> bool:
    # Typed turns have a list as their content; what Cursor writes in the user's name has a string.
    text = values.text(message.get("content")) if message.get("role") == "user" else ""
    looks_like_one = "summary" in text[:200].lower() and "<user_query>" not in text
    return looks_like_one or stored_calls.cursor_options(message).get("isSummary") is True
