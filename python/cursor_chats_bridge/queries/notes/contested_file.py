"""A line for Claude when it reads a file that an agent is at, or has changed since Claude last read it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ...archive import chats, selection
from ...archive.chats import ChatFilter
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...home.claude_sessions import Session, checksum
from ...sync import turn_state
from ...text import paths, when
from .. import results
from ..agents import board
from ..context import QueryContext
from ..files import file_changes
from ..lookup import scope
from .wording import chat_label, clock_time, quoted

_REMEMBERED_READS = 1000
# An edit is dated by its start, which an approval can put well before the change.
_EDIT_DURATION = when.HOUR


def contested_file(context: QueryContext, session: Session, path: str, reader: str = "") -> str:
    """The line, or nothing, which is usual. Notes the read in the session. ``reader`` tells subagents apart."""
    context.refresh()
    wanted = paths.resolve(path, context.folder)
    key = checksum(reader, wanted.lower())
    last_read = session.reads.pop(key, None)
    session.reads[key] = [context.now, context.archive.meta.revision]
    session.reads = dict(list(session.reads.items())[-_REMEMBERED_READS:])

    edits = [edit for edit in _edits_of_running_agents(context) if _changes(context, edit, wanted)]
    if not edits and last_read:
        edits = [edit for edit in _edits_since(context, *last_read) if _changes(context, edit, wanted)]
    if not edits:
        return ""
    edit = max(edits, key=lambda edit: edit.sort_time)
    chat = chats.root_of(context.archive, context.chat(edit.chat))
    turn = turn_state.state_of_chat(context.archive, chat, context.clock())
    verb = "began to change" if edit.status == "running" else "deleted" if edit.action == "delete" else "changed"
    line = f"Cursor's agent in the chat {chat_label(chat)} {verb} {quoted(paths.relative(path, context.folder), 200)}"
    line += f" at {clock_time(edit.time, context.now)}"
    if turn.is_busy:
        doing = "still working" if turn.state == "working" else "waiting for the user, in mid-turn,"
        return f"{line}, and was {doing} at {clock_time(context.now, context.now)}."
    return f"{line}." + (f" This session last read it at {clock_time(last_read[0], context.now)}." if last_read else "")


def _edits_of_running_agents(context: QueryContext) -> Iterator[MessageRow]:
    """From every project: an agent in another window can be at the same file."""
    for run in board.recent_runs(context):
        if run.turn.is_busy:
            for edits in board.turn_files(context, run.chat).values():
                yield from edits


def _edits_since(context: QueryContext, time: int, revision: int) -> Iterator[MessageRow]:
    chosen = Selection(
        ChatFilter(),
        states=("current",),
        actions=("edit", "delete"),
        start=time - _EDIT_DURATION,
        after_revision=revision,
        with_inherited=False,
    )
    return filter(file_changes.changes_a_file, selection.rows(context.archive, chosen, "time", with_output=False))


def _changes(context: QueryContext, edit: MessageRow, wanted: str) -> bool:
    """Whether an edit is of this very file, also through a linked folder. Its twin in a worktree is another file."""
    if not edit.path or paths.last_part(paths.key(edit.path)).lower() != paths.last_part(wanted).lower():
        return False
    chat = context.chat(edit.chat)
    workspace = scope.workspaces_of_chat(context, chat)[0]
    if workspace.host and workspace not in scope.current_project(context):
        return False
    edited = paths.resolve(edit.path, results.in_chat(context, chat).workspace_path)
    # Looking at a path on a network share would connect to whichever host a chat names.
    is_local = paths.is_absolute(edited) and not edited.startswith("//") and "\0" not in edited + wanted
    return edited == wanted or (is_local and _is_same_file(edited, wanted))


def _is_same_file(first: str, second: str) -> bool:
    """Whether two local paths lead to one file. Only the disk can say that letter case tells them apart."""
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first).lower() == os.path.realpath(second).lower()
