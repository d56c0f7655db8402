"""Reads and edits the bridge's entries in Claude's JSON files, for the installer.

Windows PowerShell cannot do this: its JSON reader rejects keys that differ only in case, which these files have.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from . import claude_files, entries, json_file
from .entries import SERVER_NAME, WrongShape
from .json_file import JsonObject

BACKUP_SUFFIX = ".before-cursor-chats"
SERVER_SCOPES = ("user", "local", "project")
_SETTINGS_SCOPES = ("hook", "notes", "allow")


@dataclass(frozen=True)
class Registration:
    """A place where Claude can be told about the bridge, and what it holds now."""

    scope: str
    """``user``, ``local`` or ``project`` for Claude Code's server, or ``desktop``. In Claude Code's settings, ``hook``
    for the session brief, ``notes`` for the live notes, and ``allow`` for the rule that approves the tools."""
    file: str
    folder: str = ""
    """The project, or empty for all projects."""
    applies_here: bool = True
    """Whether a Claude started in the caller's folder, with the caller's environment, reads this place."""
    is_cli_reachable: bool = False
    """Whether ``claude mcp``, run in ``folder``, edits this place."""
    entry: str = ""
    """The entry as JSON, or empty."""
    command: tuple[str, ...] = ()
    wanted_entry: str = ""
    is_current: bool = False
    """Whether the entry is the wanted one."""
    disabled_in: str = ""
    """The file with the setting that turns the entry off, or empty."""
    error: str = ""


def registrations(
    *,
    here: str,
    known: Sequence[Mapping[str, str]] = (),
    worker: Sequence[str] = (),
    brief_everywhere: bool | None = None,
) -> Iterator[Registration]:
    """Every place that applies to ``here``, each other project with an entry, and the ``known`` places.

    ``worker`` is the wanted command, up to the name of the worker. Without ``brief_everywhere``, the wanted brief is
    given where the present one is.
    """
    documents, folder, seen = _Documents(), Path(here).resolve(), set()
    remembered = (Registration(one["scope"], one["file"], one["folder"], applies_here=False) for one in known)
    for registration in (*_current_registrations(folder, documents), *remembered):
        identity = (registration.scope, Path(registration.file), Path(registration.folder))
        if identity in seen:
            continue
        seen.add(identity)
        try:
            entry = _find(registration, documents[Path(registration.file)])
        except BridgeError as error:
            yield replace(registration, error=str(error))
            continue
        if entry is not None:
            disabled_in = _disabled_in(registration, Path(registration.folder or folder), documents)
            registration = replace(
                registration, entry=json.dumps(entry), command=_command(registration, entry), disabled_in=disabled_in
            )
        if worker:
            wanted = _wanted(registration, entry, worker, brief_everywhere)
            registration = replace(registration, wanted_entry=json.dumps(wanted), is_current=wanted == entry)
        yield registration


def active_scopes(folder: str) -> set[str]:
    """The scopes whose entry takes effect in a Claude Code that was started in this folder."""
    # Claude Code also reads the .mcp.json of every folder above, which an install from here leaves alone.
    above = [{"scope": "project", "file": str(up / ".mcp.json"), "folder": ""} for up in Path(folder).resolve().parents]
    active = [
        one
        for one in registrations(here=folder, known=above)
        if (one.applies_here or one.scope == "project") and one.entry and not one.disabled_in
        if not one.command or _can_start(one.command)
    ]
    has_server = any(one.scope in SERVER_SCOPES for one in active)
    return {one.scope for one in active if has_server or entries.WHERE_REGISTERED not in one.command}


def edit_registration(
    *, scope: str, file: str, folder: str = "", entry: str = "", backup_folder: str = ""
) -> Iterable[object]:
    """Puts ``entry`` in one place, or removes what is there if it is empty. The rest of the file stays.

    The backup of a project's settings goes to ``backup_folder``, where git does not see it.
    """
    registration, path = Registration(scope, file, folder), Path(file)
    document = json_file.load(path)
    if _find(registration, document) is None and not entry:
        return ()
    backup = _backup_file(registration, backup_folder)
    try:
        if backup and entry and path.exists() and not _has_ours(registration, document):
            backup.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, backup)
        _kind(registration).put(document, json.loads(entry) if entry else None)
        if backup and backup.exists() and not entry:
            _finish_removal(registration, document, backup)
        elif document or path.is_symlink():
            json_file.save(path, document)
        else:
            path.unlink()
            if folder and scope in _SETTINGS_SCOPES and not any(path.parent.iterdir()):
                path.parent.rmdir()
    except OSError as error:
        message = f"{path} could not be written: {error.strerror}."
        raise BridgeError("ClaudeConfigUnwritable", message, category="WriteError") from error
    return ()


OPERATIONS: dict[str, Callable[..., Iterable[object]]] = {
    "registrations": registrations,
    "edit_registration": edit_registration,
}


class _Documents(dict[Path, JsonObject]):
    """Reads each file once: .claude.json can be many megabytes."""

    def __missing__(self, path: Path) -> JsonObject:
        self[path] = json_file.load(path)
        return self[path]

    def part(self, path: Path, *keys: str) -> JsonObject:
        """The object under these keys. It is empty if the file is unreadable, which the places in it report."""
        try:
            return entries.descend(self[path], keys)
        except (BridgeError, WrongShape):
            return {}


def _current_registrations(here: Path, documents: _Documents) -> Iterator[Registration]:
    root, server_files = claude_files.project_root(here), claude_files.server_files(here)
    for file in server_files:
        is_read = file == server_files[0]
        yield Registration("user", str(file), applies_here=is_read, is_cli_reachable=is_read)
        folders = [
            folder
            for folder in documents.part(file, "projects")
            if SERVER_NAME in documents.part(file, "projects", folder, "mcpServers")
        ]
        if is_read and root not in map(Path, folders):
            folders.append(root.as_posix())
        for folder in folders:
            path = Path(folder)
            is_root = os.path.isdir(path) and claude_files.project_root(path.resolve()) == path  # noqa: PTH112
            yield Registration("local", str(file), folder, is_read and path == root, is_read and is_root)

    yield Registration("project", str(here / ".mcp.json"), str(here), is_cli_reachable=True)
    yield from (Registration(scope, str(claude_files.user_settings_file(here))) for scope in _SETTINGS_SCOPES)
    for project in (root, here):
        for scope in ("notes", "allow"):
            yield Registration(scope, str(claude_files.local_settings_file(project)), str(project))
    yield Registration("desktop", str(claude_files.desktop_config_file(sys.platform)))


def _kind(registration: Registration) -> entries.Kind:
    if registration.scope == "allow":
        return entries.AllowRule()
    if registration.scope == "hook":
        return entries.Hooks(["SessionStart"], entries.runs_our_worker)
    if registration.scope == "notes":
        return entries.Hooks(list(entries.live_note_hooks()), entries.is_live_note)
    return entries.Server(
        ["projects", registration.folder, "mcpServers"] if registration.scope == "local" else ["mcpServers"]
    )


def _find(registration: Registration, document: JsonObject) -> Any:
    try:
        return _kind(registration).find(document)
    except WrongShape as error:
        raise json_file.unreadable(Path(registration.file), str(error)) from error


def _command(registration: Registration, entry: Any) -> tuple[str, ...]:
    if registration.scope in ("notes", "allow"):
        return ()
    return entries.command_of(entries.first_hook(entry) if registration.scope == "hook" else entry)


def _can_start(command: Sequence[str]) -> bool:
    """A committed .mcp.json can name a Python that this computer has too, and workers that it lacks."""
    launchers = filter(entries.is_launcher, command)
    return bool(shutil.which(command[0])) and all(map(os.path.isfile, launchers))


def _wanted(registration: Registration, entry: Any, worker: Sequence[str], brief_everywhere: bool | None) -> object:
    if registration.scope == "allow":
        return entries.AllowRule.RULE
    if registration.scope == "notes":
        return entries.live_note_hooks()
    if registration.scope != "hook":
        return entries.server_entry(entry, worker, is_desktop=registration.scope == "desktop")
    if brief_everywhere is None:
        brief_everywhere = entries.WHERE_REGISTERED not in registration.command
    return entries.brief_hooks(entry, worker, where_registered=not brief_everywhere)


def _disabled_in(registration: Registration, project: Path, documents: _Documents) -> str:
    """The file that turns this entry off for sessions in a project, or empty."""
    if not os.path.isdir(project):  # noqa: PTH112 - never raises
        return ""
    settings = [(file, documents.part(file)) for file in claude_files.settings_files(project)]
    if registration.scope in ("hook", "notes"):
        switches = [(file, values["disableAllHooks"]) for file, values in settings if "disableAllHooks" in values]
        return str(switches[0][0]) if switches and switches[0][1] is True else ""
    if registration.scope not in SERVER_SCOPES:
        return ""
    server_file, root = claude_files.server_files(project)[0], claude_files.project_root(project)
    for folder in documents.part(server_file, "projects"):
        if Path(folder) == root:
            settings.append((server_file, documents.part(server_file, "projects", folder)))
    lists = ["disabledMcpServers", *(["disabledMcpjsonServers"] if registration.scope == "project" else [])]
    for file, values in settings:
        if any(isinstance(values.get(name), list) and SERVER_NAME in values[name] for name in lists):
            return str(file)
    return ""


def _backup_file(registration: Registration, backup_folder: str) -> Path | None:
    """None for Claude Code's servers: it keeps its own backups of .claude.json, and .mcp.json is in git."""
    if registration.scope in SERVER_SCOPES:
        return None
    if registration.folder and backup_folder:
        return Path(backup_folder, hashlib.sha256(os.fsencode(registration.file)).hexdigest()[:16] + ".json")
    return Path(registration.file + BACKUP_SUFFIX)


