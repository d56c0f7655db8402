"""A chat's copies are merged: the richest supplies all that it has, and a poorer one only what that lacks."""

import sqlite3
import sys
from contextlib import closing
from datetime import datetime, timezone

import pytest

from cursor_chats_bridge.archive.connection import Archive
from cursor_chats_bridge.archive.ingest import additions
from cursor_chats_bridge.archive.ingest.alignment import Item
from cursor_chats_bridge.sync import run
from cursor_chats_bridge.text.when import HOUR, MINUTE
from simulator.profile import now
from simulator.turn import Turn
from support.bridge import ROOT
from support.invented import said, transcript, turn, used
from support.live_writer import LiveWriter

ENDED = {"type": "turn_ended", "status": "success"}
EARLIER = now() - 2 * HOUR
FAILED_TURN = [
    *turn("fix it", "Testing."),
    used("Shell", {"command": "pytest"}),
    said("assistant", "It fails."),
    used("StrReplace", {"path": "/src/shop/a.py", "old_string": "old", "new_string": "new"}),
    said("assistant", "Try now."),
    ENDED,
]
FAILED_TEXTS = ["fix it", "Testing.", "(exit 1) Ran pytest", "It fails.", "Edited /src/shop/a.py", "Try now."]


def failed_turn(cursor):
    """The editor's copy of FAILED_TURN. Returns the ids of its bubbles."""
    cursor.chat("c", folder="/src/shop", at=EARLIER)
    return [
        cursor.prompt("c", "fix it", EARLIER),
        cursor.say("c", "Testing.", EARLIER + 1),
        cursor.command("c", "pytest", "1 failed in 0.1s", 1, EARLIER + 2),
        cursor.say("c", "It fails.", EARLIER + 3),
        cursor.edit("c", "/src/shop/a.py", "old\n", "new\n", EARLIER + 4),
        cursor.reply("c", "Try now.", EARLIER + 5),
    ]


def everything(bridge):
    """The chat's texts, those that are rewound in brackets."""
    shown = bridge.messages("c", kind=["prompt", "reply", "thinking", "tool"], include_rewound=True)
    return [f"[{message.text}]" if message.state == "rewound" else message.text for message in shown]


def assert_editors_results(bridge):
    command, edit = bridge.messages("c", kind=["tool"])[:2]
    assert (command.output, edit.output.endswith("-old\n+new")) == ("1 failed in 0.1s", True)


@pytest.mark.parametrize("is_transcript_first", [False, True])
@pytest.mark.parametrize("missing", [[0], [1], [3], [5], [0, 1], [1, 3, 5]], ids=str)
def test_missing_rows_come_from_the_transcript_and_the_rest_from_the_editor(
    user, cursor, bridge, missing, is_transcript_first
):
    transcript(user, "c", FAILED_TURN)
    if is_transcript_first:
        bridge.sync()
    keys = [f"bubbleId:c:{bubble_id}" for bubble_id in failed_turn(cursor)]
    rows = {keys[index]: cursor.get(keys[index]) for index in missing}
    for key in rows:
        cursor.remove(key)
    assert everything(bridge) == FAILED_TEXTS and "IncompleteChat" in bridge.messages("c").warnings
    assert_editors_results(bridge)
    assert any(alert.startswith("FAILED") for alert in bridge.ask("handoff")[0].alerts)
    for key, row in rows.items():
        cursor.put(key, row)
    bridge.sync(full=True)
    assert everything(bridge) == FAILED_TEXTS and not bridge.messages("c").warnings and bridge.journaled() == []


@pytest.mark.parametrize("name", ["Shell", "Grep"])
def test_missing_call_is_found_among_equal_ones(user, cursor, bridge, name):
    cursor.chat("c")
    cursor.prompt("c", "go")
    calls = [cursor.tool("c", name, {"command": "make"}) for _ in range(3)]
    cursor.reply("c", "Done.")
    cursor.remove(f"bubbleId:c:{calls[0]}")
    transcript(user, "c", [said("user", "go"), *[used(name, {"command": "make"})] * 3, said("assistant", "Done.")])
    assert len(bridge.messages("c", kind=["tool"])) == 3


def test_new_turn_of_a_chat_with_holes_is_seen_while_the_transcript_lags(user, cursor, bridge):
    for bubble_id in failed_turn(cursor)[1:4:2]:
        cursor.remove(f"bubbleId:c:{bubble_id}")
    transcript(user, "c", FAILED_TURN)
    bridge.sync()
    Turn(cursor, "c", "clean up").start_command("rm -rf data")
    assert everything(bridge) == [*FAILED_TEXTS, "clean up", "Ran rm -rf data"]
    assert bridge.chats().of("agent_state") == ["working"] and len(bridge.ask("risks")) == 1


