"""The index of a folder of exported pages: activity by day, then the chats by project and date."""

from __future__ import annotations

import calendar
import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from html import escape
from pathlib import Path
from urllib.parse import quote

from ...text.strings import counted, well_formed
from . import html_frame, index_entry, layout
from .index_entry import IndexEntry

_MARK = '<meta name="cursor-chat-index" content="1">'
_OPEN_MONTHS = 12
_SHADES = 4


@dataclass(frozen=True)
class IndexedPage:
    file: Path
    entry: IndexEntry


def is_index(file: Path) -> bool:
    """Whether the file is an index that an export wrote."""
    with suppress(OSError):
        return _MARK in index_entry.head_of(file)
    return False


def pages_in(folder: Path) -> tuple[list[IndexedPage], list[Path]]:
    """The folder's pages, the most recently active first, and its other HTML files."""
    pages, others = {}, []
    files = (file for file in folder.iterdir() if file.suffix.lower() in (".html", ".htm") and file.is_file())
    # A chat that was renamed has two pages. The one written last stands for it.
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns):
        if entry := index_entry.read(file):
            pages[entry.chat_id] = IndexedPage(file, entry)
        elif not is_index(file):
            others.append(file)
    return sorted(pages.values(), key=lambda page: page.entry.time, reverse=True), others


def render(pages: list[IndexedPage], now: datetime) -> Iterator[str]:
    projects: dict[tuple[str, str], list[IndexedPage]] = {}
    prompts: Counter[date] = Counter()
    for page in pages:
        projects.setdefault((page.entry.project or "No project", page.entry.project_path), []).append(page)
        prompts.update({date.fromisoformat(day): count for day, count in page.entry.prompts_by_day.items()})
    yield html_frame.start("Cursor chats", _MARK, " ".join(page.entry.title for page in pages), "index.css")
    yield (
        f'<header><h1>Cursor chats</h1><p class="quiet">{counted(len(pages), "chat")} and '
        f"{counted(prompts.total(), 'prompt')} in {counted(len(projects), 'project')}: "
        f"the pages that were in this folder on {now:%Y-%m-%d at %H:%M}.</p></header>\n<main>\n"
    )
    yield from _activity(prompts)
    yield '<nav aria-label="Projects"><ul>\n'
    for number, ((name, path), own) in enumerate(projects.items(), 1):
        link = f'<a href="#project-{number}" title="{_text(path)}">{_text(name)}'
        yield f'<li>{link} <span class="quiet">{len(own):,}</span></a></li>\n'
    yield "</ul></nav>\n"
    for number, ((name, path), own) in enumerate(projects.items(), 1):
        yield f'<section id="project-{number}"><h2>{_text(name)} <span class="quiet">{_text(path)}</span></h2><ul>\n'
        yield from map(_row, own)
        yield "</ul></section>\n"
    yield "</main>\n" + html_frame.END


def _text(text: str) -> str:
    return escape(layout.label(well_formed(text)))


def _row(page: IndexedPage) -> str:
    entry = page.entry
    flags = {"deleted": entry.is_deleted, "subagent": entry.is_subagent}
    badges = "".join(f' <span class="badge">{name}</span>' for name, applies in flags.items() if applies)
    notes = " · ".join(filter(None, [_text(entry.branch), counted(entry.prompts, "prompt") if entry.prompts else ""]))
    link = f'<a href="{quote(os.fsencode(page.file.name))}">{_text(entry.title) or "Untitled"}</a>'
    return f'<li><time>{entry.time:%Y-%m-%d}</time><span>{link}{badges}</span><span class="quiet">{notes}</span></li>\n'


def _activity(prompts: Counter[date]) -> Iterator[str]:
    """A small calendar for each month that has a prompt. A day's shade is its rank among the active days."""
    if not prompts:
        return
    ranked = sorted(set(prompts.values()))
    shades = {
        day: _SHADES - _SHADES * (len(ranked) - 1 - bisect_left(ranked, n)) // len(ranked) for day, n in prompts.items()
    }
    months = [_month(*month, prompts, shades) for month in sorted({(day.year, day.month) for day in prompts})]
    scale = "".join(f'<i class="shade-{shade}"></i>' for shade in range(_SHADES + 1))
    yield f'<h2 class="activity">Prompts by day <span class="quiet scale">0 {scale} {ranked[-1]:,}</span></h2>\n'
    if earlier := months[:-_OPEN_MONTHS]:
        summary = f'<summary class="quiet">{counted(len(earlier), "earlier month")}</summary>'
        yield f'<details>{summary}<div class="months">{"".join(earlier)}</div></details>\n'
    yield f'<div class="months">{"".join(months[-_OPEN_MONTHS:])}</div>\n'


def _month(year: int, month: int, prompts: Counter[date], shades: dict[date, int]) -> str:
    first_weekday, length = calendar.monthrange(year, month)
    days = [date(year, month, number) for number in range(1, length + 1)]
    cells = "<i></i>" * first_weekday + "".join(
        f'<i class="shade-{shades.get(day, 0)}" title="{day:%a} {day}: {counted(prompts[day], "prompt")}">{day.day}</i>'
        for day in days
    )
    name, total = f"{calendar.month_abbr[month]} {year}", sum(prompts[day] for day in days)
    picture = f'<div class="days" role="img" aria-label="{counted(total, "prompt")} in {name}">{cells}</div>'
    return f'<figure><figcaption>{name} <span class="quiet">{total:,}</span></figcaption>{picture}</figure>\n'
