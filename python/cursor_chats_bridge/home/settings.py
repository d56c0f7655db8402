"""The home folder and its config.json."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from ..text import paths
from ..text.path_map import PathMap
from . import names
from .atomic_write import replace_text

_LISTS = ("cursor_paths", "remembered_paths", "exclude_workspaces")
_SWITCHES = ("redact", "notify")


@dataclass(frozen=True)
class Settings:
    home: Path
    cursor_paths: tuple[str, ...] = ()
    # Where Cursor's folders were as seen from the user's shell; a scheduled task has none of its variables.
    remembered_paths: tuple[str, ...] = ()
    exclude_workspaces: tuple[str, ...] = ()
    redact: bool = True
    # Whether the background job shows desktop notifications.
    notify: bool = False
    path_map: PathMap = field(default_factory=PathMap)

    def create_home(self) -> None:
        """Makes the home folder, private to the user."""
        # On Windows, Python 3.12.4+ turns this mode into rights that an elevated shell leaves to Administrators alone.
        self.home.mkdir(mode=0o700 if os.name == "posix" else 0o777, parents=True, exist_ok=True)
        # The earlier scripts made the folder readable by everyone.
        if os.name == "posix" and self.home.stat().st_mode & 0o077:
            self.home.chmod(0o700)


def find_home(given: str | None = None) -> Path:
    chosen = given or os.environ.get("CURSOR_BRIDGE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else Path.home() / ".claude" / "mcp" / "cursor-chats"


def load(home: Path) -> Settings:
    """The settings. An unreadable config.json is an error: ignoring it could store a project that is excluded."""
    stored = _read(home)
    lists: dict[str, Any] = {}
    for name in _LISTS:
        value = stored.get(name) or []
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _bad(home, f'"{name}" must be a list of strings')
        lists[name] = tuple(item.strip() for item in value if item.strip())
    switches = {name: stored[name] for name in _SWITCHES if name in stored}
    for name, value in switches.items():
        if not isinstance(value, bool):
            raise _bad(home, f'"{name}" must be true or false, without quotes')
    return Settings(home, path_map=_path_map(home, stored.get("path_map") or {}), **lists, **switches)


def _path_map(home: Path, moves: object) -> PathMap:
    def is_full_path(folder: object) -> bool:
        return isinstance(folder, str) and paths.is_absolute(paths.key(folder.strip()))

    if not isinstance(moves, dict) or not all(map(is_full_path, [*moves, *moves.values()])):
        raise _bad(home, '"path_map" must be an object that gives each old folder its new one, both as full paths')
    return PathMap({old.strip(): paths.native(new.strip()) for old, new in moves.items()})


def save(home: Path, **changes: object) -> Settings:
    stored = _read(home) | changes
    Settings(home).create_home()
    replace_text(home / names.SETTINGS, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")
    return load(home)


def _read(home: Path) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
            raise _bad(home, f"it gives {json.dumps(repeated[0])} twice")
        return dict(pairs)

    try:
        stored = json.loads((home / names.SETTINGS).read_bytes(), object_pairs_hook=without_repeats)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError as error:
        raise _bad(home, "it is not saved as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise _bad(home, f"it is not valid JSON ({error}); a backslash in a path must be doubled") from error
    if not isinstance(stored, dict):
        raise _bad(home, "it must hold one JSON object")
    # People also write the names as Set-CursorBridge spells them.
    known = {_bare(name): name for name in (*_LISTS, *_SWITCHES, "path_map")}
    settings: dict[str, Any] = {}
    for name, value in stored.items():
        # Ignoring a mistyped key, or one of two, could store a project that is excluded.
        if _bare(name) not in known:
            raise _bad(home, f"{json.dumps(name)} is not one of its keys ({', '.join(known.values())})")
        if known[_bare(name)] in settings:
            raise _bad(home, f'it gives "{known[_bare(name)]}" twice')
        settings[known[_bare(name)]] = value
    return settings


def _bare(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower())).removesuffix("s")


def _bad(home: Path, reason: str) -> BridgeError:
    message = f"Cannot use {home / names.SETTINGS}: {reason}. Correct it, or delete it and run Set-CursorBridge."
    return BridgeError("BadConfig", message, "InvalidData")
