"""What Cursor takes back, dates wrongly or keeps in another store is neither lost nor doubled."""

import json

import pytest

from cursor_chats_bridge.archive import content
from cursor_chats_bridge.archive.ingest import reconcile
from cursor_chats_bridge.text.when import HOUR, MINUTE
from simulator.profile import folder_uri, now
from support.invented import transcript, turn

EVERY_KIND = ["prompt", "reply", "thinking", "tool", "notice"]
CALL = {"name": "run_terminal_cmd", "status": "completed", "params": '{"command":"ls"}', "result": '{"output":"a b"}'}
THOUGHT = {"text": "check the lexer first"}


@pytest.fixture(autouse=True)
def live(cursor, bridge):
    bridge.sync()
    cursor.chat("c", "Live", "c:/src/shop")


def kept(bridge):
    found = bridge.messages("c", kind=EVERY_KIND, include_rewound=True)
    return sorted((message.state, message.text) for message in found)


@pytest.mark.parametrize(
    ("first", "then", "rewound", "current"),
    [
        ({"thinking": THOUGHT}, {"thinking": None}, [THOUGHT["text"]], ["said"]),
        ({"toolFormerData": CALL}, {"toolFormerData": None}, ["Ran ls"], ["said"]),
        ({"toolFormerData": CALL}, {"text": ""}, ["said"], ["Ran ls"]),
        ({"thinking": THOUGHT}, {"text": ""}, ["said"], [THOUGHT["text"]]),
        ({"thinking": THOUGHT}, {"thinking": {"text": "check"}}, [THOUGHT["text"]], ["check", "said"]),
        ({"thinking": THOUGHT}, {"thinking": {"text": "never mind"}}, [THOUGHT["text"]], ["never mind", "said"]),
        ({"text": "", "thinking": THOUGHT}, {"text": "said"}, [], [THOUGHT["text"], "said"]),
        ({"thinking": {"text": "check"}}, {"thinking": THOUGHT}, [], [THOUGHT["text"], "said"]),
        (
            {"toolFormerData": CALL},
            {"toolFormerData": CALL | {"params": '{"command":"pwd"}'}},
            ["Ran ls"],
            ["Ran pwd", "said"],
        ),
    ],
)
def test_part_that_a_rewrite_drops_is_kept_as_rewound(cursor, bridge, first, then, rewound, current):
    bubble = cursor.bubble("c", {"type": 2, "text": "said"} | first)
    bridge.sync()
    cursor.rewrite("c", bubble, **then)
    expected = sorted([("rewound", text) for text in rewound] + [("current", text) for text in current])
    assert kept(bridge) == expected
    bridge.sync(full=True)
    assert kept(bridge) == expected


def test_half_a_secret_in_a_streaming_thought_is_not_kept(cursor, bridge):
    token = "ghp_" + "Zq7x9" * 8
    thought = cursor.think("c", f"use {token[:12]}")
    bridge.sync()
    cursor.rewrite("c", thought, thinking={"text": f"use {token} here"})
    assert kept(bridge) == [("current", "use [masked] here")]


@pytest.mark.parametrize("clock_was_fast_for_us_too", [True, False])
def test_time_in_the_future_outranks_nothing(cursor, bridge, clock_was_fast_for_us_too):
    cursor.prompt("c", "from the future", now() + 8 * HOUR)
    if clock_was_fast_for_us_too:
        bridge.ahead = 8 * HOUR
        bridge.sync()
        bridge.ahead = 0
    cursor.chat("d", folder="c:/src/shop")
    cursor.prompt("d", "now", now() - MINUTE)
    cursor.reply("d", "and now", now() - MINUTE)
    assert bridge.chats().of("chat_id") == ["d", "c"]
    assert bridge.chats(active=True).of("chat_id") == bridge.ask("handoff").of("chat_id") == ["d"]
    assert bridge.ask("workspaces").of("active_chat_id") == ["d"]
    assert bridge.entries(last=2).texts == ["now", "and now"]
    (active,) = json.loads((bridge.home / "active_snapshot.json").read_bytes())["workspaces"].values()
    assert active["composer_id"] == "d"
    cursor.prompt("c", "back to the first")
    assert bridge.entries(last=1).texts == ["back to the first"] and bridge.chats(active=True).of("chat_id") == ["c"]


