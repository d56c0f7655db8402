"""How far the sync has got with each location, store and copy. docs/internals/architecture.md explains these terms."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass

from ..model import Note, Rank
from .chats import IMPORTED
from .connection import Archive, columns_of, placeholders

# In place of a copy's stamp: all of the copy is to be compared, whatever its stamp is now.
COMPARE_ALL = "compare all"


@dataclass(frozen=True)
class LocationState:
    """A place that has been searched. Whatever turns up there later is new, not history."""

    path: str
    kind: str
    present: bool
    problem: str | None


@dataclass
class StoreState:
    path: str
    location: str
    # Set only once everything in the file has been taken in.
    fingerprint: str | None = None
    inode: str | None = None
    # Counts the times that it was found changed. 0 while its history has yet to be listed.
    generation: int = 0
    problems: str = "[]"
    # Store.bookmark() at the last survey. Set only while every copy is up to date.
    bookmark: str | None = None
    # The chat id after which the rotating check of stamps goes on.
    checked_up_to: str = ""
    cloud_agents: int = 0

    @property
    def notes(self) -> list[Note]:
        return [Note(*note) for note in json.loads(self.problems)]


@dataclass(frozen=True)
class CopyState:
    store: str
    chat_id: str
    # Whether its messages were there before the first sync, and so are not for the journal.
    history: bool
    # When it was last active, as far as is known. Recent copies are read first.
    recency: int
    # None until it has been read.
    stamp: str | None = None
    reader: int = 0
    # The store's generation at which every record was last compared.
    audited: int = 0
    size: int = 0
    unreadable: int = 0
    # ReadStats.verdict(), or "excluded".
    verdict: str = ""
    # Whether a record near its end was missing. Only a read of the whole copy can count its gaps then.
    has_late_gap: bool = False


def locations(archive: Archive) -> dict[str, LocationState]:
    return {row[0]: LocationState(*row) for row in archive.rows(f"SELECT {columns_of(LocationState)} FROM locations")}


def save_location(archive: Archive, location: LocationState) -> None:
    archive.put("locations", location)


def stores_at(archive: Archive, location: str) -> dict[str, StoreState]:
    return {store.path: store for store in _stores(archive, "location = ?", location)}


def stores_with_problems(archive: Archive, location: str) -> list[StoreState]:
    return _stores(archive, "location = ? AND problems != '[]'", location)


def stores_holding(archive: Archive, location: str, chat_ids: Collection[str]) -> list[StoreState]:
    holders = f"SELECT store FROM copies WHERE chat_id IN {placeholders(chat_ids)}"
    return _stores(archive, f"+location = ? AND path IN ({holders})", location, *chat_ids)


def _stores(archive: Archive, condition: str, *parameters: object) -> list[StoreState]:
    rows = archive.rows(f"SELECT {columns_of(StoreState)} FROM stores WHERE {condition}", *parameters)
    return [StoreState(*row) for row in rows]


def save_store(archive: Archive, store: StoreState) -> None:
    """Adds a store, or records a survey of it. The count of its chats follows its copies instead."""
    archive.run("INSERT OR IGNORE INTO stores (path, location) VALUES (?, ?)", store.path, store.location)
    archive.update("stores", "path", store.path, **vars(store))


def finish_store(
    archive: Archive, store: str, fingerprint: str | None, bookmark: str | None, problems: Iterable[Note]
) -> None:
    """Records how a store was left. A fingerprint lets later syncs skip it for as long as it stays the same."""
    notes = json.dumps([astuple(note) for note in problems])
    archive.update("stores", "path", store, fingerprint=fingerprint, bookmark=bookmark, problems=notes)


def forget_store(archive: Archive, store: str) -> None:
    forget_copies(archive, store, [copy.chat_id for copy in copies_in(archive, store)])
    archive.run("DELETE FROM stores WHERE path = ?", store)


def chat_counts(archive: Archive) -> dict[str, int]:
    """How many chats could be read, by location."""
    return dict(archive.rows("SELECT location, sum(chat_count) FROM stores GROUP BY location"))


def cloud_agent_count(archive: Archive) -> int:
    """How many cloud agents Cursor lists. Their messages are not on this machine."""
    # The editor's database is a location and its one store. Two profiles may list the same account's agents.
    sql = "SELECT ifnull(max(cloud_agents), 0) FROM locations CROSS JOIN stores USING (path) WHERE present"
    return int(archive.value(sql))


def copies_in(archive: Archive, store: str, chat_ids: Collection[str] | None = None) -> list[CopyState]:
    """A store's copies, or those of these chats, the most recent first."""
    if chat_ids is None:
        return _copies(archive, "store = ? ORDER BY recency DESC, chat_id", store)
    copies = _copies(archive, f"store = ? AND chat_id IN {placeholders(chat_ids)}", store, *chat_ids)
    return sorted(copies, key=lambda copy: (-copy.recency, copy.chat_id))


def chat_ids_in(archive: Archive, store: str, after: str = "", limit: int = -1) -> list[str]:
    """The ids of a store's chats, or the next so many, in order."""
    sql = "SELECT chat_id FROM copies WHERE store = ? AND chat_id > ? ORDER BY chat_id LIMIT ?"
    return archive.column(sql, store, after, limit)


def copies_of(archive: Archive, chat_id: str) -> list[CopyState]:
    return _copies(archive, "chat_id = ?", chat_id)


def mark_recent(archive: Archive, store: str, chat_ids: Iterable[str], now: int) -> None:
    for chat_id in chat_ids:
        archive.run("UPDATE copies SET recency = ? WHERE store = ? AND chat_id = ?", now, store, chat_id)


