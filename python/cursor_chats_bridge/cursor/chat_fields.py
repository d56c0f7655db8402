"""The fields that chat documents and the entries of all three chat lists share."""

from __future__ import annotations

from ..model import ChatCopy, Mention, Rank, RecordReader, Signal
from . import tool_calls, values
from .values import Fields
from .workspaces import Linker

_PLACEHOLDER_NAMES = ("new agent", "new chat", "new composer", "untitled", "untitled chat")
SIGNALS: dict[str, Signal] = {
    "none": "",
    "generating": "working",
    "completed": "done",
    "aborted": "stopped",
    "error": "failed",
}
_HEARTBEATS = ("conversationCheckpointLastUpdatedAt", "checkpointAt")


def title(value: object) -> str:
    name = values.text(value).strip()
    return "" if name.lower() in _PLACEHOLDER_NAMES else name


def last_active(chat: Fields) -> int | None:
    return values.latest(*map(chat.get, ("createdAt", "lastUpdatedAt", *_HEARTBEATS)))


def is_side_chat(chat: Fields) -> bool:
    """Whether the user branched the chat off another. Cursor stores it as it does a subagent."""
    return values.fields(chat.get("subagentInfo")).get("subagentTypeName") == "side-chat"


def mention(chat_id: str, sources: list[Fields], linker: Linker) -> Mention:
    """What several sources say about a chat, merged. The most trusted source comes first."""
    about = Mention(chat_id)
    for source in sources:
        child = values.fields(source.get("subagentInfo"))
        about.name = about.name or title(source.get("name"))
        about.parent_id = about.parent_id or values.identifier(child.get("parentComposerId")) or None
        flags = (about.is_subagent, about.parent_id, source.get("isSubagent"), source.get("isBestOfNSubcomposer"))
        about.is_subagent = any(flags)
        settled = {link.trust for link in about.links}
        about.links += [link for link in linker.links_of_chat(source) if link.trust not in settled]
    about.is_subagent = about.is_subagent and not any(map(is_side_chat, sources))
    about.archived = bool(next((s["isArchived"] for s in sources if s.get("isArchived") is not None), False))
    return about


def chat_copy(
    about: Mention, document: Fields, sources: list[Fields], layout: str, rank: Rank, records: RecordReader
) -> ChatCopy:
    """The chat as its sources describe it. ``sources`` holds the document and the list entries, by trust."""
    merged = _merged(sources)
    # A list entry lags the document by up to a minute, so whatever a run changes is taken from the document first.
    live = _merged([document, merged])
    signal = _signal(document, live)
    is_marked = signal == "working" and _is_marked_as_running(document)
    started = values.instant(document.get("unfinishedRunAt"), live.get("lastUpdatedAt"), last_active(live))
    return ChatCopy(
        about,
        layout,
        rank,
        records,
        subtitle=values.text(merged.get("subtitle")),
        created=values.instant(merged.get("createdAt")),
        updated=values.latest(*map(last_active, sources)),
        signal=signal,
        signal_may_lag=True,
        run_started=started if is_marked else None,
        heartbeat=values.latest(*(source.get(name) for source in sources for name in _HEARTBEATS)),
        needs_user=live.get("hasBlockingPendingActions") is True,
        plan_is_pending=live.get("hasPendingPlan") is True,
        model=values.model_name(values.fields(live.get("modelConfig")).get("modelName")),
        branch=_branch(sources),
        mode=values.identifier(live.get("unifiedMode")) or None,
        context_percent=_context_percent(live),
        todos=tool_calls.todos(merged.get("todos")),
        children=values.identifiers(merged.get("subagentComposerIds"))
        + values.identifiers(merged.get("subComposerIds")),
        looks_used=signal == "done" and merged.get("isDraft") is not True,
    )


def _merged(sources: list[Fields]) -> Fields:
    return {name: value for source in reversed(sources) for name, value in source.items() if value is not None}


def _is_marked_as_running(chat: Fields) -> bool:
    return bool(chat.get("unfinishedRunAt") or chat.get("chatGenerationUUID"))


def _signal(document: Fields, live: Fields) -> Signal:
    signal = SIGNALS.get(values.text(live.get("status")), "")
    # During a run the status is "aborted" or, in older builds, "none" or that of the run before.
    is_running = document.get("unfinishedRunAt") if signal == "done" else _is_marked_as_running(document)
    if is_running and signal != "failed":
        return "working"
    if signal != "stopped":
        return "working" if values.items(live.get("generatingBubbleIds")) else signal
    # A list entry may keep its mark after the run was stopped.
    return "stopped" if document or not _is_marked_as_running(live) else ""


def _branch(sources: list[Fields]) -> str | None:
    """The branch on which the chat was last used."""
    repositories = (repository for source in sources for repository in values.objects(source.get("trackedGitRepos")))
    branches = [branch for repository in repositories for branch in values.objects(repository.get("branches"))]
    named = [branch for branch in branches if values.identifier(branch.get("branchName"))]
    latest = max(named, key=lambda branch: values.instant(branch.get("lastInteractionAt")) or 0, default={})
    return values.identifier(latest.get("branchName")) or None


def _context_percent(chat: Fields) -> float | None:
    stated = chat.get("contextUsagePercent")
    if isinstance(stated, int | float) and values.integer(stated) is not None and stated >= 0:
        return min(float(stated), 100.0)
    breakdown = values.fields(chat.get("promptTokenBreakdown"))
    used = values.integer(chat.get("contextTokensUsed", breakdown.get("totalUsedTokens")))
    limit = values.integer(chat.get("contextTokenLimit", breakdown.get("maxTokens")))
    return min(100 * used / limit, 100.0) if used is not None and limit and used >= 0 < limit else None
