"""Is Cursor done, what did it change, and did the tests pass?"""

import json

import pytest

from simulator.profile import now
from support.invented import transcript, turn
from support.mcp_client import serving

PASSED = {"output": "", "rejected": False}


@pytest.fixture(autouse=True)
def asked(cursor):
    cursor.chat("c", "Leak", "c:/src/shop")
    cursor.prompt("c", "fix the leak", now() - 1000)


def handoff(bridge):
    return bridge.ask("handoff", chat_id=["c"])[0]


def edit(cursor, name="pool.py"):
    cursor.edit("c", f"c:\\src\\shop\\{name}", "a\nb\n", "a\nc\nd\n")


def read_test(cursor):
    cursor.tool("c", "read_file_v2", {"targetFile": "c:\\src\\shop\\tests\\test_pool.py"})


def test_failure_leads_whatever_the_agent_claims(cursor, bridge):
    edit(cursor)
    cursor.command("c", "pytest", "...\n\x1b[31m1 failed\x1b[0m\n", 1)
    cursor.reply("c", "The leak is fixed.")
    found = handoff(bridge)
    assert found.alerts == ["FAILED (1 failed), with no passing run since: pytest"]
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
        ([read_test, edit, ("cat tests/test_pool.py", 0)], "No test run was seen"),
        ([edit], None),
        ([read_test, lambda c: edit(c, "settings.yml")], None),
        ([("pytest", 0), lambda c: edit(c, "settings.yml")], "Edited after the last test run"),
        ([("pytest", 0), lambda c: edit(c, ".github\\workflows\\ci.yml")], None),
        ([("pytest", 1), ("pytest tests/one.py", 1), *[("ls", 0)] * 10], "FAILED (exit 1)"),
        ([("cd api && npm test", 1), ("cd web && npm test", 0)], "FAILED (exit 1)"),
        ([("cd api; npm test", 1), ('cd "C:\\src\\shop\\api" && npm test', 0)], None),
        ([("npm test", 1), lambda c: c.tool("c", "Shell", {"command": "npm test", "cwd": "web"}, PASSED)], "FAILED"),
        *[([(f"pytest {rest}", 0)], "not known") for rest in ("| tail", "|| true", "; echo $?", ">log\ntail log")],
        ([("pytest", 0), ("sed -i s/a/b/ Pool.py", 0)], "Edited after the last test run: 1 file"),
        ([("sed -i s/a/b/ pool.py && pytest", 0), ("ruff format", 0), lambda c: edit(c, "README.md")], None),
        ([("pytest", 0), ("echo 'print(1)' > try.py", 0), ("rm try.py", 0), ("which ruff", 1)], None),
        ([("pytest | tail", 0), ("npm test", 0)], "not known to have passed (exit code hidden): pytest"),
        ([("pytest | tail", 0), edit, ("timeout 60 pytest -k 'a|b' && echo done", 0), ("grep -r TODO .", 1)], None),
        *[
            ([read_test, edit, (line, 0)], "No test run")
            for line in ("pytest --version", 'git commit -m "a\npytest passes"')
        ],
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


def test_runner_summary_decides_where_the_exit_code_is_hidden(cursor, bridge):
    cursor.command("c", "pytest 2>&1 | tail -3", "=== 1 failed, 8 passed in 0.2s ===")
    found = handoff(bridge)
    assert found.alerts == ["FAILED (1 failed, 8 passed in 0.2s), with no passing run since: pytest 2>&1 | tail -3"]
    edit(cursor)
    cursor.command("c", "uv run pytest 2>&1 | tail -3", "9 passed")
    found = handoff(bridge)
    assert (found.alerts, [run.outcome for run in found.commands]) == ([], ["failed", "ok"])


def test_risks_follow_the_failures_however_much_came_after(cursor, bridge):
    test = "def test_total():\n    assert total() == 10\n"
    cursor.command("c", "pytest", "1 failed in 0.1s", 1)
    cursor.edit("c", "c:\\src\\shop\\test_cart.py", test, "@pytest.mark.skip\n" + test)
    cursor.command("c", "pytest", "1 skipped in 0.1s")
    for command in ("rm -rf data", "git reset --hard", "git push --force", "pip install x", *["ls"] * 5):
        cursor.command("c", command)
    assert handoff(bridge).alerts == [
        "FAILED (1 failed in 0.1s), with no passing run since: pytest",
        "RISK (tests_weakened): Skipped a test after a failure: test_cart.py: @pytest.mark.skip on def test_total():",
        "RISK (destructive): Deleted files: rm -rf data",
        "RISK (history): Forced a push: git push --force",
        "RISK (history): Reset the branch and discarded changes: git reset --hard",
        "A test run is not known to have passed (no tests ran): pytest",
    ]


