"""Asking the full-text index."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..chats import ChatFilter
from ..connection import Archive, number_list, placeholders
from .search_index import TOKENIZER


@dataclass(frozen=True)
class Form:
    """One way in which a term can be written."""

    # Each is words as the index holds them.
    phrases: tuple[str, ...]
    weight: float = 1.0
    # Whether a message needs any of the phrases, all of them, or a word that begins with the only one.
    match: Literal["any", "all", "prefix"] = "any"


class SearchScope(NamedTuple):
    chats: ChatFilter
    start: int | None = None
    end: int | None = None


class Hit(NamedTuple):
    # A message's id, or for a title its chat's number, negated.
    key: int
    chat: int
    position: int
    # The kind of message; or title, plan, question, or bridge for this bridge's own output.
    source: str
    # Whether it was rewound, or copied by a fork.
    is_secondary: bool
    # BM25, made positive.
    score: float


_HIT = """m.id, chat, position,
          CASE WHEN m.id IN bridge_output THEN 'bridge' WHEN action IN ('plan', 'question') THEN action ELSE kind END,
          inherited OR state != 'current'"""
# A file that holds a program's output. Cursor keeps its terminals as files.
_IS_LOG = "path LIKE '%.log' OR path LIKE '%terminals%.txt'"
_MESSAGES = "messages m INDEXED BY messages_for_ranking"


def count(archive: Archive, form: Form) -> int:
    """In how many messages and titles of the whole archive a form occurs."""
    return int(archive.value("SELECT count(*) FROM search_index WHERE search_index MATCH ?", _expression(form)))


def occurs(archive: Archive, form: Form) -> bool:
    return bool(archive.value("SELECT 1 FROM search_index WHERE search_index MATCH ? LIMIT 1", _expression(form)))


def size(archive: Archive) -> int:
    """The number of messages and titles in the index."""
    return int(archive.value("SELECT count(*) FROM search_index_docsize"))


def hits(archive: Archive, form: Form, scope: SearchScope, among: Collection[int] | None = None) -> list[Hit]:
    """The messages and titles that hold a form, perhaps only among those with these keys."""
    where, parameters = _where(scope)
    # The plus keeps FTS5 from running the query once for each key.
    only = "1" if among is None else f"+s.rowid IN {number_list(among)}"
    sql = f"""SELECT {_HIT}, -bm25(search_index) FROM search_index s CROSS JOIN {_MESSAGES} ON m.id = s.rowid
              WHERE search_index MATCH ? AND {only} AND {where}"""
    in_messages = list(map(Hit._make, archive.rows(sql, _expression(form), *parameters)))
    in_chats, parameters = scope.chats.where()
    sql = f"""SELECT s.rowid, number, 0, 'title', 0, 0 FROM search_index s CROSS JOIN chats ON number = -s.rowid
              WHERE search_index MATCH ? AND s.rowid < 0 AND {in_chats} AND last_time BETWEEN ? AND ?"""
    return in_messages + list(map(Hit._make, archive.rows(sql, _expression(form), *parameters, *_period(scope))))


def outputs_holding(archive: Archive, word_lists: list[list[str]], scope: SearchScope, last: int) -> list[int]:
    """The ids of the latest prompts and outputs that hold all the words of one list. It scans their whole text."""
    if not word_lists:
        return []
    in_chats, parameters = scope.chats.where()
    text = "CASE kind WHEN 'prompt' THEN text ELSE output END"
    holds = " OR ".join(" AND ".join(f"{text} LIKE ?" for _ in words) for words in word_lists)
    sql = f"""SELECT id FROM messages WHERE chat IN (SELECT number FROM chats WHERE {in_chats})
              AND state != 'superseded' AND time BETWEEN ? AND ? AND NOT inherited
              AND (kind = 'prompt' OR action IN ('command', 'other') OR (action = 'read' AND ({_IS_LOG})))
              AND ({holds}) ORDER BY sort_time DESC LIMIT ?"""
    patterns = [f"%{word}%" for words in word_lists for word in words]
    return archive.column(sql, *parameters, *_period(scope), *patterns, last)


def as_hits(archive: Archive, ids: Collection[int]) -> list[Hit]:
    """Messages that were found by other means, all with one score."""
    return list(map(Hit._make, archive.rows(f"SELECT {_HIT}, 1 FROM {_MESSAGES} WHERE id IN {number_list(ids)}")))


def chat_lengths(archive: Archive, chosen: ChatFilter) -> dict[int, int]:
    """The number of messages of every kind in each chat, the latest chat first."""
    where, parameters = chosen.where()
    sql = f"SELECT number, max(last_position + 1, 1) FROM chats WHERE {where} ORDER BY last_time DESC"
    return dict(archive.rows(sql, *parameters))


def texts(archive: Archive, form: Form, limit: int) -> list[str]:
    """The indexed text of the first few messages that hold a form."""
    return archive.column("SELECT text FROM search_index WHERE search_index MATCH ? LIMIT ?", _expression(form), limit)


def has_spelling(archive: Archive, word: str, within: int = -1) -> bool:
    """Whether a word occurs just so, and not only in other forms, perhaps in the first so many messages with any."""
    sql = """SELECT 1 FROM (SELECT lower(text) AS text FROM search_index WHERE search_index MATCH ?1 LIMIT ?3)
             WHERE instr(text, ?2) AND ' ' || text || ' ' GLOB '*[^a-z0-9]' || ?2 || '[^a-z0-9]*' LIMIT 1"""
    return bool(archive.value(sql, _expression(Form((word,))), word, within))


def stems_beginning(archive: Archive, start: str) -> dict[str, int]:
    """The stems that begin so, each with the number of messages that hold it."""
    sql = "SELECT term, doc FROM search_stems WHERE term >= ? AND term <= ?"
    return dict(archive.rows(sql, start, start + "\U0010ffff"))


def known_stems(archive: Archive, wanted: Collection[str]) -> dict[str, int]:
    """Those of these stems that occur, each with the number of messages that hold it."""
    return dict(archive.rows(f"SELECT term, doc FROM search_stems WHERE term IN {placeholders(wanted)}", *wanted))


def stems(texts: Sequence[str]) -> list[str]:
    """Each text as the stems of its words, which is how the index has it."""
    words: list[list[str]] = [[] for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = '{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(texts, instance)")
        db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
        for number, stem in db.execute("SELECT doc, term FROM stems ORDER BY doc, offset"):
            words[number].append(stem)
    return [" ".join(stems) for stems in words]


def _where(scope: SearchScope) -> tuple[str, list[object]]:
    condition, parameters = "state != 'superseded' AND time BETWEEN ? AND ?", list[object](_period(scope))
    if scope.chats.memberships is None:
        return condition, parameters
    # The plus keeps SQLite from looking each hit up once for each chat.
    in_chats, more = scope.chats.where()
    return f"{condition} AND +chat IN (SELECT number FROM chats WHERE {in_chats})", parameters + more


def _period(scope: SearchScope) -> tuple[int, int]:
    return -(2**63) if scope.start is None else scope.start, 2**63 - 1 if scope.end is None else scope.end


def _expression(form: Form) -> str:
    """The form in FTS5's query language. Every phrase is a quoted string, so none is ever read as syntax."""
    quoted = ['"' + phrase.replace('"', '""') + '"' for phrase in form.phrases]
    return {"any": " OR ", "all": " AND ", "prefix": ""}[form.match].join(quoted) + (
        "*" if form.match == "prefix" else ""
    )
