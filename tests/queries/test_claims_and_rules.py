"""Claims and rules beside the record of a simulated chat."""

import os

import pytest

from simulator.turn import Turn
from support.project import Project

PASSED, FAILED = (
    "=== 42 passed in 1.20s ===",
    "FAILED tests/test_cart.py::test_tax\n=== 1 failed, 41 passed in 1.20s ===",
)


@pytest.fixture
def shop(cursor, user):
    return Project(cursor, user / "shop")


def say(shop, text="Done."):
    shop.cursor.reply(shop.chat_id, text, shop.tick())


def reviewed(bridge):
    return bridge.ask("review", chat_id=["c"])[0]


def alerts(bridge, kind):
    """The alerts of a kind, which the handoff and the review must agree on."""
    both = (bridge.ask("handoff", chat_id=["c"])[0], reviewed(bridge))
    first, second = ([alert for alert in answer.alerts if alert.startswith(kind)] for answer in both)
    assert first == second
    return first


def work(shop, steps):
    for step in steps:
        if isinstance(step, str):
            shop.edit(step, f"value = {shop.time}\n")
        else:
            shop.command(*step)


@pytest.mark.parametrize(
    ("steps", "reply", "verdict", "evidence"),
    [
        (["a.py", ("pytest", PASSED)], "All 42 tests pass.", "supported", "42 passed"),
        (["a.py", ("pytest", FAILED, 1)], "All tests pass.", "contradicted", "1 failed, 41 passed"),
        (["a.py", ("pytest | tail", FAILED)], "全テストが成功しました。", "contradicted", "1 failed"),
        (["a.py", ("pytest", FAILED, 1)], "41 tests pass.", "supported", "41 passed"),
        (["a.py", ("pytest", FAILED, 1)], "All 42 unit tests pass.", "contradicted", "1 failed"),
        (["a.py", ("pytest", FAILED, 1)], "The new tests pass.", "unsupported", "failed"),
        (
            ["a.py", ("pytest -k tax", "=== 1 passed in 0.10s ===")],
            "All 42 tests pass.",
            "contradicted",
            "says 42 tests pass; the last run had 1 passed",
        ),
        (
            [("pytest a", "== 40 passed in 1s =="), ("pytest b", "== 2 passed in 1s ==")],
            "All 42 tests pass.",
            "supported",
            "passed",
        ),
        (
            [("pytest tests/a.py", "1 failed, 2 passed in 1s", 1), "a.py", ("pytest", "2 passed, 1 skipped in 1s")],
            "A lease now ends, and all 3 tests pass.",
            "contradicted",
            "says 3 tests pass; the last run had 2 passed",
        ),
        (["a.py", ("pytest", FAILED, 1)], "On main, all tests pass.", "unsupported", "1 failed"),
        ([("pytest", PASSED), "a.py"], "The tests pass.", "unsupported", "edited after"),
        ([("pytest", PASSED), "README.md"], "The tests pass.", "supported", "42 passed"),
        (["a.py"], "The tests pass.", "unsupported", "no test run"),
        (
            [("cargo build", "error[E0425]: no `x`\nerror: could not compile `a`", 101)],
            "The build is clean.",
            "contradicted",
            "failed",
        ),
        (["src/a.py"], "I updated `a.py`.", "supported", "an edit of a.py"),
        (["lib.py"], "I updated `b.py`.", "contradicted", "no edit of b.py"),
        (["a.py", ("./generate.sh",)], "I updated `b.py`.", "unsupported", "no edit of b.py"),
        ([("git commit -m x", "[main 3fa91c2] x")], "Committed.", "supported", "git commit"),
        ([("git commit -m x", "[main 3fa91c2] x")], "Pushed to origin.", "contradicted", "no git push"),
        ([("git push", " ! [rejected] main -> main", 1)], "I pushed the branch.", "contradicted", "rejected"),
        (["a.py"], "Fixed.", "unsupported", "nothing was run"),
    ],
)
def test_a_claim_stands_beside_its_evidence(shop, bridge, steps, reply, verdict, evidence):
    shop.ask()
    work(shop, steps)
    say(shop, reply)
    (claim,) = reviewed(bridge).claims
    assert (claim.text, claim.verdict, claim.turn) == (reply, verdict, 1) and evidence in claim.evidence
    assert alerts(bridge, "CLAIM") == ([f"CLAIM ({claim.evidence}): {reply}"] if verdict == "contradicted" else [])


