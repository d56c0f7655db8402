"""Tools about what happened in a period."""

from itertools import accumulate
from typing import Annotated

from ....model import ROLE_OF_KIND
from ....queries.history import journal
from ....queries.lookup import scope
from ....queries.recap import summary
from ....queries.recap.totals import Total
from ....queries.results import Message
from .. import paging
from ..call import Call, Tool, plain, renderer
from ..paging import Item
from .arguments import Project, Since, TextOnly, Until, words

# In characters. The header's includes the projects', and leaves room for 50 short previews.
_PROJECTS_BUDGET, _HEADER_BUDGET = 3000, 11_000
# What a compact entry leaves to the list of chats, and what it leaves out.
_OF_CHAT = ("composer_id", "composer_name", "workspace_path")
_DETAILS = ("message_id", "turn", "model", "input_tokens", "output_tokens", "time_is_estimated")
_SHORT_ID = 8


def get_journal_summary(
    call: Call,
    window_minutes: Annotated[int, range(1, 10081)] = 60,
    workspace: Project = "",
    include_recent_messages: Annotated[int, range(51)] = 5,
    since: Annotated[str, "Instead of window_minutes."] = "",
    until: Annotated[str, "Same as since: that whole day or week."] = "",
) -> Item:
    """Recaps a period in Cursor: totals, and each chat's requests, files, tests and commits."""
    recap = summary.recap(
        call.context,
        since=since.strip(),
        until=until.strip(),
        window_minutes=window_minutes,
        workspace=call.workspace(workspace),
        recent_messages=0 if call.resumed else include_recent_messages,
        with_totals=not call.resumed,
    )
    header: Item = {} if call.resumed else {"projects": _projects(call, recap.projects)}
    ends = {"since": recap.since, "until": recap.until}
    header |= {name: time.isoformat(timespec="seconds") for name, time in ends.items() if time}
    header["prompt_count"] = call.pin("prompts", sum(total.prompt_count for total in recap.projects))
    header["reply_count"] = call.pin("replies", sum(total.reply_count for total in recap.projects))
    if include_recent_messages and not call.resumed:
        header["recent_messages"] = _previews(call, recap.recent_messages, _HEADER_BUDGET - paging.size(header))
    chats = recap.chats
    return call.listing("chats", chats.keys, renderer(chats, "workspace_id"), len(chats.keys), header=header)


def _projects(call: Call, totals: list[Total]) -> list[Item]:
    """The busiest projects, as many as fit."""
    items = [plain(total, "workspace_id", "first_time", "last_time", "relative_prompts") for total in totals]
    fitting = sum(size <= _PROJECTS_BUDGET for size in accumulate(map(paging.size, items)))
    if fitting < len(items):
        text = f"projects has the {fitting} busiest of {len(items)}. Pass workspace for the totals of another."
        call.context.warn("MoreProjects", text)
    return items[:fitting]


def _previews(call: Call, recent: list[Message], budget: int) -> list[Item]:
    room = min(budget // max(len(recent), 1) - 130, 400)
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
    since: Since = "",
    workspace: Annotated[str, "Empty: all."] = "",
    limit: Annotated[int, range(1, 2001)] = 200,
    text_only: TextOnly = True,
    after: Annotated[str, "An after_token: only what is new since."] = "",
    until: Until = "",
    kind: Annotated[str, "prompt, reply, thinking, tool, notice."] = "",
    compact: Annotated[bool, "Far less metadata."] = False,
) -> Item:
    """Gives the newest messages across Cursor chats, in order of time."""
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

    short_ids: dict[str, str] = {}

    def render(key: int) -> Item | None:
        item = entry(key)
        item = _compact(item, short_ids) if item and compact else item
        return item | {"updated": True} if item and key in news.updated else item

    header = {"after_token": paging.to_token({"for": "after", "revision": revision, "id": last_id})}
    reply = call.listing("entries", news.messages.keys, render, limit, backward=True, header=header)
    # A chat's description travels with one of its entries, so that the page's budget counts it.
    described = (item for item in reply["entries"] if compact and "composer_id" in item)
    chats = {item["chat"]: {name: item.pop(name) for name in _OF_CHAT if name in item} for item in described}
    return {"chats": chats, **reply} if chats else reply


def _compact(entry: Item, short_ids: dict[str, str]) -> Item:
    """The entry with a short id for its chat and its time to the minute. Only a chat's first entry describes it."""
    chat_id = entry["composer_id"]
    dropped = (*_DETAILS, *_OF_CHAT) if chat_id in short_ids else _DETAILS
    start = chat_id[:_SHORT_ID]
    short_id = short_ids.setdefault(chat_id, chat_id if start in short_ids.values() else start)
    kept = {name: value for name, value in entry.items() if name not in dropped}
    return {"chat": short_id, **kept, "time": entry["time"][:16]}


TOOLS: list[Tool] = [get_journal_summary, get_journal]
