"""What is kept when Cursor rewrites a message with less than it held: an edit, a clean-up, or a restored backup."""

from __future__ import annotations

from . import messages
from .connection import Archive
from .messages import Content, Place


def with_known_result(new: Content, old: Content) -> Content:
    """A tool call never gives its result back."""
    if new.output or not old.output or (new.kind, new.action) != (old.kind, old.action):
        return new
    if new.status in ("running", "waiting"):
        return old
    return new._replace(output=old.output, lines_added=old.lines_added, lines_removed=old.lines_removed)


def loses_text(old: Content, new: Content, has_settled: bool) -> bool:
    if old.kind != "reply":
        return old.kind == "prompt"
    # A streaming reply also changes when a secret in it becomes whole and is masked. That half must not be kept.
    is_replaced = has_settled and old.text.strip() not in new.text
    return is_replaced or new.kind != "reply" or old.text.startswith(new.text)


def keep_earlier(archive: Archive, place: Place, content: Content) -> None:
    """It stays searchable, as a rewound message."""
    number = archive.value("SELECT max(id) FROM messages")
    place = place._replace(record=f"{place.record}~{number}", state="unlisted", waiting=None, revision=0)
    messages.insert(archive, [place], [content])
