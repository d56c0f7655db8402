"""The whole files that Cursor keeps around an edit. A version is the SHA-256 of a file's text."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ..model import EMPTY_VERSION
from . import values, workspaces
from .values import Fields

CONTENT_PREFIX = "composer.content."
_CONTENT_KEY = re.compile(re.escape(CONTENT_PREFIX) + "([0-9a-f]{64})")


class Original(NamedTuple):
    """A file as it was before the chat first changed it."""

    path: str | None
    first_edit_id: str
    is_new: bool
    # Older documents hold the text, and newer ones the key of its row.
    text: str | None
    key: str


def version(text: Any) -> str | None:
    return hashlib.sha256(values.text(text).encode()).hexdigest() if isinstance(text, str) else None


def version_in_key(key: Any) -> str | None:
    match = _CONTENT_KEY.fullmatch(values.text(key))
    return match[1] if match else None


def matching(versions: Collection[str], candidates: Iterable[Any]) -> dict[str, str]:
    """The texts among the candidates that have one of these versions. It stops once it has them all."""
    wanted = set(versions)
    texts = {EMPTY_VERSION: ""} if EMPTY_VERSION in wanted else {}
    for text in candidates if len(texts) < len(wanted) else ():
        if (digest := version(text)) and digest in wanted:
            texts[digest] = values.text(text)
            if len(texts) == len(wanted):
                break
    return texts


def originals(chat_id: str, document: Fields) -> Iterator[Original]:
    code_blocks = values.fields(document.get("codeBlockData"))
    listed = values.objects(document.get("fullConversationHeadersOnly")) if code_blocks else []
    prompt_ids = {values.identifier(entry.get("bubbleId")) for entry in listed if entry.get("type") == 1}
    for uri, stored in values.fields(document.get("originalFileStates")).items():
        state, uri = values.fields(stored), values.text(uri)
        first_edit_id = values.identifier(state.get("firstEditBubbleId"))
        # In 2025 that named the prompt. A file's only code block then names the edit.
        blocks = values.objects(list(values.fields(code_blocks.get(uri)).values()))
        if first_edit_id in prompt_ids and len(blocks) == 1:
            first_edit_id = values.identifier(blocks[0].get("bubbleId"))
        key = values.text(state.get("contentKey"))
        yield Original(
            workspaces.native_path(uri),
            first_edit_id,
            state.get("isNewlyCreated") is True,
            state["content"] if isinstance(state.get("content"), str) and not key else None,
            key if key.startswith(("ofsContent:", CONTENT_PREFIX)) else f"ofsContent:{chat_id}:{uri}",
        )
