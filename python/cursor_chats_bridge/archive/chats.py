"""Chats as the archive holds them, and finding them."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from ..model import Signal
from ..text.when import CLOCK_TOLERANCE
from .connection import Archive, columns_of, placeholders

# The store of a chat that came from another archive, until a copy in this machine's Cursor takes it over.
IMPORTED = "import"


@dataclass(frozen=True)
class ChatRow:
    # A hash of the id, so that messages find their chat again after damage.
    number: int
    chat_id: str
    # The copy that is its source.
    store: str
    rank: int
    layout: str
    name: str
    opening_line: str
    subtitle: str
    workspace_id: str | None
    # JSON, since a chat can belong to several workspaces.
    workspace_ids: str
    parent_id: str | None
    is_subagent: bool
    archived: bool
    deleted: bool
    excluded: bool
    created: int | None
    updated: int | None
    # When a sync last saw a message arrive or change, and the sync before that one. It happened between the two.
    changed: int | None
    changed_after: int | None
    signal: Signal
    # The number of prompts when the signal was seen to change.
    signal_turn: int
    # Of the latest run that Cursor was seen to mark as unfinished.
    run_started: int | None
    heartbeat: int | None
    needs_user: bool
    plan_is_pending: bool
    model: str | None
    branch: str | None
    mode: str | None
    context_percent: float | None
    # Records that are missing or unreadable, and how many of them are past the size limit.
    gaps: int
    oversized: int
    prompts: int
    prose: int
    message_count: int
    last_position: int
    last_time: int
    # Shared by chats that open with the same message, as forks do.
    family: int | None
    todos: str | None
    # JSON: how many records the source lacks after each record. None if it cannot tell where.
    holes: str | None


_SELECT = f"SELECT {columns_of(ChatRow)} FROM chats"


@dataclass(frozen=True)
class ChatFilter:
    """A set of chats, described so that SQLite can find them without all being loaded."""

    # Values of ``workspace_ids``. None means every workspace.
    memberships: Collection[str] | None = None
    since: int | None = None
    branches: Collection[str] | None = None
    with_subagents: bool = True
    with_deleted: bool = True
    with_excluded: bool = False

    def where(self) -> tuple[str, list[object]]:
        wanted = {"is_subagent": self.with_subagents, "deleted": self.with_deleted, "excluded": self.with_excluded}
        conditions = ["1", *(f"NOT {column}" for column, is_wanted in wanted.items() if not is_wanted)]
        parameters: list[object] = []
        if self.memberships is not None:
            conditions.append(f"workspace_ids IN {placeholders(self.memberships)}")
            parameters += self.memberships
        if self.branches is not None:
            conditions.append(f"branch COLLATE NOCASE IN {placeholders(self.branches)}")
            parameters += self.branches
        if self.since is not None:
            conditions.append("last_time >= ?")
            parameters.append(self.since)
        return " AND ".join(conditions), parameters

    def covers(self, chat: ChatRow) -> bool:
        """Whether the chat lies in one of the filter's workspaces."""
        return self.memberships is None or chat.workspace_ids in self.memberships


def number_of(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7], "big")


def select(archive: Archive, chosen: ChatFilter, condition: str = "1", *parameters: object) -> list[ChatRow]:
    """The chats that pass the filter and a further condition, which only this package gives."""
    where, values = chosen.where()
    return [ChatRow(*row) for row in archive.rows(f"{_SELECT} WHERE {where} AND {condition}", *values, *parameters)]


def by_number(archive: Archive, number: int) -> ChatRow | None:
    return next((ChatRow(*row) for row in archive.rows(f"{_SELECT} WHERE number = ?", number)), None)


def by_id(archive: Archive, chat_id: str) -> ChatRow | None:
    return by_number(archive, number_of(chat_id))


def with_id_prefix(archive: Archive, chosen: ChatFilter, prefix: str) -> list[ChatRow]:
    """The chats whose id begins so, whatever the letter case."""
    matching = "SELECT chat_id FROM chats WHERE lower(substr(chat_id, 1, ?)) = lower(?)"
    return select(archive, chosen, f"chat_id IN ({matching})", len(prefix), prefix)


def titles(archive: Archive, chosen: ChatFilter) -> list[tuple[int, str, str]]:
    """Each chat's number, title and subtitle, the latest first. A name made from the first prompt is no title."""
    where, parameters = chosen.where()
    sql = f"""SELECT number, CASE name WHEN opening_line THEN '' ELSE name END, subtitle FROM chats WHERE {where}
              ORDER BY last_time DESC"""
    return archive.rows(sql, *parameters)


def names(archive: Archive, chosen: ChatFilter, limit: int = -1) -> dict[str, str]:
    """The chats' names by id, the latest first."""
    where, parameters = chosen.where()
    return dict(
        archive.rows(
            f"SELECT chat_id, name FROM chats WHERE {where} ORDER BY last_time DESC LIMIT ?", *parameters, limit
        )
    )


def branches(archive: Archive, chosen: ChatFilter) -> list[str]:
    """The git branches of these chats, the most recently active first."""
    where, parameters = chosen.where()
    sql = f"SELECT branch FROM chats WHERE branch != '' AND {where} GROUP BY branch ORDER BY max(last_time) DESC"
    return archive.column(sql, *parameters)


def children(archive: Archive, chat_id: str, chosen: ChatFilter | None = None) -> list[ChatRow]:
    return select(archive, chosen or ChatFilter(), "parent_id = ?", chat_id)


def with_descendants(archive: Archive, chat: ChatRow, chosen: ChatFilter | None = None) -> list[ChatRow]:
    """The chat, then its subagents at every depth."""
    family = [chat]
    for member in family:
        seen = {known.number for known in family}
        family += [child for child in children(archive, member.chat_id, chosen) if child.number not in seen]
    return family


