"""Every tool, as Claude calls it."""

import json
import random
import subprocess
import threading
import time

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from simulator.profile import now
from support.bridge import WORKER
from support.invented import base, exchange, write
from support.mcp_client import ToolFailed, serving

TOKEN = "ghp_" + "Zq7x9" * 8


@pytest.fixture
def shop(user, cursor):
    """The chat c in Claude's project, and the chat d elsewhere."""
    folder, at = user / "shop", now() - 60_000
    (folder / "src").mkdir(parents=True)
    cursor.chat("d", "Blog", "c:/src/blog", at=at)
    cursor.prompt("d", "leak in the blog", at)
    cursor.chat("c", "Connection pool", str(folder), at=at)
    cursor.prompt("c", f"fix the leak, with {TOKEN}", at + 1)
    cursor.think("c", "hmm", at + 2)
    cursor.edit("c", str(folder / "src" / "pool.py"), "a\n", "b\n", at + 3)
    cursor.command("c", "pytest", "leak: 1 failed", 1, at + 4)
    cursor.reply("c", "The leak is fixed. \ud83d", at + 5)
    return folder


@pytest.fixture
def server(user, shop):
    with serving(user, CLAUDE_PROJECT_DIR=str(shop / "src")) as running:
        yield running


def column(items, name):
    return [item.get(name) for item in items]


def test_lists_and_chats_default_to_claudes_project(cursor, server):
    assert column(server.call("list_workspaces")["workspaces"], "name") == ["shop", "blog"]
    assert column(server.call("list_chats")["chats"], "composer_id") == ["c"]
    assert column(server.call("list_chats", workspace="*")["chats"], "composer_id") == ["c", "d"]
    said = server.call("get_active_chat")["messages"]
    assert column(said, "text") == ["fix the leak, with [masked]", "The leak is fixed. \ufffd"]
    assert column(said, "role") == ["user", "assistant"] and all(column(said, "time"))
    everything = server.call("get_chat", composer_id="c", text_only=False)["messages"]
    assert column(everything, "exit_code") == [None, None, None, 1, None]
    cursor.prompt("c", "a moment ago")
    assert column(server.call("get_active_chat", max_messages=1)["messages"], "text") == ["a moment ago"]


def test_summary_handoff_and_file_history(server):
    summary = server.call("get_journal_summary", include_recent_messages=1)
    (chat,) = summary["chats"]
    assert (chat["asked"], chat["commands"]) == (["fix the leak, with [masked]"], ["(exit 1) pytest"])
    assert column(chat["files"], "path") == ["src/pool.py"] and len(summary["recent_messages"]) == 1
    assert server.call("get_journal_summary", since="10s")["chats"] == []
    handoff = server.call("get_handoff")
    assert next(iter(handoff)) == "alerts" and "FAILED" in handoff["alerts"][0] and len(json.dumps(handoff)) < 4000
    for path in ("src\\pool.py", "pool.py"):
        assert "-a\n+b" in server.call("get_file_history", path=path)["edits"][0]["diff"]


def test_search_hit_opens_the_messages_around_it(cursor, server):
    assert column(server.call("search_chats", query="leak")["matches"], "matched_in") == ["reply", "prompt", "tool"]
    for number in range(30):
        cursor.prompt("c", f"m{number}.")
    (hit,) = server.call("search_chats", query="m12.")["matches"]
    around = server.call("get_chat", composer_id=hit["composer_id"], around=hit["message_id"], max_messages=3)
    assert column(around["messages"], "text") == ["m11.", "m12.", "m13."]
    assert server.call("get_chat", page=around["next_page"])["messages"][0]["text"] == "m14."
    assert server.call("get_chat", page=around["earlier_page"])["messages"][-1]["text"] == "m10."


def test_row_written_before_its_order_entry_is_news_once_it_is_listed(cursor, server):
    cursor.put("bubbleId:d:late", {"type": 1, "text": "row first"})
    token = server.call("get_journal")["after_token"]
    cursor.set_order("d", [*cursor.order("d"), {"bubbleId": "late", "type": 1}])
    (entry,) = server.call("get_journal", after=token)["entries"]
    assert entry["text"] == "row first" and "updated" not in entry


def test_journal_token_gives_only_what_is_new(cursor, server):
    first = server.call("get_journal")
    assert column(first["entries"], "composer_id") == ["d", "c", "c"]
    assert server.call("get_journal", since=first["entries"][-1]["time"])["entries"] == []
    reply = cursor.say("d", "dated before the token", now() - 90_000)
    second = server.call("get_journal", after=first["after_token"])
    assert column(second["entries"], "text") == ["dated before the token"]
    assert server.call("get_journal", after=second["after_token"])["entries"] == []
    cursor.rewrite("d", reply, text="grown")
    (grown,) = server.call("get_journal", after=second["after_token"])["entries"]
    assert (grown["text"], grown["updated"]) == ("grown", True)


