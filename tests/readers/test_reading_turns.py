"""What the editor's reader says of a turn at each of its moments, and of the chat around it."""

import pytest

from simulator import Turn
from support.invented import JUNE_1
from support.reading import Reading


@pytest.fixture
def read(cursor, bridge):
    cursor.chat("c", at=JUNE_1 - 1000)
    return lambda **options: Reading(bridge, cursor.path, "c", **options)


@pytest.mark.parametrize("marks", [["unfinishedRunAt"], ["chatGenerationUUID"]])
@pytest.mark.parametrize("list_lags", [False, True])
@pytest.mark.parametrize(("end", "signal"), [(Turn.finish, "done"), (Turn.stop, "stopped")])
def test_aborted_means_working_while_the_document_is_marked(cursor, read, marks, list_lags, end, signal):
    turn = Turn(cursor, "c", "go", JUNE_1, marks=marks, list_lags=list_lags)
    turn.heartbeat(JUNE_1 + 45_000)
    copy = read().copy
    assert (copy.signal, copy.run_started, copy.heartbeat) == ("working", JUNE_1, JUNE_1 + 45_000)
    end(turn, at=JUNE_1 + 50_000)
    copy = read().copy
    assert (copy.signal, copy.run_started) == (signal, None)


def test_list_entry_does_not_override_the_document(cursor, read):
    turn = Turn(cursor, "c", "go", JUNE_1, list_lags=True)
    cursor.list_entry("c", status="completed", hasBlockingPendingActions=True, contextUsagePercent=5)
    cursor.amend("c", contextUsagePercent=40)
    copy = read().copy
    assert (copy.signal, copy.needs_user, copy.context_percent) == ("working", False, 40)
    turn.ask("Which?")
    assert read().copy.needs_user


def test_flags_that_ask_for_the_user_leave_the_signal_alone(cursor, read):
    cursor.amend("c", status="completed")
    cursor.list_entry("c", hasPendingPlan=True, hasBlockingPendingActions=True)
    copy = read().copy
    assert (copy.signal, copy.plan_is_pending, copy.needs_user) == ("done", True, True)


def test_command_from_approval_to_its_end(cursor, read):
    turn, seen = Turn(cursor, "c", "go"), []
    steps = [lambda: turn.request_approval("make"), turn.approve, lambda: turn.end_command("no", 2)]
    steps += [lambda: turn.request_approval("rm"), turn.reject, lambda: turn.start_command("serve"), turn.stop]
    for step in steps:
        step()
        last = read().messages[-1]
        seen.append((last.text, last.tool.status, last.tool.exit_code))
    assert seen == [
        ("Asked to run make", "waiting", None),
        ("Ran make", "running", None),
        ("(exit 2) Ran make", "completed", 2),
        ("Asked to run rm", "waiting", None),
        ("(rejected) Ran rm", "rejected", None),
        ("Ran serve", "running", None),
        ("(cancelled) Ran serve", "cancelled", None),
    ]


@pytest.mark.parametrize("approval", ["allowlist", "full_auto"])
def test_automatic_approval_waits_for_nobody(cursor, read, approval):
    review = {"reviewData": {"status": "Requested", "approvalType": approval}}
    cursor.tool("c", "run_terminal_command_v2", {"command": "ls"}, status="loading", additionalData=review)
    assert read().calls[0].status == "running"


@pytest.mark.parametrize("answer", ["SQLite", "neither, thanks"])
def test_question_waits_until_it_is_answered(cursor, read, answer):
    turn = Turn(cursor, "c", "go")
    turn.ask("Which database?", ["Postgres", "SQLite"])
    assert read().calls[0].status == "waiting"
    turn.settle_question()
    assert read().calls[0].status == "waiting"
    turn.answer(answer)
    (call,) = read().calls
    assert (call.status, call.output) == ("completed", f"Which database? Answer: {answer}")


def test_subagent_runs_in_a_chat_of_its_own(cursor, bridge, read):
    child = Turn(cursor, "c", "go").spawn("k", "explore")
    copy = Reading(bridge, cursor.path, "k").copy
    assert (copy.signal, copy.about.parent_id, read().copy.children) == ("working", "c", ["k"])
    assert read().calls[0].status == "running"
    child.finish("found")
    assert read().calls[0].status == "completed"


def test_chat_has_its_model_mode_latest_branch_and_context(cursor, read):
    branches = [{"branchName": name, "lastInteractionAt": JUNE_1 + at} for name, at in (("fix", 9), ("main", 1))]
    cursor.amend("c", trackedGitRepos=[{"branches": branches}], contextTokensUsed=50, contextTokenLimit=200)
    cursor.describe("c", mode="plan", model="default")
    copy = read().copy
    assert (copy.model, copy.mode, copy.branch, copy.context_percent) == ("auto", "plan", "fix", 25)


def test_messages_have_the_model_of_their_turn_and_tokens_where_counted(cursor, read):
    Turn(cursor, "c", "one").finish("uno")
    Turn(cursor, "c", "two", model="gpt-5")
    before = read()
    assert [message.model for message in before.messages] == ["auto", "auto", "gpt-5"]
    cursor.say("c", "dos", tokenCount={"inputTokens": 0, "outputTokens": 0})
    cursor.reply("c", "tres", tokenCount={"inputTokens": 900, "outputTokens": 40})
    later = [(m.text, m.model, m.input_tokens, m.output_tokens) for m in read(known=before.digests).messages]
    assert later == [("dos", "gpt-5", None, None), ("tres", "gpt-5", 900, 40)]
