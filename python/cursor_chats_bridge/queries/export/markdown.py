"""A chat as Markdown. Code stays as it is; HTML and remote images in prose are defused."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator

from ..results import Chat, Message
from . import layout

# An escape, a code span (in which a tag is inert), or what must be defused.
_PROSE = re.compile(r"\\.|(?<!`)(`{1,3})(?!`)[^`|]*\1(?!`)|<(?=[A-Za-z/!?])|!(?=\[)|`")


def render(chat: Chat, messages: Iterable[Message]) -> Iterator[str]:
    yield f"# {_defuse(layout.printable(chat.chat_name))}\n\n{_defuse(layout.printable(layout.byline(chat)))}\n"
    for speaker, message in layout.turns(messages):
        if speaker:
            yield f"\n## {speaker} · {layout.clock(message)}\n"
        yield f"\n{_prose(message.text) if message.kind in layout.SPEAKERS else _folded(message)}\n"


def _defuse(line: str) -> str:
    """A lone backtick is escaped too: paired with one on another line, it would change what counts as code."""
    return _PROSE.sub(lambda found: "\\" + found[0] if len(found[0]) == 1 else found[0], line)


def _prose(text: str) -> str:
    lines: list[str] = []
    for opening, block in layout.blocks(text):
        if opening is None:
            lines += map(_defuse, block)
        else:
            lines += [opening, *block, re.sub(r"^( *(?:`+|~+)).*", r"\1", opening)]
    return "\n".join(lines)


def _folded(message: Message) -> str:
    summary, body, is_diff = layout.folded(message)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    code = f"\n\n{fence}{'diff' if is_diff else 'text'}\n{body}\n{fence}\n\n" if body else ""
    return f"<details><summary>{html.escape(summary)}</summary>{code}</details>"
