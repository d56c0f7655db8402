"""Where Cursor keeps chats on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..home.settings import Settings
from ..text.strings import well_formed
from .stores import Store, transcript
from .stores.agent_host import AgentHostStore
from .stores.agent_session import AgentSessionStore
from .stores.editor import EditorStore
from .stores.transcript import TranscriptStore
from .stores.workspace import WorkspaceStore


@dataclass(frozen=True)
class Location:
    """A place that is searched. While it is there, a store that vanishes from it was deleted."""

    kind: str
    path: Path
    _find: Callable[[Path], Iterable[Store]]

    @property
    def key(self) -> str:
        return well_formed(str(self.path))

    def exists(self) -> bool:
        return os.access(self.path, os.F_OK)

    def stores(self) -> list[Store] | None:
        """None if the place does not exist. Raises OSError if it cannot be listed."""
        return list(self._find(self.path)) if self.path.exists() else None


def default_folders() -> list[Path]:
    home, environment = Path.home(), os.environ
    config = Path(environment.get("XDG_CONFIG_HOME") or home / ".config")
    if sys.platform == "win32":
        base = Path(environment.get("APPDATA") or home / "AppData" / "Roaming")
    else:
        base = home / "Library" / "Application Support" if sys.platform == "darwin" else config
    moved = [environment.get("CURSOR_DATA_DIR"), environment.get("CURSOR_CONFIG_DIR")]
    return [
        base / "Cursor",
        home / ".cursor",
        base / "Cursor Nightly",
        config / "cursor",
        *map(Path, filter(None, moved)),
    ]


def locations(settings: Settings) -> list[Location]:
    """The richest kinds first, so that a poorer copy of a chat is not stored only to be replaced."""
    editor, agent, *others = default_folders()
    found = [*_editor_locations(editor / "User"), *_agent_locations(agent)]
    for folder in [*others, *map(Path, settings.remembered_paths)]:
        with suppress(OSError):
            found += recognise(folder)
    for chosen in settings.cursor_paths:
        recognised = []
        with suppress(OSError):
            recognised = recognise(Path(chosen))
        # A chosen folder stays on the list while it is away, so that the answer can say so.
        found += recognised or [Location("chosen", Path(chosen) / "User" / "globalStorage", lambda path: [])]
    unique: dict[str, Location] = {}
    for location in found:
        unique.setdefault(os.path.normcase(os.path.realpath(location.path)), location)
    kinds = ["editor", "workspaces", "command line", "transcripts", "agent host", "chosen"]
    return sorted(unique.values(), key=lambda location: kinds.index(location.kind))


def recognise(path: Path) -> list[Location]:
    """The locations at a path that a user might give: an install, a data folder or part of one, or a home folder."""
    path = path.expanduser()
    found = []
    inside = ["User", "data/user-data/User", "user-data/User", "Cursor/User", "AppData/Roaming/Cursor/User"]
    inside += [".config/Cursor/User", "Library/Application Support/Cursor/User", "."]
    upward = {"state.vscdb": path.parent.parent, "globalstorage": path.parent, "workspacestorage": path.parent}
    for user in [upward[path.name.lower()]] if path.name.lower() in upward else [path / name for name in inside]:
        if (user / "globalStorage").is_dir() or (user / "workspaceStorage").is_dir():
            found += _editor_locations(user)
    if not found and (path.is_file() or (path / "state.vscdb").is_file()):
        found.append(Location("editor", path if path.is_file() else path / "state.vscdb", _editor))
    for folder in (path, path / ".cursor"):
        found += [location for location in _agent_locations(folder) if location.path.is_dir()]
    return found


def _editor_locations(user: Path) -> list[Location]:
    sessions = user / "globalStorage" / "anysphere.cursor-agent-host" / "sessions"
    return [
        Location("editor", user / "globalStorage" / "state.vscdb", _editor),
        Location("workspaces", user / "workspaceStorage", _workspaces),
        *([Location("agent host", sessions, _agent_host)] if sessions.is_dir() else []),
    ]


def _agent_locations(folder: Path) -> list[Location]:
    return [
        Location("transcripts", folder / "projects", _transcripts),
        Location("command line", folder / "chats", _sessions),
        Location("command line", folder / "acp-sessions", _sessions),
    ]


def _entries(folder: Path) -> list[Path]:
    """Unlike glob, this lets a refusal through, which must not pass for an empty folder."""
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def _editor(path: Path) -> list[Store]:
    return [EditorStore(path)]


def _workspaces(root: Path) -> list[Store]:
    return [WorkspaceStore(folder / "state.vscdb") for folder in _entries(root) if folder.is_dir()]


def _agent_host(root: Path) -> list[Store]:
    return [AgentHostStore(path) for path in root.glob("*/session.sqlite")]


def _sessions(root: Path) -> Iterator[Store]:
    for folder in _entries(root):
        for session in [folder] if (folder / "store.db").is_file() else _entries(folder):
            if (session / "store.db").is_file():
                yield AgentSessionStore(session / "store.db")


def _transcripts(root: Path) -> Iterator[Store]:
    for project in _entries(root):
        has_project = project.name != transcript.FOLDER
        waiting = _entries(project / transcript.FOLDER if has_project else project)
        for path in waiting:
            if path.suffix.lower() in (".jsonl", ".txt"):
                yield TranscriptStore(path, project if has_project else None)
            elif path.parent.name == transcript.FOLDER or path.name == "subagents":
                waiting += _entries(path)
