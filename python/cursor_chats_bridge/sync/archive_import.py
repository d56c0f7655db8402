"""Taking in another archive's chats under this machine's settings. The caller holds the writer's lock."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .. import local_folders, masking
from ..archive import chats, content, messages, moves, named_paths, tombstones
from ..archive.chats import IMPORTED, ChatRow
from ..archive.connection import Archive
from ..archive.exclusions import ExcludedProjects, Exclusions
from ..archive.ingest import attribution, hidden_messages
from ..archive.ingest.attribution import Attribution
from ..archive.maintenance import merge
from ..archive.maintenance.import_source import Source
from ..archive.messages import MessageRow
from ..archive.projects import Projects, moved
from ..archive.workspaces import identity
from ..cursor import workspaces
from ..home.settings import Settings
from ..model import Link, Mention, Rank, Workspace
from ..text.path_map import PathMap

Fate = Literal["new", "merged", "unchanged", "excluded there", "excluded here", "erased", "unreadable"]

_SECONDS_PER_COMMIT = 0.3


@dataclass
class ImportCounts:
    chats: Counter[Fate] = field(default_factory=Counter)
    new_messages: int = 0


class ArchiveImport:
    """One import. Each chat is taken wholly or not at all, so an import that is cut short can be run again."""

    def __init__(
        self, archive: Archive, source: Source, settings: Settings, their_exclusions: Sequence[str], own_map: PathMap
    ) -> None:
        """``own_map`` applies only to the imported chats, before the path map of the settings."""
        self._archive, self._source, self._redact, self._own_map = archive, source, settings.redact, own_map
        self._mask: content.Mask = masking.mask if settings.redact else str
        self._path_map = settings.path_map
        exclusions = Exclusions(settings.exclude_workspaces, workspaces.aliases)
        self._attribution = Attribution(archive, self._mask, exclusions)
        theirs = source.projects
        every_move = theirs.path_map.updated(own_map.moves).updated(settings.path_map.moves)
        self._excluded: dict[Fate, ExcludedProjects] = {
            "excluded there": ExcludedProjects(Exclusions(their_exclusions, workspaces.aliases), theirs),
            "excluded here": ExcludedProjects(
                exclusions, Projects(theirs.recorded, every_move, self._attribution.projects.targets | theirs.targets)
            ),
        }
        # The id here of each of their workspaces that has been added.
        self._ids: dict[str, str] = {}
        self._counts = ImportCounts()

    def run(self, commit: Callable[[], None], on_progress: Callable[[int, int], None]) -> ImportCounts:
        """Merges every chat, inside the caller's transaction. ``commit`` is called now and then."""
        with self._source.transaction():
            hidden_messages.restore(self._source)
        numbers, committed = self._source.chat_numbers(), time.monotonic()
        for done, number in enumerate(numbers):
            on_progress(done, len(numbers))
            self._counts.chats[self._import_or_skip(number)] += 1
            if time.monotonic() > committed + _SECONDS_PER_COMMIT:
                commit()
                committed = time.monotonic()
        on_progress(len(numbers), len(numbers))
        self._counts.chats["excluded there"] += self._source.count_kept_out()
        return self._counts

    def _import_or_skip(self, number: int) -> Fate:
        try:
            with self._archive.savepoint():
                chat = chats.by_number(self._source, number)
                return self._import(chat) if chat else "unreadable"
        except (ValueError, TypeError, AttributeError):
            # Damage inside a value, which SQLite's own check does not see.
            self._attribution.reload()
            self._ids.clear()
            return "unreadable"

    def _import(self, chat: ChatRow) -> Fate:
        if chat.excluded:
            return "excluded there"
        known = self._source.projects.recorded
        their_workspaces = [known[id_] for id_ in json.loads(chat.workspace_ids) if id_ in known]
        # With no known workspace, what its sources said may still find one here.
        targets = [workspace.id for workspace in their_workspaces] or attribution.link_targets(
            self._source, chat.chat_id
        )
        for fate, excluded in self._excluded.items():
            if any(excluded.cover(target, their_workspaces) for target in targets):
                return fate
        about = self._mention(chat, [self._add_workspace(workspace) for workspace in their_workspaces] or targets)
        files = map(self._own_map.follow, named_paths.of_chat(self._source, chat.number))
        if self._attribution.excludes(about, files):
            return "excluded here"
        is_erased = tombstones.erased_only_here(self._archive, self._source, chat)
        every = merge.entries(self._source, chat.number)
        wanted = [entry for entry in every if not is_erased(entry.record, entry.time)]
        if all(entry.state == "superseded" for entry in wanted):
            return "erased" if len(wanted) < len(every) else "unchanged"
        merging = merge.ChatMerge(self._archive, self._chat_as_stored(chat), wanted, self._messages_as_stored)
        merging.run(self._attribution)
        if merging.has_changed or not ((ours := chats.by_id(self._archive, chat.chat_id)) and ours.workspace_id):
            self._attribution.remember(IMPORTED, Rank.JOURNAL, about)
            self._attribution.attribute(chat.chat_id)
        self._counts.new_messages += merging.added
        return "new" if merging.is_new else "merged" if merging.has_changed else "unchanged"

    @staticmethod
    def _mention(chat: ChatRow, targets: list[str]) -> Mention:
        # The least trusted kind of link, so that this machine's Cursor has the last word.
        links = [Link(workspaces.STRAY_FIELD, target) for target in targets]
        name = "" if chat.name == chat.opening_line else chat.name
        return Mention(chat.chat_id, name, bool(chat.archived), chat.parent_id, bool(chat.is_subagent), links)

    def _add_workspace(self, recorded: Workspace) -> str:
        """Returns the workspace's id here. One that we know already stays as it is."""
        if recorded.id not in self._ids:
            theirs, ours = self._source.projects, self._attribution.projects
            workspace = moved(theirs.workspaces[recorded.id], self._own_map)
            if workspace.path and workspace.path != theirs.workspaces[recorded.id].path:
                # Cursor's id stands for the old path, which is in use here.
                new_id = f"path-{chats.number_of(identity(workspace)):x}"
                workspace = replace(workspace, id=new_id, aliases=workspaces.aliases(workspace.path))
            if workspace.id not in ours.recorded:
                self._attribution.add_workspace(workspace)
                self._add_targets(workspace, theirs.targets.get(recorded.folders[0], ()) if recorded.folders else ())
            if recorded.path and workspace.path:
                former = [recorded.path, *theirs.former_paths(theirs.workspaces[recorded.id])]
                ours.add_former_paths(self._archive, workspace.folders[0], former)
            self._ids[recorded.id] = workspace.id
        return self._ids[recorded.id]

    def _add_targets(self, workspace: Workspace, targets: Sequence[str]) -> None:
        """Records the other machine's links and worktrees, unless the folder exists on this disk."""
        if targets and not local_folders.exists(workspace.path or ""):
            here = [self._own_map.follow_key(self._source.projects.path_map.follow_key(target)) for target in targets]
            self._attribution.add_targets(workspace.folders[0], here)

    def _chat_as_stored(self, chat: ChatRow) -> ChatRow:
        mask = self._mask
        if tombstones.exists(self._archive, chat.chat_id):
            chat = replace(chat, subtitle="", todos=None)
        return replace(
            chat,
            subtitle=mask(chat.subtitle),
            todos=content.encode_todos(content.decode_todos(chat.todos), mask),
            model=chat.model and mask(chat.model),
            branch=chat.branch and mask(chat.branch),
            mode=chat.mode and mask(chat.mode),
        )

    def _messages_as_stored(self, ids: Sequence[int]) -> Iterator[MessageRow]:
        for row in messages.load(self._source, ids):
            row.path, row.recorded_path = row.path and self._own_map.follow(row.path), None
            yield moves.moved(content.masked(row) if self._redact else row, self._path_map)
