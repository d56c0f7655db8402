"""What happened across chats: message by message, as it happens, or summed up."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ..archive import read
from ..archive.connection import Row
from ..sync import feed
from ..text import when
from ..text.strings import one_line
from . import results, scope
from .chats import kinds_for
from .query_context import QueryContext
from .results import FileChange, InChat, Loadable, Message

_FOLLOW_SECONDS = 1.0


@dataclass(frozen=True)
class ChatSummary(InChat):
    is_subagent: bool
    first_time: datetime
    last_time: datetime
    prompt_count: int
    reply_count: int
    tool_call_count: int
    asked: list[str]
    files: list[FileChange]
    commands: list[str]
    last_reply: str | None


def selection(
    context: QueryContext, workspace: list[str] | None, start: int | None, end: int | None = None
) -> read.Selection:
    """A fork's inherited messages are left to the chat that they came from."""
    chats = [chat["number"] for chat in scope.chats_in(context, workspace)]
    return read.Selection(chats, start=start, end=end, with_inherited=False)


def entries(
    context: QueryContext,
    *,
    since: str | None = None,
    until: str | None = None,
    workspace: list[str] | None = None,
    role: list[str] | None = None,
    kind: list[str] | None = None,
    last: int | None = None,
    wait: bool = False,
) -> Loadable[Message] | Iterator[Message | None]:
    """Messages from every chat, oldest first."""
    start, end = when.parse_range(since, until, context.now)
    context.refresh(start)
    revision = context.archive.recall("revision") or 0
    chosen = replace(selection(context, workspace, start, end), kinds=kinds_for(role, kind))
    ids = read.select(context.archive, chosen, "time", last)
    if wait:
        return _follow(context, workspace, chosen, ids, revision)
    report(context, chosen, ids, {"since": start, "until": end, "workspace": workspace, "role": role, "kind": kind})
    return results.messages(context, ids)


def report(context: QueryContext, chosen: read.Selection, ids: list[int], filters: dict[str, object]) -> None:
    """Says why a period is empty, or which of its chats have holes."""
    chats = (context.chats[number] for number in chosen.chats)
    context.warn_if_incomplete([chat for chat in chats if chat["last_time"] >= (chosen.start or 0)])
    if not ids:
        context.explain_empty("messages", filters)


def _follow(
    context: QueryContext, workspace: list[str] | None, chosen: read.Selection, ids: list[int], revision: int
) -> Iterator[Message | None]:
    """Each message once, when it has settled. None marks a pause, in which the caller delivers what it has."""
    first_id, shown = context.archive.value("SELECT max(id) FROM messages") or 0, set[int]()
    early = set(ids)
    while True:
        held = []
        for row in read.load(context.archive, ids):
            if _is_final(context, row):
                shown.add(row["id"])
                yield results.message_of(context, row)
            else:
                held.append(row["id"])
        yield None
        if chosen.end and context.clock() > chosen.end and not held:
            return
        time.sleep(_FOLLOW_SECONDS)
        context.refresh(chosen.start, again=True)
        before, revision = revision, context.archive.recall("revision") or 0
        chats = selection(context, workspace, None).chats
        news = read.select(context.archive, replace(chosen, chats=chats, after_revision=before), "time")
        ids = [key for key in dict.fromkeys(held + news) if key not in shown and (key > first_id or key in early)]


def _is_final(context: QueryContext, row: Row) -> bool:
    chat = context.chats[row["chat"]]
    if row["kind"] == "reply":
        return feed.has_settled({**chat, **row}, context.clock())
    is_last = row["state"] == "current" and row["position"] >= chat["last_position"]
    may_grow = row["status"] == "running" or (row["kind"] == "thinking" and row["progress"] in ("", "streaming"))
    return not (is_last and may_grow and context.clock() - row["time"] < 10 * when.MINUTE)


def summary(
    context: QueryContext, *, since: str | None = None, until: str | None = None, workspace: list[str] | None = None
) -> list[ChatSummary]:
    """One for each chat with messages written in the period, the least recently active first."""
    start, end = when.parse_range(since, until, context.now)
    context.refresh(start)
    chosen = selection(context, workspace, start, end)
    numbers = read.chats_of(context.archive, chosen)
    report(context, chosen, numbers, {"since": start, "until": end, "workspace": workspace})
    found = [summarise(context, number, chosen) for number in numbers]
    return sorted(found, key=lambda chat: chat.last_time)


def summarise(context: QueryContext, number: int, chosen: read.Selection) -> ChatSummary:
    chat = context.chats[number]
    where, parameters = replace(chosen, chats=[number]).where()
    sql = f"""SELECT kind, time, action, status, path, lines_added, lines_removed, substr(text, 1, 2000) AS text
              FROM messages m WHERE {where} ORDER BY sort_time, position"""
    rows = context.archive.rows(sql, *parameters)
    counts, place = Counter(row["kind"] for row in rows), results.in_chat(context, chat)
    # "(exit 1) Ran pytest" reads as "(exit 1) pytest". Of repeated runs, the last of each outcome stays.
    commands = [row["text"].replace("Ran ", "", 1) for row in rows if row["action"] == "command"]
    return ChatSummary(
        *place,
        is_subagent=bool(chat["is_subagent"]),
        first_time=when.local(min(row["time"] for row in rows)),
        last_time=when.local(max(row["time"] for row in rows)),
        prompt_count=counts["prompt"],
        reply_count=counts["reply"],
        tool_call_count=counts["tool"],
        asked=[one_line(row["text"], 200) for row in rows if row["kind"] == "prompt"],
        files=results.file_changes(rows, place[3]),
        commands=list(dict.fromkeys(reversed(commands)))[::-1],
        last_reply=next((one_line(row["text"], 200) for row in reversed(rows) if row["kind"] == "reply"), None),
    )
