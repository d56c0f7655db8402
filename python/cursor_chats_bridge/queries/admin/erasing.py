"""Erasing chats from the bridge's files."""

from __future__ import annotations

from ...archive import chats
from ...archive.chats import ChatFilter, ChatRow
from ...archive.exclusions import Exclusions
from ...archive.ingest.attribution import Attribution
from ...archive.maintenance import erase, recovery
from ...archive.workspaces import identity
from ...cursor import workspaces
from ...model import Mention, Workspace
from ...text import when
from ...text.strings import one_line
from .. import results
from ..context import QueryContext
from ..lookup import chat_lookup, scope, workspace_match
from ..results import Chat
from .configuration import saved_exclusion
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
    archive, patterns = context.archive, scope.cleaned(workspace)
    hidden_by_pattern = {pattern: _chats_hidden_by(context, pattern) for pattern in patterns}
    hidden = set[int]().union(*hidden_by_pattern.values())
    others = [pattern for pattern in patterns if not hidden_by_pattern[pattern]]
    inside = _chats_recorded_in(context, others) if patterns else _EVERY_CHAT
    if chat_id:
        named = chat_lookup.find_chats(context, chat_id, for_erasing=True)
    else:
        named = chats.select(archive, _EVERY_CHAT)
    chosen = [chat for chat in named if inside.covers(chat) or chat.number in hidden]
    chosen = [chat for chat in chosen if not (end and _goes_on(context, chat, end))]
    targets = {row.number: row for chat in chosen for row in chats.with_descendants(archive, chat, _EVERY_CHAT)}
    if not targets:
        context.explain_empty("chats to erase", {"workspace": workspace, "before": end})
    relatives = chats.in_families(archive, {chat.family for chat in targets.values() if chat.family})
    if forks := [one_line(chat.chat_id, 50) for chat in relatives if chat.number not in targets]:
        text = f"Through a fork, some of these messages are also in {', '.join(forks[:5])}. Erase that too."
        context.warn("ForkKeepsCopy", text)
    return [results.chat_of(context, chat) for chat in sorted(targets.values(), key=lambda chat: -chat.last_time)]


def _chats_hidden_by(context: QueryContext, pattern: str) -> set[int]:
    """The numbers of the stored chats that the pattern hides, if it is one of the exclusions."""
    if not (exclusion := saved_exclusion(context, pattern)):
        return set()
    attribution = Attribution(context.archive, str, Exclusions([exclusion], workspaces.aliases))
    hidden = (chat for chat in chats.select(context.archive, _EVERY_CHAT) if chat.excluded)
    return {chat.number for chat in hidden if attribution.excludes(Mention(chat.chat_id))}


def _chats_recorded_in(context: QueryContext, patterns: list[str]) -> ChatFilter:
    """The chats that Cursor recorded under exactly these workspaces. A warning names their projects' other paths."""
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
        for workspace in matched.workspaces + related:
            project_keys.add(projects.key(projects.workspaces.get(workspace.id, workspace)))
    taken = set(map(folder_of, named))
    same_projects = [workspace for workspace in used if projects.key(workspace) in project_keys]
    if others := [workspace for workspace in same_projects if folder_of(workspace) not in taken]:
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
        targets = [chat for id_ in dict.fromkeys(chat_id) if (chat := chats.by_id(archive, id_))]
        erased = [results.chat_of(context, chat) for chat in targets]
        erase.erase_chats(archive, targets, context.now)
    # The sync wipes the free space and writes the snapshot anew.
    context.sync(**NO_DEADLINE)
    for damaged in recovery.set_aside_files(archive.home):
        context.warn("DamagedCopy", f"{damaged} may still hold these chats. It is never changed; delete it yourself.")
    return erased