def _kinds_in_file(registration: Registration) -> list[entries.Kind]:
    scopes = _SETTINGS_SCOPES if registration.scope in _SETTINGS_SCOPES else [registration.scope]
    return [_kind(replace(registration, scope=scope)) for scope in scopes]


def _has_ours(registration: Registration, document: JsonObject, original: JsonObject | None = None) -> bool:
    """Whether the file holds an entry that the installer added. One that the original had too is the user's."""
    for kind in _kinds_in_file(registration):
        with suppress(WrongShape):
            entry = kind.find(document)
            is_theirs = isinstance(kind, entries.Server) and not entries.runs_our_worker(entry)
            if entry and not is_theirs and entry != kind.find(original or {}):
                return True
    return False


def _finish_removal(registration: Registration, document: JsonObject, backup: Path) -> None:
    """Saves a file that has lost an entry. If nothing else has changed since its backup, it gets those bytes back."""
    original = json_file.load(backup)
    if _without_empty(original) == _without_empty(document):
        json_file.replace_bytes(Path(registration.file), backup.read_bytes())
    else:
        json_file.save(Path(registration.file), document)
    if not _has_ours(registration, document, original):
        backup.unlink()


def _without_empty(value: Any) -> Any:
    """A value without its empty lists and objects, which removing an entry takes along."""
    if not isinstance(value, dict):
        return value
    parts = {key: _without_empty(part) for key, part in value.items()}
    return {key: part for key, part in parts.items() if part not in ({}, [], None)}
