"""Text transcripts, the SDK's stores, files past a limit, and files that cannot be opened."""

import sqlite3
import tracemalloc
from contextlib import closing, contextmanager

import pytest

from cursor_chats_bridge.cursor import conversation, formats, locate
from cursor_chats_bridge.cursor.formats import bubble_rows
from cursor_chats_bridge.cursor.stores import editor
from cursor_chats_bridge.cursor.stores import transcript as transcript_store
from cursor_chats_bridge.errors import UnreadableStore
from cursor_chats_bridge.home import settings
from cursor_chats_bridge.model import MAX_RECORD_BYTES
from simulator import Profile
from support import invented
from support.invented import answered, base, said, transcript, transcripts, turn, typed, write
from support.privileges import needs_permissions
from support.reading import Reading

pytestmark = pytest.mark.platform

TEXT = """user:
<user_query>
Add a config
</user_query>

assistant:
[Thinking] It should be YAML.

A second paragraph of thought.
And a third line.
[Tool call] Write
  contents: service:
  name: shop
  path: /inside/the/file
user:
last line of the file
  path: /src/app.yml
[Tool call] ApplyPatch*** Begin Patch
*** Delete File: /src/app.ini
*** End Patch

[Tool result] Write

[Tool result] Read
text of a file

assistant:
[Thinking] That went well.

I should say so.
Added the config.

- It is YAML.
- The old one is gone.

Turn ended: success.
"""


def test_thoughts_and_files_stay_out_of_a_text_transcripts_replies(user, bridge):
    chat = Reading(bridge, write(transcripts(user) / "s.txt", TEXT))
    assert chat.said == [
        ("prompt", "Add a config"),
        ("thinking", "It should be YAML.\n\nA second paragraph of thought.\nAnd a third line."),
        ("tool", "Edited /src/app.yml"),
        ("tool", "Deleted /src/app.ini"),
        ("thinking", "That went well.\n\nI should say so."),
        ("reply", "Added the config.\n\n- It is YAML.\n- The old one is gone."),
    ]
    assert (chat.calls[0].lines_added, chat.copy.signal) == (5, "done")


@pytest.mark.parametrize(
    ("ending", "signal", "last"),
    [
        ("Turn ended: aborted.", "stopped", "a"),
        ("Turn ended: error: No credit\nat all", "failed", "The request failed: No credit\nat all"),
        ("Turn ended: success.\nis what it prints", "", "a\n\nTurn ended: success.\nis what it prints"),
    ],
)
def test_ending_of_a_text_transcript(user, bridge, ending, signal, last):
    chat = Reading(bridge, write(transcripts(user) / "s.txt", f"user:\nq\n\nassistant:\na\n\n{ending}\n"))
    assert (chat.copy.signal, chat.messages[-1].text) == (signal, last)


@pytest.mark.parametrize("meta", [{}, {"agentId": None}])
def test_sdk_agent_is_found_once_and_followed(user, bridge, meta):
    invented.sdk_session(user, "agent-1", [typed("q"), answered("a")], **meta)
    transcript(user, "agent-1", turn("q", "a"), slug="src-app")
    assert [(c.chat_id, c.chat_name, c.source, c.workspace_path) for c in bridge.chats()] == [
        ("agent-1", "Nightly job", "SDK store", "/src/app")
    ]
    invented.sdk_session(user, "agent-1", [typed("q"), answered("a"), typed("more")], **meta)
    assert bridge.messages("agent-1").texts == ["q", "a", "more"]


def test_store_is_found_by_its_key_only_where_the_bridge_searches(user, cursor, bridge):
    base(cursor)
    transcript(user, "t", turn("q"))
    invented.agent_session(user, "s", [typed("q")])
    invented.sdk_session(user, "k", [typed("q")])
    chosen = settings.load(bridge.home)
    stores = [store for location in locate.locations(chosen) for store in location.stores() or []]
    assert len(stores) == 5
    assert [type(locate.store_at(chosen, store.key)) for store in stores] == [type(store) for store in stores]
    for path in (write(user / "elsewhere.jsonl", turn("q")), transcripts(user) / "gone.jsonl"):
        assert locate.store_at(chosen, str(path)) is None


def test_new_layout_needs_only_its_own_module(cursor, bridge, monkeypatch):
    def order(chat):
        ids = [row.decode() for row in chat.layout_rows["orderRows"]]
        return bubble_rows.Order("rows", [bubble_rows.Entry(bubble_id) for bubble_id in ids]) if ids else None

    layouts = (bubble_rows.Layout(order, ("orderRows",)), *formats.EDITOR_LAYOUTS)
    for module in (formats, editor):
        monkeypatch.setattr(module, "EDITOR_LAYOUTS", layouts)
    base(cursor)
    cursor.put("orderRows:c1:0", "b2")
    assert bridge.messages("c1").texts == ["the cookie expired"]
    assert not bridge.schema().unclaimed


