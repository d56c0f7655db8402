"""The problems that the last sync found with Cursor's stores and with the archive."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass

from ..archive import read_stats, sync_state
from ..archive.connection import Archive
from ..archive.maintenance import recovery
from ..cursor.locate import SearchPath
from ..home import log
from ..model import Note
from ..text.strings import counted

_DRIFT_ADVICE = "Recent chats may be missing. Run Test-CursorSchema, and update the module or report what it prints."
_AWAY_ADVICE = "Its chats are as last seen. If it has moved, name the new place with Set-CursorBridge -CursorPath."
_UNREADABLE_ADVICE = "Its chats are as last seen. Every sync tries again; if it lasts, run Test-CursorSchema."


@dataclass(frozen=True)
class Location:
    kind: str
    path: str
    exists: bool
    chat_count: int


def describe(archive: Archive | None, searched: list[SearchPath]) -> list[Location]:
    counts = sync_state.chat_counts(archive) if archive else {}
    return [Location(place.kind, place.key, place.exists(), counts.get(place.key, 0)) for place in searched]


def problems(archive: Archive, searched: list[SearchPath]) -> list[Note]:
    known, notes = sync_state.locations(archive), []
    locations = [known[place.key] for place in searched if place.key in known]
    for location in locations:
        verdicts = sync_state.newest_verdicts(archive, location.path)
        if location.present:
            notes += _store_problems(archive, location.path)
            if change := read_stats.drift(location.kind, verdicts):
                notes.append(Note("FormatDrift", f"Cursor's format was not understood: {change}. {_DRIFT_ADVICE}"))
        elif location.problem or location.kind == "chosen" or verdicts:
            text = f"The source {location.path} is unavailable ({location.problem or 'not found'}). {_AWAY_ADVICE}"
            notes.append(Note("SourceUnavailable", text))
    if not notes and not any(location.present for location in locations):
        places = ", ".join(place.key for place in searched if place.kind in ("editor", "transcripts"))
        notes.append(Note("CursorNotFound", f"No Cursor data was found in {places}. {_not_found_advice()}"))
    return list(dict.fromkeys(notes + recovery.warnings(archive)))


def _not_found_advice() -> str:
    if sys.platform != "win32" and (distribution := os.environ.get("WSL_DISTRO_NAME")):
        return f"If Cursor runs on Windows, run Install-CursorBridge -Wsl {distribution} in PowerShell there."
    return "Start Cursor once, or run Set-CursorBridge -CursorPath <folder>."


def may_miss_chats(notes: list[Note]) -> bool:
    """Whether a chat that no store claims might still be in Cursor."""
    return any(note.code in ("CursorNotFound", "SourceUnavailable", "UnreadableStore", "FormatDrift") for note in notes)


def log_new(archive: Archive, notes: list[Note]) -> None:
    """Logs a problem when it appears, not at every sync for as long as it lasts."""
    logged, texts = json.loads(archive.meta.logged_problems), [problem.text for problem in notes]
    if texts != logged:
        for problem in notes:
            if problem.text not in logged:
                log.error(archive.home, problem)
        archive.meta.logged_problems = json.dumps(texts)


def _store_problems(archive: Archive, location: str) -> list[Note]:
    by_code: dict[str, list[tuple[str, str]]] = {}
    for store in sync_state.stores_with_problems(archive, location):
        for note in store.notes:
            by_code.setdefault(note.code, []).append((store.path, note.text))
    notes = []
    for code, ((path, detail), *others) in by_code.items():
        where = path + (f" and {counted(len(others), 'other file')}" if others else "")
        if code == "FormatDrift":
            notes.append(Note(code, f"Cursor's format was not understood in {where}: {detail}. {_DRIFT_ADVICE}"))
        else:
            notes.append(Note(code, f"Could not read {where}: {detail}. {_UNREADABLE_ADVICE}"))
    return notes
