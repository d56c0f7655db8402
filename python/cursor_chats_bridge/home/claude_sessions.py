"""What each Claude Code session has been told, kept in files because a hook or a resumed session is a new process.

The files hold ids, times and checksums, and no chat text. Losing one costs only a repeated brief.
"""

from __future__ import annotations

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import names
from .atomic_write import replace_text

_KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Session:
    # When it was last brought up to date, and the archive's revision then. 0 before its brief.
    told_at: int = 0
    revision: int = 0
    # The start of the period that its brief covered.
    since: int = 0
    # By chat id: the turn, its state, and the message that the agent waits at.
    turns: dict[str, list[str]] = field(default_factory=dict)
    # The checksums of the failures and risks that it knows of.
    alerts: list[str] = field(default_factory=list)
    # By the checksum of a reader and a file: the time of the last read, and the archive's revision then.
    reads: dict[str, list[int]] = field(default_factory=dict)
    # The ids of the earlier chats that it has been reminded of.
    reminded: list[str] = field(default_factory=list)


def checksum(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def load(home: Path, session_id: str) -> Session:
    """A session that is unknown, or whose file is damaged, has been told nothing."""
    try:
        return Session(**json.loads(_file(home, session_id).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Session()


def save(home: Path, session_id: str, session: Session) -> None:
    """A failure is ignored: a note that is repeated is better than none."""
    path = _file(home, session_id)
    with suppress(OSError):
        is_new = not path.exists()
        path.parent.mkdir(exist_ok=True)
        replace_text(path, json.dumps(asdict(session)))
        for other in path.parent.iterdir() if is_new else ():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def _file(home: Path, session_id: str) -> Path:
    return home / names.CLAUDE_SESSIONS / f"{checksum(session_id)}.json"
