"""Erasing chats from the bridge's files."""

from __future__ import annotations

from ...archive import chats
from ...archive.chats import ChatFilter, ChatRow
from ...archive.maintenance import erase, recovery
from ...archive.workspaces import identity
from ...model import Workspace
from ...text import when
from ...text.strings import one_line
from .. import results
from ..context import QueryContext
from ..lookup import chat_lookup, scope, workspace_match
from ..results import Chat
from .syncing import NO_DEADLINE

_EVERY_CHAT = ChatFilter(with_excluded=True)


def erasable(
    context: QueryContext,
    *,
    chat_id: list[str] | None = None,
    workspace: list[str] | None = None,
    before: str | None = None,
) -> list[Chat]:
    """The chats that Clear-CursorJournal would erase. Hidden ones count, and a workspace must match exactly."""
    end, _ = when.parse_range(before, None, context.now)
    context.sync(**NO_DEADLINE)
    archive, inside = context.archive, _chats_recorded_in(context, scope.cleaned(workspace))
    chosen = chat_lookup.find_chats(context, chat_id, for_erasing=True) if chat_id else chats.select(archive, inside)
    chosen = [chat for chat in chosen if inside.covers(chat) and not (end and _goes_on(context, chat, end))]
    doomed = {one.number: one for chat in chosen for one in chats.with_descendants(archive, chat, _EVERY_CHAT)}
    if not doomed:
        context.explain_empty("chats to erase", {"workspace": workspace, "before": end})
    kin = chats.in_families(archive, {chat.family for chat in doomed.values() if chat.family})
    if forks := [one_line(chat.chat_id, 50) for chat in kin if chat.number not in doomed]:
        text = f"Through a fork, some of these messages are also in {', '.join(forks[:5])}. Erase that too."
        context.warn("ForkKeepsCopy", text)
    return [results.chat_of(context, chat) for chat in sorted(doomed.values(), key=lambda chat: -chat.last_time)]


def _chats_recorded_in(context: QueryContext, patterns: list[str]) -> ChatFilter:
    """The chats that Cursor recorded under exactly these workspaces. A warning names their projects' other paths."""
    if not patterns:
        return _EVERY_CHAT
    projects, used = context.projects, scope.in_use(context, _EVERY_CHAT)

    def folder_of(workspace: Workspace) -> str:
        return identity(projects.as_recorded(workspace))

    named: list[Workspace] = []
    project_keys: set[str] = set()
    for pattern in patterns:
        matched = workspace_match.match_as_recorded(context, pattern, used)
        related = workspace_match.match(context, pattern, used, exact=True).workspaces
        if matched.workspaces or not related:
            scope.explain(context, pattern, matched, used, folder_of)
        named += matched.workspaces
        project_keys.update(projects.key(projects.workspaces.get(one.id, one)) for one in matched.workspaces + related)
    taken = set(map(folder_of, named))
    if others := [one for one in used if projects.key(one) in project_keys and folder_of(one) not in taken]:
        text = (
            f"The project also has chats that Cursor recorded under {scope.listed(map(projects.as_recorded, others))}"
        )
        context.warn("OtherPaths", f"{text}. To erase those, give these paths to -Workspace too.")
    return scope.within(context, named, _EVERY_CHAT, folder_of)


def _goes_on(context: QueryContext, chat: ChatRow, time: int) -> bool:
    """Whether the chat, or its parent, has a message from this time or later."""
    parent = chats.by_id(context.archive, chat.parent_id) if chat.parent_id else None
    return max(chat.last_time, parent.last_time if parent else 0) >= time


def erase_chats(context: QueryContext, *, chat_id: list[str]) -> list[Chat]:
    """Erases the chats with exactly these ids, and returns them as they were."""
    archive = context.archive
    with archive.writing(600):
        doomed = [chat for one in dict.fromkeys(chat_id) if (chat := chats.by_id(archive, one))]
        erased = [results.chat_of(context, chat) for chat in doomed]
        erase.erase_chats(archive, doomed, context.now)
    # The sync wipes the free space and writes the snapshot anew.
    context.sync(**NO_DEADLINE)
    for damaged in recovery.set_aside_files(archive.home):
        context.warn("DamagedCopy", f"{damaged} may still hold these chats. It is never changed; delete it yourself.")
    return erased