def root_of(archive: Archive, chat: ChatRow) -> ChatRow:
    """The topmost stored ancestor of a subagent, or the chat itself."""
    line = [chat]
    while line[-1].parent_id and (parent := by_id(archive, line[-1].parent_id)) and parent not in line:
        line.append(parent)
    return line[-1]


def subagents(archive: Archive, chosen: ChatFilter) -> list[ChatRow]:
    """The subagents among these chats, the latest last."""
    return select(archive, chosen, "is_subagent ORDER BY last_time")


def count_excluded(archive: Archive) -> int:
    return int(archive.value("SELECT count(*) FROM chats WHERE excluded"))


def any_in_workspace(archive: Archive, workspace_id: str) -> bool:
    """Whether a chat that is not excluded belongs to the workspace."""
    return bool(select(archive, ChatFilter(), "workspace_id = ? LIMIT 1", workspace_id))


def in_families(archive: Archive, families: Collection[int]) -> list[ChatRow]:
    return select(archive, ChatFilter(with_excluded=True), f"family IN {placeholders(families)}", *families)


def incomplete(archive: Archive, chosen: ChatFilter) -> list[ChatRow]:
    return select(archive, chosen, "gaps > 0")


def touched_since(archive: Archive, time: int) -> list[ChatRow]:
    """The chats with a message, or any other sign of life, since then."""
    touched = "SELECT rowid FROM chats WHERE last_time >= ? UNION ALL SELECT rowid FROM chats WHERE updated >= ?"
    return select(archive, ChatFilter(with_deleted=False), f"rowid IN ({touched})", time, time)


def latest_unfinished(archive: Archive, count: int) -> list[str]:
    """The ids of the latest chats whose run Cursor marks as unfinished, however old."""
    return archive.column("SELECT chat_id FROM chats WHERE signal = 'working' ORDER BY last_time DESC LIMIT ?", count)


def last_activity(archive: Archive, chat: ChatRow, now: int) -> int:
    """The time of the chat's latest message that is not dated in the future; 0 if there is none."""
    if chat.last_time <= now + CLOCK_TOLERANCE:
        return chat.last_time
    sql = "SELECT max(time) FROM messages WHERE chat = ? AND time <= ? AND state IN ('current', 'rewound')"
    return archive.value(sql, chat.number, now + CLOCK_TOLERANCE) or 0


def most_recent(archive: Archive, chosen: ChatFilter, now: int, limit: int | None = None) -> list[ChatRow]:
    """Chats by their last activity, the latest first."""
    return _most_recent(archive, chosen, now, limit, "1")


def _most_recent(
    archive: Archive, chosen: ChatFilter, now: int, limit: int | None, condition: str, *parameters: object
) -> list[ChatRow]:
    horizon, order = now + CLOCK_TOLERANCE, "ORDER BY last_time DESC, changed DESC, rowid DESC"
    past = select(archive, chosen, f"{condition} AND last_time <= ? {order} LIMIT ?", *parameters, horizon, limit or -1)
    future = select(archive, chosen, f"{condition} AND last_time > ? {order}", *parameters, horizon)
    return sorted(past + future, key=lambda chat: -last_activity(archive, chat, now))[:limit] if future else past


def active(archive: Archive, chosen: ChatFilter, now: int) -> ChatRow | None:
    """The chat with the latest message, of those that Cursor still holds if there are any. Never a subagent."""
    for with_deleted in dict.fromkeys((False, chosen.with_deleted)):
        if latest := most_recent(archive, replace(chosen, with_subagents=False, with_deleted=with_deleted), now, 1):
            return latest[0]
    return None


def active_by_workspace(archive: Archive, now: int) -> list[ChatRow]:
    """The active chat of each workspace id, the latest last."""
    chosen = ChatFilter(with_subagents=False, with_deleted=False)
    latest = [
        chat
        for workspace_id in [None, *_distinct(archive, "workspace_id")]
        for chat in _most_recent(archive, chosen, now, 1, "workspace_id IS ?", workspace_id)
    ]
    return sorted(latest, key=lambda chat: chat.last_time)


def memberships(archive: Archive, chosen: ChatFilter) -> list[str]:
    """The values of ``workspace_ids`` among these chats, the most recently active first."""
    where, parameters = chosen.where()
    sql = f"SELECT last_time FROM chats WHERE workspace_ids = ? AND {where} ORDER BY last_time DESC LIMIT 1"
    times = {value: archive.value(sql, value, *parameters) for value in _distinct(archive, "workspace_ids")}
    return sorted((value for value, time in times.items() if time is not None), key=lambda value: -times[value])


def _distinct(archive: Archive, column: str) -> list[str]:
    """The values of an indexed column, at one lookup a value. DISTINCT would visit every chat."""
    sql = f"""WITH RECURSIVE seen(value) AS (
                  SELECT min({column}) FROM chats
                  UNION ALL
                  SELECT (SELECT min({column}) FROM chats WHERE {column} > value) FROM seen WHERE value NOT NULL)
              SELECT value FROM seen WHERE value NOT NULL"""
    return archive.column(sql)


@dataclass(frozen=True)
class ChatTotals:
    chats: int
    messages: int
    last_time: int


def totals(archive: Archive, chosen: ChatFilter) -> ChatTotals:
    where, parameters = chosen.where()
    sql = f"SELECT count(*), ifnull(sum(message_count), 0), ifnull(max(last_time), 0) FROM chats WHERE {where}"
    return ChatTotals(*archive.rows(sql, *parameters)[0])
