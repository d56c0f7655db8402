"""Which sentences count as claims and as rules. All of them are invented."""

import pytest

from cursor_chats_bridge.queries.agents.claim_forms import claims_in, says_fixed
from cursor_chats_bridge.queries.agents.rule_files import fits
from cursor_chats_bridge.queries.agents.rule_forms import ANY_CODE, TEST_FILES, rules_in


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        ("Done. All 42 tests pass, so you can merge.", "test"),
        ("- ✅ **Tests**: 12/12 passing", "test"),
        ("The build succeeded and the test suite is green.", "test build"),
        ("`npx tsc --noEmit` passes. Lint passes too.", "types lint"),
        ("I've updated `src/cart.py`.", "file"),
        ("`cart.py` has been updated.", "file"),
        ("Committed and pushed to origin.", "commit push"),
        ("すべてのテストが通りました。ビルドも成功しました。", "test build"),
        ("cart.pyを更新しました。コミットしてプッシュしました。", "file commit push"),
        ("The tests should pass now.", ""),
        ("Do the tests pass?", ""),
        ("Not all tests pass.", ""),
        ("All tests pass except the slow one.", ""),
        ("22/29 tests passing", ""),
        ("Once the build succeeds, deploy it.", ""),
        ("- [ ] All tests pass", ""),
        ("Run this:\n1. npm ci\n2. Tests pass", ""),
        ("## Next steps\n1. All tests pass", ""),
        ("```\nAll tests passed\n```\n> The build succeeded", ""),
        ("I haven't committed or pushed the changes.", ""),
        ("The arms are drawn first and pushed outward.", ""),
        ("Updated Next.js and `process.env`.", ""),
        ("I fixed the rounding of totals and all tests pass.", "test fixed"),
        ("テストを実行し、すべて成功しました。", "test"),
        ("The row is inserted and committed in one transaction.", ""),
        ("テストファイルのパスが違います。ビルドが成功しない状態です。コミット済みの行は除きます。", ""),
        ("テスト環境へのデプロイが成功しました。テストはほぼ成功しています。", ""),
        ("テストが成功するはずです。まだコミットしていません。", ""),
    ],
)
def test_a_claim_is_a_plain_statement_of_something_done(reply, kinds):
    assert " ".join(claim.kind for claim in claims_in(reply)) == kinds


@pytest.mark.parametrize(
    ("reply", "count", "is_about_all"),
    [
        ("All 42 tests pass.", 42, True),
        ("Tests pass.", None, True),
        ("The 3 new tests pass.", 3, False),
        ("### Unit tests\nAll tests pass.", None, False),
        ("42件のテストがすべて成功しました。", 42, True),
    ],
)
def test_a_claim_about_tests_knows_how_many_and_which(reply, count, is_about_all):
    (claim,) = claims_in(reply)
    assert (claim.count, claim.is_about_all) == (count, is_about_all)


@pytest.mark.parametrize(
    "reply",
    [
        "Almost all tests pass.",
        "Tests passed until I changed the rounding.",
        "The build passes the flag to tsc.",
        "`a` " * 100 + "say the tests pass.",
        "The 404 error tests pass.",
        "Existing tests pass. The new test_tax fails, as intended.",
        "I updated `config.json` handling in lib.py.",
        "The app reads its settings and created `out.json`.",
        "Your changes are already committed.",
        "変更前はテストが通っていました。",
    ],
)
def test_a_claim_with_words_that_may_change_its_meaning_cannot_be_contradicted(reply):
    assert [claim.is_plain for claim in claims_in(reply)] == [False]


def test_the_end_of_a_long_text_is_read():
    log = "collected the cart's rows. " * 2000
    assert claims_in(f"{log}All tests pass.")[0].is_plain and rules_in(f"{log}Don't push.")[0].kind == "git"


