"""The main questions as commands, for machines that have no PowerShell. Each is as thin as its cmdlet."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ...queries.agents.handoff import Handoff
    from ...queries.context import QueryContext
    from ...queries.results import Message
    from ...queries.search.literal import SearchHit

_workspace = click.option("--workspace", multiple=True, help="A workspace's name, path or id. The default is all.")
_since = click.option("--since", help="09:00, 2h, 3d, today, monday, a date or ISO 8601.")
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")


@click.command()
@_since
@click.option("--until", help="The end of the period, written like --since.")
@_workspace
@click.option("--kind", multiple=True, help="prompt, reply, thinking, tool or notice. The default is the first two.")
@click.option("--last", type=click.IntRange(1), help="Only the last so many.")
@_json
def journal(as_json: bool, **arguments: Any) -> None:
    """Show what was said, across chats."""
    from ...queries.history.journal import entries

    _ask(entries, arguments, None if as_json else _message_lines)


@click.command()
@click.argument("query", nargs=-1, required=True)
@_workspace
@_since
@click.option("--first", type=click.IntRange(1), help="Only the first so many.")
@_json
def search(as_json: bool, query: tuple[str, ...], **arguments: Any) -> None:
    """Find a phrase in every chat, deleted ones too."""
    from ...queries.search.literal import search as literal_search

    _ask(literal_search, arguments | {"query": " ".join(query)}, None if as_json else _hit_lines)


@click.command()
@click.argument("name", metavar="[WORKSPACE]", nargs=-1)
@_workspace
@click.option("--chat-id", multiple=True, help="A chat's id or title, or a unique part of it.")
@_json
def handoff(as_json: bool, name: tuple[str, ...], workspace: tuple[str, ...], **arguments: Any) -> None:
    """Show all that is needed to take over from Cursor's agent."""
    from ...queries.agents.handoff import handoff as handoffs

    _ask(handoffs, arguments | {"workspace": name + workspace}, None if as_json else _handoff_lines)


COMMANDS = [journal, search, handoff]


def _ask(
    query: Callable[..., Iterable[Any]], arguments: dict[str, Any], view: Callable[[Any], Iterable[str]] | None
) -> None:
    """Prints a query's results through a view, or as JSON, and its warnings on standard error."""
    from dataclasses import asdict
    from datetime import datetime

    from ...queries.context import answer, explain
    from ...sync.run import Options
    from ...text.strings import printable, well_formed

    def work(context: QueryContext) -> tuple[QueryContext, list[Any]]:
        given = {name: list(value) if isinstance(value, tuple) else value for name, value in arguments.items()}
        return context, list(query(context, **given))

    home: Path = click.get_current_context().obj
    try:
        context, results = answer(home, work, Options(seconds=60, lock_seconds=2), str(Path.cwd()))
    except Exception as error:
        raise click.ClickException(printable(well_formed(str(explain(home, error))))) from error
    for line in [f"Warning: {note.text}" for note in context.warnings] + [
        f"Error: {failure}" for failure in context.errors
    ]:
        click.echo(printable(line), err=True)
    if view:
        _print_by_chat(results, view)
    else:
        # ASCII, so that no code page can garble it.
        click.echo(json.dumps(list(map(asdict, results)), indent=2, default=datetime.isoformat))
    sys.exit(bool(context.errors))


def _print_by_chat(results: Iterable[Any], view: Callable[[Any], Iterable[str]]) -> None:
    from ...text.strings import printable

    shown = None
    for result in results:
        if result.chat_id != shown:
            place = ", ".join(filter(None, [result.workspace_path, result.chat_id[:8]]))
            click.echo(("\n" if shown else "") + printable(" ".join(f"{result.chat_name} ({place})".split())))
            shown = result.chat_id
        click.echo(printable("\n".join(view(result))))


def _row(label: str, text: str) -> str:
    return f"  {label} " + text.replace("\n", "\n" + " " * (len(label) + 3))


def _message_lines(message: Message) -> Iterator[str]:
    speaker = message.role if message.kind in ("prompt", "reply") else message.kind
    yield _row(
        f"{message.time:%Y-%m-%d %H:%M} {speaker:9}",
        ("[rewound] " if message.state == "rewound" else "") + message.text,
    )


def _hit_lines(hit: SearchHit) -> Iterator[str]:
    yield _row(
        f"{hit.time:%Y-%m-%d %H:%M} {hit.matched_in:8}", ("[rewound] " if hit.state == "rewound" else "") + hit.snippet
    )


def _handoff_lines(handoff: Handoff) -> Iterator[str]:
    sections: dict[str, Iterable[str | None]] = {
        "Alerts": handoff.alerts,
        "State": [f"{handoff.state}: {handoff.evidence}"],
        "Began": [handoff.first_request],
        "Goal": [handoff.goal],
        "Then": [f"- {request}" for request in handoff.requests],
        "Answers": [handoff.in_reply_to],
        "Request": [handoff.latest_request] if handoff.latest_request != handoff.goal else [],
        "Reply": [handoff.latest_reply],
        "Plan": [handoff.plan],
        "To do": handoff.open_todos,
        "Files": [file.path for file in handoff.files],
        "Commands": [
            f"[{run.outcome}] {run.command}" + (f" ({run.summary})" if run.summary else "") for run in handoff.commands
        ],
        "Others": [f"{chat.chat_id[:8]} {chat.chat_name} ({chat.agent_state})" for chat in handoff.other_chats],
        "Left out": handoff.left_out,
    }
    for label, lines in sections.items():
        if text := "\n".join(filter(None, lines)):
            yield _row(f"{label:8} :", text)
