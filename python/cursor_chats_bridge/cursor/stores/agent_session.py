"""One session of the command-line agent: a store.db of blobs."""

from __future__ import annotations

from contextlib import suppress

from ...model import ChatCopy, Link, Mention, Note, Rank, Survey
from .. import chat_fields, values, workspaces
from ..database import database_fingerprint
from ..formats import blob_tree
from ..values import Fields
from . import Store


class AgentSessionStore(Store):
    def fingerprint(self) -> tuple[str, int]:
        return database_fingerprint(self.path, self.path.with_name("meta.json"))

    def survey(self) -> Survey:
        if not {"blobs", "meta"} <= self.database.tables:
            # A session that has only just started has no tables at all.
            drift = [Note("FormatDrift", "it lacks the table blobs or meta")] if self.database.tables else []
            return Survey(problems=drift, whole=False)
        stamp = f"{self.fingerprint()[0]} {values.text(self._meta().get('latestRootBlobId'))}"
        return Survey({values.text(self.path.parent.name): stamp})

    def read(self, chat_id: str) -> ChatCopy | None:
        meta, sidecar = self._meta(), self._sidecar()
        root = self._blob(values.text(meta.get("latestRootBlobId"))) or b""
        window = blob_tree.listed_ids(root)
        if window:
            earlier = blob_tree.summarised_ids(root, self._blob) or self._before_summary(window)
        else:
            earlier, window = [], self._in_stored_order()
        found = blob_tree.conversation(chat_id, earlier, window, self._blob)

        parent_id = values.identifier(values.fields(meta.get("subagentInfo")).get("parentAgentId")) or None
        name = chat_fields.title(meta.get("name")) or chat_fields.title(sidecar.get("title"))
        links = [Link(workspaces.DERIVED_NAME, f"md5:{self.path.parent.parent.name}")]
        for uri in [sidecar["cwd"]] if sidecar.get("cwd") else blob_tree.workspace_uris(root):
            links += workspaces.Linker().to(workspaces.REPOSITORY, uri)
        return ChatCopy(
            Mention(chat_id, name, parent_id=parent_id, is_subagent=bool(parent_id), links=links),
            "command-line store" if root else "command-line store without a root",
            Rank.MODEL_MESSAGES,
            found.records,
            created=values.instant(meta.get("createdAt"), sidecar.get("createdAtMs")),
            updated=values.instant(sidecar.get("updatedAtMs"), self.fingerprint()[1]),
            order_is_whole=bool(root) and found.is_whole,
            looks_used=len(window) > 2 or sidecar.get("hasConversation") is True,
        )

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
        """Without a root, the order of writing is the best that is left."""
        return self._beginning_with(b'{"role"')

    def _before_summary(self, window: list[str]) -> list[str]:
        """After a summary with no archive, only earlier roots still list what it replaced."""
        opening = [values.fields(values.parse(self._blob(blob_id))) for blob_id in window[:4]]
        # Typed turns have a list as their content; what Cursor writes in the user's name has a string.
        written = [values.text(message.get("content")) for message in opening if message.get("role") == "user"]
        if not any("summary" in text[:200].lower() and "<user_query>" not in text for text in written):
            return []
        roots = (blob_tree.listed_ids(self._blob(blob_id) or b"") for blob_id in self._beginning_with(b"\x0a\x20"))
        return list(dict.fromkeys(message_id for root in roots for message_id in root))
