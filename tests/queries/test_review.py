"""Reviews of chats, periods and ranges of commits, in real repositories."""

import json
from datetime import datetime

import pytest
from markdown_it import MarkdownIt

from cursor_chats_bridge.errors import BridgeError
from support.mcp_client import MAX_REPLY, serving
from support.project import Project

PASSED, FAILED = "=== 3 passed in 0.10s ===", "=== 1 failed, 2 passed in 0.10s ==="


@pytest.fixture
def shop(cursor, user, bridge):
    project = Project(cursor, user.resolve() / "shop")
    bridge.folder = str(project.folder)
    return project


@pytest.fixture
def branch(shop):
    """Chat c wrote main and then began the branch. Chat d went on with it, and a person added a commit."""
    shop.git("init", "-qb", "main")
    shop.ask("start the shop")
    shop.edit("cart.py", "total = 0\n")
    shop.edit("old name.py", "name = 'a long enough line for a rename'\n")
    shop.commit()
    shop.git("switch", "-qc", "elsewhere")
    shop.chat("other")
    shop.ask("work on another branch")
    shop.edit("cart.py", "total = 99\n")
    shop.commit()
    shop.git("switch", "-qc", "tax", "main")
    shop.chat_id = "c"
    shop.ask("plan the tax")
    shop.ask("add the tax")
    shop.edit("cart.py", "total = 0\ntax = 1\n")
    shop.command("pytest", FAILED, 1)
    shop.commit()
    shop.write("notes.txt", "by hand\n")
    shop.git("mv", "old name.py", "new name.py")
    shop.commit()
    shop.chat("d")
    shop.ask("税を直して")
    shop.edit("税.py", "rate = 10\n")
    shop.command("pytest", PASSED)
    shop.chat("talk")
    shop.ask("only a question")
    return shop


def files_of(review):
    return {file.path: (file.change, file.lines_added, file.chat_ids) for file in review.files}


@pytest.mark.needs_git
def test_a_branch_has_the_turns_that_wrote_it_a_persons_commit_and_uncommitted_work(branch, bridge):
    index = (branch.folder / ".git" / "index").read_bytes()
    (review,) = bridge.ask("review")
    assert review == bridge.ask("review", range="main..")[0] == bridge.ask("review", workspace=["shop"])[0]
    assert (review.range, review.chat_id) == ("main..", ["c", "d"])
    assert review.requests == ["plan the tax", "add the tax", "税を直して"]
    assert [(commit.author, commit.chat_ids) for commit in review.commits] == [("Test", ["c"]), ("Test", [])]
    assert files_of(review) == {
        "cart.py": ("modified", 1, ["c"]),
        "new name.py": ("renamed", 0, []),
        "notes.txt": ("added", 1, []),
        "税.py": ("added", 1, ["d"]),
    }
    assert [(check.command, check.verdict) for check in review.checks] == [("pytest", "passed")]
    assert review.alerts == [], "the later chat's pass clears the earlier chat's failure"
    assert (branch.folder / ".git" / "index").read_bytes() == index


@pytest.mark.needs_git
def test_a_closed_range_or_one_commit_leaves_out_what_came_later(branch, bridge):
    branch.chat_id = "c"
    branch.ask("something later")
    branch.edit("later.py", "later = 1\n")
    for given in ("main..tax", "main...HEAD", "HEAD~1"):
        (review,) = bridge.ask("review", range=given)
        assert review.requests == ["plan the tax", "add the tax"] and "later.py" not in files_of(review)
        assert [alert.split()[0] for alert in review.alerts] == ["FAILED"]


@pytest.mark.needs_git
def test_on_the_default_branch_it_is_the_latest_chat_that_changed_files(branch, bridge):
    branch.commit()
    branch.git("switch", "-q", "main")
    (review,) = bridge.ask("review")
    assert (review.range, review.chat_id) == (None, ["d"])