@pytest.mark.parametrize("erased_while_fast", [True, False])
def test_erased_chat_from_the_future_goes_on(cursor, bridge, erased_while_fast):
    cursor.prompt("c", "from the future", now() + 8 * HOUR)
    bridge.ahead = 8 * HOUR if erased_while_fast else 0
    bridge.sync()
    bridge.ask("erase", chat_id=["c"])
    bridge.ahead = 0
    cursor.prompt("c", "afterwards")
    assert bridge.messages("c").texts == ["afterwards"]
    bridge.ahead = 9 * HOUR
    bridge.sync(full=True)
    assert bridge.messages("c").texts == ["afterwards"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_excluded_chat_that_a_rename_lets_in_is_whole_or_says_so(cursor, bridge, is_deleted):
    cursor.prompt("c", "before")
    bridge.sync()
    bridge.ask("configure", exclude_workspace=["shop"])
    cursor.prompt("c", "while excluded")
    bridge.ahead = MINUTE
    bridge.sync()
    workspace_id = cursor.get("composerData:c")["workspaceIdentifier"]["id"]
    if is_deleted:
        cursor.delete("c")
    cursor.workspace(workspace_id, {"workspace": folder_uri("c:/ws/all.code-workspace")})
    bridge.save_settings(exclude_workspaces=["elsewhere"])
    found = bridge.messages("c")
    assert (found.texts, "IncompleteChat" in found.warnings) == (
        ["before", "while excluded"][: 2 - is_deleted],
        is_deleted,
    )


def test_workspace_renamed_out_of_its_exclusion_brings_its_chat_back_whole(user, cursor, bridge):
    cursor.workspace("w", {"workspace": folder_uri("c:/ws/secret.code-workspace")})
    cursor.chat("x", workspaceIdentifier={"id": "w"})
    cursor.prompt("x", "before")
    bridge.sync()
    bridge.ask("configure", exclude_workspace=["secret"])
    cursor.prompt("x", "while excluded")
    bridge.ahead = MINUTE
    bridge.sync()
    cursor.workspace("w", {"workspace": folder_uri("c:/ws/open.code-workspace")})
    found = bridge.messages("x")
    assert found.texts == ["before", "while excluded"]
    assert list(found.warnings) == ["UnmatchedExclusion", "UnreadableWorkspace"]


def test_chat_that_cannot_be_taken_in_does_not_stop_the_others(cursor, bridge, monkeypatch):
    def run_out_of_memory(message, redact):
        if message.text == "too much":
            raise MemoryError
        return content.content_of(message, redact)

    cursor.prompt("c", "fine", now() - 1000)
    cursor.chat("d")
    cursor.prompt("d", "too much")
    with monkeypatch.context() as patch:
        patch.setattr(reconcile, "content_of", run_out_of_memory)
        found = bridge.entries()
        assert found.texts == ["fine"] and "chat d" in found.warnings["UnreadableStore"]
    assert bridge.entries().texts == bridge.journaled() == ["fine", "too much"]


@pytest.mark.parametrize("transcript_first", [True, False])
def test_prompt_that_is_only_in_the_transcript(user, cursor, bridge, transcript_first):
    if transcript_first:
        transcript(user, "c", turn("why is it slow"))
        bridge.sync()
    cursor.command("c", "make profile")
    cursor.reply("c", "The index is missing.")
    transcript(user, "c", turn("why is it slow", "The index is missing."))
    expected = ["why is it slow", "Ran make profile", "The index is missing."]
    assert bridge.messages("c", kind=EVERY_KIND).texts == expected
    cursor.prompt("c", "add it")
    assert bridge.ask("handoff")[0].goal == "why is it slow"
    # Should Cursor list the prompt after all, it is still there once.
    cursor.put("bubbleId:c:late", {"type": 1, "text": "why is it slow"})
    cursor.set_order("c", [{"bubbleId": "late", "type": 1}, *cursor.order("c")])
    bridge.sync(full=True)
    assert bridge.messages("c", kind=EVERY_KIND, include_rewound=True).texts == [*expected, "add it"]
    assert sorted(bridge.journaled()) == ["The index is missing.", "add it", "why is it slow"]
