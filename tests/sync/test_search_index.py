"""The full-text index follows the archive, and forgets what it must."""

import sqlite3
from contextlib import closing

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from cursor_chats_bridge.archive.search import search_index
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.search.ranked import chats_and_matches
from cursor_chats_bridge.sync.run import Options
from support.bridge import ROOT

# No other word begins as it does, so the index would hold it whole.
WORD = "zqxwvk"


def find(bridge, query):
    return bridge.ask("find", query=query)


def opened(bridge):
    return closing(sqlite3.connect(bridge.home / "archive.db", isolation_level=None))


def index_bytes(bridge):
    with opened(bridge) as db:
        db.execute("INSERT INTO search_index (search_index) VALUES ('integrity-check')")
        return repr([db.execute(f"SELECT * FROM search_index_{t}").fetchall() for t in ("data", "idx", "content")])


def rename_module(bridge, old, new):
    """Under another name, FTS5 is as unknown to this SQLite as to one that was built without it."""
    with opened(bridge) as db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_master SET sql = replace(sql, ?, ?)", (f"USING {old}", f"USING {new}"))


@pytest.fixture
def indexed(cursor, bridge):
    cursor.chat("kept", "Kept", "c:/src/shop")
    cursor.prompt("kept", "ordinary words")
    cursor.chat("c", f"About {WORD}", "c:/src/payroll")
    cursor.prompt("c", f"{WORD} salaries")
    bridge.sync()
    assert WORD in index_bytes(bridge)


def test_it_follows_streaming_renaming_rewinding_and_deleting(cursor, bridge):
    cursor.chat("c", "Aardvark")
    cursor.prompt("c", "go")
    reply = cursor.say("c", "The penguin")
    assert find(bridge, "aardvark penguin").of("hit_count") == [2]
    cursor.rewrite("c", reply, text="The penguin met a walrus")
    cursor.amend("c", name="Zoology")
    assert find(bridge, "zoology walrus").of("hit_count") == [2] and not find(bridge, "aardvark")
    cursor.rewind("c", 1)
    assert find(bridge, "walrus").of("state") == ["rewound"]
    cursor.delete("c")
    bridge.sync(full=True)
    assert find(bridge, "zoology").of("state") == ["deleted"]


def test_it_forgets_what_is_erased(indexed, bridge):
    bridge.ask("erase", chat_id=["c"])
    assert WORD.encode() not in bridge.stored_bytes()
    assert not find(bridge, WORD) and not find(bridge, "salarries") and find(bridge, "ordinary")


def test_it_forgets_what_is_excluded_until_that_is_lifted(indexed, bridge):
    bridge.ask("configure", exclude_workspace=["payroll"])
    assert WORD not in index_bytes(bridge)
    assert not find(bridge, WORD) and "WordCorrected" not in find(bridge, "salarries").warnings
    bridge.ask("configure", include_workspace=["payroll"])
    assert find(bridge, WORD).of("hit_count") == [2]


def test_it_forgets_what_is_masked_later(cursor, bridge):
    secret = f"{WORD}81kq7z"
    bridge.ask("configure", redact=False)
    cursor.chat("c", f"password={secret}")
    cursor.prompt("c", f"connect with password={secret}")
    assert find(bridge, secret) and secret in index_bytes(bridge)
    bridge.ask("configure", redact=True)
    assert WORD.encode() not in bridge.stored_bytes() and find(bridge, "connect")


def test_an_archive_of_the_first_release_gets_an_index(bridge):
    bridge.home.mkdir(parents=True)
    with opened(bridge) as db:
        db.executescript((ROOT / "tests" / "data" / "archive-format-1.sql").read_text(encoding="utf-8"))
    assert find(bridge, "failing 日本語").of("chat_id") == ["c"]


def test_a_backlog_holds_up_no_question_and_a_search_owns_up_to_it(indexed, bridge, monkeypatch):
    monkeypatch.setattr(search_index, "_FIRST_BATCH", 1)
    monkeypatch.setattr(search_index, "_VERSION", 99)
    bridge.options = Options(seconds=60, lock_seconds=0)
    assert len(bridge.entries()) == 2
    with writer_lock(bridge.home, 1):
        assert "3 messages not yet" in find(bridge, "salaries").warnings["IndexInProgress"]
    found = find(bridge, "salaries")
    assert found.of("chat_id") == ["c"] and not found.warnings


def test_a_damaged_index_is_built_anew(indexed, cursor, bridge):
    cursor.delete("c")
    with opened(bridge) as db:
        db.execute("UPDATE search_index_data SET block = x'ffffffffffffffff' WHERE id >= 10")
    assert find(bridge, "salaries").of("chat_id") == ["c"]
    assert (bridge.home / "archive.db.damaged-1").exists()


def test_without_fts5_all_else_works_and_erasing_still_reaches_the_index(indexed, cursor, bridge, monkeypatch):
    rename_module(bridge, "fts5", "absent")
    with monkeypatch.context() as patch:
        patch.setattr(search_index, "is_supported", lambda archive: False)
        cursor.reply("kept", "a later reply")
        with pytest.raises(BridgeError, match=r"FTS5.*Search-CursorChat"):
            find(bridge, "later")

        def ask_as_claude(context):
            chats, matches = chats_and_matches(
                context, query="later", workspace=None, since="", until="", with_chats=True
            )
            return chats, len(matches.keys), [note.code for note in context.warnings]

        assert bridge.run(ask_as_claude) == (None, 1, ["NoFullTextSearch"])
        bridge.ask("erase", chat_id=["c"])
        assert WORD.encode() not in bridge.stored_bytes()
        bridge.sync(full=True)
    rename_module(bridge, "absent", "fts5")
    assert find(bridge, "later ordinary").of("hit_count") == [2]
    assert not list(bridge.home.glob("*.damaged-*"))
