"""Deciding a chat's workspace, name and parent from what its sources say."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ... import local_folders
from ...model import Mention, Workspace
from ...text import paths
from ...text.strings import one_line
from .. import chats, sync_state, tombstones
from ..chats import IMPORTED
from ..connection import Archive, columns_of
from ..content import Mask
from ..exclusions import ExcludedProjects, Exclusions
from ..projects import Projects
from ..workspaces import identity, save_workspace

MAX_NAME = 200
_MAX_DEPTH = 3

# The trust and the target of a model.Link.
_Link = tuple[int, str]


@dataclass(frozen=True)
class _MentionRow:
    """What one source said about a chat. It is kept when the source forgets it."""

    chat_id: str
    source: str
    rank: int
    name: str
    archived: bool
    parent_id: str | None
    is_subagent: bool
    links: str

    @property
    def link_list(self) -> list[_Link]:
        return [(trust, target) for trust, target in json.loads(self.links)]


def link_targets(archive: Archive, chat_id: str) -> list[str]:
    """The ids and aliases of the workspaces to which a chat's sources link it, the most trusted first."""
    stored = archive.column("SELECT links FROM mentions WHERE chat_id = ?", chat_id)
    return list(dict.fromkeys(target for _, target in sorted(link for links in stored for link in json.loads(links))))


