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


def is_remote(workspace: Workspace) -> bool:
    """Whether its paths are those of another machine or of a container."""
    return bool(workspace.host) and workspace.kind != "wsl"


def has_unknown_roots(workspace: Workspace) -> bool:
    """Whether it is a multi-root workspace whose file could not be read."""
    is_file = workspace.kind == "multi-root" or (workspace.path or "").endswith(".code-workspace")
    return is_file and all(folder.endswith((".code-workspace", ".json")) for folder in workspace.folders)
