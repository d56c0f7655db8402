"""Measures the real watcher on a generated profile: its delay, the gap between two runs, processor time and memory."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import click

from simulator import Profile, Turn
from simulator.workload import Workload

WORKER = [sys.executable, str(Path(__file__).resolve().parent.parent / "python" / "run_worker.py")]
PROMPTS = 11
# As the scheduled task runs it.
RUN_SECONDS = 300
_WRITES_PER_SECOND, _WRITES_PER_REPLY = 5, 50


class Figure(NamedTuple):
    name: str
    result: str
    target: str
    is_met: bool


class Usage(NamedTuple):
    processor_seconds: float
    megabytes: float


def usage(process: subprocess.Popen[bytes]) -> Usage:
    """The processor time that a process has used so far, and its resident memory. This needs Linux."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6)


@contextmanager
def watching(home: Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*WORKER, "--home", str(home), "watch", "--seconds", "86400"]) as watcher:
        try:
            yield watcher
        finally:
            watcher.kill()


def seconds_until(condition: Callable[[], object]) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() > started + 120:
            raise click.ClickException("The watcher did not get there in two minutes.")
        time.sleep(0.01)
    return time.monotonic() - started


def prompt_delay(cursor: Profile, chat_id: str, home: Path) -> float:
    """The seconds from a prompt's row to its journal line."""
    mark, journal = os.urandom(8).hex(), home / "journal.ndjson"
    turn = Turn(cursor, chat_id, f"Prompt {mark}")
    delay = seconds_until(lambda: journal.exists() and mark.encode() in journal.read_bytes())
    turn.finish("Done.")
    return delay


def stream(cursor: Profile, chat_id: str, seconds: float) -> None:
    """Plays an agent that streams replies and runs a command after each."""
    turn, end = Turn(cursor, chat_id, "Go on for a while."), time.monotonic() + seconds
    for number in count(1):
        turn.stream("Some more words of the reply. ")
        if number % _WRITES_PER_REPLY == 0:
            turn.start_command("pytest")
            turn.end_command("12 passed in 0.5s")
        if time.monotonic() > end:
            break
        time.sleep(1 / _WRITES_PER_SECOND)
    turn.finish()


def measure(cursor: Profile, chat_id: str, home: Path, seconds: int = RUN_SECONDS, soak: int = 0) -> Iterator[Figure]:
    """The figures for a profile that is imported already. Each share of a core is taken over so many seconds.

    ``soak`` is for how many more seconds the agent streams, to see whether the memory stays flat.
    """
    with watching(home) as first:
        time.sleep(seconds)
        # This includes the start and the first poll, which every run has.
        share = usage(first).processor_seconds / seconds
        yield Figure("Watcher, quiet", f"{share:.2%} of a core", "0.5%", share <= 0.005)

        delays = []
        for number in range(PROMPTS):
            # So that the prompts come at every moment between two looks.
            time.sleep(number / PROMPTS)
            delays.append(prompt_delay(cursor, chat_id, home))
        yield Figure("From a prompt to its journal line, at worst", f"{max(delays):.2f} s", "3 s", max(delays) <= 3)

        before = usage(first)
        stream(cursor, chat_id, seconds)
        after = usage(first)
        share = (after.processor_seconds - before.processor_seconds) / seconds
        yield Figure("Watcher, while an agent streams", f"{share:.2%} of a core", "5%", share <= 0.05)
        yield Figure("Watcher's memory", f"{after.megabytes:.0f} MB", "60 MB", after.megabytes <= 60)
        if soak:
            stream(cursor, chat_id, soak)
            growth = usage(first).megabytes - after.megabytes
            yield Figure(f"Its growth in {soak:,} s more", f"{growth:+.1f} MB", "3 MB", growth <= 3)

    # A scheduler that starts a run only when the last has ended adds its own pause to this.
    with watching(home):
        gap = prompt_delay(cursor, chat_id, home)
    yield Figure("From a run's start to its first journal line", f"{gap:.2f} s", "5 s", gap <= 5)


@click.command(help=__doc__)
@click.option("--chats", default=1000, show_default=True)
@click.option("--seconds", default=RUN_SECONDS, show_default=True, help="Over how long each share of a core is taken.")
@click.option("--soak", default=3600, show_default=True, help="The seconds over which memory must stay flat.")
@click.option("--transcripts", is_flag=True, help="Give every chat a transcript too.")
@click.option("--notify", is_flag=True, help="Turn notifications on.")
def main(chats: int, seconds: int, soak: int, transcripts: bool, notify: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # With no PATH, no notification reaches the desktop.
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=scratch)
        home = Path(scratch, "bridge")
        home.mkdir()
        (home / "config.json").write_text('{"notify": true}' if notify else "{}")
        with closing(Profile(Path(scratch))) as cursor:
            workload = Workload(cursor)
            chat_id = workload.write(chats, 60)
            if transcripts:
                workload.write_transcripts()
            cursor.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            subprocess.run([*WORKER, "--home", str(home), "sync"], check=True, stdout=subprocess.DEVNULL)
            for figure in measure(cursor, chat_id, home, seconds, soak):
                click.echo(f"{figure.name:48}{figure.result:20}{figure.target}{'' if figure.is_met else ', MISSED'}")


if __name__ == "__main__":
    main()
