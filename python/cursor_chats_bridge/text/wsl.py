"""Paths between Windows and a WSL distribution, for a server that runs on Windows while Claude runs in WSL."""

import os
import re

from . import paths

# Set by the entries that Install-CursorBridge -Wsl writes.
DISTRIBUTION_VARIABLE = "CURSOR_BRIDGE_WSL"
SHARE = "\\\\wsl.localhost\\"

_MOUNTED_DRIVE = re.compile(r"/mnt/([a-z])(?:/|$)")
_DRIVE = re.compile(r"([a-zA-Z]):(?:/|$)")


def caller() -> str:
    """The distribution in which the calling Claude runs, or an empty string."""
    return os.environ.get(DISTRIBUTION_VARIABLE, "")


def to_windows(path: str, distribution: str | None) -> str:
    """The Windows path of a full Linux path in a distribution. Any other path is returned as it is."""
    if not distribution or not path.startswith("/") or paths.is_share(path):
        return path
    if drive := _MOUNTED_DRIVE.match(path):
        return f"{drive[1].upper()}:/{path[drive.end() :]}".replace("/", "\\")
    return SHARE + distribution + path.replace("/", "\\")


def to_linux(path: str, distribution: str) -> str:
    """The path by which a distribution reaches a full Windows path. Any other path is returned as it is."""
    slashed = path.replace("\\", "/")
    if drive := _DRIVE.match(slashed):
        return f"/mnt/{drive[1].lower()}/{slashed[drive.end() :]}"
    share = re.match(rf"//wsl(?:\.localhost|\$)?/{re.escape(distribution)}(?:/|$)", slashed, re.IGNORECASE)
    return "/" + slashed[share.end() :] if share else path
