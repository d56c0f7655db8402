"""A protobuf root that lists model messages by hash: the command-line agent's store, and the editor's agentKv."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import stored_calls, values
from ..conversation import Conversation
from ..database import TOO_LARGE
from ..model_messages import Skipped
from ..unknown_names import UnknownNames

Blobs = Callable[[str], "bytes | None"]

_MESSAGES, _WORKSPACE_URIS, _SUMMARY_ARCHIVES = 1, 9, 13
_HASH_BYTES = 32


def from_text(encoded: str) -> bytes:
    """The bytes of a root that is stored as ``~`` and base64, or as hex."""
    try:
        return base64.b64decode(encoded[1:] + "==") if encoded.startswith("~") else bytes.fromhex(encoded)
    except ValueError:
        return b""


def stored_bytes(raw: bytes | None) -> bytes | None:
    """A blob's bytes. Older builds stored them as hex text."""
    return (from_text(raw.decode()) or raw) if raw and raw.isalnum() else raw


def listed_ids(root: bytes, number: int = _MESSAGES) -> list[str]:
    return [value.hex() for field, value in _fields(root) if field == number and len(value) == _HASH_BYTES]


def workspace_uris(root: bytes) -> list[str]:
    return [value.decode("utf-8", "replace") for field, value in _fields(root) if field == _WORKSPACE_URIS]


@dataclass
class BlobChat:
    """A chat as the ids of its messages, and the means to fetch them."""

    id: str
    root: bytes
    blobs: Blobs
    # The messages in the model's window, and those that a summary replaced. Both are part of the chat.
    window: list[str]
    summarised: list[str]

    @classmethod
    def from_root(cls, chat_id: str, root: bytes, blobs: Blobs) -> BlobChat:
        archives = listed_ids(root, _SUMMARY_ARCHIVES)
        summarised = [message_id for archive in archives for message_id in listed_ids(blobs(archive) or b"")]
        return cls(chat_id, root, blobs, listed_ids(root), summarised)

    def conversation(self, unknown: UnknownNames) -> Conversation:
        return Conversation(self.id, self._items, unknown)

    def file_texts(self) -> Iterator[Any]:
        """The whole files that the chat's edits and deletions recorded."""
        for item in self._items():
            details = stored_calls.outcome_details(values.fields(item))
            yield from map(details.get, ("beforeFullFileContent", "afterFullFileContent", "prevContent"))

    def _items(self) -> Iterator[Any]:
        in_window = set(self.window)
        for message_id in [*(item for item in self.summarised if item not in in_window), *self.window]:
            raw = self.blobs(message_id)
            if raw is None or raw == TOO_LARGE:
                yield Skipped("oversized" if raw else "missing")
            elif raw != b"\0":
                yield values.parse(raw)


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
