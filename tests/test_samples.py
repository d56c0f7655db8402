"""Data captured from real Cursor installs. It is not part of the project, so these tests say when it is absent."""

import shutil
from collections import Counter
from datetime import datetime, timezone

import pytest

import invented
from support import ROOT

SAMPLES = ROOT.parent / "shared" / "samples"
EVERY_KIND = ["prompt", "reply", "thinking", "tool", "notice"]

pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the real Cursor samples are not beside the project")


def test_bubbles_of_october_2025(cursor, bridge):
    cursor.close()
    shutil.copyfile(SAMPLES / "bubbles-2025-10" / "state.vscdb", cursor.path)
    found = bridge.entries(kind=EVERY_KIND)
    assert Counter(found.of("kind")) == {"prompt": 2, "reply": 11, "thinking": 6, "tool": 19}
    assert {(m.chat_name, m.workspace_path) for m in found} == {("Retrieve SQLite cursor queries", None)}
    assert found[0].time.replace(microsecond=0) == datetime(2025, 10, 7, 18, 28, 55, tzinfo=timezone.utc)
    assert not found.warnings
    (edit,) = bridge.ask("file_history", path=["agent_preset.rs"])
    assert edit.lines_added and edit.diff and edit.prompt
    assert bridge.schema().passed


def test_tabs_of_november_2024(cursor, bridge):
    shutil.copyfile(SAMPLES / "tabs-2024-11" / "state.vscdb", cursor.workspace("w", None) / "state.vscdb")
    assert len(bridge.chats()) == 2
    assert Counter(bridge.entries(kind=EVERY_KIND).of("kind")) == {"prompt": 5, "reply": 5}
    assert bridge.schema().passed


def test_transcript_of_august_2026(user, bridge):
    shutil.copyfile(SAMPLES / "transcript-2026-08" / "transcript.jsonl", invented.transcript(user, "s1", []))
    found = bridge.entries(kind=EVERY_KIND)
    assert Counter(found.of("kind")) == {"prompt": 1, "reply": 7, "tool": 7}
    assert (found[0].text, found[0].time) == ("ls", datetime(2026, 8, 24, 20, 1, tzinfo=timezone.utc))
    assert bridge.ask("file_history", path=["notes.md"]).of("tool") == ["Write", "StrReplace"]
    assert bridge.ask("handoff")[0].state == "done"
