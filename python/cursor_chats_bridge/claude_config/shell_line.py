"""A command as one line for a shell, and back: PowerShell on Windows, and sh elsewhere."""

import re
import shlex
from collections.abc import Sequence

from ..text.strings import POWERSHELL_QUOTE, powershell_string

_WORD = re.compile(rf"'((?:{POWERSHELL_QUOTE}{{2}}|[^'])*)'|(\S+)")
_PLAIN = re.compile(r"[\w./:-]+")


def join(command: Sequence[str], platform: str) -> str:
    if platform != "win32":
        return shlex.join(command)
    # Unless the program's path needs quotes, the line also works in Git Bash, which Cursor may run it with.
    program = command[0].replace("\\", "/")
    start = program if _PLAIN.fullmatch(program) else f"& {_quoted(program)}"
    return " ".join([start, *map(_quoted, command[1:])])


def split(line: str, platform: str) -> list[str]:
    """The words of a line that ``join`` wrote. Another line gives its words roughly, or none."""
    if platform == "win32":
        doubled = rf"({POWERSHELL_QUOTE})\1"
        return [bare or re.sub(doubled, r"\1", quoted) for quoted, bare in _WORD.findall(line) if bare != "&"]
    try:
        return shlex.split(line)
    except ValueError:
        return []


def _quoted(word: str) -> str:
    return word if _PLAIN.fullmatch(word) else powershell_string(word)
