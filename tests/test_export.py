"""Exports have safe names, and chat text in them stays text."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

HOSTILE = (
    '</details><script>alert(1)</script><img src="http://example.invalid/x"> ![x](http://example.invalid/y)\x1b[2J'
)
CODE = "```html\n<b>kept as it is</b>\n```"


@pytest.fixture
def exported(cursor, bridge, tmp_path):
    cursor.chat("c", HOSTILE, "c:/src/shop")
    cursor.prompt("c", f"日本語 {HOSTILE}")
    cursor.command("c", HOSTILE, f"```\n{HOSTILE}", 1)
    cursor.edit("c", "a.html", "", HOSTILE)
    cursor.say("c", "```python\nnever closed")
    cursor.reply("c", CODE)

    def export(name):
        (file,) = bridge.ask("export", chat_id=["c"], path=str(tmp_path / name))
        return Path(file.path).read_text(encoding="utf-8")

    return export


def test_page_has_no_script_and_no_outside_request(exported):
    tags, attributes, texts = set(), set(), []

    class Page(HTMLParser):
        def handle_starttag(self, tag, found):
            tags.add(tag)
            attributes.update(name for name, _ in found)

        def handle_data(self, data):
            texts.append(data)

    Page().feed(exported("chat.html"))
    assert tags.isdisjoint({"script", "img", "link", "a", "b"}) and attributes.isdisjoint({"src", "href"})
    assert "日本語 </details><script>alert(1)</script>" in "".join(texts) and "\x1b" not in "".join(texts)


def test_markdown_keeps_fences_intact_and_folds_tool_calls(exported):
    text = exported("chat.md")
    assert CODE in text and "```python\nnever closed\n```\n" in text and "````text\n" in text
    assert "<details><summary>Edited a.html</summary>\n\n```diff\n" in text
    assert "日本語 \\</details>\\<script>alert(1)\\</script>\\<img" in text and "\\![x]" in text


def test_json_has_every_message_whole(exported):
    chat = json.loads(exported("chat.json"))
    assert [message["kind"] for message in chat["messages"]] == ["prompt", "tool", "tool", "reply", "reply"]
    assert (chat["chat_id"], chat["messages"][0]["text"]) == ("c", f"日本語 {HOSTILE}")


def test_titles_give_safe_and_distinct_names(cursor, bridge, tmp_path):
    titles = {"a": "api/v2: why?", "b": "CON", "c": "same", "C": "same", "..": "../..", "d": "長" * 300}
    for chat_id, title in titles.items():
        cursor.chat(chat_id, title)
        cursor.prompt(chat_id, "q")
    assert not bridge.ask("export", chat_id=list(titles), path=str(tmp_path / "out")).errors
    names = {file.name.lower() for file in (tmp_path / "out").iterdir()}
    assert len(names) == len(titles) and names >= {"api-v2-why_a.md", "con_b.md", "same_c.md"}


def test_existing_file_is_overwritten_only_with_force(bridge, exported, tmp_path):
    file = tmp_path / "mine.md"
    file.write_text("mine")
    assert "FileExists" in bridge.ask("export", chat_id=["c"], path=str(file)).errors and file.read_text() == "mine"
    bridge.ask("export", chat_id=["c"], path=str(file), force=True)
    assert CODE in file.read_text(encoding="utf-8")
