"""Several agents at once: the board, whose handoff is given, and waiting."""

import pytest

from cursor_chats_bridge.queries.agents import waiting
from cursor_chats_bridge.queries.results import Progress
from cursor_chats_bridge.text.when import HOUR, MINUTE
from simulator.profile import now
from simulator.turn import Turn
from support.mcp_client import serving


@pytest.fixture
def runs(cursor):
    """Two agents at work in shop, and a newer question that has been answered."""
    started = {}
    for age, chat_id in enumerate(["quick", "b", "a"]):
        cursor.chat(chat_id, chat_id.upper(), "c:/src/shop", at=now() - HOUR)
        started[chat_id] = Turn(cursor, chat_id, f"task {chat_id}", now() - age * MINUTE, model="gpt-5")
    started.pop("quick").finish("42.")
    return started


def test_board_shows_what_each_agent_does_and_where_they_collide(cursor, bridge, runs):
    cursor.describe("a", branch="refunds", context_percent=61.25)
    runs["a"].edit("c:\\src\\shop\\cart.py", "1", "2", now() - 100_000)
    runs["a"].spawn("k", "help", now() - 95_000).edit("C:\\src\\shop\\Db.py", "1", "2", now() - 94_000)
    runs["a"].start_command("pytest -x", now() - 90_000)
    runs["b"].edit("db.py", "2", "3")
    runs["b"].request_approval("git push")
    cursor.chat("old", folder="c:/src/shop", at=now() - 3 * HOUR)
    Turn(cursor, "old", "q", now() - 2 * HOUR).finish("a", now() - 2 * HOUR)
    b, a, quick = bridge.ask("agents", workspace=["shop"])
    assert (b.state, b.activity, b.files, b.overlaps) == ("waiting", "Needs approval: git push", ["db.py"], ["db.py"])
    assert (a.state, a.files, a.overlaps) == ("working", ["cart.py", "Db.py"], ["Db.py"])
    assert (a.model, a.branch, a.context_percent, a.request) == ("gpt-5", "refunds", 61.2, "task a")
    assert (quick.state, quick.activity, quick.overlaps) == ("done", "42.", [])
    assert bridge.ask("agents", state=["Waiting"]).of("chat_id") == ["b"]
    assert "NothingFound" in bridge.ask("agents", state=["failed"]).warnings


def test_board_says_for_how_long_and_only_the_files_of_this_turn(cursor, bridge, runs):
    runs["a"].edit("c:/src/shop/earlier.py", "1", "2", now() - 110_000)
    runs["a"].finish("Done.", now() - 105_000)
    Turn(cursor, "a", "now test it", now() - 100_000).start_command("pytest -x", now() - 90_000)
    (a,) = [agent for agent in bridge.ask("agents") if agent.chat_id == "a"]
    assert (a.activity, a.files) == ("Running pytest -x", []) and a.seconds >= 90


def test_handoff_prefers_a_busy_agent_and_gives_the_state_of_the_others(bridge, runs):
    (handoff,) = bridge.ask("handoff", workspace=["shop"])
    assert (handoff.chat_id, handoff.state) == ("b", "working")
    assert [(chat.chat_id, chat.agent_state) for chat in handoff.other_chats] == [("a", "working")]


def waited(bridge, steps=(), **arguments):
    """The chat and state of each handoff, and the number of looks. One of the steps happens before each look."""

    def wait(context):
        remaining, results, looks = list(steps), [], 0
        for item in waiting.wait(context, **{"timeout": "60s"} | arguments):
            if not isinstance(item, Progress):
                results.append((item.chat_id, item.state))
            elif item.share < 1:
                looks += 1
                remaining.pop(0)() if remaining else None
        return results, looks, [note.code for note in context.warnings]

    return bridge.run(wait)


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 0.01)


def test_wait_ends_when_the_first_agent_ends_or_needs_the_user(bridge, runs):
    assert waited(bridge, [runs["b"].heartbeat, lambda: runs["a"].ask("Which?")]) == ([("a", "waiting")], 2, [])
    assert waited(bridge, [lambda: runs["b"].finish("Done.")]) == ([("b", "done")], 1, [])
    assert waited(bridge) == ([("a", "waiting")], 0, [])


def test_wait_for_all_includes_an_agent_that_starts_meanwhile(cursor, bridge, runs):
    def start():
        cursor.chat("late", folder="c:/src/shop")
        runs["late"] = Turn(cursor, "late", "more")

    steps = [start, runs["a"].stop, lambda: runs["b"].finish("Done."), lambda: runs["late"].fail("overloaded")]
    assert waited(bridge, steps, all=True) == ([("b", "done"), ("a", "stopped"), ("late", "failed")], 4, [])


def test_named_chats_are_watched_together_and_come_in_the_order_given(bridge, runs):
    steps = [lambda: runs["b"].finish("Done."), lambda: runs["a"].finish("Done.")]
    assert waited(bridge, steps, chat_id=["a", "quick", "b"]) == (
        [("a", "done"), ("quick", "done"), ("b", "done")],
        2,
        [],
    )


def test_wait_says_still_working_at_the_timeout(bridge, runs):
    results, _, warnings = waited(bridge, timeout="0.1s")
    assert (results, warnings) == ([("b", "working")], ["StillWorking"])


def test_claude_sees_the_board_and_waits_for_all(user, runs):
    with serving(user) as server:
        assert [agent["state"] for agent in server.call("list_agents")["agents"]] == ["working", "working", "done"]
        assert [chat["state"] for chat in server.call("get_handoff")["other_chats"]] == ["working"]
        handoffs = server.call("wait_for_agent", all=True, timeout_seconds=0)["handoffs"]
        assert [handoff["composer_id"] for handoff in handoffs] == ["b", "a"]
