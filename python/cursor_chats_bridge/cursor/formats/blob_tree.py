"""A protobuf root that lists model messages by hash: the command-line agent's store, and the editor's agentKv."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Iterator

from .. import values
from ..model_messages import Conversation

Blobs = Callable[[str], "bytes | None"]

_MESSAGES, _WORKSPACE_URIS, _SUMMARY_ARCHIVES = 1, 9, 13
_HASH_BYTES = 32


def from_text(encoded: str) -> bytes:
    """``~`` and base64, or hex."""
    try:
        return base64.b64decode(encoded[1:] + "==") if encoded.startswith("~") else bytes.fromhex(encoded)
    except ValueError:
        return b""


def stored_bytes(raw: bytes | None) -> bytes | None:
    """Older builds stored blobs as hex text."""
    return (from_text(raw.decode()) or raw) if raw and raw.isalnum() else raw


def listed_ids(root: bytes, number: int = _MESSAGES) -> list[str]:
    return [value.hex() for field, value in _fields(root) if field == number and len(value) == _HASH_BYTES]


def summarised_ids(root: bytes, blobs: Blobs) -> list[str]:
    """Messages that a summary replaced in the model's window. They are still part of the chat."""
    archives = listed_ids(root, _SUMMARY_ARCHIVES)
    return [message_id for archive in archives for message_id in listed_ids(blobs(archive) or b"")]


def workspace_uris(root: bytes) -> list[str]:
    return [value.decode("utf-8", "replace") for field, value in _fields(root) if field == _WORKSPACE_URIS]


def conversation(chat_id: str, earlier: Iterable[str], window: list[str], blobs: Blobs) -> Conversation:
    found, in_window = Conversation(chat_id), set(window)
    for message_id in [*(item for item in earlier if item not in in_window), *window]:
        raw = blobs(message_id)
        if raw is None:
            found.add_missing()
        elif raw != b"\0":
            found.add(values.parse(raw))
    return found


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The length-delimited fields of a protobuf message, up to the first damage."""
    position = 0
    while position < len(data):
        tag, position = _varint(data, position)
        wire_type = tag & 7
        if wire_type == 0:
            _, position = _varint(data, position)
        elif wire_type in (1, 5):
            position += 8 if wire_type == 1 else 4
        elif wire_type == 2:
            length, position = _varint(data, position)
            yield tag >> 3, data[position : position + length]
            position += length
        else:
            return


def _varint(data: bytes, position: int) -> tuple[int, int]:
    number = 0
    for index, byte in enumerate(data[position : position + 10]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, position + index + 1
    return 0, len(data)
