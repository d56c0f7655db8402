"""What a message says and when it was written, whatever the record looks like."""

import os
from datetime import datetime, timezone

import pytest

from cursor_chats_bridge.archive.content import MAX_COMMAND_OUTPUT
from support import invented
from support.invented import BASE_TEXTS, base, listed_chat, said, transcript, turn, typed


def utc(*parts):
    return datetime(*parts, tzinfo=timezone.utc)


def stamped(stamp, text):
    return said("user", f"<timestamp>Monday, Jun 1, 2026, {stamp}</timestamp>\n<user_query>\n{text}\n</user_query>")


def test_order_list_decides_and_leftovers_are_not_current(cursor, bridge):
    listed_chat(cursor, "c", {name: {"type": 1, "text": name} for name in ("zz", "aa")})
    cursor.put("bubbleId:c:mm", {"type": 2, "text": "mm"})
    assert bridge.messages("c").texts == bridge.entries().texts == ["zz", "aa"]
    assert bridge.search("mm").of("state") == ["rewound"]


def test_only_the_outer_envelope_is_removed(user, bridge):
    transcript(user, "s", [stamped("3:30 PM (UTC+2)", "parse <timestamp>5</timestamp>"), said("user", "<b>x</b> y")])
    assert bridge.messages("s").texts == ["parse <timestamp>5</timestamp>", "<b>x</b> y"]


def test_machine_messages_are_not_the_users(user, cursor, bridge):
    notice = "<system_notification>job done</system_notification><user_query>report it</user_query>"
    context = {"role": "user", "content": "<user_info>OS: linux</user_info>"}
    invented.agent_session(user, "s", [context, {"role": "user", "content": notice}, typed("real")])
    cursor.chat("c")
    cursor.prompt("c", "Implement the plan", isSimulatedMsg=True)
    assert bridge.entries(role=["user"]).texts == ["real"]
    assert bridge.entries(role=["system"]).of("kind") == ["notice", "notice"]
    assert "real" in bridge.chats().of("chat_name")


def test_assistant_work_with_empty_text_is_kept(user, cursor, bridge):
    transcript(user, "s", turn("go", "one", "two\n\n[REDACTED]", "[REDACTED]"))
    call = {"name": "edit_file", "rawArgs": '{"target_file":"a.py"}'}
    bubbles = [{"toolFormerData": call}, {"codeBlocks": [{"content": "x=1"}]}, {"thinking": {"text": ""}}, {}]
    listed_chat(cursor, "c", {f"b{n}": {"type": 2, "text": "", **bubble} for n, bubble in enumerate(bubbles)})
    assert bridge.messages("s").texts == ["go", "one", "two"]
    found = bridge.messages("c", kind=["tool", "reply", "thinking"])
    assert [(m.text, m.path) for m in found] == [("Edited a.py", "a.py"), ("```\nx=1\n```", None)]


def test_prompt_kept_only_as_an_editor_tree(cursor, bridge):
    tree = '{"root":{"children":[{"type":"paragraph","children":[{"text":"from "},{"text":"the tree"}]}]}}'
    listed_chat(cursor, "c", {"b": {"type": 1, "text": "", "richText": tree}})
    assert bridge.entries().texts == ["from the tree"]


@pytest.mark.parametrize(
    ("result", "more", "expected"),
    [
        ({"output": "ok", "rejected": False}, {}, (0, "completed")),
        ({"output": "no", "exitCode": 2}, {}, (2, "completed")),
        ({"output": "no", "exitCodeV2": 3}, {}, (3, "completed")),
        ({"rejected": True}, {}, (None, "rejected")),
        ({"output": ""}, {"userDecision": "rejected"}, (None, "rejected")),
        ({"output": "^C", "notInterrupted": False}, {}, (None, "completed")),
        (None, {}, (None, "completed")),
        ({"output": "so far"}, {"status": "loading"}, (None, "running")),
    ],
)
def test_exit_code_is_never_invented(cursor, bridge, result, more, expected):
    cursor.chat("c")
    cursor.tool("c", "run_terminal_command_v2", {"command": "make"}, result, **more)
    (call,) = bridge.entries(kind=["tool"])
    assert (call.command, call.exit_code, call.status) == ("make", *expected)


