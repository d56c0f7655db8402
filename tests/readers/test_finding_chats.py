"""Every chat is found, in whichever store and layout, and once."""

import base64
import json

import pytest

from simulator import Profile
from support import invented
from support.invented import BASE_TEXTS, answered, base, exchange, said, transcript, transcripts, turn, typed, write

SHOP = "c:\\src\\shop"


def places(bridge, **arguments):
    return {chat.chat_id: chat.workspace_path for chat in bridge.chats(**arguments)}


def move_list_to_global_database(cursor):
    base(cursor)
    cursor.workspace("w1", None, {"composer.composerData": {"selectedComposerIds": ["gone"]}})
    cursor.item(
        "composer.composerHeaders", {"allComposers": [{"composerId": "c1", "workspaceIdentifier": {"id": "w1"}}]}
    )


def test_list_that_left_the_workspace_database(cursor, bridge):
    move_list_to_global_database(cursor)
    assert places(bridge) == {"c1": SHOP}


@pytest.mark.parametrize("columns", ["composerId, workspaceId, isArchived, value", "composerId", None])
def test_chat_that_a_stale_list_lacks(cursor, bridge, columns):
    move_list_to_global_database(cursor)
    exchange(cursor, "c2", workspaceIdentifier={"id": "w1"})
    if columns:
        cursor.db.execute(f"CREATE TABLE composerHeaders ({columns})")
        cursor.db.execute("INSERT INTO composerHeaders (composerId) VALUES ('c2')")
    assert places(bridge) == {"c1": SHOP, "c2": SHOP}


def test_the_table_gives_title_archived_state_and_workspace(cursor, bridge):
    base(cursor)
    exchange(cursor, "c2", name="old title")
    cursor.db.execute("CREATE TABLE composerHeaders (composerId, workspaceId, isArchived, value)")
    cursor.db.execute("""INSERT INTO composerHeaders VALUES ('c2', 'w1', 1, '{"name": "new title"}')""")
    chat = next(chat for chat in bridge.chats() if chat.chat_id == "c2")
    assert (chat.chat_name, chat.is_archived, chat.workspace_path) == ("new title", True, SHOP)


def test_every_generation_in_one_profile(cursor, bridge):
    base(cursor)
    old = [{"type": 1, "text": "old q"}, {"type": 2, "text": "old a"}]
    cursor.put("composerData:c0", {"composerId": "c0", "conversation": old})
    tabs = {"tabs": [{"tabId": "t1", "bubbles": [{"type": "user", "text": "older q"}, {"type": "user"}]}]}
    cursor.workspace("w1", None, {"workbench.panel.aichat.view.aichat.chatdata": tabs})
    cursor.workspace("w2", {"folder": "file:///empty"})
    composer = {"composerId": "g2", "conversation": [{"type": 1, "bubbleId": "e1", "text": "in the list"}]}
    cursor.workspace("w3", {"folder": "file:///g2"}, {"composer.composerData": {"allComposers": [composer]}})
    cursor.chat("p1")
    cursor.prompt("p1", "paged q")
    chats = bridge.chats()
    assert not chats.warnings
    assert {chat.chat_id: (chat.source, bridge.messages(chat.chat_id).texts) for chat in chats} == {
        "c1": ("header list", BASE_TEXTS),
        "c0": ("inline", ["old q", "old a"]),
        "t1": ("tabs", ["older q"]),
        "g2": ("inline", ["in the list"]),
        "p1": ("paged", ["paged q"]),
    }


def test_order_over_several_pages_ignores_what_a_rewind_left(cursor, bridge):
    cursor.chat("c")
    entries = [{"bubbleId": f"r/t:call\n{n}", "type": 1} for n in range(600)]
    for n, entry in enumerate(entries):
        cursor.put(f"bubbleId:c:{entry['bubbleId']}", {"type": 1, "text": str(n)})
    cursor.set_order("c", entries)
    cursor.amend("c", headerLog={"chunkCount": 2, "count": 300})
    assert bridge.messages("c").texts == [str(n) for n in range(300)]


def test_rows_that_nothing_lists_come_in_order_of_time(cursor, bridge):
    base(cursor, fullConversationHeadersOnly=[])
    cursor.put("bubbleId:c1:a0", {"type": 1, "text": "later", "createdAt": "2026-06-01T11:00:00Z"})
    found = bridge.messages("c1")
    assert found.texts == [*BASE_TEXTS, "later"]
    assert "IncompleteChat" in found.warnings


