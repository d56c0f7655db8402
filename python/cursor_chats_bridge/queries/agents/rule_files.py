"""The project's rule files that apply to some changed paths, as they are on disk now."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePosixPath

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


def applying_to(tree: WorkingTree, changed: Collection[str], with_claude_md: bool) -> list[RuleFile]:
    """The rule files for these relative paths: those of the workspace, and of each folder above one of the paths."""
    if not tree.folder or not tree.local_roots:
        return []
    parents = {f"{parent}/" for path in changed for parent in PurePosixPath(path).parents if parent.name}
    names = [".cursorrules", *(["CLAUDE.md"] if with_claude_md else [])]
    files = [RuleFile(name, text, "") for name in names if (text := _read(tree, name))]
    for folder in ["", *sorted(parents)]:
        if text := _read(tree, f"{folder}AGENTS.md"):
            files.append(RuleFile(f"{folder}AGENTS.md", text, folder))
        files += _cursor_rules(tree, folder, [path.removeprefix(folder) for path in changed if path.startswith(folder)])
    return files


def fits(glob: str, path: str) -> bool:
    """Whether a relative path fits a glob or lies under it. A glob is tried at every depth, whatever the case."""
    if braces := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", glob):
        return any(fits(braces[1] + choice + braces[3], path) for choice in braces[2].split(","))
    # A star crosses folders here, so "**/" adds nothing but the case of no folder at all.
    pattern = glob.lower().removeprefix("./").strip("/").replace("**/", "*").replace("[", "[[]")
    return fnmatchcase(f"/{path.lower()}/", f"*/{pattern}/*")


def _cursor_rules(tree: WorkingTree, folder: str, changed: list[str]) -> Iterator[RuleFile]:
    """The files in ``.cursor/rules`` that always apply, or whose globs fit. The record cannot show the others' use."""
    rules = f"{folder}.cursor/rules"
    if not tree.exists(f"{tree.folder}/{rules}"):
        return
    root = Path(f"{tree.folder}/{rules}")
    for file in sorted(islice(root.rglob("*.mdc"), _MAX_FILES)):
        path = f"{rules}/{file.relative_to(root).as_posix()}"
        if header := _FRONT_MATTER.match(text := _read(tree, path)):
            globs = [glob for listed in _GLOBS.findall(header[1]) for glob in _GLOB.findall(listed) if glob != "-"]
            if _ALWAYS.search(header[1]) or any(fits(glob, name) for glob in globs for name in changed):
                yield RuleFile(path, text[header.end() :], folder)


def _read(tree: WorkingTree, path: str) -> str:
    return (tree.read(f"{tree.folder}/{path}") or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
