"""A process that follows the journal holds nothing stale."""

from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from cursor_chats_bridge.archive.connection import Archive, writer_lock
from cursor_chats_bridge.queries.context import QueryContext
from cursor_chats_bridge.queries.history import journal
from cursor_chats_bridge.sync import monitor
from cursor_chats_bridge.text.when import MINUTE
from simulator.profile import now

TOKEN = "ghp_" + "Zq7x9" * 8


@pytest.fixture(autouse=True)
def asked(cursor, bridge, monkeypatch):
    monkeypatch.setattr(monitor, "LOOK_SECONDS", 0)
    monkeypatch.setattr(monitor, "LONGEST_PAUSE_SECONDS", 0)
    bridge.sync()
    cursor.chat("c", "Leak", "c:/src/shop")
    cursor.prompt("c", "first")


@contextmanager
def following(bridge):
    """Gives a function that returns what the follower shows at its next look."""
    with closing(Archive(bridge.home)) as archive:
        stream = journal.entries(QueryContext(archive, replace(bridge.options, lock_seconds=0)), wait=True)

        def news():
            shown = [message.text for message in iter(stream.__next__, None)]
            # A real follower spends its time asleep, with the archive closed.
            archive.close()
            return shown

        assert news() == ["first"]
        yield news


def test_each_message_is_shown_once_and_whole(cursor, bridge):
    with following(bridge) as news:
        reply = cursor.say("c", "Half")
        assert news() == []
        cursor.rewrite("c", reply, text="Half and whole", turnDurationMs=5)
        cursor.chat("d")
        cursor.prompt("d", "elsewhere", now() + MINUTE)
        assert (news(), news()) == (["Half and whole", "elsewhere"], [])


def test_reply_that_joins_a_thought_in_its_bubble_is_shown(cursor, bridge):
    thought = cursor.think("c", "hmm")
    with following(bridge) as news:
        cursor.rewrite("c", thought, text="The answer.", turnDurationMs=5)
        assert news() == ["The answer."]


def test_prompt_that_is_edited_and_sent_again_under_its_id_is_shown(cursor, bridge):
    with following(bridge) as news:
        cursor.rewrite("c", cursor.order("c")[0]["bubbleId"], text="first, reworded")
        assert (news(), news()) == (["first, reworded"], [])
        second = cursor.prompt("c", "second")
        assert news() == ["second"]
        cursor.rewrite("c", second, checkpointId="later")
        assert news() == []
        cursor.rewrite("c", second, text="second, reworded")
        assert news() == ["second, reworded"]


def test_project_excluded_meanwhile_is_neither_stored_nor_shown(cursor, bridge):
    with following(bridge) as news:
        bridge.save_settings(exclude_workspaces=["shop"])
        cursor.prompt("c", "confidential")
        assert news() == []
    assert b"confidential" not in bridge.stored_bytes()


def test_masking_turned_on_meanwhile_holds(cursor, bridge):
    bridge.save_settings(redact=False)
    with following(bridge) as news:
        bridge.save_settings(redact=True)
        cursor.prompt("c", f"use {TOKEN}")
        assert news() == ["use [masked]"]
    assert TOKEN.encode() not in bridge.stored_bytes()


def delete(bridge):
    (bridge.home / "archive.db").unlink()


def damage(bridge):
    path = bridge.home / "archive.db"
    path.write_bytes(b"?" * 100 + path.read_bytes()[100:])


@pytest.mark.parametrize("lose", [delete, damage])
@pytest.mark.parametrize("another_syncs_first", [True, False])
def test_archive_replaced_meanwhile_doubles_and_loses_nothing(cursor, bridge, lose, another_syncs_first):
    with following(bridge) as news:
        cursor.prompt("c", "second")
        assert news() == ["second"]
        lose(bridge)
        cursor.prompt("c", "third")
        if another_syncs_first:
            bridge.sync(full=True)
        assert news() == ["third"]
        cursor.prompt("c", "fourth")
        assert (news(), news()) == (["fourth"], [])
    bridge.sync()
    assert bridge.journaled() == ["first", "second", "third", "fourth"]


def test_sync_that_waited_for_the_lock_writes_to_the_archive_that_is_there_now(cursor, bridge):
    def sync_after_a_recovery(context):
        context.sync()
        context.archive.close()
        moved = context.archive.path.rename(bridge.user / "old.db")
        context.archive.path, path = moved, context.archive.path
        context.archive.connect()
        context.archive.path = path
        cursor.prompt("c", "second")
        bridge.sync()
        context.sync()

    bridge.run(sync_after_a_recovery)
    assert bridge.journaled() == ["first", "second"]


def test_chat_that_another_sync_stored_is_shown_although_the_lock_is_held(cursor, bridge):
    with following(bridge) as news:
        cursor.chat("d", folder="c:/src/new")
        cursor.prompt("d", "in a new chat")
        bridge.sync()
        with writer_lock(bridge.home, 0):
            assert news() == ["in a new chat"]
        assert news() == []
