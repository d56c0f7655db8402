"""Which chats wrote the commits of a repository."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...text import paths, when
from ...text.strings import one_line
from ..context import QueryContext
from ..files import commit_edits, file_lookup, snapshots, turn_calls
from ..files.file_lookup import FileIndex
from ..files.git_repository import CommittedFile
from ..lookup import scope
from . import git_history
from .git_history import LoggedCommit


@dataclass(frozen=True)
class ReviewedCommit:
    hash: str
    subject: str
    # None for a commit that the agent reported, and that git does not show here.
    author: str | None
    time: datetime
    # The chats whose edits are in it. None are in a person's own commit.
    chat_ids: list[str]


@dataclass
class Authorship:
    """The recorded edits that went into some commits of a repository."""

    context: QueryContext
    root: str
    commits: list[LoggedCommit]
    # Edits before this time are not looked at.
    start: int | None = None

    @cached_property
    def edits(self) -> dict[tuple[str, str], list[MessageRow]]:
        """The edits by the commit's hash and the file's full path."""
        index = self._index()
        names = {paths.last_part(key).lower() for key in index.calls}
        edited = {file for commit in self.commits for file in commit.files if _names(file) & names}
        return {
            (commit.hash, file.path): commit_edits.edits_of(index, commit, file)
            for commit in git_history.with_contents(self.commits, edited)
            for file in commit.files
            if file in edited
        }

    def described(self, commit: LoggedCommit) -> ReviewedCommit:
        chat_ids = self._chat_ids(row for file in commit.files for row in self.edits.get((commit.hash, file.path), []))
        subject = one_line(snapshots.masked(self.context, commit.subject), 200)
        return ReviewedCommit(commit.hash, subject, one_line(commit.author, 80), when.local(commit.time), chat_ids)

    def chats_by_path(self) -> dict[str, list[str]]:
        """The chats that wrote each file, by its last full path."""
        rows: dict[str, list[MessageRow]] = {}
        for commit in self.commits:
            for file in commit.files:
                rows[file.path] = rows.pop(file.old_path, []) + self.edits.get((commit.hash, file.path), [])
        return {path: self._chat_ids(edits) for path, edits in rows.items()}

    def _chat_ids(self, rows: Iterable[MessageRow]) -> list[str]:
        numbers = dict.fromkeys(row.chat for row in sorted(rows, key=lambda row: row.sort_time))
        return list(dict.fromkeys(turn_calls.main_chat(self.context, number).chat_id for number in numbers))

    def _index(self) -> FileIndex:
        """The edits of the workspaces in the repository and around it. A monorepo can hold several."""
        context, root = self.context, paths.key(self.root)
        inside = [own for own in scope.in_use(context) if any(paths.contains(root, folder) for folder in own.folders)]
        chats = scope.within(context, inside + scope.match(context, self.root, []).workspaces)
        return file_lookup.index_of(context, Selection(chats, start=self.start, with_inherited=False))


def _names(file: CommittedFile) -> set[str]:
    return {paths.last_part(paths.key(path)).lower() for path in (file.path, file.old_path)}
