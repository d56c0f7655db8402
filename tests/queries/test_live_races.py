"""The board, a wait and a follower, when a sync falls between two of Cursor's writes or the archive is lost."""

import json
import shutil
import sqlite3
from datetime import datetime, timezone

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.context import QueryContext
from cursor_chats_bridge.sync import monitor
from cursor_chats_bridge.text.when import HOUR, MINUTE
from cursor_chats_bridge.workers.pipe import protocol
from support.editor_rows import APPROVAL, RUNNING, Editor


@pytest.fixture
def editor(user):
    made = Editor(user)
    yield made
    made.db.close()


def state(bridge, chat):
    return bridge.ask("handoff", chat_id=[chat])[0].state


def board(bridge):
    return {agent.chat_id: agent.state for agent in bridge.ask("agents")}


def skip(editor, bridge, span):
    editor.now += span
    bridge.ahead += span


def iso(moment):
    return datetime.fromtimestamp(moment / 1000, timezone.utc).isoformat()


def asks(text):
    stamp = f"<timestamp>{datetime.now(timezone.utc):%A, %b %d, %Y, %I:%M %p} (UTC)</timestamp>"
    content = [{"type": "text", "text": f"{stamp}\n<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def says(text, command=None):
    calls = [{"type": "tool_use", "name": "Shell", "input": {"command": command}}] if command else []
    return {"role": "assistant", "message": {"content": [{"type": "text", "text": text}, *calls]}}


ENDED = {"type": "turn_ended", "status": "success"}


def transcribe(user, name, *lines):
    path = user / ".cursor" / "projects" / "src-shop" / "agent-transcripts" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


@pytest.fixture
def between_looks(monkeypatch):
    """A list of steps, of which a wait or a follower takes one in place of each pause."""
    steps, sleep = [], QueryContext.sleep

    def take_step(context, seconds):
        context.archive.close()
        if steps:
            steps.pop(0)()
        sleep(context, 0.02)

    monkeypatch.setattr(monitor, "LOOK_SECONDS", 0)
    monkeypatch.setattr(monitor, "LONGEST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(QueryContext, "sleep", take_step)
    return steps


def waited(bridge, **arguments):
    items = bridge.ask("wait", timeout="3s", **arguments)
    return {item.chat_id: item.state for item in items if hasattr(item, "state")}


def followed(bridge, looks=4):
    def work(context):
        texts, pauses = [], 0
        for message in protocol.find(protocol.QUERIES["journal"])(context, wait=True):
            texts += [message.text] if message else []
            pauses += message is None
            if pauses > looks:
                break
        return texts

    return bridge.run(work)


def delete_archive(bridge):
    for path in bridge.home.glob("archive.db*"):
        path.unlink()


def test_a_prompt_whose_row_was_seen_before_its_order_entry_is_in_the_next_answer(editor, bridge):
    editor.history(150)
    bridge.sync()
    editor.add("old080", 1, "Go on", save=False)
    board(bridge)
    editor.doc("old080", status="aborted", unfinishedRunAt=editor.now, lastUpdatedAt=editor.now)
    editor.head("old080")
    assert board(bridge) == {"old080": "working"}


def test_an_old_chat_that_is_resent_is_on_the_board(editor, bridge):
    editor.history(150)
    bridge.sync()
    del editor.order["old080"][1:]
    editor.row("old080", editor.order["old080"][0]["bubbleId"], 1, "Edited")
    editor.doc("old080", status="aborted", unfinishedRunAt=editor.now, lastUpdatedAt=editor.now)
    editor.head("old080")
    assert board(bridge) == {"old080": "working"}


@pytest.mark.parametrize("old_chats", [0, 150])
def test_a_command_of_yesterday_that_is_approved_now_is_on_the_board(editor, bridge, old_chats):
    editor.history(old_chats)
    editor.start("zz")
    bubble, asked = editor.add("zz", **APPROVAL), iso(editor.now)
    bridge.sync()
    skip(editor, bridge, 14 * HOUR)
    for number in range(11):
        editor.finished(f"new{number}")
    bridge.sync()
    skip(editor, bridge, MINUTE)
    editor.row("zz", bubble, createdAt=asked, **RUNNING)
    editor.doc("zz", conversationCheckpointLastUpdatedAt=editor.now)
    assert board(bridge).get("zz") == "working"


@pytest.mark.parametrize("last_call", [RUNNING, APPROVAL], ids=["crashed", "left waiting"])
def test_archiving_a_chat_does_not_revive_its_run(editor, bridge, last_call):
    editor.start("dead")
    editor.add("dead", **last_call)
    bridge.sync()
    skip(editor, bridge, 72 * HOUR)
    editor.finished("question")
    editor.doc("dead", lastUpdatedAt=editor.now)
    editor.head("dead", isArchived=True)
    editor.db.execute("UPDATE composerHeaders SET isArchived = 1 WHERE composerId = 'dead'")
    assert board(bridge) == {"question": "done"}


def test_an_approval_is_seen_in_a_chat_whose_prompt_is_only_in_the_transcript(editor, bridge, user):
    editor.finished("other")
    editor.doc("c", status="aborted", unfinishedRunAt=editor.now)
    transcribe(user, "c/c", asks("Run the tests"))
    editor.add("c", **APPROVAL)
    assert state(bridge, "c") == "waiting"


def test_an_approval_is_seen_in_a_chat_with_a_missing_row(editor, bridge, user):
    editor.start("c")
    editor.order["c"].append({"bubbleId": "gone", "type": 2})
    editor.add("c", 2, "Checking")
    editor.add("c", **APPROVAL)
    transcribe(user, "c/c", asks("Fix it"), says("First"), says("Checking", "pytest"))
    assert state(bridge, "c") == "waiting"


def test_a_wait_goes_on_while_a_new_subagent_works(bridge, user, between_looks):
    transcribe(user, "t/t", asks("Fix it"), says("Looking", "ls"))
    bridge.sync()

    def delegate():
        transcribe(user, "t/subagents/k", asks("Test it"), says("Testing", "pytest"))
        transcribe(user, "t/t", says("It runs in the background"), ENDED)

    between_looks += [delegate, lambda: transcribe(user, "t/subagents/k", says("Passed"), ENDED)]
    assert waited(bridge) == {"t": "done"}


def test_a_wait_for_all_goes_on_when_an_approval_was_given_meanwhile(editor, bridge, between_looks):
    editor.start("a")
    editor.start("z")
    between_looks += [
        lambda: editor.add("a", **APPROVAL),
        lambda: editor.row("a", editor.order["a"][-1]["bubbleId"], **RUNNING),
        lambda: (editor.add("z", 2, "Done"), editor.end("z")),
        lambda: (editor.add("a", 2, "Done"), editor.end("a")),
    ]
    assert waited(bridge, all=True) == {"a": "done", "z": "done"}


def test_a_wait_ends_for_an_agent_that_starts_meanwhile_and_needs_the_user(editor, bridge, between_looks):
    editor.start("a")
    editor.add("a", **RUNNING)
    between_looks += [lambda: (editor.start("new"), editor.add("new", **APPROVAL))]
    assert waited(bridge) == {"new": "waiting"}


def test_a_follower_shows_the_whole_of_a_reply_that_the_first_import_caught(editor, bridge, between_looks):
    editor.now -= 1000
    editor.start("c")
    reply = editor.add("c", 2, "Half")
    between_looks += [lambda: (editor.row("c", reply, 2, "Half and the rest"), editor.end("c"))]
    assert followed(bridge) == ["Fix it", "Half and the rest"]


def test_a_follower_keeps_a_streaming_reply_when_the_archive_is_deleted(editor, bridge, between_looks):
    editor.now -= MINUTE
    editor.finished("other")
    bridge.sync()
    editor.start("c")
    reply = editor.add("c", 2, "Half")
    between_looks += [lambda: delete_archive(bridge), lambda: (editor.row("c", reply, 2, "Half more"), editor.end("c"))]
    assert followed(bridge)[-1] == "Half more"


def test_a_follower_keeps_a_transcripts_turn_when_the_archive_is_deleted(bridge, user, between_looks):
    transcribe(user, "t/t", asks("One"), says("First"), ENDED)
    turn = [asks("Two"), says("Second"), ENDED]
    between_looks += [lambda: (delete_archive(bridge), transcribe(user, "t/t", *turn))]
    assert followed(bridge) == ["One", "First", "Two", "Second"]


def test_a_follower_says_that_its_home_folder_was_removed(editor, bridge, between_looks):
    editor.finished("c")
    between_looks += [lambda: shutil.rmtree(bridge.home)]
    with pytest.raises(BridgeError, match="was removed during the wait"):
        followed(bridge)
    assert not bridge.home.exists()


@pytest.mark.parametrize("name", ["messages_by_position", "sqlite_autoindex_chats_1", "workspaces"])
def test_an_archive_with_a_torn_page_is_recovered(editor, bridge, name):
    for number in range(6):
        editor.finished(f"c{number}", 40)
    bridge.sync()
    archive = sqlite3.connect(bridge.home / "archive.db")
    (page,) = archive.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    (size,) = archive.execute("PRAGMA page_size").fetchone()
    archive.close()
    with (bridge.home / "archive.db").open("r+b") as file:
        file.seek(page * size - 4096)
        file.write(bytes(4096))
    editor.start("c5", "New")
    assert bridge.messages("c5").texts[-1] == "New"
