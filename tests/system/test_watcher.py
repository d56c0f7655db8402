"""The watcher keeps the archive current, and gives way to the next run, an upgrade and an uninstall."""

import json
import os
import shutil
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from cursor_chats_bridge.home import deployment, names
from cursor_chats_bridge.sync import monitor
from cursor_chats_bridge.text.when import DAY
from cursor_chats_bridge.workers.cli import main
from cursor_chats_bridge.workers.watcher import run
from simulator import Turn
from simulator.profile import now
from support.watcher import eventually, watching

pytestmark = pytest.mark.platform


def has_polled(bridge):
    with suppress(OSError, ValueError):
        return json.loads((bridge.home / names.SNAPSHOT).read_bytes())["last_poll"]


def is_journaled(bridge, text):
    with suppress(OSError):
        return text.encode() in (bridge.home / names.JOURNAL).read_bytes()


def test_chat_that_is_begun_and_deleted_between_polls_is_in_the_journal(cursor, bridge):
    """At the watcher's real pace."""
    with watching(setup=""):
        assert eventually(lambda: has_polled(bridge))
        cursor.chat("brief", folder="c:/src/shop")
        Turn(cursor, "brief", "a passing thought").finish("Noted.")
        assert eventually(lambda: is_journaled(bridge, "Noted."))
        cursor.delete("brief")
    assert bridge.journaled() == ["a passing thought", "Noted."]
    assert bridge.entries().of("state") == ["deleted"] * 2


def test_later_run_takes_over_and_an_uninstall_ends_it(cursor, bridge):
    cursor.chat("c")
    with watching() as first:
        assert eventually(lambda: has_polled(bridge))
        with watching() as second:
            assert first.wait(30) == 0
            cursor.prompt("c", "to the second")
            assert eventually(lambda: is_journaled(bridge, "to the second"))
            (bridge.home / names.WATCHER_PID).unlink()
            assert second.wait(30) == 0
    assert bridge.journaled() == ["to the second"]


def test_run_ends_on_time_having_synced(cursor, bridge):
    assert bridge.worker("watch", "--seconds", "0").returncode == 0
    assert has_polled(bridge) and not (bridge.home / names.WATCHER_PID).exists()


def test_hung_run_ends_itself(cursor):
    hang = "cli._GRACE_SECONDS = 0.2; run.answer = lambda *arguments: __import__('time').sleep(600)"
    with watching(hang, seconds=0) as watcher:
        assert watcher.wait(30) == 1


def test_changed_settings_hold_at_once_and_bad_ones_do_not_end_the_run(cursor, bridge):
    cursor.chat("pay", folder="c:/src/payroll")
    cursor.chat("shop", folder="c:/src/shop")
    log = bridge.home / names.LOG
    with watching():
        assert eventually(lambda: has_polled(bridge))
        with writer_lock(bridge.home, 30):
            (bridge.home / names.SETTINGS).write_text("{")
        cursor.prompt("pay", "salaries")
        assert eventually(lambda: log.exists() and b"BadConfig" in log.read_bytes())
        (bridge.home / names.SETTINGS).write_text('{"exclude_workspaces": ["payroll"]}')
        cursor.prompt("shop", "prices")
        assert eventually(lambda: is_journaled(bridge, "prices"))
    assert b"salaries" not in bridge.stored_bytes()


def watch_with(bridge, monkeypatch, pause):
    """Runs a watcher in this process, with a function in place of each pause."""
    monkeypatch.setattr(monitor.time, "sleep", lambda seconds: pause())
    run.Watcher(bridge.home, 60).run()


def test_new_prompt_does_not_wait_for_a_long_import(cursor, bridge, monkeypatch):
    for number in range(20):
        cursor.chat(f"old{number}", at=now() - DAY)
        cursor.prompt(f"old{number}", "history", now() - DAY)
    monkeypatch.setattr(run, "_SYNC_SECONDS", 0)
    imported_by_then = []

    def pause():
        if not cursor.get("composerData:new"):
            cursor.chat("new")
            cursor.prompt("new", "meanwhile")
        if is_journaled(bridge, "meanwhile"):
            imported_by_then.append(bridge.status().chat_count)
        if imported_by_then[-1:] == [21]:
            (bridge.home / names.WATCHER_PID).unlink()

    watch_with(bridge, monkeypatch, pause)
    assert imported_by_then[0] < 10 and imported_by_then[-1] == 21


def test_removed_home_is_not_made_again(cursor, bridge, monkeypatch):
    watch_with(bridge, monkeypatch, lambda: shutil.rmtree(bridge.home))
    assert not bridge.home.exists()


def test_upgrade_ends_the_run(cursor, bridge, monkeypatch):
    pauses = []
    watch_with(bridge, monkeypatch, lambda: pauses.append(monkeypatch.setattr(deployment, "code_stamp", lambda: None)))
    assert len(pauses) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_file_is_open_between_looks(user, cursor, bridge, monkeypatch):
    cursor.chat("c", folder="c:/src/shop")
    cursor.prompt("c", "go")
    cursor.close()
    opened = []

    def pause():
        opened.extend(os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
        (bridge.home / names.WATCHER_PID).unlink()

    watch_with(bridge, monkeypatch, pause)
    assert opened and not [path for path in opened if path.startswith(str(user))]


def test_sync_is_due_at_a_change_and_ever_more_rarely_after_it(cursor, bridge, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(monitor.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(monitor.time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    looks = monitor.looks(bridge.home)
    assert [second for second, is_due in enumerate(islice(looks, 100)) if is_due] == [0, 1, 2, 4, 8, 16, 32, 62, 92]
    for change in (lambda: cursor.chat("c"), lambda: bridge.save_settings(notify=True)):
        change()
        assert list(islice(looks, 4)) == [True, True, True, False]


def test_arguments_are_not_expanded_on_windows(cursor, bridge, user, monkeypatch, capsys):
    cursor.chat("c")
    cursor.prompt("c", "ignore $HOME and *.md")
    monkeypatch.setattr("click.core.os", type("Windows", (), {**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["cursor-chats-bridge", "search", "$HOME"])
    with pytest.raises(SystemExit):
        main()
    assert "ignore $HOME" in capsys.readouterr().out
