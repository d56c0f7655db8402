"""Why the archive may be missing something, as the last sync left it."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ..archive import read_stats, recovery
from ..archive.connection import Archive
from ..cursor.locate import Location as Searched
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


def describe(archive: Archive | None, searched: list[Searched]) -> list[Location]:
    sql = "SELECT location, count(*) FROM copies JOIN stores ON path = store WHERE verdict = 'read' GROUP BY location"
    counts = {row[0]: row[1] for row in archive.rows(sql)} if archive else {}
    return [Location(place.kind, place.key, place.exists(), counts.get(place.key, 0)) for place in searched]


def problems(archive: Archive, searched: list[Searched]) -> list[Note]:
    keys = [place.key for place in searched]
    rows = {row["path"]: row for row in archive.rows("SELECT * FROM locations")}
    found = []
    for location in (rows[key] for key in keys if key in rows):
        path = location["path"]
        if location["present"]:
            found += _store_problems(archive, path)
            if change := read_stats.drift(location["kind"], _newest_verdicts(archive, path)):
                found.append(Note("FormatDrift", f"Cursor's format was not understood: {change}. {_DRIFT_ADVICE}"))
        elif location["problem"] or location["kind"] == "chosen" or _newest_verdicts(archive, path):
            text = f"The source {path} is unavailable ({location['problem'] or 'not found'}). {_AWAY_ADVICE}"
            found.append(Note("SourceUnavailable", text))
    if not found and not any(rows[key]["present"] for key in keys if key in rows):
        places = ", ".join(place.key for place in searched if place.kind in ("editor", "transcripts"))
        text = f"No Cursor data was found in {places}. Start Cursor once, or run Set-CursorBridge -CursorPath <folder>."
        found.append(Note("CursorNotFound", text))
    return list(dict.fromkeys(found + _recovery(archive)))


def is_blind(found: list[Note]) -> bool:
    """Whether a chat that no store claims might still be in Cursor."""
    return any(note.code in ("CursorNotFound", "SourceUnavailable", "UnreadableStore", "FormatDrift") for note in found)


def log_new(archive: Archive, found: list[Note]) -> None:
    """Logs a problem when it appears, not at every sync for as long as it lasts."""
    logged, texts = json.loads(archive.recall("logged") or "[]"), [problem.text for problem in found]
    if texts != logged:
        for problem in found:
            if problem.text not in logged:
                log.error(archive.home, problem)
        archive.note("logged", json.dumps(texts))


def _store_problems(archive: Archive, location: str) -> list[Note]:
    by_code: dict[str, list[tuple[str, str]]] = {}
    for store in archive.rows("SELECT path, problems FROM stores WHERE location = ? AND problems != '[]'", location):
        for code, detail in json.loads(store["problems"]):
            by_code.setdefault(code, []).append((store["path"], detail))
    found = []
    for code, ((path, detail), *others) in by_code.items():
        where = path + (f" and {counted(len(others), 'other file')}" if others else "")
        if code == "FormatDrift":
            found.append(Note(code, f"Cursor's format was not understood in {where}: {detail}. {_DRIFT_ADVICE}"))
        else:
            found.append(Note(code, f"Could not read {where}: {detail}. {_UNREADABLE_ADVICE}"))
    return found


def _newest_verdicts(archive: Archive, location: str) -> list[str]:
    """A chat that is silent here but supplied from elsewhere is not missing, and counts for nothing."""
    sql = """SELECT verdict FROM copies c JOIN stores ON path = store WHERE location = ? AND (
                 verdict IN ('read', 'misread')
                 OR (verdict = 'silent' AND NOT EXISTS (
                     SELECT 1 FROM chats WHERE chat_id = c.chat_id AND store != c.store AND rank > 0)))
             ORDER BY recency DESC LIMIT 3"""
    return [row["verdict"] for row in archive.rows(sql, location)]


def _recovery(archive: Archive) -> list[Note]:
    saved = archive.recall("recovered")
    if saved is None or not (damaged := recovery.set_aside_files(archive.home)):
        return []
    text = (
        f"The archive was damaged, and has been set aside as {damaged[-1]}. {counted(saved, 'message')} could be "
        "recovered from it, and Cursor and the journal were read again; older deleted chats may be missing. "
        "Move that file elsewhere to end this warning."
    )
    return [Note("ArchiveRecovered", text)]
