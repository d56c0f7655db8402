"""Replacing a file in one step, so that no reader and no crash leaves half of it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def drafting(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """The path of a draft, ``NAME.PID.tmp``, which takes the file's place if the block ends without an error.

    A link at the path is replaced, not followed. ``durable`` waits for the disk, so that the file survives a power cut.
    """
    # The name is cut so that the draft's fits wherever the file's does.
    draft = path.with_name(f"{path.name[:60]}.{os.getpid()}.tmp")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        if durable:
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: Path, *, mode: int = 0o666, durable: bool = False) -> Iterator[BinaryIO]:
    """A stream to such a draft. An existing file keeps its permissions, and a new one gets ``mode``."""
    with (
        drafting(path, durable=durable) as draft,
        open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream,
    ):
        if os.name == "posix" and path.is_file():
            shutil.copymode(path, draft)
        yield stream


def replace_bytes(path: Path, content: bytes, *, mode: int = 0o666, durable: bool = False) -> None:
    with replacing(path, mode=mode, durable=durable) as stream:
        stream.write(content)


def replace_text(path: Path, text: str) -> None:
    replace_bytes(path, text.encode())
