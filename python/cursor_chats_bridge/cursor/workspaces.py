"""Cursor's ways of naming a workspace, and how far each can be trusted."""

from __future__ import annotations

import hashlib
import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .. import local_folders
from ..model import Link, Workspace
from ..text import paths
from . import values
from .values import Fields

IDENTIFIER, STORAGE_ID, LISTED, SELECTED, REPOSITORY, DERIVED_NAME, STRAY_FIELD = range(1, 8)

_URI = re.compile(r"([a-zA-Z][\w+.-]+)://([^/]*)(.*)", re.DOTALL)
_REMOTE_KINDS = {"ssh-remote": "ssh", "dev-container": "container", "attached-container": "container"}
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')


def locate(uri: Any) -> tuple[str, str | None, str] | None:
    """The kind, host and native path of a URI string, a URI object or a plain path."""
    if isinstance(uri, dict):
        if not values.text(uri.get("path")):
            return locate(values.first_text(uri, "external", "_formatted", "fsPath", "_fsPath"))
        scheme, authority, path = (values.text(uri.get(name)) for name in ("scheme", "authority", "path"))
    elif parts := _URI.fullmatch(values.text(uri)):
        scheme, authority, path = parts[1], unquote(parts[2]), unquote(parts[3])
    else:
        scheme, authority, path = "file", "", values.text(uri)
        if share := re.fullmatch(r"\\\\([^\\]+)(\\.*)", path):
            authority, path = share[1], share[2].replace("\\", "/")
    if not path or len(path) > 4096 or "\0" in path:
        return None
    if scheme not in ("file", ""):
        kind, _, host = authority.partition("+") if scheme == "vscode-remote" else (scheme, "", authority)
        return _REMOTE_KINDS.get(kind, kind), _host_name(host), path
    if authority.lower() in ("wsl.localhost", "wsl$"):
        distribution, _, inside = path.lstrip("/").partition("/")
        return "wsl", distribution, "/" + inside
    if authority and authority != "localhost":
        return "folder", None, "\\\\" + authority + path.replace("/", "\\")
    return "folder", None, path.lstrip("/").replace("/", "\\") if re.match(r"/?[a-zA-Z]:", path) else path


def native_path(given: str) -> str | None:
    """A file's path as its own system spells it, from a URI or a path."""
    return _native_path(given[:5000])


@lru_cache(maxsize=1024)
def _native_path(given: str) -> str | None:
    located = locate(given)
    return located[2] if located else None


def _host_name(host: str) -> str | None:
    with suppress(ValueError):
        decoded = bytes.fromhex(host.partition("@")[0]).decode()
        named = values.first_text(values.fields(decoded), "hostName", "hostPath", "containerName")
        host = named or (decoded if paths.looks_like_path(decoded) else host)
    return host or None


def aliases(path: str) -> tuple[str, ...]:
    """The names that a transcript folder and a command-line store take from this path. They cannot be reversed."""
    spellings = {path, path[:1].upper() + path[1:], path[:1].lower() + path[1:]}
    hashes = [hashlib.md5(spelling.encode(), usedforsecurity=False).hexdigest() for spelling in sorted(spellings)]
    return (slug_alias(path), *(f"md5:{value}" for value in hashes))


def slug_alias(path_or_slug: str) -> str:
    return "slug:" + re.sub(r"[^a-zA-Z0-9]+", "-", path_or_slug).strip("-").lower()


