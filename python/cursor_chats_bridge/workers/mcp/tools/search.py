"""The tool that searches."""

from typing import Annotated

from ....queries import search
from ..call import Call, Tool, renderer
from ..paging import Item
from .arguments import Project, Since


def search_chats(
    call: Call,
    query: Annotated[str, "One phrase, matched as a substring. Case and accents are ignored."] = "",
    workspace: Project = "",
    limit: Annotated[int, range(1, 101)] = 20,
    since: Since = "",
) -> Item:
    """Searches all Cursor chats, deleted ones too. Titles, prompts and replies rank above tool output."""
    hits = search.search(call.context, query=query, workspace=call.workspace(workspace), since=since)
    return call.listing("matches", hits.keys, renderer(hits, "workspace_id"), limit)


TOOLS: list[Tool] = [search_chats]
