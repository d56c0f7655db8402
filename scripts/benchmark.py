"""Measures the real workers and cmdlets on a generated profile, against the cost of merely reading that profile."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import click

import benchmark_branch
import benchmark_search
import benchmark_watch
from benchmark_harness import (
    LIVE_REPEATS,
    ROOT,
    SETTLE_SECONDS,
    WORKER,
    Report,
    conversation,
    poll,
    scratch_user,
    seconds,
    serving,
)
from simulator import Profile, Turn
from simulator.workload import DAYS, WORKSPACES, Workload

LONG_CHAT = 20_000
# Prints the seconds that each command on its input takes in an open shell.
SHELL = """Import-Module $env:MANIFEST; $WarningPreference = $ProgressPreference = 'SilentlyContinue'
while ($command = [Console]::In.ReadLine()) { (Measure-Command { Invoke-Expression $command }).Ticks / 1e7 }"""


class Benchmark:
    """The measurements on the invented profile."""

    def __init__(self, cursor: Profile, workload: Workload, chat_id: str, report: Report) -> None:
        self._cursor, self._workload, self._chat_id, self._report = cursor, workload, chat_id, report
        self._standard: dict[str, float] = {}

    def _after_a_message(self, work: Callable[[], object], chat_id: str = "") -> float:
        self._cursor.reply(chat_id or self._chat_id, "One more message.")
        return seconds(work)

    def single_syncs(self) -> None:
        self._report.time("sync, nothing changed", None, lambda: seconds(poll))
        self._report.time("sync, one new message", None, lambda: self._after_a_message(poll))

    def searches(self) -> None:
        words = self._workload.words
        queries = {
            "a rare word": (0.035, max(words[-20:], key=len)),
            "a whole question": (
                0.08,
                f"where did we discuss the {words[300]} {words[1500]} of the {words[60]} token?",
            ),
            "a frequent word": (None, "password"),
            "a frequent Japanese word": (None, "検索"),
        }
        with serving() as server:
            prompt = queries["a whole question"][1]
            remind = partial(server.call, "live_note", event="UserPromptSubmit", session="reminded", prompt=prompt)
            taken = median(seconds(remind) for _ in range(LIVE_REPEATS))
            self._report.row("A live note that looks for an earlier chat", f"{taken:.3f} s", "0.15 s", taken <= 0.15)
            for name, (target, query) in queries.items():
                search = partial(server.call, "search_chats", query=query, workspace="*")
                self._report.time(f"search_chats, {name}", target, partial(seconds, search))

    def accuracy(self, locomo: Path | None) -> None:
        for figures in benchmark_search.measure(locomo)[:2]:
            shares = f"{figures.at_1:.1%}, {figures.at_5:.1%}"
            target = "80%, 92%" if figures.name == "LoCoMo" else ""
            is_met = not target or (figures.at_1 >= 0.8 and figures.at_5 >= 0.92)
            self._report.row(f"{figures.name}: right at rank 1, in the top five", shares, target, is_met)

    def _live_answers(self, chat_id: str) -> Iterator[tuple[str, Callable[[], float]]]:
        with serving() as server:
            calls = {
                "get_handoff": partial(server.call, "get_handoff", workspace="*"),
                "list_agents": partial(server.call, "list_agents", workspace="*"),
                "A live note": partial(server.call, "live_note", event="UserPromptSubmit", session="benchmark"),
            }
            for name, call in calls.items():
                call()
                yield name, partial(self._after_a_message, call, chat_id)

    def live_answers(self) -> None:
        for name, measure in self._live_answers(self._chat_id):
            self._standard[name] = self._report.time(f"{name} after one new message", 0.03, measure, LIVE_REPEATS)

    def _growth(self, what: str, chat_id: str) -> None:
        poll()
        time.sleep(SETTLE_SECONDS)
        for name, measure in self._live_answers(chat_id):
            taken = median(measure() for _ in range(LIVE_REPEATS))
            ratio = taken / self._standard[name]
            self._report.row(f"{name}, {what}", f"{taken:.3f} s = {ratio:.2f} times", "2 times", ratio <= 2)

    def many_chats(self, chats: int, bubbles: int) -> None:
        Workload(self._cursor, with_blobs=False, seed=1).write(9 * chats, bubbles, days_ago=DAYS)
        self._growth("ten times the chats", self._chat_id)

    def long_chat(self) -> None:
        chat_id = Workload(self._cursor, with_blobs=False, seed=2).write(1, LONG_CHAT)
        self._cursor.amend(
            chat_id, workspaceIdentifier=self._cursor.get(f"composerData:{self._chat_id}")["workspaceIdentifier"]
        )
        self._growth(f"in a chat of {LONG_CHAT:,} bubbles", chat_id)
        self._cursor.delete(chat_id)

    def transcripts(self) -> None:
        folder = self._workload.write_transcripts()
        time.sleep(SETTLE_SECONDS)
        self._growth("with a transcript for every chat", self._chat_id)
        for project in folder.iterdir():
            shutil.rmtree(project)

    def waiting(self, duration: int) -> None:
        """The processor time of a wait, less that of one which ends at once."""
        run = Turn(self._cursor, self._chat_id, "Build it.")
        run.start_command("make")
        time.sleep(SETTLE_SECONDS)
        poll()

        def cost(timeout: int) -> float:
            before = os.times()
            question = {"operation": "wait", "arguments": {"timeout": str(timeout)}}
            subprocess.run([*WORKER, "pipe"], input=json.dumps(question).encode(), check=True, capture_output=True)
            return sum(os.times()[2:4]) - sum(before[2:4])

        share = (cost(duration) - cost(0)) / duration
        self._report.row(f"Waiting {duration} s on a quiet agent", f"{share:.2%} of a core", "2%", share < 0.02)
        run.end_command()
        run.finish("Built.")

    def cmdlets(self) -> None:
        with conversation([shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", SHELL]) as ask:
            morning = "Get-CursorJournal -Since 09:00"
            many = "Get-CursorJournal -Last 10000 | Measure-Object"
            time.sleep(SETTLE_SECONDS)
            self._report.time(f"{morning} in an open shell", None, lambda: float(ask(morning)))
            self._report.time("10,000 messages through the pipeline", None, lambda: float(ask(many)))
            self._report.time(
                f"{morning} on an empty archive",
                None,
                lambda: self._report.on_empty_archive(lambda: float(ask(morning))),
            )
        poll()


@click.command(help=__doc__)
@click.option("--chats", default=1000, show_default=True)
@click.option("--bubbles", default=60, show_default=True, help="In each chat.")
@click.option("--blobs/--no-blobs", default=True, help="Whether each bubble comes with a 4 KB agentKv row.")
@click.option("--wait", default=300, show_default=True, help="The seconds of waiting and watching. 0 leaves them out.")
@click.option("--growth/--no-growth", default=True, help="Whether to go on to the larger profiles.")
@click.option("--real/--no-real", default=True, help="Whether to go on to the sample of real chats, if it is present.")
@click.option("--locomo", type=click.Path(exists=True, path_type=Path), help="See docs/internals/accuracy.md.")
def main(chats: int, bubbles: int, blobs: bool, wait: int, growth: bool, real: bool, locomo: Path | None) -> None:
    with scratch_user() as user, closing(Profile(user)) as cursor:
        os.environ.update(CURSOR_BRIDGE_PYTHON=sys.executable, MANIFEST=str(ROOT / "CursorChatsBridge.psd1"))
        os.environ.update(CLAUDE_PROJECT_DIR=f"c:/src/project{(chats - 1) % WORKSPACES}")
        workload = Workload(cursor, blobs)
        chat_id = workload.write(chats, bubbles)
        cursor.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        click.echo(
            f"{chats:,} chats of {bubbles:,} bubbles, {cursor.path.stat().st_size / 1e9:.2f} GB; "
            f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
        )
        report = Report(user, cursor.path, has_targets=(chats, bubbles, blobs) == (1000, 60, True))
        benchmark = Benchmark(cursor, workload, chat_id, report)
        report.first_import(repeats=3)
        benchmark.single_syncs()
        benchmark.searches()
        benchmark.accuracy(locomo)
        benchmark.cmdlets()
        benchmark.live_answers()
        if wait:
            benchmark.waiting(wait)
            for figure in (
                benchmark_watch.measure(cursor, chat_id, report.home, wait) if sys.platform == "linux" else ()
            ):
                report.row(*figure)
        benchmark_branch.measure(cursor, report)
        if growth:
            benchmark.long_chat()
            benchmark.transcripts()
            benchmark.many_chats(chats, bubbles)
    if real:
        # A process of its own, whose peak memory is not the invented profile's.
        subprocess.run([sys.executable, Path(__file__).with_name("benchmark_real.py")], check=True)
        subprocess.run([sys.executable, Path(__file__).with_name("benchmark_alerts.py")], check=True)


if __name__ == "__main__":
    main()
