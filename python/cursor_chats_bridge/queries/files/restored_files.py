"""Writing restored files. Of a path that a chat named, only the last name is used, and that made harmless."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ...errors import BridgeError, reason
from .working_tree import read_regular_file

FOLDER = "restored"
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(?:\.|$)")


@dataclass(frozen=True)
class RestoredFile:
    path: str


@dataclass
class Writer:
    home: Path
    destination: str | None
    force: bool
    count: int
    _written: set[str] = field(default_factory=set)

    def write(self, name: str, text: str, time: datetime) -> RestoredFile:
        data = text.encode()
        try:
            file = self._place(safe_name(name), data, time)
            # In the home folder, the same version always has the same place.
            if self.destination or read_regular_file(file) != data:
                self._save(file, data)
        except (OSError, ValueError) as error:
            where = self.destination or self.home / FOLDER
            raise BridgeError("RestoreFailed", f"Could not write to {where}: {reason(error)}.", "WriteError") from error
        self._written.add(str(file).lower())
        return RestoredFile(str(file))

    def _place(self, name: str, data: bytes, time: datetime) -> Path:
        if not self.destination:
            return self.home / FOLDER / f"{time:%Y%m%d-%H%M%S}-{hashlib.sha256(data).hexdigest()[:8]}" / name
        place = Path(self.destination)
        if self.count == 1 and not place.is_dir() and not self.destination.endswith(("/", os.sep)):
            return place
        if place.is_file():
            raise BridgeError("OneFileManyVersions", f"{place} is a file. Give a folder as the destination.")
        file, number = place / name, 1
        while str(file).lower() in self._written:
            number += 1
            file = place / f"{Path(name).stem} ({number}){Path(name).suffix}"
        return file

    def _save(self, file: Path, data: bytes) -> None:
        """Replaces the file in one step. A link there is replaced, and not written through."""
        if os.path.lexists(file):
            if not file.is_file() and not file.is_symlink():
                raise BridgeError("BadDestination", f"{file} is not a regular file. Give another destination.")
            if not self.force:
                raise BridgeError("FileExists", f"{file} exists. Add -Force to overwrite it.", "ResourceExists")
        file.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=file.parent, prefix=".restoring-")
        try:
            with os.fdopen(handle, "wb") as stream:
                stream.write(data)
            if os.name == "posix" and file.is_file():
                shutil.copymode(file, draft)
            Path(draft).replace(file)
        finally:
            Path(draft).unlink(missing_ok=True)


def safe_name(name: str) -> str:
    """A name that is one plain file on every system."""
    name = _UNSAFE.sub("_", name.encode()[-200:].decode(errors="ignore"))
    return "_" + name if not name or _DEVICE.match(name) else name
