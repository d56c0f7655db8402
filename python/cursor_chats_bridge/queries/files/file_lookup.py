"""Which recorded files a path means, through the agent's renames."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ... import local_folders
from ...archive import file_calls, messages, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ...errors import BridgeError
from ...text import paths
from ...text.strings import one_line
from ..context import QueryContext
from ..history import journal
from ..lookup import scope
from . import shell_changes, working_tree
from .shell_changes import ShellChange
from .working_tree import WorkingTree, full_path


@dataclass
class FileIndex:
    """The edits, and if wanted the reads, of some workspaces, under every path that their file has had since."""

    context: QueryContext
    chosen: Selection
    # Message ids by path key.
    calls: dict[str, list[int]] = field(default_factory=dict)
    _trees: dict[int, WorkingTree] = field(default_factory=dict)

    def tree(self, chat: int) -> WorkingTree:
        if chat not in self._trees:
            self._trees[chat] = working_tree.tree_of_chat(self.context, self.context.chat(chat))
        return self._trees[chat]

    def ids(self, keys: Iterable[str]) -> list[int]:
        """The calls on these files, oldest first."""
        return file_calls.in_order(self.context.archive, list({id_ for key in keys for id_ in self.calls.get(key, ())}))

    def rows(self, keys: Iterable[str]) -> list[MessageRow]:
        return list(messages.load(self.context.archive, self.ids(keys)))

    def changes_by_shell(self, key: str, start: int | None) -> list[ShellChange]:
        """The commands that wrote or deleted a file. They may name a folder around it, or a wildcard."""
        words, archive = [*filter(None, key.split("/")[-4:]), "*"], self.context.archive
        commands = file_calls.commands_containing(archive, replace(self.chosen, start=start), words)
        rows = messages.load(
            archive, [id_ for id_, command in commands if shell_changes.may_alter(command, paths.last_part(key))]
        )
        changes = (change for row in rows for change in shell_changes.of_command(row, self.tree(row.chat)))
        return [change for change in changes if change.alters(key, self.tree(change.row.chat))]

    @property
    def local_roots(self) -> set[str]:
        return {root for tree in self._trees.values() for root in tree.local_roots}

    def matching(self, path: str) -> list[str]:
        return matching(self.context, path, self.calls, self.local_roots)

    def files_in(self, path: str) -> list[str]:
        """The keys of the files that a wildcard fits, or that lie in the one folder that a path means."""
        name = paths.last_part(paths.resolve(path, self.context.folder)).lower()
        keys = fitting(self.context, path, self.calls, self.local_roots)
        parents = {key.lower().partition(f"/{name}/")[0] for key in keys}
        is_folder = len(parents) == 1 and all(f"/{name}/" in key.lower() for key in keys)
        names_a_file = len(keys) == 1 and paths.last_part(keys[0]).lower() == name
        return sorted(keys) if "*" in path or (is_folder and not names_a_file) else []

    def one_file(self, path: str) -> str | None:
        """The key of the one file that a path means. It says so if that is not the file at the path."""
        name, keys = paths.last_part(paths.key(path)).lower(), fitting(self.context, path, self.calls, self.local_roots)
        named = [key for key in keys if "*" in name or paths.last_part(key).lower() == name]
        if keys and len(named) != 1:
            some = ", ".join(one_line(key, 150) for key in sorted(keys)[:5]) + (", ..." if len(keys) > 5 else "")
            text = f"'{one_line(path, 150)}' does not name one file. It fits {some}. Give the whole path of one."
            raise BridgeError("AmbiguousPath", text)
        if named and named[0] != paths.resolve(path, self.context.folder):
            self.context.warn("OtherPath", f"Took '{one_line(path, 150)}' to mean {one_line(named[0], 200)}.")
        return next(iter(named), None)


def index(
    context: QueryContext, workspace: list[str] | None, start: int | None = None, with_reads: bool = False
) -> FileIndex:
    """The index of these workspaces since a time."""
    return index_of(context, journal.period(context, workspace, start), with_reads)


def of_project(context: QueryContext, chat: ChatRow) -> FileIndex:
    """The index of a chat's project, with reads."""
    chosen = Selection(scope.within(context, scope.workspaces_of_chat(context, chat)), with_inherited=False)
    return index_of(context, chosen, with_reads=True)


def index_of(context: QueryContext, chosen: Selection, with_reads: bool = False) -> FileIndex:
    """The index of the selected messages."""
    files = FileIndex(context, replace(chosen, states=SHOWN_STATES))
    calls = selection.edited_paths(context.archive, files.chosen)
    if with_reads:
        calls += file_calls.read_paths(context.archive, files.chosen)
    moves = _moves(files) if calls else {}
    by_id, keys = {call.id: call for call in calls}, dict[tuple[str, str | None], str]()
    # The calls by the key that their file has at this point of the walk.
    current: dict[str, list[int]] = {}
    for id_ in file_calls.in_order(context.archive, [*by_id, *moves]) if moves else by_id:
        for move in moves.get(id_, ()):
            _follow(move, current, files.calls)
        if call := by_id.get(id_):
            place = (call.path, files.tree(call.chat).folder)
            key = keys.get(place) or keys.setdefault(place, paths.resolve(*place))
            current.setdefault(key, []).append(id_)
            files.calls.setdefault(key, []).append(id_)
    return files


