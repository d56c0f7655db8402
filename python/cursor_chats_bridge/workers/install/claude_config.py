"""Reads and edits the bridge's entries in Claude's JSON files, for the installer.

Windows PowerShell cannot do this: its JSON reader rejects keys that differ only in case, which these files have.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import BridgeError

SERVER_NAME = "cursor-chats"
BACKUP_SUFFIX = ".before-cursor-chats"
HOOK_MATCHER = "startup|resume|clear"
HOOK_TIMEOUT_SECONDS = 30

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class Registration:
    """A place where Claude can be told about the bridge, and what it holds now."""

    scope: str
    """``user``, ``local`` or ``project`` for Claude Code's servers, ``hook`` for its session brief, or ``desktop``."""
    file: str
    folder: str = ""
    applies_here: bool = True
    """Whether a Claude started in the caller's folder, with the caller's environment, reads this place."""
    is_cli_reachable: bool = False
    """Whether ``claude mcp``, run in ``folder``, edits this place."""
    entry: str = ""
    """The entry as JSON, or empty."""
    command: tuple[str, ...] = ()
    wanted_entry: str = ""
    """The entry with the wanted command in it. What the user added, such as ``env``, is kept."""
    error: str = ""


def registrations(
    *, here: str, known: Sequence[Mapping[str, str]] = (), worker: Sequence[str] = ()
) -> Iterator[Registration]:
    """Every place that applies to ``here``, each other project with an entry, and the ``known`` places.

    ``worker`` is the wanted command, up to the name of the worker.
    """
    documents = _Documents()
    seen = set()
    remembered = (Registration(place["scope"], place["file"], place["folder"], applies_here=False) for place in known)
    for place in (*_current_places(Path(here).resolve(), documents), *remembered):
        identity = (place.scope, Path(place.file), place.folder)
        if identity not in seen:
            seen.add(identity)
            yield _describe(place, documents, worker)


def edit_registration(*, scope: str, file: str, folder: str = "", entry: str = "") -> Iterable[object]:
    """Puts ``entry`` in one place, or removes what is there if it is empty. The rest of the file stays."""
    path = Path(file)
    place = Registration(scope, file, folder)
    document = _load(path)
    previous = _find_entry(place, document)
    if previous is None and not entry:
        return ()
    if scope == "hook":
        _put_hook(document, json.loads(entry) if entry else None)
    else:
        _put_server(document, _container_keys(place), json.loads(entry) if entry else None)

    # Claude Code keeps its own backups of .claude.json, and .mcp.json is under version control.
    backup = path.with_name(path.name + BACKUP_SUFFIX)
    try:
        if entry and scope in ("desktop", "hook") and path.exists() and not _runs_our_worker(previous):
            shutil.copy2(path, backup)
        if document or backup.exists() or path.is_symlink():
            _save(path, document)
        else:
            path.unlink()
        if not entry:
            backup.unlink(missing_ok=True)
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
        self[path] = _load(path)
        return self[path]


def _current_places(here: Path, documents: _Documents) -> Iterator[Registration]:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    code_file = (here / moved if moved else Path.home()) / ".claude.json"
    settings_file = (here / moved if moved else Path.home() / ".claude") / "settings.json"
    yield Registration("user", str(code_file), is_cli_reachable=True)

    root = _project_root(here)
    folders = _folders_with_entry(code_file, documents)
    if not any(Path(folder) == root for folder in folders):
        folders.append(root.as_posix())
    for folder in folders:
        path = Path(folder)
        reachable = os.path.isdir(path) and _project_root(path.resolve()) == path  # noqa: PTH112 - never raises
        yield Registration("local", str(code_file), folder, applies_here=path == root, is_cli_reachable=reachable)

    yield Registration("project", str(here / ".mcp.json"), str(here), is_cli_reachable=True)
    yield Registration("hook", str(settings_file))
    yield Registration("desktop", str(desktop_config_file(sys.platform)))


def _folders_with_entry(code_file: Path, documents: _Documents) -> list[str]:
    try:
        projects = _descend(documents[code_file], ["projects"], str(code_file))
    except BridgeError:
        return []  # The places in this file report it.
    return [
        folder
        for folder, project in projects.items()
        if isinstance(project, dict) and SERVER_NAME in (project.get("mcpServers") or ())
    ]


def _project_root(folder: Path) -> Path:
    """The folder under which Claude Code files local servers: the main work tree of the repository, if there is one."""
    for candidate in (folder, *folder.parents):
        marker = candidate / ".git"
        if marker.is_dir():
            return candidate
        if marker.is_file():
            git_folder = (candidate / marker.read_text("utf-8", "replace").removeprefix("gitdir:").strip()).resolve()
            return git_folder.parents[2] if git_folder.match("*/.git/worktrees/*") else candidate
    return folder