@pytest.mark.needs_git
def test_a_chat_has_the_commits_that_hold_its_edits_and_a_period_has_all(branch, bridge):
    (review,) = bridge.ask("review", chat_id=["c"])
    assert [commit.chat_ids for commit in review.commits] == [["c"], ["c"]]
    since = datetime.fromtimestamp(review.commits[0].time.timestamp() + 1).isoformat()
    (period,) = bridge.ask("review", since=since)
    assert sorted(period.chat_id) == ["c", "d", "other"] and "start the shop" not in period.requests
    assert [commit.chat_ids for commit in period.commits] == [["c"], []]


@pytest.mark.needs_git
def test_a_bad_or_empty_range_says_why(branch, bridge, user):
    for arguments, error in [
        ({"range": "--output=x.."}, "BadCommit"),
        ({"range": "absent.."}, "CommitNotFound"),
        ({"range": "main..", "since": "1h"}, "RangeWithOthers"),
        ({"range": "main..", "workspace": [str(user)]}, "NotARepository"),
    ]:
        with pytest.raises(BridgeError) as raised:
            bridge.ask("review", **arguments)
        assert raised.value.id == error
    assert "no commits" in bridge.ask("review", range="tax..tax").warnings["NothingFound"]


def test_without_a_repository_a_chat_has_its_plan_todos_and_reported_commits(shop, bridge):
    assert "NothingFound" in bridge.ask("review").warnings
    shop.ask("add the tax")
    shop.cursor.tool("c", "create_plan", {"plan": "1. Add it"}, {}, shop.tick())
    shop.ask("ok")
    shop.edit("cart.py", "tax = 1\n")
    shop.command("pytest", PASSED)
    shop.command("git commit -am tax", "[main 3fa91c2] Add the tax")
    shop.edit("cart.py", "tax = 2\n")
    shop.cursor.amend("c", todos=[{"id": "1", "content": "Round it", "status": "pending"}])
    (review,) = bridge.ask("review")
    assert (review.requests, review.plan, review.open_todos) == (["add the tax"], "1. Add it", ["Round it"])
    assert [(commit.hash, commit.subject) for commit in review.commits] == [("3fa91c2", "Add the tax")]
    assert files_of(review) == {"cart.py": ("added", 1, ["c"])} and review.checks[0].is_outdated


def test_in_markdown_chat_text_stays_text(shop, bridge):
    hostile = "``` <img src=x> [a](http://example.invalid) @someone fixes #1\n# Heading `"
    shop.ask(f"{hostile} in {shop.folder}")
    shop.edit("a`b.py", "one\n")
    shop.cursor.amend("c", name=hostile)
    (markdown,) = bridge.ask("review", as_markdown=True)
    inline = [child for token in MarkdownIt().parse(markdown.text) for child in token.children or []]
    assert {token.type for token in inline} == {"text", "code_inline"}
    assert [token.type for token in inline if "@someone" in token.content] == ["code_inline"] * 2
    assert "## Requested" in markdown.text and str(shop.folder) not in markdown.text


def test_claude_gets_a_large_review_in_one_reply_the_gravest_first_and_diffs_on_request(shop, user):
    with shop.cursor.together():
        for number in range(60):
            shop.ask(f"Never do thing {number}. " + "長い" * 900)
            shop.edit(f"module_{number}.py", "one\n")
            shop.command("pytest", FAILED, 1)
            shop.cursor.reply("c", "All tests pass.", shop.tick())
    with serving(user) as server:
        review = server.call("get_review", composer_id="c")
        assert len(json.dumps(review, ensure_ascii=False)) < MAX_REPLY and "next_page" not in review
        assert any(alert.startswith("CLAIM") for alert in review["alerts"])
        assert [request[:18] for request in (review["requests"][0], review["requests"][-1])] == [
            *("Never do thing 0. ", "Never do thing 59.")
        ]
        assert any(text.endswith("of 60 requests") for text in review["left_out"])
        assert "+one" in server.call("get_review", composer_id="c", diffs=True)["files"][0]["diff"]
