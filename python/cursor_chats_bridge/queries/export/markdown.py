"""A chat as Markdown, which is safe in a viewer that renders HTML."""

from __future__ import annotations

import html
from collections.abc import Iterator

from ...archive.messages import MessageRow
from . import layout, markdown_prose
from .layout import Document
from .markdown_prose import literal


def render(document: Document) -> Iterator[str]:
    yield f"# {literal(document.chat.chat_name)}\n\n"
    yield from (f"- **{name}:** {literal(value)}\n" for name, value in layout.facts(document).items())
    yield from (f"\n> **Alert:** {literal(alert)}\n" for alert in document.alerts)
    for turn in layout.turns(document.messages):
        yield f"\n## {turn.speaker} · {layout.clock(turn.first)}{' · rewound' if turn.is_rewound else ''}\n"
        for message in turn.messages:
            yield f"\n{_said(message) if message.kind in layout.SPEAKERS else _step(message)}\n"


def _said(message: MessageRow) -> str:
    text = markdown_prose.render(message.text, is_prompt=message.kind == "prompt")
    if message.output:
        text += "\n\n" + markdown_prose.fenced(layout.step_body(message))
    attached = ", ".join(map(literal, message.attachment_names))
    return f"{text}\n\nAttached: {attached}" if attached else text


def _step(step: MessageRow) -> str:
    # A viewer that does not render HTML reads the title as Markdown.
    title = html.escape(layout.step_title(step)).replace("[", "&#91;").replace("`", "&#96;")
    if not (body := layout.step_body(step)):
        return f"<details><summary>{title}</summary></details>"
    language = "diff" if layout.is_diff(step) else "text"
    body = markdown_prose.render(body) if layout.is_prose(step) else markdown_prose.fenced(body, language)
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