def describe(workspace_id: str, uri: Any, *, multi_root: bool = False) -> Workspace | None:
    """The workspace at a URI. With no id, it gets one made from its path."""
    located = locate(uri)
    if not located:
        return None
    kind, host, path = located
    name, folders = paths.last_part(path), [path]
    if multi_root:
        folders += _roots(path) if kind == "folder" else []
        named = name.endswith(".code-workspace")
        name = name.removesuffix(".code-workspace") if named else "+".join(map(paths.last_part, folders[1:])) or name
        kind = "multi-root" if kind == "folder" else kind
    elif kind == "folder":
        folders += _project_of_worktree(path)
    keys = [paths.key(folder) for folder in folders]
    if kind == "wsl":
        keys.append(paths.key(f"//wsl$/{host}{path}"))
    workspace_id = workspace_id or "path-" + hashlib.sha256(f"{host}{keys[0]}".encode()).hexdigest()[:16]
    return Workspace(workspace_id, kind, name, path, host, tuple(keys), aliases(path))


def _roots(workspace_file: str) -> list[str]:
    source = _STRING_OR_COMMENT.sub(r"\1", local_folders.text_of(workspace_file))
    roots = []
    for folder in values.objects(values.fields(_STRING_OR_LAST_COMMA.sub(r"\1", source)).get("folders")):
        if located := locate(values.first_text(folder, "path", "uri")):
            roots.append(paths.resolve(located[2], workspace_file + "/.."))
    return roots


def _project_of_worktree(folder: str) -> list[str]:
    main = local_folders.main_checkout(folder)
    return [paths.resolve(main, folder)] if main else []


def from_storage(folder: Path) -> Workspace | None:
    """The workspace that a workspaceStorage folder belongs to. Raises ValueError for a damaged workspace.json."""
    try:
        stored = values.fields(json.loads((folder / "workspace.json").read_bytes()))
    except FileNotFoundError:
        return None
    config = stored.get("workspace") or stored.get("configuration")
    return describe(folder.name, config or stored.get("folder"), multi_root=bool(config))


class Linker:
    """Collects a chat's links. One serves a whole store, since a thousand chats name the same few folders."""

    def __init__(self) -> None:
        self._seen: dict[str, Workspace | None] = {}

    def to(self, trust: int, uri: Any, workspace_id: str = "", *, multi_root: bool = False) -> list[Link]:
        if not uri:
            return []
        key = f"{workspace_id} {locate(uri)}"
        if key not in self._seen:
            self._seen[key] = describe(workspace_id, uri, multi_root=multi_root)
        workspace = self._seen[key]
        return [Link(trust, workspace.id, workspace)] if workspace else []

    def links_of_chat(self, chat: Fields) -> list[Link]:
        """Links in a chat document or a list entry."""
        named = values.fields(chat.get("workspaceIdentifier"))
        workspace_id = values.identifier(named.get("id")) or values.identifier(chat.get("workspaceId"))
        config = named.get("configPath")
        links = self.to(IDENTIFIER, config or named.get("uri"), workspace_id, multi_root=bool(config))
        if workspace_id and not links:
            has_no_folder = workspace_id == "empty-window" or bool(re.fullmatch(r"\d{13}", workspace_id))
            no_folder = Workspace(workspace_id, "none", "(no folder)") if has_no_folder else None
            links = [Link(STORAGE_ID, workspace_id, no_folder)]
        location = values.fields(chat.get("agentLocation"))
        worktree = values.fields(chat.get("gitWorktree")).get("worktreePath")
        # A chat that ran in a worktree belongs to its project just as much.
        trust = links[0].trust if links and (worktree or location.get("type") == "worktree") else REPOSITORY
        for repository in values.objects(chat.get("trackedGitRepos")):
            links += self.to(trust, repository.get("repoPath"))
        links += self.to(REPOSITORY, values.fields(location.get("environment")).get("uri"))
        return links + self.to(STRAY_FIELD, chat.get("workspaceUri") or worktree)

    def of_bubble(self, bubble: Fields) -> list[Link]:
        uris = values.items(bubble.get("workspaceUris")) or [bubble.get("workspaceProjectDir")]
        # Recent builds put the transcript folder in workspaceProjectDir, and that is no project.
        return [link for uri in uris[:8] if ".cursor" not in str(uri) for link in self.to(STRAY_FIELD, uri)]