def test_record_past_the_limit_is_an_oversized_gap(user, cursor, bridge):
    large = "語" * (MAX_RECORD_BYTES // 3 + 1)
    cursor.chat("c")
    cursor.put(f"bubbleId:c:{cursor.say('c', '')}", f'{{"type":2,"text":"{large}"}}')
    line = f'{{"role":"assistant","content":"{large}"}}\n'
    session = invented.agent_session(user, "s", [line.encode()])
    for path in (cursor.path, transcript(user, "t", line), session):
        assert [record.gap for record in Reading(bridge, path).records] == ["oversized"], path


def test_transcript_past_the_limit_names_it(user, bridge):
    with transcript(user, "s", turn("q")).open("ab") as file:
        file.truncate(transcript_store.MAX_BYTES + 1)
    assert "larger than 256 MB" in bridge.chats().warnings["UnreadableStore"]


def test_long_transcript_is_read_whole_and_followed_in_bounded_memory(user, bridge, monkeypatch):
    monkeypatch.setattr(conversation, "_KEPT_SIZE", 100_000)
    replies = [f"{number} {'x' * 20_000}" for number in range(300)]
    path = transcript(user, "s", turn("q", "gro"))
    known = Reading(bridge, path).digests
    write(path, turn("q", "grown", *replies))
    whole = Reading(bridge, path, known=known)
    assert [text for _, text in whole.said] == ["grown", *replies] and whole.digests.keys() > known.keys()
    write(path, turn("q", "grown", *replies, "appended"))
    tracemalloc.start()
    try:
        assert Reading(bridge, path, known=whole.digests).said == [("reply", "appended")]
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 5
    finally:
        tracemalloc.stop()


def test_long_transcript_that_is_rewritten_between_passes_is_not_mixed_up(user, bridge, monkeypatch):
    monkeypatch.setattr(conversation, "_KEPT_SIZE", 0)
    path = transcript(user, "s", turn("q", "a"))
    copy = transcript_store.TranscriptStore(path, None).read("s")
    write(path, [said("user", "other")])
    with pytest.raises(UnreadableStore, match="changed while"):
        list(copy.records({}, True))


def test_locked_database_says_so(cursor):
    base(cursor)
    cursor.db.execute("PRAGMA journal_mode = DELETE")
    with closing(sqlite3.connect(cursor.path)) as writer, closing(editor.EditorStore(cursor.path)) as store:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(UnreadableStore) as failure:
            store.survey()
    assert failure.value.is_locked


@contextmanager
def refused(path):
    mode = path.stat().st_mode
    path.chmod(0)
    try:
        yield
    finally:
        path.chmod(mode)


@needs_permissions
def test_refusal_anywhere_is_reported_and_deletes_nothing(user, cursor, bridge):
    base(cursor)
    cursor.close()
    tabs = {"tabs": [{"tabId": "tab", "bubbles": [{"type": "user", "text": "q"}]}]}
    cursor.workspace("w1", None, {"workbench.panel.aichat.view.aichat.chatdata": tabs})
    for name, data in (("nightly", cursor.data.with_name("Cursor Nightly")), ("chosen", user / "portable" / "data")):
        with closing(Profile(user, data)) as other:
            invented.exchange(other, name)
    bridge.ask("configure", cursor_path=[str(user / "portable" / "data")])
    write(transcript(user, "t", turn("q")).parent / "subagents" / "child.jsonl", turn("q", "a"))
    invented.agent_session(user, "s", [typed("q")])
    invented.blob_store(user / ".cursor" / "acp-sessions" / "acp" / "store.db", "acp", [typed("q")])
    invented.sdk_session(user, "sdk", [typed("q")])
    expected = {chat.chat_id: chat.state for chat in bridge.chats(include_subagent=True)}
    assert len(expected) == 9

    stores = [path for path in user.rglob("*") if path.suffix in (".vscdb", ".jsonl", ".db")]
    stores = [path for path in stores if not path.is_relative_to(bridge.home)]
    for path in {part for store in stores for part in (store, *store.parents) if user in part.parents}:
        for store in stores:
            store.touch()
        with refused(path):
            found = bridge.chats(include_subagent=True)
            assert {chat.chat_id: chat.state for chat in found} == expected, path
            assert "Permission denied" in " ".join(found.warnings.values()), path
            assert "Permission denied" in " ".join(bridge.schema().findings), path
    assert not bridge.chats().warnings
