"""Kills, races and a full disk, while Cursor goes on writing."""

import json
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from cursor_chats_bridge.archive.journal import journal_file
from cursor_chats_bridge.home import names
from cursor_chats_bridge.text.when import DAY, HOUR
from simulator.profile import now
from support.bridge import WORKER
from support.live_writer import LiveWriter
from support.mcp_client import serving
from support.watcher import eventually, watching

pytestmark = pytest.mark.platform

KILLS = int(os.environ.get("CURSOR_BRIDGE_TEST_KILLS", "20"))
# A watcher that syncs without a pause, so that a kill lands in a sync. Every few syncs audit older chats too.
RESTLESS = """
from cursor_chats_bridge.archive.journal import journal_file
journal_file.ROTATE_BYTES = 5000
monitor.LOOK_SECONDS = monitor.LONGEST_PAUSE_SECONDS = 0
run.AUDIT_SECONDS = 0.05
"""


@contextmanager
def long_query(operation, **arguments):
    """A cmdlet's worker that goes on running. Gives the list of the replies that it has sent so far."""
    replies = []
    with subprocess.Popen([*WORKER, "pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdin.write(json.dumps({"operation": operation, "arguments": arguments}).encode())
        worker.stdin.close()
        replies.append(json.loads(worker.stdout.readline()))
        reader = threading.Thread(
            target=lambda: [replies.append(json.loads(line)) for line in worker.stdout if line.endswith(b"\n")]
        )
        reader.start()
        try:
            yield replies
            assert worker.poll() is None and not [reply for reply in replies if reply["event"] == "error"]
        finally:
            worker.kill()
            reader.join()


@pytest.fixture
def writer(user, cursor, bridge):
    """A Cursor that writes, with a follower, a wait and a server alive throughout. Each message is followed once."""
    cursor.chat("endless", at=now() - 1000)
    cursor.tool("endless", "Shell", {"command": "sleep"}, at=now() - 1000, status="loading")
    bridge.sync()
    with (
        long_query("journal", wait=True) as followed,
        long_query("wait", chat_id=["endless"], timeout="1h"),
        serving(user) as server,
    ):
        live = LiveWriter(cursor, seed=7)
        for _ in range(10):
            live.turn()
        yield live

        def shown():
            items = [item for reply in followed for item in reply.get("items", ())]
            return Counter((item["ChatId"], item["MessageId"]) for item in items)

        journaled = Counter((line["composer_id"], line["bubbleId"]) for line in bridge.journal("message"))
        assert any(shown() == journaled or time.sleep(0.1) for _ in range(300)), (
            shown() - journaled,
            journaled - shown(),
        )
        assert server.call("list_chats")["total"] > 1


def test_watcher_killed_at_random_moments(bridge, writer):
    rng = random.Random(1)
    for _ in range(KILLS // 4):
        with writer.typing():
            for _ in range(4):
                with watching(RESTLESS) as watcher:
                    time.sleep(rng.uniform(0, 0.15))
                    assert watcher.poll() is None
        writer.check(bridge)
        writer.upset()
    writer.check(bridge)


@pytest.mark.parametrize("written", [0, 0.3, 1])
def test_death_in_the_middle_of_an_append(bridge, writer, monkeypatch, written):
    def die(archive):
        if lines := b"".join(archive.column("SELECT line FROM outbox ORDER BY id")):
            with (archive.home / "journal.ndjson").open("ab") as file:
                file.write(lines[: int(len(lines) * written)])
            raise KeyboardInterrupt
        return 0

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(journal_file, "flush", die)
        # The follower may get to a turn first.
        for _ in range(50):
            writer.turn()
            bridge.sync()
    writer.check(bridge)


def test_watcher_pollers_servers_and_cmdlets_at_once(user, bridge, writer):
    def poll():
        assert bridge.worker("sync").returncode == 0

    def cmdlet():
        replies = bridge.worker("pipe", input=b'{"operation": "journal"}').stdout.splitlines()
        events = [json.loads(reply)["event"] for reply in replies]
        assert "error" not in events and events[-1] == "end"

    with watching(), serving(user) as first, serving(user) as second, ThreadPoolExecutor(6) as pool:
        jobs = [poll, cmdlet, lambda: first.call("get_journal"), lambda: second.call("get_handoff")] * 3
        for _ in range(2):
            with writer.typing():
                list(pool.map(lambda job: job(), jobs))
            writer.check(bridge)
            writer.upset()
    writer.check(bridge)


def test_first_syncs_at_once(cursor, bridge):
    writer = LiveWriter(cursor, seed=3)
    for _ in range(20):
        writer.turn()
    with ThreadPoolExecutor(6) as pool:
        assert [(r.returncode, r.stderr) for r in pool.map(bridge.worker, ["sync"] * 6)] == [(0, b"")] * 6
    assert (len(bridge.entries()), bridge.journaled()) == (40, [])


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_full_disk(bridge, writer):
    """No file may grow past a limit, which strikes the archive at some limits and the journal at others."""
    import resource

    writer.check(bridge)
    with (bridge.home / "journal.ndjson").open("ab") as journal:
        journal.write(json.dumps({"event": "padding", "of": "x" * 2_000_000}).encode() + b"\n")
    for room in (0, 40_000, 150_000, None, None):
        # The follower, which has room, may get to the turns first.
        for _ in range(20):
            for _ in range(3):
                writer.turn()
            limit = (bridge.home / "journal.ndjson").stat().st_size + 150 if room is None else room
            result = bridge.worker(
                "sync", preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (limit, limit))
            )
            if result.returncode:
                break
        assert result.returncode == 1 and b"disk has room" in result.stderr
        with writer_lock(bridge.home, 60):
            assert bridge.journal()
    writer.check(bridge)


@pytest.mark.skipif(sys.platform != "linux", reason="changes the limits of another process")
def test_watcher_outlasts_a_full_disk(cursor, bridge):
    import resource

    bridge.sync()
    writer, log = LiveWriter(cursor, seed=5), bridge.home / names.LOG
    with watching() as watcher:
        assert eventually((bridge.home / names.WATCHER_PID).exists)
        _, most = resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE, (10_000, most))
        writer.turn()
        assert eventually(lambda: log.exists() and b"disk has room" in log.read_bytes())
        resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE, (most, most))
        cursor.chat("after")
        cursor.prompt("after", "room again")
        journal = bridge.home / names.JOURNAL
        assert eventually(lambda: journal.exists() and b"room again" in journal.read_bytes())
    assert bridge.journaled().count("room again") == 1


def test_clock_that_steps_back(cursor, bridge):
    """Without the fixture's other processes, whose clocks would not step with this one."""
    cursor.chat("first")
    bridge.sync()
    writer = LiveWriter(cursor, seed=7)
    for bridge.ahead in (0, -DAY, 0, -400 * DAY, 0) * 3:
        writer.turn(bridge.sync)
        writer.check(bridge)
        writer.upset()


@pytest.mark.parametrize("status", ["generating", "none"])
def test_reply_is_not_taken_for_whole_because_the_clock_stepped_back(cursor, bridge, status):
    cursor.chat("c")
    cursor.prompt("c", "go")
    bridge.sync()
    cursor.say("c", "Half a")
    cursor.amend("c", status=status)
    for bridge.ahead in (0, -DAY, -DAY):
        bridge.sync()
        assert bridge.journal("message") == []
    bridge.ahead += HOUR
    bridge.sync()
    assert [line["text"] for line in bridge.journal("message")] == ["Half a"]
