"""Which chat, turns and files an undo or a redo is about."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import TypedDict

from ...archive import messages, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...errors import BridgeError
from ...text import paths
from ...text.strings import one_line
from ..context import QueryContext
from ..lookup import chat_lookup, checkouts, scope
from . import file_lookup, shell_changes, turn_calls, working_tree
from .turn_calls import ALL, TurnCall
from .turn_files import TurnFile, turn_files
from .working_tree import WorkingTree

# The chat that changed files last is looked for among so many calls.
_LATEST_CALLS = 2000
# An undo never rests on a guess about the folder, or on an archive that may lack the latest turn.
_DOUBTS = {
    "OtherFolder": "No turn changed files in this folder. For a turn of another worktree, give its -ChatId.",
    "WorkspaceMatch": "Run it inside the workspace, or give the workspace's path or a -ChatId.",
    "StaleArchive": "Try again in a moment.",
}


class PipedItem(TypedDict, total=False):
    """A message or a change, which stands for its turn."""

    message_id: str
    # Given this, only that file is meant.
    path: str
    # True for a change that covers its turn and all later ones.
    onward: bool


@dataclass(frozen=True)
class UndoScope:
    chat: ChatRow
    tree: WorkingTree
    # The calls of the chosen turns, and the files that are wanted of those that they changed.
    calls: list[TurnCall]
    files: list[TurnFile]
    later_calls: list[TurnCall]


class _ChatCalls:
    """A chat's calls, but for the rewound ones, whose files Cursor may have put back itself."""

    def __init__(self, context: QueryContext, chat: ChatRow) -> None:
        self.context, self.chat, self.tree = context, chat, working_tree.tree_of_chat(context, chat)
        calls = [call for call in turn_calls.calls_of_chat(context, chat) if not call.turn.is_rewound]
        # Only its output shows whether a command that changes files succeeded.
        writers = [call.row.id for call in calls if shell_changes.may_write(call.row.command or "")]
        outputs = {row.id: row for row in messages.load(context.archive, writers)}
        subagents = map(context.chat, {call.row.chat for call in calls} - {chat.number})
        folders = {subagent.number: working_tree.tree_of_chat(context, subagent).folder for subagent in subagents}
        self.calls = [replace(call, row=_located(outputs.get(call.row.id, call.row), folders)) for call in calls]
        self.turns = {call.turn.number for call in calls}

    def files(self, turns: set[int]) -> list[TurnFile]:
        chosen = [call for call in self.calls if call.turn.number in turns]
        first = min(turns, default=0)
        return turn_files(chosen, self.tree, (call for call in self.calls if call.turn.number < first))

    def wanted_keys(self, wanted: list[str]) -> set[str] | None:
        """The keys that these paths mean, or None for all. An ending is looked up in the whole chat."""
        if not wanted:
            return None
        keys = {key for file in self.files(self.turns) for key in file.keys}
        return {key for path in wanted for key in file_lookup.fitting(self.context, path, keys, self.tree.local_roots)}

    def scope(self, turns: set[int], files: list[TurnFile], keys: set[str] | None) -> UndoScope:
        last = max(turns, default=0)
        return UndoScope(
            self.chat,
            self.tree,
            [call for call in self.calls if call.turn.number in turns],
            [file for file in files if keys is None or keys & file.keys],
            [call for call in self.calls if call.turn.number > last],
        )


def _located(row: MessageRow, folders: dict[int, str | None]) -> MessageRow:
    """A subagent's call with its path in full, since its folder may be another worktree than its parent's."""
    if not (folder := folders.get(row.chat)) or not (row.path or row.command):
        return row
    return replace(row, path=working_tree.full_path(row.path or ".", folder))


