"""What is kept when Cursor rewrites a message with less than it held: an edit, a clean-up, or a restored backup."""

from __future__ import annotations

from dataclasses import replace

from ...masking import MASK
from .. import messages
from ..connection import Archive
from ..content import Content
from ..messages import MessageRow

_UNFINISHED = ("running", "waiting")


def with_known_result(new: Content, old: Content) -> Content:
    """The new content, with the old one's result if it is a tool call that has lost its own."""
    if new.output or not old.output or (new.kind, new.action) != (old.kind, old.action):
        return new
    if new.command and new.command != old.command:
        return new
    if new.status in _UNFINISHED:
        return old
    kept = replace(new, output=old.output, output_is_cut=old.output_is_cut)
    return replace(kept, lines_added=old.lines_added, lines_removed=old.lines_removed)


def loses_text(old: MessageRow, new: Content) -> bool:
    """Whether the new content lacks something that the old one said."""
    if old.kind == "tool":
        is_another_call = (old.command or old.path) not in (None, new.command or new.path)
        is_shortened = old.action == "command" and len(new.output or "") < len(old.output or "")
        return old.status not in _UNFINISHED and (is_another_call or is_shortened)
    if old.kind == "prompt":
        return old.text != new.text
    if old.text.strip() in new.text:
        return False
    if old.text.startswith(new.text):
        return True
    # Streaming text also changes when a secret in it becomes whole and is masked. That half must not be kept.
    return old.journaled is not None if old.kind == "reply" else new.text.count(MASK) <= old.text.count(MASK)


def keep_versions(archive: Archive, old: MessageRow, new: Content) -> None:
    """Keeps what a rewrite loses. An earlier version that it brings back, as a restored backup does, is hidden."""
    for version in versions(archive, old.chat, old.record):
        if is_same_version(version, new):
            archive.update("messages", "id", version.id, state="superseded")
    if loses_text(old, new):
        keep_earlier(archive, old)


def versions(archive: Archive, chat: int, record: str) -> list[MessageRow]:
    """The earlier versions of a record's messages."""
    condition = "chat = ?1 AND record BETWEEN ?2 || '~' AND ?2 || '~~' AND state != 'superseded'"
    return messages.where(archive, condition, chat, record)


def is_same_version(first: Content, second: Content) -> bool:
    return (first.kind, first.text, first.output) == (second.kind, second.text, second.output)


def keep_earlier(archive: Archive, old: MessageRow) -> None:
    """Stores a message's present content apart, where it stays searchable as a rewound message."""
    record = version_id(archive, old.record)
    messages.insert(
        archive, [(replace(old.placement, record=record, state="unlisted", pending_since=None, revision=0), old)]
    )


def version_id(archive: Archive, record: str) -> str:
    """A new id for an earlier version of a record."""
    number = archive.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'")
    return f"{record}~{number}"
