"""Summaries and totals of a period, and finding chats by title or branch."""

import pytest

from cursor_chats_bridge.errors import BridgeError
from support.invented import JUNE_1
from support.mcp_client import serving

MINUTE, DAY = 60_000, 86_400_000


def at(minutes, day=0):
    return JUNE_1 + day * DAY + minutes * MINUTE


def model(name):
    return {"modelInfo": {"modelName": name}}


@pytest.fixture
def week(cursor):
    cursor.chat("refunds", "Partial refunds", "c:/src/shop", at=at(0))
    cursor.describe("refunds", branch="fix/Refunds", model="opus")
    cursor.prompt("refunds", "add refunds", at(0), **model("gpt-5"))
    cursor.edit("refunds", "pay.py", "a\n", "b\nc\n", at(1))
    cursor.command("refunds", "pytest -x", "1 failed in 0.10s", 1, at(2))
    cursor.command("refunds", "pytest -q", "3 passed in 0.10s", 0, at(3))
    cursor.command("refunds", "npm test | tail -5", "Tests:       1 failed, 1 total", 0, at(4))
    cursor.reply("refunds", "done", at(5), tokenCount={"inputTokens": 100, "outputTokens": 7})
    cursor.prompt("refunds", "Continue.", at(60), **model("opus"))
    cursor.command("refunds", "git commit -am 'Add refunds'", "[fix/Refunds 3fa91c2] Add refunds\n", 0, at(62))
    cursor.command("refunds", "git commit -am again", "nothing to commit", 1, at(63))
    cursor.chat("cart", "Partial carts", "c:/src/shop", at=at(3))
    cursor.prompt("cart", "fix the cart", at(3))
    cursor.edit("cart", "c:/src/shop/pay.py", "b\n", "d\n", at(7))
    cursor.chat("blog", "検索の修正", "c:/src/blog", at=at(0, 1))
    cursor.prompt("blog", "直して", at(0, 1), **model("gpt-5"))
    cursor.reply("blog", "直しました", at(10, 1))


def columns(answer, *fields):
    return list(zip(*map(answer.of, fields), strict=True))


def test_summary_leaves_out_continue_and_shows_commits_and_latest_verdicts(week, bridge):
    (chat,) = [chat for chat in bridge.ask("summary", by="Chat") if chat.chat_id == "refunds"]
    assert (chat.asked, chat.prompt_count, chat.active_minutes) == (["add refunds"], 2, 8)
    assert [(commit.hash, commit.subject) for commit in chat.commits] == [("3fa91c2", "Add refunds")]
    assert [(test.command, test.verdict) for test in chat.tests] == [
        ("pytest -q", "passed"),
        ("npm test | tail -5", "failed"),
    ]


def test_totals_by_workspace_count_overlapping_time_and_shared_files_once(week, bridge):
    totals = bridge.ask("summary", by="Workspace")
    assert columns(totals, "name", "chat_count", "prompt_count", "active_minutes", "file_count", "commit_count") == [
        ("shop", 2, 3, 10, 1, 1),
        ("blog", 1, 1, 10, 0, 0),
    ]
    assert columns(totals, "lines_added", "lines_removed", "input_tokens", "relative_prompts") == [
        (3, 2, 100, 1),
        (None, None, None, 0.333),
    ]


def test_totals_by_day_follow_the_local_midnight(week, bridge, zone):
    zone("XXX-13:30")
    totals = bridge.ask("summary", by="Day")
    assert columns(totals, "name", "prompt_count") == [("2026-06-01", 2), ("2026-06-02", 2)]


def test_totals_by_model_give_each_turn_to_its_own_model(week, bridge):
    totals = bridge.ask("summary", by="Model")
    assert columns(totals, "name", "prompt_count", "tool_call_count") == [
        ("gpt-5", 2, 4),
        ("(unknown)", 1, 1),
        ("opus", 1, 2),
    ]
    mid_turn = bridge.ask("summary", by="Model", since="2026-06-01T10:01Z", until="2026-06-01T10:02Z")
    assert columns(mid_turn, "name", "tool_call_count") == [("gpt-5", 2)]