def test_long_output_is_cut_in_the_middle_and_read_files_are_not_stored(cursor, bridge):
    cursor.chat("c")
    cursor.command("c", "make", "start " + "x" * 2 * MAX_COMMAND_OUTPUT + " end")
    cursor.tool("c", "read_file_v2", {"targetFile": "a.py"}, {"contents": "text of the file"})
    run, read = bridge.entries(kind=["tool"])
    assert run.output.startswith("start") and run.output.endswith("end") and len(run.output) < MAX_COMMAND_OUTPUT + 100
    assert read.text == "Read a.py" and b"text of the file" not in bridge.stored_bytes()


def test_result_that_only_looks_like_a_read_file_is_kept(cursor, bridge):
    cursor.chat("c")
    cursor.tool("c", "mcp_wiki_page", {}, {"contents": "the page"})
    assert bridge.entries(kind=["tool"]).of("output") == ['{"contents":"the page"}']


def test_undated_bubble_gets_an_estimate_that_never_changes(cursor, bridge):
    timed = {"type": 2, "text": "a", "timingInfo": {"clientStartTime": 1234.5, "clientRpcSendTime": 1740000000000}}
    listed_chat(cursor, "c", {"b1": {"type": 1, "text": "q"}, "b2": timed})
    first, second = bridge.entries()
    assert (second.time, second.time_is_estimated) == (utc(2025, 2, 19, 21, 20), False)
    assert first.time_is_estimated and first.time <= second.time
    cursor.prompt("c", "later")
    bridge.sync(full=True)
    assert bridge.entries()[0] == first


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [("3:30 PM (UTC+2)", (13, 30)), ("3:30 PM (UTC+5:30)", (10, 0)), ("12:05 AM (UTC)", (0, 5))],
)
def test_transcript_time_comes_from_its_tag_and_not_from_the_file(user, bridge, stamp, expected):
    december = utc(2026, 12, 1).timestamp()
    os.utime(transcript(user, "s", [stamped(stamp, "q"), said("assistant", "ok")]), (december, december))
    time = utc(2026, 6, 1, *expected)
    assert [(m.time, m.time_is_estimated) for m in bridge.entries()] == [(time, False), (time, True)]


def test_bad_rows_are_counted_logged_once_and_stepped_over(cursor, bridge):
    base(cursor)
    cursor.put("composerData:c2", None)
    cursor.put("composerData:c3", b"")
    cursor.db.execute("INSERT INTO cursorDiskKV VALUES (NULL, '{}')")
    cursor.put(f"bubbleId:c1:{cursor.say('c1', 'torn')}", '{"type":2,')
    cursor.bubble("c1", {"type": 2, "toolFormerData": {"name": "todo_write", "result": {"ok": True}}})
    assert bridge.sync().unreadable_records == 2
    logged = (bridge.home / "poller.log").read_text(encoding="utf-8")
    found = bridge.entries(kind=["prompt", "reply", "tool"])
    assert found.texts[:2] == BASE_TEXTS and found[2].output == '{"ok": true}' and "IncompleteChat" in found.warnings
    assert "UnreadableRecords" in logged and (bridge.home / "poller.log").read_text(encoding="utf-8") == logged


def test_half_an_emoji_becomes_a_replacement_character(cursor, bridge):
    bridge.sync()
    cursor.chat("c", "title \ud83d")
    cursor.reply("c", "cut \ud83d, whole \ud83d\ude00")
    assert bridge.entries().texts == bridge.journaled() == ["cut \ufffd, whole 😀"]


def test_search_takes_any_script_and_punctuation(cursor, bridge):
    cursor.chat("c")
    cursor.prompt("c", "请修复login页面的错误 café->ガイド")
    for query in ("页面", "login", "ＬＯＧＩＮ", "CAFE", "ｶﾞｲﾄﾞ", "->"):
        assert len(bridge.search(query)) == 1
    for query in ("カイト", "shop-api", "%", "' OR 1 --"):
        assert "NothingFound" in bridge.search(query).warnings


def test_search_has_no_wildcards(cursor, bridge):
    cursor.chat("c", "Title")
    cursor.prompt("c", "abc")
    cursor.prompt("c", "x\0 a*c a?c a[b]c")
    for query in ("a*c", "a?c", "a[b]c", "[", "x\0"):
        assert len(bridge.search(query)) == 1


def test_search_ranks_titles_and_prose_above_tool_output(cursor, bridge):
    cursor.chat("c", "Backfill")
    cursor.prompt("c", "x " * 500 + "run the backfill now")
    cursor.command("c", "make", "backfill done")
    found = bridge.search("backfill")
    assert found.of("matched_in") == ["title", "prompt", "tool"]
    assert found[1].snippet.startswith("...") and found[1].snippet.endswith("run the backfill now")
