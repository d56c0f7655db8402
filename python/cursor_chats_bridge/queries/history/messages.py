"""Reading the messages of a chat."""

from __future__ import annotations

from dataclasses import dataclass

from ...archive import messages as stored
from ...archive import selection
from ...archive.chats import ChatRow
from ...archive.selection import SHOWN_STATES, Selection
from ...errors import BridgeError
from ...model import PROSE, ROLE_OF_KIND
from .. import results
from ..context import QueryContext
from ..lookup import chat_lookup
from ..results import Chat, Loadable, Message
from .chats import latest_chat


@dataclass(frozen=True)
class ChatPage:
    """A chat with its messages."""

    chat: Chat
    messages: Loadable[Message]
    # The key of the message that was asked for, if one was.
    hit: int | None


def kinds_for(role: list[str] | None, kind: list[str] | None) -> list[str]:
    """The kinds that a role and a kind leave: prompts and replies, unless a kind is named or the role has neither."""
    roles = [name.lower() for name in role or ()]
    kinds = [name.strip().lower() for name in kind] if kind else [*PROSE, *(["notice"] if "system" in roles else [])]
    if unknown := [name for name in kinds if name not in ROLE_OF_KIND]:
        raise BridgeError("BadKind", f"There is no kind '{unknown[0][:40]}'. Choose from: {', '.join(ROLE_OF_KIND)}.")
    return [name for name in kinds if not roles or ROLE_OF_KIND[name] in roles] or ["nothing"]


def messages(
    context: QueryContext,
    *,
    chat_id: list[str],
    role: list[str] | None = None,
    kind: list[str] | None = None,
    last: int | None = None,
    include_rewound: bool = False,
) -> Loadable[Message]:
    """The messages of these chats, in order."""
    rows, kinds = chat_lookup.refresh_and_find(context, chat_id), kinds_for(role, kind)
    ids = [
        key for chat in rows for key in message_ids(context, chat, kinds, include_rewound, last, not role and not kind)
    ]
    context.warn_if_incomplete(rows)
    if not ids:
        hint = None if include_rewound else "left out"
        context.explain_empty("messages", {"chat": chat_id, "role": role, "kind": kind or PROSE, "rewound ones": hint})
    return results.messages(context, ids)


def message_ids(
    context: QueryContext,
    chat: ChatRow,
    kinds: list[str],
    include_rewound: bool,
    last: int | None = None,
    with_briefs: bool = True,
) -> list[int]:
    """The ids of a chat's messages of these kinds, or of all kinds, in order."""
    states = SHOWN_STATES if include_rewound else ("current",)
    return selection.ids(
        context.archive, Selection([chat.number], kinds, states, with_briefs=with_briefs), "chat", last
    )


def conversation(
    context: QueryContext, *, chat_id: str, text_only: bool = True, around: str = "", include_rewound: bool = False
) -> ChatPage:
    """One chat. The message named by ``around`` is among its messages, whatever its kind or state."""
    context.refresh(focus=chat_lookup.focus_on(context, [chat_id]))
    chat = chat_lookup.find_chat(context, chat_id)
    hit = stored.find(context.archive, chat.number, around) if around else None
    if around and not hit:
        message = "That chat has no such message. Take a message_id from a search."
        raise BridgeError("MessageNotFound", message, "ObjectNotFound")
    kinds = [*PROSE, *([hit.kind] if hit else [])] if text_only else []
    ids = message_ids(context, chat, kinds, include_rewound or bool(hit and hit.state != "current"))
    context.warn_if_incomplete([chat])
    if not ids:
        context.explain_empty("messages (try text_only=false or include_rewound=true)", {"chat": chat.chat_id})
    return ChatPage(results.chat_of(context, chat), results.messages(context, ids), hit.id if hit else None)


def active_chat_id(context: QueryContext, *, workspace: list[str] | None = None) -> str | None:
    context.refresh()
    chat = latest_chat(context, workspace)
    return chat.chat_id if chat else None