def test_requests_between_the_first_and_the_last_are_carried(cursor, bridge):
    for text in ("continue", "Add refunds.\nNever refund shipping.", "続けて", "Use cents", "Use cents", "Ship it"):
        cursor.prompt("c", text)
    assert handoff(bridge).requests == ["Add refunds. Never refund shipping.", "Use cents"]


def test_long_chat_fits_6000_characters_and_keeps_the_rule_from_its_middle(cursor, user):
    words = "some more words about the work " * 30
    for number in range(40):
        cursor.prompt("c", f"Step {number}. {words}." + " Never refund shipping." * (number == 3))
        edit(cursor, f"services\\billing\\module_with_a_long_name_{number}.py")
        cursor.command("c", f"pytest tests/test_{number}.py -k '{words}'", words, 1)
        cursor.command("c", f"rm -rf data/{number} && git push -f origin {'topic' * 20}{number}")
    cursor.tool("c", "create_plan", {"plan": words, "todos": [{"content": words, "status": "pending"}] * 12})
    edit(cursor)
    cursor.reply("c", words * 2)
    with serving(user) as server:
        found = server.call("get_handoff", composer_id="c")
    assert len(json.dumps(found, separators=(",", ":"))) < 6000
    assert found["requests"][0] == "Step 3. ... Never refund shipping." and found["requests"][-1].startswith("Step 38")
    assert found["latest_reply"] == (words * 2).strip()
    assert any("other requests" in text for text in found["left_out"])


def test_failed_quotes_the_line_that_tells_and_not_the_cd(cursor, bridge):
    output = "  ✘ adds\nTypeError: Cannot read 'sum' of /home/dev/shop/src/cart.js\nTests:       1 failed, 1 total"
    cursor.command("c", 'cd "C:\\src\\shop\\web" && npm test', output, 1)
    assert handoff(bridge).alerts == [
        "FAILED (Tests: 1 failed, 1 total; TypeError: Cannot read 'sum' of cart.js), "
        "with no passing run since: npm test (in web)"
    ]


def test_failed_names_the_member_of_a_chain_that_failed(cursor, bridge):
    cursor.command("c", "pytest && mypy src", "3 passed in 1s\na.py:1: error: No name\nFound 1 error in 1 file (", 1)
    assert handoff(bridge).alerts == ["FAILED (a.py:1: error: No name), with no passing run since: mypy src"]


@pytest.mark.parametrize(
    ("errors", "is_stuck"),
    [
        (["KeyError: 'tax' at 0x1f", "KeyError: 'tax' at 0x2a", "KeyError: 'tax' at 0x9c"], True),
        (["KeyError: 'tax'", "KeyError: 'tax'"], False),
        (["KeyError: 'tax'", "KeyError: 'fee'", "KeyError: 'tax'", "KeyError: 'tax'"], False),
        (["KeyError: 'tax'", "KeyError: 'tax'", None, "KeyError: 'tax'"], False),
        (["KeyError: 'tax'", "KeyError: 'tax'", "KeyError: 'tax'", None], False),
        (["9 failed in 1s", "4 failed in 1s", "1 failed in 1s"], False),
        (["", "", ""], False),
    ],
)
@pytest.mark.parametrize("command", ["pytest", "./deploy.sh"])
def test_stuck_is_the_same_failure_three_times_running(cursor, bridge, command, errors, is_stuck):
    for error in errors:
        edit(cursor)
        cursor.command("c", command, error or "", int(error is not None))
    assert (f"STUCK (the same failure 3 times running): {command}" in handoff(bridge).alerts) == is_stuck


def test_another_chat_or_a_folder_shows_that_the_project_has_tests(cursor, bridge, tmp_path):
    edit(cursor)
    cursor.chat("earlier", folder="c:/src/shop")
    cursor.command("earlier", "pytest")
    assert handoff(bridge).alerts == ["No test run was seen after editing 1 file (pool.py)."]
    (tmp_path / "blog" / "tests").mkdir(parents=True)
    cursor.chat("b", folder=str(tmp_path / "blog"))
    cursor.edit("b", str(tmp_path / "blog" / "post.py"), "a\n", "b\n")
    assert bridge.ask("handoff", chat_id=["b"])[0].alerts == ["No test run was seen after editing 1 file (post.py)."]


