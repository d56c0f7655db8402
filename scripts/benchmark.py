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
from pathlib import Path
from statistics import median

import click

from simulator import Profile
from simulator.workload import Workload

ROOT = Path(__file__).resolve().parent.parent
WORKER = [sys.executable, str(ROOT / "python" / "run_worker.py")]
REPEATS = 5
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


class Benchmark:
    def __init__(self, cursor: Profile, chat_id: str, has_targets: bool) -> None:
        self._cursor, self._chat_id, self._has_targets = cursor, chat_id, has_targets
        self._home = cursor.home / ".claude" / "mcp" / "cursor-chats"
        self._baseline = median(seconds(lambda: read_everything(cursor.path)) for _ in range(3))
        self._row("Baseline B", f"{self._baseline:.2f} s")

    def _row(self, name: str, result: str, target: str = "", is_met: bool = True) -> None:
        verdict = f"{target}{'' if is_met else ', MISSED'}" if self._has_targets else ""
        click.echo(f"{name:58}{result:22}{verdict}")

    def _time(self, name: str, target: float, measure: Callable[[], float], repeats: int = REPEATS) -> None:
        taken = median(measure() for _ in range(repeats))
        share = taken / self._baseline
        self._row(name, f"{taken:.3f} s = {share:.3f} B", f"{target} B", share <= target)

    def _after_a_message(self, work: Callable[[], object]) -> float:
        self._cursor.reply(self._chat_id, "One more message.")
        return seconds(work)

    def _emptied(self, measure: Callable[[], float]) -> float:
        shutil.rmtree(self._home, ignore_errors=True)
        return measure()

    def poller(self) -> None:
        self._time("First import", 2.5, lambda: self._emptied(lambda: seconds(poll)), repeats=3)
        peak = peak_megabytes()
        self._row("Its peak memory", f"{peak:.0f} MB", "150 MB", not peak > 150)
        share = (self._home / "archive.db").stat().st_size / self._cursor.path.stat().st_size
        self._row("Archive size", f"{share:.1%}", "15%", share <= 0.15)
        time.sleep(SETTLE_SECONDS)
        poll()
        self._time("Sync with nothing changed", 0.05, lambda: seconds(poll))
        self._time("Sync after one new message", 0.1, lambda: self._after_a_message(poll))

    def server(self) -> None:
        with conversation([*WORKER, "serve"]) as ask:

            def call(tool: str, **arguments: object) -> None:
                result = json.loads(ask(request("tools/call", name=tool, arguments=arguments)))["result"]
                if result["isError"] or "notes" in json.loads(result["content"][0]["text"]):
                    raise click.ClickException(f"{tool} gave no full answer: {result}"[:500])

            client = {"name": "benchmark", "version": "1"}
            ask(request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
            ask(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}) + "\n" + request("ping"))
            time.sleep(SETTLE_SECONDS)
            for query in ("password", "検索"):
                name = f"Search of all history for {query!a}, running server"
                self._time(name, 0.025, lambda: seconds(lambda: call("search_chats", query=query)))  # noqa: B023
            for tool in ("get_active_chat", "get_handoff"):
                name = f"{tool} after one new message, running server"
                self._time(name, 0.05, lambda: self._after_a_message(lambda: call(tool)))  # noqa: B023

    def cmdlets(self) -> None:
        with conversation([shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", SHELL]) as ask:
            morning = "Get-CursorJournal -Since 09:00"
            many = "Get-CursorJournal -Last 10000 | Measure-Object"
            time.sleep(SETTLE_SECONDS)
            self._time(f"{morning} in an open shell", 0.12, lambda: float(ask(morning)))
            self._time("10,000 messages through the pipeline", 0.4, lambda: float(ask(many)))
            self._time(f"{morning} on an empty archive", 0.5, lambda: self._emptied(lambda: float(ask(morning))))


@click.command(help=__doc__)
@click.option("--chats", default=1000, show_default=True)
@click.option("--bubbles", default=60, show_default=True, help="In each chat.")
@click.option("--blobs/--no-blobs", default=True, help="Whether each bubble comes with a 4 KB agentKv row.")
def main(chats: int, bubbles: int, blobs: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith(("CURSOR_", "XDG_", "CLAUDE_", "PYTHONDONT"))]:
            del os.environ[name]
        os.environ.update(HOME=scratch, USERPROFILE=scratch, APPDATA=str(Path(scratch, "AppData", "Roaming")))
        os.environ.update(CURSOR_BRIDGE_PYTHON=sys.executable, MANIFEST=str(ROOT / "CursorChatsBridge.psd1"))
        with closing(Profile(Path(scratch))) as cursor:
            chat_id = Workload(cursor, blobs).write(chats, bubbles)
            cursor.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            click.echo(
                f"{chats:,} chats of {bubbles:,} bubbles, {cursor.path.stat().st_size / 1e9:.2f} GB; "
                f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
            )
            benchmark = Benchmark(cursor, chat_id, has_targets=(chats, bubbles, blobs) == (1000, 60, True))
            benchmark.poller()
            benchmark.server()
            benchmark.cmdlets()


if __name__ == "__main__":
    main()
