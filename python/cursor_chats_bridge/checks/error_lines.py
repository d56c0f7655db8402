"""The lines of a program's output that state an error, and a form in which two runs' lines can be compared."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from ..shell.patterns import compiled
from ..text.terminal import clean_output

_MAX_LINE = 500


class Strength(IntEnum):
    """How clearly a line reports an error."""

    # It has a word such as "cannot", as many harmless lines do.
    MENTION = 1
    # It says that something failed, but not why.
    FAILURE = 2
    CAUSE = 3


# Searched for in lower case. Only a line with one of them is looked at more closely.
_KEYWORDS = (
    r"err[o!]|exception|fail|fatal|panic|not |cannot|can't|unable|no such|denied|refused|rejected|timed out|invalid"
    r"|killed|fault|abort|assert|conflict|traceback|node:int|offenses? det|\d ?/ ?\d+ (?:\w+ )?pass|passed:? \d+/"
    r"|\[ng\]|\ne[ :] |[✗✘✖✕❌]|エラー|失敗|ません"
)
_PATTERNS = {
    Strength.CAUSE: (
        r"(?:^|: |- )\W{0,4}(?:Uncaught |Unhandled exception\. )?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?: +[^\s{\[]"
        r"|(?:^\W{0,4}|[:-] |Type |Parse )(?i:error|fatal|fatal error|panic|エラー)(?: ?\[?[A-Z]+\d+\]?)? ?: +[^\s{\[]"
        r"|^E   +\S|^e: |^\s*\d+:\d+ +[Ee]rror\b|panicked at|^CONFLICT \(|! \[(?:remote )?rejected"
        r"|: (?:command not found|not found$|[Nn]o such file or directory|Permission denied|parse error near)"
        r"|is not recognized as|[Cc]annot find (?:the )?path|として認識され|Assert\.\w+(?:\(\))? [Ff]ail"
        r"|Segmentation fault|(?:^|\d )Killed(?:$|:|  )"
    ),
    Strength.FAILURE: (
        r"^\W{0,6}(?:FAIL(?:ED|URE)?|ERROR|FATAL|NG|not ok|Traceback|[Ff]ailed|npm (?:ERR!|error)|error)\b(?!:? +0\b)"
        r"|^\s*[✗✘✖✕❌](?!.*\b0 errors)|[:.\]] *\[?(?:FAIL(?:ED)?|Failed|失敗)\]?$|^\W*Error \w+ing\b"
        r"|(?i:not all \w+ pass|an error occurred|[1-9]\d* offenses? detected)|エラーが発生しました"
        r"|(?i:\b(\d+) ?/ ?(?!\1\b)\d+ (?:\w+ )?passed|passed:? (\d+)/(?!\2\b)\d)"
        r"|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)\b"
        r"|(?i:\b(?:build|compilation|tests?|checks?|command) (?:failed|error occurred))|FullyQualifiedErrorId"
        r"|^node:internal\S+:\d+$|[Ff]ail(?:ed|ures): +[1-9]|[1-9]\d*件?失敗|失敗しました|テスト失敗|^\s*失敗 "
    ),
    Strength.MENTION: (
        r"(?i)(?<!\b0 )(?<!no )(?<![\w/.-])(?:errors?|fail(?:ed|ure)|cannot|can't|could not|unable to|not found|no such"
        r"|denied|refused|timed out|invalid)(?![\w/-]|\.\w|:? +0\b)|Exception\b"
        r"|エラー|できません|見つかりません"
    ),
}
# Cursor's shell wrapper can end every output with "command not found: dump_zsh_state".
WRAPPER_NOISE = "sh_state"
# Warnings, passed tests, stack frames, counts of none, TAP's expected failures, and pointers to a log.
_HARMLESS = (
    r"^\W*(?i:warn|npm warn|ok \d|pass|(?:failed|failures|errors): +0\b)|^\s*(?:[✓✔√✅]|at )|\bwarning[ :]"
    rf"|complete log of this|[#(] ?TODO|{WRAPPER_NOISE}"
)


def _reported(text: str) -> Iterator[tuple[Strength, str]]:
    """Each line of clean output that reports an error, in order, with its strength."""
    lowered, keywords, start = "\n" + text.replace("İ", "I").lower() + "\n", compiled(_KEYWORDS), 0
    while keyword := keywords.search(lowered, start):
        start = lowered.index("\n", keyword.end())
        line = text[lowered.rindex("\n", 0, keyword.end()) : start - 1][:_MAX_LINE].rstrip()
        strength = next((strength for strength, pattern in _PATTERNS.items() if compiled(pattern).search(line)), None)
        if strength and not compiled(_HARMLESS).search(line):
            yield strength, " ".join(line.split())


def error_lines(text: str, at_least: Strength = Strength.MENTION) -> list[str]:
    """The lines that state an error, each once: first those that name a cause, and otherwise in order."""
    # A line that begins with a bracket or a quote is more often a log's than the program's own report.
    lines = sorted(_reported(clean_output(text)), key=lambda report: (-report[0], report[1][0] in "['\""))
    return list(dict.fromkeys(line for strength, line in lines if strength >= at_least))


def without_folders(line: str) -> str:
    """The line with each path of several parts cut down to its last."""
    return compiled(r"(?<![^\s'\"(\[=])(?:[A-Za-z]:)?(?:[\w.~@-]*[\\/]+){2,}(?=\w)").sub("", line)


def normalised(line: str) -> str:
    """The line in lower case, without folders, addresses and numbers. Codes such as TS2304 stay."""
    line = compiled(r"(?<![\w.~@-])(?:[a-z]:)?(?:[\w.~@-]*[\\/])+").sub("", line[:_MAX_LINE].lower())
    line = compiled(r"\b(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,}(?:-[\da-f]{4,})*|\d[\d.,:]*(?:m?s)?)\b").sub("", line)
    return " ".join(compiled(r"\w+").findall(line))


def signature(text: str) -> frozenset[str]:
    """A value that is equal for two outputs which report the same errors, and as many of them."""
    lines = error_lines(text, Strength.FAILURE) or error_lines(text)
    counts = compiled(r"(?i)\b\d+ (?:fail|error)|failed: +\d+").findall("\n".join(lines))
    return frozenset([*map(normalised, lines), *counts])
