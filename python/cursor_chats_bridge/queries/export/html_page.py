"""A chat as one page, with no script and no outside request. All chat text goes through escape() or html_prose."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby

from ...archive.messages import MessageRow
from ...text import paths
from ...text.requests import is_continuation
from ...text.strings import counted, one_line
from ..results import Chat
from . import html_frame, html_prose, index_entry, layout
from .layout import Document, Section

# More steps in a row than this are folded away together.
_LOOSE_STEPS = 3
# On a narrow screen, a longer list of prompts would push the chat out of sight.
_OPEN_PROMPTS = 8
_STEP_NOUNS = {"command": "command", "edit": "edit", "delete": "deletion", "read": "read", "search": "lookup"}


def render(document: Document) -> Iterator[str]:
    title = layout.label(document.chat.chat_name)
    sample = " ".join([title, *(request.text[:200] for request in document.requests)])
    yield html_frame.start(title, index_entry.meta_tag(document), sample, "chat.css")
    numbers = {request.id: number for number, request in enumerate(document.requests, 1)}
    yield _header(document, title) + _prompt_list(document.requests) + "<main>\n"
    for turn in layout.turns(document.messages):
        yield from _turn(turn, numbers.get(turn.first.id), document.chat)
    if not document.messages.keys:
        yield '<p class="quiet">This chat has no messages to show.</p>\n'
    yield "</main>\n" + html_frame.END


def _header(document: Document, title: str) -> str:
    back = f'<a class="back" href="{html_frame.INDEX_NAME}">All chats</a>' if document.has_index else ""
    facts = "".join(
        f"<div><dt>{name}</dt><dd>{escape(text)}</dd></div>" for name, text in layout.facts(document).items()
    )
    alerts = "".join(f"<li>{escape(layout.label(alert))}</li>" for alert in document.alerts)
    alerts = alerts and f'<ul class="alerts" aria-label="Alerts">{alerts}</ul>'
    return f'<header>{back}<h1 dir="auto">{escape(title)}</h1>\n<dl>{facts}</dl>{alerts}</header>\n'


def _prompt_list(requests: list[MessageRow]) -> str:
    items = []
    for number, request in enumerate(requests, 1):
        text = one_line(
            layout.prose(request.text[:1000]).replace("`", "") or ", ".join(request.attachment_names) or "(no text)", 90
        )
        style = ' class="quiet"' if request.state != "current" or is_continuation(request.text) else ""
        mark = "(rewound) " if request.state != "current" else ""
        items.append(f'<li{style}><a href="#prompt-{number}">{mark}{escape(layout.label(text))}</a></li>\n')
    if not items:
        return ""
    summary = f"<summary>{counted(len(items), 'prompt')}</summary>"
    state = " open" if len(items) <= _OPEN_PROMPTS else ""
    return f"<nav><details{state}>{summary}<ol>\n{''.join(items)}</ol></details></nav>\n"


def _turn(turn: Section, number: int | None, chat: Chat) -> Iterator[str]:
    style = "request" if turn.first.is_request else "notice" if turn.first.kind == "notice" else "agent"
    anchor = f' id="prompt-{number}"' if number else ""
    other_model = turn.first.model if turn.first.model != chat.model else None
    notes = layout.label(" · ".join(filter(None, [layout.clock(turn.first), other_model])))
    badge = ' <span class="badge">rewound</span>' if turn.is_rewound else ""
    yield f'<section class="{style}{" rewound" if turn.is_rewound else ""}"{anchor}>'
    yield f'<h2>{turn.speaker}{badge} <span class="quiet">{escape(notes)}</span></h2>\n'
    for is_said, group in groupby(turn.messages, lambda message: message.kind in layout.SPEAKERS):
        messages = list(group)
        yield from map(_said, messages) if is_said else _steps(messages, chat.workspace_path)
    yield "</section>\n"


def _said(message: MessageRow) -> str:
    text = html_prose.render(message.text, is_prompt=message.kind == "prompt")
    if message.output:
        text += html_prose.preformatted(layout.step_body(message))
    attached = "".join(
        f'<li title="{escape(name)}">Attached: {escape(paths.last_part(name))}</li>'
        for name in map(layout.label, message.attachment_names)
    )
    attached = attached and f'<ul class="attachments">{attached}</ul>'
    return f'<div class="prose">{text}</div>{attached}\n'


def _steps(steps: list[MessageRow], project: str | None) -> Iterator[str]:
    """Tool calls and thoughts that follow each other."""
    if len(steps) <= _LOOSE_STEPS:
        yield '<div class="steps">'
    else:
        nouns = Counter(
            "thought" if s.kind == "thinking" else _STEP_NOUNS.get(s.action or "", "other call") for s in steps
        )
        failures = sum(map(layout.has_failed, steps))
        failed = f' · <span class="failed">{failures} failed</span>' if failures else ""
        counts = ", ".join(counted(count, noun) for noun, count in nouns.items())
        yield f'<details class="steps"><summary>{counts}{failed}</summary>\n'
    yield from (_step(step, project) for step in steps)
    yield "</div>\n" if len(steps) <= _LOOSE_STEPS else "</details>\n"


def _step(step: MessageRow, project: str | None) -> str:
    title, body = layout.step_title(step), layout.step_body(step)
    if step.path and not step.command:
        title = title.replace(layout.label(step.path), layout.label(paths.relative(step.path, project)))
    title = f'<span class="failed">{escape(title)}</span>' if layout.has_failed(step) else escape(title)
    if step.lines_added or step.lines_removed:
        title += f" <ins>+{step.lines_added or 0}</ins> <del>−{step.lines_removed or 0}</del>"
    if not body:
        return f'<div class="step">{title}</div>\n'
    if layout.is_prose(step):
        body = f'<div class="prose">{html_prose.render(body)}</div>'
    else:
        body = html_prose.diff(body) if layout.is_diff(step) else html_prose.preformatted(body)
    return f"<details><summary>{title}</summary>{body}</details>\n"
