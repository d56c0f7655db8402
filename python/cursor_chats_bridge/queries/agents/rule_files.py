"""The project's rule files that apply to some changed paths, as they are on disk now."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import PurePosixPath

from ..files.working_tree import WorkingTree

_MAX_FILES = 200
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_GLOBS = re.compile(r"^globs:(.*(?:\n\s*- .*)*)", re.MULTILINE)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^\s,\"'\[\]])+")
_ALWAYS = re.compile(r"^alwaysApply:\s*true", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class RuleFile:
    # From the workspace's folder.
    path: str
    text: str
    # The folder under which it holds, with a last slash. Empty for the whole workspace.
    folder: str
    # When it was last written, in milliseconds.
    modified: int


def applying_to(tree: WorkingTree, changed: Collection[str], with_claude_md: bool) -> list[RuleFile]:
    """The rule files for these relative paths: those of the workspace, and of each folder above one of the paths."""
    if not tree.folder or not tree.local_roots:
        return []
    parents = {f"{parent}/" for path in changed for parent in PurePosixPath(path).parents if parent.name}
    names = [".cursorrules", *(["CLAUDE.md"] if with_claude_md else [])]
    files = [_read(tree, name, "") for name in names]
    for folder in ["", *sorted(parents)]:
        files.append(_read(tree, f"{folder}AGENTS.md", folder))
        files += _cursor_rules(tree, folder, [path.removeprefix(folder) for path in changed if path.startswith(folder)])
    return [file for file in files if file]


def fits(glob: str, path: str) -> bool:
    """Whether a relative path fits a glob or lies under it. Case is ignored.

    A glob is tried at every depth, unless it begins with a slash.
    """
    if braces := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", glob):
        return any(fits(braces[1] + choice + braces[3], path) for choice in braces[2].split(","))
    # A star crosses folders here, so "**/" adds nothing but the case of no folder at all.
    pattern = glob.lower().removeprefix("./").strip("/").replace("**/", "*").replace("[", "[[]")
    return fnmatchcase(f"/{path.lower()}/", f"/{pattern}/*" if glob.startswith("/") else f"*/{pattern}/*")


def _cursor_rules(tree: WorkingTree, folder: str, changed: list[str]) -> Iterator[RuleFile]:
    """The files in ``.cursor/rules`` that always apply, or whose globs fit. The record cannot show the others' use."""
    rules = f"{folder}.cursor/rules"
    if not tree.exists(f"{tree.folder}/{rules}") or not (root := tree.real_path(f"{tree.folder}/{rules}")):
        return
    for path in sorted(islice(root.rglob("*.mdc"), _MAX_FILES)):
        file = _read(tree, f"{rules}/{path.relative_to(root).as_posix()}", folder)
        if file and (header := _FRONT_MATTER.match(file.text)):
            globs = [glob for listed in _GLOBS.findall(header[1]) for glob in _GLOB.findall(listed) if glob != "-"]
            if _ALWAYS.search(header[1]) or any(fits(glob, name) for glob in globs for name in changed):
                yield replace(file, text=file.text[header.end() :])


def _read(tree: WorkingTree, path: str, folder: str) -> RuleFile | None:
    content = tree.read(f"{tree.folder}/{path}")
    if not content or not (file := tree.real_path(f"{tree.folder}/{path}")):
        return None
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return RuleFile(path, text, folder, int(file.stat().st_mtime * 1000))