def test_every_store_without_an_editor(user, bridge):
    write(transcripts(user) / "s1.txt", "user:\n<user_query>\none\n</user_query>\n\nassistant:\nuno\n")
    write(transcripts(user) / "s2.jsonl", turn("two", "dos"))
    transcript(user, "s3", turn("three", "tres"))
    transcript(user, "s4", turn("four", "cuatro"), slug="")
    invented.agent_session(user, "s5", [{"role": "system", "content": "rules"}, typed("five"), answered("cinco")])
    assert {chat_id: bridge.messages(chat_id).texts for chat_id in places(bridge)} == {
        "s1": ["one", "uno"],
        "s2": ["two", "dos"],
        "s3": ["three", "tres"],
        "s4": ["four", "cuatro"],
        "s5": ["five", "cinco"],
    }
    assert places(bridge)["s4"] is None
    counts = {(place.kind, place.chat_count) for place in bridge.status().locations}
    assert counts >= {("editor", 0), ("workspaces", 0), ("transcripts", 4), ("command line", 1)}


def test_text_transcript_has_thoughts_and_tool_calls(user, bridge):
    text = "user:\ngo\nA:\n[Thinking] hmm\n[Tool call] Shell\n  command: ls\n[Tool result] Shell\n  a.py\nDone.\n"
    write(transcripts(user) / "s.txt", text)
    assert bridge.messages("s", kind=["thinking", "tool", "reply"]).texts == ["hmm", "Ran ls", "Done."]


def test_command_line_session_keeps_what_a_summary_replaced(user, bridge):
    invented.agent_session(user, "s", [typed("first"), answered("one")])
    summary = {"role": "user", "content": "<system_reminder>Summary of the conversation so far</system_reminder>"}
    invented.agent_session(user, "s", [summary, typed("second"), answered("two")])
    assert bridge.messages("s").texts == ["first", "one", "second", "two"]


def test_editor_chat_that_kept_only_its_blobs(cursor, bridge):
    root, blobs = invented.blob_tree([typed("q"), answered("a")])
    for blob_id, blob in blobs.items():
        cursor.put(f"agentKv:blob:{blob_id}", blob)
    base(cursor, conversationState="~" + base64.b64encode(root).decode())
    cursor.remove("bubbleId:c1")
    assert (bridge.messages("c1").texts, bridge.chats().of("source")) == (["q", "a"], ["recovered blobs"])


@pytest.mark.parametrize("given", ["", "data/user-data", "data/user-data/User/globalStorage/state.vscdb"])
def test_portable_install_is_read_by_the_poller_too(user, bridge, given):
    portable = Profile(user, user / "tools" / "data" / "user-data")
    base(portable)
    portable.close()
    assert "CursorNotFound" in bridge.chats().warnings
    bridge.ask("configure", cursor_path=[str(user / "tools" / given)])
    assert bridge.worker("sync").returncode == 0
    assert (str(portable.path.resolve()), 1) in [(place.path, place.chat_count) for place in bridge.status().locations]
    assert bridge.journaled() == []


def test_nightly_is_found_unasked(user, cursor, bridge):
    nightly = Profile(user, cursor.data.with_name("Cursor Nightly"))
    base(nightly)
    nightly.close()
    assert places(bridge) == {"c1": SHOP}


def test_agent_host_store_is_only_reported(cursor, bridge):
    base(cursor)
    write(cursor.path.parent / "anysphere.cursor-agent-host" / "sessions" / "c1" / "session.sqlite", "unknown")
    report = bridge.schema()
    assert report.passed and "session.sqlite" in report.unclaimed[0]


def test_poor_transcript_does_not_replace_the_database(user, cursor, bridge):
    base(cursor)
    transcript(user, "c1", [{"type": "turn_ended"}])
    assert (bridge.entries().texts, bridge.chats().of("source")) == (BASE_TEXTS, ["header list"])


def test_transcript_stands_in_for_lost_bubbles(user, cursor, bridge):
    base(cursor)
    cursor.remove("bubbleId:c1")
    transcript(user, "c1", turn(*BASE_TEXTS))
    (chat,) = bridge.chats()
    assert (chat.chat_name, chat.source, chat.workspace_path) == ("Fix cart", "JSONL transcript", SHOP)
    assert bridge.entries().texts == BASE_TEXTS


