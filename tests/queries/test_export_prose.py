"""Chat text in an export is rendered, stays text, and loses nothing."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from cursor_chats_bridge.queries.export import html_prose, layout, markdown_prose
from support.html_text import Page

TRACEBACK = (
    'Traceback:\n  File "C:\\app\\.venv\\__init__.py"\n    x = a[1] / b\n~~~~~~^^^^^^\n<img src=x onerror=alert(1)>'
)
HARMLESS_TAGS = set("p br h1 h2 h3 h4 h5 h6 ul ol li em strong s code pre a hr blockquote figure figcaption".split())  # noqa: SIM905
HARMLESS_TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "span", "ins", "del"}
PIECES = [
    *("\n", "\n", "\n", "\n\n", " ", "  ", "    ", "\t", "\r", "> ", "- ", "1. ", "# ", "---", "\\", "&#106;", "語"),
    *("`", "``", "```", "````", "~~~", "~~~~^^", "**", "*", "_", "|", "|-|-|", "[", "]", "(", ")", "]: ", "!", '"'),
    *("<img src=x>", "<script>", "<!--", "![a](b)", "](javascript:x)", "<javascript:x>", "](http://", "](//h/s)"),
    *("WORD", "WORD", "WORD", "WORD"),
]


def viewed(markdown):
    """The Markdown in a viewer that lets HTML and every link through."""
    viewer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    viewer.validateLink = lambda url: True
    return Page(viewer.render(markdown))


def random_texts(count):
    rng = random.Random(17)
    for _ in range(count):
        pieces = rng.choices(PIECES, k=rng.randint(1, 30))
        yield "".join(piece.replace("WORD", f"w{number}x") for number, piece in enumerate(pieces))


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("See `a<b>`.\n\nDone", '<code>a&lt;b&gt;</code>.</p>\n<p class="typed" dir="auto">Done'),
        ("one\n- two", "<li>two</li>"),
        ("## Result", "<h4>Result</h4>"),
        ("a **bold** `<b>`", "a <strong>bold</strong> <code>&lt;b&gt;</code>"),
        ("|a|b|\n|-|-|\n|`int | None`|2|", "<td><code>int | None</code></td>\n<td>2</td>"),
        ("原因は**「正規化」**と**`f()`**です", "<strong>「正規化」</strong>と<strong><code>f()</code></strong>です"),
        ("```diff\n-a\n+b\n```", "<del>-a</del>\n<ins>+b</ins>"),
        ("~~~python\nx\n~~~", "<figcaption>python</figcaption><pre><code>x</code>"),
        ("```3:5:app.py\nx\n```", "<figcaption>app.py, lines 3–5</figcaption>"),
        ("[docs](https://example.com/a)", '<a href="https://example.com/a" rel="noopener noreferrer"'),
        ("[app](src/app.py)", '<a title="src/app.py">app</a>'),
    ],
)
def test_reply_is_rendered(markdown, html):
    assert html in html_prose.render(markdown)


@pytest.mark.parametrize(
    "text",
    [
        "before\n~~~ DO NOT DEPLOY ~~~\nafter",
        "error here\n~~~~~~\nand here\n~~~~~~",
        "x\n~~~~^^^~~~~",
        "[1]: footnote",
        "|a|\n|-|\n|b|beyond the header|",
        ">" * 200 + " deep",
    ],
)
def test_reply_loses_no_line(text):
    assert text in Page(html_prose.render(text)).text


@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\田中 太郎\.cursor\mcp.json",
        r"src\_build\.cache\*.tmp",
        r"app\models\__init__.py",
        r"\\server\share\(old)",
    ],
)
def test_windows_path_in_a_reply_keeps_its_backslashes(path):
    assert f"<strong>Edit</strong> {path} now" in html_prose.render(f"**Edit** {path} now")


@pytest.mark.parametrize(
    "text",
    [
        "mill/__init__.py and a __main__ guard",
        "_private_ or *test*, *.py and *.pyi",
        "src/**/*.py and docs/**/*.md or **/a/**",
        "2*3*4 is 2**3 + 4**2",
        "f(*args, **options) or g(**a) and h(**b)",
        r"grep a\|b\(c\) 2 \* 3",
    ],
)
def test_names_patterns_and_sums_stay_as_written(text):
    assert f"<strong>See</strong> {text} now" in html_prose.render(f"**See** {text} now")


@pytest.mark.parametrize("text", [TRACEBACK, "# note\nf(*a, **b)\n- x\n+ y\n---", "ls `\n  -Force `\n  -Name"])
def test_prompt_is_shown_as_it_was_typed(text):
    assert Page(html_prose.render(text, is_prompt=True)).text.strip() == text


def test_prompt_has_its_code_set_off_and_its_markdown_rendered():
    assert "<pre><code>x = 1</code>" in html_prose.render("see\n```\nx = 1\n```", is_prompt=True)
    assert "<h4>Task</h4>" in html_prose.render("## Task\ndo it", is_prompt=True)


@pytest.mark.parametrize("is_prompt", [True, False])
@pytest.mark.parametrize("text", [TRACEBACK, "~~~ DO NOT DEPLOY ~~~\n<img src=x onerror=alert(1)>"])
def test_markdown_of_a_line_of_tildes_stays_text(text, is_prompt):
    page = viewed(markdown_prose.render(text, is_prompt=is_prompt))
    assert "img" not in page.tags and all(line in page.text for line in text.split("\n")[-2:])


@pytest.mark.parametrize("text", ["http://x<img src=y>", "www.x\\<img src=y>", "http://x`<img src=y>`"])
def test_tag_after_a_bare_address_is_not_left_to_a_backslash_or_backtick(text):
    assert "<" not in markdown_prose.render(text) + markdown_prose.literal(text)


def test_ordinary_markdown_is_exported_as_it_is():
    text = "## Done\n\n- `List<int>` in [app](src/app.py), **a** [b](https://example.com)\n  ```html\n  <b>\n  ```"
    assert markdown_prose.render(text) == text


def test_text_past_the_limit_is_not_parsed():
    text = "**a** <b> " * layout.MAX_PARSED
    assert Page(html_prose.render(text)).tags == {"p"} and markdown_prose.render(text).startswith("```text\n")


def test_any_text_gives_harmless_html_with_all_its_words():
    for number, text in enumerate(random_texts(1500)):
        html = html_prose.render(text, is_prompt=number % 3 == 0)
        page = Page(html)
        assert page.tags <= HARMLESS_TAGS and all(link.startswith("http://") for link in page.links), text
        assert all(word in html for word in re.findall(r"w\d+x", text)), text


def test_any_texts_in_a_row_give_harmless_markdown():
    texts = list(random_texts(1500))
    for first, second in zip(texts[::2], texts[1::2], strict=True):
        parts = [
            markdown_prose.literal(first),
            markdown_prose.render(first, is_prompt=True),
            markdown_prose.render(second),
        ]
        markdown = "# " + "\n\n".join([*parts, "# The end"])
        page = viewed(markdown)
        assert page.tags <= HARMLESS_TAGS and not re.search(r"(?m)^(javascript|//)", "\n".join(page.links)), markdown
        assert page.text.endswith("\nThe end\n"), markdown
