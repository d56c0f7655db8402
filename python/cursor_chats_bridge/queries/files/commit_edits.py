"""The edits that went into a git commit, whoever made the commit."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from ...archive import file_calls, messages
from ...archive.messages import MessageRow
from ...errors import BridgeError
from ...shell import effects
from ...text import paths, when
from ...text.line_matching import bare_lines
from ...text.strings import counted, one_line
from ..lookup import scope
from . import blame, file_lookup, git_repository, text_format, turn_calls, working_tree
from .file_changes import changes_a_file
from .file_lookup import FileIndex
from .git_repository import CommittedFile, GitCommit


def edits_in(files: FileIndex, name: str, workspace: list[str] | None) -> list[int]:
    """The ids of the edits, oldest first. The repository is that of the workspace, or else of the caller's folder."""
    context, name = files.context, git_repository.check_name(name)
    named = [place.path for place in scope.resolve(context, workspace) or [] if place.path and place.kind == "folder"]
    folders = [*filter(working_tree.is_local, named), *filter(None, [context.folder])]
    # HEAD means the caller's own, when it stands in another worktree of the workspace.
    if context.folder and workspace in (["."], [context.folder]):
        folders.insert(0, context.folder)
    folders = list(dict.fromkeys(map(working_tree.callers_path, folders)))
    commit = next(filter(None, (git_repository.find_commit(folder, name) for folder in folders)), None)
    if not commit:
        return _before_recorded_commit(files, name, folders)
    ids, others = [], []
    for file in commit.files:
        edits = edits_of(files, commit, file)
        ids += [edit.id for edit in edits]
        others += [] if edits else [one_line(paths.relative(file.path, commit.root), 60)]
    if ids and others:
        names = ", ".join(others[:8]) + (", ..." if len(others) > 8 else "")
        context.warn(
            "OtherAuthors", f"No recorded edit went into {counted(len(others), 'file')} of the commit: {names}"
        )
    return file_calls.in_order(context.archive, ids)


def edits_of(files: FileIndex, commit: GitCommit, file: CommittedFile) -> list[MessageRow]:
    """The edits that went into one file of a commit, oldest first."""
    context, keys = files.context, set[str]()
    for path in {file.path, file.old_path}:
        keys |= {paths.key(path), *file_lookup.in_other_checkouts(path, files.calls, files.local_roots)}
    edits = [row for row in files.rows(keys) if changes_a_file(row) and row.time <= commit.time + when.CLOCK_TOLERANCE]
    if not edits:
        return []
    old, new = commit.content(file.old_blob), commit.content(file.blob)
    if old is None or new is None:
        context.warn("FileTooLarge", f"A file over {working_tree.MAX_FILE_BYTES >> 20} MB in the commit was left out.")
        return []
    old_versions, new_versions = text_format.versions_of(old), text_format.versions_of(new)
    # An edit that made exactly the committed text came first, whatever the two clocks say.
    while edits and edits[-1].time > commit.time and edits[-1].after_version not in new_versions:
        edits.pop()
    # Whatever led to the parent's text went into an earlier commit.
    edits = list(takewhile(lambda edit: edit.after_version not in old_versions, reversed(edits)))[::-1]
    if chain := _unbroken_chain(edits, old_versions, new_versions):
        return chain
    old_lines, new_lines = (bare_lines(data.decode(errors="replace")) for data in (old, new))
    ids = blame.contributors(context, edits, old_lines, new_lines)
    ids |= {edit.id for edit in edits[-1:] if edit.action == "delete" and not file.blob}
    return [edit for edit in edits if edit.id in ids]


def _unbroken_chain(edits: list[MessageRow], old_versions: set[str], new_versions: set[str]) -> list[MessageRow]:
    """The edits that lead from the old text to the new with nothing in between, if there are such. Hashes suffice."""
    chain, wanted = [], new_versions
    for edit in reversed(edits):
        if edit.after_version in wanted and edit.before_version:
            chain.append(edit)
            if edit.before_version in old_versions:
                return chain
            wanted = {edit.before_version}
    return []


def _before_recorded_commit(files: FileIndex, name: str, folders: list[str]) -> list[int]:
    """For a commit that the agent made and that git cannot show here: the chat's edits since its commit before."""
    context, archive, wanted = files.context, files.context.archive, name.lower()
    commands = file_calls.commands_containing(archive, replace(files.chosen, start=None), ["git"])
    previous: dict[int, int] = {}
    for row in messages.load(archive, file_calls.in_order(archive, [id_ for id_, _ in commands])):
        hashes = [made.hash for made in effects.commits_made(row.command or "", row.output or "")]
        if len(wanted) >= 7 and any(
            made_hash.startswith(wanted) or wanted.startswith(made_hash) for made_hash in hashes
        ):
            text = "git has no such commit here, so these are the edits of its chat since that chat's commit before."
            context.warn("CommitNotHere", f"{text} Not all of them need be in it.")
            calls = turn_calls.calls_of_chat(context, turn_calls.main_chat(context, row.chat), previous.get(row.chat))
            return [call.row.id for call in calls if changes_a_file(call.row) and call.row.sort_time <= row.sort_time]
        if hashes:
            previous[row.chat] = row.sort_time
    where = one_line(", ".join(folders), 300)
    text = f"git finds no commit '{name}' in {where}. Ask from inside the repository, or give its workspace."
    raise BridgeError("CommitNotFound", text, "ObjectNotFound")