def test_fork_adds_nothing_to_the_totals(week, cursor, bridge):
    before = bridge.ask("summary", by="Workspace")
    cursor.fork("refunds", "fork")
    assert bridge.ask("summary", by="Workspace") == before


def test_active_minutes_are_unknown_without_recorded_times(cursor, bridge):
    cursor.chat("c")
    cursor.prompt("c", "q", createdAt=None)
    assert bridge.ask("summary", by="Day").of("active_minutes") == [None]


def test_empty_totals_say_why(week, bridge):
    answer = bridge.ask("summary", by="Day", until="2020-01-01")
    assert not answer and "NothingFound" in answer.warnings
    with pytest.raises(BridgeError, match="workspace, day, model"):
        bridge.ask("summary", by="year")


def test_chat_is_named_by_its_title_but_never_for_erasing(week, bridge):
    assert (
        bridge.messages("partial  REFUNDS").texts[0] == "add refunds" and bridge.messages("検索").texts[0] == "直して"
    )
    assert "Partial carts" in bridge.messages("Partial").errors["AmbiguousChat"]
    erasable = bridge.ask("erasable", chat_id=["Partial refunds"])
    assert not erasable and "ChatNotFound" in erasable.errors


def test_word_that_happens_to_begin_an_id_also_names_the_titles_that_it_fits(cursor, bridge):
    titles = {"db01": "One", "db02": "Two", "e2e1": "Three", "aa": "DB  migration", "bb": "Flaky e2e tests"}
    for chat_id, title in titles.items():
        cursor.chat(chat_id, title)
        cursor.prompt(chat_id, chat_id)
    assert "aa DB migration" in bridge.messages("db").errors["AmbiguousChat"]
    assert bridge.messages("DB  migration").texts == ["aa"]
    by_id = bridge.messages("e2e")
    assert by_id.texts == ["e2e1"] and "Flaky e2e tests" in by_id.warnings["TakenForId"]


def test_chats_of_a_branch(week, bridge):
    assert bridge.chats(branch=["fix/refunds"]).of("chat_id") == ["refunds"]
    assert "branch fix" in bridge.chats(branch=["fix"]).warnings["NothingFound"]
    assert "Branches with chats: fix/Refunds" in bridge.chats(branch=["refunds"]).warnings["NothingFound"]


def test_tools_give_a_report_in_one_call(week, user):
    with serving(user) as server:
        report = server.call("get_journal_summary", workspace="*", since="2026-05-30", until="2026-06-05")
        assert next(iter(report)) == "projects" and report["prompt_count"] == 4
        assert [(one["name"], one["active_minutes"]) for one in report["projects"]] == [("shop", 10), ("blog", 10)]
        assert [chat["composer_id"] for chat in report["chats"]] == ["blog", "refunds", "cart"]
        assert report["chats"][1]["commits"] == [{"hash": "3fa91c2", "subject": "Add refunds"}]
        assert report["chats"][1]["tests"][0]["verdict"] == "passed"

        window = server.call("get_journal_summary", workspace="*", until="2026-06-01T11:30Z")
        assert [chat["composer_id"] for chat in window["chats"]] == ["refunds"] and window["prompt_count"] == 1

        prompts = server.call("get_journal", kind="prompt", until="2026-06-01T10:30Z")
        assert [entry["text"] for entry in prompts["entries"]] == ["add refunds", "fix the cart"]
        branch = server.call("list_chats", workspace="*", branch="fix/Refunds")
        assert [chat["composer_id"] for chat in branch["chats"]] == ["refunds"]


def test_summary_of_many_projects_fits_its_pages(cursor, bridge, user):
    for number in range(60):
        cursor.chat(f"c{number}", "t", f"c:/src/project{number}")
        cursor.prompt(f"c{number}", "長い依頼 " * 200)
    bridge.sync()  # A call gives its own sync only two seconds.
    with serving(user) as server:
        pages = server.pages("get_journal_summary", workspace="*", include_recent_messages=50)
    assert len({chat["composer_id"] for page in pages for chat in page["chats"]}) == 60
    assert {page["prompt_count"] for page in pages} == {60} and "busiest of 60" in " ".join(pages[0]["notes"])
