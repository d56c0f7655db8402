"""The tool that reviews Cursor's work."""

from collections.abc import Callable
from typing import Annotated, Any

from ....queries.review import review, work
from ....queries.review.review import Review
from ....text.strings import cut_middle
from .. import paging
from ..call import Call, Tool, plain, renderer
from ..paging import Item
from .arguments import ChatId, Project, Since, listed

# The rest of a reply is for its notes.
_ROOM = paging.MAX_REPLY - 3200
# The items of each list and the characters of each text. The first with which the review fits is used.
_LIMITS = ((200, 4000), (60, 2000), (40, 1000), (25, 600), (15, 400), (10, 250), (5, 150), (2, 80), (1, 40))
_ID_LENGTH = 8
_FILES_A_PAGE = 100


def get_review(
    call: Call,
    workspace: Project = "",
    range: Annotated[str, "Git commits, as main.. or a..b."] = "",
    composer_id: ChatId = "",
    since: Since = "",
    diffs: bool = False,
) -> Item:
    """Reviews a chat, period or git range (default: this branch): alerts, claims and rules against the record, checks,
    requests, commits, files. Or its diffs."""
    where = None if composer_id.strip() else call.workspace(workspace) or ["*"]
    covered = review.find_work(call.context, where, range, listed(composer_id), since or None)
    if not covered:
        return call.reply({})
    if diffs:
        files = work.diffs(call.context, covered.chats)
        return call.listing("files", files.keys, renderer(files, "workspace_id", "message_id"), _FILES_A_PAGE)
    whole = review.build(call.context, covered)
    shortened = (_shortened(whole, *limits) for limits in _LIMITS)
    return call.reply(next((item for item in shortened if paging.size(item) <= _ROOM), _shortened(whole, 0, 40)))


def _shortened(whole: Review, items: int, characters: int) -> Item:
    """The review with so many items in each list. Each is ordered by importance, but for requests and commits."""
    review, left_out = plain(whole, "chat_id", "left_out"), whole.left_out[:items]
    compact: dict[str, Callable[[Any], Any]] = {"chats": _chat, "requests": lambda text: cut_middle(text, characters)}
    for name, value in review.items():
        if isinstance(value, list):
            # The alerts matter most, and a file takes least room.
            limit = items * 3 if name in ("alerts", "files") else items
            kept = (
                value[:1] + value[1:][1 - limit :] if name in ("requests", "commits") and limit > 1 else value[:limit]
            )
            review[name] = list(map(compact.get(name, _with_short_ids), kept))
            left_out += [f"{len(value) - len(kept)} of {len(value)} {name}"] if len(kept) < len(value) else []
        elif name in ("plan", "latest_reply"):
            review[name] = cut_middle(value, characters)
    return review | ({"left_out": left_out} if left_out else {})


def _chat(chat: Item) -> Item:
    return {
        "composer_id": chat["composer_id"],
        "composer_name": chat.get("composer_name"),
        "state": chat["agent_state"],
    }


def _with_short_ids(item: Any) -> Any:
    """An item that names chats and commits by the start of their ids, which is enough for any tool."""
    if not isinstance(item, dict):
        return item
    short = {name: item[name][:_ID_LENGTH] for name in ("composer_id", "hash") if name in item}
    return item | short | ({"chat_ids": [id_[:_ID_LENGTH] for id_ in item["chat_ids"]]} if "chat_ids" in item else {})


TOOLS: list[Tool] = [get_review]
