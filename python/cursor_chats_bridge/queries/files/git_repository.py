"""Reading commits and merging texts with the user's git. No command used here changes a repository or runs a hook."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...errors import BridgeError, reason
from ...text.strings import one_line
from .working_tree import MAX_FILE_BYTES

_SECONDS = 60
# A renamed file has two names, and any other has one.
_CHANGED_FILE = re.compile(r":\d+ \d+ (\w+) (\w+) (?:R\d*\0([^\0]+)|\w)\0([^\0]+)\0")


@dataclass(frozen=True)
class CommittedFile:
    # Full paths, and git's ids of the contents. A file that is absent on one side has no id there.
    path: str
    old_path: str
    blob: str | None
    old_blob: str | None


@dataclass(frozen=True)
class GitCommit:
    folder: str
    # The top of the repository.
    root: str
    time: int
    files: list[CommittedFile]

    def content(self, blob: str | None) -> bytes | None:
        """No bytes for no file, and None for one that is too large."""
        if not blob:
            return b""
        size = git(self.folder, "cat-file", "-s", blob)
        return git(self.folder, "cat-file", "blob", blob) if size and int(size) <= MAX_FILE_BYTES else None


def check_name(name: str) -> str:
    """The name of a commit, if git cannot take it for an option or a range."""
    name = name.strip()
    if not re.fullmatch(r"[\w@][\w@{}/.~^+#-]{0,200}", name) or ".." in name:
        raise BridgeError(
            "BadCommit", f"'{one_line(name, 60)}' names no commit. Give one hash, branch or tag, or HEAD~1."
        )
    return name


def find_commit(folder: str, name: str) -> GitCommit | None:
    """The commit, compared with its first parent. None if the folder is in no repository, or that lacks the commit."""
    listed = git(folder, "rev-list", "--max-count=1", "--timestamp", "--parents", f"{name}^{{commit}}", "--")
    top = listed and git(folder, "rev-parse", "--show-toplevel")
    if not listed or not top:
        return None
    seconds, commit, *parents = listed.decode().split()
    changed = git(folder, "diff-tree", "-r", "-z", "-M", "--root", "--no-commit-id", *parents[:1], commit) or b""
    root = top.decode(errors="replace").rstrip("\r\n")
    # Git drops the milliseconds.
    return GitCommit(folder, root, int(seconds) * 1000 + 999, changed_files(root, changed))


def changed_files(root: str, raw: bytes) -> list[CommittedFile]:
    """The files in the output of a diff with ``--raw -z``."""
    files = []
    for old_blob, blob, old_path, path in _CHANGED_FILE.findall(raw.decode(errors="replace")):
        blobs = [name if name.strip("0") else None for name in (blob, old_blob)]
        files.append(CommittedFile(f"{root}/{path}", f"{root}/{old_path or path}", *blobs))
    return files


def merge(ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """``ours`` with the changes that lead from ``base`` to ``theirs``, or None if they conflict."""
    texts = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in texts.items():
            Path(folder, name).write_bytes(content)
        return git(folder, "merge-file", "--stdout", "--quiet", *texts)


def git(folder: str, *arguments: str, input: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails."""
    if not (program := find_program()):
        raise BridgeError("GitNotFound", "This needs git, which is not on the PATH. Install it.", "NotInstalled")
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    command = [program, "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, input=input, capture_output=True, timeout=_SECONDS, env=environment)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BridgeError("GitFailed", f"Could not run git: {reason(error)}.", "InvalidOperation") from error
    if b"safe.directory" in done.stderr:
        text = f"git refuses to read {folder}, which another user owns. Run git status there to see what it asks for."
        raise BridgeError("GitFailed", text, "PermissionDenied")
    return None if done.returncode else done.stdout


def find_program() -> str | None:
    """The full path of git, if it is on the PATH."""
    # On Windows, shutil.which and subprocess look in the current folder first, where an agent can put a git.exe.
    candidates = (Path(folder, "git.exe" if os.name == "nt" else "git") for folder in os.get_exec_path())
    return next((str(file) for file in candidates if file.is_absolute() and os.access(file, os.X_OK)), None)
