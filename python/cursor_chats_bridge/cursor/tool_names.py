"""What each of Cursor's tools does. The database, transcripts and model messages name the same tools differently."""

from __future__ import annotations

import re
from functools import lru_cache

from ..model import Action

# In the form that ``plain`` gives.
_NAMES: dict[Action, str] = {
    "command": "runterminalcommand runterminalcmd shell bash",
    "edit": "editfile searchreplace write writefile applypatch multiedit strreplace edit editnotebook reapply",
    "delete": "deletefile delete",
    "read": "readfile read readlints listdir ls webfetch fetchrules",
    "search": "ripgreprawsearch grep rg grepsearch globfilesearch glob filesearch codebasesearch semanticsearch "
    "semanticsearchfull websearch",
    "plan": "createplan",
    "todos": "todowrite",
    "question": "askquestion",
    "other": "task await switchmode getmcptools getdynamictools",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}


@lru_cache(maxsize=256)
def plain(name: str) -> str:
    """The name in lower case, without underscores or a version suffix."""
    return re.sub(r"_v\d+$|[_-]", "", name.lower())


def action(name: str) -> Action:
    return _ACTIONS.get(plain(name), "other")


def is_mcp(name: str) -> bool:
    return name.startswith(("mcp-", "mcp_"))


def is_known(name: str) -> bool:
    return plain(name) in _ACTIONS or is_mcp(name)


def is_wrapper(name: str) -> bool:
    """Whether the tool only calls another, which its arguments name."""
    return plain(name) in ("calldynamictool", "callmcptool")


def reads_a_file(name: str) -> bool:
    return plain(name) in ("readfile", "read")