def desktop_config_file(platform: str) -> Path:
    """The file that Claude Desktop reads. Its Store build ignores the classic file once it has one of its own."""
    name = "Claude/claude_desktop_config.json"
    if platform == "darwin":
        return Path.home() / "Library/Application Support" / name
    if platform != "win32":
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / name
    classic = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming") / name
    packages = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "Packages"
    packaged = [package / "LocalCache/Roaming" / name for package in sorted(packages.glob("Claude_*"))]
    return next((path for path in (*packaged, classic) if path.exists()), (*packaged, classic)[0])


def _describe(place: Registration, documents: _Documents, worker: Sequence[str]) -> Registration:
    try:
        entry = _find_entry(place, documents[Path(place.file)])
    except BridgeError as error:
        return replace(place, error=str(error))
    if entry is not None:
        place = replace(place, entry=json.dumps(entry), command=_command_of(entry))
    if not worker:
        return place
    wanted = dict(entry) if entry and _runs_our_worker(entry) else {}
    if place.scope == "hook":
        wanted = {"type": "command", "timeout": HOOK_TIMEOUT_SECONDS} | wanted
    wanted |= {"command": worker[0], "args": [*worker[1:], "brief" if place.scope == "hook" else "serve"]}
    return replace(place, wanted_entry=json.dumps(wanted))


def _command_of(entry: JsonObject) -> tuple[str, ...]:
    arguments = entry.get("args")
    return tuple(str(part) for part in (entry.get("command", ""), *(arguments if isinstance(arguments, list) else ())))


def _runs_our_worker(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    return any(part.replace("\\", "/").endswith("/runtime/python/run_worker.py") for part in _command_of(entry))


def _container_keys(place: Registration) -> list[str]:
    return ["projects", place.folder, "mcpServers"] if place.scope == "local" else ["mcpServers"]


def _find_entry(place: Registration, document: JsonObject) -> JsonObject | None:
    """Also proves that the file has the shape which editing relies on."""
    if place.scope != "hook":
        servers = _descend(document, _container_keys(place), place.file)
        return _descend(servers, [SERVER_NAME], place.file) if SERVER_NAME in servers else None
    groups = _descend(document, ["hooks"], place.file).get("SessionStart") or []
    if not isinstance(groups, list) or not all(
        isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
    ):
        raise _unreadable(place.file, "'SessionStart' is not a list of hook groups")
    return next((hook for group in groups for hook in group.get("hooks", []) if _runs_our_worker(hook)), None)


def _descend(document: JsonObject, keys: Sequence[str], file: str) -> JsonObject:
    for key in keys:
        document = document.get(key) or {}
        if not isinstance(document, dict):
            raise _unreadable(file, f"'{key}' is not an object")
    return document


def _put_server(document: JsonObject, keys: Sequence[str], entry: JsonObject | None) -> None:
    parent = servers = document
    for key in keys:
        parent = servers
        servers = parent[key] = parent.get(key) or {}
    if entry is not None:
        servers[SERVER_NAME] = entry
        return
    del servers[SERVER_NAME]
    if not servers:
        del parent[keys[-1]]


def _put_hook(document: JsonObject, entry: JsonObject | None) -> None:
    hooks = document["hooks"] = document.get("hooks") or {}
    groups = hooks["SessionStart"] = hooks.get("SessionStart") or []
    holders = [group for group in groups if any(map(_runs_our_worker, group.get("hooks", [])))]
    for group in holders:
        group["hooks"] = [hook for hook in group["hooks"] if not _runs_our_worker(hook)]
    if entry is not None and holders:
        holders[0]["hooks"].append(entry)
    elif entry is not None:
        groups.append({"matcher": HOOK_MATCHER, "hooks": [entry]})
    groups[:] = [group for group in groups if group not in holders or group["hooks"]]
    if not groups:
        del hooks["SessionStart"]
    if not hooks:
        del document["hooks"]


def _load(path: Path) -> JsonObject:
    try:
        # Given bytes, json recognises the BOM and the UTF-16 that Notepad and Windows PowerShell write.
        content = path.read_bytes()
        document = json.loads(content) if content.strip(b"\xef\xbb\xbf \t\r\n") else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise _unreadable(str(path), str(error)) from error
    if not isinstance(document, dict):
        raise _unreadable(str(path), "it is not a JSON object")
    return document


def _save(path: Path, document: JsonObject) -> None:
    """Replaces the file in one step, through any link, keeping its permissions. Claude Desktop rejects a BOM."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    staged = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        staged.touch(mode=0o600)
        # Half a surrogate pair has no UTF-8 form, and this writes it as the JSON escape that it came from.
        staged.write_bytes(text.encode("utf-8", "backslashreplace"))
        if path.exists():
            shutil.copymode(path, staged)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _unreadable(file: str, reason: str) -> BridgeError:
    message = f"{file} cannot be read ({reason}). It was left as it is: correct it and run the command again."
    return BridgeError("ClaudeConfigUnreadable", message, category="InvalidData")
