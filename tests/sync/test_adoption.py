"""Taking over the journal of the earlier scripts."""

import json

import pytest

from support.invented import BASE_TEXTS, base, write


def earlier(chat_id, index, text, role="user"):
    place = {"workspace_id": "w1", "workspace_path": "c:\\src\\shop", "composer_id": chat_id, "composer_name": "古い"}
    message = {"index": index, "bubbleId": f"b{index + 1}", "role": role, "text": text}
    return {"ts": f"2026-06-01T10:0{index}:30+00:00", "event": "message", **place, **message}


LINES = [
    {"ts": "2026-06-01T10:00:00+00:00", "event": "workspace_first_seen", "workspace_id": "w1", "composer_id": "c1"},
    earlier("c1", 0, BASE_TEXTS[0]),
    earlier("c1", 1, "the cookie...[truncated]", "assistant"),
    earlier("gone", 0, "only here 日本語"),
    earlier("gone", 1, "", "assistant"),
    earlier("gone", 2, "and this", "assistant"),
    earlier("gone", 0, "only here 日本語"),
]
TEXT = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


@pytest.mark.parametrize(
    "saved",
    [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n\r\n"), TEXT.rstrip(), TEXT.replace('"message"', '"Message "')],
)
def test_earlier_journal_is_adopted_without_its_duplicates(cursor, bridge, saved):
    base(cursor)
    path = write(bridge.home / "journal.ndjson", saved)
    found = bridge.messages("gone")
    assert (found.texts, found.of("state"), found.warnings) == (["only here 日本語", "and this"], ["deleted"] * 2, {})
    assert (found[0].chat_name, found[0].workspace_path) == ("古い", "c:\\src\\shop")
    assert bridge.messages("c1", include_rewound=True).texts == BASE_TEXTS
    cursor.prompt("c1", "news")
    bridge.sync()
    added = map(json.loads, path.read_bytes().removeprefix(saved.encode()).strip().splitlines())
    assert [line["text"] for line in added if "text" in line] == ["news"]


def test_torn_line_is_reported_and_left_in_the_file(bridge):
    path = write(bridge.home / "journal.ndjson", TEXT + '{"ts": "2026')
    found = bridge.entries()
    assert len(found) == 4 and "1 line" in found.warnings["UnreadableJournal"]
    assert b'{"ts": "2026\n' in path.read_bytes()


def test_journal_in_utf16_names_the_cause(bridge):
    write(bridge.home / "journal.ndjson", "").write_text(TEXT, encoding="utf-16")
    assert "UTF-16" in bridge.entries().warnings["UnreadableJournal"]
