"""Is Cursor done, what did it change, and did the tests pass?"""

import threading

import pytest

from cursor_chats_bridge.queries import follow, journal
from cursor_chats_bridge.queries.results import Progress
from cursor_chats_bridge.text.when import HOUR, MINUTE
from invented import transcript, turn
from simulator.profile import now

PASSED = {"output": "", "rejected": False}


@pytest.fixture(autouse=True)
def asked(cursor):
    cursor.chat("c", "Leak", "c:/src/shop")
    cursor.prompt("c", "fix the leak", now() - 1000)


def handoff(bridge):
    return bridge.ask("handoff", chat_id=["c"])[0]


def edit(cursor, name="pool.py"):
    cursor.edit("c", f"c:\\src\\shop\\{name}", "a\nb\n", "a\nc\nd\n")


def test_failure_leads_whatever_the_agent_claims(cursor, bridge):
    edit(cursor)
    cursor.command("c", "pytest", "...\n\x1b[31m1 failed\x1b[0m\n", 1)
    cursor.reply("c", "The leak is fixed.")
    found = handoff(bridge)
    assert found.alerts == ["FAILED (exit 1), with no passing run since: pytest"]
    assert (found.state, found.goal, found.latest_reply) == ("done", "fix the leak", "The leak is fixed.")
    assert [(f.path, f.lines_added, f.lines_removed) for f in found.files] == [("pool.py", 2, 1)]
    assert found.commands[0].output_end == "...\n1 failed"


@pytest.mark.parametrize(
    ("steps", "alert"),
    [
        ([edit, ("pytest", 1), edit, ("cd c:/src/shop && python -m pytest -q", 0)], None),
        ([("pytest", 1), ("pytest tests/one.py", 0)], "FAILED (exit 1)"),
        ([("pytest", 1), ("ls", 0)], "FAILED (exit 1)"),
        ([("npm run test", 0), edit], "Edited after the last test run: 1 file (pool.py)"),
        ([edit, ("cat tests/test_pool.py", 0)], "No test run was seen"),
        ([("cd api && npm test", 1), ("cd web && npm test", 0)], "FAILED (exit 1)"),
        ([("cd api; npm test", 1), ('cd "C:\\src\\shop\\api" && npm test', 0)], None),
        ([("npm test", 1), lambda c: c.tool("c", "Shell", {"command": "npm test", "cwd": "web"}, PASSED)], "FAILED"),
        *[([(f"pytest {rest}", 0)], "not known") for rest in ("| tail", "|| true", "; echo $?", ">log\ntail log")],
        ([("pytest | tail", 0), ("npm test", 0)], "not known to have passed (exit code hidden): pytest"),
        ([("pytest | tail", 0), edit, ("timeout 60 pytest -k 'a|b' && echo done", 0), ("grep -r TODO .", 1)], None),
        *[([edit, (line, 0)], "No test run") for line in ("pytest --version", 'git commit -m "a\npytest passes"')],
    ],
)
def test_alerts(cursor, bridge, steps, alert):
    for step in steps:
        step(cursor) if callable(step) else cursor.command("c", step[0], "", step[1])
    assert [alert in text for text in handoff(bridge).alerts] == ([True] if alert else [])


def test_run_with_no_recorded_result_is_not_a_success(user, bridge):
    call = {"type": "tool_use", "name": "Shell", "input": {"command": "pytest"}}
    transcript(user, "s", [*turn("test it"), {"role": "assistant", "message": {"content": [call]}}])
    (found,) = bridge.ask("handoff", chat_id=["s"])
    assert found.commands[0].outcome == "result not recorded" and "not known to have passed" in found.alerts[0]


