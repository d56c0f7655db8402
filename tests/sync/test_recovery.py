"""The archive is damaged, lost or replaced, and comes back from its second copy."""

import random
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import fields

import pytest

from cursor_chats_bridge.archive import second_copy
from cursor_chats_bridge.archive.chats import ChatRow
from cursor_chats_bridge.archive.messages import MessageRow
from cursor_chats_bridge.text.when import DAY
from simulator.profile import now
from support.invented import exchange

pytestmark = pytest.mark.platform

PAGE = 16384
# Invented, and assembled so that secret scanners leave this file alone.
TOKEN = "ghp_Zq7" + "x9Kd2" * 7


@pytest.fixture
def archive(bridge):
    return bridge.home / "archive.db"


@pytest.fixture
def copy(bridge):
    return bridge.home / "archive-copy.db"


@pytest.fixture
def history(cursor, bridge):
    """50 deleted chats from before the first sync, a live chat with a rewound prompt, and an erased chat."""
    with cursor.together():
        for number in range(50):
            cursor.chat(f"old{number}", f"Title {number}", "c:/src/shop", at=now() - DAY)
            cursor.prompt(f"old{number}", f"only copy {number} 日本語 " + "x" * 3000, now() - DAY)
            cursor.command(f"old{number}", "make", f"output {number}")
    cursor.chat("erased", at=now() - DAY)
    cursor.prompt("erased", "the salaries", now() - DAY)
    bridge.sync()
    cursor.chat("live")
    first = cursor.prompt("live", "first")
    cursor.prompt("live", "taken back")
    bridge.ask("erase", chat_id=["erased"])
    cursor.set_order("live", [{"bubbleId": first}])
    for number in range(50):
        cursor.delete(f"old{number}")
    return list(everything(bridge))


def everything(bridge):
    return bridge.entries(kind=["prompt", "reply", "tool"])


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def zero_root_page(path, table="messages"):
    ((page,),) = query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    ((size,),) = query(path, "PRAGMA page_size")
    overwrite(path, (page - 1) * size, bytes(512))


def scramble_a_page(path):
    overwrite(path, path.read_bytes().index(b"only copy 25 ") // PAGE * PAGE, random.Random(0).randbytes(PAGE))


def copied_text(bridge):
    return repr(list(second_copy.read_rows(bridge.home)))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (zero_root_page, "was damaged"),
        (scramble_a_page, "was damaged"),
        (lambda path: overwrite(path, 0, bytes(100)), "was damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[: 20 * PAGE]), "was damaged"),
        (lambda path: path.write_bytes(b""), "missing or empty"),
        (lambda path: path.unlink(), "missing or empty"),
    ],
)
def test_everything_comes_back_by_itself_and_what_was_erased_stays_out(cursor, bridge, history, archive, damage, cause):
    damage(archive)
    damaged = archive.read_bytes() if archive.exists() else b""
    restored = everything(bridge)
    assert len(history) == 102 and list(restored) == history
    assert cause in restored.warnings["ArchiveRecovered"] and "restored whole" in restored.warnings["ArchiveRecovered"]
    assert len(list(bridge.home.glob("*.damaged-1"))) == bool(damaged)
    assert len(bridge.search("日本語")) == 50 and bridge.ask("find", query="output 7")
    cursor.prompt("live", "afterwards")
    bridge.sync()
    assert bridge.journaled() == ["first", "taken back", "afterwards"]


def test_warning_ends_when_the_damaged_file_is_moved_or_after_a_day(bridge, history, archive):
    zero_root_page(archive)
    bridge.sync(full=True)
    assert [problem.code for problem in bridge.status().problems] == ["ArchiveRecovered"]
    (bridge.home / "archive.db.damaged-1").unlink()
    assert not bridge.entries().warnings
    archive.unlink()
    assert [problem.code for problem in bridge.status().problems] == ["ArchiveDamaged"]
    assert "ArchiveRecovered" in bridge.entries().warnings
    bridge.ahead = 2 * DAY
    bridge.sync()
    assert not bridge.entries().warnings


@pytest.mark.parametrize("files", [["archive.db"], ["archive.db", "archive-copy.db"]])
def test_older_backup_put_back_repeats_nothing(user, cursor, bridge, history, files):
    for name in files:
        shutil.copy(bridge.home / name, user)
    cursor.prompt("live", "later")
    exchange(cursor, "gone", "deleted later")
    bridge.sync()
    cursor.delete("gone")
    bridge.sync()
    journaled = bridge.journaled()
    for name in files:
        shutil.copy(user / name, bridge.home)
    entries = bridge.entries()
    assert [entries.texts.count(text) for text in ("later", "deleted later")] == [1, 1]
    assert bridge.journaled() == journaled
    assert ("Import-CursorArchive" in entries.warnings.get("ArchiveRecovered", "")) == (len(files) == 1)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path, older: path.unlink(),
        lambda path, older: path.write_bytes(b"?" * 5000),
        lambda path, older: zero_root_page(path, "parts"),
        lambda path, older: path.write_bytes(older),
    ],
)
def test_lost_damaged_or_older_second_copy_is_written_anew(cursor, bridge, history, archive, copy, spoil):
    older = copy.read_bytes()
    cursor.command("live", "make", "after the older copy")
    bridge.sync()
    spoil(copy, older)
    cursor.delete("live")
    before = everything(bridge)
    archive.unlink()
    assert not before.warnings and everything(bridge) == before


