"""What the agent changed: one net diff a file, for a turn, a chat or a period."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from ...archive import messages, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.selection import SHOWN_STATES, Selection
from ...text import patches, paths, when
from .. import results
from ..context import QueryContext
from ..history import journal
from ..lookup import chat_lookup, checkouts, scope
from ..results import InChat, Loadable
from . import file_changes, file_diffs, file_lookup, shell_changes, turn_calls, working_tree
from .file_changes import EditedFile
from .file_lookup import FileIndex
from .shell_changes import ShellChange
from .turn_calls import ALL, TurnCall
from .working_tree import WorkingTree

# The chat that changed files last is looked for among so many edits.
_LATEST_EDITS = 500


@dataclass(frozen=True)
class FileDiff(InChat):
    path: str
    change: str
    on_disk: str
    lines_added: int | None
    lines_removed: int | None
    diff: str
    # Whether the diff is a patch for git apply. If it is not, its first line and the notes say why.
    can_apply: bool
    state: str
    # The turn of all its edits; None if they lie in several.
    turn: int | None
    # The time of its last edit, and the id of its first.
    time: datetime
    message_id: str
    edits: int
    renamed_from: str | None
    includes_other_changes: bool
    # The commands that named the file, or that change files without naming them.
    shell_commands: list[str]
    other_chat_ids: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Changed:
    """A file that has changed, before its text is read."""

    file: EditedFile
    tree: WorkingTree
    calls: list[TurnCall]
    shell: list[ShellChange]


def changes(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    chat_id: list[str] | None = None,
    turn: str | int | None = None,
    since: str | None = None,
    path: list[str] | None = None,
) -> Loadable[FileDiff]:
    """The net changes of the latest turn that changed files; or of a numbered turn, a whole chat or a period."""
    number, wanted = turn_calls.parse_turn(turn), file_lookup.tidy(path or [])
    start, _ = when.parse_range(since, None, context.now)
    named = chat_lookup.refresh_and_find(context, chat_id) if chat_id else []
    context.refresh(start)
    if not chat_id:
        by_name = {name: scope.chat_named_as_workspace(context, name) for name in workspace or []}
        named, workspace = list(filter(None, by_name.values())), [name for name, chat in by_name.items() if not chat]
    # Each workspace has a latest turn of its own. None stands for all workspaces together.
    places: list[list[str] | None] = (
        [] if chat_id else [[name] for name in workspace or []] or ([] if named else [None])
    )
    files: list[_Changed] = []
    if start is not None and number in (None, ALL):
        active = [chat for place in places for chat in _chats_active_since(context, place, start)]
        files = _of_period(context, named, active, start, wanted)
    else:
        for chat in named:
            files += _of_first_chat(context, [chat], number, start, wanted)
        for place in places:
            files += checkouts.own_folder_first(
                context, place, partial(_of_latest_chat, context, number, start, wanted)
            )
    if not files:
        what = "net change by the agent's edit tools"
        context.explain_empty(
            what, {"workspace": workspace, "chat": chat_id, "turn": turn, "since": start, "path": wanted}
        )
    return _loadable(context, files)


def of_calls(context: QueryContext, calls: list[TurnCall], tree: WorkingTree) -> Loadable[FileDiff]:
    """The net changes that these calls made."""
    _name_commands(context, _shell_changes(calls, tree))
    return _loadable(context, _net(context, calls, tree))


def _loadable(context: QueryContext, files: list[_Changed]) -> Loadable[FileDiff]:
    by_key = {changed.file.edits[0].id: changed for changed in files}
    project_files = cache(partial(file_lookup.of_project, context))

    def load(keys: Sequence[int]) -> Iterator[FileDiff]:
        return (_described(context, by_key[key], project_files) for key in keys)

    return Loadable(list(by_key), load)


def _main_chats(context: QueryContext, numbers: Iterable[int]) -> list[ChatRow]:
    return list(dict.fromkeys(turn_calls.main_chat(context, number) for number in dict.fromkeys(numbers)))


def _chats_active_since(context: QueryContext, workspace: list[str] | None, start: int) -> list[ChatRow]:
    period = replace(journal.period(context, workspace, start), states=SHOWN_STATES)
    return _main_chats(context, selection.chats_of(context.archive, period))


def _of_latest_chat(
    context: QueryContext, number: int | str | None, start: int | None, wanted: list[str], chats: ChatFilter
) -> list[_Changed]:
    """The changes of a turn, or of all turns, in the one of these chats that last changed the wanted files."""
    edits = Selection(chats, states=SHOWN_STATES, with_inherited=False)
    if wanted:
        files = file_lookup.index_of(context, edits)
        ids = files.ids(key for path in wanted for key in files.matching(path))[-_LATEST_EDITS:]
    else:
        ids = selection.ids(context.archive, replace(edits, actions=("edit", "delete")), "time", _LATEST_EDITS)
    rows = messages.load(context.archive, ids[::-1], with_output=False)
    candidates = _main_chats(context, (row.chat for row in rows if file_changes.changes_a_file(row)))
    return _of_first_chat(context, candidates, number, start, wanted)


def _of_first_chat(
    context: QueryContext, candidates: list[ChatRow], number: int | str | None, start: int | None, wanted: list[str]
) -> list[_Changed]:
    """The changes of a turn, or of all turns, in the first of these chats that has any."""
    for chat in candidates:
        tree, calls = working_tree.tree_of_chat(context, chat), turn_calls.calls_of_chat(context, chat, start)
        chosen = [call for call in calls if number in (None, ALL, call.turn.number)]
        if number is None:
            files, chosen = _of_latest_turn(context, calls, tree, wanted)
        else:
            files = _wanted(context, _net(context, chosen, tree), wanted)
        if isinstance(number, int) and not files:
            turn_calls.explain_turn(context, chat, number, calls)
        if files or isinstance(number, int) or chat == candidates[-1]:
            context.warn_if_incomplete([chat])
            _name_commands(context, _shell_changes(chosen, tree))
            return files
    return []


def _of_latest_turn(
    context: QueryContext, calls: list[TurnCall], tree: WorkingTree, wanted: list[str]
) -> tuple[list[_Changed], list[TurnCall]]:
    """The changes of the latest turn that has any, and its calls."""
    turns: dict[int, list[TurnCall]] = {}
    for call in calls:
        turns.setdefault(call.turn.number, []).append(call)
    # The path is looked up in the whole chat, so that its ending cannot find another file in a later turn.
    rows = [call.row for call in calls if not call.row.command or shell_changes.may_move(call.row.command)]
    keys = _matching_keys(context, file_changes.edited_files(rows, tree), [tree], wanted) if wanted else None
    for number in sorted(turns, reverse=True):
        if files := _only(_net(context, turns[number], tree), keys):
            later = _shell_changes([call for call in calls if call.turn.number > number], tree)
            later = [change for change in later if keys is None or not change.path or any(map(change.names, keys))]
            if commands := shell_changes.listed(change.row for change in later):
                context.warn("LaterShellChanges", f"After turn {number}, shell commands changed files: {commands}")
            return files, turns[number]
    return [], calls


def _of_period(
    context: QueryContext, named: list[ChatRow], active: list[ChatRow], start: int, wanted: list[str]
) -> list[_Changed]:
    """The net changes of each project, over all its chats. What a fork inherited counts only if the fork is named."""
    projects: dict[WorkingTree | int, tuple[WorkingTree, list[TurnCall]]] = {}
    chats = list(dict.fromkeys([*named, *active]))
    for chat in chats:
        tree = working_tree.tree_of_chat(context, chat)
        calls = [
            call for call in turn_calls.calls_of_chat(context, chat, start) if chat in named or not call.row.inherited
        ]
        key = WorkingTree(paths.key(tree.folder), host=tree.host) if tree.folder else chat.number
        projects.setdefault(key, (tree, []))[1].extend(calls)
    files, shell = [], []
    for tree, calls in projects.values():
        # A fork and its parent, or a subagent and its parent, may both be named.
        once = {(call.row.message_id, call.row.time, call.row.digest): call for call in calls} if len(named) > 1 else {}
        calls = sorted(once.values() or calls, key=lambda call: call.row.sort_time)
        files += _net(context, calls, tree)
        shell += _shell_changes(calls, tree)
    context.warn_if_incomplete(chats)
    _name_commands(context, shell)
    return _wanted(context, files, wanted)


def _net(context: QueryContext, calls: list[TurnCall], tree: WorkingTree) -> list[_Changed]:
    """The files that these calls changed. Each rewound turn is kept apart, since its edits may have been undone."""
    runs: dict[object, list[TurnCall]] = {None: []}
    for call in calls:
        runs.setdefault(call.turn.key if call.turn.is_rewound else None, []).append(call)
    files = []
    for run in runs.values():
        if any(file_changes.changes_a_file(call.row) for call in run):
            by_id, shell = {call.row.id: call for call in run}, _shell_changes(run, tree)
            needed = {change.row.id for change in shell} | {call.row.id for call in run if not call.row.command}
            rows = list(messages.load(context.archive, [id_ for id_ in by_id if id_ in needed]))
            for file in file_changes.edited_files(rows, tree):
                if not file_diffs.is_unchanged(file):
                    file = file_diffs.without_reverted_edits(file)
                    files.append(_Changed(file, tree, [by_id[edit.id] for edit in file.edits], shell))
    return files


def _keys_of(file: EditedFile) -> set[str]:
    return {paths.key(file.path), paths.key(file.old_path)}


def _matching_keys(
    context: QueryContext, files: list[EditedFile], trees: list[WorkingTree], wanted: list[str]
) -> set[str] | None:
    """The keys of the files that are wanted, or None if all are."""
    keys = {key for file in files for key in _keys_of(file)}
    roots = {root for tree in trees for root in tree.local_roots}
    return {key for path in wanted for key in file_lookup.matching(context, path, keys, roots)} if wanted else None


def _only(files: list[_Changed], keys: set[str] | None) -> list[_Changed]:
    return [changed for changed in files if keys is None or keys & _keys_of(changed.file)]


def _wanted(context: QueryContext, files: list[_Changed], wanted: list[str]) -> list[_Changed]:
    edited, trees = [changed.file for changed in files], [changed.tree for changed in files]
    return _only(files, _matching_keys(context, edited, trees, wanted))


def _shell_changes(calls: list[TurnCall], tree: WorkingTree) -> list[ShellChange]:
    """What the commands did inside the workspace."""
    return [
        change
        for call in calls
        for change in shell_changes.of_command(call.row, tree)
        if not change.path or not tree.folder or any(map(tree.relative, filter(None, (change.path, change.target))))
    ]


def _name_commands(context: QueryContext, shell: list[ShellChange]) -> None:
    if commands := shell_changes.listed(change.row for change in shell):
        context.warn("ShellChanges", f"Shell commands wrote files, and their changes may be missing: {commands}")


def _calls_of_authors(context: QueryContext, changed: _Changed) -> list[TurnCall]:
    """A file's edits, but for those of chats whose lines are not in its diff."""
    if len({call.turn.chat for call in changed.calls}) == 1:
        return changed.calls
    ids = file_diffs.contributors(context, changed.file)
    authors = {call.turn.chat for call in changed.calls if call.row.id in ids}
    return [call for call in changed.calls if call.turn.chat in authors] or changed.calls


