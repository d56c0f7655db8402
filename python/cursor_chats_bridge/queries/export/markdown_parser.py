"""Markdown as it is written in chats, parsed by markdown-it-py. Only this module needs that package."""

from __future__ import annotations

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Compilers underline code with tildes and carets. To CommonMark, such a line opens a code block.
_UNDERLINE = re.compile(r"[~^]{3,}")
_TILDE_FENCE = re.compile(r"~~~ ?[\w+#-]* *")
# Both marks stand at the edge of a word, unlike those of 2**3, f(**a) or src/**/*.py. Japanese has no spaces.
_BOLD = re.compile(
    r"(?<![\w*/])\*\*(?![\s*/])((?:[^*`\n]|\*(?!\*)|`[^`\n]*`){1,300})(?<![\s/(])\*\*(?![\w*])", re.ASCII
)
_CODE_SPAN = re.compile(r"`[^`]+`")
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
        parser, environment = _permissive_parser(with_tables), dict[str, object]()
        blocks = parser.parse(f"{markdown}\n\n# End", environment)
        if environment.get("references") or blocks[-1].type != "heading_close":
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
    # These would eat text: a line "[1]: note", the backslashes of paths, and the marks of __init__.py or *.tmp.
    parser.enable("fence").disable(["reference", "entity", "escape", "emphasis"])
    parser.block.ruler.at("fence", _fence, {"alt": ["paragraph", "blockquote", "list"]})
    if not code_only:
        parser.inline.ruler.before("strikethrough", "underline", _underline)
        parser.inline.ruler.before("emphasis", "bold", _bold)
    return parser


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark's rule, except that tildes open a block only as three, alone or with a language."""
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return (not text.startswith("~") or bool(_TILDE_FENCE.fullmatch(text))) and fence(state, line, end, silent)


def _underline(state: StateInline, silent: bool) -> bool:
    """Takes a run of tildes and carets as text."""
    if not (run := _UNDERLINE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


def _bold(state: StateInline, silent: bool) -> bool:
    """The one kind of emphasis that cannot be mistaken for a name, a wildcard or a sum."""
    bold = None if silent else _BOLD.match(state.src, state.pos, state.posMax)
    if not bold:
        return False
    end = state.posMax
    state.pos, state.posMax = bold.span(1)
    state.push("strong_open", "strong", 1)
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1)
    state.pos, state.posMax = bold.end(), end
    return True
