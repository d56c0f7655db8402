"""The MCP tools, each a thin call of a query. A docstring is the description that the model reads."""

from ..call import Tool
from . import agents, chats, files, journal, review, risks, search

TOOLS: list[Tool] = [
    *agents.TOOLS,
    *review.TOOLS,
    *files.TOOLS,
    *risks.TOOLS,
    *journal.TOOLS,
    *search.TOOLS,
    *chats.TOOLS,
]
