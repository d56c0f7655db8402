"""Tools about what the agents did to files."""

from typing import Annotated

from ....queries.files import changes, file_history, file_lookup, file_versions, snapshots
from ....queries.lookup import scope
from ....text import paths, when
from ....text.strings import cut_middle
from ..call import Call, Tool, renderer
from ..paging import Item
from .arguments import ChatId, Project, Since, listed

_FILES_A_PAGE = 100


def get_file_history(
    call: Call,
    path: Annotated[str, "A file or folder, relative or absolute."] = "",
    workspace: Project = "",
    since: Since = "",
    limit: Annotated[int, range(1, 201)] = 20,
    line: Annotated[int, "Only the edit that wrote this line."] = 0,
    commit: Annotated[str, "Only the edits in this git commit."] = "",
) -> Item:
    """Shows which Cursor chats edited a file, a line or a commit: when, the prompt that led to each edit, the diff."""
    edits = file_history.history(
        call.context,
        path=listed(path),
        workspace=_workspace_of(call, path, workspace),
        since=since,
        line=line or None,
        commit=commit.strip() or None,
    )
    edit = renderer(edits, "workspace_id", "workspace_path")

    def render(key: int) -> Item | None:
        item = edit(key)
        if item and "parent_prompt" in item:
            item["parent_prompt"] = cut_middle(item["parent_prompt"], 500)
        return item and item | {"prompt": cut_middle(item.get("prompt", ""), 500)}

    return call.listing("edits", edits.keys, render, limit, backward=True)


def get_changes(
    call: Call,
    workspace: Project = "",
    composer_id: ChatId = "",
    turn: Annotated[str | int, 'A number from 1, or "all".'] = "",
    since: Since = "",
    path: Annotated[str, "Only this file or folder."] = "",
) -> Item:
    """Reviews Cursor's work: one net diff a file, and whether the disk still matches. By default, of the latest turn
    that changed files."""
    where = None if composer_id.strip() else _workspace_of(call, path, workspace)
    diffs = changes.changes(
        call.context, workspace=where, chat_id=listed(composer_id), turn=turn, since=since, path=listed(path)
    )
    file = renderer(diffs, "workspace_id", "message_id")

    def render(key: int) -> Item | None:
        item = file(key)
        # Claude's own folder goes without saying. Any other, such as another worktree, is named.
        if item and paths.key(item.get("workspace_path", "")) == paths.key(call.context.folder or "/"):
            del item["workspace_path"]
        return item and {"can_apply": False} | item

    return call.listing("files", diffs.keys, render, _FILES_A_PAGE)


def get_file_version(
    call: Call,
    path: Annotated[str, "A file, relative or absolute. It may be gone."] = "",
    before: Annotated[str, "A time: 09:00, 2h, now, a date or ISO 8601."] = "",
    workspace: Project = "",
) -> Item:
    """Gives the whole text of a file as it was before Cursor's latest turn on it, or before a time. Use it when a file
    was overwritten or deleted. It writes nothing, and masks secrets."""
    context, (wanted,) = call.context, file_lookup.tidy([path])
    version = file_versions.find(context, wanted, before.strip() or None, _workspace_of(call, wanted, workspace))
    text = snapshots.masked(context, version.text, version.path, *version.other_paths, chats=[version.row.chat])
    for note in version.notes_on_copy:
        context.warn("Version", note)
    if text != version.text:
        advice = "Do not write it to the file. The user gets the exact text with Restore-CursorFile."
        context.warn("Masked", f"Secrets are masked, so this text is not for applying. {advice}")
    item = {
        "path": version.path,
        "composer_id": context.chat(version.row.chat).chat_id,
        "source": version.source,
        "time": when.local(version.row.time).isoformat(timespec="seconds"),
        "is_whole": version.is_whole,
        "is_masked": text != version.text,
        "text": text,
    }
    return call.listing(None, [f"{version.row.id} {version.source}"], lambda key: item, 1)


def _workspace_of(call: Call, path: str, workspace: str) -> list[str] | None:
    """An absolute path is looked for everywhere, and a relative one in Claude's project."""
    return call.workspace(workspace.strip() or (scope.EVERYWHERE if paths.is_absolute(paths.key(path)) else ""))


TOOLS: list[Tool] = [get_file_history, get_changes, get_file_version]
