"""Each event is announced once, nothing from the past is, and a notifier that fails stops nothing."""

import os
import sys

import pytest

from cursor_chats_bridge.home import names
from cursor_chats_bridge.queries.agents.notifications import Announcer, record_outcome
from cursor_chats_bridge.text.when import HOUR, MINUTE
from cursor_chats_bridge.workers.watcher import desktop
from simulator import Turn
from simulator.profile import now

pytestmark = pytest.mark.platform

HOSTILE = "--icon=x <b>a&b</b> $(id) \\033 '; 設定"


def announced(bridge):
    """What a newly started watcher announces after one sync."""

    def look(context):
        context.sync()
        return Announcer().take_notices(context)

    return bridge.run(look)


@pytest.fixture
def turn(cursor, bridge):
    cursor.chat("c", "Refunds", "c:/src/shop")
    bridge.save_settings(notify=True)
    assert announced(bridge) == []
    return Turn(cursor, "c", "go")


def test_each_event_is_announced_once_with_its_first_alert(cursor, bridge, turn):
    assert announced(bridge) == []
    for command in ("pip install a", "pytest"):
        turn.request_approval(command)
        assert announced(bridge) == [("Cursor's agent needs you", f"shop: Refunds\nNeeds approval: {command}")]
        assert announced(bridge) == []
        turn.approve()
        turn.end_command("1 failed in 0.1s", exit_code=command == "pytest" and 1)
    turn.finish("Done.")
    ((title, text),) = announced(bridge)
    assert title == "Cursor's agent finished" and text.startswith("shop: Refunds\nFAILED") and text.endswith("pytest")
    Turn(cursor, "c", "again").fail("Rate limit")
    ((title, text),) = announced(bridge)
    assert title == "Cursor's agent failed" and "Rate limit" in text
    Turn(cursor, "c", "never mind").stop()
    assert announced(bridge) == []


def test_stuck_agent_is_announced_once_in_a_turn(bridge, turn):
    titles = []
    for attempt in range(8):
        turn.edit("c:/src/shop/a.py", str(attempt), str(attempt + 1))
        turn.start_command("pytest")
        turn.end_command("FAILED tests/test_a.py::test_a - KeyError: 'total'\n1 failed in 0.1s", 1)
        titles += [title for title, _ in announced(bridge)]
    assert titles == ["Cursor's agent is stuck"]


def test_nothing_is_announced_by_default_or_from_before_it_was_turned_on(cursor, bridge):
    cursor.chat("c")
    Turn(cursor, "c", "go").request_approval("ls")
    assert announced(bridge) == [] and not (bridge.home / names.WATCHER_STATE).exists()
    bridge.save_settings(notify=True)
    assert announced(bridge) + announced(bridge) == []


def test_what_happened_while_no_watcher_ran_is_the_past(bridge, turn):
    turn.finish("Done.")
    bridge.ahead = 20 * MINUTE
    assert announced(bridge) == []


def test_old_chat_that_is_merely_opened_is_not_announced(cursor, bridge, turn):
    cursor.chat("old", at=now() - 30 * HOUR)
    Turn(cursor, "old", "go", now() - 30 * HOUR).finish("Done.", now() - 30 * HOUR)
    cursor.amend("old", lastUpdatedAt=now())
    assert announced(bridge) == []


def test_excluded_project_is_not_announced(bridge, turn):
    announced(bridge)
    bridge.save_settings(exclude_workspaces=["shop"])
    turn.finish("Done.")
    assert announced(bridge) == []


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"since": null, "events": 3}'])
def test_damaged_record_repeats_nothing(bridge, turn, damage):
    turn.finish("Done.")
    assert len(announced(bridge)) == 1
    (bridge.home / names.WATCHER_STATE).write_bytes(damage)
    assert announced(bridge) + announced(bridge) == []


def test_failing_notifier_is_a_problem_until_it_works(bridge, turn):
    record_outcome(bridge.home, "It broke.")
    assert [(note.code, note.text) for note in bridge.status().problems] == [("NotifierFailed", "It broke.")]
    record_outcome(bridge.home, None)
    assert bridge.status().problems == []


@pytest.mark.skipif(sys.platform != "linux", reason="notify-send")
def test_watcher_archives_although_the_notifier_is_missing_or_fails(user, bridge, turn):
    environment = {**os.environ, "PATH": str(user)}
    turn.request_approval(HOSTILE)
    assert bridge.worker("watch", "--seconds", "0", env=environment).returncode == 0
    assert "notify-send failed (No such file" in bridge.status().problems[0].text
    (user / "notify-send").write_text('#!/bin/sh\nprintf "%s\\0" "$@" > "$HOME/given"; echo no bus >&2; exit 1')
    (user / "notify-send").chmod(0o700)
    turn.reject()
    turn.finish(HOSTILE)
    assert bridge.worker("watch", "--seconds", "0", env=environment).returncode == 0
    assert "exit code 1: no bus" in bridge.status().problems[0].text and bridge.journaled() == ["go", HOSTILE]
    assert (user / "given").read_text("utf-8").split("\0")[1:4] == [
        "--",
        "Cursor's agent finished",
        "shop: Refunds\n--icon=x &lt;b&gt;a&amp;b&lt;/b&gt; $(id) \\\\033 '; 設定",
    ]


def test_text_is_data_on_windows_and_macos():
    arguments, variables = desktop.command("win32", "Title", HOSTILE)
    assert HOSTILE in variables.values() and not any("$(id)" in part or '"' in part for part in arguments)
    arguments, _ = desktop.command("darwin", "Title", HOSTILE)
    assert arguments[-3:] == ["end run", "Title", HOSTILE]
