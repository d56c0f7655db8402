"""Cursor's prompt link for a text. The cmdlet opens it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...errors import BridgeError
from ...text import paths, prompt_link
from ..agents import handoff, prompt_files
from ..context import QueryContext
from ..lookup import chat_lookup, scope
from ..lookup.workspace_match import expand_path
from . import briefs
from .review import build, find_work

MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class SentPrompt:
    uri: str
    # The file that holds the text, if the link could not.
    path: str | None
    # The mark that ends the prompt, by which a wait finds its chat.
    prompt: str


def send_prompt(
    context: QueryContext,
    *,
    text: str = "",
    workspace: str | None = None,
    handoffs: list[str] | None = None,
    reviews: list[dict[str, Any]] | None = None,
) -> list[SentPrompt]:
    """The link for a text, followed by the handoffs of these chats and by the reviews with these arguments."""
    if len(text) > MAX_CHARACTERS:
        raise BridgeError("TooLong", f"A prompt is at most {MAX_CHARACTERS:,} characters. Name a file in it instead.")
    parts, folders = [text.removeprefix("\ufeff").replace("\r\n", "\n").strip()], []
    for chat in chat_lookup.refresh_and_find(context, handoffs) if handoffs else []:
        taken_over = handoff.build(context, chat)
        parts.append(briefs.of_handoff(taken_over))
        folders.append(taken_over.workspace_path)
    for arguments in reviews or []:
        if covered := find_work(context, **arguments):
            parts.append(briefs.of_review(build(context, covered)))
            folders.append(covered.folder)
    if context.errors:
        return []
    # An earlier prompt's mark would lead a wait for that prompt to this chat.
    if not (whole := prompt_link.without_marks("\n\n".join(filter(None, parts)))):
        raise BridgeError("EmptyPrompt", "There is no text to send. Give some, or pipe in a file's lines or a handoff.")
    folder = _folder_of(context, workspace) if workspace else next(iter(folders), None)
    mark, window = prompt_link.new_mark(), folder and paths.last_part(folder)
    if prompt_link.can_carry(whole, mark, window):
        return [SentPrompt(prompt_link.link(whole, mark, window), None, mark)]
    file = prompt_files.save(context.archive.home, mark, whole)
    return [SentPrompt(prompt_link.link(prompt_files.pointer_to(file), mark, window), str(file), mark)]


def _folder_of(context: QueryContext, workspace: str) -> str:
    """The folder of a workspace. One that is given by its path need not have a chat yet."""
    if paths.looks_like_path(workspace):
        matched = scope.match(context, workspace, [])
        return next((own.path for own in matched.workspaces if own.path), expand_path(workspace, context.folder))
    context.refresh()
    folders = {own.path or own.name for own in scope.resolve(context, [workspace]) or []}
    if len(set(map(paths.last_part, folders))) != 1:
        raise BridgeError("UnknownWorkspace", "The prompt goes to one workspace. Give its whole name or its path.")
    return folders.pop()
