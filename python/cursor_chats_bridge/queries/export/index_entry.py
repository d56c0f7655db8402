"""What the index says about a page. Each page carries its own entry, so an index needs nothing but the folder."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from datetime import date, datetime
from html import escape, unescape
from itertools import islice
from pathlib import Path

from .layout import Document

_TAG_START, _TAG_END = '<meta name="cursor-chat" content="', '">'
# The tag is among a page's first lines.
_HEAD_LINES = 5


@dataclass(frozen=True)
class IndexEntry:
    chat_id: str
    title: str
    project: str
    project_path: str
    last_activity: str
    branch: str
    is_deleted: bool
    is_subagent: bool
    prompts_by_day: dict[str, int]

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.last_activity)

    @property
    def prompts(self) -> int:
        return sum(self.prompts_by_day.values())


def meta_tag(document: Document) -> str:
    chat = document.chat
    entry = IndexEntry(
        chat_id=chat.chat_id,
        title=chat.chat_name,
        project=document.project.name if chat.workspace_name else "",
        project_path=document.project.path or "",
        last_activity=chat.last_activity.isoformat(timespec="seconds"),
        branch=chat.branch or "",
        is_deleted=chat.state == "deleted",
        is_subagent=chat.is_subagent,
        prompts_by_day=document.prompts_by_day,
    )
    return _TAG_START + escape(json.dumps(asdict(entry))) + _TAG_END


def read(page: Path) -> IndexEntry | None:
    """The entry of a page. None for a file that cannot be read or has no sound entry."""
    try:
        tag = next((line for line in head_of(page) if line.startswith(_TAG_START)), "")
        entry = IndexEntry(**json.loads(unescape(tag.removeprefix(_TAG_START).removesuffix(_TAG_END))))
        texts = (entry.chat_id, entry.title, entry.project, entry.project_path, entry.branch)
        is_sound = entry.time.tzinfo and all(isinstance(text, str) for text in texts)
        counts = {date.fromisoformat(day): count for day, count in entry.prompts_by_day.items()}
        return entry if is_sound and all(isinstance(count, int) and count > 0 for count in counts.values()) else None
    except (OSError, ValueError, TypeError, AttributeError):
        return None


def head_of(page: Path) -> list[str]:
    with page.open(encoding="utf-8", errors="replace") as lines:
        return [line.strip() for line in islice(lines, _HEAD_LINES)]
