"""The sentences of a Markdown text, without its code blocks, quotations and markup."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_LIST_MARK = re.compile(r"(?:[-*+]\s|[•・]|\d{1,3}[.)]\s)\s*(?:\[[xX]\]\s*)?")
_EMPHASIS = re.compile(r"(?<![/*])\*\*(?![/*])|^#+\s|[\u2600-\u27bf\ufe0f\ufffd\U0001f000-\U0001faff]")
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=。)|(?<=[^\x00-\x7f][!?])")


class Sentence(NamedTuple):
    text: str
    # The heading, or the line ending in a colon, under which the sentence stands.
    heading: str


def sentences(text: str) -> Iterator[Sentence]:
    """The sentences in order, with full-width letters and typographic apostrophes made plain."""
    heading, is_code = "", False
    for raw in unicodedata.normalize("NFKC", text).replace("\u2019", "'").splitlines():
        line = raw.strip()
        if line.startswith(("```", "~~~")):
            is_code = not is_code
        elif line and not (is_code or line.startswith(">")):
            mark = _LIST_MARK.match(line)
            plain = " ".join(_EMPHASIS.sub("", line[mark.end() if mark else 0 :]).split())
            is_heading = line.startswith("#") or plain.endswith(":") or (not mark and line[:2] == line[-2:] == "**")
            if not mark and (is_heading or heading.endswith(":")):
                heading = ""
            yield from (Sentence(part, heading) for part in _SENTENCE_END.split(plain) if part)
            if is_heading and not (mark and heading):
                heading = _SENTENCE_END.split(plain)[-1]
