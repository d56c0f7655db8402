"""Following a path through folders that were moved or renamed, from any system to any other."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from . import paths


class _Move(NamedTuple):
    # Later moves have higher numbers.
    number: int
    old: str
    new: str
    old_key: str
    new_key: str

    def applies_to(self, path_key: str) -> bool:
        # A folder that was moved into a subfolder of its own still contains the paths that have arrived.
        is_inward = self.new_key != self.old_key and paths.contains(self.old_key, self.new_key)
        has_arrived = is_inward and paths.contains(self.new_key, path_key)
        return paths.contains(self.old_key, path_key) and not has_arrived


class PathMap:
    """Old folders and their new places, in the order in which they were given. It is false when there are none."""

    def __init__(self, moves: Mapping[str, str] | None = None) -> None:
        self.moves = dict(moves or {})
        numbered = enumerate(self.moves.items())
        every_move = [_Move(number, old, new, paths.key(old), paths.key(new)) for number, (old, new) in numbered]
        self._innermost_first = sorted(every_move, key=lambda move: (-len(move.old_key), -move.number))

    def __bool__(self) -> bool:
        return bool(self.moves)

    def to_json(self) -> str:
        return json.dumps(self.moves)

    def updated(self, moves: Mapping[str, str]) -> PathMap:
        """This map with more moves. Each replaces an earlier one of its folder; one that leads nowhere removes it."""
        replaced = set(map(paths.key, moves))
        kept = {old: new for old, new in self.moves.items() if paths.key(old) not in replaced}
        return PathMap(kept | {old: new for old, new in moves.items() if new not in ("", old)})

    def follow(self, path: str) -> str:
        """Where the path is now, spelled as its new system does. Of moves that go in a circle, the latest holds."""
        steps, circle = self._steps(path)
        if circle:
            return steps[max(circle)]
        return next(reversed(steps.values()), path)

    def follow_key(self, path_key: str) -> str:
        return paths.key(self.follow(path_key)) if self.affects(path_key) else path_key

    def affects(self, path_key: str) -> bool:
        return any(move.applies_to(path_key) for move in self._innermost_first)

    def is_circular(self, path: str) -> bool:
        return len(self._steps(path)[1]) > 1

    def _steps(self, path: str) -> tuple[dict[_Move, str], list[_Move]]:
        """The path after each move that it makes, and the moves that would then repeat."""
        steps: dict[_Move, str] = {}
        while move := self._move_of(path):
            if move in steps:
                return steps, list(steps)[list(steps).index(move) :]
            path = steps[move] = _rebased(path, move.old_key, move.new)
        return steps, []

    def _move_of(self, path: str) -> _Move | None:
        path_key = paths.key(path) if self else ""
        return next((move for move in self._innermost_first if move.applies_to(path_key)), None)

    def all_sides(self, path_key: str) -> set[str]:
        """The key, and the keys that the path has after and before any of the moves."""
        later = {path_key, *map(paths.key, self._steps(path_key)[0].values())}
        sides, unexplored = set(later), [(side, frozenset[_Move]()) for side in later]
        for side, undone in unexplored:
            for move in self._innermost_first:
                if move not in undone and paths.contains(move.new_key, side):
                    earlier = paths.key(_rebased(side, move.new_key, move.old))
                    if earlier not in sides:
                        sides.add(earlier)
                        unexplored.append((earlier, undone | {move}))
        return sides


def _rebased(path: str, old_key: str, new: str) -> str:
    """A path in the old folder, as it is in the new one. What lies below the folder keeps its letter case."""
    depth = paths.key(path).rstrip("/").count("/") - old_key.rstrip("/").count("/")
    if depth <= 0:
        return new
    spelled = paths.key(path) if path[:7].lower() == "file://" else posixpath.normpath(path.replace("\\", "/"))
    separator = "\\" if paths.is_windows(new) else "/"
    return separator.join([new.rstrip("\\/"), *spelled.split("/")[-depth:]])