def choose(
    context: QueryContext,
    workspace: str | None,
    chat_id: list[str] | None,
    turn: str | int | None,
    wanted: list[str],
    items: list[PipedItem],
) -> UndoScope | None:
    """The scope that these arguments name. By default it is the latest turn that changed files in the folder."""
    number = turn_calls.parse_turn(turn)
    named = chat_lookup.refresh_and_find(context, chat_id) if chat_id else []
    context.refresh()
    if workspace and not named:
        named = list(filter(None, [scope.chat_named_as_workspace(context, workspace)]))
    chats = list(dict.fromkeys(turn_calls.main_chat(context, chat.number) for chat in named))
    if len(chats) > 1:
        raise BridgeError("SeveralChats", f"That names {len(chats):,} chats. Take one chat at a time.")
    if chats and number is None and not items and named[0] != chats[0]:
        raise BridgeError("Subagent", "A subagent's work belongs to a turn of its parent. Give that turn with -Turn.")
    chats = chats or checkouts.own_folder_first(context, [workspace or "."], lambda at: _latest(context, at, wanted))
    for note in context.warnings:
        if note.code in _DOUBTS:
            raise BridgeError(note.code, f"Nothing was changed. {note.text} {_DOUBTS[note.code]}", "InvalidOperation")
    if not chats:
        return None
    chat = _ChatCalls(context, chats[0])
    keys = chat.wanted_keys(wanted)
    if number is None:
        return _of_items(chat, items, keys) if items else _of_latest_turn(chat, keys)
    turns = chat.turns if number == ALL else {int(number)}
    files = chat.files(turns)
    if items:
        files = [file for file in files if any(_stands_for(item, file, chat) for item in items)]
    chosen = chat.scope(turns, files, keys)
    if not chosen.files and number != ALL:
        turn_calls.explain_turn(context, chat.chat, int(number), chat.calls)
    return chosen


def _latest(context: QueryContext, chats: ChatFilter, wanted: list[str]) -> list[ChatRow]:
    """The chat that last changed one of the wanted files, or any file, if there is one."""
    calls = Selection(chats, states=("current",), actions=("edit", "delete", "command"), with_inherited=False)
    ids = selection.ids(context.archive, calls, "time", _LATEST_CALLS)
    latest, latest_time, seen = [], 0, set[int]()
    for row in messages.load(context.archive, ids[::-1], with_output=False):
        if row.sort_time <= latest_time:
            break
        chat = turn_calls.main_chat(context, row.chat)
        if chat.number in seen:
            continue
        seen.add(chat.number)
        candidate = _ChatCalls(context, chat)
        chosen = _of_latest_turn(candidate, candidate.wanted_keys(wanted))
        time = max(call.row.sort_time for file in chosen.files for call in file.calls) if chosen else 0
        if time > latest_time:
            latest, latest_time = [chat], time
    return latest


def _of_latest_turn(chat: _ChatCalls, keys: set[str] | None) -> UndoScope | None:
    scopes = (chat.scope({turn}, chat.files({turn}), keys) for turn in sorted(chat.turns, reverse=True))
    return next((chosen for chosen in scopes if any(file.has_net_change(chat.tree) for file in chosen.files)), None)


def _of_items(chat: _ChatCalls, items: list[PipedItem], keys: set[str] | None) -> UndoScope:
    """The turns of the piped items. Each file that they name is taken only in its own turns."""
    groups: dict[str, tuple[PipedItem, set[int]]] = {}
    item_turns = turn_calls.turns_of_messages(chat.context, chat.chat, [item["message_id"] for item in items])
    for item, turn in zip(items, item_turns, strict=True):
        if turn.is_rewound:
            text = f"Message {one_line(item['message_id'], 50)} was rewound. Use Restore-CursorFile for its files."
            raise BridgeError("Rewound", text)
        turns = {number for number in chat.turns if number >= turn.number} if item.get("onward") else {turn.number}
        groups.setdefault(_key_of(item, chat), (item, set()))[1].update(turns)
    files_of, files = cache(lambda turns: chat.files(set(turns))), []
    for item, turns in groups.values():
        candidates = files_of(frozenset(turns))
        # The result of an undo names a file by the path that a later turn gave it.
        files += [file for file in candidates if _stands_for(item, file, chat)] or [
            file for file in candidates if file.calls[0].row.message_id == item["message_id"]
        ]
    return chat.scope({number for _, turns in groups.values() for number in turns}, files, keys)


def _key_of(item: PipedItem, chat: _ChatCalls) -> str:
    return paths.resolve(item["path"], chat.tree.folder) if item.get("path") else ""


def _stands_for(item: PipedItem, file: TurnFile, chat: _ChatCalls) -> bool:
    return not item.get("path") or _key_of(item, chat) in file.keys