def _described(context: QueryContext, changed: _Changed, project_files: Callable[[ChatRow], FileIndex]) -> FileDiff:
    file, tree, calls = changed.file, changed.tree, _calls_of_authors(context, changed)
    turn = calls[0].turn
    net, chat = file_diffs.net_diff(context, file, tree, project_files), context.chat(turn.chat)
    old_path = None if file.is_new else tree.shown(file.old_path)
    new_path = None if file.is_deleted else tree.shown(file.path)
    obstacles = ["the turn was rewound", *net.obstacles] if turn.is_rewound else net.obstacles
    if not all(tree.relative(path) for path in (file.path, file.old_path)):
        obstacles.append("the file lies outside the workspace" if tree.folder else "the chat's workspace is not known")
    if obstacles:
        context.warn("NotAPatch", "Not every diff is for applying. Each of those says why, and git apply skips it.")
    reason = "; ".join(obstacles)
    names = _keys_of(file)
    shell = [change for change in changed.shell if not change.path or any(map(change.names, names))]
    chat_ids = dict.fromkeys(context.chat(call.turn.chat).chat_id for call in calls)
    return FileDiff(
        *results.in_chat(context, chat),
        path=new_path or old_path or "",
        change=file.change,
        on_disk=file.on_disk(tree),
        lines_added=net.lines_added,
        lines_removed=net.lines_removed,
        diff=patches.for_reading(old_path, new_path, net.body, reason)
        if reason
        else patches.patch(old_path, new_path, net.body),
        can_apply=not obstacles,
        state="rewound" if turn.is_rewound else "deleted" if chat.deleted else "current",
        turn=turn.number if all(call.turn.key == turn.key for call in calls) else None,
        time=when.local(calls[-1].row.time),
        message_id=calls[0].row.message_id,
        edits=len(calls),
        renamed_from=old_path if new_path and old_path != new_path else None,
        includes_other_changes=file_diffs.was_changed_between_edits(file),
        shell_commands=shell_changes.shortened(change.row for change in shell)[-shell_changes.COMMANDS_NAMED :],
        other_chat_ids=list(chat_ids)[1:],
        notes=[f"Not for applying: {reason}.", *net.notes] if reason else net.notes,
    )