def stamped(text, at):
    stamp = f"{datetime.fromtimestamp(at / 1000, timezone.utc):%A, %b %d, %Y, %I:%M %p} (UTC+0)"
    return f"<timestamp>{stamp}</timestamp>\n<user_query>\n{text}\n</user_query>"


@pytest.mark.parametrize("is_resent", [False, True])
@pytest.mark.parametrize("are_rows_left", [False, True])
def test_turn_that_only_the_transcript_still_holds_stays_rewound(user, cursor, bridge, are_rows_left, is_resent):
    failed_turn(cursor)
    sent = EARLIER + 5 * MINUTE
    cut = [cursor.prompt("c", "skip the test", sent), cursor.reply("c", "Skipped.", sent + 1)]
    cursor.rewind("c", 6)
    for bubble_id in [] if are_rows_left else cut:
        cursor.remove(f"bubbleId:c:{bubble_id}")
    lines = FAILED_TURN + turn("skip the test" if are_rows_left else stamped("skip the test", sent), "Skipped.")
    resent = ["mend the test", "Mended."] if is_resent else []
    if is_resent:
        Turn(cursor, "c", resent[0], sent + MINUTE).finish(resent[1], sent + MINUTE)
    transcript(user, "c", lines + (turn(*resent) if is_resent else []))
    assert [text for text in everything(bridge) if not text.startswith("[")] == FAILED_TEXTS + resent
    assert_editors_results(bridge)


@pytest.mark.parametrize("is_rewind_seen", [False, True])
@pytest.mark.parametrize("is_transcript_rewritten", [False, True])
def test_new_answer_to_a_resent_prompt_outlives_the_chat(user, cursor, bridge, is_rewind_seen, is_transcript_rewritten):
    failed_turn(cursor)
    Turn(cursor, "c", "try again").finish("No luck.")
    bridge.sync()
    cursor.rewind("c", 6)
    if is_rewind_seen:
        bridge.sync()
    first_try = [] if is_transcript_rewritten else turn("try again", "No luck.")
    transcript(user, "c", [*FAILED_TURN, *first_try, *turn("try again", "It works."), ENDED])
    cursor.delete("c")
    # A transcript that holds both tries reads like a prompt that was simply sent twice.
    is_replaced = is_rewind_seen or is_transcript_rewritten
    for full in (False, True):
        bridge.sync(full=full)
        texts = everything(bridge)
        assert texts[-1] == "It works." and texts.count("[No luck.]" if is_replaced else "No luck.") == 1
        assert sum("No luck." in text for text in texts) == 1
    assert_editors_results(bridge)


def test_replies_that_the_stores_word_differently_are_not_doubled(user, cursor, bridge):
    bubbles = failed_turn(cursor)
    cursor.rewrite("c", bubbles[1], text="I will test.")
    cursor.rewrite("c", bubbles[5], text="Have a try.")
    cursor.remove(f"bubbleId:c:{bubbles[3]}")
    transcript(user, "c", FAILED_TURN)
    texts = ["fix it", "I will test.", "It fails.", "Have a try."]
    assert bridge.messages("c").texts == texts
    cursor.delete("c")
    for full in (False, True):
        bridge.sync(full=full)
        assert bridge.messages("c", include_rewound=True).texts == texts and bridge.journaled() == []


def test_last_reply_of_a_deleted_chat_is_no_new_answer_for_its_formatting(user, cursor, bridge):
    failed_turn(cursor)
    bridge.sync()
    transcript(user, "c", [*FAILED_TURN[:-2], said("assistant", "**Try** now!"), ENDED])
    cursor.delete("c")
    assert everything(bridge) == FAILED_TEXTS and bridge.journaled() == []


def test_deleted_chat_that_a_backup_restores_has_its_own_answer_again(user, cursor, bridge):
    failed_turn(cursor)
    bridge.sync()
    backup = cursor.db.execute("SELECT key, value FROM cursorDiskKV").fetchall()
    transcript(user, "c", [*FAILED_TURN[:-2], said("assistant", "Mended."), ENDED])
    cursor.delete("c")
    assert everything(bridge) == [*FAILED_TEXTS[:-1], "[Try now.]", "Mended."]
    with cursor.together():
        cursor.db.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", backup)
    bridge.sync(full=True)
    assert sorted(everything(bridge)) == sorted([*FAILED_TEXTS, "[Mended.]"]) and bridge.journaled() == ["Mended."]


