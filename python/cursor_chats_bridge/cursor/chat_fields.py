"""The fields that chat documents and the entries of all three chat lists share."""

from __future__ import annotations

from ..model import ChatCopy, Mention, Rank, RecordReader, Signal
from . import tool_calls, values
from .values import Fields
from .workspaces import Linker

_PLACEHOLDER_NAMES = ("new agent", "new chat", "new composer", "untitled", "untitled chat")
_SIGNALS: dict[str, Signal] = {"generating": "working", "completed": "done", "aborted": "stopped", "error": "failed"}


def title(value: object) -> str:
    name = values.text(value).strip()
    return "" if name.lower() in _PLACEHOLDER_NAMES else name


def last_active(chat: Fields) -> int | None:
    names = ("createdAt", "lastUpdatedAt", "conversationCheckpointLastUpdatedAt", "checkpointAt")
    return values.latest(*map(chat.get, names))


def mention(chat_id: str, sources: list[Fields], linker: Linker) -> Mention:
    """Merges what several sources say. The most trusted comes first."""
    about = Mention(chat_id)
    for source in sources:
        child = values.fields(source.get("subagentInfo"))
        about.name = about.name or title(source.get("name"))
        about.parent_id = about.parent_id or values.identifier(child.get("parentComposerId")) or None
        flags = (about.is_subagent, about.parent_id, source.get("isSubagent"), source.get("isBestOfNSubcomposer"))
        about.is_subagent = any(flags)
        settled = {link.trust for link in about.links}
        about.links += [link for link in linker.of_chat(source) if link.trust not in settled]
    about.archived = bool(next((s["isArchived"] for s in sources if s.get("isArchived") is not None), False))
    return about


def chat_copy(about: Mention, sources: list[Fields], layout: str, rank: Rank, records: RecordReader) -> ChatCopy:
    merged = {name: value for source in reversed(sources) for name, value in source.items() if value is not None}
    signal = _SIGNALS.get(values.text(merged.get("status")), "")
    if merged.get("hasBlockingPendingActions") is True or (merged.get("hasPendingPlan") is True and signal == "done"):
        signal = "waiting"
    elif values.items(merged.get("generatingBubbleIds")):
        signal = "working"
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
        todos=tool_calls.todos(merged.get("todos")),
        children=values.identifiers(merged.get("subagentComposerIds"))
        + values.identifiers(merged.get("subComposerIds")),
        looks_used=signal == "done" and merged.get("isDraft") is not True,
    )