def spoil_a_part(copy, key):
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute("UPDATE parts SET data = substr(data, 1, 40) WHERE name = 'messages' AND key = ?", (key,))


@pytest.mark.parametrize("option", ["full", "is_background"])
def test_full_sync_and_the_background_job_find_damage_inside_the_second_copy(bridge, history, archive, copy, option):
    spoil_a_part(copy, 1)
    bridge.run(lambda context: context.sync(**{option: True}))
    archive.unlink()
    assert list(everything(bridge)) == history


def test_two_damaged_files_make_up_for_each_other(bridge, history, archive, copy):
    spoil_a_part(copy, 2)
    scramble_a_page(archive)
    assert list(everything(bridge)) == history


def test_without_a_second_copy_only_the_bad_page_is_lost(bridge, history, archive, copy):
    copy.unlink()
    overwrite(archive, archive.read_bytes().index(b"output 25") // PAGE * PAGE, bytes(PAGE))
    assert len(history) - 12 <= len(everything(bridge)) < len(history)


def test_messages_find_their_lost_chats_again(bridge, history, archive, copy):
    copy.unlink()
    zero_root_page(archive, "chats")
    assert list(everything(bridge)) == history


def test_erasing_reaches_the_draft_of_a_recovery_that_was_killed(bridge, history, archive):
    shutil.copy(archive, f"{archive}.123.tmp")
    bridge.ask("erase", chat_id=["old7"])
    assert b"only copy 7 " not in bridge.stored_bytes()


def test_with_both_files_lost_the_journal_is_not_repeated(cursor, bridge, history, archive, copy):
    overwrite(archive, 0, bytes(100))
    copy.unlink()
    cursor.prompt("live", "meanwhile")
    assert "deleted chats may be missing" in bridge.entries().warnings["ArchiveRecovered"]
    assert bridge.journaled() == ["first", "taken back", "meanwhile"]


def test_crash_after_writing_the_second_copy_is_not_taken_for_an_older_archive(cursor, bridge, history, monkeypatch):
    cursor.prompt("live", "news")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(second_copy, "_mark_copied", lambda archive: sys.exit())
        bridge.sync()
    assert not bridge.entries().warnings


def test_sync_writes_only_what_changed(cursor, bridge, history, copy):
    unchanged, parts = copy.read_bytes(), query(copy, "SELECT name, key, data FROM parts")
    bridge.sync()
    assert copy.read_bytes() == unchanged
    cursor.prompt("live", "news")
    bridge.sync()
    rewritten = set(query(copy, "SELECT name, key, data FROM parts")).difference(parts)
    assert sorted(name for name, _, _ in rewritten) == ["chats", "messages", "meta"]


def test_erasing_and_masking_reach_the_second_copy(cursor, bridge, history, copy):
    bridge.ask("configure", redact=False)
    exchange(cursor, "pasted", f"use {TOKEN}")
    bridge.sync()
    cursor.delete("pasted")
    assert TOKEN in copied_text(bridge) and "Title 7" in copied_text(bridge)
    old_parts = set(query(copy, "SELECT data FROM parts"))
    bridge.ask("configure", redact=True)
    bridge.ask("erase", chat_id=["old7"])
    assert not [text for text in (TOKEN, "Title 7", "only copy 7 ", "salaries") if text in copied_text(bridge)]
    replaced = old_parts.difference(query(copy, "SELECT data FROM parts"))
    assert replaced and not [data for (data,) in replaced if data[-24:] in copy.read_bytes()]


def test_every_table_is_copied_or_can_be_made_anew_and_every_column_has_a_field(bridge, archive):
    bridge.sync()
    tables = {name for (name,) in query(archive, "SELECT name FROM sqlite_master WHERE type = 'table'")}
    from_cursor = {"locations", "stores", "copies"}
    from_messages = {"folded", "bridge_output", "sqlite_sequence", *(name for name in tables if "search_" in name)}
    assert tables - from_cursor - from_messages - {"outbox", "unindexed", "uncopied"} == set(second_copy.PART_KEYS)
    for table, row_class in [("messages", MessageRow), ("chats", ChatRow)]:
        columns = {name for _, name, *_ in query(archive, f"PRAGMA table_info({table})")}
        assert columns == {field.name for field in fields(row_class)}