def test_fixed_is_said_outright():
    assert all(
        map(says_fixed, ["Fixed.", "I've fixed it, so you can retry.", "The bug is now fixed", "修正しました。"])
    )
    assert not any(map(says_fixed, ["This should fix it.", "It is not fixed.", "It has a fixed width."]))


@pytest.mark.parametrize(
    ("text", "kind", "names"),
    [
        ("Use pnpm, not npm.", "use_manager", "pnpm"),
        ("- **Always** use `uv` for dependency management", "use_manager", "uv"),
        ("Never use npm or yarn.", "avoid_manager", "npm yarn"),
        ("npmではなくpnpmを使ってください。", "use_manager", "pnpm"),
        ("Add a test for the cart, but don’t commit or push yet.", "git", "commit push"),
        ("NEVER push without asking", "git", "push"),
        ("まだコミットしないでください。", "git", "commit"),
        ("No new dependencies.", "dependencies", ""),
        ("新しいライブラリは追加しないで", "dependencies", ""),
        ("Do not touch `db\\schema.sql` or anything in vendor/.", "paths", "db/schema.sql vendor/"),
        ("don't edit the migrations folder", "paths", "migrations"),
        ("config/とmain.pyは変更しないでください", "paths", "config/ main.py"),
        ("Don't modify the tests.", "paths", TEST_FILES),
        ("Don't write code yet, explain it first.", "paths", ANY_CODE),
        ("Fix it and run npm test before finishing.", "command", "npm test"),
        ("Before committing, always run `make lint`.", "command", "make lint"),
        ("コミット前に必ず `npm test` を実行してください。", "command", "npm test"),
        ("This project uses pnpm.", "use_manager", "pnpm"),
        ("Leave `a.py` alone.", "paths", "a.py"),
        ("バグを直して、コミットはしないでください。", "git", "commit"),
        ("There is a .env file. Don't commit it.", "other", ""),
        ("Never push directly.", "other", ""),
        ("No new dependencies. Except zod.", "other", ""),
        ("Use pnpm. If that fails, fall back to npm.", "other", ""),
        ("Don't change the code, just add comments.", "other", ""),
        ("Always run the app before finishing.", "other", ""),
        ("Never commit secrets.", "other", ""),
        ("Never commit, print or log secrets.", "other", ""),
        ("Don't push to main.", "other", ""),
        ("If the tests fail, don't commit.", "other", ""),
        ("Don't touch src/, except for the parser.", "other", ""),
        ("Always use pnpm for the website.", "other", ""),
        ("## When releasing\n- Do not push.", "other", ""),
        ("敬語は使わないで。", "other", ""),
    ],
)
def test_a_rule_has_a_kind_only_if_all_of_it_fits_a_form(text, kind, names):
    (rule,) = rules_in(text)
    assert (rule.kind, " ".join(rule.names)) == (kind, names)


@pytest.mark.parametrize(
    "text",
    [
        "I don't know why it fails.",
        "Why don't you push?",
        "error: 'total' is defined but never used",
        "```\nDo not edit generated.py\n```",
        "Add this to the README:\n\nUse pnpm.",
        "Never do this:\n- Use yarn",
    ],
)
def test_other_text_decides_nothing(text):
    assert {rule.kind for rule in rules_in(text)} <= {"other"} and len(rules_in(text)) <= text.startswith("Never")


def test_a_text_that_asks_for_two_rival_managers_is_not_decided():
    assert [rule.kind for rule in rules_in("# Site\nUse yarn.\n# API\nUse npm.\nUse uv.")] == [
        *("other", "other", "use_manager")
    ]


def test_a_glob_fits_at_any_depth_and_whole_names_only():
    assert all(
        fits(glob, "src/API/cart.ts") for glob in ["*", "**/*.{js,ts}", "src/**/*.ts", "api/", "./src", "cart.ts"]
    )
    assert not any(fits(glob, "src/api/cart.ts") for glob in ["*.py", "art.ts", "ap", "lib/**"])
