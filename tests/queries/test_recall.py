"""From an error or a prompt to the chat that dealt with it."""

import json

import pytest

from cursor_chats_bridge.home.claude_sessions import Session
from cursor_chats_bridge.queries.notes import reminders
from support.mcp_client import serving

ERROR = "ModuleNotFoundError: No module named 'stripe'"
PASSED = "3 passed in 0.10s"
RELATED = "The Stripe webhook is processed twice again, so customers get duplicate charges"


def failure(error=ERROR, folder="/home/zoe/shop", line=3):
    return f'Traceback:\n  File "{folder}/pay.py", line {line}\nE   {error}\n1 failed in 0.{line}s\n'


@pytest.fixture
def shop(user, cursor, bridge):
    folder = user.resolve() / "shop"
    folder.mkdir()
    bridge.folder = str(folder)
    for chat_id, title in (("fixed", "Add payments"), ("stuck", "Try payments"), ("other", "Coupons")):
        cursor.chat(chat_id, title, str(folder))
        cursor.prompt(chat_id, "go")
    cursor.command("fixed", "pytest", failure(), 1)
    cursor.reply("fixed", "The package was never declared, so I will add it.")
    cursor.edit("fixed", str(folder / "requirements.txt"), "flask\n", "flask\nstripe\n")
    cursor.command("fixed", "ls", "pay.py")
    cursor.command("fixed", "pip install -r requirements.txt")
    cursor.command("fixed", "pytest -q", PASSED)
    cursor.reply("fixed", "All done. Here is a long summary of everything else that I did today, and of what is next.")
    for _ in range(2):
        cursor.edit("stuck", str(folder / "pay.py"), "1", "2")
        cursor.command("stuck", "pytest", failure(), 1)
    cursor.command("other", "pytest", failure("ModuleNotFoundError: No module named 'stripe_mock'"), 1)
    cursor.reply("other", "No module named stripe is needed for a traceback.")
    cursor.chat("hooks", "Duplicate charges", str(folder))
    cursor.prompt("hooks", "Hello. Why is each Stripe webhook processed twice? It began on Monday.")
    return folder


def find(bridge, text):
    return bridge.ask("find", input_text=text)


def test_output_finds_the_chats_that_met_its_error_and_the_one_that_got_past_it_first(bridge, shop):
    noise = "collecting tests/test_cart.py\n" * 5000
    fixed, stuck = find(bridge, noise + failure(folder="C:\\src\\shop", line=88).replace("\n", "\r\n") + noise)
    assert (fixed.chat_id, fixed.outcome, stuck.chat_id, stuck.outcome) == ("fixed", "fixed", "stuck", "unresolved")
    assert fixed.fix.splitlines() == [
        "Got past it: pytest -q then succeeded.",
        "Edited requirements.txt: +stripe",
        "Ran pip install -r requirements.txt",
        "The agent said: The package was never declared, so I will add it.",
    ]
    assert stuck.fix == "This chat never got past the error." and stuck.hit_count == 2


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        (
            "src/a.ts(3,4): error TS2304: Cannot find name 'cart'.",
            "\x1b[96mlib/b.ts\x1b[0m:9:1 - \x1b[91merror\x1b[0m TS2304: Cannot find name 'cart'.",
        ),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "[web] Error: connect ECONNREFUSED 10.0.0.7:6543"),
        ("OSError: bad handle <Pool at 0x7f3a12>", "OSError: bad handle <Pool at 0x99b0ff>"),
        ("KeyError: 'shipping_address'", "FAILED tests/test_a.py::test_b - KeyError: 'shipping_ad..."),
        ("エラー: 在庫ファイルを開けません", "エラー: 在庫ファイルを開けません"),
    ],
)
def test_an_error_is_known_whatever_its_numbers_and_paths_and_wherever_it_stands(cursor, bridge, stored, asked):
    cursor.chat("c")
    cursor.command("c", "make", "compiling\n" * 20_000 + stored + "\nlinking" * 20_000, 1)
    assert find(bridge, asked).of("outcome") == ["unresolved"]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("that works, thanks", "fixed"), ("it is still not working", "unconfirmed"), ("Thanks. Next.", "unconfirmed")],
)
def test_a_pasted_error_is_fixed_only_on_evidence(cursor, bridge, answer, outcome):
    cursor.chat("c", folder="c:/src/shop")
    cursor.prompt("c", f"I get this:\n{ERROR}")
    cursor.edit("c", "c:/src/shop/pay.py", "import stripe\n", "import json\n")
    cursor.prompt("c", answer)
    (chat,) = find(bridge, failure())
    assert chat.outcome == outcome and "Edited pay.py" in chat.fix


