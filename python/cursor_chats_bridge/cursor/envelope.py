"""The tags that Cursor wraps around a prompt before the model sees it, and the lines it writes in the user's name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import BridgeError
from ..text import when
from . import values, workspaces

# The text of a prompt that is only a picture, and the name of a picture that has none.
PICTURE_ONLY, UNNAMED_PICTURE = "[image]", "image"
# The text of a prompt that is only text from a terminal.
TERMINAL_TEXT_ONLY = "[terminal text]"

_OPENING = re.compile(r"\s*((?:\[(?:Image|File(?:: [^\]\n]{1,500})?)\]\s*)*)<([a-z_]{1,60})(?: [^<>]{0,500})?>")
_NOTIFICATIONS = ("system_notification", "task_notification", "agent_notification")
_CONTEXT = ("timestamp", "user_info", "system_reminder", "image_files", "attached_files", "rules", "git_status")
_TOOL_LISTS = ("available_subagent_types", "available_subagent_models", "dynamic_tools")
_ATTACHMENTS = {
    "image_files": re.compile(r"^(?:\d+\. |(?=/|[A-Za-z]:[\\/]))(.{1,4096})", re.MULTILINE),
    "attached_files": re.compile(r'^<(?!terminal_)\w{1,60} path="([^"\n]{1,4096})"', re.MULTILINE),
}
_TERMINAL_TEXT = re.compile(r"<terminal_selection(?: [^>\n]{0,2000})?>(.*?)(?:</terminal_selection>|\Z)", re.DOTALL)
_FILE_NOTE = re.compile(r"\[File: ([^\]\n]+)\]")
_INTERRUPTED = "Your previous response was interrupted."
_ABOUT_A_RESULT = re.compile(r"(?:task|subagent)(?:'s)? result")
_PLAN_BUILD = re.compile(r"(?:.*\n+)?Implement the plan as specified, it is attached for your reference\.")


@dataclass
class Unwrapped:
    text: str = ""
    time: int | None = None
    attachments: list[str] = field(default_factory=list)
    terminal_texts: list[str] = field(default_factory=list)
    # Whether Cursor wrote it, and whether it did so inside a notification tag.
    is_notice: bool = False
    is_notification: bool = False


def unwrap(source: str) -> Unwrapped:
    """What is inside the outer envelope, so that tags which the user typed survive. Pure context gives no text."""
    prompt, position, notices, names, has_picture = Unwrapped(), 0, list[str](), set[str](), False
    while opening := _OPENING.match(source, position):
        name, closing = opening[2], f"</{opening[2]}>"
        prompt.attachments += _FILE_NOTE.findall(opening[1])
        has_picture = has_picture or "[Image]" in opening[1] or name == "image_files"
        if name == "user_query":
            end = source.rfind(closing)
            return _with_query(
                prompt, source[opening.end() : end if end >= opening.end() else None], notices, has_picture
            )
        end = source.find(closing, opening.end())
        if end < 0:
            break
        body = source[opening.end() : end]
        if name == "timestamp":
            prompt.time = prompt.time or _stamp(body)
        elif name in _NOTIFICATIONS:
            notices.append(body.strip())
        elif name in _ATTACHMENTS:
            prompt.attachments += [_path(path.strip()) for path in _ATTACHMENTS[name].findall(body)]
        if name in ("attached_files", "terminal_selection"):
            prompt.terminal_texts += _TERMINAL_TEXT.findall(source[opening.start(2) - 1 : end])
        names.add(name)
        position = end + len(closing)
    rest = source[position:].strip()
    prompt.text = "\n".join(notices) if notices else rest if names.intersection(_CONTEXT) else source.strip()
    prompt.is_notification = bool(notices)
    is_tool_list = not rest and not names.isdisjoint(_TOOL_LISTS)
    prompt.is_notice = bool(notices) or is_tool_list or rest.startswith(_INTERRUPTED) or is_plan_build(rest)
    return prompt


def terminal_text(selections: Iterable[str]) -> str | None:
    """The texts that the user added from terminals, as one."""
    return "\n\n".join(text.strip("\r\n") for text in selections if text.strip()) or None


def is_plan_build(text: str) -> bool:
    """Whether this is what a plan's Build button sends: the plan's name and a fixed instruction."""
    return bool(_PLAN_BUILD.match(text[:1000]))


def _with_query(prompt: Unwrapped, query: str, notices: list[str], has_picture: bool) -> Unwrapped:
    typed = query.strip()
    prompt.text = "\n".join([*notices, typed]) or (PICTURE_ONLY if has_picture else "")
    if has_picture and not prompt.attachments:
        prompt.attachments.append(UNNAMED_PICTURE)
    # In every typed prompt seen a line feed follows the tag, and in none of Cursor's own follow-ups.
    is_follow_up = not query.startswith(("\n", "\r")) and bool(_ABOUT_A_RESULT.search(query[:200]))
    prompt.is_notification = bool(notices)
    prompt.is_notice = bool(notices) or is_follow_up or is_plan_build(typed)
    return prompt


def _path(given: str) -> str:
    return (workspaces.native_path(given) or given) if "://" in given else given


def _stamp(text: str) -> int | None:
    """The time in a tag such as "Monday, Jun 1, 2026, 3:30 PM (UTC+2)"."""
    try:
        # Said in 1970, a relative or clock-only time falls outside the range that counts as a time.
        return values.instant(max(when.parse(re.sub(r"[()]", "", text), 3 * when.DAY), 10**11))
    except BridgeError:
        return None
