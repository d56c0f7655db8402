"""Writing chats to files, a format a module."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import BridgeError, reason
from .. import chat_lookup, results
from ..messages import message_ids
from ..query_context import QueryContext
from ..results import Chat
from . import html_page, json_file, markdown

_FORMATS = {
    "markdown": (".md", markdown.render),
    "json": (".json", json_file.render),
    "html": (".html", html_page.render),
}
_EXTENSIONS = {".md": "markdown", ".markdown": "markdown", ".json": "json", ".html": "html", ".htm": "html"}


@dataclass(frozen=True)
class ExportedFile:
    path: str


def export(
    context: QueryContext, *, chat_id: list[str], path: str, format: str = "", force: bool = False
) -> Iterator[ExportedFile]:
    chats, target = chat_lookup.refresh_and_find(context, chat_id), Path(path)
    named = None if target.is_dir() else _EXTENSIONS.get(target.suffix.lower())
    if named and len(chats) > 1:
        raise BridgeError(
            "OneFileManyChats", f"{path} names one file, but there are {len(chats)} chats. Give a folder."
        )
    extension, render = _FORMATS[format.lower() or named or "markdown"]
    context.warn_if_incomplete(chats)
    for row in chats:
        chat = results.chat_of(context, row)
        file = target if named else target / (file_stem(chat) + extension)
        messages = results.messages(context, message_ids(context, row, [], include_rewound=False))
        if file.exists() and not force:
            context.errors.append(
                BridgeError("FileExists", f"{file} exists. Add -Force to overwrite it.", "ResourceExists")
            )
            continue
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("w" if force else "x", encoding="utf-8", newline="\n") as output:
                output.writelines(render(chat, messages))
        except OSError as error:
            context.errors.append(
                BridgeError("ExportFailed", f"Could not write {file}: {reason(error)}.", "WriteError")
            )
        else:
            yield ExportedFile(str(file))


def file_stem(chat: Chat) -> str:
    """Valid on every system, and distinct even where letter case is not. The id keeps it from being CON or NUL."""
    title = "-".join(re.findall(r"\w+", chat.chat_name))[:40].rstrip("-") or "chat"
    plain_id = re.sub(r"[^a-z0-9-]", "-", chat.chat_id.lower())[:48]
    suffix = "" if plain_id == chat.chat_id else "-" + hashlib.sha256(chat.chat_id.encode()).hexdigest()[:8]
    return f"{title}_{plain_id}{suffix}"