@pytest.mark.parametrize(
    ("error", "outcome"), [(ERROR, "unconfirmed"), ("a.ts(3,4): error TS2304: Cannot find name 'cart'.", "fixed")]
)
def test_a_build_that_passes_settles_a_pasted_compiler_error_and_no_crash(cursor, bridge, error, outcome):
    cursor.chat("c", folder="c:/src/shop")
    cursor.prompt("c", error)
    cursor.edit("c", "c:/src/shop/a.ts", "1", "2")
    cursor.command("c", "npx tsc")
    assert find(bridge, error).of("outcome") == [outcome]


def test_advice_on_a_pasted_error_is_given_and_the_user_can_confirm_it(cursor, bridge):
    cursor.chat("c")
    cursor.prompt("c", ERROR)
    cursor.reply("c", "Activate the environment.")
    (chat,) = find(bridge, failure())
    assert chat.outcome == "unconfirmed" and "Activate the environment." in chat.fix
    cursor.prompt("c", "That worked.")
    assert find(bridge, failure()).of("outcome") == ["fixed"]


@pytest.mark.parametrize("rerun", ["dotnet run --no-build", "dotnet run | head -5"])
def test_a_rerun_that_skips_the_work_or_hides_its_exit_code_is_no_fix(cursor, bridge, rerun):
    cursor.chat("c")
    cursor.command("c", "dotnet run", ERROR, 1)
    cursor.command("c", rerun, "starting")
    assert find(bridge, ERROR).of("outcome") == ["unconfirmed"]


def test_output_with_no_error_says_so(bridge, shop):
    passing = find(bridge, f"tests/test_stripe.py::test_webhook PASSED\n{PASSED}")
    assert not passing and list(passing.warnings) == ["NoError"]
    log = find(bridge, "INFO Stripe webhook processed\n" * 4000)
    assert not log and "no error" in log.warnings["NoError"]
    assert find(bridge, "Stripe webhook\nprocessed twice")[0].chat_id == "hooks"


def test_another_commands_success_is_no_fix(cursor, bridge):
    cursor.chat("c")
    cursor.command("c", "pytest", failure(), 1)
    cursor.command("c", "ruff check", "All checks passed!")
    assert find(bridge, failure()).of("outcome") == ["unconfirmed"]


def test_a_rerun_that_fails_in_another_way_leaves_the_fix_unconfirmed(cursor, bridge):
    cursor.chat("c", folder="c:/src/shop")
    cursor.command("c", "pytest", failure(), 1)
    cursor.prompt("c", "fix it")
    cursor.command("c", "pip install stripe")
    cursor.command("c", "pytest", failure("KeyError: 'sku'"), 1)
    (chat,) = find(bridge, failure())
    assert chat.outcome == "unconfirmed" and "Ran pip install stripe" in chat.fix


def test_an_unknown_error_finds_nothing_and_says_why(bridge, shop):
    for text, reason in ((failure("KeyError: 'sku'"), "KeyError"), ("Build FAILED.\n", "only that something failed")):
        answer = find(bridge, text)
        assert not answer and reason in answer.warnings["ErrorNotFound"]
    assert find(bridge, "stripe webhook")[0].chat_id == "hooks"


