"""Cursor's link that fills in a chat, and the mark by which that chat is found later."""

from __future__ import annotations

import os
import re
from urllib.parse import quote, urlencode

ADDRESS = "cursor://anysphere.cursor-deeplink/prompt"
# Cursor takes 10,000 characters, and earlier builds took 8,000. Windows hands on a link of about 2,080.
LONGEST_LINK = 2000 if os.name == "nt" else 8000
_MARK = re.compile(r"\n{0,2}\[(ccb-[0-9a-f]{8})\]")
# Cursor decodes a link twice, which would change "%41", and some builds refuse a link that names ".env".
_UNSAFE_IN_LINK = re.compile(r"%[0-9A-Fa-f]{2}|\.env")


def new_mark() -> str:
    return f"ccb-{os.urandom(4).hex()}"


def mark_in(text: str) -> str | None:
    return match[1] if "[ccb-" in text and (match := _MARK.search(text)) else None


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def link(text: str, mark: str, window: str | None) -> str:
    """The link. Cursor picks a window by its folder's name, though that is not documented, or else the focused one."""
    query = {"text": f"{text}\n\n[{mark}]"} | ({"workspace": window} if window else {})
    return f"{ADDRESS}?{urlencode(query, quote_via=quote)}"


def can_carry(text: str, mark: str, window: str | None) -> bool:
    """Whether the text would reach Cursor unchanged in a link."""
    return len(link(text, mark, window)) <= LONGEST_LINK and not _UNSAFE_IN_LINK.search(text)
