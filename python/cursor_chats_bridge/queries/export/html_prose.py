"""A prompt, reply or thought as HTML. Nothing in it is live but links to the web, and no word of it is lost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from . import layout

if TYPE_CHECKING:
    from markdown_it.token import Token

_WORD = re.compile(r"[^\W_]+")
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
# Most messages have none of this outside their code spans, and are ten times faster without the parser.
_MARKUP = re.compile(r"[`*\[~|<]|^(?:[\s#>]|[-+] |[-=]+ *$|\d+[.)] )(?<!\n)", re.MULTILINE)
# How Cursor captions a quotation from a file.
_LINES_OF_FILE = re.compile(r"^(\d+):(\d+):(.+)")
_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DIFF_LINES = {"+": "<ins>{}</ins>", "-": "<del>{}</del>", "@": '<span class="hunk">{}</span>'}


def render(text: str, *, is_prompt: bool = False) -> str:
    """A prompt is shown as it was typed, apart from its code, unless it is plainly written in Markdown."""
    text = layout.prose(text)
    if not layout.can_parse(text):
        return _as_typed(escape(text))
    if not _MARKUP.search(_CODE_SPAN.sub("code", text)):
        return "".join(map(_with_code_spans, re.split(r"\n\s*\n", text)))
    from . import markdown_parser

    code_only = is_prompt and not markdown_parser.is_written_in_markdown(text)
    lines, tokens = markdown_parser.parse(text, code_only=code_only)
    return "".join(_block(block, source, code_only) for block, source in _top_blocks(tokens, lines))


def diff(text: str) -> str:
    lines = (_DIFF_LINES.get(line[:1], "<span>{}</span>").format(line) for line in escape(text).split("\n"))
    return '<pre class="diff"><code>' + "\n".join(lines) + "</code></pre>"


def preformatted(text: str) -> str:
    return f"<pre><code>{escape(text)}</code></pre>"


def _as_typed(html: str) -> str:
    return f'<p class="typed{" pasted" if layout.has_pasted_code(html) else ""}" dir="auto">{html}</p>\n'


def _with_code_spans(paragraph: str) -> str:
    return _as_typed(_CODE_SPAN.sub(r"<code>\1</code>", escape(paragraph)))


def _top_blocks(tokens: list[Token], lines: list[str]) -> Iterator[tuple[list[Token], str]]:
    """The tokens of each outermost block, with all of the text up to the next one."""
    starts = [(index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map]
    for (first, line), (end, end_line) in zip(starts, [*starts[1:], (len(tokens), len(lines))], strict=False):
        yield tokens[first:end], "\n".join(lines[line:end_line]).rstrip()


def _block(tokens: list[Token], source: str, code_only: bool) -> str:
    from . import markdown_parser

    if code_only and tokens[0].type != "fence":
        return _with_code_spans(source)
    html = markdown_parser.to_html([shown for token in tokens for shown in _for_page(token)])
    # Markdown drops the cells of a row that is too long, and whatever is nested too deeply.
    can_lose_words = tokens[0].type not in ("paragraph_open", "heading_open", "fence")
    if can_lose_words and Counter(_WORD.findall(source)) - Counter(_WORD.findall(html)):
        return _as_typed(escape(source))
    return html


def _for_page(token: Token) -> list[Token]:
    """The tokens that stand for this one on the page."""
    from .markdown_parser import markup_token, text_token

    if token.type == "fence":
        return [markup_token(_code_block(token.info.strip(), token.content.removesuffix("\n")))]
    if token.type == "image":
        link = markup_token(_link_tag(str(token.attrs["src"]), str(token.attrs.get("title", ""))))
        return [link, text_token(f"[image: {token.content}]" if token.content else "[image]"), markup_token("</a>")]
    if token.type == "link_open":
        return [markup_token(_link_tag(str(token.attrs["href"]), str(token.attrs.get("title", ""))))]
    if token.type in ("heading_open", "heading_close"):
        # The page has the first two levels.
        token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    elif token.type == "list_item_open" and token.info:
        token.attrs["value"] = token.info
    elif token.type == "paragraph_open":
        token.attrs["dir"] = "auto"
    elif token.children:
        token.children = [shown for child in token.children for shown in _for_page(child)]
    return [token]


def _link_tag(target: str, title: str) -> str:
    """Only a link to the web can be followed. One to a file would lead into the reader's own disk or network."""
    href = f' href="{escape(target)}" rel="noopener noreferrer"' if _WEB_LINK.match(target) else ""
    return f'<a{href} title="{escape(layout.label(f"{title} {unquote(target)}"))}">'


def _code_block(caption: str, code: str) -> str:
    block = diff(code) if caption in ("diff", "patch") else preformatted(code)
    caption = _LINES_OF_FILE.sub(r"\3, lines \1–\2", caption)
    return f"<figure><figcaption>{escape(caption)}</figcaption>{block}</figure>\n" if caption else block + "\n"
