"""The tool that searches."""

from typing import Annotated

from ....queries.search import ranked
from .. import paging
from ..call import Call, Tool, renderer
from ..paging import Item
from .arguments import Project, Since, Until


def search_chats(
    call: Call,
    query: Annotated[str, "Words with synonyms, a question, or error output."] = "",
    workspace: Project = "",
    limit: Annotated[int, range(1, 101)] = 20,
    since: Since = "",
    until: Until = "",
) -> Item:
    """Finds Cursor chats about a topic, or those that met an error, with its fix. matches are literal hits."""
    chats, hits = ranked.chats_and_matches(
        call.context,
        query=query,
        workspace=call.workspace(workspace),
        since=since,
        until=until,
        with_chats=not call.resumed,
    )
    header: Item = {}
    if chats:
        best = paging.page(chats.keys, renderer(chats, "workspace_id"), 0, limit, paging.ITEMS_BUDGET // 2)
        header = {"total_chats": len(chats.keys), "chats": best.items}
    return call.listing("matches", hits.keys, renderer(hits, "workspace_id"), limit, header=header)


TOOLS: list[Tool] = [search_chats]