def remind(bridge, session, prompt):
    return bridge.run(lambda context: reminders.for_prompt(context, session, prompt))


def test_a_related_prompt_gets_one_note_a_session(bridge, shop):
    session = Session()
    note = remind(bridge, session, RELATED)
    assert '"Duplicate charges" ("hooks") of 20' in note and '"Why is each Stripe webhook processed twice?"' in note
    assert remind(bridge, session, RELATED) == ""
    assert '("hooks")' in remind(bridge, Session(), "duplicate webhook charges since Monday")
    assert '("fixed")' in remind(bridge, session, f"why this?\n{failure()}")
    assert remind(bridge, session, failure()) == ""


def test_other_prompts_and_other_projects_get_none(user, bridge, shop):
    for prompt in ("fix it", "run the tests and fix the errors", "Put a Stripe logo in the footer", ""):
        assert remind(bridge, Session(), prompt) == ""
    bridge.folder = str(user / "blog")
    assert remind(bridge, Session(), RELATED) == remind(bridge, Session(), failure()) == ""


@pytest.mark.parametrize(
    "finding",
    [
        "a.cs(3,4): error CA1822: Member 'Total' does not access instance data",
        "Error: ENOENT: no such file or directory, open 'package.json'",
        "Loops should be simplified with LINQ expressions S3267",
        "We get this:\n```\nExtract this nested ternary operation into an independent statement\n```",
    ],
)
def test_a_chat_that_only_met_the_same_linter_rule_or_wrong_folder_is_not_named(cursor, bridge, shop, finding):
    cursor.prompt("other", finding)
    assert remind(bridge, Session(), finding) == ""


def test_an_error_that_went_away_on_a_retry_is_no_reminder(cursor, bridge, shop):
    cursor.command("other", "node sync.js", "TypeError: fetch failed", 1)
    cursor.command("other", "node sync.js", "synced")
    assert bridge.run(lambda context: reminders.for_failure(context, Session(), "TypeError: fetch failed")) == ""


def test_claude_searches_by_a_traceback_and_is_told_only_of_an_error_that_a_chat_got_past(bridge, shop):
    def failed(text):
        arguments = {"event": "PostToolUseFailure", "session": "s", "text": f"Exit code 1\n{text}"}
        return server.request("call_tool", "live_note", arguments)["content"][0]["text"]

    bridge.sync()
    with serving(shop, client="claude-code") as server:
        reply = server.call("search_chats", query="collecting\n" * 10_000 + failure())
        assert "requirements.txt" in reply["chats"][0]["fix"]
        assert failed(failure("ModuleNotFoundError: No module named 'stripe_mock'")) == ""
        assert "got past this error" in json.loads(failed(failure()))["hookSpecificOutput"]["additionalContext"]
        assert failed(failure()) == ""


def test_the_compact_journal_describes_each_chat_once(cursor, shop):
    for number in range(40):
        cursor.prompt("hooks", f"step {number}")
    with serving(shop) as server:
        full, compact = (server.call("get_journal", kind="prompt", compact=choice) for choice in (False, True))
    assert [entry["text"] for entry in compact["entries"]] == [entry["text"] for entry in full["entries"]]
    assert compact["chats"][compact["entries"][-1]["chat"]]["composer_name"] == "Duplicate charges"
    assert len(json.dumps(compact)) < len(json.dumps(full)) / 2


def test_an_error_is_found_in_output_that_a_windows_terminal_wrapped(cursor, bridge):
    error = "error CS0246: The type or namespace name 'Invoice' could not be found (are you missing a using directive?)"
    lines = [f"C:\\src\\shop\\Billing\\{name}.cs(12,3): {error}" for name in ("Cart", "Refunds", "TaxTable")]
    cursor.chat("c")
    cursor.command("c", "dotnet build", "\n".join(line[at : at + 80] for line in lines for at in (0, 80)), 1)
    assert bridge.ask("find", input_text=f"Pay.cs(3,1): {error}").of("chat_id") == ["c"]
