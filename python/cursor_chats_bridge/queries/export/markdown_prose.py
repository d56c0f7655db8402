"""A prompt or reply as Markdown that is safe to render: its code is kept, and its HTML and images become text."""

from __future__ import annotations

import re

from . import layout

# Without any of these, a text is safe as it is.
_RISK = re.compile(r"<|!\[|\][(:]|```|~~")
_CODE_SPAN = r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)"
# An escape, or the target of a link to the web or to a file.
_TO_KEEP = r"\\.|\]\((?=https?://|(?!//)[\w./#-]+\))"
# A lone backtick is among them: paired with one on another line, it would change what counts as code.
_TO_ESCAPE = r"(?P<live><(?=[A-Za-z/!?])|!(?=\[)|(?<=\])[(:]|`+|[~^]{3,})"
_PROSE = re.compile(rf"{_CODE_SPAN}|{_TO_KEEP}|{_TO_ESCAPE}|(?P<address>(?i:https?://|ftp://|www\.)\S*)")
_IN_ADDRESS = re.compile(f"{_TO_KEEP}|{_TO_ESCAPE}")


def render(text: str, *, is_prompt: bool = False) -> str:
    """Text that cannot be shown to be safe goes into a code block, whole."""
    # Indented, the first line could continue a list of the message before.
    text = layout.prose(text).lstrip()
    if not layout.can_parse(text):
        return fenced(text) if _RISK.search(text) else text
    from . import markdown_parser

    if (
        is_prompt
        and layout.has_pasted_code(text)
        and not markdown_parser.is_written_in_markdown(text)
        and "```" not in text
    ):
        return fenced(text)
    if not (_RISK.search(text) or "|" in text or (is_prompt and "\n" in text)):
        return text
    defused = _defused(text, keep_line_ends=is_prompt)
    return defused if not _RISK.search(defused) or markdown_parser.is_inert(defused) else fenced(text)


def fenced(code: str, language: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code}\n{fence}"


def literal(line: str) -> str:
    """A title, path or other single line, with nothing in it left to count as Markdown."""
    return re.sub(r"[`*\[\]&~]|\\(?!\w)|\\(?=_)|(?<![^\W_])_", r"\\\g<0>", layout.label(line)).replace("<", "&lt;")


def _defused(text: str, keep_line_ends: bool) -> str:
    from .markdown_parser import line_numbers, parse

    lines, tokens = parse(text)
    code = {number for token in tokens if token.type in ("fence", "code_block") for number in line_numbers(token)}
    lines = [line if number in code else _PROSE.sub(_escaped, line) for number, line in enumerate(lines)]
    for paragraph in (token for token in tokens if keep_line_ends and token.type == "paragraph_open"):
        for number in line_numbers(paragraph)[:-1]:
            lines[number] += "  "
    last = tokens[-1] if tokens else None
    # A reply that was stopped can end inside its code.
    if last and last.type == "fence" and len(re.findall(".*\n|.+", last.content)) + 2 > len(line_numbers(last)):
        lines.append(last.markup)
    return "\n".join(lines)


def _escaped(match: re.Match[str]) -> str:
    if match.lastgroup == "address":
        # A viewer that links bare addresses takes a backslash or a backtick for part of one, and the tag for a tag.
        return _IN_ADDRESS.sub(_escaped, match[0].replace("<", "&lt;").replace("`", "&#96;"))
    return "".join(f"\\{character}" for character in match[0]) if match["live"] else match[0]
