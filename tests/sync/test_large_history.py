"""In a large history a sync reads what changed, and what it leaves for later is found by the poller or in rotation."""

import os
import random
import shutil
import sys
from contextlib import closing

import pytest

from cursor_chats_bridge.archive import selection
from cursor_chats_bridge.archive.chats import ChatFilter
from cursor_chats_bridge.archive.connection import Archive
from cursor_chats_bridge.archive.ingest import write
from cursor_chats_bridge.cursor import files
from cursor_chats_bridge.cursor.database import Database
from cursor_chats_bridge.cursor.stores import editor_bookmark
from cursor_chats_bridge.model import ROLE_OF_KIND
from cursor_chats_bridge.queries.agents import recent_steps
from cursor_chats_bridge.queries.context import QueryContext
from cursor_chats_bridge.sync import copy_importer, plan, read_ahead
from cursor_chats_bridge.text.when import DAY, HOUR, MINUTE
from simulator import profile
from simulator.profile import iso, now
from simulator.turn import Turn
from simulator.workload import Workload
from support.invented import JUNE_1, exchange, transcript, transcripts, turn
from support.invented import write as write_file
from support.live_writer import LiveWriter


def add_chats(cursor, first, count):
    with cursor.together():
        for number in range(first, first + count):
            exchange(cursor, f"c{number:04}", f"q{number}", lastUpdatedAt=JUNE_1 + number * HOUR)


def add_long_chat(cursor, chat_id, length, paged=True, turn_length=50):
    cursor.chat(chat_id, paged=paged, at=now() - DAY)
    with cursor.together():
        for number in range(length):
            bubble = {
                "type": 1 if number % turn_length == 0 else 2,
                "text": str(number),
                "createdAt": iso(now() - DAY + number),
            }
            cursor.put(
                f"bubbleId:{chat_id}:{number}",
                bubble | {"modelInfo": {"modelName": "m"}} if number % turn_length == 0 else bubble,
            )
        cursor.set_order(chat_id, [{"bubbleId": str(number)} for number in range(length)], status="completed")


@pytest.fixture
def large(cursor, bridge):
    add_chats(cursor, 0, plan.FEW_CHATS + 50)
    bridge.sync()


@pytest.fixture
def reads(monkeypatch):
    """Gives a function that counts the statements put to Cursor's databases since it was last called."""
    statements, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda self, *given: statements.append(given) or rows(self, *given))

    def count():
        number = len(statements)
        statements.clear()
        return number

    return count


def test_new_message_costs_the_same_among_more_chats(cursor, bridge, large, reads):
    costs = []
    for first in (1000, 2000):
        add_chats(cursor, first, 300)
        bridge.sync()
        cursor.prompt("c0003", f"news {first}")
        reads()
        assert bridge.ask("handoff")[0].latest_request == f"news {first}"
        costs.append(reads())
    assert costs[1] <= costs[0] + 20 and costs[0] < 400


@pytest.mark.parametrize("paged", [True, False])
def test_new_message_costs_the_same_in_a_longer_chat(cursor, bridge, large, reads, paged):
    for length in (600, 3000):
        add_long_chat(cursor, f"long{length}", length, paged)
    bridge.sync()
    for length in (600, 3000):
        cursor.reply(f"long{length}", "news")
        reads()
        found = bridge.messages(f"long{length}")
        assert found.texts == [*map(str, range(length)), "news"] and found[-1].model == "m"
        assert reads() < 600
    assert sorted(bridge.chats(last=2).of("message_count")) == [601, 3001]


@pytest.fixture
def steps(monkeypatch):
    """A list that gains an item for every 100 steps that SQLite takes in the archive."""
    taken, connect = [], Archive.connect

    def connect_and_count(archive):
        connect(archive)
        archive.db.set_progress_handler(lambda: taken.append(None), 100)

    monkeypatch.setattr(Archive, "connect", connect_and_count)
    return taken


def test_a_handoff_reads_no_more_of_the_archive_in_a_longer_history(cursor, bridge, large, steps):
    costs = []
    for length, first, more_chats in ((600, 1000, 0), (6000, 2000, 1500)):
        add_chats(cursor, first, more_chats)
        # Even the shorter chat has more turns and calls than a handoff looks at.
        add_long_chat(cursor, f"long{length}", length, turn_length=2)
        for _ in range(recent_steps.MAX_CALLS + 10):
            cursor.command(f"long{length}", "ls")
        bridge.sync()
        cursor.reply(f"long{length}", "news")
        steps.clear()
        assert bridge.ask("handoff")[0].latest_reply == "news"
        costs.append(len(steps))
    assert costs[1] < 1.2 * costs[0]


