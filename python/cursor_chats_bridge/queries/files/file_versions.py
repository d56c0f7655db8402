"""A whole file as it was, from Cursor's snapshots or the agent's reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import takewhile

from ...archive import file_calls
from ...archive.messages import MessageRow
from ...errors import BridgeError
from ...text import paths, when
from ...text.strings import counted, one_line
from ..context import QueryContext
from ..lookup import chat_lookup
from . import file_lookup, snapshots, text_format, turn_calls
from .file_changes import changes_a_file, creates_its_file
from .file_lookup import FileIndex
from .working_tree import WorkingTree, full_path

_ELSEWHERE = "Try git, or the Timeline view in Cursor, which is its local history."


@dataclass(frozen=True)
class FileVersion:
    tree: WorkingTree
    # The full path, and the edit or read from which the text comes.
    path: str
    row: MessageRow
    text: str
    # before_edit, after_edit or read.
    source: str
    is_whole: bool = True
    notes: list[str] = field(default_factory=list)
    # Every path under which the agent had the file.
    other_paths: frozenset[str] = frozenset()
    # The hashes of what each edit left.
    other_versions: frozenset[str | None] = frozenset()
    # How many recorded changes the text lacks.
    missed_changes: int = 0

    @property
    def notes_on_copy(self) -> list[str]:
        """The notes, and how a plain copy of the text is saved differently from the file on disk."""
        difference = text_format.difference(self.tree.read(self.path), self.text)
        note = f"The file on disk {difference}. This copy is Cursor's text, in UTF-8."
        return [*self.notes, note] if difference else self.notes

    @property
    def origin(self) -> str:
        """Where the text comes from, as a phrase such as "as the agent read it at 09:00"."""
        if self.source == "read":
            return f"as the agent read it at {_time(self.row)}"
        moment = "before" if self.source == "before_edit" else "after"
        return f"{moment} the agent's {'edit' if self.row.action == 'edit' else 'deletion'} at {_time(self.row)}"


@dataclass(frozen=True)
class _Event:
    """Something that the agent did to a file."""

    row: MessageRow
    # read, edit, delete, or write for any other change by a shell command.
    kind: str

    @property
    def creates(self) -> bool:
        return self.kind == "edit" and creates_its_file(self.row)


def find(context: QueryContext, path: str, before: str | None, workspace: list[str] | None) -> FileVersion:
    """The file as it was before a time, or else before the agent's latest turn on it. The text is not masked."""
    instant = when.parse(before, context.now) if before else None
    context.refresh()
    files = index_for(context, path, workspace)
    return of_file(files, files.one_file(path) or paths.resolve(path, context.folder), instant)


def index_for(context: QueryContext, path: str, workspace: list[str] | None) -> FileIndex:
    """The index in which to look for a path."""
    return file_lookup.index(context, workspace or file_lookup.own_project(context, path), with_reads=True)


def of_file(files: FileIndex, key: str, instant: int | None) -> FileVersion:
    """The file with this key before an instant, or else before the agent's latest turn on it."""
    context, events = files.context, _events(files, key)
    if len({files.tree(event.row.chat).host for event in events}) > 1:
        raise BridgeError("AmbiguousPath", "That path is known on several hosts. Give the workspace's id too.")
    if not events:
        excluded = " Some workspaces are excluded in the settings." if context.settings.exclude_workspaces else ""
        raise _no_version(key, f"no chat in the archive edited or read it. {context.freshness()}{excluded}")
    if instant is None:
        return _version(files, key, events, _start_of_latest_turn(context, events))
    position = next((number for number, event in enumerate(events) if event.row.time >= instant), len(events))
    return _version(files, key, events, position, is_at_a_time=True)


def last_known_before(files: FileIndex, key: str, deletion: MessageRow) -> FileVersion | None:
    """The latest text of a file that is known from before this call."""
    events, position = _events_around(files, key, deletion)
    return _last_known(files, key, events[:position])


def before_edit(context: QueryContext, chat_id: str, message_id: str) -> FileVersion:
    """The file just before an edit."""
    (row,) = turn_calls.find_messages(context, chat_lookup.find_chat(context, chat_id), [message_id])
    if not row or not row.path or row.action not in ("edit", "delete"):
        text = "That message is no edit of a file. Pipe in what Get-CursorFileHistory or Get-CursorChange gives."
        raise BridgeError("NotAnEdit", text)
    files = file_lookup.of_project(context, context.chat(row.chat))
    key = paths.resolve(row.path, files.tree(row.chat).folder)
    return _version(files, key, *_events_around(files, key, row))


def _events_around(files: FileIndex, key: str, row: MessageRow) -> tuple[list[_Event], int]:
    """The events of a file, and the position of a call among them."""
    events = _events(files, key, row)
    return events, next(number for number, event in enumerate(events) if event.row.id == row.id)


def _events(files: FileIndex, key: str, given: MessageRow | None = None) -> list[_Event]:
    """What was done to the file, oldest first. The given edit counts even if it failed, or a fork inherited it."""
    archive = files.context.archive
    rows = [row for row in files.rows([key]) if row.action == "read" or changes_a_file(row)]
    events = {row.id: _Event(row, row.action or "") for row in [*rows, *filter(None, [given])]}
    by_shell = files.changes_by_shell(key, min((row.time for row in rows), default=None))
    events |= {change.row.id: _Event(change.row, change.kind) for change in by_shell}
    return [events[id_] for id_ in file_calls.in_order(archive, list(events))]


