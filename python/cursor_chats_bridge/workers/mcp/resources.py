"""The project's recent chats as MCP resources, which Claude Code's @ menu finds by title."""

from __future__ import annotations

from urllib.parse import quote

from ...queries.context import QueryContext
from ...queries.history import chats
from ...text.strings import one_line, printable
from . import paging
from .call import Call
from .paging import Item
from .tools.chats import get_chat

URI = "cursor://chat/{chat_id}"
MIME_TYPE = "application/json"
_LISTED = 30


def recent_chats(context: QueryContext) -> list[Item]:
    """The resources, the most recently active first. Claude Code reads only those that are listed."""
    recent = chats.chats(context, workspace=Call(context, "", {}).workspace(""), last=_LISTED)
    listed: list[Item] = []
    for chat in recent:
        title = printable(one_line(chat.chat_name or chat.chat_id, 100))
        uri = URI.format(chat_id=quote(chat.chat_id, safe=""))
        listed.append({"uri": uri, "name": title, "description": f"Cursor chat: {title}", "mimeType": MIME_TYPE})
    while paging.size(listed) > paging.ITEMS_BUDGET:
        listed.pop()
    return listed


def read_chat(context: QueryContext, chat_id: str) -> Item:
    """The first page of ``get_chat``, whose ``next_page`` leads on from there."""
    return get_chat(Call(context, get_chat.__name__, {"composer_id": chat_id}), chat_id)
