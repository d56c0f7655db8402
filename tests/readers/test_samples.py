"""Data captured from real Cursor installs. It is not part of the project, so these tests say when it is absent."""

import shutil
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path

import pytest

from support import invented
from support.bridge import ROOT
from support.reading import Reading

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


def test_editor_3_6_of_june_2026(cursor, bridge):
    cursor.close()
    shutil.copyfile(SAMPLES / "editor-3.6-2026-06" / "state.vscdb", cursor.path)
    found = bridge.entries(kind=EVERY_KIND)
    assert Counter(found.of("kind")) == {"prompt": 1, "thinking": 1, "reply": 10, "tool": 10}
    assert set(found.of("workspace_path")) == {"/Users/dev/projects/temp/cursortest2"}
    assert found[0].time == datetime(2026, 6, 1, 18, 33, 24, 592000, tzinfo=timezone.utc)
    assert [m.exit_code for m in found if m.command] == [0, 0]
    assert [m.output for m in found if m.status == "error"] == ["Error: File not found"]
    assert bridge.ask("handoff")[0].state == "done"
    report = bridge.schema()
    assert report.passed and not report.unknown

    chat = Reading(bridge, cursor.path)
    assert (chat.copy.model, chat.copy.mode, chat.copy.context_percent) == ("auto", "agent", 7.471)
    edits = [call for call in chat.calls if call.action == "edit"]
    assert [(Path(edit.path).name, edit.lines_added, edit.lines_removed, edit.creates_file) for edit in edits] == [
        ("notes.md", 2, 0, True),
        ("notes.md", 1, 1, False),
        ("count.sh", 6, 0, True),
    ]
    (read,) = chat.file_reads()
    assert read.is_whole and chat.file_versions(edits[0].after_version) == {edits[0].after_version: read.text}


@pytest.mark.parametrize(
    ("sample", "typed", "by_cursor", "request_start"),
    [("transcript-3.25-2026-10", 2, 1, "Folder:"), ("transcript-cli-2026-11", 4, 5, "Say the word blue")],
)
def test_transcripts_with_lines_that_cursor_wrote(user, bridge, sample, typed, by_cursor, request_start):
    shutil.copyfile(SAMPLES / sample / "transcript.jsonl", invented.transcript(user, "s1", []))
    kinds = Counter(bridge.entries(kind=EVERY_KIND).of("kind"))
    assert (kinds["prompt"], kinds["notice"]) == (typed, by_cursor)
    (handoff,) = bridge.ask("handoff")
    assert handoff.state == "done" and handoff.latest_request.startswith(request_start)
    report = bridge.schema()
    assert report.passed and not report.unknown


def test_transcript_of_a_request_that_failed(user, bridge):
    shutil.copyfile(SAMPLES / "transcript-cli-2026-11" / "transcript-error.jsonl", invented.transcript(user, "s1", []))
    assert bridge.ask("handoff", chat_id=["s1"])[0].state == "failed"
    assert bridge.messages("s1", kind=["notice"])[0].text.startswith("The request failed: Model unavailable")
