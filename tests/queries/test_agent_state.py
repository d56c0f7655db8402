"""Is Cursor done? The state at every moment of a turn, as the simulator's Turn and the older builds store it."""

import random

import pytest

from cursor_chats_bridge.text.when import DAY, HOUR, MINUTE, SECOND
from simulator.profile import now
from simulator.turn import Turn
from support.invented import agent_session, called, said, transcript, transcripts, turn, typed, used, write


@pytest.fixture
def chat(cursor):
    cursor.chat("c", "Leak", "c:/src/shop", at=now() - DAY)


def state(bridge, chat_id="c"):
    (handoff,) = bridge.ask("handoff", chat_id=[chat_id])
    assert handoff.evidence
    return handoff.state


class Agent:
    """Plays turns at random. Each step is one write, and yields the state that is true after it."""

    def __init__(self, cursor, chat_id, rng, clock):
        self.cursor, self.chat_id, self.rng, self.clock, self.children = cursor, chat_id, rng, clock, 0
        cursor.chat(chat_id, chat_id, "c:/src/shop", paged=rng.random() < 0.5)

    def turns(self):
        while True:
            marks = self.rng.choice([("unfinishedRunAt", "chatGenerationUUID"), ("chatGenerationUUID",)])
            run = Turn(self.cursor, self.chat_id, "go", self.clock(), marks=marks, list_lags=self.rng.random() < 0.5)
            yield "working"
            for _ in range(self.rng.randrange(5)):
                yield from self.rng.choice([self.talk, self.command, self.approval, self.question, self.delegate])(run)
            yield from self.end(run)

    def talk(self, run):
        run.think("hmm", self.clock())
        yield "working"
        for word in ("Let ", "me ", "see."):
            run.stream(word, self.clock())
            yield "working"

    def command(self, run):
        run.start_command("pytest", self.clock())
        yield "working"
        run.end_command("1 failed", self.rng.randrange(2), self.clock())
        yield "working"

    def approval(self, run):
        run.request_approval("git push", self.clock())
        yield "waiting"
        if self.rng.random() < 0.5:
            run.approve(self.clock())
            yield "working"
            run.end_command(at=self.clock())
        else:
            run.reject(self.clock())
        yield "working"

    def question(self, run):
        run.ask("Which?", at=self.clock())
        yield "waiting"
        run.settle_question(self.clock())
        yield "waiting"
        # Going on without the answer leaves Cursor's flag set.
        run.answer("Yes", self.clock()) if self.rng.random() < 0.5 else run.edit("a.py", "", "x", self.clock())
        yield "working"

    def delegate(self, run):
        self.children += 1
        child = run.spawn(f"{self.chat_id}-{self.children}", "look into it", self.clock())
        yield "working"
        yield from self.approval(child)
        child.finish("Found it.", self.clock())
        yield "working"

    def end(self, run):
        ending = self.rng.choice(["done", "done", "stopped", "stopped in a command", "failed"])
        if ending == "stopped in a command":
            run.start_command("sleep 100", self.clock())
            yield "working"
        if ending == "done":
            run.finish("Done.", self.clock())
        else:
            run.fail("rate limit", self.clock()) if ending == "failed" else run.stop(self.clock())
        yield ending.split()[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_state_is_right_after_every_write_of_up_to_three_agents(cursor, bridge, seed):
    rng = random.Random(seed)
    bridge.sync()

    def clock():
        return now() + bridge.ahead

    players = {f"agent{n}": Agent(cursor, f"agent{n}", rng, clock).turns() for n in range(seed)}
    expected, seen = {}, set()
    for _ in range(120):
        bridge.ahead += rng.choice([0, SECOND, 4 * SECOND])
        chat_id = rng.choice(list(players))
        expected[chat_id] = next(players[chat_id])
        seen.add(expected[chat_id])
        assert {agent.chat_id: agent.state for agent in bridge.ask("agents")} == expected
    assert seen >= {"working", "waiting", "done", "stopped"}
    whole = {(m.chat_id, m.message_id): m.text for m in bridge.entries()}
    lines = [((line["composer_id"], line["bubbleId"]), line["text"]) for line in bridge.journal("message")]
    assert len(dict(lines)) == len(lines) and dict(lines).items() <= whole.items(), "half a reply was journaled"


@pytest.mark.parametrize("beats", [True, False])
def test_working_through_a_ten_minute_command(cursor, bridge, chat, beats):
    run = Turn(cursor, "c", "build it", now() - 11 * MINUTE)
    run.heartbeat(now() - 11 * MINUTE + SECOND)
    run.start_command("make", now() - 10 * MINUTE - 30 * SECOND)
    if beats:
        run.heartbeat()
    assert state(bridge) == "working"


@pytest.mark.parametrize(
    "last_write", [lambda run, at: run.stream("I will", at), lambda run, at: run.start_command("make", at)]
)
@pytest.mark.parametrize("is_history", [True, False])
def test_run_that_died_is_not_working_even_when_first_seen(cursor, bridge, chat, last_write, is_history):
    cursor.reply("c", "Earlier.", now() - 3 * HOUR)
    if not is_history:
        bridge.ahead = -2 * HOUR
        bridge.sync()
        bridge.ahead = 0
    last_write(Turn(cursor, "c", "go", now() - 21 * MINUTE), now() - 20 * MINUTE)
    assert state(bridge) == "unknown"


def test_waiting_lasts_but_leaves_the_board_and_is_no_longer_preferred(cursor, bridge, chat):
    Turn(cursor, "c", "go", now() - MINUTE).request_approval("rm -r x", now() - MINUTE)
    cursor.chat("d", folder="c:/src/shop")
    Turn(cursor, "d", "a question").finish("An answer.")
    bridge.ahead = 11 * HOUR
    assert bridge.ask("agents").of("chat_id") == bridge.ask("handoff").of("chat_id") == ["c"]
    bridge.ahead = 13 * HOUR
    assert (state(bridge), bridge.ask("agents"), bridge.ask("handoff").of("chat_id")) == ("waiting", [], ["d"])


def test_turn_that_ends_past_an_unanswered_question_says_so(cursor, bridge, chat):
    run = Turn(cursor, "c", "go")
    run.ask("Which database?")
    run.settle_question()
    run.finish("Tell me which, and I will go on.")
    (handoff,) = bridge.ask("handoff")
    assert handoff.state == "done" and "question left unanswered" in handoff.evidence
    Turn(cursor, "c", "Postgres").finish("Done.")
    assert "question" not in bridge.ask("handoff")[0].evidence


def test_completed_turn_is_done_although_a_call_stayed_loading(cursor, bridge, chat):
    run = Turn(cursor, "c", "start the server")
    run.start_command("npm run dev")
    run.finish()
    assert state(bridge) == "done"


def test_parent_is_as_busy_as_its_subagent(cursor, bridge, chat):
    parent = Turn(cursor, "c", "go", now() - 9000)
    child = parent.spawn("k", "edit things", now() - 8000)
    parent.finish("It runs in the background.", now() - 7000)
    assert state(bridge) == "working"
    child.request_approval("npm install")
    assert state(bridge) == "waiting"
    child.reject()
    child.finish("Done.")
    assert state(bridge) == "done"


def test_subagent_transcript_without_an_end_does_not_keep_its_parent_busy(user, bridge):
    write(transcripts(user) / "p" / "subagents" / "k.jsonl", [said("user", "look")])
    bridge.sync()
    bridge.ahead = 11 * MINUTE
    transcript(user, "p", [*turn("go", "Done."), {"type": "turn_ended", "status": "success"}])
    assert state(bridge, "p") == "done"


def test_reply_is_not_journaled_because_the_status_says_aborted(cursor, bridge, chat):
    bridge.sync()
    run = Turn(cursor, "c", "go")
    run.stream("Half")
    bridge.sync()
    bridge.ahead = MINUTE
    run.heartbeat(now() + MINUTE)
    bridge.sync()
    run.finish(" and whole")
    bridge.sync()
    assert (bridge.journaled(), bridge.journaled("message_updated")) == (["go", "Half and whole"], [])


REVIEW = {"status": "loading", "additionalData": {"reviewData": {"status": "Requested"}}}
OLDER_BUILDS = [
    ("working", lambda c: None),
    ("working", lambda c: c.amend("c", status="completed")),
    ("working", lambda c: (c.amend("c", status="completed"), c.tool("c", "Shell", {}, status="loading"))),
    ("working", lambda c: (c.amend("c", status="none"), c.tool("c", "Shell", {}, status="loading"))),
    ("waiting", lambda c: c.tool("c", "run_terminal_cmd", {"command": "rm -r x"}, **REVIEW)),
    ("waiting", lambda c: (c.tool("c", "run_terminal_cmd", {}, **REVIEW), c.tool("c", "read_file", {}))),
    ("waiting", lambda c: c.tool("c", "ask_question", {"questions": [{"prompt": "Which?"}]}, status="loading")),
    ("waiting", lambda c: c.amend("c", hasBlockingPendingActions=True)),
    ("waiting", lambda c: (c.reply("c", "Here is the plan."), c.amend("c", hasPendingPlan=True))),
    ("done", lambda c: (c.reply("c", "Done."), c.amend("c", hasBlockingPendingActions=True))),
    ("done", lambda c: c.say("c", "Done.", turnDurationMs=5)),
    ("done", lambda c: (c.say("c", "Done."), c.amend("c", status="completed"))),
    ("stopped", lambda c: (c.say("c", "I was about"), c.amend("c", status="aborted"))),
    ("failed", lambda c: c.say("c", "", errorDetails={"message": "rate limit"})),
]


@pytest.mark.parametrize(("expected", "happen"), OLDER_BUILDS)
def test_older_builds_status_is_weighed_against_the_messages(cursor, bridge, chat, expected, happen):
    cursor.prompt("c", "fix the leak", now() - 1000)
    happen(cursor)
    assert state(bridge) == expected


@pytest.mark.parametrize("status", ["aborted", "completed"])
def test_status_left_over_from_the_turn_before_does_not_end_this_one(cursor, bridge, chat, status):
    cursor.prompt("c", "fix the leak", now() - 1000)
    cursor.reply("c", "First answer.")
    cursor.amend("c", status=status)
    bridge.sync()
    cursor.bubble("c", {"type": 1, "text": "again"})
    reply = cursor.say("c", "Let me", startedAtMs=now())
    cursor.amend("c", conversationCheckpointLastUpdatedAt=now() + 10)
    assert state(bridge) == "working"
    cursor.rewrite("c", reply, turnDurationMs=5)
    assert state(bridge) == "done"


def test_turn_that_never_ended_becomes_unknown(cursor, bridge, chat):
    cursor.prompt("c", "fix the leak")
    bridge.sync()
    bridge.ahead = HOUR
    assert state(bridge) == "unknown"


@pytest.mark.parametrize("status", ["none", "completed"])
def test_mark_of_a_run_counts_beside_the_status_of_an_older_build(cursor, bridge, chat, status):
    bridge.ahead = 2 * MINUTE
    cursor.prompt("c", "go", now() - 3 * MINUTE)
    cursor.say("c", "Let me see.")
    cursor.amend("c", status=status, unfinishedRunAt=now() - 3 * MINUTE)
    assert state(bridge) == "working"


def test_plan_that_was_carried_out_is_not_waiting(cursor, bridge, chat):
    Turn(cursor, "c", "plan it").finish("Here is the plan.")
    run = Turn(cursor, "c", "do it")
    run.edit("a.py", "", "x")
    run.finish("Built.")
    cursor.amend("c", hasPendingPlan=True)
    assert state(bridge) == "done"


@pytest.mark.parametrize(
    ("expected", "lines"),
    [
        ("done", [said("assistant", "[REDACTED]"), {"type": "turn_ended", "status": "success"}]),
        ("stopped", [{"type": "turn_ended", "status": "error", "error": "User aborted request"}]),
        ("failed", [{"type": "turn_ended", "status": "error", "error": "[aborted] read ECONNRESET"}]),
        ("unknown", [said("assistant", "Half"), {"type": "turn_ended", "status": "timed_out"}]),
        ("unknown", [used("AskQuestion", {"questions": [{"prompt": "Which?"}]})]),
        ("working", [used("Shell", {"command": "make"})]),
    ],
)
def test_transcript_gives_only_the_verdict_that_it_records(user, bridge, expected, lines):
    transcript(user, "c", [said("user", "go"), *lines])
    bridge.ahead = 2 * MINUTE
    assert state(bridge) == expected


def test_working_through_a_ten_minute_command_outside_the_editor(user, bridge):
    transcript(user, "t", [said("user", "go"), used("Shell", {"command": "make"})])
    agent_session(user, "s", [typed("go"), called("Shell", {"command": "make"})])
    for minutes, expected in [(11, "working"), (16, "unknown")]:
        bridge.ahead = minutes * MINUTE
        assert (state(bridge, "t"), state(bridge, "s")) == (expected, expected)


def test_command_line_agent_waits_on_a_question_without_a_result(user, bridge):
    agent_session(user, "c", [typed("go"), called("AskQuestion", {"questions": [{"prompt": "Which?"}]})])
    bridge.ahead = HOUR
    assert [(agent.state, agent.activity) for agent in bridge.ask("agents")] == [("waiting", "Asked: Which?")]
