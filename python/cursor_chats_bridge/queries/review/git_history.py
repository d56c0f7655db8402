"""Runs of commits and uncommitted work, read with a fixed number of git processes however many commits there are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import BridgeError
from ...text.strings import one_line
from ..files import git_repository, working_tree
from ..files.git_repository import CommittedFile, GitCommit, changed_files, git

MAX_COMMITS = 500
_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
# Stands before a path, in place of a blob's id, for a file as it is on disk.
_ON_DISK = "disk:"
_LOG_ENTRY = re.compile(rb"\0\x01([0-9a-f]+) (\d+)\0([^\0]*)\0([^\0]*)\0")
_LINE_COUNTS = re.compile(r"(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0")
_STATUS = re.compile(r"(?:(R)\d*\0[^\0]+|(\w))\0([^\0]+)\0")
_CHANGES = {"A": "added", "D": "deleted", "R": "renamed"}


@dataclass(frozen=True)
class LoggedCommit(GitCommit):
    """A commit, or with no hash the uncommitted work, whose contents can be loaded ahead."""

    hash: str = ""
    author: str = ""
    subject: str = ""
    contents: Mapping[str, bytes] = field(default_factory=dict)

    def content(self, blob: str | None) -> bytes | None:
        if blob and blob.startswith(_ON_DISK):
            return working_tree.read_regular_file(Path(blob.removeprefix(_ON_DISK)))
        return self.contents[blob] if blob and blob in self.contents else super().content(blob)


@dataclass(frozen=True)
class NetFile:
    # From the top of the repository.
    path: str
    change: str
    lines_added: int | None
    lines_removed: int | None


@dataclass(frozen=True)
class CommitRange:
    # Oldest first. Uncommitted work, if the range has any, is the last.
    commits: list[LoggedCommit]
    files: list[NetFile]


def repository_root(folder: str) -> str | None:
    """The top of the repository in which a folder lies, if it lies in one."""
    return _text(folder, "rev-parse", "--show-toplevel") or None


def branch_range(root: str) -> str | None:
    """The range of the current branch since it left the default one, such as ``main..``. None on that branch."""
    remote_head = _text(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    branches = _text(root, "for-each-ref", "--format=%(HEAD)%(refname:short)", "refs/heads", "refs/remotes/origin")
    is_current = {line[1:]: line[0] == "*" for line in branches.splitlines()}
    for name in filter(None, (remote_head, *_DEFAULT_BRANCHES)):
        if is_current.get(name):
            return None
        if bases := [base for base in (name, f"origin/{name}") if base in is_current]:
            # One of the two can be behind, and would bring in other people's commits.
            return min(bases, key=lambda base: int(_text(root, "rev-list", "--count", f"{base}..HEAD") or 0)) + ".."
    return None


def read_range(root: str, given: str, now: int) -> CommitRange:
    """The commits and net changes of ``A..B``, of ``A..`` with the uncommitted work, or of one commit."""
    first, dots, last = given.strip().replace("...", "..").partition("..")
    if not dots:
        tip = _commit_id(root, first)
        commits = _log(root, "--max-count=1", tip)
        parent = _text(root, "rev-parse", "--verify", "--quiet", f"{tip}^")
        return CommitRange(
            commits, _net_files(root, "diff-tree", "--root", "--no-commit-id", *filter(None, [parent, tip]))
        )
    start, tip = (_commit_id(root, name or "HEAD") for name in (first, last))
    if not (base := _text(root, "merge-base", start, tip)):
        raise BridgeError("BadRange", f"The two ends of '{one_line(given, 80)}' have no commit in common.")
    commits = _log(root, f"--max-count={MAX_COMMITS + 1}", f"{start}..{tip}")
    if len(commits) > MAX_COMMITS:
        raise BridgeError("RangeTooLong", f"A review covers at most {MAX_COMMITS} commits. Give a shorter range.")
    if last:
        return CommitRange(commits, _net_files(root, "diff-tree", base, tip))
    untracked = _text(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    files = _net_files(root, "diff-index", base) + [_untracked_file(root, path) for path in untracked]
    return CommitRange([*commits, _uncommitted(root, untracked, now)], files)


def commits_between(root: str, start: int, end: int) -> list[LoggedCommit]:
    """The current branch's commits of a period, oldest first."""
    return _log(root, f"--max-count={MAX_COMMITS}", f"--since=@{start // 1000}", f"--until=@{end // 1000}", "HEAD")


