"""The server's standard input. The SDK drops a request that holds half an emoji, and its sender would wait for ever."""

from __future__ import annotations

import io
import re
from typing import IO, Any

_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class WellFormedRequests(io.RawIOBase):
    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._line = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._line.readinto(buffer):
            return count
        mended = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], self._source.readline())
        self._line = io.BytesIO(mended)
        return self._line.readinto(buffer)
