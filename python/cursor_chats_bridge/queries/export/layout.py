"""What the Markdown and HTML exports share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..results import Chat, Message

SPEAKERS = {"prompt": "User", "reply": "Assistant", "notice": "Cursor"}

_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})(.*)")
# An export may be printed in a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def byline(chat: Chat) -> str:
    notes = [chat.workspace_path, f"chat {chat.chat_id}", f"last active {chat.last_activity:%Y-%m-%d %H:%M %z}"]
    notes += ["deleted from Cursor" if chat.state == "deleted" else None, "incomplete" if chat.is_incomplete else None]
    return " · ".join(filter(None, notes))


def turns(messages: Iterable[Message]) -> Iterator[tuple[str | None, Message]]:
    """Each message, with its speaker where a new heading is due."""
    speaker = None
    for message in messages:
        before, speaker = speaker, SPEAKERS.get(message.kind, "Assistant")
        yield speaker if speaker != before or message.kind == "prompt" else None, message


def clock(message: Message) -> str:
    return f"{'about ' if message.time_is_estimated else ''}{message.time:%Y-%m-%d %H:%M}"


def folded(message: Message) -> tuple[str, str, bool]:
    """The summary and the body of a tool call or a thought, and whether the body is a diff."""
    if message.kind == "thinking":
        return "Thinking", printable(message.text), False
    body = "\n".join(filter(None, [message.command and f"$ {message.command}", message.output]))
    return printable(message.text), printable(body).rstrip("\n"), bool(message.path and not message.command)


def blocks(text: str) -> Iterator[tuple[str | None, list[str]]]:
    """Runs of prose (None) and of fenced code (its opening line). An unclosed fence ends with the text."""
    opening: re.Match[str] | None = None
    lines: list[str] = []
    for line in printable(text).split("\n"):
        fence = _FENCE.fullmatch(line)
        closes = opening and fence and fence[2].startswith(opening[2]) and not fence[3].strip()
        # A fence inside a list item ends where the indentation does.
        if opening and (closes or (line.strip() and not line.startswith(opening[1]))):
            yield opening[0], lines
            opening, lines = None, []
            if closes:
                continue
        if fence and not opening:
            yield None, lines
            opening, lines = fence, []
        else:
            lines.append(line)
    yield opening[0] if opening else None, lines
