"""What the agent's shell commands did to files, with each path in full."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from ...archive.messages import MessageRow
from ...shell import effects
from ...shell.exit_codes import was_refused
from ...shell.programs import programs
from ...text import paths
from ...text.strings import one_line
from .working_tree import WorkingTree, below, full_path

COMMANDS_NAMED, _COMMAND_LENGTH = 6, 120
# A command that moves a file holds one of these. Looking for them is far quicker than parsing it.
MOVE_WORDS = ("mv", "move", "move-item", "mi", "ren", "rename", "rename-item", "rni")
_MOVES = re.compile(rf"(?i)\b(?:{'|'.join(MOVE_WORDS)})(?:\.exe)?\s")
_DELETES = re.compile(rf"(?i)\b(?:{'|'.join(effects.DELETERS)})\b")
_COMPLAINT = re.compile(r"(?im)^(?:mv|rm|fatal|(?:move|rename|remove)-item) ?:|^The system cannot find")
_FIRST_CD = re.compile(r"""^cd ["']?(?:/|[A-Za-z]:)[^&;\n]*(?:&&|;)""")
_EXPANDS = re.compile(r"[$%`]|^~")


@dataclass(frozen=True)
class ShellChange:
    row: MessageRow
    # write, delete, move, or unknown_write, which has no path.
    kind: str
    path: str = ""
    target: str = ""
    # False where the command may have failed before it got this far, or where a path holds a variable.
    is_certain: bool = True

    @cached_property
    def _keys(self) -> list[str]:
        return [paths.key(path) for path in (self.path, self.target) if path]

    def names(self, key: str) -> bool:
        """Whether the command names the file with this key, a folder around it, or a wildcard that fits it."""
        return any(_covers(named, key) for named in self._keys)

    def alters(self, key: str, tree: WorkingTree) -> bool:
        """Whether the command wrote or deleted the file with this key. A copy into its folder is no sign of that."""
        if self.kind == "write":
            return paths.last_part(self.path) != "*" and _fits(self._keys[0], key)
        return self.kind == "delete" and self.names(key) and (self.is_certain or not tree.exists(key))

    def destinations(self, file: str) -> list[str]:
        """Where a move may have put this file, the likelier place first. ``mv a b`` does not say if b is a folder."""
        name, target_name = paths.last_part(self.path), paths.last_part(self.target)
        if "*" in name:
            fits = _fits(paths.key(self.path), paths.key(file))
            return [posixpath.join(posixpath.dirname(self.target), paths.last_part(file))] if fits else []
        places = [self.target] if name == target_name else [self.target, f"{self.target}/{name}"]
        if paths.key(file) == paths.key(self.path):
            is_folder = "." in name and "." not in target_name and not name.startswith(target_name + ".")
            return places[::-1] if is_folder else places[:1] if "." in target_name else places
        inner = below(self.path, file)
        return [f"{place}/{inner}" for place in places] if inner else []

    def source(self, file: str, tree: WorkingTree) -> str | None:
        """Where this file was before a move, if the move is known to have brought it."""
        name = paths.last_part(self.path)
        if "*" in name:
            return None
        if paths.key(file) in map(paths.key, self.destinations(self.path)):
            return self.path
        inside = f"{self.target}/{name}"
        went_inside = name != paths.last_part(self.target) and (tree.exists(inside) or below(inside, file))
        inner = None if posixpath.splitext(name)[1] else below(inside if went_inside else self.target, file)
        return inner and f"{self.path}/{inner}"


def may_move(command: str) -> bool:
    return bool(_MOVES.search(command))


def may_alter(command: str, name: str) -> bool:
    """A quick look at whether a command can have written or deleted a file of this name."""
    return name.lower() in command.lower() or "*" in command or bool(_DELETES.search(command))


def may_write(command: str) -> bool:
    return bool(effects.file_effects(command))


def has_run(row: MessageRow) -> bool:
    """Whether a call is a command that was started."""
    return row.action == "command" and bool(row.command) and row.status not in ("rejected", "waiting")


def shortened(rows: Iterable[MessageRow]) -> list[str]:
    """The commands of these calls, each once and on one line."""
    return list(dict.fromkeys(map(short_command, rows)))


def short_command(row: MessageRow) -> str:
    """A command on one line, without a first ``cd`` to a full path, which would fill that line."""
    return one_line(_FIRST_CD.sub("", row.command or ""), _COMMAND_LENGTH)


def listed(rows: Iterable[MessageRow], limit: int = COMMANDS_NAMED) -> str:
    """The last few commands, for a warning."""
    commands = shortened(rows)
    earlier = f" and {len(commands) - limit} earlier" if len(commands) > limit else ""
    return " ".join(f"`{command}`" for command in commands[-limit:]) + earlier


def of_command(row: MessageRow, tree: WorkingTree) -> list[ShellChange]:
    """What a command did to files, in order. One that never ran did nothing."""
    if not row.command or not has_run(row):
        return []
    if not may_write(row.command) or was_refused(row.command, row.exit_code, row.output or ""):
        return []
    folder, ran, changes = full_path(row.path, tree.folder) if row.path else tree.folder, programs(row.command), []
    succeeded = row.status in ("completed", "unknown") and not row.exit_code
    complained = bool(_COMPLAINT.search(row.output or ""))
    for number, program in enumerate(ran):
        # In "git mv a b && pytest", the exit code is that of the tests.
        is_done = not complained and (succeeded or (number == 0 and len(ran) > 1 and bool(row.exit_code)))
        for effect in effects.of_program(program):
            named = (effect.path, effect.target or "")
            path, target = (written and full_path(tree.path_map.follow(written), folder) for written in named)
            changes.append(
                ShellChange(row, effect.kind, path, target, is_done and not any(map(_EXPANDS.search, named)))
            )
    return changes


def _covers(pattern: str, file: str) -> bool:
    if "*" not in pattern:
        return paths.contains(pattern, file)
    return _fits(pattern, "/".join(file.split("/")[: pattern.count("/") + 1]))


def _fits(pattern: str, file: str) -> bool:
    """Whether a shell's wildcard fits. Its star crosses no slash, and matches no leading dot."""
    wanted, names = pattern.split("/"), file.split("/")
    return len(wanted) == len(names) and all(
        fnmatchcase(name, part.replace("[", "[[]")) and not (part[:1] == "*" and name[:1] == ".")
        for part, name in zip(wanted, names, strict=True)
    )
