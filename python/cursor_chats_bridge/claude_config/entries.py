"""The three types of entry that the bridge puts into Claude's files: a server, hooks and a permission rule.

Each type can find its entry in a document, replace or remove it, and name the command that it runs. ``find`` also
checks that the document has the shape on which ``put`` relies.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import shell_line
from .json_file import JsonObject

SERVER_NAME = "cursor-chats"
NOTE_TOOL = "live_note"


class WrongShape(Exception):
    """A part of the document is not of the type that Claude documents."""


@dataclass(frozen=True)
class Server:
    keys: Sequence[str]

    def find(self, document: JsonObject) -> Any:
        servers = descend(document, self.keys)
        return descend(servers, [SERVER_NAME]) if SERVER_NAME in servers else None

    def put(self, document: JsonObject, entry: Any) -> None:
        parent = document
        for key in self.keys[:-1]:
            parent[key] = parent.get(key) or {}
            parent = parent[key]
        servers = parent.get(self.keys[-1]) or {}
        _set(servers, SERVER_NAME, entry)
        _set(parent, self.keys[-1], servers)

    def command(self, entry: Any) -> tuple[str, ...]:
        return command_of(entry)


@dataclass(frozen=True)
class Hooks:
    """The entry has the form of Claude's ``hooks`` setting, with only our hooks in it."""

    events: Sequence[str]
    is_ours: Callable[[Any], bool]

    def find(self, document: JsonObject) -> Any:
        entry: JsonObject = {}
        for event in self.events:
            groups = descend(document, ["hooks"]).get(event) or []
            if not isinstance(groups, list) or not all(map(_is_hook_group, groups)):
                raise WrongShape(f"'{event}' is not a list of hook groups")
            for group in groups:
                if ours := list(filter(self.is_ours, group.get("hooks", []))):
                    entry.setdefault(event, []).append(group | {"hooks": ours})
        return entry or None

    def put(self, document: JsonObject, entry: Any) -> None:
        events = document.get("hooks") or {}
        for event in self.events:
            kept = []
            for group in events.get(event) or []:
                theirs = [hook for hook in group.get("hooks", []) if not self.is_ours(hook)]
                if theirs == group.get("hooks", []):
                    kept.append(group)
                elif theirs:
                    kept.append(group | {"hooks": theirs})
            _set(events, event, kept + (entry or {}).get(event, []))
        _set(document, "hooks", events)

    def command(self, entry: Any) -> tuple[str, ...]:
        return command_of(first_hook(entry))


class AllowRule:
    RULE = f"mcp__{SERVER_NAME}"

    def find(self, document: JsonObject) -> Any:
        rules = descend(document, ["permissions"]).get("allow") or []
        if not isinstance(rules, list):
            raise WrongShape("'allow' is not a list")
        return self.RULE if self.RULE in rules else None

    def put(self, document: JsonObject, entry: Any) -> None:
        permissions = document.get("permissions") or {}
        theirs = [rule for rule in permissions.get("allow") or [] if rule != self.RULE]
        _set(permissions, "allow", [*theirs, entry] if entry else theirs)
        _set(document, "permissions", permissions)

    def command(self, entry: Any) -> tuple[str, ...]:
        return ()


EntryType = Server | Hooks | AllowRule


def descend(document: JsonObject, keys: Sequence[str]) -> JsonObject:
    """The object under these keys, which is empty if one is absent."""
    for key in keys:
        document = document.get(key) or {}
        if not isinstance(document, dict):
            raise WrongShape(f"'{key}' is not an object")
    return document


def command_of(entry: JsonObject) -> tuple[str, ...]:
    """The program and arguments of a server or a hook. It is empty for one that starts no program."""
    command, arguments = str(entry.get("command", "")), entry.get("args")
    if isinstance(arguments, list):
        return (command, *map(str, arguments))
    if entry.get("type") == "command":
        return tuple(shell_line.split(command, "win32" if entry.get("shell") == "powershell" else "linux"))
    return (command,) if command else ()


def runs_our_worker(entry: object) -> bool:
    return isinstance(entry, dict) and any(map(is_launcher, command_of(entry)))


def is_launcher(argument: str) -> bool:
    return argument.replace("\\", "/").endswith("/runtime/python/run_worker.py")


def is_live_note(hook: object) -> bool:
    return isinstance(hook, dict) and (hook.get("server"), hook.get("tool")) == (SERVER_NAME, NOTE_TOOL)


def first_hook(hooks: JsonObject) -> JsonObject:
    hook: JsonObject = next(iter(hooks.values()))[0]["hooks"][0]
    return hook


def _is_hook_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks", []), list)


def _set(parent: JsonObject, key: str, value: object) -> None:
    """Sets a key, or removes it rather than leave it empty."""
    if value:
        parent[key] = value
    else:
        parent.pop(key, None)
