"""Selecting messages. A long selection is a list of ids, so that it can be loaded a piece at a time."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..text.when import CLOCK_TOLERANCE
from . import messages
from .chats import ChatFilter
from .connection import Archive, number_list, placeholders
from .messages import MessageRow

Order = Literal["chat", "time"]
SHOWN_STATES = ("current", "rewound", "unlisted")

_ORDERS = {
    # A cut branch comes before the messages that replaced it.
    "chat": ("position", "state = 'current'", "sort_time", "m.id"),
    "time": ("sort_time", "chat", "position", "m.id"),
}
_IS_REQUEST = "(kind = 'prompt' OR action = 'brief')"
# By their frequency in English and in code. Any other character is taken to be rarer still.
_RARE_TO_COMMON = "zqjxkvwbyg/-_,.fhmpudclrsnioate "


@dataclass(frozen=True)
class Selection:
    # By their numbers, or by a filter.
    chats: Collection[int] | ChatFilter
    kinds: Collection[str] = ()
    states: Collection[str] = ("current", "rewound")
    start: int | None = None
    end: int | None = None
    actions: Collection[str] = ()
    from_position: int | None = None
    with_inherited: bool = True
    # A subagent's instructions stand in for the prompts that it does not have.
    with_briefs: bool = False
    after_revision: int | None = None
    up_to_revision: int | None = None
    up_to_id: int | None = None
    # Given this, messages dated in the future do not pass for the newest.
    now: int | None = None

    def where(self) -> tuple[str, list[object]]:
        conditions, parameters = self._chat_condition()
        for column, values in (("state", self.states), ("action", self.actions)):
            if values:
                conditions.append(f"{column} IN {placeholders(values)}")
                parameters += values
        if self.kinds:
            conditions.append(f"(kind IN {placeholders(self.kinds)} OR (? AND action = 'brief'))")
            parameters += [*self.kinds, self.with_briefs]
        if not self.with_inherited:
            conditions.append("NOT inherited")
        bounds = {
            "time >= ?": self.start,
            "sort_time >= ?": self.start,
            "time <= ?": self.end,
            "position >= ?": self.from_position,
            # The partial index needs the second term, and likely() keeps SQLite from starting its scan there.
            "revision > ? AND likely(revision > 0)": self.after_revision,
            "revision <= ?": self.up_to_revision,
            "+m.id <= ?": self.up_to_id,
        }
        for condition, value in bounds.items():
            if value is not None:
                conditions.append(condition)
                parameters.append(value)
        return " AND ".join(conditions), parameters

    def _chat_condition(self) -> tuple[list[str], list[object]]:
        # A plus keeps SQLite off the index by chat, where the one by time or revision is the shorter way.
        if not isinstance(self.chats, ChatFilter):
            return [f"{'+' if len(self.chats) > 20 else ''}chat IN {number_list(self.chats)}"], []
        where, parameters = self.chats.where()
        if self.start is not None or self.after_revision is not None:
            return [f"EXISTS (SELECT 1 FROM chats WHERE number = +chat AND {where})"], parameters
        return [f"+chat IN (SELECT number FROM chats WHERE {where})"], parameters


def ids(archive: Archive, selection: Selection, order: Order, last: int | None = None) -> list[int]:
    """The ids of the selected messages, or of the last so many, oldest first."""
    where, parameters = selection.where()
    newest_first = ", ".join(f"{term} DESC" for term in _order_terms(archive, selection, order))
    sql = f"SELECT id FROM messages m {_index(selection, order)} WHERE {where} ORDER BY {newest_first} LIMIT ?"
    return archive.column(sql, *parameters, last or -1)[::-1]


def rows(
    archive: Archive, selection: Selection, order: Order, last: int | None = None, with_output: bool = True
) -> list[MessageRow]:
    """The selected messages, or the last so many, oldest first."""
    return list(messages.load(archive, ids(archive, selection, order, last), with_output))


def _index(selection: Selection, order: Order) -> str:
    """The index to use where SQLite, left to itself, would read a whole chat for its last few messages."""
    if selection.after_revision is not None:
        return "INDEXED BY messages_by_revision"
    is_one_chat = not isinstance(selection.chats, ChatFilter) and len(selection.chats) == 1
    return "INDEXED BY messages_by_position" if order == "chat" and is_one_chat else ""


def _order_terms(archive: Archive, selection: Selection, order: Order) -> tuple[str, ...]:
    if order == "time" and selection.now is not None:
        horizon = selection.now + CLOCK_TOLERANCE
        # This order cannot use the index, so it is taken only when it makes a difference.
        if archive.value("SELECT 1 FROM messages WHERE sort_time > ? LIMIT 1", horizon):
            trusted = f"CASE WHEN sort_time <= {horizon:d} THEN sort_time WHEN time <= {horizon:d} THEN time ELSE 0 END"
            return (trusted, *_ORDERS[order])
    return _ORDERS[order]


def count(archive: Archive, selection: Selection) -> int:
    where, parameters = selection.where()
    return int(archive.value(f"SELECT count(*) FROM messages m WHERE {where}", *parameters))


def chats_of(archive: Archive, selection: Selection) -> list[int]:
    """The numbers of the chats that have a selected message."""
    where, parameters = selection.where()
    return archive.column(f"SELECT DISTINCT +chat FROM messages m WHERE {where}", *parameters)


class HighWaterMark(NamedTuple):
    revision: int
    id: int


def high_water_mark(archive: Archive) -> HighWaterMark:
    """The latest revision and message id, as of one moment."""
    sql = "SELECT (SELECT value FROM meta WHERE name = 'revision'), (SELECT max(id) FROM messages)"
    revision, row_id = archive.rows(sql)[0]
    return HighWaterMark(revision or 0, row_id or 0)


def containing(archive: Archive, selection: Selection, phrase: str) -> list[int]:
    """The ids of the messages that hold a phrase: prose before the rest, then the newest first."""
    where, parameters = selection.where()
    phrase = messages.searchable(phrase)
    # GLOB scans the faster the rarer its first character is, so the phrase's rarest tail is tried first.
    rare = min(range(max(len(phrase) - 2, 1)), key=lambda at: _RARE_TO_COMMON.find(phrase[at]))
    patterns = [*_case_blind_globs(phrase[rare:]), *_case_blind_globs(phrase)]

    def holds_phrase(name: str) -> str:
        return f"{name} NOT NULL AND ({name} GLOB ?1 OR {name} GLOB ?2) AND ({name} GLOB ?3 OR {name} GLOB ?4)"

    in_folded_text = f"id IN (SELECT id FROM folded WHERE {holds_phrase('text')})"
    matches = " OR ".join([*map(holds_phrase, messages.SEARCHED_COLUMNS), in_folded_text])
    if isinstance(selection.chats, ChatFilter) and selection.chats.memberships is not None:
        # A search of one project does not pay for the text of the others.
        in_scope, scope_parameters = selection.chats.where()
        where += f" AND chat IN (SELECT number FROM chats WHERE {in_scope})"
        parameters += scope_parameters
    newest_first = _order_terms(archive, selection, "time")[0]
    sql = f"""SELECT m.id FROM messages m WHERE ({matches}) AND {where}
              ORDER BY kind NOT IN ('prompt', 'reply'), {newest_first} DESC, m.id DESC"""
    return archive.column(sql, *patterns, *parameters)


def _case_blind_globs(phrase: str) -> tuple[str, str | None]:
    """Patterns of which one matches a text that holds a folded phrase in any ASCII letter case.

    There is one for each case of the first letter, since GLOB is slow if it begins with a set, as LIKE is with ICU.
    """
    first, rest = re.sub(r"[*?\[]", r"[\g<0>]", phrase[0]), phrase[1:]
    rest = re.sub(r"[a-z*?\[]", lambda match: f"[{match[0]}{match[0].upper()}]", rest)
    return f"*{first}{rest}*", f"*{first.upper()}{rest}*" if "a" <= first <= "z" else None


class EditedPath(NamedTuple):
    id: int
    chat: int
    path: str


def edited_paths(archive: Archive, selection: Selection) -> list[EditedPath]:
    """The path of each selected edit and deletion, oldest first."""
    where, parameters = selection.where()
    sql = f"""SELECT id, chat, path FROM messages m WHERE action IN ('edit', 'delete') AND path IS NOT NULL AND {where}
              ORDER BY sort_time, chat, position"""
    return [EditedPath(*row) for row in archive.rows(sql, *parameters)]


def requests(archive: Archive, chat: int, last: int | None = None, *, first: int | None = None) -> list[MessageRow]:
    """The current messages that start a chat's turns, or the last or first so many, in order."""
    condition = f"chat = ? AND {_IS_REQUEST} AND state = 'current' ORDER BY position {'' if first else 'DESC'} LIMIT ?"
    request_rows = messages.where(archive, condition, chat, first or last or -1)
    return request_rows if first else request_rows[::-1]


def request_positions(archive: Archive, chat: int) -> list[int]:
    """The positions of the current messages that start a chat's turns, in order."""
    sql = f"SELECT position FROM messages WHERE chat = ? AND {_IS_REQUEST} AND state = 'current' ORDER BY position"
    return archive.column(sql, chat)


def request_before(archive: Archive, message: MessageRow) -> MessageRow | None:
    """The message that started the turn of this one."""
    # The messages of a cut branch share one position, and the prompt that replaced them has it too.
    condition = f"""chat = ?1 AND {_IS_REQUEST} AND position <= ?2 AND (
                        (state = 'current' AND position < ?2)
                        OR (state = ?3 AND state != 'current' AND position = ?2 AND sort_time <= ?4))
                    ORDER BY position DESC, sort_time DESC LIMIT 1"""
    earlier = messages.where(archive, condition, message.chat, message.position, message.state, message.sort_time)
    return next(iter(earlier), None)


def latest(archive: Archive, chat: int, limit: int) -> list[MessageRow]:
    """A chat's last current messages, in order and without their output."""
    condition = "chat = ? AND state = 'current' ORDER BY position DESC, id DESC LIMIT ?"
    return messages.where(archive, condition, chat, limit, with_output=False)[::-1]
