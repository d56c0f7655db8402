"""Running the real readers over the whole profile, storing nothing, and reporting only shapes and counts."""

from __future__ import annotations

import platform
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ... import VERSION
from ...archive import read_stats
from ...archive.read_stats import ReadStats
from ...cursor import READER_VERSION, locate
from ...cursor.locate import SearchPath
from ...cursor.stores import Store
from ...cursor.unknown_names import UnknownNames
from ...errors import UnreadableStore, reason
from ...home import settings
from ...text.strings import counted


@dataclass(frozen=True)
class StoreReport:
    kind: str
    files: int
    unreadable_files: int
    chats: int
    layouts: list[str]
    drafts: int
    incomplete_chats: int
    unread_chats: int
    unreadable_records: int
    summary: str


@dataclass(frozen=True)
class UnknownName:
    """A tool name, status value or line type that no reader knows, and how often it occurs."""

    kind: str
    name: str
    count: int


@dataclass(frozen=True)
class SchemaReport:
    passed: bool
    verdict: str
    findings: list[str]
    stores: list[StoreReport]
    unclaimed: list[str]
    versions: str
    unknown: list[UnknownName]
    cloud_agents: int


@dataclass
class _Findings:
    kind: str
    counts: Counter[str] = field(default_factory=Counter)
    layouts: Counter[str] = field(default_factory=Counter)
    verdicts: list[tuple[int, str, str]] = field(default_factory=list)
    drift: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    unclaimed: list[str] = field(default_factory=list)
    unknown: UnknownNames = field(default_factory=UnknownNames)


def check(home: Path) -> list[SchemaReport]:
    places = [_examine(location) for location in locate.locations(settings.load(home)) if location.exists()]
    supplied = {chat_id for place in places for _, chat_id, verdict in place.verdicts if verdict == "read"}
    for place in places:
        newest = sorted(place.verdicts, reverse=True)
        verdicts = [v for _, chat_id, v in newest if v != "draft" and not (v == "silent" and chat_id in supplied)]
        place.drift += filter(None, [read_stats.drift(place.kind, verdicts)])
    findings = [f"{place.kind}: {text}" for place in places for text in place.drift + place.failures]
    unknown = UnknownNames()
    for place in places:
        unknown.update(place.unknown)
    failure = _failure(places)
    verdict = f"Failed: {failure}" if failure else f"Passed: {counted(len(supplied), 'chat')} understood."
    if unknown and not failure:
        verdict += f" Not known: {counted(len(unknown), 'name')}."
    if cloud_agents := max((place.counts["cloud agents"] for place in places), default=0):
        verdict += f" Cursor lists {counted(cloud_agents, 'cloud agent')}, whose messages are not on this machine."
    versions = f"bridge {VERSION}, reader {READER_VERSION}, Python {platform.python_version()}"
    return [
        SchemaReport(
            passed=not failure,
            verdict=verdict,
            findings=list(dict.fromkeys(findings)),
            stores=[_report(place) for place in places],
            unclaimed=list(dict.fromkeys(f"{place.kind}: {shape}" for place in places for shape in place.unclaimed)),
            versions=f"{versions}, SQLite {sqlite3.sqlite_version}, {platform.system()}",
            unknown=[UnknownName(kind, name, count) for (kind, name), count in unknown.most_common()],
            cloud_agents=cloud_agents,
        )
    ]


def _failure(places: list[_Findings]) -> str | None:
    """Why the check fails, or None if it passes."""
    if any(place.drift for place in places):
        return "Cursor's format has changed. Update the module, or paste this report into a bug report."
    if any(place.counts["unreadable files"] >= max(place.counts["files"], 1) for place in places):
        return "a store could not be read. If Cursor was starting or updating, try again."
    if not any(place.counts["files"] for place in places):
        return "no Cursor data was found. Get-CursorBridge lists the places searched."
    return None


def _examine(location: SearchPath) -> _Findings:
    findings = _Findings(location.kind)
    try:
        stores = location.stores() or []
    except OSError as error:
        stores, findings.counts["unreadable files"] = [], 1
        findings.failures.append(reason(error))
    for store in stores:
        findings.counts["files"] += 1
        try:
            with closing(store):
                _examine_store(store, findings)
        except (UnreadableStore, OSError) as error:
            findings.counts["unreadable files"] += 1
            findings.failures.append(f"a file could not be read: {reason(error)}")
        findings.unknown.update(store.unknown)
    return findings


def _examine_store(store: Store, findings: _Findings) -> None:
    survey = store.survey()
    for problem in survey.problems:
        (findings.drift if problem.code == "FormatDrift" else findings.failures).append(problem.text)
        findings.counts["unreadable files"] += problem.code == "UnreadableStore"
    findings.unclaimed += store.unclaimed()
    findings.counts["cloud agents"] += store.cloud_agent_count()
    for chat_id in survey.stamps:
        if copy := store.read(chat_id):
            seen = ReadStats.of(copy.records({}, True))
            verdict = seen.verdict(copy)
            findings.verdicts.append((max(store.last_active(chat_id), seen.last_time), chat_id, verdict))
            findings.counts[verdict] += 1
            findings.counts["unreadable records"] += seen.bad_rows(copy)
            if seen.understood:
                findings.layouts[copy.layout] += 1
                findings.counts["incomplete"] += bool(seen.gaps or not copy.order_is_whole)


def _report(place: _Findings) -> StoreReport:
    counts, layouts = place.counts, [f"{layout} {count}" for layout, count in place.layouts.most_common()]
    chats, unread = sum(place.layouts.values()), counts["silent"] + counts["misread"]
    summary = f"{place.kind}: {counted(counts['files'], 'file')}, {counted(chats, 'chat')}"
    summary += f" ({', '.join(layouts)})" if layouts else ""
    extras = {"draft": counts["draft"], "incomplete chat": counts["incomplete"], "unread chat": unread}
    extras |= {"unreadable record": counts["unreadable records"], "unreadable file": counts["unreadable files"]}
    summary += "".join(f", {counted(count, noun)}" for noun, count in extras.items() if count)
    return StoreReport(
        kind=place.kind,
        files=counts["files"],
        unreadable_files=counts["unreadable files"],
        chats=chats,
        layouts=layouts,
        drafts=counts["draft"],
        incomplete_chats=counts["incomplete"],
        unread_chats=unread,
        unreadable_records=counts["unreadable records"],
        summary=summary,
    )
