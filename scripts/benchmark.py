"""Measures the real workers and cmdlets on a generated profile, against the cost of merely reading that profile."""

from __future__ import annotations

import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import click

import benchmark_search
from simulator import Profile, Turn
from simulator.workload import DAYS, WORKSPACES, Workload

ROOT = Path(__file__).resolve().parent.parent
WORKER = [sys.executable, str(ROOT / "python" / "run_worker.py")]
REPEATS, LIVE_REPEATS = 5, 21
LONG_CHAT = 20_000
# The sync and its two helpers.
IMPORT_PROCESSES = 3
# Longer than the time for which a sync distrusts a file's fingerprint.
SETTLE_SECONDS = 2.5

# Prints the seconds that each command on its input takes in an open shell.
SHELL = """Import-Module $env:MANIFEST; $WarningPreference = $ProgressPreference = 'SilentlyContinue'
while ($command = [Console]::In.ReadLine()) { (Measure-Command { Invoke-Expression $command }).Ticks / 1e7 }"""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def read_everything(path: Path) -> None:
    """The baseline B."""
    with closing(sqlite3.connect(path.as_uri() + "?mode=ro", uri=True)) as db:
        for prefix in ("composerData", "composerConvHeaders", "bubbleId"):
            sql = "SELECT value FROM cursorDiskKV WHERE key >= ? AND key < ?"
            for (value,) in db.execute(sql, (prefix + ":", prefix + ";")):
                json.loads(value)


def poll() -> None:
    subprocess.run([*WORKER, "sync"], check=True, stdout=subprocess.DEVNULL)


def peak_megabytes() -> float:
    """Of the largest process started so far."""
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