def with_contents(commits: list[LoggedCommit], files: Iterable[CommittedFile]) -> list[LoggedCommit]:
    """The commits with both sides of these files loaded, as far as they are small. The others load when asked for."""
    blobs = {blob for file in files for blob in (file.blob, file.old_blob) if blob and not blob.startswith(_ON_DISK)}
    if not blobs:
        return commits
    root, sizes, room = commits[0].root, {}, 16 * working_tree.MAX_FILE_BYTES
    listed = git(root, "cat-file", "--batch-check", input="\n".join(blobs).encode()) or b""
    for blob, size in re.findall(r"(\w+) blob (\d+)", listed.decode()):
        if int(size) <= min(room, working_tree.MAX_FILE_BYTES):
            sizes[blob], room = int(size), room - int(size)
    output, position, contents = git(root, "cat-file", "--batch", input="\n".join(sizes).encode()) or b"", 0, {}
    for blob, size in sizes.items() if output else ():
        position = output.index(b"\n", position) + 1
        contents[blob] = output[position : position + size]
        position += size + 1
    return [replace(commit, contents=contents) for commit in commits]


def _text(folder: str, *arguments: str) -> str:
    return (git(folder, *arguments) or b"").decode(errors="replace").rstrip("\r\n")


def _commit_id(root: str, name: str) -> str:
    if commit := _text(root, "rev-parse", "--verify", "--quiet", f"{git_repository.check_name(name)}^{{commit}}"):
        return commit
    text = f"git finds no commit '{name}' in {root}. Give a range such as main.. or v1.0..v1.1."
    raise BridgeError("CommitNotFound", text, "ObjectNotFound")


def _log(root: str, *selection: str) -> list[LoggedCommit]:
    options = ("--raw", "-z", "-M", "--root", "--no-abbrev", "--reverse", "--no-show-signature", "--encoding=UTF-8")
    output = git(root, "log", *options, "--format=%x00%x01%H %ct%x00%an%x00%s%x00", *selection, "--") or b""
    parts, commits = _LOG_ENTRY.split(output), []
    for start in range(1, len(parts), 5):
        id_, seconds, author, subject = (part.decode(errors="replace") for part in parts[start : start + 4])
        # Git drops the milliseconds.
        time, files = int(seconds) * 1000 + 999, changed_files(root, parts[start + 4])
        commits.append(LoggedCommit(root, root, time, files, id_, author, subject))
    return commits


def _net_files(root: str, command: str, *arguments: str) -> list[NetFile]:
    """The files that differ. Unlike ``git diff``, these commands never write the index."""
    counts, statuses = (
        _text(root, command, "-r", "-z", "-M", form, *arguments) for form in ("--numstat", "--name-status")
    )
    changes = {path: _CHANGES.get(renamed or other, "modified") for renamed, other, path in _STATUS.findall(statuses)}
    return [
        NetFile(
            path, changes.get(path, "modified"), *(None if count == "-" else int(count) for count in (added, removed))
        )
        for added, removed, path in _LINE_COUNTS.findall(counts)
    ]


def _untracked_file(root: str, path: str) -> NetFile:
    content = working_tree.read_regular_file(Path(root, path))
    if content is None or b"\0" in content:
        return NetFile(path, "added", None, None)
    return NetFile(path, "added", len(content.splitlines()), 0)


def _uncommitted(root: str, untracked: list[str], now: int) -> LoggedCommit:
    tracked = changed_files(root, git(root, "diff-index", "--raw", "-z", "-M", "HEAD") or b"")
    files = [*tracked, *(CommittedFile(f"{root}/{path}", f"{root}/{path}", None, None) for path in untracked)]
    on_disk = [replace(file, blob=_ON_DISK + file.path if Path(file.path).is_file() else None) for file in files]
    return LoggedCommit(root, root, now, on_disk)
