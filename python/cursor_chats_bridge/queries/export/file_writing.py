"""Naming and writing the files of an export."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ...errors import BridgeError, reason
from ...home import atomic_write
from ..results import Chat


def file_stem(chat: Chat) -> str:
    """A name that is valid on every system, and distinct even where letter case is not. The id keeps CON away."""
    title = "-".join(re.findall(r"\w+", chat.chat_name))[:40].rstrip("-") or "chat"
    plain_id = re.sub(r"[^a-z0-9-]", "-", chat.chat_id.lower())[:48]
    suffix = "" if plain_id == chat.chat_id else "-" + hashlib.sha256(chat.chat_id.encode()).hexdigest()[:8]
    return f"{title}_{plain_id}{suffix}"


def write(file: Path, pieces: Iterable[str], *, overwrite: bool) -> None:
    """Writes the whole file or nothing, so that a full disk does not cost an earlier export."""
    try:
        if not overwrite and file.exists():
            raise BridgeError("FileExists", f"{file} exists. Add -Force to overwrite it.", "ResourceExists")
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write.replacing(file) as output:
            output.writelines(piece.encode() for piece in pieces)
    except OSError as error:
        raise BridgeError("ExportFailed", f"Could not write {file}: {reason(error)}.", "WriteError") from error
