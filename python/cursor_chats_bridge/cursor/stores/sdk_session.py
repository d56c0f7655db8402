"""One agent run through Cursor's SDK: a store.db as the command-line agent writes it, and a row in an index.db."""

from __future__ import annotations

import hashlib
from contextlib import closing
from pathlib import Path

from ...text import paths
from .. import files, values, workspaces
from ..database import Database, database_fingerprint
from ..values import Fields
from .agent_session import AgentSessionStore

FOLDER = "sdk-agent-store"
_COLUMNS = ("agent_id", "workspace_ref", "name", "latest_checkpoint_ref_json")


class SdkSessionStore(AgentSessionStore):
    """Its path is ``<project>/sdk-agent-store/<workspace>/agents/agent-<SHA-256 of the id>/store.db``."""

    layout = "SDK store"

    @property
    def _index(self) -> Path:
        return self.path.parents[2] / "index.db"

    def fingerprint(self) -> tuple[str, int]:
        own, index = database_fingerprint(self.path), database_fingerprint(self._index)
        return f"{own[0]} {index[0]}", max(own[1], index[1])

    def _chat_id(self, meta: Fields) -> str:
        return values.identifier(meta.get("agentId")) or super()._chat_id(meta)

    def _stamp(self, meta: Fields) -> str:
        # The index is shared, so its fingerprint would change with every other agent's work.
        listed = values.dump([meta.get(name) for name in ("latestRootBlobId", "name", "cwd")])
        return f"{database_fingerprint(self.path)[0]} {values.digest(listed.encode())}"

    def _workspace_alias(self) -> str:
        return workspaces.slug_alias(self.path.parents[4].name)

    def _meta(self) -> Fields:
        """The store's own description, corrected by the index, which is where the SDK keeps the current root."""
        meta = super()._meta()
        row = self._index_row(values.identifier(meta.get("agentId")))
        listed = {
            "agentId": row.get("agent_id"),
            "name": row.get("name"),
            "cwd": row.get("workspace_ref") if paths.looks_like_path(values.text(row.get("workspace_ref"))) else None,
            "latestRootBlobId": values.fields(row.get("latest_checkpoint_ref_json")).get("blobId"),
        }
        return meta | {name: value for name, value in listed.items() if values.text(value)}

    def _index_row(self, agent_id: str) -> Fields:
        if not files.status(self._index):
            return {}
        with closing(Database(self._index)) as index:
            present = index.columns("agents")
            if "agent_id" not in present:
                return {}
            names = [name for name in _COLUMNS if name in present]
            rows = index.rows(f"SELECT {', '.join(names)} FROM agents WHERE ?1 IN ('', agent_id)", agent_id)
        for row in rows:
            if agent_id or self.path.parent.name.endswith(hashlib.sha256(values.text(row[0]).encode()).hexdigest()):
                return dict(zip(names, row, strict=True))
        return {}