def test_finding_what_is_new_does_not_read_what_was_new_before(cursor, bridge, large, steps):
    add_long_chat(cursor, "long", 3000)
    bridge.sync()
    cursor.reply("long", "news")
    bridge.sync()
    with closing(Archive(bridge.home)) as archive:
        latest = selection.Selection(ChatFilter(), after_revision=archive.meta.revision - 1)
        steps.clear()
        assert [row.text for row in selection.rows(archive, latest, "time")] == ["news"] and len(steps) < 10


def test_writing_every_page_of_a_long_chat_anew_costs_no_full_survey(cursor, bridge, large, reads, monkeypatch):
    monkeypatch.setattr(editor_bookmark, "_KEPT_ROWS", 4)
    add_chats(cursor, 1000, 300)
    add_long_chat(cursor, "long", 1500)
    bridge.sync()
    cursor.reply("long", "news")
    reads()
    assert bridge.messages("long").texts[-1] == "news" and reads() < 600


def test_whatever_adds_a_row_is_in_the_next_answer(cursor, bridge, large):
    cursor.prompt("c0001", "in an old chat", now() - 10)
    cursor.chat("new")
    cursor.prompt("new", "gone again")
    assert bridge.entries(last=2).texts == ["in an old chat", "gone again"]
    # The rowids of these rows are used again.
    cursor.delete("new")
    cursor.prompt("c0002", "under a used rowid")
    cursor.delete("c0100")
    assert bridge.entries(last=1).texts == ["under a used rowid"]
    assert {chat.chat_id for chat in bridge.chats() if chat.state == "deleted"} == {"new", "c0100"}
    for number in range(110, 149):
        cursor.delete(f"c{number:04}")
    cursor.db.execute("VACUUM")
    cursor.prompt("c0004", "after a vacuum")
    assert bridge.entries(last=1).texts == ["after a vacuum"]


def test_rewrite_in_place_is_seen_at_once_in_a_running_or_named_chat(cursor, bridge, large):
    run = Turn(cursor, "c0001", "go", now() - 2 * HOUR)
    run.request_approval("make", now() - 2 * HOUR)
    for number in range(20, 40):
        cursor.reply(f"c{number:04}", "newer")
    bridge.sync()
    run.approve()
    assert bridge.ask("agents", state=["working"]).of("chat_id") == ["c0001"]
    cursor.rewrite("c0090", "b2", text="rewritten")
    assert bridge.messages("c0090").texts == ["q90", "rewritten"]


@pytest.mark.parametrize(
    "find", [lambda bridge: bridge.worker("sync"), lambda bridge: [bridge.chats() for _ in range(7)]]
)
def test_change_to_an_old_document_is_found_by_the_poller_or_in_rotation(cursor, bridge, large, find):
    cursor.amend("c0080", name="Renamed")
    cursor.put("composerData:c0120", None)
    bridge.chats()
    find(bridge)
    found = {chat.chat_id: chat for chat in bridge.chats()}
    assert (found["c0080"].chat_name, found["c0120"].state) == ("Renamed", "deleted")


@pytest.fixture
def listings(user, bridge, large, monkeypatch):
    """Gives every chat a transcript. The list gains each folder that is listed from then on."""
    for number in range(plan.FEW_CHATS + 50):
        transcript(user, f"c{number:04}", turn(f"q{number}", "a"))
    transcript(user, "alone", turn("only here", "yes"))
    bridge.ahead += MINUTE
    bridge.sync()
    listed, entries = [], files.entries
    monkeypatch.setattr(files, "entries", lambda folder: listed.append(str(folder)) or entries(folder))
    return listed


def test_a_question_does_not_open_the_transcript_folder_of_every_chat(user, cursor, bridge, listings):
    cursor.prompt("c0003", "delegate it")
    transcript(user, "alone", turn("only here", "yes") + turn("and on", "done"))
    write_file(transcripts(user) / "c0003" / "subagents" / "helper.jsonl", turn("look", "found"))
    transcript(user, "new", turn("a new one", "so it is"))
    found = bridge.entries(since="2000-01-01").texts
    assert {"delegate it", "and on", "found", "a new one"} <= set(found) and len(listings) < 20
    assert "deleted" not in bridge.chats().of("state")


@pytest.mark.parametrize("find", [lambda bridge: bridge.sync(), lambda bridge: bridge.messages("c0080")])
def test_an_old_chat_that_goes_on_in_its_transcript_is_found_by_a_sync_or_by_name(user, bridge, listings, find):
    transcript(user, "c0080", turn("q80", "a") + turn("elsewhere", "so be it"))
    find(bridge)
    assert "elsewhere" in bridge.entries(since="2000-01-01").texts


