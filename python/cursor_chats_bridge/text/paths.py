"""Comparing paths from any system, on any system."""

import ntpath
import posixpath
import re
import unicodedata
from urllib.parse import unquote

_DRIVE = re.compile(r"/?([a-zA-Z]:)(?=/|$)|/mnt/([a-z])(?=/|$)")
_WSL_SHARE = re.compile(r"//wsl(?:\.localhost|\$)/", re.IGNORECASE)


def key(path: str) -> str:
    """One spelling for a path: forward slashes, no dots, and lower case where Windows ignores case."""
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    if path[:7].lower() == "file://":
        path = unquote(path[7:] if path[7:8] == "/" else path[5:])
    path = _WSL_SHARE.sub("//wsl/", path.removeprefix("//?/"), count=1)
    if drive := _DRIVE.match(path):
        letter = drive[1] or drive[2] + ":"
        return (letter + posixpath.normpath("/" + path[drive.end() :].lstrip("/")).rstrip("/")).lower()
    return posixpath.normpath(path).lower() if path.startswith("//") else posixpath.normpath(path)


def is_absolute(path_key: str) -> bool:
    return path_key.startswith("/") or path_key[1:2] == ":"


def resolve(path: str, folder: str | None) -> str:
    """The key of a path, taken from the folder if it is relative."""
    own = key(path)
    return own if is_absolute(own) or not folder else key(f"{key(folder)}/{own}")


def contains(folder_key: str, path_key: str) -> bool:
    """Whether the path is the folder or lies in it. ``app`` does not contain ``app-v2``."""
    return path_key == folder_key or path_key.startswith(folder_key.rstrip("/") + "/")


def last_part(path: str) -> str:
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1] or path


def relative(path: str, folder: str | None) -> str:
    """The path from the folder, in its own letter case, if it lies inside; otherwise the path as it is."""
    if folder:
        inner, outer = key(path), key(folder)
        if inner != outer and contains(outer, inner):
            depth = inner.count("/") - outer.rstrip("/").count("/")
            return "/".join(re.split(r"[\\/]+", path)[-depth:])
    return path


def looks_like_path(text: str) -> bool:
    return text in (".", "..", "~") or "/" in text or "\\" in text or bool(_DRIVE.match(text))


def native(path: str) -> str:
    """A full path as its own system writes it: one kind of slash, none at the end, and no dots."""
    return ntpath.normpath(path) if is_windows(path) else posixpath.normpath(path.replace("\\", "/"))


def is_windows(path: str) -> bool:
    """Whether a full path begins with a drive letter or a network share."""
    return path[1:2] == ":" or is_share(path)


def is_share(path: str) -> bool:
    return path[:2].replace("\\", "/") == "//"
