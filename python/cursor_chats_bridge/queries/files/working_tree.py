"""The files of a chat's workspace, as they are on this machine now.

A chat can name any path. So only regular files inside a local workspace are opened, and no link in it is followed.
"""

from __future__ import annotations

import codecs
import hashlib
import os
import posixpath
import stat
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ... import local_folders
from ...archive.chats import ChatRow
from ...model import Workspace
from ...text import paths
from ...text.path_map import PathMap
from ..context import QueryContext
from ..lookup import scope

MAX_FILE_BYTES = 4 * 1024 * 1024
# Set in the reparse tag of a Windows link or junction, and not in that of a OneDrive file.
_NAME_SURROGATE = 0x20000000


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

    @cached_property
    def _present_roots(self) -> list[str]:
        return [root for root in self.local_roots if local_folders.exists(root)]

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

    def _find(self, path: str) -> Path | None:
        for root in self.local_roots:
            if (inner := below(root, path)) and root in self._present_roots:
                file = Path(root)
                for name in inner.split("/"):
                    # On Windows, a name such as "d:" would lead to another drive.
                    if Path(name).name != name:
                        return None
                    file /= name
                    found = file.lstat()
                    if stat.S_ISLNK(found.st_mode) or getattr(found, "st_reparse_tag", 0) & _NAME_SURROGATE:
                        return None
                return file
        return None


def tree_of_chat(context: QueryContext, chat: ChatRow) -> WorkingTree:
    workspaces = sorted(
        scope.workspaces_of_chat(context, chat), key=lambda workspace: workspace.id != chat.workspace_id
    )
    roots = [(root, workspace) for workspace in workspaces for root in _roots(workspace)]
    local = [root for root, workspace in roots if workspace.kind in ("folder", "multi-root") and is_local(root)]
    folder, path_map = _shared_folder(_roots(workspaces[0])), scope.path_map_of(context, chat)
    return WorkingTree(folder, tuple(root for root, _ in roots), tuple(local), workspaces[0].host, path_map)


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
    return Path(path).is_absolute() and not paths.is_share(path)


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
        found = file.stat()
        if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_FILE_BYTES:
            return None
        with open(file, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as stream:
            return stream.read(MAX_FILE_BYTES)
    except (OSError, ValueError):
        return None


def versions_of(data: bytes) -> set[str]:
    """The versions under which Cursor may know these bytes, since editors and git change line endings and BOMs."""
    bare = data.removeprefix(codecs.BOM_UTF8)
    unix = bare.replace(b"\r\n", b"\n")
    return {hashlib.sha256(form).hexdigest() for form in {data, bare, unix, unix.replace(b"\n", b"\r\n")}}


def utf8_text(data: bytes) -> str | None:
    """The text of a file, or None if it is in another encoding."""
    try:
        return None if b"\0" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def format_difference(data: bytes | None, text: str) -> str | None:
    """How the file on disk is saved, where that differs from this text of Cursor's saved as UTF-8."""
    if not data:
        return None
    if utf8_text(data) is None:
        return "is in another encoding than UTF-8"
    if data.startswith(codecs.BOM_UTF8) and not text.startswith("\ufeff"):
        return "is encoded as UTF-8 with a byte order mark, which Cursor's text lacks"
    if b"\n" in data and "\n" in text and (b"\r\n" in data) != ("\r\n" in text):
        return "has other line endings than Cursor's text"
    return None
