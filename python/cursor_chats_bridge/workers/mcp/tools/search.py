"""The tool that searches."""

from typing import Annotated

from ....queries.search import ranked
from .. import paging
from ..call import Call, Tool, renderer
from ..paging import Item
from .arguments import Project, Since, Until


def search_chats(
    call: Call,
    query: Annotated[str, 'Words or a question. Put synonyms into one query. "Quotes" keep a phrase together.'] = "",
    workspace: Project = "",
    limit: Annotated[int, range(1, 101)] = 20,
    since: Since = "",
    until: Until = "",
) -> Item:
    """Finds where something was discussed in Cursor, deleted chats included. chats: the best chats first, each with
    a passage and the message to open. matches: messages that hold the whole query literally."""
    found, hits = ranked.chats_and_matches(
        call.context,
        query=query,
        workspace=call.workspace(workspace),
        since=since,
        until=until,
        with_chats=not call.resumed,
    )
    header: Item = {}
    if found:
        best = paging.page(found.keys, renderer(found, "workspace_id"), 0, limit, paging.ITEMS_BUDGET // 2)
        header = {"total_chats": len(found.keys), "chats": best.items}
    return call.listing("matches", hits.keys, renderer(hits, "workspace_id"), limit, header=header)


TOOLS: list[Tool] = [search_chats]
