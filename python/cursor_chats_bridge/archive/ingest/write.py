"""Saving one copy of a chat. The caller holds the writer's lock and a transaction."""

from __future__ import annotations

import json
from typing import NamedTuple

from ...model import ChatCopy, Mention, Rank
from ...text.strings import one_line
from .. import chat_counts, chats, messages, tombstones
from ..chats import ChatRow
from ..connection import Archive
from ..content import Mask, encode_todos
from ..messages import MessageRow
from ..read_stats import ReadStats
from . import borrowing, superseding
from .attribution import MAX_NAME, Attribution
from .borrowing import PoorerCopy
from .reconcile import ReadContext, Reconciler
from .stored_items import current_rows
from .superseding import SourceChange

# Cursor rewrites messages near the end of a chat. Of a long one, a quick sync compares only so many.
TAIL_MESSAGES = 100
_OPEN_CALL_REACH = 1000


class Saved(NamedTuple):
    """The outcome of saving one copy."""

    stats: ReadStats
    verdict: str
    added: int = 0
    updated: int = 0
    # Whether a poorer copy may hold what the source now lacks, or what had to wait for the end of a run.
    needs_other_copies: bool = False


def tail_start(archive: Archive, store: str, chat_id: str) -> MessageRow | None:
    """The message from which it is enough to read a long chat, if this store is its source."""
    chat = chats.by_id(archive, chat_id)
    if not chat or chat.store != store or chat.last_position < 2 * TAIL_MESSAGES or tombstones.find(archive, chat_id):
        return None
    # A command or a question can stay open while the agent goes on.
    sql = """SELECT min(position) FROM messages WHERE chat = ? AND position > ? AND state = 'current'
             AND status IN ('running', 'waiting')"""
    open_call = archive.value(sql, chat.number, chat.last_position - _OPEN_CALL_REACH)
    position = min(chat.last_position - TAIL_MESSAGES, open_call or chat.last_position)
    record = "SELECT record FROM messages WHERE chat = ?1 AND position = ?2 AND state = 'current'"
    rows = messages.where(archive, f"chat = ?1 AND record = ({record})", chat.number, position, with_output=False)
    return min(rows, key=lambda message: message.position, default=None)


def save(archive: Archive, attribution: Attribution, store: str, copy: ChatCopy, reading: ReadContext) -> Saved | None:
    """Stores what the copy adds. Returns None if the chat belongs to an excluded workspace."""
    chat_id, number = copy.about.chat_id, chats.number_of(copy.about.chat_id)
    if attribution.remember(store, copy.rank, copy.about):
        # Should it be shown again before it has been read again, the answer says that it may lack something.
        archive.run("UPDATE chats SET gaps = max(gaps, 1) WHERE number = ? AND store = ?", number, store)
        return None
    for child in copy.children:
        if child != chat_id:
            attribution.remember("its parent", Rank.JOURNAL, Mention(child, parent_id=chat_id, is_subagent=True))
    copy = tombstones.without_erased(archive, store, copy, reading.now, reading.reader_version)
    return merge_copy(archive, attribution, store, copy, reading)


def merge_copy(archive: Archive, attribution: Attribution, store: str, copy: ChatCopy, reading: ReadContext) -> Saved:
    """Saves a copy as the chat's source if it is the richest, and otherwise what it adds to the source."""
    chat = chats.by_id(archive, copy.about.chat_id)
    if not chat or _is_source(chat, store, copy):
        return _save_source(archive, attribution, store, chat, copy, reading)
    poorer = PoorerCopy(archive, chat, copy, reading, attribution.mask)
    poorer.save()
    if poorer.has_changed:
        chat_counts.recount(archive, chat.number)
        attribution.attribute(chat.chat_id)
    if poorer.signal != chat.signal:
        archive.run("UPDATE chats SET signal = ?, signal_turn = prompts WHERE number = ?", poorer.signal, chat.number)
    return Saved(poorer.stats, poorer.stats.verdict(copy), poorer.added, poorer.updated)


def _is_source(chat: ChatRow, store: str, copy: ChatCopy) -> bool:
    """Whether a copy is, or becomes, the chat's source: the richest, then one that Cursor holds, then the latest."""
    if (chat.store, chat.rank) == (store, copy.rank) and store != chats.IMPORTED:
        return True
    theirs = (copy.rank, store != chats.IMPORTED, copy.updated or 0)
    ours = (chat.rank, chat.store != chats.IMPORTED and not chat.deleted, max(chat.updated or 0, chat.last_time))
    # Of two copies that are as recent, a later import replaces an earlier one, and otherwise the first stays.
    is_ahead = theirs >= ours if chat.store == store else theirs > ours
    return is_ahead and any(record.listed and record.messages for record in copy.records({}, True))