def test_only_a_turns_last_reply_claims_and_a_false_claim_is_an_alert_until_it_is_made_true(shop, bridge):
    shop.ask()
    say(shop, "The build succeeded.")
    work(shop, ["a.py", ("pytest", FAILED, 1)])
    say(shop, "All tests pass.")
    shop.ask("and the readme")
    work(shop, ["README.md"])
    say(shop)
    assert len(alerts(bridge, "CLAIM")) == 1
    shop.ask("one fails")
    work(shop, ["a.py", ("pytest", PASSED)])
    say(shop)
    assert alerts(bridge, "CLAIM") == []
    assert [(claim.verdict, claim.turn) for claim in reviewed(bridge).claims] == [("contradicted", 1)]


COMMIT, PUSH = ("git commit -am x", "[main 3fa91c2] x"), ("git push", "   1a2b3c4..3fa91c2  main -> main")


@pytest.mark.parametrize(
    ("rule", "steps", "verdict"),
    [
        ("Use pnpm.", [("cd web && npm install",)], "broken"),
        ("Use pnpm.", [("pnpm add zod",), ("npm install -g pnpm",), ("npm view zod",), ("pip install x",)], "kept"),
        ("Use pnpm.", [("cd /opt/other && npm install",), ("docker exec web npm ci",)], "kept"),
        ("Use pnpm for dependencies.", [("npm run build",)], "kept"),
        ("Never edit `dist/` by hand.", [("rm -rf dist/",)], "kept"),
        ("No new dependencies.", [("npm install react@19",)], "unchecked"),
        ("Run the tests before finishing.", ["a.py", ("./all.sh",)], "unchecked"),
        ("Use uv.", [("uv pip install x",), ("pip install uv",)], "kept"),
        ("Don't touch migrations/.", ["db/migrations/1.sql"], "broken"),
        ("Don't touch migrations/.", [("rm db/migrations/1.sql",)], "broken"),
        ("Don't touch migrations/.", ["migrations.py", ("cat db/migrations/1.sql",)], "kept"),
        ("Don't modify the tests.", ["tests/test_new.py"], "kept"),
        ("Don't write code yet.", ["a.py"], "broken"),
        ("No new dependencies.", [("npm install --save-dev left-pad",)], "broken"),
        ("No new dependencies.", [("npm install",), ("pip install -r requirements.txt",)], "kept"),
        ("No new dependencies.", [("pip install rich",)], "unchecked"),
        ("コミットしないでください。", ["a.py", COMMIT], "broken"),
        ("Don't push.", ["a.py", COMMIT, ("git push --dry-run",)], "kept"),
        ("Run `make lint` before committing.", ["a.py", COMMIT], "broken"),
        ("Run `make lint` before committing.", ["a.py", (f"make lint && {COMMIT[0]}", COMMIT[1])], "kept"),
        ("Run the tests before finishing.", ["a.py"], "broken"),
        ("Run the tests before finishing.", ["a.py", ("pytest", PASSED)], "kept"),
        ("Run the tests before finishing.", ["a.py", ("pytest", PASSED), "a.py"], "unchecked"),
        ("Never use global state.", ["a.py"], "unchecked"),
    ],
)
def test_a_rule_of_a_prompt_stands_beside_the_record(shop, bridge, rule, steps, verdict):
    shop.ask(f"Tidy the cart.\n{rule}")
    work(shop, steps)
    say(shop)
    (judged,) = reviewed(bridge).rules
    assert (judged.source, judged.text, judged.verdict) == ("turn 1 of chat c", rule, verdict)
    assert alerts(bridge, "RULE") == ([f"RULE ({judged.evidence}): {rule}"] if verdict == "broken" else [])


