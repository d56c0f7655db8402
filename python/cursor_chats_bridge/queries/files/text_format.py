"""How a file's text is saved: its encoding, byte order mark and line endings. Cursor's snapshots may lack these."""

from __future__ import annotations

import hashlib
from codecs import BOM_UTF8

NOT_UTF8 = "it is not saved as UTF-8"


def utf8_text(data: bytes) -> str | None:
    """The text of a file, or None if it is in another encoding."""
    try:
        return None if b"\0" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def versions_of(data: bytes) -> set[str]:
    """The versions under which Cursor may know these bytes, since editors and git change line endings and BOMs."""
    bare = data.removeprefix(BOM_UTF8)
    unix = bare.replace(b"\r\n", b"\n")
    return {hashlib.sha256(form).hexdigest() for form in {data, bare, unix, unix.replace(b"\n", b"\r\n")}}


def saved_like(file: bytes, *texts: bytes) -> list[bytes]:
    """Versions of a text, converted in whichever ways the first is saved differently from the file."""
    converted = list(texts)
    if file.startswith(BOM_UTF8) != texts[0].startswith(BOM_UTF8):
        mark = BOM_UTF8 if file.startswith(BOM_UTF8) else b""
        converted = [mark + text.removeprefix(BOM_UTF8) for text in converted]
    ending = _line_ending(file)
    if ending and ending != next(filter(None, map(_line_ending, texts)), None):
        converted = [text.replace(b"\r\n", b"\n").replace(b"\n", ending) for text in converted]
    return converted


def difference(file: bytes | None, text: str) -> str | None:
    """How the file on disk is saved, where that differs from this text of Cursor's saved as UTF-8."""
    if not file:
        return None
    if utf8_text(file) is None:
        return "is in another encoding than UTF-8"
    if file.startswith(BOM_UTF8) and not text.startswith("\ufeff"):
        return "is encoded as UTF-8 with a byte order mark, which Cursor's text lacks"
    if len({_line_ending(file), _line_ending(text.encode())} - {None}) > 1:
        return "has other line endings than Cursor's text"
    return None


def _line_ending(data: bytes) -> bytes | None:
    """The ending that most lines have."""
    lines = data.count(b"\n")
    return None if not lines else b"\r\n" if 2 * data.count(b"\r\n") > lines else b"\n"