REVIEW = {"status": "loading", "additionalData": {"reviewData": {"status": "Requested"}}}
STATES = [
    ("working", lambda c: None),
    ("working", lambda c: c.amend("c", status="completed")),
    ("working", lambda c: (c.amend("c", status="none"), c.tool("c", "Shell", {}, status="loading"))),
    ("waiting", lambda c: c.tool("c", "run_terminal_cmd", {"command": "rm -r x"}, **REVIEW)),
    ("waiting", lambda c: c.tool("c", "ask_question", {"questions": [{"prompt": "Which?"}]}, status="loading")),
    ("waiting", lambda c: c.amend("c", hasBlockingPendingActions=True)),
    ("done", lambda c: c.say("c", "Done.", turnDurationMs=5)),
    ("done", lambda c: (c.say("c", "Done."), c.amend("c", status="completed"))),
    ("stopped", lambda c: (c.say("c", "I was about"), c.amend("c", status="aborted"))),
    ("failed", lambda c: c.say("c", "", errorDetails={"message": "rate limit"})),
]


@pytest.mark.parametrize(("state", "happen"), STATES)
def test_state_weighs_the_messages_against_the_status(cursor, bridge, state, happen):
    happen(cursor)
    found = handoff(bridge)
    assert found.state == state and found.evidence


@pytest.mark.parametrize("status", ["aborted", "completed"])
def test_status_left_over_from_the_turn_before_does_not_end_this_one(cursor, bridge, status):
    cursor.reply("c", "First answer.")
    cursor.amend("c", status=status)
    bridge.sync()
    cursor.bubble("c", {"type": 1, "text": "again"})
    reply = cursor.say("c", "Let me", startedAtMs=now())
    cursor.amend("c", conversationCheckpointLastUpdatedAt=now() + 10)
    assert handoff(bridge).state == "working"
    cursor.rewrite("c", reply, turnDurationMs=5)
    assert handoff(bridge).state == "done"


def test_turn_that_never_ended_becomes_unknown(bridge):
    bridge.sync()
    bridge.ahead = HOUR
    assert handoff(bridge).state == "unknown"


def test_plan_open_todos_other_chats_and_no_stale_reply(cursor, bridge):
    todos = [{"id": "1", "content": "Find", "status": "completed"}, {"id": "2", "content": "Fix", "status": "pending"}]
    cursor.tool("c", "create_plan", {"plan": "# Steps"})
    cursor.tool("c", "todo_write", {}, {"finalTodos": todos})
    cursor.reply("c", "Planned.")
    cursor.prompt("c", "go on")
    for chat_id, folder in [("near", "c:/src/shop"), ("far", "c:/src/blog")]:
        cursor.chat(chat_id, folder=folder)
        cursor.prompt(chat_id, "also")
    found = handoff(bridge)
    assert (found.plan, found.open_todos, found.latest_request, found.latest_reply) == (
        "# Steps",
        ["Fix"],
        "go on",
        None,
    )
    assert [chat.chat_id for chat in found.other_chats] == ["near"]


def waited(bridge, **arguments):
    found = bridge.ask("wait", **arguments)
    return found[-1].state, sum(isinstance(item, Progress) for item in found) - 1, list(found.warnings)


def test_wait_ends_with_the_turn(cursor, bridge):
    finish = threading.Timer(1, cursor.reply, ("c", "Done."))
    finish.start()
    assert waited(bridge)[0] == "done"
    finish.join()
    assert waited(bridge) == ("done", 0, [])


def test_wait_says_still_working_at_the_timeout(bridge):
    state, _, warnings = waited(bridge, timeout="0.6s")
    assert (state, warnings) == ("working", ["StillWorking"])


def test_following_shows_each_message_once_and_whole(cursor, bridge, monkeypatch):
    monkeypatch.setattr(follow, "LOOK_SECONDS", 0)

    def watch(context):
        stream = journal.entries(context, wait=True)

        def news():
            return [message.text for message in iter(stream.__next__, None)]

        assert news() == ["fix the leak"]
        reply = cursor.say("c", "Half")
        assert news() == []
        cursor.rewrite("c", reply, text="Half and whole", turnDurationMs=5)
        cursor.chat("d")
        cursor.prompt("d", "elsewhere", now() + MINUTE)
        assert (news(), news()) == (["Half and whole", "elsewhere"], [])

    bridge.run(watch)