@contextmanager
def conversation(command: list[str]) -> Iterator[Callable[[str], str]]:
    """Gives a function that sends the program some lines and returns the next line of its output."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8") as process:

        def ask(lines: str) -> str:
            assert process.stdin and process.stdout
            print(lines, file=process.stdin, flush=True)
            return str(process.stdout.readline())

        yield ask


def request(method: str, **params: object) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


class Server:
    """A running MCP server, asked as Claude Code asks it."""

    def __init__(self, ask: Callable[[str], str]) -> None:
        self._ask = ask
        client = {"name": "benchmark", "version": "1"}
        ask(request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
        ask(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}) + "\n" + request("ping"))
        time.sleep(SETTLE_SECONDS)

    def call(self, tool: str, **arguments: object) -> None:
        result = json.loads(self._ask(request("tools/call", name=tool, arguments=arguments)))["result"]
        if result["isError"] or any(
            sign in result["content"][0]["text"] for sign in ("may be missing", "Partial answer")
        ):
            raise click.ClickException(f"{tool} gave no full answer: {result}"[:500])


@contextmanager
def serving() -> Iterator[Server]:
    with conversation([*WORKER, "serve"]) as ask:
        yield Server(ask)


class Benchmark:
    def __init__(self, cursor: Profile, workload: Workload, chat_id: str, has_targets: bool) -> None:
        self._cursor, self._workload, self._chat_id, self._has_targets = cursor, workload, chat_id, has_targets
        self._home = cursor.home / ".claude" / "mcp" / "cursor-chats"
        self._baseline = median(seconds(lambda: read_everything(cursor.path)) for _ in range(5))
        self._standard: dict[str, float] = {}
        self._row("Baseline B", f"{self._baseline:.2f} s")

    def _row(self, name: str, result: str, target: str = "", is_met: bool = True) -> None:
        verdict = f"{target}{'' if is_met else ', MISSED'}" if self._has_targets else ""
        click.echo(f"{name:58}{result:26}{verdict}")

    def _time(self, name: str, target: float | None, measure: Callable[[], float], repeats: int = REPEATS) -> float:
        taken = median(measure() for _ in range(repeats))
        share = taken / self._baseline
        self._row(name, f"{taken:.3f} s = {share:.3f} B", f"{target} B" if target else "", share <= (target or share))
        return taken

    def _after_a_message(self, work: Callable[[], object], chat_id: str = "") -> float:
        self._cursor.reply(chat_id or self._chat_id, "One more message.")
        return seconds(work)

    def _emptied(self, measure: Callable[[], float]) -> float:
        shutil.rmtree(self._home, ignore_errors=True)
        return measure()

    def poller(self) -> None:
        self._time("First import", 3, lambda: self._emptied(lambda: seconds(poll)), repeats=3)
        peak = peak_megabytes() * IMPORT_PROCESSES
        self._row("Its peak memory, at most", f"{peak:.0f} MB", "150 MB", not peak > 150)
        share = (self._home / "archive.db").stat().st_size / self._cursor.path.stat().st_size
        self._row("Archive size", f"{share:.1%}", "20%", share <= 0.2)
        time.sleep(SETTLE_SECONDS)
        poll()
        self._time("Poller, nothing changed", 0.1, lambda: seconds(poll))
        self._time("Poller, one new message", 0.13, lambda: self._after_a_message(poll))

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
            for name, (target, query) in queries.items():
                search = partial(server.call, "search_chats", query=query, workspace="*")
                self._time(f"search_chats, {name}", target, partial(seconds, search))

    def accuracy(self, locomo: Path | None) -> None:
        for figures in benchmark_search.measure(locomo)[:2]:
            found = f"{figures.at_1:.1%}, {figures.at_5:.1%}"
            target = "72%, 92%" if figures.name == "LoCoMo" else ""
            is_met = not target or (figures.at_1 >= 0.72 and figures.at_5 >= 0.92)
            self._row(f"{figures.name}: right at rank 1, in the top five", found, target, is_met)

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
            self._standard[name] = self._time(f"{name} after one new message", 0.03, measure, LIVE_REPEATS)

    def _growth(self, what: str, chat_id: str) -> None:
        poll()
        time.sleep(SETTLE_SECONDS)
        for name, measure in self._live_answers(chat_id):
            taken = median(measure() for _ in range(LIVE_REPEATS))
            ratio = taken / self._standard[name]
            self._row(f"{name}, {what}", f"{taken:.3f} s = {ratio:.2f} times", "2 times", ratio <= 2)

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
        self._row(f"Waiting {duration} s on a quiet agent", f"{share:.2%} of a core", "2%", share < 0.02)
        run.end_command()
        run.finish("Built.")

    def cmdlets(self) -> None:
        with conversation([shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", SHELL]) as ask:
            morning = "Get-CursorJournal -Since 09:00"
            many = "Get-CursorJournal -Last 10000 | Measure-Object"
            time.sleep(SETTLE_SECONDS)
            self._time(f"{morning} in an open shell", None, lambda: float(ask(morning)))
            self._time("10,000 messages through the pipeline", None, lambda: float(ask(many)))
            self._time(f"{morning} on an empty archive", None, lambda: self._emptied(lambda: float(ask(morning))))
        poll()


@click.command(help=__doc__)
@click.option("--chats", default=1000, show_default=True)
@click.option("--bubbles", default=60, show_default=True, help="In each chat.")
@click.option("--blobs/--no-blobs", default=True, help="Whether each bubble comes with a 4 KB agentKv row.")
@click.option("--wait", default=600, show_default=True, help="The seconds of waiting to measure. 0 leaves it out.")
@click.option("--growth/--no-growth", default=True, help="Whether to go on to the larger profiles.")
@click.option("--locomo", type=click.Path(exists=True, path_type=Path), help="LoCoMo, as docs/search.md describes it.")
def main(chats: int, bubbles: int, blobs: bool, wait: int, growth: bool, locomo: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith(("CURSOR_", "XDG_", "CLAUDE_", "PYTHONDONT"))]:
            del os.environ[name]
        os.environ.update(HOME=scratch, USERPROFILE=scratch, APPDATA=str(Path(scratch, "AppData", "Roaming")))
        os.environ.update(CURSOR_BRIDGE_PYTHON=sys.executable, MANIFEST=str(ROOT / "CursorChatsBridge.psd1"))
        os.environ.update(CLAUDE_PROJECT_DIR=f"c:/src/project{(chats - 1) % WORKSPACES}")
        with closing(Profile(Path(scratch))) as cursor:
            workload = Workload(cursor, blobs)
            chat_id = workload.write(chats, bubbles)
            cursor.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            click.echo(
                f"{chats:,} chats of {bubbles:,} bubbles, {cursor.path.stat().st_size / 1e9:.2f} GB; "
                f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
            )
            benchmark = Benchmark(cursor, workload, chat_id, has_targets=(chats, bubbles, blobs) == (1000, 60, True))
            benchmark.poller()
            benchmark.searches()
            benchmark.accuracy(locomo)
            benchmark.cmdlets()
            benchmark.live_answers()
            if growth:
                benchmark.long_chat()
                benchmark.transcripts()
            if wait:
                benchmark.waiting(wait)
            if growth:
                benchmark.many_chats(chats, bubbles)


if __name__ == "__main__":
    main()