def _save_source(
    archive: Archive, attribution: Attribution, store: str, chat: ChatRow | None, copy: ChatCopy, reading: ReadContext
) -> Saved:
    number, stats, tail = chats.number_of(copy.about.chat_id), ReadStats(), reading.tail_start
    is_new_source = chat is not None and (chat.store, chat.rank) != (store, copy.rank)
    if is_new_source:
        archive.run("UPDATE messages SET borrowed = 1 WHERE chat = ? AND state = 'current'", number)
    counted = chat_counts.count(archive, number, tail.position) if tail else None
    read = Reconciler(archive, number, copy, reading, "new source" if is_new_source else "source")
    before = current_rows(archive, number, read.first_position) if read.borrowed_positions else []
    known = read.known
    read.apply(stats.watch(copy.records(known, reading.thorough), known))
    if read.left and read.entered and reading.reread:
        # What a mended reader no longer finds in a copy that has not changed was never there.
        superseding.supersede_misread(archive, read, keeps_lacking=reading.history_until is None)
    if not (chat or read.has_changed):
        return Saved(stats, stats.verdict(copy))
    columns = _columns(store, chat, copy, lambda text: read.secrets.mask_text(attribution.mask(text)))
    columns |= _gap_columns(chat if tail else None, copy, stats, read)
    if chat and _keeps_borrowed_signal(archive, chat, copy, read):
        columns["signal"] = chat.signal
    if chat and (read.added or read.updated) and reading.history_until is None and not is_new_source:
        columns |= {"changed": reading.now, "changed_after": archive.meta.last_sync}
    _update_chat(archive, chat, number, columns)
    if read.has_changed:
        if before and (saved := chats.by_number(archive, number)):
            superseding.reconsider(archive, saved, before, SourceChange(read.entered, read.left, tail))
        if chat and tail and counted:
            chat_counts.recount_tail(archive, chat, tail.position, counted)
        else:
            chat_counts.recount(archive, number)
        attribution.attribute(copy.about.chat_id)
    if not chat or chat.signal != copy.signal or not copy.signal_may_lag:
        archive.run("UPDATE chats SET signal_turn = prompts WHERE number = ? AND signal_turn != prompts", number)
    is_unsettled = chat is not None and (chat.holes != columns["holes"] or chat.signal == "working" != copy.signal)
    return Saved(stats, stats.verdict(copy), read.added, read.updated, is_unsettled and bool(columns["gaps"]))


def _keeps_borrowed_signal(archive: Archive, chat: ChatRow, copy: ChatCopy, read: Reconciler) -> bool:
    """Whether a poorer copy has said how the last turn ended, and the source has not begun another since."""
    if read.left or copy.signal == "working" or chat.signal == "working":
        return False
    records_no_signal = {chat.rank, copy.rank} == {Rank.MODEL_MESSAGES} and not (copy.signal or copy.signal_may_lag)
    if not (records_no_signal or (read.borrowed_positions and borrowing.has_borrowed_last_turn(archive, chat.number))):
        return False
    return not any(row.kind in ("prompt", "notice") for row in messages.load(archive, read.entered, with_output=False))


def _update_chat(archive: Archive, chat: ChatRow | None, number: int, columns: dict[str, object]) -> None:
    if not chat:
        archive.run("INSERT INTO chats (number, chat_id) VALUES (?, ?)", number, columns["chat_id"])
    if changes := {name: value for name, value in columns.items() if not chat or getattr(chat, name) != value}:
        archive.update("chats", "number", number, **changes)


def _columns(store: str, chat: ChatRow | None, copy: ChatCopy, mask: Mask) -> dict[str, object]:
    def label(text: str | None) -> str | None:
        return text and one_line(mask(text), MAX_NAME)

    return {
        "chat_id": copy.about.chat_id,
        "store": store,
        "rank": copy.rank,
        "layout": copy.layout,
        "subtitle": label(copy.subtitle),
        "created": copy.created,
        "updated": copy.updated,
        "signal": copy.signal,
        "run_started": copy.run_started or (chat and chat.run_started),
        "heartbeat": copy.heartbeat,
        "needs_user": copy.needs_user,
        "plan_is_pending": copy.plan_is_pending,
        "model": label(copy.model) or (chat and chat.model),
        "branch": label(copy.branch) or (chat and chat.branch),
        "mode": label(copy.mode) or (chat and chat.mode),
        "context_percent": copy.context_percent,
        "todos": encode_todos(copy.todos, mask),
        "deleted": False,
    }


def _gap_columns(before_tail: ChatRow | None, copy: ChatCopy, stats: ReadStats, read: Reconciler) -> dict[str, object]:
    """How many records are lacking, and where. A read of the tail alone adds to what the chat had."""
    gaps, oversized, holes = (before_tail.gaps, before_tail.oversized, before_tail.holes) if before_tail else (0, 0, "")
    is_doubtful = copy.damaged or not copy.order_is_whole
    return {
        "gaps": gaps + stats.gaps or int(is_doubtful),
        "oversized": oversized + stats.oversized,
        "holes": None if is_doubtful else json.dumps(json.loads(holes or "{}") | read.holes),
    }