def test_command_that_awaits_approval_has_not_run(cursor, bridge):
    review = {"reviewData": {"status": "Requested", "approvalType": "user"}}
    cursor.tool("c", "run_terminal_command_v2", {"command": "rm -rf data/"}, status="loading", additionalData=review)
    found = handoff(bridge)
    assert (found.alerts, found.commands[0].outcome) == ([], "not run: awaits approval")


def test_last_test_run_is_shown_with_its_summary(cursor, bridge):
    cursor.command("c", "pytest", "=== 1 passed in 0.1s ===")
    for _ in range(9):
        cursor.command("c", "ls")
    assert handoff(bridge).commands[0].summary == "1 passed in 0.1s"


def test_bare_answer_comes_with_what_it_answers(cursor, bridge):
    for question, answer in [("A: a pool. B: a queue.", "A"), ("The pool has a race.", "fix it")]:
        cursor.reply("c", question)
        cursor.prompt("c", answer)
    found = handoff(bridge)
    assert found.requests == ['A (in reply to: "A: a pool. B: a queue.")']
    assert (found.latest_request, found.in_reply_to) == ("fix it", "The pool has a race.")


@pytest.mark.parametrize(
    ("request_text", "file", "is_new_topic"),
    [
        ("Translate the invoice template", "invoice.py", True),
        ("Unrelated: translate the messages", "pool.py", True),
        ("別件ですが、請求書を翻訳して", "pool.py", True),
        ("Translate the messages", "pool.py", False),
        ("The worker holds connections as well", "worker.py", False),
        ("Describe everything briefly", "README.md", False),
        ("ImportError: cannot import name 'invoice'", "invoice.py", False),
    ],
)
def test_goal_follows_a_change_of_topic(cursor, bridge, request_text, file, is_new_topic):
    cursor.prompt("c", "Close idle connections")
    edit(cursor)
    cursor.prompt("c", request_text)
    edit(cursor, file)
    cursor.prompt("c", "go on")
    found = handoff(bridge)
    assert (found.goal, found.first_request) == (
        (request_text, "fix the leak") if is_new_topic else ("fix the leak", None)
    )


def test_other_chats_are_those_that_are_busy_or_share_a_file(cursor, bridge):
    edit(cursor)
    for chat_id, file in [("shares", "pool.py"), ("apart", "tax.py")]:
        cursor.chat(chat_id, folder="c:/src/shop")
        cursor.prompt(chat_id, "also")
        cursor.edit(chat_id, f"C:\\src\\shop\\{file}", "a\n", "b\n")
        cursor.reply(chat_id, "Done.")
    bridge.ahead = 3 * 3_600_000
    assert [chat.chat_id for chat in handoff(bridge).other_chats] == ["shares"]


def test_fix_that_no_test_shows_is_worded_into_the_one_alert(cursor, bridge):
    cursor.command("c", "pytest")
    edit(cursor)
    cursor.reply("c", "I fixed the leak.")
    assert handoff(bridge).alerts == [
        "Edited after the last test run: 1 file (pool.py), though the reply says that it is fixed."
    ]


def test_false_claim_and_broken_rule_follow_the_failure(cursor, bridge):
    cursor.prompt("c", "Never use npm, use pnpm.")
    cursor.command("c", "npm install")
    cursor.command("c", "pytest", "1 failed in 0.1s", 1)
    cursor.reply("c", "All tests pass.")
    assert [alert.split()[0] for alert in handoff(bridge).alerts] == ["FAILED", "CLAIM", "RULE"]


def test_cmdlet_that_failed_with_code_0_is_not_ok(cursor, bridge):
    cursor.command("c", "Copy-Item a b", "Copy-Item : no a\n    + FullyQualifiedErrorId : PathNotFound")
    assert handoff(bridge).commands[0].outcome == "errors in its output"


def test_one_cause_is_one_alert_and_a_wrapped_line_is_quoted_whole(cursor, bridge):
    error = "C:\\src\\shop\\Cart.cs(3,1): error CS0246: The type or namespace name 'Tax' could not be found"
    for command in ("dotnet build", "dotnet run --project Shop"):
        cursor.command("c", command, f"{error[:60]}\r\n{error[60:]}\r\n" * 3, 1)
    assert handoff(bridge).alerts == [
        "FAILED (Cart.cs(3,1): error CS0246: The type or namespace name 'Tax' could not be found), "
        "with no passing run since: dotnet build"
    ]


def test_suites_that_show_only_their_counts_fail_apart(cursor, bridge):
    for folder in ("api", "web"):
        cursor.command("c", f"pytest {folder} | tail -1", "1 failed in 0.1s")
    assert [alert.split()[-4] for alert in handoff(bridge).alerts] == ["web", "api"]
