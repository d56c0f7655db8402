"""Side chats, terminal text in prompts, and cloud agents."""

import pytest

from cursor_chats_bridge.archive import sync_state
from simulator.profile import now
from support.invented import base, said, transcript

# Invented, and assembled so that secret scanners leave this file alone.
TOKEN = "ghp_Zq7" + "x9Kd2" * 7
TERMINAL_TEXT = f"$ make\nsegfault in libfrob {TOKEN}"


@pytest.mark.parametrize("has_new_ids", [False, True])
def test_side_chat_is_a_chat_of_its_own_and_its_copied_turns_count_once(cursor, bridge, has_new_ids):
    bridge.sync()
    cursor.chat("c", folder="/src/shop", subagentComposerIds=["side"])
    cursor.prompt("c", "build it")
    cursor.reply("c", "Built.")
    if has_new_ids:
        spawn = {"parentComposerId": "c", "subagentTypeName": "side-chat", "sideChatSeedTurnCount": 1}
        cursor.chat("side", subagentInfo=spawn)
        cursor.prompt("side", "build it")
        cursor.reply("side", "Built.")
    else:
        cursor.side_chat("c", "side")
    cursor.prompt("side", "why so slow?", now() + 5)
    cursor.list_entry("side")
    chats = [(chat.chat_id, chat.workspace_path, chat.is_subagent, chat.agent_state) for chat in bridge.chats()]
    assert chats == [("side", "/src/shop", False, "working"), ("c", "/src/shop", False, "done")]
    assert bridge.messages("side").of("kind") == ["prompt", "reply", "prompt"]
    assert bridge.entries().texts == bridge.journaled() == ["build it", "Built.", "why so slow?"]


@pytest.mark.parametrize("is_seen_before", [True, False])
def test_turn_that_replaces_a_side_chats_copied_turn_is_its_own(cursor, bridge, is_seen_before):
    bridge.sync()
    cursor.chat("c", at=now() - 1000)
    for text in ("build it", "test it"):
        cursor.prompt("c", text)
    cursor.side_chat("c", "side")
    if is_seen_before:
        bridge.sync()
    cursor.rewind("side", 1)
    cursor.prompt("side", "ship it", now() + (5 if is_seen_before else 90_000))
    bridge.sync()
    assert bridge.journaled() == ["build it", "test it", "ship it"]


def test_row_that_is_missing_where_a_side_chats_copied_turn_stood_is_a_gap(cursor, bridge):
    cursor.chat("c", at=now() - 1000)
    for text in ("build it", "test it"):
        cursor.prompt("c", text)
    cursor.side_chat("c", "side")
    cursor.rewind("side", 1)
    cursor.prompt("side", "ship it")
    cursor.set_order("side", [*cursor.order("side"), {"bubbleId": "lost", "type": 2}], status="completed")
    assert {chat.chat_id: chat.is_incomplete for chat in bridge.chats()} == {"c": False, "side": True}


@pytest.mark.parametrize("typed", ["why?", ""])
@pytest.mark.parametrize("store", ["editor", "transcript"])
def test_terminal_text_in_a_prompt_is_kept_masked_and_found(user, cursor, bridge, store, typed):
    if store == "editor":
        cursor.chat("c")
        cursor.prompt("c", typed, context={"terminalSelections": [{"text": TERMINAL_TEXT}]})
    else:
        selection = f'<terminal_selection title="bash" path="/t/1.txt">\n{TERMINAL_TEXT}\n</terminal_selection>'
        envelope = f"<attached_files>\n{selection}\n</attached_files>\n<user_query>\n{typed}\n</user_query>"
        transcript(user, "c", [said("user", envelope)])
    (prompt,) = bridge.messages("c")
    assert (prompt.text, prompt.output) == (typed or "[terminal text]", "$ make\nsegfault in libfrob [masked]")
    assert prompt.attachments == [] and TOKEN.encode() not in bridge.stored_bytes()
    assert bridge.search("libfrob").of("chat_id") == ["c"]


def test_cloud_agents_are_counted(cursor, bridge):
    base(cursor)
    assert "cloud" not in bridge.schema().verdict
    cursor.item("cloudAgentRepository.agents", [{"bcId": "bc-1"}, "damaged"])
    cursor.item("cloudAgentRepository.agents.account", [{"bcId": "bc-1"}, {"bcId": "bc-2"}])
    report = bridge.schema()
    assert report.passed and report.cloud_agents == 2 and "2 cloud agents, whose messages are not" in report.verdict
    bridge.sync()
    assert bridge.run(lambda context: sync_state.cloud_agent_count(context.archive)) == 2
