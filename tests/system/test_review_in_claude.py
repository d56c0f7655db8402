"""A review and a delegation, as the real Claude Code shows them to a stand-in for the model."""

import json
import re

import pytest

from simulator.turn import Turn
from support.claude_code import install, session
from support.model_api import tool_results
from support.project import Project

pytestmark = [pytest.mark.needs_claude, pytest.mark.needs_git]


def last_result(talk):
    return json.JSONDecoder().raw_decode(tool_results(talk.request)[-1]["content"][0]["text"])[0]


def test_claude_delegates_waits_and_gets_the_whole_review_of_its_branch_in_one_call(user, cursor, bridge):
    shop = Project(cursor, user.resolve() / "shop")
    shop.git("init", "-qb", "main")
    shop.write("cart.py", "total = 0\n")
    shop.commit()
    shop.git("switch", "-qc", "tax")
    install(bridge, shop.folder, "local", "allow")
    with session(shop.folder) as talk:
        mark = re.search(r"ccb-[0-9a-f]{8}", talk.say("/mcp__cursor-chats__delegate tax").shown)[0]
        turn = Turn(cursor, "c", f"Add the tax. Use pnpm. [{mark}]")
        turn.edit(str(shop.folder / "cart.py"), "total = 0\n", "total = 1\n")
        shop.write("cart.py", "total = 1\n")
        turn.start_command("npm test")
        turn.end_command("Tests: 1 failed, 2 passed, 3 total", 1)
        turn.finish("All tests pass.")

        talk.say("Sent", ("mcp__cursor-chats__wait_for_agent", {"prompt": mark}))
        assert last_result(talk)["composer_id"] == "c"
        talk.say("Review it", ("mcp__cursor-chats__get_review", {}))
        review = last_result(talk)
    assert [alert.split()[0] for alert in review["alerts"]] == ["FAILED", "CLAIM", "RULE"]
    assert (review["range"], review["files"][0]["path"], review["checks"][0]["verdict"]) == (
        "main..",
        "cart.py",
        "failed",
    )
    assert review["requests"][0].startswith("Add the tax.") and "next_page" not in review