def recent_copies(archive: Archive, store: str, limit: int) -> list[CopyState]:
    """The most recent copies that have records."""
    return _copies(archive, "store = ? AND size > 0 ORDER BY recency DESC LIMIT ?", store, limit)


def idle_editor_chats(archive: Archive, since: int) -> set[str]:
    """The ids of the chats that a sound database of the editor holds whole, and that have been idle since then."""
    sql = """SELECT chat_id FROM chats JOIN copies USING (store, chat_id)
             WHERE rank = ? AND prose AND NOT gaps AND NOT deleted AND recency < ?
             AND store IN (SELECT path FROM stores JOIN locations USING (path) WHERE present AND problems = '[]')"""
    return set(archive.column(sql, Rank.EDITOR_DATABASE, since))


def unaudited_copies(archive: Archive, store: str, generation: int, limit: int) -> list[CopyState]:
    """Copies that were not compared since the store last changed, the longest unchecked first."""
    condition = "store = ? AND audited < ? AND stamp IS NOT NULL AND size > 0 ORDER BY audited, recency DESC LIMIT ?"
    return _copies(archive, condition, store, generation, limit)


def _copies(archive: Archive, condition: str, *parameters: object) -> list[CopyState]:
    rows = archive.rows(f"SELECT {columns_of(CopyState)} FROM copies WHERE {condition}", *parameters)
    return [CopyState(*row) for row in rows]


def save_copy(archive: Archive, copy: CopyState) -> None:
    archive.put("copies", copy)


def save_progress(archive: Archive, before: CopyState, after: CopyState) -> None:
    save_copy(archive, after)
    if change := (after.verdict == "read") - (before.verdict == "read"):
        archive.run("UPDATE stores SET chat_count = chat_count + ? WHERE path = ?", change, after.store)


def forget_copies(archive: Archive, store: str, chat_ids: Iterable[str]) -> None:
    """Labels as deleted the chats that a store no longer holds. Their other copies are read again."""
    for chat_id in chat_ids:
        was_read = "SELECT count(*) FROM copies WHERE store = ?1 AND chat_id = ?2 AND verdict = 'read'"
        archive.run(f"UPDATE stores SET chat_count = chat_count - ({was_read}) WHERE path = ?1", store, chat_id)
        archive.run("DELETE FROM copies WHERE store = ? AND chat_id = ?", store, chat_id)
        if archive.run("UPDATE chats SET deleted = 1 WHERE chat_id = ? AND store = ?", chat_id, store):
            compare_chat_again(archive, chat_id)


def compare_chat_again(archive: Archive, chat_id: str) -> None:
    archive.run("UPDATE copies SET stamp = ? WHERE chat_id = ? AND stamp IS NOT NULL", COMPARE_ALL, chat_id)
    holders = "SELECT store FROM copies WHERE chat_id = ?"
    archive.run(f"UPDATE stores SET fingerprint = NULL, bookmark = NULL WHERE path IN ({holders})", chat_id)


def compare_store_again(archive: Archive, store: str) -> None:
    archive.run("UPDATE copies SET stamp = ? WHERE store = ? AND stamp IS NOT NULL", COMPARE_ALL, store)


def survey_everything_again(archive: Archive, *, parse_again: bool) -> None:
    """Has the next sync look at every store, and at the copies that were excluded."""
    if parse_again:
        archive.run("UPDATE copies SET reader = 0")
    archive.run("UPDATE copies SET stamp = NULL WHERE verdict = 'excluded'")
    archive.run("UPDATE stores SET fingerprint = NULL, bookmark = NULL")


def follow_clock_back(archive: Archive, step: int, now: int) -> None:
    """Moves the times at which changes were seen back with the clock, so that what was fresh still is."""
    with archive.transaction():
        archive.run("UPDATE chats SET changed = min(changed - ?, ?) WHERE changed > ?", step, now, now)
        sql = "UPDATE messages SET pending_since = min(pending_since - ?, ?) WHERE pending_since > ?"
        archive.run(sql, step, now, now)


def mark_chats_without_copies_deleted(archive: Archive) -> None:
    archive.run(
        "UPDATE chats SET deleted = 1 WHERE store != ? AND chat_id NOT IN (SELECT chat_id FROM copies)", IMPORTED
    )


def count_unread_copies(archive: Archive) -> int:
    return int(archive.value("SELECT count(*) FROM copies WHERE stamp IS NULL"))


def count_unreadable(archive: Archive) -> tuple[int, int]:
    """How many records, and how many whole chats, could not be read."""
    records, chats = archive.rows("SELECT total(unreadable), total(verdict IN ('silent', 'misread')) FROM copies")[0]
    return int(records), int(chats)


def newest_verdicts(archive: Archive, location: str) -> list[str]:
    """The verdicts on a location's three most recent chats. One that is silent here but read elsewhere is left out."""
    sql = """SELECT recency, verdict FROM copies c WHERE store {} AND (
                 verdict IN ('read', 'misread')
                 OR (verdict = 'silent' AND NOT EXISTS (
                     SELECT 1 FROM chats WHERE chat_id = c.chat_id AND store != c.store AND rank > 0)))
             ORDER BY recency DESC LIMIT 3"""
    # The editor's database is a location and its one store, and there the index gives the order.
    is_store = archive.value("SELECT 1 FROM stores WHERE path = ?", location)
    rows = archive.rows(sql.format("= ?" if is_store else "IN (SELECT path FROM stores WHERE location = ?)"), location)
    return [verdict for _, verdict in rows]