def test_long_japanese_chat_is_read_whole_by_following_tokens(cursor, server):
    texts = [f"{number}: " + "日本語の長い文章です。" * (number % 30) for number in range(2000)]
    texts[1000] = '😀"\\\n\x01語' * 20_000
    cursor.chat("long")
    with cursor.together():
        for number, text in enumerate(texts):
            cursor.put(f"bubbleId:long:{number}", {"type": 1 + number % 2, "text": text})
        cursor.set_order("long", [{"bubbleId": str(number)} for number in range(2000)])
    read = {}
    for page in server.pages("get_chat", composer_id="long", max_messages=500):
        for message in page["messages"]:
            read[int(message["message_id"])] = read.get(int(message["message_id"]), "") + message["text"]
    assert read == dict(enumerate(texts))


def test_no_argument_breaks_the_limit_or_the_server(cursor, server):
    huge = "\x01語" * 30_000
    cursor.chat("x" * 400, huge, "c:/" + "語" * 80)
    for number in range(60):
        cursor.prompt("x" * 400, f"{number} leak {huge[:3000]}")
        cursor.command("x" * 400, f"{number} {huge}", huge, 1)
        cursor.edit("x" * 400, f"{number}{huge[:3000]}/pool.py", "", huge)
    cursor.amend("x" * 400, subtitle=huge, todos=[{"content": huge[:3000], "status": ""}] * 50)
    rng = random.Random(0)
    odd = {
        "string": ["", "", "", "*", "x", "leak", "pool.py", huge, "\0", "null", "[1]", "../..", "'; DROP", 5],
        "integer": [0, 1, 50, -1, 10**30, "x"],
        "boolean": [True, False, "perhaps"],
    }
    outcomes, sound = [], {"workspace": "*", "composer_id": "x", "query": "leak", "path": "pool.py"}
    for tool in server.tools() * 15:
        properties = tool["inputSchema"]["properties"]
        chosen = {
            name: rng.choice(odd[schema.get("type", "string")])
            for name, schema in properties.items()
            if rng.random() < 0.3
        }
        given = (sound | chosen | {"timeout_seconds": 0}).items()
        try:
            outcomes.append(server.call(tool["name"], **{name: value for name, value in given if name in properties}))
        except ToolFailed as error:
            assert "InternalError" not in str(error) and "fault in the bridge" not in str(error), tool["name"]
    assert len(outcomes) > 50


def test_garbage_and_half_an_emoji_in_a_request_get_past_the_server(shop):
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    search = {"name": "search_chats", "arguments": {"query": "fixed. \ud83d"}}
    with subprocess.Popen([*WORKER, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=shop) as process:

        def send(**message):
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n\xff not json\n")
            process.stdin.flush()

        replies = (reply for reply in map(json.loads, process.stdout) if reply.get("id"))
        send(id=1, method="initialize", params=client)
        next(replies)
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params=search)
        assert json.loads(next(replies)["result"]["content"][0]["text"])["total"] == 1


def test_errors_and_empty_answers_say_what_to_do(server):
    for tool, arguments, advice in [
        ("get_chat", {"composer_id": "nope"}, "list_chats"),
        ("get_journal", {"since": "soon"}, "09:00"),
        ("get_journal", {"after": "made up"}, "without it"),
        ("search_chats", {}, "Give a word"),
        ("get_handoff", {"chat_id": "c"}, "It takes: workspace, composer_id"),
    ]:
        with pytest.raises(ToolFailed, match=advice):
            server.call(tool, **arguments)
    empty = server.call("search_chats", query="absent")
    assert "absent" in empty["notes"][0] and "shop" in empty["scope"] and "last sync" in empty["freshness"]
    assert "c:\\src\\blog" in server.call("list_chats", workspace="nowhere")["notes"][0]


def test_working_folder_is_the_project_and_no_project_means_all(user, shop):
    with serving(shop / "src") as server:
        assert column(server.call("list_chats")["chats"], "composer_id") == ["c"]
    with serving(user) as server:
        found = server.call("list_chats")
        assert len(found["chats"]) == 2 and "no current project" in found["scope"]


def test_projects_own_python_files_are_not_imported(shop):
    write(shop / "click.py", "raise SystemExit")
    with serving(shop) as server:
        assert server.call("list_chats")["total"] == 1


def test_waiting_reports_progress_and_blocks_no_other_tool(cursor, server):
    assert server.call("wait_for_agent")["state"] == "done"
    cursor.prompt("c", "again")
    assert "still working" in server.call("wait_for_agent", timeout_seconds=1)["notes"][0]
    progressed = threading.Event()

    async def on_progress(*_):
        progressed.set()

    cancelled, waiting = server.start("wait_for_agent"), server.start("wait_for_agent", on_progress)
    assert progressed.wait(60) and cancelled.cancel()
    assert server.call("list_chats")["total"] == 1 and not waiting.done()
    cursor.reply("c", "Done again.")
    assert waiting.result(60)["latest_reply"] == "Done again."


def test_handshake_does_not_wait_for_the_import_which_goes_on_between_calls(user, cursor, bridge):
    bridge.sync()
    base(cursor)
    for number in range(50):
        exchange(cursor, f"x{number}")
    lock = writer_lock(bridge.home, 0)
    lock.__enter__()
    with serving(user) as server:
        assert "another sync is running" in server.call("list_chats")["notes"][0]
        lock.__exit__(None, None, None)
        assert any(bridge.status().chat_count == 51 or time.sleep(0.1) for _ in range(600))
