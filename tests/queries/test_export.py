"""What an export holds, how its files are named, and the index of a folder."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.results import Progress
from simulator.turn import Turn
from support.bridge import ROOT
from support.html_text import Page
from support.invented import JUNE_1

pytestmark = pytest.mark.platform

DAY = 86_400_000
HOSTILE = '</details><script>alert(1)</script><img src="x.png"> ![x](y.png)\x1b[2J'
CODE = "```html\n<b>kept as it is</b>\n```"


@pytest.fixture
def export(bridge, tmp_path):
    def text_of(name, chat_id="c", **arguments):
        (file,) = bridge.ask("export", chat_id=[chat_id], path=str(tmp_path / name), force=True, **arguments)
        return Path(file.path).read_text(encoding="utf-8")

    return text_of


@pytest.fixture
def exported(cursor, export):
    cursor.chat("c", HOSTILE, "c:/src/shop")
    cursor.prompt("c", f"日本語で {HOSTILE}")
    cursor.command("c", HOSTILE, f"```\n{HOSTILE}", 1)
    cursor.edit("c", "a.html", "", HOSTILE)
    cursor.say("c", "```python\nnever closed")
    cursor.reply("c", CODE)
    return export


@pytest.fixture
def refunds(cursor):
    cursor.chat("c", "Partial refunds", "c:/src/shop")
    cursor.describe("c", branch="fix/refunds", model="gpt-5")
    cursor.prompt("c", "first request", context={"selectedImages": [{"path": "/pics/sketch.png"}]})
    cursor.think("c", "a private thought")
    cursor.edit("c", "c:/src/shop/belt.js", "old\n", "new\n")
    cursor.tool("c", "mcp-db-execute", {"sql": "DELETE FROM sacks"}, "done")
    cursor.command("c", "npm test", "10%\r\x1b[31mFAIL \x1b[0m -\b\abelt.test.js\r\n", 1)
    cursor.reply("c", "## Result")
    cursor.prompt("c", "second request")
    cursor.reply("c", "last words")


def test_page_has_no_script_and_no_outside_request(exported):
    page = Page(exported("chat.html"))
    assert page.tags.isdisjoint({"script", "img", "link", "b"}) and page.links == ["#prompt-1"]
    assert "日本語で </details><script>alert(1)</script>" in page.text and "\x1b" not in page.text
    assert page.values("lang") == ["ja"]


@pytest.mark.parametrize("name", ["chat.html", "chat.md"])
def test_header_attachments_arguments_and_clean_output(refunds, export, name):
    text = export(name)
    header = text[: text.index("first request")]
    assert all(fact in header for fact in ("c:\\src\\shop", "fix/refunds", "gpt-5", "done", "FAILED", "npm test"))
    assert "sketch.png" in text and "DELETE FROM sacks" in text
    assert "$ npm test\nFAIL  belt.test.js" in text and "\ufffd" not in text


def test_page_lists_its_prompts_and_folds_the_steps(refunds, export):
    html = export("chat.html")
    page = Page(html)
    assert page.links == [f"#{anchor}" for anchor in page.values("id")] == ["#prompt-1", "#prompt-2"]
    assert '<details class="steps"><summary>1 thought, 1 edit, 1 other call, 1 command' in html
    assert "Edited belt.js +1 −1" in page.text and "<del>-old</del>\n<ins>+new</ins>" in html


@pytest.mark.parametrize("name", ["chat.html", "chat.md", "chat.json"])
def test_kind_gives_the_conversation_alone(refunds, export, name):
    text = export(name, kind=["prompt", "reply"])
    assert "first request" in text and "last words" in text
    assert not re.search("npm test|belt|private thought", text)


@pytest.mark.parametrize("name", ["chat.html", "chat.md", "chat.json"])
def test_rewound_messages_come_only_when_asked_for_and_are_labelled(refunds, cursor, bridge, export, name):
    bridge.sync()
    cursor.rewind("c", 6)
    cursor.prompt("c", "third request")
    assert "second request" not in export(name)
    text = export(name, include_rewound=True)
    before, cut, after = re.fullmatch(r"(?s).*first request(.*)second request(.*)last words(.*)", text).groups()
    assert "rewound" in before and "rewound" in cut and "rewound" not in after and "third request" in after


def test_subagent_begins_with_its_instructions(cursor, export):
    cursor.chat("c", "Parent")
    Turn(cursor, "c", "delegate").spawn("child", "count the words").finish("seven")
    assert re.search(r"(?s)count the words.*seven", Page(export("chat.html", "child", kind=["prompt", "reply"])).text)


def test_empty_export_says_why(refunds, bridge, tmp_path):
    assert "NothingFound" in bridge.ask("export", chat_id=["c"], path=str(tmp_path), kind=["notice"]).warnings


@pytest.mark.parametrize(("name", "shown"), [("a.html", "&lt;b&gt;kept"), ("a.md", f"````text\n{CODE}\n````")])
def test_python_without_the_parser_exports_plain_text_and_says_so(exported, bridge, tmp_path, name, shown):
    code = "import sys; sys.modules['markdown_it'] = None; from cursor_chats_bridge.workers.cli import main; main()"
    request = {"operation": "export", "arguments": {"chat_id": ["c"], "path": str(tmp_path / name)}}
    command = [sys.executable, "-c", code, "--home", str(bridge.home), "pipe"]
    run = subprocess.run(command, input=json.dumps(request).encode(), cwd=ROOT / "python", capture_output=True)
    warning, *others = map(json.loads, run.stdout.splitlines())
    assert "pip install markdown-it-py" in warning["text"] and [line["event"] for line in others] == ["items", "end"]
    assert shown in (tmp_path / name).read_text(encoding="utf-8")


def test_markdown_keeps_fences_intact_and_folds_tool_calls(exported):
    text = exported("chat.md")
    assert CODE in text and "```python\nnever closed\n```\n" in text and "````text\n" in text
    assert "<details><summary>Edited a.html</summary>\n\n```diff\n" in text
    assert "日本語で \\</details>\\<script>alert(1)\\</script>\\<img" in text and "\\![x]" in text


def test_json_has_every_message_whole(exported):
    chat = json.loads(exported("chat.json"))
    assert [message["kind"] for message in chat["messages"]] == ["prompt", "tool", "tool", "reply", "reply"]
    assert (chat["chat_id"], chat["messages"][0]["text"]) == ("c", f"日本語で {HOSTILE}")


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


def test_file_that_cannot_be_written_is_an_error_and_leaves_nothing(refunds, bridge, tmp_path):
    taken = tmp_path / "out" / "Partial-refunds_c.md"
    taken.mkdir(parents=True)
    assert "ExportFailed" in bridge.ask("export", chat_id=["c"], path=str(taken.parent), force=True).errors
    assert list(taken.parent.iterdir()) == [taken]


class TestIndex:
    @pytest.fixture(autouse=True)
    def site(self, cursor, bridge, tmp_path):
        self.bridge, self.folder = bridge, tmp_path / "site"
        for day, (chat_id, title, project) in enumerate(
            [("a", "Old", "shop"), ("b", "検索", "blog"), ("c", "New", "shop")]
        ):
            cursor.chat(chat_id, title, f"c:/src/{project}", at=JUNE_1 + day * DAY)
            for number in range(day + 1):
                cursor.prompt(chat_id, f"q{number}", JUNE_1 + day * DAY + number)

    def export(self, *chat_ids, **arguments):
        return self.bridge.ask("export", chat_id=list(chat_ids), path=str(self.folder), **{"index": True} | arguments)

    @property
    def page(self):
        return Page((self.folder / "index.html").read_text(encoding="utf-8"))

    @property
    def pages(self):
        return [link for link in self.page.links if not link.startswith("#")]

    def test_lists_the_chats_by_project_and_date_with_their_days(self):
        assert Path(self.export("a", "b", "c")[-1].path).name == "index.html"
        assert self.pages == ["New_c.html", "Old_a.html", "%E6%A4%9C%E7%B4%A2_b.html"]
        days = [title.split(": ")[1] for title in self.page.values("title") if re.search(r": [1-9]", title)]
        assert days == ["1 prompt", "2 prompts", "3 prompts"]
        assert "index.html" in Page((self.folder / "New_c.html").read_text(encoding="utf-8")).links

    def test_covers_the_pages_of_earlier_runs_that_are_still_there(self, cursor):
        self.export("a", format="html", index=False)
        self.export("b")
        (self.folder / "検索_b.html").unlink()
        assert not self.export("c").errors and self.pages == ["New_c.html", "Old_a.html"]
        cursor.amend("a", name="Renamed")
        self.export("a")
        assert self.pages == ["New_c.html", "Renamed_a.html"]

    def test_counts_the_prompts_of_a_fork_once(self, cursor):
        cursor.fork("c", "fork")
        self.export("c", "fork")
        assert "2 chats and 3 prompts" in self.page.text

    def test_leaves_other_files_alone_and_says_so(self):
        self.export("a")
        page = (self.folder / "Old_a.html").read_text(encoding="utf-8")
        (self.folder / "damaged.html").write_text(page.replace("2026-06-0", "junk"), encoding="utf-8")
        (self.folder / "index.html").write_text("mine")
        assert "FileExists" in self.export("b").errors and (self.folder / "index.html").read_text() == "mine"
        assert "damaged.html" in self.export("c", force=True).warnings["NotInIndex"] and len(self.pages) == 3

    def test_needs_web_pages(self):
        with pytest.raises(BridgeError, match="-Format Html"):
            self.export("a", format="Markdown")

    def test_of_many_chats_reports_progress(self, cursor):
        for number in range(30):
            cursor.chat(f"n{number:02}")
            cursor.prompt(f"n{number:02}", "q")
        answer = self.export(*(f"n{number:02}" for number in range(30)))
        assert [item.share for item in answer if isinstance(item, Progress)] == [25 / 30, 1] and len(self.pages) == 30
