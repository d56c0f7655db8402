"""watcher.json: what has been announced on the desktop, and whether the notifier works."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path

from ..model import Note
from . import names
from .atomic_write import replace_text


@dataclass
class NotificationState:
    # When notifications were turned on. What happened earlier is never announced.
    since: int
    # When each event was first seen, by a checksum of it, so that the file names no chat.
    events: dict[str, int] = field(default_factory=dict)
    # Why the latest notification could not be shown.
    failure: str | None = None


def load(home: Path) -> NotificationState | None:
    """The state, or None if the file is missing or damaged."""
    try:
        stored = json.loads((home / names.WATCHER_STATE).read_bytes())
        events = {event: int(seen) for event, seen in stored["events"].items()}
        return NotificationState(int(stored["since"]), events, stored["failure"])
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None


def save(home: Path, state: NotificationState) -> None:
    replace_text(home / names.WATCHER_STATE, json.dumps(vars(state)) + "\n")


def remove(home: Path) -> None:
    (home / names.WATCHER_STATE).unlink(missing_ok=True)


def problems(home: Path) -> list[Note]:
    state = load(home)
    return [Note("NotifierFailed", state.failure)] if state and state.failure else []
