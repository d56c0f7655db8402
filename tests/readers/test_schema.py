"""Drift in Cursor's format is noticed, and harmless change is not mistaken for it."""

import pytest

from simulator.profile import now
from support import invented
from support.invented import base, transcript, turn


@pytest.fixture
def used(cursor):
    base(cursor)
    for number in range(4):
        at = now() - 1000 * (9 - number)
        cursor.chat(f"n{number}", "Private title", "c:/private/folder", at=at)
        cursor.prompt(f"n{number}", "private question", at)
        cursor.reply(f"n{number}", "private answer", at + 1)


def replacing(column, old, new, keys="%"):
    return f"UPDATE cursorDiskKV SET {column} = replace({column}, '{old}', '{new}') WHERE key LIKE '{keys}'"


DRIFT = {
    "renamed table": "ALTER TABLE cursorDiskKV RENAME TO agentDiskKV",
    "renamed column": "ALTER TABLE cursorDiskKV RENAME COLUMN value TO payload",
    "renamed documents": replacing("key", "composerData:", "chatData:"),
    "renamed recent documents": replacing("key", "composerData:", "chatData:", "%:n%"),
    "renamed bubbles": replacing("key", "bubbleId:", "messageId:"),
    "renamed bubbles in the newest chat": replacing("key", "bubbleId:", "messageId:", "%:n3%"),
    "renamed pages": replacing("key", "composerConvHeaders:", "orderPages:"),
    "renamed text field": replacing("value", '"text"', '"body"', "bubbleId:n%"),
    "opaque bubbles": "UPDATE cursorDiskKV SET value = x'8a01ff' WHERE key LIKE 'bubbleId:n%'",
    "recent chats without bubbles": "DELETE FROM cursorDiskKV WHERE key LIKE 'bubbleId:n%'",
}
HARMLESS = {
    "new fields": replacing("value", '{"_v"', '{"novel":[1],"_v"'),
    "new table": "CREATE TABLE telemetry (a)",
    "new keys": "INSERT INTO cursorDiskKV VALUES ('novelCache:1', '{}')",
    "drafts": """INSERT INTO cursorDiskKV SELECT 'composerData:draft' || rowid,
                 '{"status":"none","createdAt":4000000000000,"fullConversationHeadersOnly":[]}' FROM cursorDiskKV""",
    "a few bad rows": "UPDATE cursorDiskKV SET value = '{' WHERE key LIKE 'bubbleId:n3%-1' OR key = 'bubbleId:c1:b1'",
}


@pytest.mark.parametrize("change", DRIFT)
@pytest.mark.parametrize("synced_before", [False, True])
def test_drift_fails_the_check_and_warns_everywhere(cursor, bridge, used, change, synced_before):
    if synced_before:
        bridge.sync()
    cursor.db.execute(DRIFT[change])
    assert not bridge.schema().passed
    found = bridge.chats()
    assert found.warnings.keys() & {"FormatDrift", "UnreadableStore"} and bridge.status().problems
    assert "deleted" not in found.of("state")
    if synced_before:
        assert len(bridge.entries()) == 10


@pytest.mark.parametrize("change", HARMLESS)
def test_harmless_change_passes(cursor, bridge, used, change):
    cursor.db.execute(HARMLESS[change])
    assert bridge.schema().passed and not bridge.chats().warnings


def test_new_shape_at_the_end_of_a_long_chat_fails(cursor, bridge, used):
    for number in range(40):
        cursor.say("n3", f"old shape {number}")
    bridge.sync()
    for _ in range(3):
        cursor.put(f"bubbleId:n3:{cursor.say('n3', '')}", {"type": 2, "parts": ["new shape"]})
    assert not bridge.schema().passed and "FormatDrift" in bridge.chats().warnings


def test_transcripts_in_a_new_shape_fail(user, bridge):
    transcript(user, "s", [{"speaker": "human", "text": "q"}, {"speaker": "agent", "text": "a"}])
    assert not bridge.schema().passed and "FormatDrift" in bridge.chats().warnings


def test_report_holds_shapes_and_counts_only_and_nothing_is_written(user, cursor, bridge, used):
    transcript(user, "s", turn("private", "private"), "c-private-folder")
    cursor.put("c:/private/folder:x", "private")
    cursor.put("/private/folder:x", "private")
    report = bridge.schema()
    assert report.stores[0].layouts == ["paged 4", "header list 1"]
    assert "private" not in repr(report).lower() and user.name not in repr(report)
    assert not bridge.home.exists()


def test_no_data_is_not_a_pass(bridge):
    assert "no Cursor data" in bridge.schema().verdict


def test_names_that_no_reader_knows_are_counted(user, cursor, bridge, used):
    assert bridge.schema().unknown == []
    for _ in range(2):
        cursor.tool("n0", "teleport_v2", {"to": "private"}, status="paused")
    cursor.tool("n0", "mcp-private-server-tool", {})
    cursor.tool("n0", "private words as a name", {})
    cursor.amend("n1", status="hibernating")
    wrapped = invented.used("CallDynamicTool", {"namespace": "cursor", "toolName": "Levitate", "arguments": {}})
    mcp = invented.used("CallDynamicTool", {"namespace": "private", "toolName": "private", "arguments": {}})
    lines = [{"type": "checkpoint", "note": "private"}, {"type": "turn_ended", "status": "postponed"}]
    transcript(user, "s", [*turn("q", "a"), wrapped, mcp, *lines])
    report = bridge.schema()
    assert {(found.kind, found.name): found.count for found in report.unknown} == {
        ("tool", "teleport_v2"): 2,
        ("tool status", "paused"): 2,
        ("tool", "<other>"): 1,
        ("chat status", "hibernating"): 1,
        ("tool", "Levitate"): 1,
        ("line type", "checkpoint"): 1,
        ("turn status", "postponed"): 1,
    }
    assert report.passed and "7 names" in report.verdict and "private" not in repr(report).lower()
