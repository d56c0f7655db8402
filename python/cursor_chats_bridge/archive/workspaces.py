"""The workspaces that the archive knows."""

from __future__ import annotations

import json

from ..model import Workspace
from .connection import Archive


def load_workspaces(archive: Archive) -> dict[str, Workspace]:
    """The workspaces by id, at the paths that Cursor recorded."""
    rows = archive.rows("SELECT id, kind, name, path, host, folders, aliases FROM workspaces")
    return {
        id_: Workspace(id_, kind, name, path, host, tuple(json.loads(folders)), tuple(json.loads(aliases)))
        for id_, kind, name, path, host, folders, aliases in rows
    }


def save_workspace(archive: Archive, workspace: Workspace) -> None:
    described = (workspace.id, workspace.kind, workspace.name, workspace.path, workspace.host)
    lists = json.dumps(workspace.folders), json.dumps(workspace.aliases)
    archive.run("INSERT OR REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?, ?, ?)", *described, *lists)


def identity(workspace: Workspace) -> str:
    """A key that is the same for one folder that Cursor knows under several ids."""
    return f"{(workspace.host or '').lower()} {workspace.folders[0]}" if workspace.folders else workspace.id
