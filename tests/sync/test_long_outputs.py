"""A command's output is stored and searched whole, up to a limit that the answer states."""

import json

import pytest

from cursor_chats_bridge.archive.content import MAX_COMMAND_OUTPUT
from support.mcp_client import serving

LINES = [f"step {number}: compiled module_{number}.c without any warning at all" for number in range(18_000)]
OUTPUT = "\n".join([*LINES[:9000], "ZoneInfoNotFoundError: Asia/Tokio", *LINES[9000:]])


def test_long_output_is_whole_and_searchable_and_claude_gets_a_bounded_reply(user, cursor, bridge):
    cursor.chat("c")
    cursor.command("c", "make", OUTPUT)
    assert len(OUTPUT) > 2**20 and bridge.entries(kind=["tool"]).of("output") == [OUTPUT]
    assert "Asia/Tokio" in bridge.search("zoneinfonotfounderror")[0].snippet
    with serving(user) as server:
        for tool, arguments in [
            ("get_chat", {"composer_id": "c", "text_only": False}),
            ("get_handoff", {"composer_id": "c"}),
            ("search_chats", {"query": "compiled", "workspace": "*"}),
        ]:
            assert 100 < len(json.dumps(server.call(tool, **arguments))) < 25_000


def test_output_past_the_limit_says_what_is_left_out(cursor, bridge):
    cursor.chat("c")
    cursor.command("c", "make", "start " + "x " * MAX_COMMAND_OUTPUT + "end")
    (output,) = bridge.entries(kind=["tool"]).of("output")
    assert output.startswith("start") and output.endswith("end") and "2,000,009 characters left out" in output


@pytest.mark.parametrize(
    ("text", "query", "is_found"),
    [
        ("Quota EXCEEDED", "quota exceeded", True),
        ("a [x] *b* c?", "[X] *B* c?", True),
        ("a x bb c", "[x] *b* c", False),
        ("Ｑuota für Café", "quota fur cafe", True),
        ("✓ 日本語 Passed", "日本語 passed", True),
        ("before\0After", "after", True),
    ],
)
def test_literal_search_ignores_case_width_and_accents_but_has_no_wildcards(cursor, bridge, text, query, is_found):
    cursor.chat("c")
    cursor.command("c", "make", text)
    assert bool(bridge.search(query)) == is_found
