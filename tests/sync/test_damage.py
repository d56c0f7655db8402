"""Cursor's file is locked, damaged, swapped or too large, or ours is too new."""

import sqlite3
from contextlib import closing

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.model import MAX_RECORD_BYTES
from simulator.profile import now
from support.invented import BASE_TEXTS, base, exchange, transcript, turn

pytestmark = pytest.mark.platform


@pytest.fixture
def synced(cursor, bridge):
    """The chat c1, with one message that is in the journal."""
    base(cursor)
    bridge.sync()
    cursor.prompt("c1", "news")
    bridge.sync()
    return [*BASE_TEXTS, "news"]


def current(bridge):
    found = bridge.entries()
    return [message.text for message in found if message.state == "current"], set(found.warnings)


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda path, data: path.unlink(), "SourceUnavailable"),
        (lambda path, data: path.write_bytes(b""), "UnreadableStore"),
        (lambda path, data: path.write_bytes(data[: len(data) // 2]), "UnreadableStore"),
        (lambda path, data: path.write_bytes(b"not a database" * 99), "UnreadableStore"),
    ],
)
def test_unreadable_source_marks_nothing_as_deleted(cursor, bridge, synced, spoil, warning):
    cursor.close()
    data = cursor.path.read_bytes()
    spoil(cursor.path, data)
    left = cursor.path.exists() and cursor.path.read_bytes()
    assert current(bridge) == (synced, {warning})
    assert (cursor.path.exists() and cursor.path.read_bytes()) == left
    cursor.path.write_bytes(data)
    assert (current(bridge), bridge.journaled()) == ((synced, set()), ["news"])


def test_locked_source_is_caught_up_later(cursor, bridge, synced):
    cursor.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    cursor.prompt("c1", "while locked")
    assert current(bridge) == (synced, {"UnreadableStore"})
    cursor.db.execute("COMMIT")
    assert current(bridge) == ([*synced, "while locked"], set())


def test_vacuum_repeats_nothing(cursor, bridge, synced):
    cursor.remove("bubbleId:c1:b1")
    exchange(cursor, "c2")
    cursor.delete("c2")
    cursor.db.execute("VACUUM")
    assert (current(bridge)[0], bridge.journaled()) == (synced, ["news"])


def test_swap_for_the_backup_and_back(user, cursor, bridge, synced):
    backup, newer = user / "backup", user / "newer"
    cursor.db.execute("VACUUM INTO ?", (str(backup),))
    cursor.prompt("c1", "after the backup")
    cursor.chat("c2")
    cursor.prompt("c2", "new chat", at=now() + 1)
    bridge.sync()
    cursor.close()
    cursor.path.rename(newer)
    backup.rename(cursor.path)
    assert bridge.entries().of("state") == ["current"] * 3 + ["rewound", "deleted"]
    for side_file in cursor.path.parent.glob("state.vscdb-*"):
        side_file.unlink()
    newer.replace(cursor.path)
    assert current(bridge) == ([*synced, "after the backup", "new chat"], set())
    assert bridge.journaled() == ["news", "after the backup", "new chat"]


def test_row_past_a_limit_is_skipped_and_reported(user, cursor, bridge, synced):
    for body in ('{"type":2,"text":"' + "x" * MAX_RECORD_BYTES + '"}', '{"type":2,"text":' + "[" * 200_000):
        cursor.put(f"bubbleId:c1:{cursor.say('c1', '')}", body)
    cursor.prompt("c1", "after")
    transcript(user, "s", turn("before", "x" * MAX_RECORD_BYTES, "after"))
    assert bridge.sync().unreadable_records == 3
    assert (bridge.messages("c1").texts, bridge.messages("s").texts) == ([*synced, "after"], ["before", "after"])
    with pytest.raises(BridgeError, match="at most 2,000"):
        bridge.search("x" * 2001)


def test_long_chat_among_many_blobs_is_read_in_place(user, cursor, bridge):
    cursor.chat("long")
    with cursor.together():
        for number in range(3000):
            cursor.put(f"bubbleId:long:{number}", {"type": 1, "text": str(number)})
            cursor.put(f"agentKv:blob:{number}", b"blob" * 1000)
        cursor.set_order("long", [{"bubbleId": str(number)} for number in range(3000)])
    bridge.sync()
    cursor.prompt("long", "last")
    assert bridge.messages("long").texts == [*map(str, range(3000)), "last"]
    assert b"blobblob" not in bridge.stored_bytes() and len(list(user.rglob("*.vscdb"))) == 1


def test_archive_from_a_newer_version_is_refused_untouched(bridge, synced):
    with closing(sqlite3.connect(bridge.home / "archive.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (bridge.home / "archive.db").read_bytes()
    result = bridge.worker("sync")
    assert result.returncode == 1 and b"newer CursorChatsBridge" in result.stderr
    assert (bridge.home / "archive.db").read_bytes() == before
