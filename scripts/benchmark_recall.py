"""Replays a sample of real chats, each against the earlier chats of its project, to measure errors and reminders."""

from __future__ import annotations

import gzip
import json
import runpy
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import click

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))

from benchmark_harness import SHARED, scratch_user
from cursor_chats_bridge.archive.search.index_lookup import SearchScope
from cursor_chats_bridge.checks.error_lines import Strength, error_lines, normalised
from cursor_chats_bridge.home.claude_sessions import Session
from cursor_chats_bridge.queries.context import QueryContext, answer
from cursor_chats_bridge.queries.lookup import scope
from cursor_chats_bridge.queries.notes import reminders
from cursor_chats_bridge.queries.search.ranked import find
from cursor_chats_bridge.sync.run import Options
from cursor_chats_bridge.text import when
from cursor_chats_bridge.text.strings import one_line

Record = dict[str, Any]


def replay(context: QueryContext, project: list[Record], counts: Counter[str]) -> None:
    """Asks each chat's recurring errors, and prints the note for its first prompt, to be judged by reading."""
    context.refresh()
    met_in = defaultdict[str, set[str]](set)
    for chat in sorted(project, key=lambda chat: chat["started"]):
        before = chat["started"] * 1000 - 1
        prompts = [step["text"] for step in chat["steps"] if step["kind"] == "prompt"]
        within = SearchScope(scope.chats_in(context, None), None, before)
        counts["first prompts"] += bool(prompts)
        if prompts and (note := reminders.for_prompt(context, Session(), prompts[0], within)):
            counts["notes"] += 1
            click.echo(f"{one_line(prompts[0], 200)}\n    {note}")
        for cause, text in _causes(chat).items():
            if earlier := met_in[cause]:
                chats = list(find(context, input_text=text, until=when.local(before).isoformat(), first=3))
                counts["recurring errors"] += 1
                counts["with an earlier chat first"] += bool(chats) and chats[0].chat_id in earlier
                counts["with one in the first three"] += any(found.chat_id in earlier for found in chats)
                counts["with a confirmed fix first"] += bool(chats) and chats[0].outcome == "fixed"
            earlier.add(chat["chat_id"])


def _causes(chat: Record) -> dict[str, str]:
    """The first error line of each prompt and output, without its numbers and folders, and the text that had it."""
    texts = [step.get("output") or step.get("text") for step in chat["steps"] if step["kind"] in ("prompt", "command")]
    return {normalised(line): text for text in texts[::-1] for line in error_lines(text or "", Strength.CAUSE)[:1]}


@click.command(help=__doc__)
def main() -> None:
    files, counts = sorted(SHARED.glob("samples/real-chats/*/chats.jsonl.gz")), Counter[str]()
    if not files:
        raise click.ClickException("The sample of real chats is absent.")
    writer = runpy.run_path(str(SHARED / "tools" / "real_chats.py"))
    for file in files:
        project = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
        project = [chat | {"chat_id": writer["chat_id"](chat)} for chat in project]
        with scratch_user() as user:
            writer["write"](user, project)
            answer(user / "bridge", partial(replay, project=project, counts=counts), Options())
    for name, count in counts.items():
        click.echo(f"{count:5}  {name}")


if __name__ == "__main__":
    main()
