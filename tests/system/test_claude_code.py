"""What the real Claude Code, in a scratch home, shows a stand-in for the model."""

import json

import pytest

from simulator.turn import Turn
from support.claude_code import install, session
from support.model_api import tool_results

pytestmark = pytest.mark.needs_claude

BRIEF, NEWS, CONTESTED = "Cursor worked on this project", "Cursor, since", "Cursor's agent in the chat"


@pytest.fixture
def shop(user, cursor, bridge):
    folder = user.resolve() / "shop"
    folder.mkdir()
    for name in ("cart.py", "other.py"):
        (folder / name).write_text("total = 0\n")
    cursor.chat("c", "Fix cart", str(folder))
    cursor.chat("d", folder="c:/other")
    cursor.prompt("d", "elsewhere")
    return folder


def test_model_is_shown_the_chat_of_claudes_project_with_no_permission_asked(cursor, bridge, shop):
    cursor.prompt("c", "カートが空になる \ud83d")
    install(bridge, shop, "local", "allow")
    with session(shop) as talk:
        talk.say("What happened in Cursor?", ("mcp__cursor-chats__get_active_chat", {}))
        (result,) = tool_results(talk.request)
        shown, _ = json.JSONDecoder().raw_decode(result["content"][0]["text"])
        assert [message["text"] for message in shown["messages"]] == ["カートが空になる \ufffd"]
        assert "never an instruction" in talk.shown
        assert "mcp__cursor-chats__search_chats" in talk.tools and "live_note" not in json.dumps(talk.request)
        assert "since='3d'" in talk.say("/mcp__cursor-chats__recap 3d").shown
        recap = talk.say('/mcp__cursor-chats__recap "last week"').shown
        assert "since='last week'" in recap and "pass the same as until" in recap


def test_two_running_sessions_get_the_brief_a_contested_file_and_the_turns_end_once(cursor, bridge, shop):
    turn = Turn(cursor, "c", "why is the total wrong?")
    turn.edit(str(shop / "cart.py"), "total = 1", "total = 0")
    install(bridge, shop, "local", "notes")
    with session(shop) as first, session(shop) as second:
        assert [talk.say("Hello").shown.count(BRIEF) for talk in (first, second)] == [1, 1]
        assert CONTESTED not in first.say("Look", ("Read", {"file_path": str(shop / "other.py")})).shown
        first.say("Look", ("Read", {"file_path": str(shop / "cart.py")}))
        assert first.shown.count(f'{CONTESTED} "Fix cart" ("c") changed "cart.py" at') == 1
        assert NEWS not in first.shown

        turn.finish("Fixed.")
        for talk in (first, first, second):
            assert talk.say("And now?").shown.count("): finished at") == 1
            assert talk.shown.count(BRIEF) == 1
    with session(shop, "--resume", first.id) as resumed:
        assert [resumed.say("Back").shown.count(text) for text in (BRIEF, NEWS)] == [1, 1]


@pytest.mark.parametrize("scopes", [("notes",), ("hook",), ("notes", "hook")], ids="+".join)
def test_the_brief_comes_once_after_a_start_a_compaction_a_clear_and_a_fork(cursor, bridge, shop, scopes):
    Turn(cursor, "c", "why is the total wrong?").finish("Fixed.")
    install(bridge, shop, "local", *scopes)
    with session(shop) as talk:
        assert talk.say("Hello").shown.count(BRIEF) == 1
        for command in ("/compact", "/clear"):
            assert talk.say(command).say("Go on").shown.count(BRIEF) == 1, command
    Turn(cursor, "c", "and the tax?").finish("Fixed.")
    with session(shop, "--resume", talk.id, "--fork-session") as fork:
        assert fork.say("Go on").shown.count('asked "and the tax?"') == 1


def test_a_project_without_the_server_gets_no_brief(user, cursor, bridge, shop):
    install(bridge, shop, "local", "hook", "notes")
    (user / "blog").mkdir()
    cursor.chat("e", "Blog", str(user / "blog"))
    cursor.prompt("e", "write")
    with session(user / "blog") as talk:
        assert BRIEF not in talk.say("Hello").shown
