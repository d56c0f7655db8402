"""A line for Claude about an earlier Cursor chat that its prompt, or the error of its command, clearly concerns."""

from __future__ import annotations

import re

from ...archive.chats import ChatRow
from ...archive.search.index_lookup import SearchScope
from ...checks.error_lines import Strength
from ...home.claude_sessions import Session
from ...text import when
from ..context import QueryContext
from ..lookup import scope
from ..search import errors, related
from ..search.fixes import fix_after
from .wording import RECORD, chat_label, quoted

# A note holds up the prompt, so it scans for fewer lines and reads fewer chats than a search does.
_MAX_TEXT, _MAX_LINES, _MAX_CHATS = 100_000, 2, 3
# A linter's finding says itself what to do, so a chat that broke the same rule has nothing to add.
_LINTER_RULE = re.compile(r"\b(?:(?:S|SA|CA|IDE)\d{3,4}|[EFW]\d{3}|TS6133)\b|^\d+:\d+ error ")
# Nor has one that also ran a command in the wrong folder.
_WRONG_FOLDER = re.compile(r"(?i)cannot find (?:the )?path|no such file|file does not exist|not a git repo|MSB1003")


def for_prompt(context: QueryContext, session: Session, prompt: str, within: SearchScope | None = None) -> str:
    """The note, or nothing, which is usual, by default from this project. The session records the chat."""
    within = within or _project(context)
    # The words of another error of the same kind would match too well.
    if lines := _causes(prompt):
        return _same_error(context, session, lines, within, must_be_fixed=False)
    if _LINTER_RULE.search(prompt[:_MAX_TEXT]):
        return ""
    if not (match := related.chat_about(context, prompt, within)) or match.chat.chat_id in session.reminded:
        return ""
    return _note(session, match.chat, "was about this", match.line)


def for_failure(context: QueryContext, session: Session, output: str) -> str:
    """Like ``for_prompt``, for a command that failed with an error which a chat got past."""
    return _same_error(context, session, _causes(output), _project(context), must_be_fixed=True)


def _project(context: QueryContext) -> SearchScope:
    context.refresh()
    return SearchScope(scope.within(context, scope.current_project(context)))


def _causes(text: str) -> dict[str, str]:
    return dict(list(errors.telling_lines(text[-_MAX_TEXT:], Strength.CAUSE).items())[:_MAX_LINES])


def _explains_itself(line: str) -> bool:
    return bool(_LINTER_RULE.search(line) or _WRONG_FOLDER.search(line))


def _same_error(
    context: QueryContext, session: Session, lines: dict[str, str], within: SearchScope, must_be_fixed: bool
) -> str:
    lines = {words: line for words, line in lines.items() if not _explains_itself(line)}
    encounters = errors.encounters(context.archive, lines, within).values()
    reports = sorted((encounter.last for encounter in encounters), key=lambda report: -report[0].time)
    # Once one chat has been named for an error, the others that met it add nothing.
    if any(context.chat(row.chat).chat_id in session.reminded for row, _ in reports):
        return ""
    for row, line in reports[:_MAX_CHATS]:
        fix = fix_after(context, row)
        # An error that went away on a retry, or in another folder, has no fix to tell of.
        if fix.outcome == "fixed" and (fix.edits or fix.commands):
            advice = "search_chats with the error gives the fix."
            return _note(session, context.chat(row.chat), "got past this error", line, advice)
    if must_be_fixed or not reports:
        return ""
    return _note(session, context.chat(reports[0][0].chat), "met this error", reports[0][1])


def _note(session: Session, chat: ChatRow, relation: str, line: str, advice: str = "get_chat has it.") -> str:
    session.reminded.append(chat.chat_id)
    opening = f"The Cursor chat {chat_label(chat)} of {when.local(chat.last_time):%Y-%m-%d} {relation}"
    return f"{opening}: {quoted(line, 200)}. The tool {advice} {RECORD}"