class Attribution:
    """Records what sources say about chats, and keeps the chats' rows in step with it. It serves one sync."""

    def __init__(self, archive: Archive, mask: Mask, exclusions: Exclusions) -> None:
        self._archive, self.mask, self.exclusions = archive, mask, exclusions
        # Whether a chat that was excluded no longer is, and so has to be read again.
        self.has_readmitted = False
        self.reload()

    def reload(self) -> None:
        """Reads the workspaces again, and so forgets what a transaction that was rolled back had added."""
        self.projects = Projects.load(self._archive)
        self._by_alias: dict[str, list[Workspace]] | None = None
        self._excluded: ExcludedProjects | None = None
        self._looked_at: set[str] = set()

    @property
    def workspaces(self) -> dict[str, Workspace]:
        """The workspaces by id, at their present paths."""
        return self.projects.workspaces

    def add_workspace(self, workspace: Workspace) -> None:
        known = self.projects.recorded.get(workspace.id)
        if known:
            # A root that has left a multi-root workspace still finds the chats held while it was there.
            workspace = replace(workspace, folders=tuple(dict.fromkeys(workspace.folders + known.folders)))
        has_changed = self._find_targets(self._folders_on_disk(workspace))
        if workspace != known and (workspace.path or not known):
            # An excluded path may not have existed when it was given.
            if self._find_targets(self.exclusions.folders):
                self._excluded = None
            self.projects.add(workspace)
            save_workspace(self._archive, workspace)
            self._archive.meta.needs_attribution = has_changed = True
            if self._by_alias is not None and not known:
                self._index(self._by_alias, workspace)
        if known and has_changed:
            self._by_alias = self._excluded = None

    def find_all_targets(self) -> None:
        """Sees which of the workspaces and of the excluded folders are links or worktrees."""
        folders = [folder for known in self.projects.recorded.values() for folder in self._folders_on_disk(known)]
        self._find_targets(folders + self.exclusions.folders)
        self._excluded = None

    def add_targets(self, folder: str, found: list[str]) -> None:
        """Records what a folder stood for on another machine."""
        if self.projects.add_targets(self._archive, folder, found):
            self._excluded, self._archive.meta.needs_attribution = None, True

    def _folders_on_disk(self, workspace: Workspace) -> list[str]:
        if workspace.host or not workspace.path:
            return []
        roots = workspace.folders[1:] if workspace.kind == "multi-root" else ()
        return [self.projects.path_map.follow(folder) for folder in (workspace.path, *roots)]

    def _find_targets(self, folders: list[str]) -> bool:
        """Stores what the disk says of folders, once a sync. Returns whether any of it is news."""
        has_news = False
        for folder in folders:
            if folder not in self._looked_at:
                self._looked_at.add(folder)
                has_news |= self.projects.add_targets(self._archive, paths.key(folder), local_folders.targets(folder))
        if has_news:
            self._archive.meta.needs_attribution = True
        return has_news

    def excludes(self, about: Mention) -> bool:
        """Whether a chat would be excluded with this mention. Nothing is stored."""
        links = [(link.trust, link.target) for link in about.links]
        return bool(self.exclusions) and self._workspaces_of(self._mentions(about.chat_id), links, about.parent_id)[1]

    def remember(self, source: str, rank: int, about: Mention) -> bool:
        """Records a mention. Returns whether the chat is excluded, in which case its title has not been stored."""
        for link in about.links:
            if link.workspace:
                self.add_workspace(link.workspace)
        mentions = self._mentions(about.chat_id)
        old = next((mention for mention in mentions if mention.source == source), None)
        links = [(link.trust, link.target) for link in about.links]
        renewed = {link.trust for link in about.links}
        links += [(trust, target) for trust, target in old.link_list if trust not in renewed] if old else []
        parent_id = about.parent_id or (old.parent_id if old else None)
        others = [mention for mention in mentions if mention is not old]
        excluded = bool(self.exclusions) and self._workspaces_of(others, links, parent_id)[1]
        is_withheld = excluded or tombstones.exists(self._archive, about.chat_id)
        name = ("" if is_withheld else one_line(self.mask(about.name), MAX_NAME)) or (old.name if old else "")
        row = _MentionRow(
            about.chat_id, source, rank, name, about.archived, parent_id, about.is_subagent, json.dumps(links)
        )
        if row != old:
            self._archive.put("mentions", row)
            self.attribute(about.chat_id)
        return excluded

    def attribute(self, chat_id: str, depth: int = 0) -> None:
        """Brings the row of a chat, and those of its subagents, in line with the mentions."""
        if chat := chats.by_id(self._archive, chat_id):
            mentions = self._mentions(chat_id)
            ids, excluded = self._workspaces_of(mentions)
            # A side chat takes its workspace from its parent, but is a chat of its own.
            parents = [] if any(m.parent_id and not m.is_subagent for m in mentions) else mentions
            columns = {
                "name": next((m.name for m in mentions if m.name), chat.opening_line),
                "workspace_id": ids[0] if ids else None,
                "workspace_ids": json.dumps(ids),
                "parent_id": next((m.parent_id for m in parents if m.parent_id not in (None, chat_id)), None),
                "is_subagent": any(m.is_subagent for m in parents),
                "archived": any(m.archived for m in mentions if m.source != IMPORTED or chat.store == IMPORTED),
                "excluded": excluded,
            }
            if any(getattr(chat, name) != value for name, value in columns.items()):
                self._archive.update("chats", "number", chat.number, **columns)
            if chat.excluded and not excluded:
                sync_state.compare_chat_again(self._archive, chat_id)
                self.has_readmitted = True
            if columns["is_subagent"]:
                # A subagent's prompts were written by its parent, not by the user.
                sql = "UPDATE messages SET kind = 'notice', action = 'brief' WHERE chat = ? AND kind = 'prompt'"
                self._archive.run(sql, chat.number)
        if depth < _MAX_DEPTH:
            for child in self._archive.column("SELECT chat_id FROM chats WHERE parent_id = ?", chat_id):
                self.attribute(child, depth + 1)

    def attribute_all(self) -> None:
        """Goes over every chat, if a workspace has become known or an exclusion has changed."""
        if self._archive.meta.needs_attribution:
            with self._archive.transaction():
                for chat_id in self._archive.column("SELECT chat_id FROM chats"):
                    self.attribute(chat_id, _MAX_DEPTH)
                self._archive.meta.needs_attribution = False

    def _mentions(self, chat_id: str) -> list[_MentionRow]:
        sql = f"SELECT {columns_of(_MentionRow)} FROM mentions WHERE chat_id = ? ORDER BY rank DESC, source"
        return [_MentionRow(*row) for row in self._archive.rows(sql, chat_id)]

    def _workspaces_of(
        self, mentions: list[_MentionRow], more: Iterable[_Link] = (), parent_id: str | None = None, depth: int = 0
    ) -> tuple[list[str], bool]:
        """The ids of the best-attested workspaces, and whether one of them is excluded."""
        links = [*more, *(link for mention in mentions for link in mention.link_list)]
        pathless: list[str] = []
        for trust in sorted({trust for trust, _ in links}):
            targets = {target: self._named(target) for level, target in links if level == trust}
            excluded = any(self._is_excluded(*pair) for pair in targets.items()) if self.exclusions else False
            # An alias that fits two folders says nothing.
            ids = [found[0].id for found in targets.values() if len(set(map(identity, found))) == 1]
            if ids or excluded:
                return list(dict.fromkeys(ids)), excluded
            pathless += [target for target in targets if ":" not in target]
        parent_id = parent_id or next((mention.parent_id for mention in mentions if mention.parent_id), None)
        if parent_id and depth < _MAX_DEPTH:
            inherited = self._workspaces_of(self._mentions(parent_id), depth=depth + 1)
            if any(inherited):
                return inherited
        return pathless[:1], False

    def _is_excluded(self, target: str, found: list[Workspace]) -> bool:
        self._excluded = self._excluded or ExcludedProjects(self.exclusions, self.projects)
        return self._excluded.cover(target, found)

    def _named(self, target: str) -> list[Workspace]:
        """The recorded workspaces that have this id or alias."""
        known = self.projects.recorded.get(target)
        if known and not target.startswith("path-"):
            return [known]
        if self._by_alias is None:
            self._by_alias = {}
            for workspace in self.projects.recorded.values():
                self._index(self._by_alias, workspace)
        found = self._by_alias.get(identity(known) if known else target, [])
        # Cursor's own ids go before the ones that we made from a path.
        return sorted(found, key=lambda workspace: (workspace.id.startswith("path-"), workspace.id))

    @staticmethod
    def _index(by_alias: dict[str, list[Workspace]], workspace: Workspace) -> None:
        for alias in (identity(workspace), *workspace.aliases):
            by_alias.setdefault(alias, []).append(workspace)