def test_nothing_is_journaled_again_when_the_richer_copy_turns_up(user, cursor, bridge):
    bridge.sync()
    transcript(user, "c", [*turn("q", "one\n\ntwo"), {"type": "turn_ended", "status": "success"}])
    bridge.sync()
    cursor.chat("c")
    cursor.prompt("c", "q")
    cursor.say("c", "one")
    cursor.reply("c", "two")
    cursor.prompt("c", "next")
    assert bridge.entries().texts == ["q", "one", "two", "next"]
    assert bridge.journaled() == ["q", "one\n\ntwo", "next"]


def test_transcript_does_not_bring_a_deleted_chat_back(user, cursor, bridge):
    base(cursor)
    transcript(user, "c1", turn(*BASE_TEXTS))
    bridge.sync()
    cursor.delete("c1")
    bridge.sync()
    assert [(m.text, m.state) for m in bridge.entries()] == [(text, "deleted") for text in BASE_TEXTS]


def test_subagents_hang_under_their_parent(user, bridge):
    for parent in ("p1", "p2"):
        transcript(user, parent, turn(f"ask {parent}", "done"))
    for parent, child in [("p1", "k1"), ("p2", "k1"), ("p3", "k2")]:
        write(transcripts(user) / parent / "subagents" / f"{child}.jsonl", turn("brief", f"found {child}"))
    assert sorted(places(bridge)) == ["p1", "p2"]
    every = bridge.chats(include_subagent=True)
    ids = every.of("chat_id")
    assert sorted(ids) == ["k1", "k2", "p1", "p2"]
    assert every[ids.index("k1")].parent_id == ids[ids.index("k1") - 1]
    assert [(m.role, m.text) for m in bridge.messages("k2")] == [("system", "brief"), ("assistant", "found k2")]
    assert "brief" not in bridge.entries(role=["user"]).texts


def test_editor_subagent_takes_its_parents_workspace_and_is_not_the_user(cursor, bridge):
    base(cursor, subagentComposerIds=["k"])
    bridge.sync()
    cursor.chat("k", subagentInfo={"parentComposerId": "c1"})
    cursor.prompt("k", "explore")
    assert places(bridge, include_subagent=True) == {"c1": SHOP, "k": SHOP}
    assert bridge.journaled() == []


def test_drafts_are_hidden_until_they_gain_text(cursor, bridge):
    base(cursor, name="New Agent")
    invented.listed_chat(cursor, "c2", {})
    invented.listed_chat(cursor, "c3", {"b": {"type": 1, "text": ""}})
    assert bridge.chats().of("chat_name") == ["why is the cart empty"]
    cursor.rewrite("c3", "b", text="now typed")
    assert sorted(places(bridge)) == ["c1", "c3"]


def test_chats_are_addressed_by_id_and_never_by_position(cursor, bridge):
    base(cursor)
    cursor.chat("c2", folder="c:/src/blog")
    cursor.prompt("c2", "newer")
    assert bridge.messages(bridge.chats(workspace=["shop"])[0].chat_id).texts == BASE_TEXTS
    assert list(bridge.messages("1").errors) == ["ChatNotFound"]
    assert list(bridge.messages("c").errors) == ["AmbiguousChat"]
    assert bridge.messages(" C2 ").texts == ["newer"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n\r\n")])
def test_files_saved_the_windows_way(user, cursor, bridge, saved):
    lines = [said("user", "日本語"), said("assistant", "réponse")]
    write(transcripts(user) / "j.jsonl", saved("".join(json.dumps(x, ensure_ascii=False) + "\n" for x in lines)))
    write(transcripts(user) / "t.txt", saved("user:\n日本語\nassistant:\nréponse\n"))
    write(base(cursor) / "workspace.json", saved('{\n"folder": "file:///c%3A/日本"\n}\n'))
    write(bridge.home / "config.json", saved('{\n"Exclude_Workspaces": "秘密"\n}\n'))
    assert bridge.messages("j").texts == bridge.messages("t").texts == ["日本語", "réponse"]
    assert (places(bridge)["c1"], list(bridge.chats().warnings)) == ("c:\\日本", ["UnmatchedExclusion"])
    assert bridge.ask("configure")[0].exclude_workspace == ["秘密"]


def test_transcript_in_utf16_names_the_cause(user, bridge):
    write(transcripts(user) / "t.txt", "").write_text("user:\nhi\n", encoding="utf-16")
    assert "UTF-16" in bridge.chats().warnings["UnreadableStore"]