def _start_of_latest_turn(context: QueryContext, events: list[_Event]) -> int:
    """The position of the first change in the latest turn that changed the file."""
    changes = [number for number, event in enumerate(events) if event.kind != "read"]
    if not changes:
        return len(events)
    last = events[changes[-1]].row
    turns = {
        call.row.id: call.turn.key
        for call in turn_calls.calls_of_chat(context, turn_calls.main_chat(context, last.chat))
    }
    in_turn = [number for number in changes if turns.get(events[number].row.id, ()) == turns.get(last.id)]
    in_turn = in_turn or changes[-1:]
    # Of a file that the turn made and then deleted, the text that was lost is the one that is wanted.
    is_lost = events[in_turn[0]].creates and events[in_turn[-1]].kind == "delete"
    return in_turn[-1 if is_lost else 0]


def _version(
    files: FileIndex, key: str, events: list[_Event], position: int, is_at_a_time: bool = False
) -> FileVersion:
    """The file just before the event at this position."""
    context, path, earlier = files.context, _path_of(files, key, events), events[:position]
    reads = list(takewhile(lambda event: event.kind == "read", events[position:]))
    change = next(iter(events[position + len(reads) :]), None)
    if change and change.creates and not earlier:
        why = f"it did not exist then. The agent created it at {_time(change.row)}; ask for a later time, such as now."
        raise _no_version(path, why)
    text = snapshots.text_of(context, change.row, change.row.before_version) if change and not change.creates else None
    version: FileVersion | None
    if change and text is not None:
        version = FileVersion(files.tree(change.row.chat), path, change.row, text, "before_edit")
        left = next((event.row for event in reversed(earlier) if event.kind != "read"), None)
        if is_at_a_time and left and left.after_version != change.row.before_version:
            version.notes.append(f"It changed at some time after {_time(left)}. This is the file {version.origin}.")
    elif version := _last_known(files, path, earlier) or _last_known(files, path, reads):
        if change and change.row.before_version in text_format.versions_of(version.text.encode()):
            version = replace(version, is_whole=True)
        elif change or version.source == "read":
            extent = "the whole file" if version.is_whole else "only PART of the file"
            lack = "The file did not exist then" if change and change.creates else "Cursor has no snapshot from then"
            version.notes.insert(0, f"{lack}. This is {extent} {version.origin}.")
    else:
        raise _no_version(path, _what_there_is(events, position))
    other_paths = frozenset(event.row.path or "" for event in events)
    other_versions = frozenset(event.row.after_version for event in events)
    return replace(version, other_paths=other_paths, other_versions=other_versions)


def _last_known(files: FileIndex, path: str, events: list[_Event]) -> FileVersion | None:
    """The latest whole text that these events left or saw, or else the latest part."""
    context, part, missed = files.context, None, list[_Event]()
    for event in reversed(events):
        row, version = event.row, None
        if event.kind == "read" and (read := snapshots.text_read(context, row)):
            version = FileVersion(files.tree(row.chat), path, row, read.text, "read", read.is_whole)
        elif event.kind in ("edit", "delete"):
            source, snapshot = (
                ("after_edit", row.after_version) if event.kind == "edit" else ("before_edit", row.before_version)
            )
            text = snapshots.text_of(context, row, snapshot)
            version = None if text is None else FileVersion(files.tree(row.chat), path, row, text, source)
        if event.kind != "read" and not (version and event.kind == "edit"):
            missed.append(event)
        if version and missed:
            what = "deleted" if missed[0].kind == "delete" else "changed"
            count = f" It lacks {counted(len(missed), 'later change')}." if what == "changed" or len(missed) > 1 else ""
            version.notes.append(
                f"The text is from {_time(row)}, and the file was {what} at {_time(missed[0].row)}.{count}"
            )
        if version and version.is_whole:
            return replace(version, missed_changes=len(missed))
        part = part or version
    return part


def _what_there_is(events: list[_Event], position: int) -> str:
    text = "Cursor has no snapshot of it from then, and no text of an earlier read."
    if edits := sum(event.kind == "edit" and bool(event.row.output) for event in events):
        text += f" Get-CursorFileHistory and get_file_history have the hunks of {counted(edits, 'edit')}."
    kept = [event.row for event in events[position:] if event.kind in ("read", "edit")]
    if later := [row for row in kept if row.action == "read" or row.after_version]:
        text += f" The agent last had it at {_time(later[-1])}; a later time, such as now, may find that text."
    if deleted := [event.row for event in events if event.kind == "delete"]:
        how = f" with `{one_line(deleted[-1].command, 100)}`" if deleted[-1].command else ""
        text += f" The agent deleted it at {_time(deleted[-1])}{how}."
    return text


def _path_of(files: FileIndex, key: str, events: list[_Event]) -> str:
    """The file's path in its own letter case, which a Windows path loses in its key."""
    named = (event.row for event in reversed(events) if event.row.action != "command")
    spellings = (full_path(row.path or "", files.tree(row.chat).folder) for row in named)
    return next((path for path in spellings if paths.key(path) == key), key)


def _no_version(path: str, why: str) -> BridgeError:
    return BridgeError(
        "NoFileVersion", f"No such version of {one_line(path, 200)}: {why} {_ELSEWHERE}", "ObjectNotFound"
    )


def _time(row: MessageRow) -> str:
    return f"{'about ' if row.estimated else ''}{when.local(row.time):%Y-%m-%d %H:%M:%S}"
