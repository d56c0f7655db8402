"""Which chat an id, the beginning of an id, or a title means. A position in a list never names one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...archive import chats, sync_state, tombstones
from ...archive.chats import ChatFilter, ChatRow
from ...errors import BridgeError
from ...text.strings import fold, one_line
from ..context import QueryContext

# The views show this much of an id. Less of one can also be a word, such as db, e2e or 404.
_SHOWN_ID_LENGTH = 8


def find_chat(context: QueryContext, wanted: str, *, for_erasing: bool = False) -> ChatRow:
    """The one chat that is meant. For erasing, excluded chats count and titles do not."""
    wanted = wanted.strip()
    shown, candidates = one_line(wanted, 80), with_id(context, wanted, ChatFilter(with_excluded=for_erasing))
    others = _titles_passed_over(context, wanted, candidates) if candidates and not for_erasing else []
    also = f" It also fits {_titles(others)}." if others else ""
    if len(candidates) > 1:
        examples = ", ".join(one_line(chat.chat_id, 50) for chat in candidates[:5])
        message = f"'{shown}' begins {len(candidates)} chat ids ({examples}).{also} Give more of it."
        raise BridgeError("AmbiguousChat", message)
    if also:
        context.warn("TakenForId", f"'{shown}' was taken for the start of an id.{also}")
    # The id of a chat that is hidden must not find another chat whose title quotes it.
    why_absent = None if candidates else _why_absent(context, wanted)
    candidates = candidates or ([] if for_erasing or why_absent else _with_title(context, wanted))
    if len(candidates) > 1:
        raise BridgeError("AmbiguousChat", f"'{shown}' fits {_titles(candidates)}. Give more of it, or an id.")
    if candidates:
        return candidates[0]
    if not why_absent and re.fullmatch(r"[\d.]+(E\+\d+)?", wanted):
        why_absent = "in a list, PowerShell reads some ids as numbers. Put them in quotes."
    message = f"No chat with the id {'' if for_erasing else 'or title '}'{shown}': "
    advice = "take an id from Get-CursorChat, list_chats or a search."
    raise BridgeError("ChatNotFound", message + (why_absent or advice), "ObjectNotFound")


def find_chats(context: QueryContext, wanted: Iterable[str], *, for_erasing: bool = False) -> list[ChatRow]:
    """Each chat once, in the order given. One that is not found is an error beside the answer."""
    by_number = {}
    for name in dict.fromkeys(wanted):
        try:
            chat = find_chat(context, name, for_erasing=for_erasing)
            by_number[chat.number] = chat
        except BridgeError as error:
            context.errors.append(error)
    return list(by_number.values())


def refresh_and_find(context: QueryContext, wanted: list[str]) -> list[ChatRow]:
    """The same as find_chats, after a sync that compares these chats whether or not they show a change."""
    context.refresh(focus=focus_on(context, wanted))
    return find_chats(context, wanted)


def focus_on(context: QueryContext, wanted: list[str]) -> list[str]:
    """The ids that a few names mean before a sync."""
    return [
        candidates[0].chat_id
        for name in wanted[:10]
        if len(candidates := with_id(context, name.strip(), ChatFilter())) == 1
    ]


def with_id(context: QueryContext, wanted: str, chosen: ChatFilter) -> list[ChatRow]:
    """The chat with this id, or else those whose ids begin with it."""
    exact = chats.by_id(context.archive, wanted)
    if exact and (chosen.with_excluded or not exact.excluded):
        return [exact]
    candidates = chats.with_id_prefix(context.archive, chosen, wanted) if wanted else []
    return [chat for chat in candidates if chat.chat_id.lower() == wanted.lower()] or candidates


def _with_title(context: QueryContext, wanted: str) -> list[ChatRow]:
    part = _comparable(wanted)
    for with_subagents in (False, True) if part else ():
        names = chats.names(context.archive, ChatFilter(with_subagents=with_subagents))
        fitting = {chat_id: folded for chat_id, name in names.items() if part in (folded := _comparable(name))}
        if ids := [chat_id for chat_id, folded in fitting.items() if folded == part] or list(fitting):
            return [chat for chat_id in ids if (chat := chats.by_id(context.archive, chat_id))]
    return []


def _titles_passed_over(context: QueryContext, wanted: str, candidates: list[ChatRow]) -> list[ChatRow]:
    """The other chats that a short word would have named by title, had it not begun the ids of those found."""
    if len(wanted) >= _SHOWN_ID_LENGTH or candidates[0].chat_id == wanted:
        return []
    numbers = {chat.number for chat in candidates}
    return [chat for chat in _with_title(context, wanted) if chat.number not in numbers]


def _comparable(title: str) -> str:
    return " ".join(fold(title).split())


def _titles(candidates: list[ChatRow]) -> str:
    examples = "; ".join(f"{chat.chat_id[:_SHOWN_ID_LENGTH]} {one_line(chat.name, 50)}" for chat in candidates[:5])
    return (
        f"the titles of {len(candidates)} chats ({examples})" if len(candidates) > 1 else f"a chat's title ({examples})"
    )


def _why_absent(context: QueryContext, chat_id: str) -> str | None:
    """Why a chat whose id is known cannot be shown. None for an id that is not known."""
    if tombstones.exists(context.archive, chat_id):
        return "it was erased with Clear-CursorJournal."
    stored = chats.by_id(context.archive, chat_id)
    copy = next(iter(sync_state.copies_of(context.archive, chat_id)), None)
    if (stored and stored.excluded) or (copy and copy.stamp and copy.verdict == "excluded"):
        return "its workspace is excluded."
    if not copy:
        return None
    if not copy.stamp:
        return "it is not imported yet. Ask again shortly."
    if copy.verdict == "draft":
        return "it is a draft with no messages."
    return "Cursor lists it, but none of its messages could be read. Run Test-CursorSchema."
