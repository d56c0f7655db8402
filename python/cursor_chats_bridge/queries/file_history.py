"""Which chats edited a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase

from ..archive import messages, selection
from ..archive.messages import MessageRow
from ..errors import BridgeError
from ..text import paths, when
from . import journal, results, scope
from .query_context import QueryContext
from .results import InChat, Loadable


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
    prompt: str | None
    diff: str | None


def history(
    context: QueryContext, *, path: list[str], workspace: list[str] | None = None, since: str | None = None
) -> Loadable[FileEdit]:
    """The edits of these files, oldest first. Those that failed or were rejected are included, with that status."""
    wanted = [one.strip().strip('"') for one in path]
    if not all(0 < len(one) <= scope.MAX_LENGTH for one in wanted):
        raise BridgeError("BadPath", f"Give the path of a file or folder, of at most {scope.MAX_LENGTH:,} characters.")
    start, _ = when.parse_range(since, None, context.now)
    context.refresh(start)
    edits = selection.edited_paths(context.archive, journal.period(context, workspace, start))
    folders = {
        chat: results.in_chat(context, context.chat(chat)).workspace_path for chat in {edit.chat for edit in edits}
    }
    keys = {pair: paths.resolve(*pair) for pair in {(edit.path, folders[edit.chat]) for edit in edits}}
    matched = {key for one in wanted for key in _matching(context, one, set(keys.values()))}
    ids = [edit.id for edit in edits if keys[edit.path, folders[edit.chat]] in matched]
    if not ids:
        what = "edit by Cursor's agent (changes made by shell commands are not seen)"
        context.explain_empty(what, {"path": wanted, "workspace": workspace, "since": start})

    def load(chosen: Sequence[int]) -> Iterator[FileEdit]:
        return (_edit(context, row) for row in messages.load(context.archive, chosen))

    return Loadable(ids, load)


def _matching(context: QueryContext, path: str, edited: set[str]) -> list[str]:
    """A relative path is taken from the caller's folder if that finds anything, and is otherwise an ending."""
    full, own = paths.resolve(path, context.folder), paths.key(path)
    if "*" in own:
        # Brackets are common in file names, so only the star is special.
        patterns = [pattern.lower().replace("[", "[[]") for pattern in (full, "*/" + own)]
        matches = ([key for key in edited if fnmatchcase(key.lower(), pattern)] for pattern in patterns)
        return next(filter(None, matches), [])
    found = [key for key in edited if paths.contains(full, key)]
    found = found or [key for key in edited if paths.contains(full.lower(), key.lower())]
    if paths.is_absolute(own):
        # An edit recorded by a relative path, in a chat whose workspace is unknown.
        return found or [
            key for key in edited if not paths.is_absolute(key) and own.lower().endswith("/" + key.lower())
        ]
    if not found:
        found = [key for key in edited if f"/{own.lower()}/" in f"/{key.lower()}/"]
        if len({key.lower().partition(own.lower())[0] for key in found}) > 1:
            context.warn("SeveralFiles", "That path fits files in several folders. Give more of it to choose one.")
    return found


def _edit(context: QueryContext, row: MessageRow) -> FileEdit:
    chat, request = context.chat(row.chat), selection.request_before(context.archive, row)
    return FileEdit(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        state=results.state_of(row, chat),
        path=row.path or "",
        tool=row.tool or "",
        status=row.status or "",
        lines_added=row.lines_added,
        lines_removed=row.lines_removed,
        prompt=request.text if request else None,
        diff=row.output,
    )
