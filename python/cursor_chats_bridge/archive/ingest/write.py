"""Saving one copy of a chat. The caller holds the writer's lock and a transaction."""

from __future__ import annotations

from dataclasses import dataclass

from ...model import ChatCopy, Mention, Rank
from ...text.strings import one_line
from .. import chat_counts, chats, messages, sync_state, tombstones
from ..chats import ChatRow
from ..connection import Archive
from ..content import Mask, encode_todos
from ..messages import MessageRow
from ..read_stats import ReadStats
from . import opening_prompt, poorer_copy, source_priority
from .attribution import MAX_NAME, Attribution
from .reconcile import ReadContext, Reconciler

# Cursor rewrites messages near the end of a chat. Of a long one, a quick sync compares only so many.
TAIL_MESSAGES = 100
_OPEN_CALL_REACH = 1000


@dataclass(frozen=True)
class Saved:
    stats: ReadStats
    verdict: str
    added: int = 0
    updated: int = 0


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
    found = messages.where(archive, f"chat = ?1 AND record = ({record})", chat.number, position, with_output=False)
    return min(found, key=lambda message: message.position, default=None)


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
    chat = chats.by_number(archive, number)
    if chat and (chat.store, chat.rank) != (store, copy.rank):
        stats, appended = ReadStats.of(copy.records({}, True)), poorer_copy.append_rest(archive, chat, copy, reading)
        if _is_import_of(chat, copy):
            takes_over = source_priority.continues_import(archive, chat, copy, stats)
        elif appended is not None or source_priority.is_held_by_run(chat, copy.rank, reading.now):
            takes_over = False
        else:
            takes_over = source_priority.takes_over(chat, copy.rank, copy.updated, stats)
        if not takes_over:
            added = (appended or 0) + (not chat.is_subagent and opening_prompt.borrow(archive, number, copy, reading))
            poorer_copy.borrow_signal(archive, chat, copy, reading)
            if added:
                chat_counts.recount(archive, number)
                attribution.attribute(chat_id)
            return Saved(stats, stats.verdict(copy), added)
    return _save_source(archive, attribution, store, chat, copy, reading)


def _is_import_of(chat: ChatRow | None, copy: ChatCopy) -> bool:
    """Whether the chat came from another archive, which had it from this kind of store."""
    return chat is not None and (chat.store, chat.rank) == (chats.IMPORTED, copy.rank)


def _save_source(
    archive: Archive, attribution: Attribution, store: str, chat: ChatRow | None, copy: ChatCopy, reading: ReadContext
) -> Saved:
    number, stats, tail = chats.number_of(copy.about.chat_id), ReadStats(), reading.tail_start
    is_new_source = chat is not None and (chat.store, chat.rank) != (store, copy.rank)
    counted = chat_counts.count(archive, number, tail.position) if tail else None
    reconciler = Reconciler(archive, number, copy, reading, is_new_source)
    known = reconciler.known
    reconciler.apply(stats.watch(copy.records(known, reading.thorough), known))
    has_same_ids = _is_import_of(chat, copy) and copy.rank > Rank.MODEL_MESSAGES
    # A deleted chat that comes back may meanwhile have been added to from a poorer copy.
    replaces_a_copy = is_new_source or (chat is not None and chat.deleted)
    if reconciler.left and reconciler.entered and (replaces_a_copy or reading.reread) and not has_same_ids:
        # What a mended reader no longer finds in a copy that has not changed was never there.
        may_be_real = replaces_a_copy or reading.history_until is None
        source_priority.hand_over(archive, reconciler.left, reconciler.entered, keeps_lacking=may_be_real)
        if is_new_source:
            opening_prompt.keep(archive, number, reconciler.left)
    has_changed = bool(reconciler.added or reconciler.moved or reconciler.left)
    if chat or has_changed:
        columns = _columns(store, chat, copy, attribution.mask) | _gap_columns(chat if tail else None, copy, stats)
        if chat and not copy.signal:
            columns["signal"] = poorer_copy.kept_signal(archive, chat, copy, reconciler)
        if chat and (reconciler.added or reconciler.updated) and reading.history_until is None and not is_new_source:
            columns |= {"changed": reading.now, "changed_after": archive.meta.last_sync}
        if not chat:
            archive.run("INSERT INTO chats (number, chat_id) VALUES (?, ?)", number, copy.about.chat_id)
        if changes := {name: value for name, value in columns.items() if not chat or getattr(chat, name) != value}:
            archive.update("chats", "number", number, **changes)
    if has_changed:
        if chat and tail and counted:
            chat_counts.recount_tail(archive, chat, tail.position, counted)
        else:
            opening_prompt.give_back(archive, number)
            chat_counts.recount(archive, number)
        attribution.attribute(copy.about.chat_id)
    if chat and chat.signal == "working" != copy.signal and (chat.gaps or not chat.prose):
        # A poorer copy that was turned down during the run may hold what this one lacks.
        sync_state.compare_chat_again(archive, chat.chat_id)
    if not chat or chat.signal != copy.signal or not copy.signal_may_lag:
        archive.run("UPDATE chats SET signal_turn = prompts WHERE number = ? AND signal_turn != prompts", number)
    return Saved(stats, stats.verdict(copy), reconciler.added, reconciler.updated)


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


def _gap_columns(before_tail: ChatRow | None, copy: ChatCopy, stats: ReadStats) -> dict[str, object]:
    """The counts of gaps. A read of the tail alone adds to what the chat had."""
    gaps, oversized = (before_tail.gaps, before_tail.oversized) if before_tail else (0, 0)
    is_doubtful = copy.damaged or not copy.order_is_whole
    return {"gaps": gaps + stats.gaps or int(is_doubtful), "oversized": oversized + stats.oversized}
