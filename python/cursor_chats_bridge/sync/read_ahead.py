"""Reading, parsing and masking a long backlog in helper processes, so that the sync has only to write.

A helper writes nothing but its pipe, and ends when that closes, however the sync ends. Whatever a helper does not
deliver, the sync reads by itself.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import IO, Any

from ..archive.content import Content, PreparedMessage, content_of
from ..archive.messages import content_values
from ..cursor.stores import Store
from ..model import ChatCopy, Record

_HELPERS = 2
# A chat with more text than this is left to the sync, which takes it a piece at a time.
_MAX_CHARACTERS = 4_000_000
_CHATS_AHEAD = 4
# -I keeps the current folder, which may be the user's project, off the import path.
_ARGUMENTS = ["-I", "-c", f"import sys; sys.path.insert(0, sys.argv[1]); import {__name__} as helper; helper.main()"]
_PACKAGE_ROOT = Path(__file__).parents[2]


class ReadAhead:
    """The helpers for one store. The chats are dealt out to them in turn, and must be taken in that order."""

    def __init__(self, store: Store, chat_ids: list[str], redact: bool) -> None:
        self._helpers: list[subprocess.Popen[bytes]] = []
        self._helper_of: dict[str, subprocess.Popen[bytes]] = {}
        command, pipe = [sys.executable, *_ARGUMENTS, str(_PACKAGE_ROOT)], subprocess.PIPE
        no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with suppress(OSError):
            for number in range(_HELPERS):
                helper = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=no_window
                )
                self._helpers.append(helper)
                assert helper.stdin
                with helper.stdin:
                    pickle.dump((type(store), store.path, chat_ids[number::_HELPERS], redact), helper.stdin)
                self._helper_of |= dict.fromkeys(chat_ids[number::_HELPERS], helper)

    def take(self, chat_id: str) -> ChatCopy | None:
        """The chat, if a helper has read it."""
        helper = self._helper_of.pop(chat_id, None)
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while helper and helper.stdout:
                read_id, copy, rows = pickle.load(helper.stdout)
                if read_id == chat_id:
                    return replace(copy, records=partial(_records, rows)) if isinstance(copy, ChatCopy) else None
        return None

    def close(self) -> None:
        for helper in self._helpers:
            with helper:
                helper.kill()


def _records(rows: list[tuple[Any, ...]], known: Mapping[str, int], thorough: bool) -> list[Record]:
    records = []
    for fields, parts in rows:
        records.append(record := Record(**fields))
        record.messages = [PreparedMessage.of(Content(*values), part) for part, values in parts]
    return records


def main() -> None:
    """A helper: it reads the chats that its input names, and sends each as soon as it is ready."""
    store_class, path, chat_ids, redact = pickle.load(sys.stdin.buffer)
    # A pipe holds less than a chat, so without the queue a helper would mostly wait.
    ready = Queue[bytes](_CHATS_AHEAD)
    Thread(target=_read_all, args=(store_class(path), chat_ids, redact, ready), daemon=True).start()
    _send(ready, sys.stdout.buffer)


def _send(ready: Queue[bytes], output: IO[bytes]) -> None:
    for data in iter(ready.get, b""):
        output.write(data)
        output.flush()


def _read_all(store: Store, chat_ids: list[str], redact: bool, ready: Queue[bytes]) -> None:
    try:
        with closing(store):
            for chat_id in chat_ids:
                ready.put(pickle.dumps((chat_id, *_read(store, chat_id, redact))))
    finally:
        ready.put(b"")


def _read(store: Store, chat_id: str, redact: bool) -> tuple[ChatCopy | None, list[tuple[Any, ...]]]:
    """The chat without its records, and those as plain values, which pickle far faster."""
    copy, rows, size = store.read(chat_id), list[tuple[Any, ...]](), 0
    for record in copy.records({}, True) if copy else ():
        size += sum(message.size for message in record.messages) + 200
        if size > _MAX_CHARACTERS:
            return None, []
        fields = {name: getattr(record, name) for name in Record.__slots__ if name != "messages"}
        rows.append(
            (fields, [(message.part, content_values(content_of(message, redact))) for message in record.messages])
        )
    return copy and replace(copy, records=partial(_records, [])), rows
