"""Tools that list workspaces and chats, and read a chat."""

from typing import Annotated

from ....errors import BridgeError
from ....queries.history import chats, messages, workspaces
from ....queries.history.messages import ChatPage
from .. import paging
from ..call import IN_CHAT, Call, Tool, plain, renderer
from ..paging import Item
from .arguments import ChatId, Project, Since, TextOnly, listed


def get_active_chat(
    call: Call, workspace: Project = "", max_messages: Annotated[int, range(1, 201)] = 30, text_only: TextOnly = True
) -> Item:
    """Reads the newest messages of the chat most recently active in Cursor."""
    chat_id = call.pin("chat", messages.active_chat_id(call.context, workspace=call.workspace(workspace)))
    if not chat_id:
        return call.reply({"messages": []})
    return _page(call, messages.conversation(call.context, chat_id=chat_id, text_only=text_only), max_messages)


def get_chat(
    call: Call,
    composer_id: ChatId = "",
    max_messages: Annotated[int, range(1, 501)] = 50,
    text_only: TextOnly = True,
    around: Annotated[str, "A message_id to read around."] = "",
    include_rewound: bool = False,
) -> Item:
    """Reads one Cursor chat, from its newest messages back."""
    if not composer_id.strip():
        raise BridgeError("MissingChat", "Give composer_id. Take one from list_chats or search_chats.")
    conversation = messages.conversation(
        call.context, chat_id=composer_id, text_only=text_only, around=around, include_rewound=include_rewound
    )
    return _page(call, conversation, max_messages)


def _page(call: Call, conversation: ChatPage, limit: int) -> Item:
    """A page of the newest messages, or of those around the hit."""
    described = plain(conversation.chat, "workspace_id", "workspace_name", "subtitle", "created")
    header = {name: paging.clip(value, 600) if isinstance(value, str) else value for name, value in described.items()}
    keys, render = conversation.messages.keys, renderer(conversation.messages, *IN_CHAT)
    if conversation.hit is None or call.resumed:
        return call.listing("messages", keys, render, limit, backward=True, header=header)

    # Starts as far before the hit as leaves room for the hit and for as much after it.
    start = at = keys.index(conversation.hit)
    room = (paging.ITEMS_BUDGET - paging.size(header) - paging.size(render(conversation.hit)) - 1500) // 2
    while start and at - start < (limit - 1) // 2 and (room := room - paging.size(render(keys[start - 1]))) > 0:
        start -= 1
    if start:
        header = {"earlier_page": call.token(keys[start - 1], 0, backward=True), **header}
    call.resumed = {"key": keys[start], "backward": False}
    return call.listing("messages", keys, render, limit, header=header)


def list_chats(
    call: Call,
    workspace: Project = "",
    limit: Annotated[int, range(1, 201)] = 20,
    since: Since = "",
    include_subagents: bool = False,
    branch: str = "",
) -> Item:
    """Lists Cursor chats, the most recently active first."""
    where = call.workspace(workspace)
    recent = chats.chats(
        call.context, workspace=where, since=since, include_subagent=include_subagents, branch=listed(branch)
    )
    # A chat that became active meanwhile has moved to the top, past the pages already read.
    newest = [chat.last_activity.timestamp() for chat in recent.load(recent.keys[:1])]
    if newest > call.pin("newest_times", newest):
        call.context.warn("ListChanged", "Some chats have been active since the first page, and are now at its top.")
    return call.listing("chats", recent.keys, renderer(recent, "workspace_id", "workspace_name", "source"), limit)


def list_workspaces(call: Call) -> Item:
    """Lists the projects that have Cursor chats."""
    by_id = {workspace.workspace_id: workspace for workspace in workspaces.workspaces(call.context)}
    return call.listing("workspaces", list(by_id), lambda key: plain(by_id[key]), len(by_id))


TOOLS: list[Tool] = [get_active_chat, get_chat, list_chats, list_workspaces]
