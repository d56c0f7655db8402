"""Writes or removes one entry in Claude's JSON files, and keeps a backup from which an uninstall restores the file."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from . import entries, json_file
from .entries import WrongShape
from .json_file import JsonObject
from .registrations import Registration, find_entry
from .scopes import SCOPES, SERVER_SCOPES, SETTINGS_SCOPES

BACKUP_SUFFIX = ".before-cursor-chats"


def edit_registration(
    *, scope: str, file: str, folder: str = "", entry: str = "", backup_folder: str = ""
) -> Iterable[object]:
    """Puts ``entry`` in one place, or removes what is there if it is empty. The rest of the file stays."""
    place, path = Registration(scope, file, folder), Path(file)
    document = json_file.load(path)
    if find_entry(place, document) is None and not entry:
        return ()
    backup = _backup_file(place, backup_folder)
    try:
        if backup and entry and path.exists() and not _has_ours(place, document):
            backup.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, backup)
        SCOPES[scope].entry_type(folder).put(document, json.loads(entry) if entry else None)
        if backup and backup.exists() and not entry:
            _finish_removal(place, document, backup)
        elif document or path.is_symlink():
            json_file.save(path, document)
        else:
            path.unlink()
            if folder and scope in SETTINGS_SCOPES and not any(path.parent.iterdir()):
                path.parent.rmdir()
    except OSError as error:
        message = f"{path} could not be written: {error.strerror}."
        raise BridgeError("ClaudeConfigUnwritable", message, category="WriteError") from error
    return ()


def _backup_file(place: Registration, backup_folder: str) -> Path | None:
    """Where a file's backup goes. Claude Code keeps its own backups of .claude.json, and .mcp.json is in git."""
    if place.scope in SERVER_SCOPES:
        return None
    # Git would see a backup in a project, and every user could read one in WSL.
    if backup_folder and (place.folder or json_file.is_in_wsl(Path(place.file))):
        return Path(backup_folder, hashlib.sha256(os.fsencode(place.file)).hexdigest()[:16] + ".json")
    return Path(place.file + BACKUP_SUFFIX)


def _has_ours(place: Registration, document: JsonObject, original: JsonObject | None = None) -> bool:
    """Whether the file holds an entry that the installer added. One that the original had too is the user's."""
    for scope in SETTINGS_SCOPES if place.scope in SETTINGS_SCOPES else [place.scope]:
        entry_type = SCOPES[scope].entry_type(place.folder)
        with suppress(WrongShape):
            entry = entry_type.find(document)
            is_theirs = isinstance(entry_type, entries.Server) and not entries.runs_our_worker(entry)
            if entry and not is_theirs and entry != entry_type.find(original or {}):
                return True
    return False


def _finish_removal(place: Registration, document: JsonObject, backup: Path) -> None:
    """Saves a file that has lost an entry. If nothing else has changed since its backup, it gets those bytes back."""
    original = json_file.load(backup)
    if _without_empty(original) == _without_empty(document):
        json_file.write(Path(place.file), backup.read_bytes())
    else:
        json_file.save(Path(place.file), document)
    if not _has_ours(place, document, original):
        backup.unlink()


def _without_empty(value: Any) -> Any:
    """A value without its empty lists and objects, which removing an entry takes along."""
    if not isinstance(value, dict):
        return value
    parts = {key: _without_empty(part) for key, part in value.items()}
    return {key: part for key, part in parts.items() if part not in ({}, [], None)}
