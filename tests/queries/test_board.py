"""The board gives the one thing to know, keeps what needs attention, and can be followed."""

from contextlib import closing

import pytest

from cursor_chats_bridge.archive.connection import Archive
from cursor_chats_bridge.queries.agents import board
from cursor_chats_bridge.queries.context import QueryContext
from cursor_chats_bridge.sync import monitor
from cursor_chats_bridge.text.when import HOUR
from simulator import Turn


def start(cursor, chat_id, folder="c:/src/shop"):
    cursor.chat(chat_id, folder=folder)
    return Turn(cursor, chat_id, "go")


def fail_tests(turn):
    turn.start_command("pytest")
    turn.end_command("1 failed in 0.1s", 1)


def test_headline_is_the_approval_the_question_or_the_first_alert(cursor, bridge):
    start(cursor, "approve").request_approval("git push")
    start(cursor, "ask").ask("Which queue?")
    start(cursor, "offer").finish("I found the leak in db.py. Shall I fix it?")
    start(cursor, "edit").edit("c:/src/shop/a.py", "1", "2")
    fail_tests(boasting := start(cursor, "boast"))
    boasting.finish("All tests pass.")
    agents = {agent.chat_id: agent for agent in bridge.ask("agents")}
    boast = agents.pop("boast")
    assert boast.headline == boast.activity == boast.alerts[0] and boast.headline.startswith("FAILED")
    assert boast.alerts == bridge.ask("handoff", chat_id=["boast"])[0].alerts
    assert {chat_id: agent.headline for chat_id, agent in agents.items()} == {
        "approve": "Needs approval: git push",
        "ask": "Asked: Which queue?",
        "offer": "Shall I fix it?",
        "edit": "Edited a.py",
    }


def test_agent_that_needs_attention_stays_until_the_user_writes_again(cursor, bridge):
    start(cursor, "waits").request_approval("ls")
    start(cursor, "failed").fail("Rate limit")
    start(cursor, "fine").finish("Done.")
    start(cursor, "stopped").stop()
    for chat_id in ("alert", "answered"):
        fail_tests(turn := start(cursor, chat_id))
        turn.finish("Done.")
    Turn(cursor, "answered", "I know, leave it").finish("Fine.")
    assert len(bridge.ask("agents")) == 6
    bridge.ahead = 11 * HOUR
    assert sorted(bridge.ask("agents").of("chat_id")) == ["alert", "failed", "waits"]
    bridge.ahead = 13 * HOUR
    assert bridge.ask("agents") == []


def test_worktree_is_no_project_of_its_own(user, cursor, bridge):
    (user / "shop" / ".git" / "worktrees" / "fix").mkdir(parents=True)
    (user / "shop" / ".git" / "worktrees" / "fix" / "commondir").write_text("../..\n")
    (user / "fix").mkdir()
    (user / "fix" / ".git").write_text(f"gitdir: {user / 'shop' / '.git' / 'worktrees' / 'fix'}\n", "utf-8")
    start(cursor, "main", str(user / "shop")).finish("Done.")
    start(cursor, "branch", str(user / "fix"))
    assert bridge.ask("agents").of("workspace_name") == ["shop", "shop"]
    assert bridge.ask("handoff", workspace=[str(user / "shop")]).of("chat_id") == ["main"]


@pytest.mark.parametrize("has_local_agent", [True, False])
def test_board_says_that_there_are_cloud_agents(cursor, bridge, has_local_agent):
    if has_local_agent:
        start(cursor, "local")
    assert "CloudAgents" not in bridge.ask("agents").warnings
    cursor.item("cloudAgentRepository.agents", [{"bcId": "bc-1"}, {"bcId": "bc-2"}])
    assert "2 cloud agents" in bridge.ask("agents").warnings["CloudAgents"]


def test_wait_emits_each_change_of_state_once(cursor, bridge, monkeypatch):
    monkeypatch.setattr(monitor, "LOOK_SECONDS", 0)
    turn = start(cursor, "c")
    bridge.sync()
    with closing(Archive(bridge.home)) as archive:
        stream = board.agents(QueryContext(archive, bridge.options), wait=True)

        def changes():
            return [agent.state for _ in range(2) for agent in iter(stream.__next__, None)]

        assert changes() == ["working"]
        turn.think("hmm")
        assert changes() == []
        for command in ("ls", "pwd"):
            turn.request_approval(command)
            assert changes() == ["waiting"]
            turn.approve()
            turn.end_command()
        turn.finish("Done.")
        assert (changes(), changes()) == (["done"], [])
        Turn(cursor, "c", "a whole turn between two looks").finish("Done.")
        assert changes() == ["done"]
