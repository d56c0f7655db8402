"""Markdown as it is written in chats, parsed by markdown-it-py. Only this module needs that package."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Compilers underline code with tildes and carets. To CommonMark, such a line opens a code block.
_UNDERLINE = re.compile(r"[~^]{3,}")
_TILDE_FENCE = re.compile(r"~~~ ?[\w+#-]* *")
_BOLD = re.compile(r"\*\*(?!\s)((?:[^*`\n]|`[^`\n]*`){1,300})(?<!\s)\*\*")
_CODE_SPAN = re.compile(r"`[^`]+`")
# Nobody escapes a letter, a digit, or a dot other than the one after a list's number.
_PATH_SEPARATOR = re.compile(r"(?<!\\)\\[^\W_]|(?<![\\\d])\\\.")
# With the marks that begin a name such as __init__.py or *.tmp.
_BACKSLASH = re.compile(r"\\[_*]*")
_SIGN_OF_MARKDOWN = re.compile(
    r"^#{2,4} \S|^\|? ?:?---+:? ?\||^1\. .*\n+2\. |(?<![\w/*])\*\*[^\s*/][^*\n]*(?<![\s(])\*\*", re.MULTILINE | re.ASCII
)
_HARMLESS_LINK = re.compile(r"(?:https?://|mailto:).*|(?!//)[^:]*", re.IGNORECASE)


def is_written_in_markdown(text: str) -> bool:
    """Whether the text has a heading, a table, a numbered list or bold words, as pasted code and logs do not."""
    return bool(_SIGN_OF_MARKDOWN.search(text))


def parse(text: str, *, code_only: bool = False) -> tuple[list[str], list[Token]]:
    """The text's lines and tokens. In the lines of a table, a pipe inside code is escaped, as its writer meant."""
    parser, lines = _chat_parser(code_only), text.split("\n")
    tokens = parser.parse(text)
    for table in (token for token in tokens if token.type == "table_open"):
        for number in line_numbers(table):
            lines[number] = _CODE_SPAN.sub(lambda code: re.sub(r"(?<!\\)\|", r"\\|", code[0]), lines[number])
    mended = "\n".join(lines)
    return lines, tokens if mended == text else parser.parse(mended)


def line_numbers(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def to_html(tokens: list[Token]) -> str:
    parser = _chat_parser(False)
    return str(parser.renderer.render(tokens, parser.options, {}))


def text_token(text: str) -> Token:
    return Token("text", "", 0, content=text)


def markup_token(html: str) -> Token:
    """A token that is rendered as it is. No parser of chat text makes one."""
    return Token("html_inline", "", 0, content=html)


def is_inert(markdown: str) -> bool:
    """Whether a viewer that allows everything finds no HTML, image or script link in it, and no block left open."""
    for with_tables in (False, True) if "|" in markdown else (False,):
        parser, found = _permissive_parser(with_tables), dict[str, object]()
        blocks = parser.parse(f"{markdown}\n\n# End", found)
        if found.get("references") or blocks[-1].type != "heading_close":
            return False
        for token in (token for block in blocks for token in (block, *(block.children or ()))):
            # Past its limit of depth, the parser no longer looks.
            if token.type in ("html_block", "html_inline", "image") or token.level >= parser.options["maxNesting"] - 1:
                return False
            if not _HARMLESS_LINK.fullmatch(str(token.attrs.get("href", ""))):
                return False
    return True


@cache
def _permissive_parser(with_tables: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser.enable("table") if with_tables else parser


@cache
def _chat_parser(code_only: bool) -> MarkdownIt:
    parser = MarkdownIt("zero" if code_only else "js-default", {"html": False, "breaks": True, "maxNesting": 30})
    # A definition such as "[1]: text" would vanish from the page.
    parser.enable("fence").disable(["reference", "entity"])
    parser.block.ruler.at("fence", _fence, {"alt": ["paragraph", "blockquote", "list"]})
    if not code_only:
        parser.inline.ruler.before("escape", "path_separator", _path_separator)
        parser.inline.ruler.before("strikethrough", "underline", _underline)
        parser.inline.ruler.before("emphasis", "bold_without_spaces", _bold_without_spaces)
    return parser


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark's rule, except that tildes open a block only as three, alone or with a language."""
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return (not text.startswith("~") or bool(_TILDE_FENCE.fullmatch(text))) and fence(state, line, end, silent)


def _path_separator(state: StateInline, silent: bool) -> bool:
    """Keeps the backslashes of a paragraph that has a Windows path. CommonMark drops one before a dot, for instance."""
    return _has_windows_path(state.src) and _take_as_text(_BACKSLASH, state, silent)


@lru_cache(1)
def _has_windows_path(paragraph: str) -> bool:
    return bool(_PATH_SEPARATOR.search(_CODE_SPAN.sub("", paragraph)))


def _underline(state: StateInline, silent: bool) -> bool:
    return _take_as_text(_UNDERLINE, state, silent)


def _take_as_text(pattern: re.Pattern[str], state: StateInline, silent: bool) -> bool:
    """Whether the pattern matches here. What it matches is then plain text."""
    if not (found := pattern.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _bold_without_spaces(state: StateInline, silent: bool) -> bool:
    """Bold as in ``**「重要」**です``, which CommonMark refuses because no space stands beside the marks."""
    found = None if silent else _BOLD.match(state.src, state.pos, state.posMax)
    if not found or state.src[max(found.start() - 1, 0) : found.end() + 1].isascii():
        return False
    end = state.posMax
    state.pos, state.posMax = found.span(1)
    state.push("strong_open", "strong", 1)
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1)
    state.pos, state.posMax = found.end(), end
    return True
