"""A review as the description of a pull request."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...text.strings import one_line

if TYPE_CHECKING:
    from .findings import CheckResult
    from .review import Review
    from .work import ReviewedFile

# GitHub takes 65,536 characters. With these limits, the sections stay below that.
_ITEMS, _CHARACTERS = 20, 250
_REQUEST_CHARACTERS, _FILES = 600, 60


def pull_request(review: Review) -> str:
    """The text. All that comes from a chat or from git stands in code spans, where it can link or mention nothing."""

    def code(text: str, limit: int = _CHARACTERS) -> str:
        # These paths hold the user's name, and mean nothing to a reader.
        text = _with_folder_as(".", review.workspace_path, text)
        return _code_span(one_line(_with_folder_as("~", str(Path.home()), text), limit))

    claims = [claim for claim in review.claims if claim.verdict != "supported"]
    rules = [rule for rule in review.rules if rule.verdict == "broken"]
    sections = [
        _section("Requested", [code(request, _REQUEST_CHARACTERS) for request in review.requests]),
        _section("Needs attention", [code(alert) for alert in review.alerts]),
        _section("Checks", [f"{_outcome(check)}: {code(_with_summary(check))}" for check in review.checks]),
        _section("Claims that the record does not bear out", [f"{code(c.text)}: {code(c.evidence)}" for c in claims]),
        _section("Broken rules", [f"{code(rule.text)}: {code(rule.evidence or '')}" for rule in rules]),
        _section("Still to do", [code(todo) for todo in review.open_todos]),
        _section("Commits", [f"{commit.hash[:7]} {code(commit.subject, 100)}" for commit in review.commits], _FILES),
        _section("Files", [f"{code(file.path, 100)} {_change(file)}" for file in review.files], _FILES),
        _section("Cursor chats", [code(chat.chat_name, 100) for chat in review.chats]),
    ]
    if not review.checks:
        sections[2] = "## Checks\n\nNo test, build or linter run is recorded.\n"
    return "\n".join(filter(None, sections))


def _with_folder_as(name: str, folder: str | None, text: str) -> str:
    """The text with a short name for a folder, however its slashes and letter case are written."""
    parts = re.split(r"[\\/]", folder.rstrip("\\/")) if folder else []
    pattern = r"(?<![\w.])" + r"[\\/]+".join(map(re.escape, parts)) + r"(?![\w-])"
    return re.sub(pattern, name, text, flags=re.IGNORECASE) if len(parts) > 1 else text


def _section(title: str, items: list[str], limit: int = _ITEMS) -> str:
    shown = items[:limit] + ([f"and {len(items) - limit:,} more"] if len(items) > limit else [])
    return f"## {title}\n\n" + "".join(f"- {item}\n" for item in shown) if items else ""


def _code_span(line: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"


def _outcome(check: CheckResult) -> str:
    return f"**{check.verdict.replace('_', ' ')}**" + (", before later edits" if check.is_outdated else "")


def _with_summary(check: CheckResult) -> str:
    return one_line(check.command, 120) + (f" ({check.summary})" if check.summary else "")


def _change(file: ReviewedFile) -> str:
    lines = "" if file.lines_added is None else f", +{file.lines_added} -{file.lines_removed or 0}"
    return f"({file.change}{lines}{'' if file.chat_ids else ', by no recorded edit'})"
