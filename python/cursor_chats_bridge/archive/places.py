"""Settling a chat's workspace, name and parent from what its sources say."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..model import Mention, Workspace
from ..text import paths
from ..text.strings import fold, one_line
from .connection import Archive, Row
from .messages import Mask

MAX_NAME = 200


def load_workspaces(archive: Archive) -> dict[str, Workspace]:
    rows = archive.rows("SELECT id, kind, name, path, host, folders, aliases FROM workspaces")
    return {
        id_: Workspace(id_, kind, name, path, host, tuple(json.loads(folders)), tuple(json.loads(aliases)))
        for id_, kind, name, path, host, folders, aliases in rows
    }


def identity(workspace: Workspace) -> str:
    """The same for one folder that Cursor knows under several ids."""
    return f"{(workspace.host or '').lower()} {workspace.folders[0]}" if workspace.folders else workspace.id


class Exclusions:
    def __init__(self, patterns: Iterable[str], aliases_of: Callable[[str], Iterable[str]]) -> None:
        self._folders = [paths.key(pattern).lower() for pattern in patterns if paths.looks_like_path(pattern)]
        self._names = {fold(pattern) for pattern in patterns if not paths.looks_like_path(pattern)}
        # A transcript of an excluded folder stays out even when no workspace of that folder is known.
        self._aliases = {
            alias for pattern in patterns if paths.looks_like_path(pattern) for alias in aliases_of(pattern)
        }

    def __bool__(self) -> bool:
        return bool(self._folders or self._names)

    def cover(self, target: str, found: list[Workspace]) -> bool:
        folders = [folder.lower() for workspace in found for folder in workspace.folders]
        names = [target, *(name for workspace in found for name in (workspace.id, workspace.name))]
        return (
            target in self._aliases
            or any(fold(name) in self._names for name in names + [paths.last_part(folder) for folder in folders])
            or any(paths.contains(excluded, folder) for excluded in self._folders for folder in folders)
        )


class Places:
    def __init__(self, archive: Archive, mask: Mask, exclusions: Exclusions) -> None:
        self._archive, self._mask, self.exclusions = archive, mask, exclusions
        self.reload()

    def reload(self) -> None:
        """Also forgets what a transaction that was rolled back had added."""
        self._workspaces = load_workspaces(self._archive)
        self._by_alias: dict[str, list[Workspace]] | None = None

    def knows(self, workspace_id: str) -> bool:
        return workspace_id in self._workspaces

    def add_workspace(self, workspace: Workspace) -> None:
        known = self._workspaces.get(workspace.id)
        if known:
            # A root that has left a multi-root workspace still finds the chats held while it was there.
            workspace = replace(workspace, folders=tuple(dict.fromkeys(workspace.folders + known.folders)))
        if workspace != known and (workspace.path or not known):
            self._workspaces[workspace.id], self._by_alias = workspace, None
            described = (workspace.id, workspace.kind, workspace.name, workspace.path, workspace.host)
            lists = json.dumps(workspace.folders), json.dumps(workspace.aliases)
            self._archive.run("INSERT OR REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?, ?, ?)", *described, *lists)
            self._archive.note("unsettled", True)

    def remember(self, source: str, rank: int, about: Mention) -> bool:
        """Returns whether the chat is excluded, in which case its title has not been stored."""
        for link in about.links:
            if link.workspace:
                self.add_workspace(link.workspace)
        mentions = self._mentions(about.chat_id)
        old = next((mention for mention in mentions if mention["source"] == source), None)
        links = [[link.trust, link.target] for link in about.links]
        renewed = {link.trust for link in about.links}
        links += [link for link in json.loads(old["links"]) if link[0] not in renewed] if old else []
        parent_id = about.parent_id or (old["parent_id"] if old else None)
        excluded = bool(self.exclusions) and self._place(mentions, links, parent_id)[1]
        erased = self._archive.value("SELECT 1 FROM erased WHERE chat_id = ?", about.chat_id)
        name = "" if excluded or erased else one_line(self._mask(about.name), MAX_NAME)
        name = name or (old["name"] if old else "")
        row = (about.chat_id, source, rank, name, about.archived, parent_id, about.is_subagent, json.dumps(links))
        if not old or tuple(old) != row:
            self._archive.run("INSERT OR REPLACE INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self.settle(about.chat_id)
        return excluded

    def settle(self, chat_id: str, depth: int = 0) -> None:
        chat = self._archive.row("SELECT * FROM chats WHERE chat_id = ?", chat_id)
        if chat:
            mentions = self._mentions(chat_id)
            ids, excluded = self._place(mentions)
            settled = {
                "name": next((m["name"] for m in mentions if m["name"]), chat["opening_line"]),
                "workspace_id": ids[0] if ids else None,
                "workspace_ids": json.dumps(ids),
                "parent_id": next((m["parent_id"] for m in mentions if m["parent_id"] not in (None, chat_id)), None),
                "is_subagent": any(m["is_subagent"] for m in mentions),
                "archived": any(m["archived"] for m in mentions),
                "excluded": excluded,
            }
            if any(chat[name] != value for name, value in settled.items()):
                self._archive.update("chats", "chat_id", chat_id, **settled)
            if settled["is_subagent"]:
                # A subagent's prompts were written by its parent, not by the user.
                sql = "UPDATE messages SET kind = 'notice', action = 'brief' WHERE chat = ? AND kind = 'prompt'"
                self._archive.run(sql, chat["number"])
        for child in self._archive.rows("SELECT chat_id FROM chats WHERE parent_id = ? AND ? < 3", chat_id, depth):
            self.settle(child["chat_id"], depth + 1)

    def settle_all(self) -> None:
        """A workspace that has become known, or an exclusion, can move any chat."""
        if self._archive.recall("unsettled"):
            with self._archive.transaction():
                for chat in self._archive.rows("SELECT chat_id FROM chats"):
                    self.settle(chat["chat_id"], depth=3)
                self._archive.note("unsettled", False)

    def _mentions(self, chat_id: str) -> list[Row]:
        return self._archive.rows("SELECT * FROM mentions WHERE chat_id = ? ORDER BY rank DESC, source", chat_id)

    def _place(
        self, mentions: list[Row], more: Iterable[list[Any]] = (), parent_id: str | None = None, depth: int = 0
    ) -> tuple[list[str], bool]:
        """The ids of the best-attested workspaces, and whether one of them is excluded."""
        links = [*more, *(link for mention in mentions for link in json.loads(mention["links"]))]
        pathless: list[str] = []
        for trust in sorted({link[0] for link in links}):
            targets = {target: self._named(target) for level, target in links if level == trust}
            excluded = any(self.exclusions.cover(*pair) for pair in targets.items()) if self.exclusions else False
            # An alias that fits two folders says nothing.
            ids = [found[0].id for found in targets.values() if len(set(map(identity, found))) == 1]
            if ids or excluded:
                return list(dict.fromkeys(ids)), excluded
            pathless += [target for target in targets if ":" not in target]
        parent_id = parent_id or next((mention["parent_id"] for mention in mentions if mention["parent_id"]), None)
        inherited = self._place(self._mentions(parent_id), depth=depth + 1) if parent_id and depth < 3 else ([], False)
        return inherited if any(inherited) else (pathless[:1], False)

    def _named(self, target: str) -> list[Workspace]:
        if self._by_alias is None:
            self._by_alias = {}
            # Cursor's own ids go before the ones that we made from a path.
            for workspace in sorted(self._workspaces.values(), key=lambda w: (w.id.startswith("path-"), w.id)):
                for alias in (identity(workspace), *workspace.aliases):
                    self._by_alias.setdefault(alias, []).append(workspace)
        known = self._workspaces.get(target)
        if known and target.startswith("path-"):
            return self._by_alias[identity(known)]
        return [known] if known else self._by_alias.get(target, [])
