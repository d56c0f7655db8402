"""A chat as one page, with no script and no outside request. All chat text goes through escape()."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape

from ..results import Chat, Message
from . import layout

_HEAD = """<!DOCTYPE html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: 0; }
h2 { font-size: .85rem; margin: 1.6rem 0 .3rem; }
h2 span, .byline, summary, .call { opacity: .7; font-weight: normal; font-size: .85rem; }
.text { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4rem 0; }
.prompt { background: #3b82f61c; border-radius: 8px; padding: .3rem .9rem; }
pre, code { font: .85rem/1.45 ui-monospace, Consolas, monospace; background: #8882; border-radius: 5px; }
pre { padding: .6rem .8rem; overflow-x: auto; margin: .4rem 0; }
code { padding: .1rem .25rem; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.call { margin-left: 1.05em; overflow-wrap: anywhere; }
.failed summary { color: #dc2626; opacity: 1; }
ins, del { text-decoration: none; }
ins { background: #22c55e33; }
del { background: #ef444433; }
</style>
"""


def render(chat: Chat, messages: Iterable[Message]) -> Iterator[str]:
    title, byline = escape(layout.printable(chat.chat_name)), escape(layout.printable(layout.byline(chat)))
    yield f'{_HEAD}<title>{title}</title></head><body>\n<h1>{title}</h1>\n<p class="byline">{byline}</p>\n'
    for speaker, message in layout.turns(messages):
        if speaker:
            yield f"<h2>{speaker} <span>{layout.clock(message)}</span></h2>\n"
        yield f"{_prose(message) if message.kind in layout.SPEAKERS else _folded(message)}\n"
    yield "</body></html>\n"


def _prose(message: Message) -> str:
    parts = []
    for opening, lines in layout.blocks(message.text):
        text = escape("\n".join(lines).strip("\n"))
        if opening is not None:
            parts.append(f"<pre>{text}</pre>")
        elif text:
            parts.append('<div class="text" dir="auto">' + re.sub(r"`([^`\n]+)`", r"<code>\1</code>", text) + "</div>")
    return f'<section class="{message.kind}">{"".join(parts)}</section>'


def _folded(message: Message) -> str:
    summary, body, is_diff = layout.folded(message)
    if not body:
        return f'<div class="call">{escape(summary)}</div>'
    lines = escape(body).split("\n")
    if is_diff:
        tags = {"+": "<ins>{}</ins>", "-": "<del>{}</del>"}
        lines = [tags.get(line[:1], "{}").format(line) for line in lines]
    shown = "\n".join(lines)
    shown = f'<div class="text">{shown}</div>' if message.kind == "thinking" else f"<pre>{shown}</pre>"
    style = ' class="failed"' if message.exit_code or message.status == "error" else ""
    return f"<details{style}><summary>{escape(summary)}</summary>{shown}</details>"