def test_chat_that_goes_on_in_its_transcript_keeps_the_editors_results(user, cursor, bridge):
    failed_turn(cursor)
    transcript(user, "c", [*FAILED_TURN, said("user", "go on"), {"type": "turn_ended", "status": "aborted"}])
    for full in (False, True):
        bridge.sync(full=full)
        assert everything(bridge) == [*FAILED_TEXTS, "go on"] and bridge.chats().of("agent_state") == ["stopped"]
    assert_editors_results(bridge)
    Turn(cursor, "c", "go on").finish("Gone on.")
    assert everything(bridge) == [*FAILED_TEXTS, "go on", "Gone on."] and bridge.chats().of("agent_state") == ["done"]


def test_turn_that_is_written_during_a_sync_comes_from_the_editor(user, cursor, bridge):
    failed_turn(cursor)
    bridge.sync()
    path = transcript(user, "c", FAILED_TURN + turn("go on"))
    # This sync starts just before the transcript is written, and does not see the prompt in the editor.
    with closing(Archive(bridge.home)) as archive:
        run.sync(archive, run.Options(), clock=lambda: path.stat().st_mtime_ns // 1_000_000 - 1)
    prompt = cursor.prompt("c", "go on")
    bridge.sync()
    assert [line["bubbleId"] for line in bridge.journal("message")] == [prompt]


def test_borrowed_messages_are_rewound_with_their_turn(user, cursor, bridge):
    cursor.remove(f"bubbleId:c:{failed_turn(cursor)[5]}")
    cursor.remove(f"bubbleId:c:{cursor.prompt('c', 'more', EARLIER + 6)}")
    cursor.reply("c", "More.", EARLIER + 7)
    transcript(user, "c", FAILED_TURN + turn("more", "More."))
    assert everything(bridge) == [*FAILED_TEXTS, "more", "More."]
    cursor.rewind("c", 6)
    bridge.sync()
    assert everything(bridge) == [*FAILED_TEXTS, "[more]", "[More.]"]


@pytest.mark.parametrize("prompt", ["task {}", "continue"])
def test_work_grows_in_step_with_the_number_of_turns(prompt):
    def steps(turn_count):
        def copy(reply):
            texts = [(("prompt", prompt), ("tool", "make"), ("reply", reply)) for _ in range(turn_count)]
            return [Item("", kind, text.format(number)) for number, parts in enumerate(texts) for kind, text in parts]

        ours, theirs, events = copy("Done {}."), copy("Finished {}."), []
        source = additions.Source(ours, range(len(ours)), additions.Rewound([]), holes=None, has_ended=True)

        def trace(frame, event, argument):
            events.append(event)
            return trace

        tracer = sys.gettrace()
        sys.settrace(trace)
        try:
            assert not any(additions.merge(source, theirs).additions.values())
        finally:
            sys.settrace(tracer)
        return len(events)

    assert steps(1000) < 10.5 * steps(100)


def test_prompt_that_a_backup_brings_back_is_there_once(cursor, bridge):
    cursor.chat("c")
    prompt = cursor.prompt("c", "use redis")
    for text in ("use redis", "use postgres", "use redis"):
        cursor.rewrite("c", prompt, text=text)
        bridge.sync()
    assert everything(bridge) == ["[use postgres]", "use redis"] and len(bridge.search("redis")) == 1


def test_messages_that_a_transcript_hid_in_release_1_1_0_come_back(bridge):
    """The dump was written by that release, from FAILED_TURN without its second reply. Then Cursor deleted the chat."""
    bridge.home.mkdir(parents=True)
    with closing(sqlite3.connect(bridge.home / "archive.db")) as db:
        db.executescript((ROOT / "tests" / "data" / "taken-over-format-3.sql").read_text(encoding="utf-8"))
    assert everything(bridge) == FAILED_TEXTS and bridge.journaled() == []
    assert_editors_results(bridge)
    assert bridge.chats().of("state") == ["deleted"]


@pytest.mark.parametrize("seed", range(3))
def test_seeded_cursor_with_lagging_transcripts_missing_rows_and_side_chats(cursor, bridge, seed):
    cursor.chat("first")
    bridge.sync()
    writer = LiveWriter(cursor, seed)
    for _ in range(6):
        writer.turn(bridge.sync)
        for _ in range(4):
            writer.turn()
        writer.check(bridge)
        writer.upset()
    writer.check(bridge)
