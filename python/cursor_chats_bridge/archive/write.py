"""Saving one copy of a chat. The caller holds the writer's lock and a transaction."""

from __future__ import annotations

from dataclasses import dataclass

from ..model import ChatCopy, Mention, Rank
from ..text.strings import one_line
from . import chats, erase, messages, source_priority
from .connection import Archive, Row
from .places import MAX_NAME, Places
from .read_stats import ReadStats
from .reconcile import Occasion, Reconciler
from .source_priority import Richness


@dataclass(frozen=True)
class Saved:
    tally: ReadStats
    verdict: str
    added: int = 0
    updated: int = 0


def save(archive: Archive, places: Places, store: str, copy: ChatCopy, occasion: Occasion) -> Saved | None:
    """None if the chat belongs to an excluded workspace."""
    chat_id = copy.about.chat_id
    if places.remember(store, copy.rank, copy.about):
        return None
    for child in copy.children:
        if child != chat_id:
            places.remember("its parent", Rank.JOURNAL, Mention(child, parent_id=chat_id, is_subagent=True))
    copy = erase.without_erased(archive, store, copy)
    chat = chats.find(archive, chat_id)
    new_supplier = chat is not None and (chat["store"], chat["rank"]) != (store, copy.rank)
    if chat and new_supplier:
        tally = ReadStats.of(copy.records({}, True))
        if not _takes_over(chat, copy, tally):
            return Saved(tally, tally.verdict(copy))

    number, tally = chats.number_of(chat_id), ReadStats()
    reconciler = Reconciler(archive, number, copy, occasion, new_supplier)
    known = reconciler.known
    reconciler.apply(tally.watch(copy.records(known, occasion.thorough), known))
    if reconciler.left and reconciler.entered and (new_supplier or occasion.reread):
        source_priority.hand_over(archive, reconciler.left, reconciler.entered)
    has_changed = bool(reconciler.added or reconciler.moved or reconciler.left)
    if chat or has_changed:
        archive.run("INSERT OR IGNORE INTO chats (number, chat_id) VALUES (?, ?)", number, chat_id)
        columns = _columns(store, copy, tally, occasion)
        if chat and (reconciler.added or reconciler.updated) and occasion.history_until is None and not new_supplier:
            columns["changed"] = occasion.now
        if not chat or any(chat[name] != value for name, value in columns.items()):
            archive.update("chats", "number", number, **columns)
    if has_changed:
        chats.recount(archive, number)
        places.settle(chat_id)
    if not chat or chat["signal"] != copy.signal or not copy.signal_may_lag:
        archive.run("UPDATE chats SET signal_turn = prompts WHERE number = ?", number)
    return Saved(tally, tally.verdict(copy), reconciler.added, reconciler.updated)


def _takes_over(chat: Row, copy: ChatCopy, tally: ReadStats) -> bool:
    if not tally.understood:
        return False
    # A transcript outlives Delete, and does not bring the chat back. A chat that moved to another profile lives on.
    if chat["deleted"] and copy.rank >= chat["rank"]:
        return True
    holder = Richness(chat["rank"], chat["prompts"], chat["prose"], chat["gaps"], chat["last_time"])
    last_time = tally.last_time or copy.updated or 0
    return source_priority.is_richer(Richness(copy.rank, tally.prompts, tally.prose, tally.gaps, last_time), holder)


def _columns(store: str, copy: ChatCopy, tally: ReadStats, occasion: Occasion) -> dict[str, object]:
    return {
        "chat_id": copy.about.chat_id,
        "store": store,
        "rank": copy.rank,
        "layout": copy.layout,
        "subtitle": one_line(occasion.mask(copy.subtitle), MAX_NAME),
        "created": copy.created,
        "updated": copy.updated,
        "signal": copy.signal,
        "todos": messages.encode_todos(copy.todos, occasion.mask),
        "gaps": tally.gaps or int(copy.damaged or not copy.order_is_whole),
        "deleted": False,
    }
