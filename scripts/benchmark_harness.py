"""What the benchmarks share: a scratch user, the real workers, and a table of figures in units of the baseline."""

from __future__ import annotations

import json
import os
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

ROOT = Path(__file__).resolve().parent.parent
WORKER = [sys.executable, str(ROOT / "python" / "run_worker.py")]
# It holds samples/real-chats, and tools/real_chats.py, which writes them as a Cursor profile.
SHARED = ROOT.parent / "shared"
REPEATS, LIVE_REPEATS = 5, 21
# Longer than the time for which a sync distrusts a file's fingerprint.
SETTLE_SECONDS = 2.5


@contextmanager
def scratch_user() -> Iterator[Path]:
    """A folder that stands in for the user's, so that no real Cursor is read."""
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith(("CURSOR_", "XDG_", "CLAUDE_", "PYTHONDONT"))]:
            del os.environ[name]
        os.environ.update(HOME=scratch, USERPROFILE=scratch, APPDATA=str(Path(scratch, "AppData", "Roaming")))
        try:
            yield Path(scratch).resolve()
        finally:
            os.environ.clear()
            os.environ.update(saved)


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


class Report:
    """Prints the figures for one profile."""

    def __init__(self, user: Path, database: Path, has_targets: bool = True) -> None:
        self.home = user / ".claude" / "mcp" / "cursor-chats"
        self._database, self._has_targets = database, has_targets
        self.baseline = median(seconds(lambda: read_everything(database)) for _ in range(REPEATS))
        self.row("Baseline B", f"{self.baseline:.2f} s")

    def row(self, name: str, result: str, target: str = "", is_met: bool = True) -> None:
        verdict = f"{target}{'' if is_met else ', MISSED'}" if self._has_targets else ""
        click.echo(f"{name:58}{result:26}{verdict}")

    def time(self, name: str, target: float | None, measure: Callable[[], float], repeats: int = REPEATS) -> float:
        taken = median(measure() for _ in range(repeats))
        share = taken / self.baseline
        self.row(name, f"{taken:.3f} s = {share:.3f} B", f"{target} B" if target else "", share <= (target or share))
        return taken

    def on_empty_archive(self, measure: Callable[[], float]) -> float:
        shutil.rmtree(self.home, ignore_errors=True)
        return measure()

    def first_import(self, repeats: int) -> None:
        self.time("First import", 4, lambda: self.on_empty_archive(lambda: seconds(poll)), repeats)
        peak = peak_megabytes()
        self.row("Peak memory of the largest process", f"{peak:.0f} MB", "100 MB", not peak > 100)
        share = sum(file.stat().st_size for file in self.home.glob("archive*.db")) / self._database.stat().st_size
        self.row("The archive with its second copy, of Cursor's file", f"{share:.1%}", "60%", share <= 0.6)
        time.sleep(SETTLE_SECONDS)
        poll()
