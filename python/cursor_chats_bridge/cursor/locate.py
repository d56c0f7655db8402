"""Where Cursor keeps chats on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..home.settings import Settings
from ..text.strings import well_formed
from . import files
from .stores import Store, sdk_session, transcript
from .stores.agent_host import AgentHostStore
from .stores.agent_session import AgentSessionStore
from .stores.editor import EditorStore
from .stores.sdk_session import SdkSessionStore
from .stores.transcript import TranscriptStore
from .stores.workspace import WorkspaceStore

_STORE_CLASSES: dict[str, Callable[[Path], Store]] = {
    "editor": EditorStore,
    "workspaces": WorkspaceStore,
    "command line": AgentSessionStore,
    "agent host": AgentHostStore,
}


@dataclass(frozen=True)
class SearchPath:
    """A place that is searched for stores. If it exists and a store is missing from it, the store was deleted."""

    kind: str
    path: Path
    _find: Callable[[Path], Iterable[Store]]

    @property
    def key(self) -> str:
        return well_formed(str(self.path))

    def exists(self) -> bool:
        """Whether the place exists. One that denies access counts as existing, and ``stores`` raises the cause."""
        return files.may_exist(self.path)

    def stores(self, skipped_chats: Collection[str] = ()) -> list[Store] | None:
        """The stores here, or None if the place does not exist. Raises OSError if it cannot be listed.

        The transcripts of the skipped chats, and of their subagents, are left out.
        """
        if not files.status(self.path):
            return None
        return list(_projects(self.path, skipped_chats) if self.kind == "transcripts" else self._find(self.path))

    def store(self, key: str) -> Store | None:
        """The store here that has this key, or None if it is gone. It lists no folder."""
        path = Path(key)
        if not files.may_exist(path):
            return None
        if self.kind != "transcripts":
            return _STORE_CLASSES[self.kind](path) if self.kind in _STORE_CLASSES else None
        if path.suffix.lower() not in transcript.SUFFIXES:
            return SdkSessionStore(path)
        project = path.relative_to(self.key).parts[0]
        return TranscriptStore(path, None if project == transcript.FOLDER else self.path / project)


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


def locations(settings: Settings) -> list[SearchPath]:
    """Every place to search. The richest kinds come first, since the others only fill their gaps."""
    editor, agent, *others = default_folders()
    places = [*_editor_locations(editor / "User"), *_agent_locations(agent)]
    for folder in [*others, *map(Path, settings.remembered_paths)]:
        places += recognise(folder)
    for chosen in settings.cursor_paths:
        recognised = recognise(Path(chosen))
        # A chosen folder stays on the list while it is away, so that the answer can say so.
        places += recognised or [SearchPath("chosen", Path(chosen) / "User" / "globalStorage", lambda path: [])]
    unique: dict[str, SearchPath] = {}
    for location in places:
        unique.setdefault(os.path.normcase(os.path.realpath(location.path)), location)
    kinds = ["editor", "workspaces", "command line", "transcripts", "agent host", "chosen"]
    return sorted(unique.values(), key=lambda location: kinds.index(location.kind))


def store_at(settings: Settings, store_key: str) -> Store | None:
    """The store with this key, or None if it is gone or no longer in a place that is searched."""
    holders = [location for location in locations(settings) if Path(store_key).is_relative_to(location.key)]
    return max(holders, key=lambda holder: len(holder.key)).store(store_key) if holders else None


def recognise(path: Path) -> list[SearchPath]:
    """The locations at a path that a user might give: an install, a data folder or part of one, or a home folder."""
    path = path.expanduser()
    try:
        files.status(path / "User")
    except OSError:
        # The folder cannot be entered. Listing this location's stores raises the cause.
        return [SearchPath("chosen", path, _refuse)]
    places = []
    inside = ["User", "data/user-data/User", "user-data/User", "Cursor/User", "AppData/Roaming/Cursor/User"]
    inside += [".config/Cursor/User", "Library/Application Support/Cursor/User", "."]
    upward = {"state.vscdb": path.parent.parent, "globalstorage": path.parent, "workspacestorage": path.parent}
    for user in [upward[path.name.lower()]] if path.name.lower() in upward else [path / name for name in inside]:
        if files.may_be_folder(user / "globalStorage") or files.may_be_folder(user / "workspaceStorage"):
            places += _editor_locations(user)
    database = path / "state.vscdb" if files.may_be_folder(path) else path
    if not places and files.may_be_file(database):
        places.append(SearchPath("editor", database, _editor))
    for folder in (path, path / ".cursor"):
        places += [location for location in _agent_locations(folder) if files.may_be_folder(location.path)]
    return places


def _editor_locations(user: Path) -> list[SearchPath]:
    sessions = user / "globalStorage" / "anysphere.cursor-agent-host" / "sessions"
    return [
        SearchPath("editor", user / "globalStorage" / "state.vscdb", _editor),
        SearchPath("workspaces", user / "workspaceStorage", _workspaces),
        # These are never read, so a refusal here adds nothing to the one that the editor's location reports.
        *([SearchPath("agent host", sessions, _agent_host)] if os.access(sessions, os.F_OK) else []),
    ]


def _agent_locations(folder: Path) -> list[SearchPath]:
    return [
        SearchPath("transcripts", folder / "projects", _projects),
        SearchPath("command line", folder / "chats", _sessions_by_workspace),
        SearchPath("command line", folder / "acp-sessions", _sessions),
    ]


def _refuse(folder: Path) -> list[Store]:
    """Raises the reason why the folder cannot be entered, for as long as that lasts."""
    files.status(folder / "User")
    return []


def _editor(path: Path) -> list[Store]:
    return [EditorStore(path)]


def _workspaces(root: Path) -> list[Store]:
    return [WorkspaceStore(f"{folder}{os.sep}state.vscdb") for folder in files.folders(root)]


def _files_named(name: str, root: Path | str) -> Iterator[str]:
    """The file of this name in each folder of the root. One that is refused is listed, and fails when it is read."""
    return filter(files.may_be_file, (f"{folder}{os.sep}{name}" for folder in files.folders(root)))


def _agent_host(root: Path) -> Iterator[Store]:
    return map(AgentHostStore, _files_named("session.sqlite", root))


def _sessions(root: Path) -> Iterator[Store]:
    """The sessions directly under the root, and those one folder further down."""
    for folder in files.folders(root):
        own = f"{folder}{os.sep}store.db"
        yield from map(AgentSessionStore, [own] if files.may_be_file(own) else _files_named("store.db", folder))


def _sessions_by_workspace(root: Path) -> Iterator[Store]:
    for folder in files.folders(root):
        # A refusal must stop the listing here: the sessions behind it would otherwise pass for deleted.
        files.status(f"{folder}{os.sep}store.db")
    return _sessions(root)


def _projects(root: Path, skipped_chats: Collection[str] = ()) -> Iterator[Store]:
    for folder in map(Path, files.folders(root)):
        if folder.name == transcript.FOLDER:
            yield from _transcripts(folder, None, skipped_chats)
            continue
        for workspace in files.folders(folder / sdk_session.FOLDER):
            yield from map(SdkSessionStore, _files_named("store.db", Path(workspace, "agents")))
        yield from _transcripts(folder / transcript.FOLDER, folder, skipped_chats)


def _transcripts(folder: Path, project: Path | None, skipped_chats: Collection[str]) -> Iterator[Store]:
    """The transcripts in the folder, in its chats' folders and in their ``subagents``. It takes no file's status."""
    waiting = [(entry, True) for entry in files.entries(folder) if entry.name.partition(".")[0] not in skipped_chats]
    for entry, is_at_top in waiting:
        if entry.name.lower().endswith(transcript.SUFFIXES):
            yield TranscriptStore(entry.path, project)
        elif is_at_top or entry.name == "subagents":
            waiting += [(inner, False) for inner in files.entries(entry.path)]
