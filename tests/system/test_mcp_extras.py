"""What the server offers besides its tools, and what depends on who calls."""

import json
import time
from concurrent.futures import Future
from contextlib import closing

import pytest

from cursor_chats_bridge import VERSION
from cursor_chats_bridge.archive import chats
from cursor_chats_bridge.archive.connection import Archive
from cursor_chats_bridge.sync.plan import FEW_CHATS
from simulator.turn import Turn
from support.invented import JUNE_1, exchange
from support.mcp_client import MAX_REPLY, serving


def test_prompts_name_real_tools_and_the_server_gives_its_own_version(user):
    with serving(user) as server:
        assert server.greeting["serverInfo"]["version"] == VERSION
        names = [prompt["name"] for prompt in server.request("list_prompts")["prompts"]]
        assert names == ["resume", "review", "recap", "delegate"]
        for name, arguments, expected in [("resume", {}, "get_handoff"), ("recap", {"since": "3d"}, "since='3d'")]:
            assert expected in server.request("get_prompt", name, arguments)["messages"][0]["content"]["text"]


def test_the_projects_recent_chats_are_resources_within_the_limit_of_a_reply(user, cursor, bridge):
    with cursor.together():
        for number in range(40):
            cursor.chat(f"c{number}", "長い" * 500, str(user))
            cursor.prompt(f"c{number}", "hello")
        cursor.chat("other", "Elsewhere", "c:/other")
        cursor.prompt("other", "hello")
    bridge.sync()
    with serving(user) as server:
        listed = json.dumps(server.request("list_resources")["resources"], ensure_ascii=False)
        assert "cursor://chat/c39" in listed and "Elsewhere" not in listed and len(listed) < MAX_REPLY
        server.call("list_workspaces")
        assert server.notifications == []

        cursor.chat("a b/é", "Pool leak", str(user))
        for number in range(60):
            cursor.prompt("a b/é", f"{number} " * 900)
        server.call("list_workspaces")
        newest = server.request("list_resources")["resources"][0]
        assert newest["name"] == "Pool leak" and "notifications/resources/list_changed" in server.notifications
        text = server.request("read_resource", newest["uri"])["contents"][0]["text"]
        assert len(text) <= MAX_REPLY and json.loads(text)["messages"][-1]["text"].startswith("59 ")
        assert server.call("get_chat", page=json.loads(text)["next_page"])["composer_name"] == "Pool leak"
        with pytest.raises(Exception, match="No chat"):
            server.request("read_resource", "cursor://chat/absent")


@pytest.mark.parametrize(
    ("client", "entry_point", "given", "seconds"),
    [
        ("claude-code", "cli", {}, 1800),
        ("claude-code", "cli", {"timeout_seconds": 120}, 120),
        ("claude-code", "sdk-cli", {}, 120),
        ("claude-ai", "", {}, 50),
        ("cursor-vscode", "cli", {}, 120),
    ],
)
def test_the_default_wait_suits_the_caller(user, cursor, client, entry_point, given, seconds):
    cursor.chat("c")
    turn, allowed = Turn(cursor, "c", "go"), Future()

    async def on_progress(progress, total, message):
        if not allowed.done():
            allowed.set_result(total)

    with serving(user, client=client, CLAUDE_CODE_ENTRYPOINT=entry_point) as server:
        waiting = server.start("wait_for_agent", on_progress, **given)
        assert allowed.result(60) == seconds
        turn.finish("Done.")
        assert waiting.result(60)["state"] == "done"


def test_a_server_checks_every_chat_as_it_starts_since_there_may_be_no_poller(user, cursor, bridge):
    chat_ids = [f"c{number:04}" for number in range(FEW_CHATS + 50)]
    with cursor.together():
        for number, chat_id in enumerate(chat_ids):
            exchange(cursor, chat_id, "hello", lastUpdatedAt=JUNE_1 + number)
    bridge.sync()
    for chat_id in chat_ids:
        cursor.amend(chat_id, name="Renamed")
    # The archive is read directly, because each query would check a few more chats.
    with serving(user, "--plugin"), closing(Archive(bridge.home)) as archive:
        deadline = time.monotonic() + 30
        while any(chats.by_id(archive, chat_id).name != "Renamed" for chat_id in chat_ids):
            assert time.monotonic() < deadline
            time.sleep(0.1)
