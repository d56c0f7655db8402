"""Finds the places where Claude can be told about the bridge, and reads what each holds.

Windows PowerShell cannot do this: its JSON reader rejects keys that differ only in case, which these files have.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from ..text.wsl import DISTRIBUTION_VARIABLE
from . import claude_files, entries, json_file
from .entries import SERVER_NAME, WrongShape
from .json_file import JsonObject
from .scopes import SCOPES, SERVER_SCOPES, SETTINGS_SCOPES, WHERE_REGISTERED, Worker

# Tells a server that Claude started from WSL where that Claude's settings are.
_WSL_SETTINGS_VARIABLE = "CURSOR_BRIDGE_WSL_SETTINGS"


@dataclass(frozen=True)
class Registration:
    """A place where Claude can be told about the bridge, and what it holds now."""

    # A key of SCOPES.
    scope: str
    file: str
    # The project, or empty for all projects.
    folder: str = ""
    # Whether this place is for all projects or for the caller's, in the caller's environment.
    applies_here: bool = True
    # False for the settings of the project's top folder, if a session in the caller's subfolder would not read them.
    is_read_here: bool = True
    # Whether ``claude mcp``, run in the folder, edits this place.
    is_cli_reachable: bool = False
    # The WSL distribution whose Claude Code reads it, or empty.
    distribution: str = ""
    is_recorded: bool = False
    # These five are from the scope's row.
    label: str = ""
    option: str = ""
    is_setting: bool = False
    follows_server: bool = False
    may_be_users: bool = False
    # The entry as JSON, or empty.
    entry: str = ""
    command: tuple[str, ...] = ()
    wanted_entry: str = ""
    is_current: bool = False
    # The file with the setting that turns the entry off, or empty.
    disabled_in: str = ""
    error: str = ""


def registrations(
    *,
    here: str,
    known: Sequence[Mapping[str, str]] = (),
    worker: Sequence[str] = (),
    brief_everywhere: bool | None = None,
    wsl: Mapping[str, str] | None = None,
) -> Iterator[Registration]:
    """Every place that applies to ``here``, each other project with an entry, and the ``known`` places on record.

    ``worker`` and ``brief_everywhere`` describe the wanted entries, as in ``Worker``. Given ``wsl``, which has a
    distribution's ``name``, ``server_file`` and ``settings_file``, the places are those of its Claude Code.
    """
    documents, folder = _Documents(), Path(here).resolve()
    recorded = [Registration(place["scope"], place["file"], place["folder"], applies_here=False) for place in known]
    if wsl:
        places, wanted = _wsl_places(wsl), Worker(worker, True, _wsl_environment(wsl), "linux")
    else:
        places, wanted = [*_local_places(folder, documents), *recorded], Worker(worker, brief_everywhere)
    on_record = {(place.scope, Path(place.file), Path(place.folder)) for place in recorded}
    unique: dict[tuple[str, Path, str], Registration] = {}
    for place in places:
        unique.setdefault((place.scope, Path(place.file), place.folder), place)
    for place in unique.values():
        is_recorded = (place.scope, Path(place.file), Path(place.folder)) in on_record
        yield _read(replace(_described(place), is_recorded=is_recorded), folder, wanted, documents)


def active_scopes(folder: str) -> set[str]:
    """The scopes whose entry takes effect in a Claude Code that was started in this folder."""
    if settings_file := os.environ.get(_WSL_SETTINGS_VARIABLE):
        settings = json_file.load(Path(settings_file))
        return {"user", *(name for name in SETTINGS_SCOPES if find_entry(Registration(name, settings_file), settings))}
    # Claude Code also reads the .mcp.json of every folder above, which an install from here leaves alone.
    above = [{"scope": "project", "file": str(up / ".mcp.json"), "folder": ""} for up in Path(folder).resolve().parents]
    active = [
        place
        for place in registrations(here=folder, known=above)
        if (place.applies_here or place.scope == "project") and place.entry and not place.disabled_in
        if place.is_read_here and (not place.command or _can_start(place.command))
    ]
    has_server = any(place.scope in SERVER_SCOPES for place in active)
    return {place.scope for place in active if has_server or WHERE_REGISTERED not in place.command}


def find_entry(place: Registration, document: JsonObject) -> Any:
    """The entry that a document holds at this place, or None."""
    try:
        return SCOPES[place.scope].entry_type(place.folder).find(document)
    except WrongShape as error:
        raise json_file.unreadable(Path(place.file), str(error)) from error


class _Documents(dict[Path, JsonObject]):
    """A cache of parsed files: .claude.json can be many megabytes."""

    def __missing__(self, path: Path) -> JsonObject:
        self[path] = json_file.load(path)
        return self[path]

    def part(self, path: Path, *keys: str) -> JsonObject:
        """The object under these keys. It is empty if the file is unreadable, which the places in it report."""
        try:
            return entries.descend(self[path], keys)
        except (BridgeError, WrongShape):
            return {}


def _local_places(here: Path, documents: _Documents) -> Iterator[Registration]:
    root, server_files = claude_files.project_root(here), claude_files.server_files(here)
    for file in server_files:
        is_read = file == server_files[0]
        yield Registration("user", str(file), applies_here=is_read, is_cli_reachable=is_read)
        projects = documents.part(file, "projects")
        folders = [key for key in projects if SERVER_NAME in documents.part(file, "projects", key, "mcpServers")]
        if is_read and root not in map(Path, folders):
            folders.append(root.as_posix())
        for folder in folders:
            path, keys = Path(folder), claude_files.project_keys(folder)
            is_root = os.path.isdir(path) and claude_files.project_root(path.resolve()) == path  # noqa: PTH112
            for key in keys:
                is_cli_reachable = is_read and is_root and key == keys[0]
                applies_here = is_read and path == root
                yield Registration("local", str(file), key, applies_here, is_cli_reachable=is_cli_reachable)

    yield Registration("project", str(here / ".mcp.json"), str(here), is_cli_reachable=True)
    yield from (Registration(scope, str(claude_files.user_settings_file(here))) for scope in SETTINGS_SCOPES)
    for project in (root, here):
        file = claude_files.local_settings_file(project)
        is_read = file in claude_files.settings_files(here)
        for name, scope in SCOPES.items():
            if scope.follows_server:
                yield Registration(name, str(file), str(project), is_read_here=is_read)
    yield Registration("desktop", str(claude_files.desktop_config_file(sys.platform)))


def _wsl_places(wsl: Mapping[str, str]) -> list[Registration]:
    server = Registration("user", wsl["server_file"], is_cli_reachable=True, distribution=wsl["name"])
    return [server, *(Registration(scope, wsl["settings_file"], distribution=wsl["name"]) for scope in SETTINGS_SCOPES)]


def _wsl_environment(wsl: Mapping[str, str]) -> dict[str, str]:
    """The variables for a worker that is started from WSL. Windows gets only those that WSLENV lists."""
    own = {DISTRIBUTION_VARIABLE: wsl["name"], _WSL_SETTINGS_VARIABLE: wsl["settings_file"]}
    shared = [*own, "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT"]
    return own | {"WSLENV": ":".join(f"{name}/w" for name in shared)}


def _described(place: Registration) -> Registration:
    scope, claude = SCOPES[place.scope], f"Claude Code in {place.distribution}" if place.distribution else "Claude Code"
    label = scope.label.format(claude=claude, file=place.file, folder=claude_files.project_keys(place.folder)[0])
    return replace(
        place,
        label=label,
        option=scope.option,
        is_setting=scope.is_setting,
        follows_server=scope.follows_server,
        may_be_users=scope.may_be_users,
    )


def _read(place: Registration, here: Path, worker: Worker, documents: _Documents) -> Registration:
    scope = SCOPES[place.scope]
    try:
        entry = find_entry(place, documents[Path(place.file)])
    except BridgeError as error:
        return replace(place, error=str(error))
    if entry is not None:
        command, disabled_in = scope.entry_type(place.folder).command(entry), _disabled_in(place, here, documents)
        place = replace(place, entry=json.dumps(entry), command=command, disabled_in=disabled_in)
    if worker.command:
        wanted = scope.wanted_entry(entry, worker)
        place = replace(place, wanted_entry=json.dumps(wanted), is_current=wanted == entry)
    return place


def _can_start(command: Sequence[str]) -> bool:
    """Whether a command's files exist. A committed .mcp.json can name workers that this computer lacks."""
    launchers = filter(entries.is_launcher, command)
    return bool(shutil.which(command[0])) and all(map(os.path.isfile, launchers))


def _disabled_in(place: Registration, here: Path, documents: _Documents) -> str:
    """The file that turns this entry off for sessions in its project, or empty."""
    project = Path(place.folder or here)
    if not os.path.isdir(project):  # noqa: PTH112 - never raises
        return ""
    files = [Path(place.file)] if place.distribution else claude_files.settings_files(project)
    settings = [(file, documents.part(file)) for file in files]
    if isinstance(SCOPES[place.scope].entry_type(place.folder), entries.Hooks):
        switches = [(file, values["disableAllHooks"]) for file, values in settings if "disableAllHooks" in values]
        return str(switches[0][0]) if switches and switches[0][1] is True else ""
    if place.scope not in SERVER_SCOPES or place.distribution:
        return ""
    server_file, root = claude_files.server_files(project)[0], claude_files.project_root(project)
    for folder in documents.part(server_file, "projects"):
        if Path(folder) == root:
            settings.append((server_file, documents.part(server_file, "projects", folder)))
    lists = ["disabledMcpServers", *(["disabledMcpjsonServers"] if place.scope == "project" else [])]
    for file, values in settings:
        if any(isinstance(values.get(name), list) and SERVER_NAME in values[name] for name in lists):
            return str(file)
    return ""
