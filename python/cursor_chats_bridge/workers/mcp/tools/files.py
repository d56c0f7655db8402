"""Tools about what the agents did to files."""

from typing import Annotated

from ....queries import file_history, scope
from ....text import paths
from ....text.strings import cut_middle
from ..call import Call, Tool, renderer
from ..paging import Item
from .arguments import Project, Since


def get_file_history(
    call: Call,
    path: Annotated[str, "A file or folder, relative or absolute."] = "",
    workspace: Project = "",
    since: Since = "",
    limit: Annotated[int, range(1, 201)] = 20,
) -> Item:
    """Shows which Cursor chats edited a file: when, the prompt that led to each edit, and the diff."""
    where = call.workspace(workspace.strip() or (scope.EVERYWHERE if paths.is_absolute(paths.key(path)) else ""))
    edits = file_history.history(call.context, path=[path], workspace=where, since=since)
    edit = renderer(edits, "workspace_id", "workspace_path")

    def render(key: int) -> Item | None:
        item = edit(key)
        return item and item | {"prompt": cut_middle(item.get("prompt", ""), 500)}

    return call.listing("edits", edits.keys, render, limit, backward=True)


TOOLS: list[Tool] = [get_file_history]