@pytest.mark.parametrize("is_named", [True, False])
def test_a_named_or_recent_subagent_of_an_idle_chat_is_read_at_once(user, bridge, listings, is_named):
    path = write_file(transcripts(user) / "c0080" / "subagents" / "helper.jsonl", turn("look", "so far"))
    if is_named:
        os.utime(path, (JUNE_1 / 1000, JUNE_1 / 1000))
    bridge.sync()
    write_file(path, turn("look", "so far", "found"))
    assert "found" in (bridge.messages("helper") if is_named else bridge.entries(since="2000-01-01")).texts


def test_transcripts_are_all_looked_at_while_the_editors_database_is_away(user, cursor, bridge, listings):
    transcript(user, "c0080", turn("q80", "a") + turn("elsewhere", "so be it"))
    cursor.close()
    cursor.path.rename(cursor.path.with_name("moved"))
    assert "elsewhere" in bridge.entries(since="2000-01-01").texts


def test_a_wait_lists_no_folder_at_each_look(cursor, bridge, listings, monkeypatch):
    run, listed_before_look = Turn(cursor, "c0001", "go"), []
    run.start_command("make")

    def finish_before_the_fourth_look(_context, _seconds):
        listed_before_look.append(len(listings))
        if len(listed_before_look) == 4:
            run.end_command()
            run.finish("Built.")

    monkeypatch.setattr(QueryContext, "sleep", finish_before_the_fourth_look)
    assert bridge.ask("wait", chat_id=["c0001"])[-1].state == "done"
    assert listed_before_look == [listed_before_look[0]] * 4


def test_gap_in_a_long_chat_is_reported_until_it_is_filled(cursor, bridge, large):
    add_long_chat(cursor, "long", 700)
    bridge.sync()
    cursor.set_order("long", [*cursor.order("long"), {"bubbleId": "late"}])
    assert "IncompleteChat" in bridge.messages("long").warnings
    cursor.put("bubbleId:long:late", {"type": 1, "text": "late"})
    found = bridge.messages("long")
    assert (found.texts[-1], found.warnings) == ("late", {})


@pytest.mark.parametrize("seed", [1, 2])
def test_quick_syncs_of_tails_lose_and_double_nothing(cursor, bridge, monkeypatch, seed):
    """With the limits lowered, so that a few short chats are a large history of long ones."""
    for module, name, value in [(plan, "FEW_CHATS", 0), (write, "TAIL_MESSAGES", 2), (profile, "PAGE_SIZE", 3)]:
        monkeypatch.setattr(module, name, value)
    bridge.sync()
    writer, rng = LiveWriter(cursor, seed), random.Random(seed)
    for _ in range(8):
        for _ in range(6):
            writer.turn(lambda: rng.random() < 0.3 and bridge.chats())
        bridge.ahead += MINUTE
        quick = bridge.entries().texts, bridge.chats().of("message_count")
        writer.check(bridge)
        bridge.sync(full=True)
        assert quick == (bridge.entries().texts, bridge.chats().of("message_count"))
        writer.upset()
        bridge.sync()


@pytest.mark.parametrize("trouble", [None, "a helper dies", "no helper starts"])
def test_import_through_helper_processes_stores_the_same(user, cursor, bridge, monkeypatch, trouble):
    Workload(cursor, with_blobs=False).write(chats=6, bubbles=30)
    add_chats(cursor, 0, 3)
    cursor.prompt("c0001", "use ghp_" + "Zq7x9" * 8)
    cursor.put("bubbleId:c0002:b2", '{"type":2,')
    cursor.put("bubbleId:c0000:cut", {"type": 1, "text": "a leftover"})

    def imported():
        shutil.rmtree(bridge.home, ignore_errors=True)
        ids = bridge.chats().of("chat_id")
        found = bridge.ask("messages", chat_id=ids, kind=list(ROLE_OF_KIND), include_rewound=True)
        return bridge.chats(), found, found.warnings

    alone, taken, take = imported(), [], read_ahead.ReadAhead.take

    def watched_take(self, chat_id):
        if trouble == "a helper dies" and not taken:
            self._helpers[1].kill()
        taken.append(take(self, chat_id))
        return taken[-1]

    monkeypatch.setattr(copy_importer, "READ_AHEAD_FROM", 5)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(read_ahead.ReadAhead, "take", watched_take)
    if trouble == "no helper starts":
        monkeypatch.setattr(sys, "executable", str(user / "absent"))
    assert imported() == alone
    assert sum(map(bool, taken)) in {None: [9], "a helper dies": range(5, 10), "no helper starts": [0]}[trouble]