def _moves(files: FileIndex) -> dict[int, list[ShellChange]]:
    """The moves that commands and patches made, by the id of their message."""
    archive, moves = files.context.archive, {}
    commands = file_calls.commands_containing(archive, files.chosen, shell_changes.MOVE_WORDS)
    for row in messages.load(archive, [id_ for id_, command in commands if shell_changes.may_move(command)]):
        changes = shell_changes.of_command(row, files.tree(row.chat))
        moves[row.id] = [change for change in changes if change.kind == "move" and change.is_certain]
    for id_, target in file_calls.moves_by_patch(archive, files.chosen):
        row = messages.by_id(archive, id_)
        folder, target = files.tree(row.chat).folder, files.tree(row.chat).path_map.follow(target)
        moves[id_] = [ShellChange(row, "move", full_path(row.path or "", folder), full_path(target, folder))]
    return moves


def _follow(move: ShellChange, current: dict[str, list[int]], known: dict[str, list[int]]) -> None:
    source = paths.key(move.path)
    start = source.partition("*")[0]
    for key in [source] if source in current else [key for key in current if key.startswith(start)]:
        if places := move.destinations(key):
            ids = current.pop(key)
            for place in map(paths.key, places):
                current[place] = list({*current.get(place, ()), *ids})
                known.setdefault(place, []).extend(ids)


def tidy(given: Iterable[str]) -> list[str]:
    """Paths as they were typed or pasted, without quotes around them."""
    wanted = [path.strip().strip('"') for path in given]
    if not all(0 < len(path) <= scope.MAX_LENGTH for path in wanted):
        raise BridgeError("BadPath", f"Give the path of a file or folder, of at most {scope.MAX_LENGTH:,} characters.")
    return wanted


def own_project(context: QueryContext, path: str) -> list[str] | None:
    """The workspace to look in when none is given. Inside a project, ``.env`` must not find another project's."""
    is_inside = not paths.is_absolute(paths.key(path)) and not paths.key(path).startswith("..")
    return ["."] if is_inside and scope.current_project(context) else None


def matching(context: QueryContext, path: str, keys: Collection[str], roots: Iterable[str]) -> list[str]:
    """The keys that a file, a folder or a wildcard means, among those of files in these workspace folders.

    A relative path is taken from the caller's folder. If that finds nothing in any checkout, it is an ending.
    """
    full = context.projects.path_map.follow(full_path(path, context.folder))
    return _at(full, keys) or in_other_checkouts(full, keys, roots) or _ending_in(context, paths.key(path), keys)


def fitting(context: QueryContext, path: str, keys: Collection[str], roots: Iterable[str]) -> list[str]:
    """The same as ``matching``, but a path that exists in the caller's project is never taken for an ending."""
    full = full_path(path, context.folder)
    # A project's own .env, which no agent touched, is not its api/.env.
    if local_folders.exists(working_tree.callers_path(full)) and scope.current_project(context):
        return _at(full, keys) or in_other_checkouts(full, keys, roots)
    return matching(context, path, keys, roots)


def in_other_checkouts(path: str, keys: Collection[str], roots: Iterable[str]) -> list[str]:
    """The keys that a full path has through a link, or in the other worktrees of its repository."""
    # Only folders with a file of that name are looked at on disk.
    name = "/" + paths.last_part(paths.key(path)).lower() + "/"
    alike = [key for key in keys if name in key.lower() + "/" or "*" in name]
    holders = [root for root in roots if (start := paths.key(root)) and any(key.startswith(start) for key in alike)]
    own = [paths.key(path), *local_folders.targets(path)] if holders else []
    others = {
        paths.key(root) + spelling.removeprefix(target)
        for root in holders
        for target in [paths.key(root), *local_folders.targets(root)]
        for spelling in own
        if paths.contains(target, spelling)
    }
    return sorted({key for other in others for key in _at(other, alike)})


def _at(path: str, keys: Collection[str]) -> list[str]:
    full = paths.key(path)
    if "*" in full:
        return _fitting_wildcard(full, keys)
    inside = [key for key in keys if paths.contains(full, key)]
    return inside or [key for key in keys if paths.contains(full.lower(), key.lower())]


def _ending_in(context: QueryContext, own: str, keys: Collection[str]) -> list[str]:
    if "*" in own:
        return _fitting_wildcard("*/" + own, keys)
    if paths.is_absolute(own):
        # An edit recorded by a relative path, in a chat whose workspace is unknown.
        return [key for key in keys if not paths.is_absolute(key) and own.lower().endswith("/" + key.lower())]
    matches = [key for key in keys if f"/{own.lower()}/" in f"/{key.lower()}/"]
    if len({key.lower().partition(own.lower())[0] for key in matches}) > 1:
        context.warn("SeveralFiles", "That path fits files in several folders. Give more of it to choose one.")
    return matches


def _fitting_wildcard(wildcard: str, keys: Collection[str]) -> list[str]:
    # Brackets are common in file names, so only the star is special.
    pattern = wildcard.lower().replace("[", "[[]")
    return [key for key in keys if fnmatchcase(key.lower(), pattern)]
