"""No message is lost or doubled, in the archive or in the journal."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from cursor_chats_bridge.archive.journal import journal_file
from cursor_chats_bridge.cursor import bubbles
from cursor_chats_bridge.cursor.database import Database
from cursor_chats_bridge.cursor.stores.editor import EditorStore
from cursor_chats_bridge.errors import UnreadableStore
from cursor_chats_bridge.sync import conform, copy_importer, plan
from cursor_chats_bridge.sync.run import Options
from cursor_chats_bridge.text.when import DAY, MINUTE
from simulator import Profile
from simulator.profile import now
from support.bridge import ROOT
from support.invented import BASE_TEXTS, JUNE_1, base, exchange, said, transcript, turn


@pytest.fixture
def live(cursor, bridge):
    """An empty chat c, begun after the first sync."""
    bridge.sync()
    cursor.chat("c", "Live", "c:/src/shop")


def test_history_is_archived_and_only_news_is_journaled(cursor, bridge):
    base(cursor)
    bridge.sync()
    cursor.prompt("c1", "news")
    assert bridge.entries().texts == [*BASE_TEXTS, "news"]
    (line,) = bridge.journal("message")
    assert line.keys() >= {"ts", "workspace_id", "composer_id", "composer_name", "bubbleId", "message_time"}
    assert (line["text"], line["role"], line["index"], line["workspace_path"]) == ("news", "user", 2, "c:\\src\\shop")


def test_returning_to_a_chat_does_not_repeat_it(cursor, bridge, live):
    cursor.chat("d", "Other", "c:/src/shop")
    for offset, (chat, text) in enumerate([("c", "one"), ("d", "two"), ("c", "three")]):
        cursor.prompt(chat, text, now() + offset)
        bridge.sync()
    assert [line["to_name"] for line in bridge.journal("composer_switch")] == ["Other", "Live"]
    assert [line["composer_id"] for line in bridge.journal("workspace_first_seen")] == ["c"]
    (active,) = json.loads((bridge.home / "active_snapshot.json").read_bytes())["workspaces"].values()
    assert (active["composer_id"], active["header_count"], active["new_messages_this_run"]) == ("c", 2, 1)
    assert bridge.entries().texts == bridge.journaled() == ["one", "two", "three"]


def test_turns_that_leave_the_chats_clock_alone(cursor, bridge):
    base(cursor)
    bridge.sync()
    cursor.bubble("c1", {"type": 1, "text": "b3"}, JUNE_1 + 20 * MINUTE)
    cursor.bubble("c1", {"type": 1, "text": "b4", "createdAt": None})
    bridge.sync()
    assert bridge.entries().texts == [*BASE_TEXTS, "b3", "b4"]
    assert bridge.journaled() == ["b3", "b4"]


def test_reply_is_journaled_once_it_has_settled_and_then_updated(cursor, bridge, live):
    cursor.prompt("c", "q")
    reply = cursor.say("c", "the coo")
    assert (bridge.entries().texts, bridge.journaled()) == (["q", "the coo"], ["q"])
    cursor.rewrite("c", reply, text="the cookie expired", turnDurationMs=5)
    bridge.sync()
    cursor.rewrite("c", reply, text="the cookie crumbed")
    assert bridge.entries().texts == ["q", "the cookie crumbed"]
    assert bridge.journaled() == ["q", "the cookie expired"]
    assert bridge.journaled("message_updated") == ["the cookie crumbed"]


def test_abandoned_reply_is_journaled_in_the_end(cursor, bridge, live):
    cursor.prompt("c", "q")
    cursor.say("c", "then Cursor crashed")
    bridge.sync()
    bridge.ahead = 11 * MINUTE
    bridge.sync()
    assert bridge.journaled() == ["q", "then Cursor crashed"]


def test_reply_that_the_first_import_caught_streaming_is_news(cursor, bridge):
    cursor.chat("c")
    cursor.prompt("c", "q", now() - 2000)
    reply = cursor.say("c", "ha", now() - 1000)
    bridge.sync()
    cursor.rewrite("c", reply, text="half and whole", turnDurationMs=5)
    bridge.sync()
    assert (bridge.journaled(), bridge.journaled("message_updated")) == (["half and whole"], [])


def test_rewound_messages_are_kept_and_labelled(cursor, bridge, live):
    cursor.prompt("c", "first try")
    cursor.reply("c", "wrong")
    bridge.sync()
    cursor.rewind("c", 0)
    cursor.prompt("c", "second try")
    assert bridge.messages("c").texts == ["second try"]
    every = bridge.messages("c", include_rewound=True)
    assert (every.texts, every.of("state")) == (bridge.journaled(), ["rewound", "rewound", "current"])


def test_prompt_edited_in_place_stays_searchable(cursor, bridge, live):
    prompt = cursor.prompt("c", "use redis")
    bridge.sync()
    cursor.rewrite("c", prompt, text="use postgres")
    assert (bridge.messages("c").texts, bridge.search("redis").of("state")) == (["use postgres"], ["rewound"])


def test_what_cursor_takes_back_from_a_message_is_kept(cursor, bridge, live):
    run, edit = cursor.command("c", "pytest", "3 failed", 1), cursor.edit("c", "a.py", "old\n", "new\n")
    reply = cursor.reply("c", "The cause is the cookie.")
    before = bridge.messages("c", kind=["tool"])
    cursor.rewrite("c", run, toolFormerData={"name": "run_terminal_cmd", "status": "loading"})
    cursor.db.execute("DELETE FROM cursorDiskKV WHERE key LIKE 'composer.content.%'")
    cursor.rewrite("c", edit, isAgentic=True)
    cursor.rewrite("c", reply, text="The cau")
    assert bridge.messages("c", kind=["tool"]) == before and all(before.of("output"))
    assert bridge.search("cookie").of("state") == ["rewound"]


def test_diff_whose_contents_come_late_is_filled_in(cursor, bridge, live):
    result = {"beforeContentId": "composer.content.a", "afterContentId": "composer.content.b"}
    cursor.tool("c", "edit_file_v2", {"relativeWorkspacePath": "a.py"}, result)
    bridge.sync()
    cursor.put("composer.content.a", "old\n")
    cursor.put("composer.content.b", "new\n")
    assert bridge.messages("c", kind=["tool"])[0].output.endswith("-old\n+new")


def test_fork_whose_parent_starts_over_at_once_is_not_news(cursor, bridge, live):
    cursor.prompt("c", "q1")
    bridge.sync()
    cursor.fork("c", "f", now() + 5)
    cursor.rewind("c", 0)
    cursor.prompt("c", "q2", now() + 10)
    assert bridge.entries().texts == bridge.journaled() == ["q1", "q2"]


def test_fork_tells_of_inherited_messages_once(cursor, bridge, live):
    cursor.prompt("c", "q")
    cursor.reply("c", "a")
    cursor.fork("c", "f", now() + 5)
    cursor.prompt("f", "branch", now() + 10)
    assert bridge.entries().texts == bridge.journaled() == bridge.messages("f").texts == ["q", "a", "branch"]
    assert bridge.ask("summary").of("prompt_count") == [1, 1]


def test_failed_read_loses_nothing(cursor, bridge, monkeypatch):
    base(cursor)
    exchange(cursor, "c2")
    bridge.sync()
    cursor.prompt("c2", "news")

    def fail(*_):
        raise UnreadableStore("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(bubbles, "read", fail)
        found = bridge.messages("c1")
        assert found.texts == BASE_TEXTS and "disk I/O error" in found.warnings["UnreadableStore"]
    assert bridge.messages("c2").texts[-1:] == bridge.journaled() == ["news"]


def test_message_that_is_only_in_the_wal(cursor, bridge):
    base(cursor)
    bridge.ahead = MINUTE  # Old enough for the fingerprint to be trusted.
    bridge.sync()
    before = cursor.path.stat()
    cursor.prompt("c1", "in the WAL")
    assert (cursor.path.stat().st_size, cursor.path.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    assert bridge.entries().texts[-1] == "in the WAL"


def test_rewritten_transcript_is_reconciled_by_identity(user, bridge):
    bridge.sync()
    transcript(user, "s", turn("one", "two", "thr"))
    bridge.sync()
    transcript(user, "s", turn("one", "two", "three"))
    assert bridge.entries().texts == ["one", "two", "three"]
    transcript(user, "s", [said("user", "other")])
    assert bridge.messages("s").texts == ["other"]
    assert bridge.journaled() == ["one", "two", "thr", "other"] and bridge.journaled("message_updated") == ["three"]


def test_reused_rowid_is_not_mistaken_for_the_old_row(cursor, bridge):
    base(cursor)
    bridge.sync()
    cursor.remove("bubbleId:c1:b2")
    cursor.rewind("c1", 1)
    cursor.reply("c1", "another")
    assert bridge.messages("c1").texts == [BASE_TEXTS[0], "another"]


@pytest.mark.parametrize("delete", [lambda c: c.delete("c1"), lambda c: c.put("composerData:c1", None)])
def test_deleted_chat_is_kept_and_labelled(cursor, bridge, delete):
    base(cursor)
    bridge.sync()
    delete(cursor)
    assert bridge.search("cookie").of("state") == ["deleted"]
    assert bridge.messages("c1").texts == BASE_TEXTS


def test_hollowed_out_bubble_keeps_its_text(cursor, bridge):
    base(cursor)
    bridge.sync()
    cursor.put("bubbleId:c1:b2", None)
    assert [(m.text, m.state) for m in bridge.entries()] == [(text, "current") for text in BASE_TEXTS]


def many_chats(cursor, count):
    with cursor.together():
        for number in range(count):
            exchange(cursor, f"c{number:04}", f"q{number}", lastUpdatedAt=JUNE_1 + number * DAY // 24)


def test_later_sync_does_not_read_unchanged_history(cursor, bridge):
    many_chats(cursor, 200)
    bridge.ahead = MINUTE
    assert bridge.run(lambda context: context.sync()).chats_read == 200
    assert bridge.run(lambda context: context.sync()).chats_read == 0
    cursor.prompt("c0003", "news")
    outcome = bridge.run(lambda context: context.sync())
    assert outcome.chats_read < 15 and outcome.new_by_chat["c0003"] == 1


def test_bounded_audits_find_a_silent_rewrite_in_an_old_chat(cursor, bridge):
    many_chats(cursor, 200)
    bridge.ahead = MINUTE
    bridge.sync()
    cursor.rewrite("c0000", "b2", text="b")
    reads = [bridge.sync().chats_read for _ in range(4)]
    assert max(reads) < 100 and reads[-1] == 0
    assert bridge.messages("c0000").texts == ["q0", "b"]


def test_short_time_box_goes_newest_first_says_so_and_resumes(cursor, bridge):
    many_chats(cursor, 4)
    bridge.options = Options(seconds=0)
    found = bridge.chats()
    assert found.of("chat_id") == ["c0003"] and "3 chats not imported" in found.warnings["ImportInProgress"]
    answers = [bridge.chats() for _ in range(3)]
    assert [len(answer) for answer in answers] == [2, 3, 4] and not answers[-1].warnings
    assert bridge.journaled() == []


def test_mended_reader_reads_again_unasked(cursor, bridge, monkeypatch):
    base(cursor)
    bridge.ahead = MINUTE
    with monkeypatch.context() as patch:
        patch.setattr(bubbles, "_from_assistant", lambda *_: [])
        assert bridge.entries().texts == BASE_TEXTS[:1]
    for module in (conform, copy_importer, plan):
        monkeypatch.setattr(module, "READER_VERSION", module.READER_VERSION + 1)
    assert (bridge.entries().texts, bridge.journaled()) == (BASE_TEXTS, [])


def test_journal_rotates_with_no_line_lost_or_doubled(cursor, bridge, live, monkeypatch):
    monkeypatch.setattr(journal_file, "ROTATE_BYTES", 1000)
    for number in range(20):
        cursor.prompt("c", f"m{number}")
        bridge.sync()
    assert len(list(bridge.home.glob("journal-*.ndjson.gz"))) > 2
    assert bridge.journaled() == [f"m{number}" for number in range(20)]


def test_sign_in_keys_are_never_read(cursor, bridge, monkeypatch):
    base(cursor, blobEncryptionKey="chat-key-material")
    cursor.item("cursorAuth/accessToken", "sign-in-material")
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    assert bridge.entries().texts == BASE_TEXTS and bridge.schema().passed
    reads = [sql for sql in statements if "FROM ItemTable" in sql]
    assert reads and all(
        re.search(r"key [>=]+ '(composer|workbench\.panel\.|cloudAgentRepository)", sql) for sql in reads
    )
    assert b"-material" not in bridge.stored_bytes()


def test_no_read_is_open_while_a_chat_is_being_saved(cursor, bridge, monkeypatch):
    base(cursor)
    checkpoints, parse = [], bubbles.read

    def checkpoint_then_parse(*arguments):
        cursor.put("checkpointId:c1:x", "more")
        checkpoints.append(cursor.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        return parse(*arguments)

    monkeypatch.setattr(bubbles, "read", checkpoint_then_parse)
    bridge.sync()
    assert checkpoints == [0, 0]


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_idle_database_is_read_and_left_byte_for_byte_with_nothing_beside_it(cursor, bridge, mode):
    base(cursor)
    cursor.db.execute(f"PRAGMA journal_mode = {mode}")
    cursor.close()
    before = cursor.path.read_bytes()
    assert bridge.entries().texts == BASE_TEXTS
    assert cursor.path.read_bytes() == before and list(cursor.path.parent.iterdir()) == [cursor.path]


def test_cursor_that_starts_while_its_idle_database_is_open_is_noticed(user, cursor):
    base(cursor)
    cursor.close()
    with closing(Database(cursor.path)) as database, ExitStack() as running:
        with pytest.raises(UnreadableStore, match="changed while"), database.snapshot():
            running.enter_context(closing(Profile(user))).put("only", "in the WAL")
        assert database.value("only") == b"in the WAL"


def test_read_that_cursor_tears_by_starting_and_quitting_is_not_taken_for_damage(user, cursor):
    with cursor.together():
        for number in range(200):
            cursor.put(f"row:{number}", "x" * 3000)
    cursor.close()
    with closing(Database(cursor.path)) as database:
        with pytest.raises(UnreadableStore, match="changed while"), database.snapshot():
            database.value("row:0")
            with closing(sqlite3.connect(cursor.path)) as writer:
                writer.executescript("DELETE FROM cursorDiskKV WHERE key != 'row:99'; VACUUM")
            database.value("row:99")
        assert database.keys("row") == ["row:99"]


def test_database_with_a_rollback_journal_is_read_under_locks(cursor):
    cursor.db.execute("PRAGMA journal_mode = DELETE")
    cursor.put("row", "old")
    before = cursor.path.stat()
    with closing(Database(cursor.path)) as database:
        assert database.value("row") == b"old"
        cursor.put("row", "new")
        # Windows may keep the old time of a file that is open.
        os.utime(cursor.path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert database.value("row") == b"new"


def test_failure_across_the_wsl_boundary_says_where_to_run(cursor):
    with closing(EditorStore(cursor.path)) as store:
        store.database._path = type(cursor.path)("/mnt/c/Users/me/state.vscdb")
        with pytest.raises(UnreadableStore, match="run the bridge on the side where Cursor runs"):
            store.database.rows("SELECT * FROM unreachable")


def test_poller_works_as_a_module_with_no_standard_streams(cursor, bridge):
    base(cursor)
    code = "import runpy, sys; sys.stdin = sys.stdout = sys.stderr = None; runpy.run_module('cursor_chats_bridge')"
    subprocess.run(
        [sys.executable, "-c", code, "sync"], env=os.environ | {"PYTHONPATH": str(ROOT / "python")}, check=True
    )
    assert bridge.status().message_count == 2
    assert os.name != "posix" or bridge.home.stat().st_mode & 0o777 == 0o700


def test_poller_without_cursor_says_why(user, bridge):
    result = bridge.worker("sync")
    assert result.returncode == 0 and b"No Cursor data was found" in result.stderr
    assert [path.name for path in user.iterdir()] == [".claude"]
