"""Measures how often the ranked search puts a right chat first, and among the first five."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))

from benchmark_harness import scratch_user
from cursor_chats_bridge.queries.context import QueryContext, answer
from cursor_chats_bridge.queries.search.ranked import find
from cursor_chats_bridge.sync.run import Options
from simulator import Profile
from simulator.profile import now

CODING_SET = Path(__file__).with_name("search_questions.json")
_DAY = 86_400_000


@dataclass(frozen=True)
class Figures:
    name: str
    questions: int
    # The shares of the questions for which a right chat came first, and was among the first five.
    at_1: float
    at_5: float
    # The questions for which none came first, each with the place of the first right one, or 0.
    misses: tuple[tuple[str, int], ...] = ()


def measure(locomo: Path | None = None) -> list[Figures]:
    """The figures for the coding set. With LoCoMo's file or folder, also for all of that and for each dialogue."""
    figures = [_figures("Coding questions", _places(json.loads(CODING_SET.read_bytes())))]
    if locomo:
        dialogues = json.loads((locomo / "dialogues.json" if locomo.is_dir() else locomo).read_bytes())
        places = {dialogue["id"]: _places(dialogue) for dialogue in dialogues}
        figures.append(_figures("LoCoMo", [place for some in places.values() for place in some]))
        figures += [_figures(f"LoCoMo {name}", some) for name, some in places.items()]
    return figures


def _figures(name: str, places: Sequence[tuple[str, int]]) -> Figures:
    at_1, at_5 = (sum(0 < place <= top for _, place in places) / len(places) for top in (1, 5))
    return Figures(name, len(places), at_1, at_5, tuple(miss for miss in places if miss[1] != 1))


def _places(dialogue: dict[str, Any]) -> list[tuple[str, int]]:
    """Each question with the place of its first right chat, in a profile that holds only this dialogue."""
    with scratch_user() as user:
        with closing(Profile(user)) as cursor:
            _write(cursor, dialogue)
        ask = partial(answer, user / "bridge", options=Options())
        return ask(lambda context: [_place(context, **question) for question in dialogue["questions"]])


def _place(context: QueryContext, question: str, sessions: list[str]) -> tuple[str, int]:
    chats = [chat.chat_id for chat in find(context, query=question, first=5)]
    return question, next((place for place, chat_id in enumerate(chats, 1) if chat_id in sessions), 0)


def _write(cursor: Profile, dialogue: dict[str, Any]) -> None:
    speakers: dict[str, Callable[..., str]] = {"user": cursor.prompt, "assistant": cursor.reply}
    speakers["thought"] = cursor.think
    start = now() - (len(dialogue["sessions"]) + 1) * _DAY
    for number, (chat_id, messages) in enumerate(dialogue["sessions"].items()):
        with cursor.together():
            cursor.chat(chat_id, dialogue.get("titles", {}).get(chat_id, ""), at=start + number * _DAY)
            for position, message in enumerate(messages):
                at = start + number * _DAY + position * 1000
                if message["role"] == "command":
                    cursor.command(chat_id, message["text"], message["output"], at=at)
                else:
                    speakers[message["role"]](chat_id, message["text"], at=at)


@click.command(help=__doc__)
@click.option("--locomo", type=click.Path(exists=True, path_type=Path), help="LoCoMo, reshaped as a list of dialogues.")
@click.option("--misses", is_flag=True, help="Also list the coding questions whose chat did not come first.")
def main(locomo: Path | None, misses: bool) -> None:
    figures = measure(locomo)
    for row in figures:
        click.echo(f"{row.name:20}{row.questions:5} questions   first {row.at_1:6.1%}   top five {row.at_5:6.1%}")
    for question, place in figures[0].misses if misses else ():
        click.echo(f"{place or '-':>3}  {question}")


if __name__ == "__main__":
    main()
