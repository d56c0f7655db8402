"""Which chats edited a file, and which edit wrote a line or went into a commit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ...archive import messages, selection
from ...archive.messages import MessageRow
from ...errors import BridgeError
from ...text import paths, when
from ...text.answers import is_bare_answer
from ...text.line_matching import bare_lines
from ...text.strings import counted, one_line
from .. import results
from ..context import QueryContext
from ..results import InChat, Loadable
from . import blame, file_lookup, snapshots, text_format, turn_calls, working_tree
from .file_changes import changes_a_file
from .file_lookup import FileIndex

# As compilers and editors write a place: a.py:42, or a.py:42:7.
_WITH_LINE = re.compile(r"(.{2,}?):(\d{1,9})(?::\d{1,9})?:?")
_MOST_ANSWERS = 50


@dataclass(frozen=True)
class FileEdit(InChat):
    message_id: str
    time: datetime
    time_is_estimated: bool
    state: str
    path: str
    tool: str
    status: str
    lines_added: int | None
    lines_removed: int | None
    # The latest request that says what is wanted.
    prompt: str | None
    diff: str | None
    # The turn's own prompt, where that was only an answer such as "yes, the second one".
    follow_up: str | None
    # For a subagent, whose prompt another agent wrote: what the user had asked for.
    parent_prompt: str | None


def history(
    context: QueryContext,
    *,
    path: list[str] | None = None,
    workspace: list[str] | None = None,
    since: str | None = None,
    line: int | None = None,
    commit: str | None = None,
) -> Loadable[FileEdit]:
    """The edits of these files, oldest first. Those that failed or were rejected are included, with that status."""
    wanted = file_lookup.tidy(path or ([] if commit else [""]))
    places = [_with_line(file, line) for file in wanted]
    has_lines = any(number is not None for _, number in places)
    if commit and (has_lines or line):
        raise BridgeError("LineAndCommit", "Give a line or a commit, not both.")
    start, _ = when.parse_range(since, None, context.now)
    context.refresh(start)
    if has_lines and not workspace and all(file_lookup.own_project(context, file) for file, _ in places):
        workspace = ["."]
    # A line or a commit is traced through every edit, and only the answer is limited in time.
    files = file_lookup.index(context, workspace, None if has_lines or commit else start)
    ids = files.ids(key for file, number in places if number is None for key in files.matching(file))
    if commit:
        from . import commit_edits

        chosen = set(ids)
        ids = [id_ for id_ in commit_edits.edits_in(files, commit, workspace) if not wanted or id_ in chosen]
    for file, number in places:
        if number is not None:
            ids += [edit.id for edit in _blamed(files, file, number) if edit.id not in ids]
    if start is not None and (has_lines or commit):
        ids = [row.id for row in messages.load(context.archive, ids, with_output=False) if row.time >= start]
    if not ids and not any(note.code == "NoBlame" for note in context.warnings):
        what = "edit by Cursor's agent (changes made by shell commands are not seen)"
        context.explain_empty(what, {"path": wanted, "commit": commit, "workspace": workspace, "since": start})

    def load(chosen: Sequence[int]) -> Iterator[FileEdit]:
        return (_edit(context, row) for row in messages.load(context.archive, chosen))

    return Loadable(ids, load)


def _with_line(path: str, line: int | None) -> tuple[str, int | None]:
    if match := _WITH_LINE.fullmatch(path):
        path, line = match[1], int(match[2]) if line is None else line
    if line is not None and line < 1:
        raise BridgeError("BadLine", "Lines are counted from 1.")
    return path, line


def _blamed(files: FileIndex, path: str, line: int) -> list[MessageRow]:
    """The edit that wrote this line as it stands now, if an agent did."""
    context, key = files.context, files.one_file(path)
    edits = [row for row in files.rows([key] if key else []) if changes_a_file(row)]
    if not key or not edits:
        return []
    lines, shown = bare_lines(_text_now(files, path, key, edits[-1])), one_line(path, 150)
    if line > len(lines):
        raise BridgeError("BadLine", f"{shown} has {counted(len(lines), 'line')}, so there is no line {line}.")
    authors = list(blame.authors(context, edits, lines, [line - 1]).values())
    if not authors:
        text = f"Line {line} of {shown}, as it stands, comes from no recorded edit ({len(edits):,} of this file)."
        context.warn("NoBlame", f"{text} A person, a shell command or another tool wrote it.")
    return authors


def _text_now(files: FileIndex, path: str, key: str, last: MessageRow) -> str:
    """The caller's own file, or else the workspace's. Where neither is in reach, what the agent left."""
    context, tree, shown = files.context, files.tree(last.chat), one_line(path, 150)
    own = working_tree.callers_path(working_tree.full_path(path, context.folder))
    data = working_tree.read_regular_file(Path(own)) if working_tree.is_local(own) else None
    recorded = working_tree.full_path(last.path or "", tree.folder)
    file = recorded if paths.key(recorded) == key else key
    text = snapshots.text_of(context, last, last.after_version)
    if (data := tree.read(file) if data is None else data) is not None:
        if not (reading := text_format.as_utf8(data, [(text or "").encode()])):
            raise BridgeError("NotUtf8", f"{shown} is in an unknown encoding. Save it as UTF-8.", "InvalidData")
        return reading[0].decode()
    if tree.exists(file) is False:
        raise BridgeError(
            "FileNotFound", f"{shown} is not on disk. Leave out the line for its history.", "ObjectNotFound"
        )
    limit = f"it is remote, behind a link or over {working_tree.MAX_FILE_BYTES >> 20} MB"
    if text is None:
        raise BridgeError("FileNotFound", f"{shown} cannot be read ({limit}), and Cursor has no snapshot.", "ReadError")
    context.warn("NotOnDisk", f"{shown} cannot be read ({limit}), so lines are counted as the agent left them.")
    return text


def _edit(context: QueryContext, row: MessageRow) -> FileEdit:
    chat, request = context.chat(row.chat), selection.request_before(context.archive, row)
    cause, parent_turn = _cause(context, request), _turn_of_parent(context, row) if chat.parent_id else None
    parent_cause = _cause(context, parent_turn.request) if parent_turn else None
    return FileEdit(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        state="rewound" if parent_turn and parent_turn.is_rewound else results.state_of(row, chat),
        path=row.path or "",
        tool=row.tool or "",
        status=row.status or "",
        lines_added=row.lines_added,
        lines_removed=row.lines_removed,
        prompt=cause.text if cause else None,
        diff=row.output,
        follow_up=request.text if request and request is not cause else None,
        parent_prompt=parent_cause.text if parent_cause else None,
    )


def _cause(context: QueryContext, request: MessageRow | None) -> MessageRow | None:
    """The request itself or, if it is only an answer, the latest one before it that says what for."""
    earlier = request
    for _ in range(_MOST_ANSWERS):
        if not earlier or not is_bare_answer(earlier.text):
            return earlier or request
        earlier = selection.request_before(context.archive, replace(earlier, sort_time=earlier.sort_time - 1))
    return request


def _turn_of_parent(context: QueryContext, row: MessageRow) -> turn_calls.Turn | None:
    parent = turn_calls.main_chat(context, row.chat)
    return None if parent.number == row.chat else turn_calls.turn_at(turn_calls.turns(context, parent), row)
