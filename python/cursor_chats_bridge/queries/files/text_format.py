"""How a file's text is saved: its encoding, byte order mark and line endings. Cursor's snapshots may lack these."""

from __future__ import annotations

import hashlib
from codecs import BOM_UTF8
from collections.abc import Collection

UTF8 = "utf-8"
# "mbcs" is the ANSI code page, and exists only on Windows.
_OTHER_ENCODINGS = ("utf-16-le", "utf-16-be", "mbcs", "cp932", "euc_jp")


def utf8_text(data: bytes) -> str | None:
    """The text of a file, or None if it is in another encoding."""
    try:
        return None if b"\0" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def recoded(data: bytes, source: str, target: str) -> bytes | None:
    """The same text in another encoding. None unless converting it back gives the same bytes."""
    try:
        converted = data.decode(source).encode(target)
        return converted if converted.decode(target).encode(source) == data else None
    except (UnicodeError, LookupError):
        return None


def as_utf8(data: bytes, known_texts: Collection[bytes]) -> tuple[bytes, str] | None:
    """A file's content in UTF-8, and the encoding that it is saved in. None if that cannot be proved.

    The proof is a byte order mark, or a line beyond ASCII that reads exactly as in one of Cursor's texts of the file.
    """
    if data in known_texts or utf8_text(data) is not None:
        return data, UTF8
    known_lines = {line for text in known_texts for line in text.splitlines() if not line.isascii()}
    for encoding, text in _other_readings(data).items():
        if text.startswith(BOM_UTF8) or not known_lines.isdisjoint(text.splitlines()):
            return text, encoding
    return None


def versions_of(data: bytes) -> set[str]:
    """The versions under which Cursor may know these bytes, whatever their encoding, BOM and line endings."""
    forms = {data}
    for text in [data] if utf8_text(data) is not None else _other_readings(data).values():
        bare = text.removeprefix(BOM_UTF8)
        unix = bare.replace(b"\r\n", b"\n")
        forms |= {text, bare, unix, unix.replace(b"\n", b"\r\n")}
    return {hashlib.sha256(form).hexdigest() for form in forms}


def saved_like(file: bytes, *texts: bytes) -> list[bytes]:
    """Versions of a text, with the BOM and line endings of the file where the first has others. All are in UTF-8."""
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


def _other_readings(data: bytes) -> dict[str, bytes]:
    """The content in UTF-8, by each other encoding in which it is valid text."""
    readings = {encoding: recoded(data, encoding, UTF8) for encoding in _OTHER_ENCODINGS}
    return {encoding: text for encoding, text in readings.items() if text and b"\0" not in text}


def _line_ending(data: bytes) -> bytes | None:
    """The ending that most lines have."""
    lines = data.count(b"\n")
    return None if not lines else b"\r\n" if 2 * data.count(b"\r\n") > lines else b"\n"