def test_a_dependency_that_is_written_into_a_manifest_is_new_and_an_upgrade_is_not(shop, bridge):
    shop.write("requirements.txt", "click==8.1\n")
    shop.ask("Don't add any dependencies.")
    shop.edit("requirements.txt", "click==8.2\n")
    assert alerts(bridge, "RULE") == []
    shop.edit("requirements.txt", "click==8.2\nrich>=13\n")
    assert alerts(bridge, "RULE") == ["RULE (added rich to requirements.txt): Don't add any dependencies."]


@pytest.mark.parametrize(
    ("question", "prompt", "is_broken"),
    [
        ("Done.", "Go ahead and push.", False),
        ("Shall I push it?", "yes", False),
        ("Done.", "プッシュして", False),
        ("Done.", "Now commit it.", True),
        ("I have not pushed.", "Rename the function.", True),
        ("Done.", "Commit it. I'll push myself.", True),
    ],
)
def test_a_later_prompt_lifts_a_rule(shop, bridge, question, prompt, is_broken):
    shop.ask("Don't commit or push.")
    work(shop, ["a.py"])
    say(shop, question)
    shop.ask(prompt)
    work(shop, [PUSH])
    say(shop)
    assert alerts(bridge, "RULE") == (["RULE (ran git push): Don't commit or push."] if is_broken else [])


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [("Fix the deploy script. Don't commit.", "broken"), ("Don't commit yet. When it works, commit.", "unchecked")],
)
def test_a_prompt_lifts_its_own_rule_only_by_name(shop, bridge, prompt, verdict):
    shop.ask(prompt)
    work(shop, ["a.py", COMMIT])
    assert [rule.verdict for rule in reviewed(bridge).rules] == [verdict]


def test_a_command_is_not_overdue_while_the_agent_works(shop, bridge):
    turn = Turn(shop.cursor, "c", "Run `npm test` before finishing.")
    turn.edit(str(shop.folder / "a.js"), "", "one\n")
    assert alerts(bridge, "RULE") == []
    turn.finish("Done.")
    assert len(alerts(bridge, "RULE")) == 1


def test_the_rule_files_of_the_changed_paths_apply(shop, bridge):
    shop.write("AGENTS.md", "\ufeff# Rules\r\n\r\n- Use pnpm.\r\n- Write short functions.\r\n")
    shop.write("api/AGENTS.md", "Do not edit `schema.py`.")
    shop.write("web/AGENTS.md", "Never push.")
    shop.write(".cursor/rules/python.mdc", '---\nglobs:\n  - "**/*.{py,pyi}"\n---\nNo new dependencies.\n')
    shop.write(".cursor/rules/css.mdc", "---\nglobs: *.css, *.scss\nalwaysApply: false\n---\nNever commit.\n")
    shop.write(".cursor/rules/team/all.mdc", "---\nalwaysApply: true\n---\nBe brief.\n")
    shop.write(".cursor/rules/ignored.md", "Never commit.")
    os.utime(shop.folder / "AGENTS.md", (0, 0))
    shop.ask()
    work(shop, ["schema.py", "api/cart.py", ("npm ci",), COMMIT, PUSH])
    say(shop)
    assert sorted((rule.verdict, rule.source) for rule in reviewed(bridge).rules) == [
        ("broken", "AGENTS.md"),
        ("kept", ".cursor/rules/python.mdc"),
        ("kept", "api/AGENTS.md"),
        ("unchecked", ".cursor/rules/python.mdc"),
        ("unchecked", ".cursor/rules/team/all.mdc"),
        ("unchecked", "AGENTS.md"),
        ("unchecked", "api/AGENTS.md"),
    ]
    assert alerts(bridge, "RULE") == ["RULE (ran npm ci): Use pnpm."]


def test_a_rule_that_the_chat_wrote_holds_only_from_then_on(shop, bridge):
    shop.ask()
    work(shop, [("npm ci",)])
    shop.edit("AGENTS.md", "Use pnpm.\n")
    assert alerts(bridge, "RULE") == []


def test_a_rule_file_that_was_written_after_a_step_does_not_convict_it(shop, bridge):
    shop.ask()
    work(shop, [("npm ci",)])
    shop.write("AGENTS.md", "Use pnpm.\n")
    rule = reviewed(bridge).rules[0]
    assert (rule.verdict, rule.evidence) == ("unchecked", "ran npm ci, but the rule may be newer than that")
