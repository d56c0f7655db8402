"""Deciding a chat's workspace, name and parent from what its sources say."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ... import local_folders
from ...model import Link, Mention, Rank, Workspace
from ...text import paths
from ...text.strings import one_line
from .. import chats, moves, named_paths, sync_state, tombstones
from ..chats import IMPORTED, ChatRow
from ..connection import Archive, columns_of
from ..content import Mask
from ..exclusions import FOLDER_PREFIX, SLUG_PREFIX, ExcludedProjects, Exclusions
from ..projects import Projects
from ..workspaces import has_unknown_roots, identity, is_remote, save_workspace
from .chat_secrets import ChatSecrets

MAX_NAME = 200
_MAX_DEPTH = 3
# The source and the trust of the link to an excluded folder in which a chat worked on files.
_FILES_SOURCE, _FILES_TRUST = "its files", 100
_EXCLUDED_COPIES = "SELECT chat_id FROM copies WHERE verdict = 'excluded'"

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


def link_targets_of_excluded_chats(archive: Archive) -> set[str]:
    excluded = f"{_EXCLUDED_COPIES} UNION ALL SELECT chat_id FROM chats WHERE excluded"
    stored = archive.column(f"SELECT DISTINCT links FROM mentions WHERE chat_id IN ({excluded})")
    return {target for links in stored for _, target in json.loads(links)}


class Attribution:
    """Records what sources say about chats, and keeps the chats' rows in step with it. It serves one sync."""

    def __init__(self, archive: Archive, mask: Mask, exclusions: Exclusions) -> None:
        self._archive, self.mask, self.exclusions = archive, mask, exclusions
        # Whether a chat that was excluded no longer is, and so has to be read again.
        self.has_readmitted = False
        # The chats that are not stored yet, because their place is unknown.
        self.waiting_chats: set[str] = set()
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
            self._find_targets(self.exclusions.folders)
            self.projects.add(workspace)
            save_workspace(self._archive, workspace)
            self._archive.meta.needs_attribution = has_changed = True
            if self._by_alias is not None and not known:
                self._index(self._by_alias, workspace)
            if any(map(local_folders.is_avoided, self._folders_on_disk(workspace))):
                self._archive.meta.unseen_workspaces = json.dumps(sorted({*self.unseen_workspaces(), workspace.id}))
        if has_changed:
            self._excluded = None
            if known:
                self._by_alias = None

    def unseen_workspaces(self) -> list[str]:
        """The ids of the workspaces whose folders the background job had to stay out of."""
        return list(json.loads(self._archive.meta.unseen_workspaces))

    def find_all_targets(self) -> None:
        """Sees which of the workspaces and of the excluded folders are links or worktrees."""
        folders = [folder for known in self.projects.recorded.values() for folder in self._folders_on_disk(known)]
        self._find_targets(folders + self.exclusions.folders)
        self._excluded = None

    def add_targets(self, folder: str, targets: list[str]) -> None:
        """Records what a folder stood for on another machine."""
        if self.projects.add_targets(self._archive, folder, targets):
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

    def excludes(self, about: Mention, files: Iterable[str] = ()) -> bool:
        """Whether a chat would be excluded with this mention, and these files that it worked on. Nothing is stored."""
        links = [(link.trust, link.target) for link in about.links]
        workspaces = [workspace for _, target in links for workspace in self._named(target)]
        return self._is_excluded(self._mentions(about.chat_id), links, about.parent_id) or bool(
            self._excluded_folder(files, workspaces)
        )

    def has_known_place(self, chat_id: str) -> bool:
        """Whether a chat is known to belong to a folder."""
        workspaces = self._workspaces_of_chat(chat_id)
        if not workspaces:
            return any(target.startswith(SLUG_PREFIX) for target in link_targets(self._archive, chat_id))
        return all(workspace.folders and not has_unknown_roots(workspace) for workspace in workspaces)

    def is_in_unseen_folder(self, chat_id: str) -> bool:
        """Whether a chat's folder has yet to be looked at, and so may be a worktree of an excluded project."""
        unseen = self.unseen_workspaces()
        return bool(unseen) and any(workspace.id in unseen for workspace in self._workspaces_of_chat(chat_id))

    def remember_files(self, chat_id: str, files: Iterable[str]) -> bool:
        """Links a chat to an excluded folder, if one holds any of the files that it worked on. Returns whether so."""
        if folder := self._excluded_folder(files, self._workspaces_of_chat(chat_id)):
            link = Link(_FILES_TRUST, FOLDER_PREFIX + folder)
            self.remember(_FILES_SOURCE, Rank.JOURNAL, Mention(chat_id, links=[link]))
        return bool(folder)

    def _excluded_folder(self, files: Iterable[str], workspaces: list[Workspace]) -> str | None:
        """The folder of one of a chat's files that lies in an excluded project, if any does."""
        if not self.exclusions:
            return None
        own = next((workspace.path for workspace in workspaces if workspace.path), None)
        resolved = {paths.resolve(file, own) for file in files}
        # A path may be a folder itself. A file's folder sorts first, so that the file's name is not stored.
        folders = filter(paths.is_absolute, sorted(resolved.union(map(posixpath.dirname, resolved))))
        # In a chat that has a project, a folder called "api" or "docs" is no other project.
        return next((path for path in folders if self._excluded_projects().cover_folder(path, by_name=not own)), None)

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
        excluded = self._is_excluded(others, links, parent_id)
        is_withheld = excluded or tombstones.exists(self._archive, about.chat_id)
        name = ("" if is_withheld else self._masked_name(about)) or (old.name if old else "")
        row = _MentionRow(
            about.chat_id, source, rank, name, about.archived, parent_id, about.is_subagent, json.dumps(links)
        )
        if row != old:
            self._archive.put("mentions", row)
            self.attribute(about.chat_id)
        return excluded

    def _masked_name(self, about: Mention) -> str:
        name = about.name and ChatSecrets(self._archive, about.chat_id).mask_text(self.mask(about.name))
        return one_line(name, MAX_NAME)

    def attribute(self, chat_id: str, depth: int = 0) -> None:
        """Brings the row of a chat, and those of its subagents, in line with the mentions."""
        archive, chat = self._archive, chats.by_id(self._archive, chat_id)
        if chat or self.exclusions:
            mentions = self._mentions(chat_id)
            is_excluded = self._is_excluded(mentions)
            if chat:
                self._update_row(chat, mentions, is_excluded)
            elif is_excluded and archive.run("UPDATE mentions SET name = '' WHERE chat_id = ? AND name != ''", chat_id):
                # A list of chats gave its title before its place was known.
                archive.meta.needs_wipe = True
            if not is_excluded and ((chat and chat.excluded) or self._has_excluded_copy(chat_id)):
                sync_state.compare_chat_again(archive, chat_id)
                self.has_readmitted = True
        if depth < _MAX_DEPTH:
            for child in archive.column("SELECT DISTINCT chat_id FROM mentions WHERE parent_id = ?", chat_id):
                self.attribute(child, depth + 1)

    def _has_excluded_copy(self, chat_id: str) -> bool:
        return bool(self.exclusions and self._archive.value(f"{_EXCLUDED_COPIES} AND chat_id = ?", chat_id))

    def _update_row(self, chat: ChatRow, mentions: list[_MentionRow], is_excluded: bool) -> None:
        ids = self._workspace_ids(mentions)
        # A side chat takes its workspace from its parent, but is a chat of its own.
        parents = [] if any(m.parent_id and not m.is_subagent for m in mentions) else mentions
        columns = {
            "name": next((m.name for m in mentions if m.name), chat.opening_line),
            "workspace_id": ids[0] if ids else None,
            "workspace_ids": json.dumps(ids),
            "parent_id": next((m.parent_id for m in parents if m.parent_id not in (None, chat.chat_id)), None),
            "is_subagent": any(m.is_subagent for m in parents),
            "archived": any(m.archived for m in mentions if m.source != IMPORTED or chat.store == IMPORTED),
            "excluded": is_excluded,
        }
        if any(getattr(chat, name) != value for name, value in columns.items()):
            self._archive.update("chats", "number", chat.number, **columns)
        if columns["is_subagent"]:
            # A subagent's prompts were written by its parent, not by the user.
            sql = "UPDATE messages SET kind = 'notice', action = 'brief' WHERE chat = ? AND kind = 'prompt'"
            self._archive.run(sql, chat.number)
        if self.projects.path_map and ids and ids[0] in self.workspaces and is_remote(self.workspaces[ids[0]]):
            moves.undo_for_chat(self._archive, chat.number)

    def attribute_all(self) -> None:
        """Goes over every chat, if a workspace has become known or an exclusion has changed."""
        archive = self._archive
        if archive.meta.needs_attribution:
            with archive.transaction():
                if self.exclusions:
                    for chat in chats.select(archive, chats.ChatFilter(with_excluded=True)):
                        self.remember_files(chat.chat_id, named_paths.of_chat(archive, chat.number))
                for chat_id in archive.column(f"SELECT chat_id FROM chats UNION {_EXCLUDED_COPIES}"):
                    self.attribute(chat_id, _MAX_DEPTH)
                archive.meta.needs_attribution = False

    def _mentions(self, chat_id: str) -> list[_MentionRow]:
        sql = f"SELECT {columns_of(_MentionRow)} FROM mentions WHERE chat_id = ? ORDER BY rank DESC, source"
        return [_MentionRow(*row) for row in self._archive.rows(sql, chat_id)]

    def _workspaces_of_chat(self, chat_id: str) -> list[Workspace]:
        known = self.projects.recorded
        return [known[id_] for id_ in self._workspace_ids(self._mentions(chat_id)) if id_ in known]

    def _workspace_ids(self, mentions: list[_MentionRow], depth: int = 0) -> list[str]:
        """The ids of the best-attested workspaces, or else those of the chat's parent."""
        links = [link for mention in mentions for link in mention.link_list]
        pathless: list[str] = []
        for trust in sorted({trust for trust, _ in links}):
            targets = {target: self._named(target) for level, target in links if level == trust}
            # An alias that fits two folders says nothing.
            if ids := [named[0].id for named in targets.values() if len(set(map(identity, named))) == 1]:
                return list(dict.fromkeys(ids))
            pathless += [target for target in targets if ":" not in target]
        parent_id = next((mention.parent_id for mention in mentions if mention.parent_id), None)
        inherited = parent_id and depth < _MAX_DEPTH and self._workspace_ids(self._mentions(parent_id), depth + 1)
        return inherited or pathless[:1]

    def _is_excluded(
        self, mentions: list[_MentionRow], more: Iterable[_Link] = (), parent_id: str | None = None, depth: int = 0
    ) -> bool:
        """Whether any link of a chat or of its parent, however little it is trusted, leads to an excluded project."""
        if not self.exclusions:
            return False
        excluded, links = self._excluded_projects(), [*more, *(link for row in mentions for link in row.link_list)]
        named = {target: self._named(target) for _, target in links}
        if any(excluded.cover(target, workspaces) for target, workspaces in named.items()):
            return True
        is_placed = any(workspace.folders for workspaces in named.values() for workspace in workspaces)
        if not is_placed and any(map(excluded.may_cover_slug, named)):
            return True
        parent_id = parent_id or next((mention.parent_id for mention in mentions if mention.parent_id), None)
        return bool(parent_id and depth < _MAX_DEPTH and self._is_excluded(self._mentions(parent_id), depth=depth + 1))

    def _excluded_projects(self) -> ExcludedProjects:
        self._excluded = self._excluded or ExcludedProjects(self.exclusions, self.projects)
        return self._excluded

    def _named(self, target: str) -> list[Workspace]:
        """The recorded workspaces that have this id or alias."""
        known = self.projects.recorded.get(target)
        if known and not target.startswith("path-"):
            return [known]
        if self._by_alias is None:
            self._by_alias = {}
            for workspace in self.projects.recorded.values():
                self._index(self._by_alias, workspace)
        named = self._by_alias.get(identity(known) if known else target, [])
        # Cursor's own ids go before the ones that we made from a path.
        return sorted(named, key=lambda workspace: (workspace.id.startswith("path-"), workspace.id))

    @staticmethod
    def _index(by_alias: dict[str, list[Workspace]], workspace: Workspace) -> None:
        for alias in (identity(workspace), *workspace.aliases):
            by_alias.setdefault(alias, []).append(workspace)
