"""What the Markdown and HTML exports share: the facts of the header, the turns, and cleaned text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import chain, groupby

from ...archive.messages import MessageRow
from ...model import Workspace
from ...text import when
from ...text.strings import printable
from ...text.terminal import clean_output
from ..results import Chat, Loadable

SPEAKERS = {"prompt": "User", "reply": "Assistant", "notice": "Cursor"}
# The parser reads about half a megabyte a second, and far less of some hostile text.
MAX_PARSED = 100_000
_PLURALS = {"prompt": "prompts", "reply": "replies", "thinking": "thoughts", "tool": "tool calls", "notice": "notices"}


@dataclass(frozen=True)
class Document:
    """A chat, as far as it is exported."""

    chat: Chat
    project: Workspace
    messages: Loadable[MessageRow]
    # Those of the messages that start a turn.
    requests: list[MessageRow]
    # Empty for all kinds.
    kinds: list[str]
    alerts: list[str]
    prompts_by_day: dict[str, int]
    has_index: bool


@dataclass(frozen=True)
class Section:
    """Messages under one heading: a prompt, or all that the agent then did."""

    speaker: str
    first: MessageRow
    messages: Iterator[MessageRow]

    @property
    def is_rewound(self) -> bool:
        return self.first.state != "current"


@cache
def has_parser() -> bool:
    try:
        import_module("markdown_it")
    except ImportError:
        return False
    return True


def can_parse(text: str) -> bool:
    return has_parser() and len(text) <= MAX_PARSED


def prose(text: str) -> str:
    """A message's text without the colour codes of a pasted log, or any other control character."""
    return printable(clean_output(text.replace("\r\n", "\n").replace("\r", "\n"))).strip("\n").rstrip()


def has_pasted_code(text: str) -> bool:
    """Whether a later line is indented, other than as the item of a list: the sign of code, a log or a traceback."""
    return bool(re.search(r"\n(?: {2,}|\t+)(?![-*] |\d+\. )\S", text))


def label(text: str) -> str:
    """A title, path or command on one line, without control characters."""
    return printable(" ".join(text.split()))


def facts(document: Document) -> dict[str, str]:
    """The header's labels and values, as far as they are known."""
    chat = document.chat
    notes = {
        "deleted from Cursor": chat.state == "deleted",
        "incomplete: some of Cursor's records are missing or unreadable": chat.is_incomplete,
        "a subagent": chat.is_subagent,
    }
    values = {
        "Project": chat.workspace_path or chat.workspace_name,
        "Branch": chat.branch,
        "Model": chat.model,
        "Started": chat.created and f"{chat.created:%Y-%m-%d %H:%M}",
        "Last active": f"{chat.last_activity:%Y-%m-%d %H:%M %z}",
        "State": "; ".join([chat.agent_state, *(note for note, applies in notes.items() if applies)]),
        "Shows": document.kinds and "only " + ", ".join(_PLURALS[kind] for kind in document.kinds),
        "Chat": chat.chat_id,
    }
    return {name: label(value) for name, value in values.items() if value}


def turns(messages: Iterable[MessageRow]) -> Iterator[Section]:
    """The messages by speaker. Each turn's must be used before the next turn is taken."""
    for (speaker, *_), group in groupby(messages, _turn_key):
        first = next(group)
        yield Section(speaker, first, chain([first], group))  # noqa: B031


def _turn_key(message: MessageRow) -> tuple[str, bool, int]:
    speaker = "Parent agent" if message.action == "brief" else SPEAKERS.get(message.kind, "Assistant")
    return speaker, message.state == "current", message.id if message.is_request else 0


def clock(message: MessageRow) -> str:
    return f"{'about ' if message.estimated else ''}{when.local(message.time):%Y-%m-%d %H:%M}"


def step_title(step: MessageRow) -> str:
    """The line that stands for a tool call or a thought while it is folded."""
    if step.kind == "thinking":
        return "Thinking"
    return (f"({step.status}) " if step.status in ("running", "waiting") else "") + label(step.text)


def is_prose(step: MessageRow) -> bool:
    return step.kind == "thinking" or step.action == "plan"


def is_diff(step: MessageRow) -> bool:
    return step.action in ("edit", "delete") and bool(step.lines_added or step.lines_removed or not has_failed(step))


def has_failed(step: MessageRow) -> bool:
    return bool(step.exit_code) or step.status == "error"


def step_body(step: MessageRow) -> str:
    """What a tool call was given and what it gave, the text of a thought, or the terminal text added to a prompt."""
    if step.kind == "thinking":
        return prose(step.text)
    output = step.output or ""
    parts = [step.command and f"$ {step.command}", step.arguments, output if is_diff(step) else clean_output(output)]
    return printable("\n".join(filter(None, parts))).strip("\n")
