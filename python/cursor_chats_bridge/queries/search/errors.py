"""Finding the messages that report the same error as a piece of output, whatever its numbers and paths."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from ...archive import messages
from ...archive.connection import Archive
from ...archive.messages import MessageRow
from ...archive.search import index_lookup, search_index
from ...archive.search.index_lookup import SearchScope
from ...checks.error_lines import Strength, error_lines, normalised
from ...text.strings import fold
from ...text.terminal import clean_output, unwrapped
from .vocabulary import FAILURE_WORDS, STOP_WORDS

# The text is scanned for the keywords of a few lines. Of the messages that have them, the latest are read.
_MAX_LINES, _MAX_KEYWORDS, _MAX_MESSAGES = 5, 5, 300
# A path or a file's name, with any line number, unless it is quoted and so part of what the error says.
_LOCATION = re.compile(r"(?<![^\s(\[])(?![^\s]*['\"`])\S*(?:[\\/]\S*|\w\.[a-z]{1,6}(?:[:(]\d\S*|:(?!\S)))")
# What stands before this is the prefix of a runner or a log.
_ERROR_START = re.compile(r"\w*(?:Error|Exception)(?: \[\w+\])?: |\b(?i:error|fatal|panic)(?: ?\[?[A-Z]+\d+\]?)?: ")
_PASS_SUMMARY = re.compile(
    r"(?im)\b\d+ (?:tests? )?pass(?:ed|ing)\b|^\W*(?:ok\b|passed!|build succe|all checks passed|compiled successfully)"
)


@dataclass
class Encounter:
    """The reports of an error in one chat."""

    # By message id, the message and its line.
    reports: dict[int, tuple[MessageRow, str]] = field(default_factory=dict)
    # The wordings that it holds, of those that were looked for.
    wordings: set[str] = field(default_factory=set)

    @property
    def last(self) -> tuple[MessageRow, str]:
        """The latest report. One that was not rewound comes before any that was."""
        return max(self.reports.values(), key=lambda report: (report[0].state == "current", report[0].position))


def has_pass_summary(output: str) -> bool:
    """Whether a program's output ends as that of a successful test run or build does."""
    return bool(_PASS_SUMMARY.search(clean_output(output[-2000:])))


def telling_lines(text: str, at_least: Strength = Strength.MENTION) -> dict[str, str]:
    """By their wording, the few lines that say most clearly what went wrong. "Build failed" says too little."""
    for strength in range(Strength.CAUSE, at_least - 1, -1):
        lines: dict[str, str] = {}
        for line in error_lines(text, Strength(strength)):
            if set(wording(line).split()) - STOP_WORDS - FAILURE_WORDS:
                lines.setdefault(wording(line), line)
            if len(lines) == _MAX_LINES:
                break
        if lines:
            return lines
    return {}


@lru_cache(maxsize=4096)
def wording(line: str) -> str:
    """The words of an error line that stay the same from one run, machine or terminal to another."""
    start = _ERROR_START.search(line)
    return normalised(fold(_LOCATION.sub("", line[start.start() if start else 0 :])))


def encounters(archive: Archive, lines: dict[str, str], scope: SearchScope) -> dict[int, Encounter]:
    """By chat number, the prompts and outputs that report one of these ``telling_lines``."""
    keywords = {words: _keywords(words, line) for words, line in lines.items()}
    ids = index_lookup.outputs_holding(archive, list(filter(None, keywords.values())), scope, _MAX_MESSAGES)
    by_chat: dict[int, Encounter] = {}
    for row in messages.load(archive, ids):
        text = row.text if row.kind == "prompt" else row.output or ""
        if search_index.is_from_bridge(row.command or row.tool, text):
            continue
        for report in _lines_holding(text, [words[0] for words in keywords.values() if words]):
            said = f" {wording(report)} "
            # pytest and others cut a long line, perhaps inside a word.
            if held := {
                words
                for words, line in lines.items()
                if (f" {words}" if line.endswith("...") else f" {words} ") in said
            }:
                encounter = by_chat.setdefault(row.chat, Encounter())
                encounter.reports.setdefault(row.id, (row, report))
                encounter.wordings |= held
    return by_chat


def _keywords(words: str, line: str) -> list[str]:
    """The words of a line that any report of its error holds as they stand. The most telling comes first."""
    stable = {word for word in re.findall(r"[^\W\d]+", line) if fold(word) in words}
    return sorted(stable, key=lambda word: (word.lower() in FAILURE_WORDS, -len(word), word))[:_MAX_KEYWORDS]


def _lines_holding(text: str, words: list[str]) -> list[str]:
    """The error lines that hold one of the words."""
    words = [word.lower() for word in words]
    # Both forms, since lines can be equally long by chance.
    lines = dict.fromkeys([*text.split("\n"), *unwrapped(text).split("\n")])
    near = "\n".join(line for line in lines if any(map(line.lower().__contains__, words)))
    return error_lines(near)
