"""What a transcript adds to a chat whose source is a richer store."""

import random

import pytest

from cursor_chats_bridge.text.when import MINUTE
from simulator.profile import now
from simulator.turn import Turn
from support.invented import agent_session, answered, called, returned, said, transcript, turn, typed, used

ENDED = {"type": "turn_ended", "status": "success"}


def ran(command):
    return used("Shell", {"command": command})


@pytest.fixture
def first_turn(user, cursor, bridge):
    """A synced chat with a thought and a command's output. Gives the lines of its transcript, which has neither."""
    cursor.chat("c")
    bridge.sync()
    run = Turn(cursor, "c", "test it", now() - 9 * MINUTE)
    run.think("Which runner?", now() - 9 * MINUTE)
    run.start_command("make test", now() - 9 * MINUTE)
    run.end_command("3 passed", at=now() - 9 * MINUTE)
    run.finish("All pass.", now() - 9 * MINUTE)
    lines = [said("user", "test it"), ran("make test"), said("assistant", "All pass."), ENDED]
    transcript(user, "c", lines)
    bridge.sync()
    return lines


def prose(bridge, **arguments):
    return [m.text for m in bridge.messages("c", **arguments) if m.kind in ("prompt", "reply")]


def test_deleted_chat_gains_its_unseen_turn_and_keeps_its_thoughts_and_outputs(user, cursor, bridge, first_turn):
    transcript(user, "c", [*first_turn, said("user", "ship it"), ran("git push"), said("assistant", "Pushed."), ENDED])
    cursor.delete("c")
    for full in (False, False, True):
        bridge.sync(full=full)
        found = bridge.messages("c", kind=["prompt", "thinking", "tool", "reply"])
        assert found.of("kind") == ["prompt", "thinking", "tool", "reply", "prompt", "tool", "reply"]
        assert found[2].output == "3 passed" and set(found.of("state")) == {"deleted"}
        assert bridge.journaled() == ["test it", "All pass.", "ship it", "Pushed."]


def test_turn_that_was_rewound_does_not_come_back_with_the_deletion(user, cursor, bridge, first_turn):
    Turn(cursor, "c", "ship it").finish("Pushed.")
    transcript(user, "c", [*first_turn, *turn("ship it", "Pushed."), ENDED])
    bridge.sync()
    cursor.rewind("c", 4)
    bridge.sync()
    cursor.delete("c")
    bridge.sync()
    assert prose(bridge) == ["test it", "All pass."]
    assert prose(bridge, include_rewound=True) == bridge.journaled() == ["test it", "All pass.", "ship it", "Pushed."]


def test_deleted_chat_that_a_backup_restores_has_each_message_once(user, cursor, bridge, first_turn):
    Turn(cursor, "c", "ship it").finish("Pushed.")
    transcript(user, "c", [*first_turn, *turn("ship it", "Pushed."), ENDED])
    backup = cursor.db.execute("SELECT key, value FROM cursorDiskKV").fetchall()
    cursor.delete("c")
    bridge.sync()
    with cursor.together():
        cursor.db.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", backup)
    bridge.sync(full=True)
    assert prose(bridge, include_rewound=True) == bridge.journaled() == ["test it", "All pass.", "ship it", "Pushed."]


@pytest.mark.parametrize("seed", range(20))
def test_chat_deleted_after_any_last_sync_has_each_message_once(user, cursor, bridge, seed):
    rng, lines, spoken = random.Random(seed), [], []

    def say(role, text):
        lines.append(said(role, text))
        spoken.append(text)
        return text

    def steps():
        for number in range(3):
            run = Turn(cursor, "c", say("user", rng.choice(["continue", f"task {number}"])))
            yield
            for step in range(rng.randrange(3)):
                if rng.random() < 0.6:
                    run.stream(say("assistant", rng.choice(["Next.", f"Step {number}.{step}."])))
                    yield
                run.start_command("make")
                lines.append(ran("make"))
                yield
                run.end_command("built")
            run.stream(f"Turn {number}")
            yield
            run.stream(" is done.")
            run.finish()
            say("assistant", f"Turn {number} is done.")
            lines.append(ENDED)
            yield

    cursor.chat("c")
    bridge.sync()
    last_sync = rng.randrange(14)
    for index, _ in enumerate(steps()):
        if index <= last_sync:
            bridge.sync()
    transcript(user, "c", lines)
    cursor.delete("c")
    for full in (False, True):
        bridge.sync(full=full)
        assert prose(bridge, include_rewound=True) == spoken
        assert len(bridge.messages("c", kind=["tool"])) == lines.count(ran("make"))
        assert list({line["bubbleId"]: line["text"] for line in bridge.journal() if "text" in line}.values()) == spoken


@pytest.mark.parametrize("is_transcript_first", [True, False])
def test_opening_prompt_is_found_behind_cursors_list_of_tools(user, cursor, bridge, is_transcript_first):
    transcript(user, "c", [said("user", "<dynamic_tools>Delete</dynamic_tools>"), *turn("go", "Gone.")])
    if is_transcript_first:
        bridge.sync()
    cursor.chat("c")
    cursor.reply("c", "Gone.")
    assert prose(bridge) == ["go", "Gone."]


def state(bridge):
    bridge.ahead = 2 * MINUTE
    return bridge.ask("handoff", chat_id=["c"])[0].state


def test_command_line_agent_takes_the_end_of_each_turn_from_its_transcript(user, bridge):
    messages = [typed("go"), called("Shell", {"command": "make"}), returned("built"), answered("Built.")]
    lines = [said("user", "go"), ran("make"), said("assistant", "Built.")]
    agent_session(user, "c", messages)
    transcript(user, "c", lines)
    assert state(bridge) == "unknown"
    transcript(user, "c", [*lines, ENDED])
    assert (state(bridge), bridge.chats().of("source")) == ("done", ["command-line store"])
    agent_session(user, "c", [*messages, typed("go")])
    assert state(bridge) == "working"
    transcript(user, "c", [*lines, ENDED, said("user", "go"), {"type": "turn_ended", "status": "aborted"}])
    assert state(bridge) == "stopped"
