"""Writing chats to files, a format a module."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...archive import messages as stored
from ...archive import selection
from ...archive.chats import ChatRow
from ...errors import BridgeError
from ...text import when
from ...text.strings import counted
from .. import results
from ..agents.alert import worded
from ..agents.alerts import alerts_of
from ..context import QueryContext
from ..history.messages import kinds_for, message_ids
from ..lookup import chat_lookup, checkouts
from ..results import Chat, Loadable, Progress
from . import file_writing, html_index, html_page, json_file, layout, markdown
from .html_frame import INDEX_NAME
from .layout import Document

_SUFFIXES = {"markdown": ".md", "json": ".json", "html": ".html"}
_FORMATS = {".md": "markdown", ".markdown": "markdown", ".json": "json", ".html": "html", ".htm": "html"}
_CHATS_PER_PROGRESS = 25


@dataclass(frozen=True)
class ExportedFile:
    path: str


@dataclass(frozen=True)
class _Choices:
    format: str
    # Empty for all kinds.
    kinds: list[str]
    include_rewound: bool
    index: bool


def export(
    context: QueryContext,
    *,
    chat_id: list[str],
    path: str,
    format: str = "",
    force: bool = False,
    kind: list[str] | None = None,
    include_rewound: bool = False,
    index: bool = False,
) -> Iterator[ExportedFile | Progress]:
    """Writes a file for each chat into a folder, or one chat to the file that the path names."""
    target = Path(path)
    named = None if target.is_dir() else _FORMATS.get(target.suffix.lower())
    format = format.lower() or named or ("html" if index else "markdown")
    if index and (named or format != "html"):
        raise BridgeError("BadIndex", "An index lists web pages in a folder. Give a folder, and -Format Html.")
    choices = _Choices(format, list(dict.fromkeys(kinds_for(None, kind))) if kind else [], include_rewound, index)
    chats = chat_lookup.refresh_and_find(context, chat_id)
    if named and len(chats) > 1:
        message = f"{path} names one file, but there are {len(chats)} chats. Give a folder."
        raise BridgeError("OneFileManyChats", message)
    context.warn_if_incomplete(chats)
    if chats and format != "json" and not layout.has_parser():
        text = "Prose is exported as plain text, because this Python lacks markdown-it-py. To have it rendered, run"
        context.warn(
            "NoMarkdownParser", f'{text} Install-CursorBridge, or "{sys.executable}" -m pip install markdown-it-py.'
        )
    for done, row in enumerate(chats):
        if done and done % _CHATS_PER_PROGRESS == 0:
            yield Progress("Exporting chats", f"{done:,} of {len(chats):,}", done / len(chats))
        chat = results.chat_of(context, row)
        file = target if named else target / (file_writing.file_stem(chat) + _SUFFIXES[format])
        yield from _written(context, file, _render(context, row, chat, choices), force)
    if index and target.is_dir():
        file = target / INDEX_NAME
        yield from _written(context, file, _render_index(context, target), force or html_index.is_index(file))
    if len(chats) > _CHATS_PER_PROGRESS:
        yield Progress("Exporting chats", "Done", 1)


def _written(context: QueryContext, file: Path, pieces: Iterator[str], overwrite: bool) -> list[ExportedFile]:
    """The file, once written. If it cannot be, that is an error beside the other files."""
    try:
        file_writing.write(file, pieces, overwrite=overwrite)
    except BridgeError as error:
        context.errors.append(error)
        return []
    return [ExportedFile(str(file))]


def _render(context: QueryContext, row: ChatRow, chat: Chat, choices: _Choices) -> Iterator[str]:
    kinds, load = choices.kinds, partial(stored.load, context.archive)
    ids = message_ids(context, row, kinds, choices.include_rewound, with_briefs="prompt" in kinds)
    if not ids:
        context.warn("NothingFound", "A chat has no messages of the kinds asked for, so its file has only a header.")
    if choices.format == "json":
        yield from json_file.render(chat, results.messages(context, ids))
        return
    request_ids = (
        message_ids(context, row, ["prompt"], choices.include_rewound) if "prompt" in kinds or not kinds else []
    )
    # Alerts quote commands, which is not wanted where tool calls are left out.
    alerts = worded(alerts_of(context, row, chat.agent_state)) if "tool" in kinds or not kinds else []
    document = Document(
        chat,
        checkouts.main_workspace(context, row),
        Loadable(ids, load),
        list(load(request_ids)),
        kinds,
        alerts,
        _prompts_by_day(context, row),
        choices.index,
    )
    yield from html_page.render(document) if choices.format == "html" else markdown.render(document)


def _prompts_by_day(context: QueryContext, chat: ChatRow) -> dict[str, int]:
    """How many prompts were typed on each day. Those that a fork inherited count in the chat they came from."""
    own = (
        request
        for request in selection.requests(context.archive, chat.number)
        if request.kind == "prompt" and not request.inherited
    )
    return dict(Counter(when.local(prompt.time).date().isoformat() for prompt in own))


def _render_index(context: QueryContext, folder: Path) -> Iterator[str]:
    pages, others = html_index.pages_in(folder)
    if others:
        text = f"The index leaves out {counted(len(others), 'other HTML file')} in {folder}, such as {others[0].name}."
        context.warn("NotInIndex", f"{text} A chat is listed once it is exported again.")
    yield from html_index.render(pages, when.local(context.now))
