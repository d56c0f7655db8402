"""The same file under another path: through a link, or in another worktree of its git repository."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from . import working_tree


class Checkout(NamedTuple):
    top: Path
    # The .git folder that all worktrees of the repository share.
    repository: Path


def counterparts(path: str, folders: Iterable[str]) -> Iterator[str]:
    """The path that this local file has in each of these folders, where one leads to it or is a sibling worktree."""
    if not working_tree.is_local(path):
        return
    for folder in filter(working_tree.is_local, folders):
        with suppress(OSError, ValueError, RuntimeError):
            file, real_folder = Path(path).resolve(), Path(folder).resolve()
            ours, theirs = _checkout_around(file), _checkout_around(real_folder)
            if ours and theirs and ours.repository == theirs.repository:
                file = theirs.top / file.relative_to(ours.top)
            if file.is_relative_to(real_folder):
                yield str(Path(folder) / file.relative_to(real_folder))


def _checkout_around(path: Path) -> Checkout | None:
    for top in (path, *path.parents):
        marker = top / ".git"
        if marker.is_dir():
            return Checkout(top, marker)
        if pointer := working_tree.read_regular_file(marker):
            own = pointer.decode(errors="replace").removeprefix("gitdir:").strip()
            own_folder = Path(working_tree.full_path(own, str(top)))
            if own_folder.parent.name == "worktrees" and working_tree.is_local(str(own_folder)):
                return Checkout(top, own_folder.parent.parent.resolve())
            return Checkout(top, own_folder)
    return None
