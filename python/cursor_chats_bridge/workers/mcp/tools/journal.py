"""Tools about what happened in a period."""

from typing import Annotated

from ....model import ROLE_OF_KIND
from ....queries import journal, scope, summary
from ....queries.results import Message
from .. import paging
from ..call import Call, Tool, plain, renderer
from ..paging import Item
from .arguments import Project, TextOnly, Until, words


def get_journal_summary(
    call: Call,
    window_minutes: Annotated[int, range(1, 10081)] = 60,
    workspace: Project = "",
    include_recent_messages: Annotated[int, range(51)] = 5,
    since: Annotated[str, "Instead of window_minutes: 09:00, today, 3d or a date."] = "",
    until: Until = "",
) -> Item:
    """Recaps a period in Cursor: for each chat, what was asked, the files changed and the commands run."""
    recap = summary.recap(
        call.context,
        since=since.strip() or f"{window_minutes}m",
        until=until.strip(),
        workspace=call.workspace(workspace),
        recent_messages=0 if call.resumed else include_recent_messages,
    )
    found = {chat.chat_id: chat for chat in recap.chats[::-1]}
    header: Item = {"since": recap.since and recap.since.isoformat(timespec="seconds")}
    header["prompt_count"] = sum(chat.prompt_count for chat in recap.chats)
    header["reply_count"] = sum(chat.reply_count for chat in recap.chats)
    if include_recent_messages and not call.resumed:
        header["recent_messages"] = _previews(call, recap.recent_messages)
    return call.listing("chats", list(found), lambda key: plain(found[key], "workspace_id"), len(found), header=header)


def _previews(call: Call, recent: list[Message]) -> list[Item]:
    room = min(9000 // max(len(recent), 1) - 130, 400)
    if any(paging.size(message.text) > room for message in recent):
        call.context.warn(
            "Previews", "Texts in recent_messages that end in ... are previews; get_journal has them whole."
        )
    return [
        {
            "composer_id": paging.clip(message.chat_id, 40),
            "role": message.role,
            "time": message.time.isoformat(timespec="seconds"),
            "text": paging.clip(message.text, room),
        }
        for message in recent
    ]


def get_journal(
    call: Call,
    since: Annotated[str, "Exclusive. 09:00, 2h, today, a date or ISO 8601."] = "",
    workspace: Annotated[str, "Name, path or id. Empty: all."] = "",
    limit: Annotated[int, range(1, 2001)] = 200,
    text_only: TextOnly = True,
    after: Annotated[str, "An earlier reply's after_token: gives only what is new or changed since."] = "",
    until: Until = "",
    kind: Annotated[str, "Instead of text_only: prompt, reply, thinking, tool or notice; several with commas."] = "",
) -> Item:
    """Gives the newest messages across Cursor chats, in order of time. Use it to follow along."""
    seen = paging.from_token(after, "after") if after else None
    news = journal.news(
        call.context,
        since=since.strip(),
        until=until.strip(),
        workspace=call.workspace(workspace.strip() or scope.EVERYWHERE),
        kind=words(kind) or (None if text_only else list(ROLE_OF_KIND)),
        after=(seen["revision"], seen["id"]) if seen else None,
        up_to=call.pinned_earlier("up_to"),
    )
    revision, last_id = call.pin("up_to", news.mark)
    entry = renderer(news.messages, "workspace_id")

    def render(key: int) -> Item | None:
        item = entry(key)
        return item | {"updated": True} if item and key in news.updated else item

    header = {"after_token": paging.to_token({"for": "after", "revision": revision, "id": last_id})}
    return call.listing("entries", news.messages.keys, render, limit, backward=True, header=header)


TOOLS: list[Tool] = [get_journal_summary, get_journal]
