"""One tool call: its project, its place in a paged answer, and the shape of its reply."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, is_dataclass
from datetime import datetime
from typing import Any

from ...errors import BridgeError
from ...queries.context import QueryContext
from ...queries.lookup import scope
from ...queries.results import Loadable
from ...text import wsl
from . import paging
from .paging import Item

# The names that users of the earlier scripts rely on.
_RENAMED = {"chat_id": "composer_id", "chat_name": "composer_name", "parent_id": "parent_composer_id"}
_RENAMED |= {"active_chat_id": "active_composer_id"}
_USUAL_VALUES = {"state": ("current",), "kind": ("prompt", "reply"), "status": ("completed",)}
_PATH_FIELD = re.compile(r"(path|file|folder)s?$")
_LONGEST_IN_TOKEN = 120
_NOTES_BUDGET = 2200

Tool = Callable[..., Item]

IN_CHAT = ("chat_id", "chat_name", "workspace_id", "workspace_path")


def plain(result: Any, *without: str) -> Item:
    """A result as JSON, without the fields that are empty, false or have their usual value."""
    item: Item = {}
    for name, value in vars(result).items():
        if name in without or value is None or value is False or value in ("", [], *_USUAL_VALUES.get(name, ())):
            continue
        if isinstance(value, datetime):
            value = value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")
        elif isinstance(value, list):
            value = [plain(part) if is_dataclass(part) else part for part in value]
        item[_RENAMED.get(name, name)] = value
    return item


def renderer(results: Loadable[Any], *without: str) -> Callable[[int], Item | None]:
    """A function that loads one item of a long answer as JSON."""
    return lambda key: next((plain(item, *without) for item in results.load([key])), None)


def _with_linux_paths(value: Any, distribution: str, name: str = "") -> Any:
    """A JSON value whose path fields are spelled as a Claude in WSL can open them. Chat text stays as it is."""
    if isinstance(value, dict):
        return {key: _with_linux_paths(part, distribution, key) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_linux_paths(part, distribution, name) for part in value]
    return wsl.to_linux(value, distribution) if isinstance(value, str) and _PATH_FIELD.search(name) else value


@dataclass
class Call:
    context: QueryContext
    tool: str
    arguments: dict[str, Any]
    # From the token of an earlier page: the key and part to resume at, the direction, and what was pinned.
    resumed: dict[str, Any] = field(default_factory=dict)
    pinned: dict[str, Any] = field(default_factory=dict)
    # Takes the seconds spent and the seconds allowed. It raises once the call has been cancelled.
    on_progress: Callable[[float, float], None] = lambda spent, allowed: None
    # The name that the MCP client gave itself.
    client: str = ""

    def pin(self, name: str, value: Any) -> Any:
        """Returns the value that the first page had, so that later pages share it."""
        self.pinned[name] = self.resumed.get("pinned", {}).get(name, value)
        return self.pinned[name]

    def pinned_earlier(self, name: str) -> Any:
        """What the first page pinned under this name, or None on the first page."""
        return self.resumed.get("pinned", {}).get(name)

    def workspace(self, given: str) -> list[str] | None:
        """The patterns for a query: those given, or else Claude's project."""
        return scope.or_project(self.context, given, is_project_known=bool(os.environ.get("CLAUDE_PROJECT_DIR")))

    def token(self, key: Any, part: int, backward: bool) -> str:
        """The token of the page that starts at this key. Long arguments stay out of it; the caller repeats them."""
        short = {name: value for name, value in self.arguments.items() if paging.size(value) <= _LONGEST_IN_TOKEN}
        place = {"key": key, "part": part, "backward": backward, "now": self.context.now, "pinned": self.pinned}
        return paging.to_token({"for": self.tool, "arguments": short, **place})

    def listing(
        self,
        name: str | None,
        keys: Sequence[Hashable],
        render: Callable[[Any], Item | None],
        limit: int,
        *,
        backward: bool = False,
        header: Item | None = None,
    ) -> Item:
        """One page. Going backward, the first page has the end of the list; a page is always in the list's order."""
        backward, total = self.resumed.get("backward", backward), len(keys)
        keys = keys[::-1] if backward else keys
        if self.resumed:
            if self.resumed["key"] not in keys:
                raise BridgeError("StaleToken", "The list has changed since that token. Call again without page.")
            keys = keys[keys.index(self.resumed["key"]) :]
        room = paging.ITEMS_BUDGET - paging.size(header or {})
        page = paging.page(keys, render, self.resumed.get("part", 0), limit, room)
        top: Item = {}
        if page.resume:
            what = "the rest of this one" if page.resume[1] else f"{page.remaining} {'earlier' if backward else 'more'}"
            top["shortened"] = f"Not all is shown. For {what}, repeat the call with page set to next_page."
            top["next_page"] = self.token(*page.resume, backward)
        items = page.items[::-1] if backward else page.items
        body = {"total": total, name: items} if name else items[0] if items else {}
        return self.reply({**(header or {}), **body}, top)

    def reply(self, body: Item, top: Item | None = None) -> Item:
        """The whole reply: the notes, the body, and then the scope and freshness."""
        context, notes = self.context, list[str]()
        if context.errors:
            raise context.errors[0]
        for note in context.warnings:
            advice = ' Pass workspace="*" to cover all.' if note.code == "UnknownWorkspace" else ""
            notes.append(paging.clip(note.text, max(_NOTES_BUDGET // len(context.warnings) - 50, 20)) + advice)
        basis = {
            "scope": paging.clip(" ".join(dict.fromkeys(context.remarks)), 400),
            "freshness": context.freshness(),
        }
        if distribution := wsl.caller():
            body = _with_linux_paths(body, distribution)
        return {**(top or {}), **({"notes": notes} if notes else {}), **body, **{k: v for k, v in basis.items() if v}}
