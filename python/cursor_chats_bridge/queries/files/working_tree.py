"""The files of a chat's workspace, as they are on this machine now.

A chat can name any path. So only regular files inside a local workspace are opened, and no link is followed out of it.
"""

from __future__ import annotations

import os
import posixpath
import re
import stat
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ... import local_folders
from ...archive.chats import ChatRow
from ...model import Workspace
from ...text import paths, wsl
from ...text.path_map import PathMap
from ..context import QueryContext
from ..lookup import scope

MAX_FILE_BYTES = 4 * 1024 * 1024
# Set in the reparse tag of a Windows link or junction, and not in that of a OneDrive file.
_NAME_SURROGATE = 0x20000000
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(?:\.|$)")


@dataclass(frozen=True)
class WorkingTree:
    # The folder from which paths are relative.
    folder: str | None
    # Every folder of the chat's workspaces, and those of them that lie on this machine.
    roots: tuple[str, ...] = ()
    local_roots: tuple[str, ...] = ()
    host: str | None = None
    # For paths in the text of commands, which stays as it was written when a folder is mapped.
    path_map: PathMap = field(default_factory=PathMap, compare=False)
    # The WSL distribution through whose share Windows reaches the files.
    distribution: str | None = None

    @cached_property
    def _present_roots(self) -> dict[str, Path]:
        """Where each local root that exists is opened."""
        places = {root: wsl.to_windows(root, self.distribution) for root in self.local_roots}
        return {root: Path(place) for root, place in places.items() if local_folders.exists(place)}

    @property
    def is_present(self) -> bool:
        return bool(self._present_roots)

    def relative(self, path: str) -> str | None:
        """A full path as seen from the workspace, or None if it lies outside."""
        if not paths.is_absolute(path):
            return None if self.folder or path.split("/")[0] == ".." else path
        return next(filter(None, (below(root, path) for root in (self.folder, *self.roots) if root)), None)

    def shown(self, path: str) -> str:
        return self.relative(path) or path

    def exists(self, path: str) -> bool | None:
        """Whether something is at this full path. None if that cannot be told."""
        try:
            return True if self._find(path) else None
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (OSError, ValueError):
            return None

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if it is absent, out of reach, too large or not a regular file."""
        try:
            file = self._find(path)
        except (OSError, ValueError):
            return None
        return read_regular_file(file) if file else None

    def real_path(self, path: str) -> Path | None:
        """Where a write to this full path would land, with its links resolved. None if that is not in the workspace."""
        root, names = self._split(path)
        real = Path(os.path.realpath(root.joinpath(*names))) if root else None
        return real if real and self.holds(real) else None

    def holds(self, real_path: Path) -> bool:
        """Whether a path without links lies in the workspace."""
        return any(real_path.is_relative_to(os.path.realpath(root)) for root in self._present_roots.values())

    def is_link(self, path: str) -> bool:
        root, names = self._split(path)
        return root is not None and root.joinpath(*names).is_symlink()

    def _split(self, path: str) -> tuple[Path | None, list[str]]:
        """The root on this machine that a full path lies under, and the names below it."""
        for root, place in self._present_roots.items():
            if inner := below(root, path):
                names = inner.split("/")
                # On Windows, a name such as "d:", "NUL" or "a.py:x" leads to a drive, a device or a hidden stream.
                if os.name != "nt" or not any(_UNSAFE.search(name) or _DEVICE.match(name) for name in names):
                    return place, names
        return None, []

    def _find(self, path: str) -> Path | None:
        """The file at a full path, unless a link lies on the way. Raises OSError if there is none."""
        root, names = self._split(path)
        if not root:
            return None
        file = root
        for name in names:
            file /= name
            status = file.lstat()
            if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE:
                return None
        return file


def tree_of_chat(context: QueryContext, chat: ChatRow) -> WorkingTree:
    workspaces = sorted(
        scope.workspaces_of_chat(context, chat), key=lambda workspace: workspace.id != chat.workspace_id
    )
    roots = [(root, workspace) for workspace in workspaces for root in _roots(workspace)]
    local = [root for root, workspace in roots if workspace.kind in ("folder", "multi-root") and is_local(root)]
    distribution = workspaces[0].host if workspaces[0].kind == "wsl" and os.name == "nt" else None
    local += _roots(workspaces[0]) if distribution else []
    folder, path_map = _shared_folder(_roots(workspaces[0])), scope.path_map_of(context, chat)
    all_roots = tuple(root for root, _ in roots)
    return WorkingTree(folder, all_roots, tuple(local), workspaces[0].host, path_map, distribution)


def _roots(workspace: Workspace) -> list[str]:
    if not workspace.path:
        return []
    if workspace.kind == "multi-root" or workspace.path.endswith(".code-workspace"):
        file = paths.last_part(workspace.path).lower()
        listed = [folder for folder in workspace.folders if paths.last_part(folder).lower() != file]
        return listed or [full_path("..", workspace.path)]
    return [workspace.path]


def _shared_folder(roots: list[str]) -> str | None:
    shared = roots[0] if roots else None
    while shared and not all(paths.contains(paths.key(shared), paths.key(root)) for root in roots):
        if shared == (shared := posixpath.dirname(shared)):
            return roots[0]
    return shared or next(iter(roots), None)


def is_local(path: str) -> bool:
    """Whether this system can have such a path. A network share does not count: offline, it would stall the answer."""
    return Path(path).is_absolute() and (path.startswith(wsl.SHARE) or not paths.is_share(path))


def callers_path(path: str) -> str:
    """The path by which this process reaches a full path of its caller, who may be in WSL."""
    return wsl.to_windows(path, wsl.caller())


def full_path(path: str, folder: str | None) -> str:
    """The path, taken from the folder if it is relative, with forward slashes and no dots, in its own letter case."""
    if folder and not paths.is_absolute(paths.key(path)):
        path = folder.rstrip("/\\") + "/" + path
    return posixpath.normpath(path.replace("\\", "/"))


def below(folder: str, path: str) -> str | None:
    """The part of a full path that lies under the folder, if there is one."""
    inner = paths.relative(path, folder)
    return None if inner == path or ".." in inner.split("/") else inner


def read_regular_file(file: Path) -> bytes | None:
    """The bytes of a file of at most MAX_FILE_BYTES. A pipe or a device is not opened."""
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return None
        with open(file, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as stream:
            return stream.read(MAX_FILE_BYTES)
    except (OSError, ValueError):
        return None


def safe_name(name: str) -> str:
    """A name that is one plain file on every system."""
    name = _UNSAFE.sub("_", name.encode()[-200:].decode(errors="ignore"))
    return "_" + name if not name or _DEVICE.match(name) else name
