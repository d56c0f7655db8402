"""The files and folders that a chat's messages name, by which the chat can be excluded."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ..text import paths
from .connection import Archive

_WORD = re.compile(r"""(?:\\ |[^\s"'`;|&<>(),=])+""")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])""")
_NEW_FOLDER = re.compile(r"""\b(?:cd|pushd|set-location) +["']?([\w.-]+)""", re.IGNORECASE)
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\}|\$env:USERPROFILE|%USERPROFILE%)(?=[\\/])", re.IGNORECASE)
_GIT_BASH_DRIVE = re.compile(r"^/([a-z])(?=/)")


def of_message(path: str | None, command: str | None, attachments: list[str]) -> list[str]:
    """A message's paths. Those in a command are taken from its working folder, which is ``path``."""
    in_command = [paths.resolve(word, path) for word in _in_command(command)] if command else []
    return [*filter(None, [path]), *in_command, *attachments]


def of_chat(archive: Archive, chat: int) -> list[str]:
    """The paths of a stored chat, as Cursor recorded them."""
    sql = "SELECT DISTINCT ifnull(recorded_path, path), command, attachments FROM messages WHERE chat = ?"
    return [
        named
        for path, command, attachments in archive.rows(sql, chat)
        for named in of_message(path, command, json.loads(attachments or "[]"))
    ]


def _in_command(command: str) -> set[str]:
    """Whatever may be a path. The line is not parsed, so that paths in scripts and nested commands count too."""
    words = [word.replace("\\ ", " ") for word in _WORD.findall(command)] + _QUOTED.findall(command)
    return {*map(_expanded, filter(paths.looks_like_path, words)), *_NEW_FOLDER.findall(command)}


def _expanded(word: str) -> str:
    if home := _HOME.match(word):
        return str(Path.home()) + word[home.end() :]
    return _GIT_BASH_DRIVE.sub(r"\1:", word)
