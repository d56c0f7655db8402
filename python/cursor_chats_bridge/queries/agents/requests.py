"""What the user asked for in a chat: the present goal, the rules stated on the way, and what a bare answer answers."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise

from ...archive import messages, selection
from ...archive.chats import ChatRow
from ...archive.connection import Archive
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...checks.error_lines import Strength, error_lines
from ...model import PROSE
from ...shell import path_kinds
from ...text.answers import is_bare_answer
from ...text.requests import is_continuation
from ...text.strings import one_line
from .recent_steps import RecentSteps

_LENGTH = 200
_MAX_READ = 4000
_MAX_MESSAGES = 500
# Words with which people lay down a rule, which holds long after its turn.
_RULE = (
    r"(?i)\b(?:never|always|must|from now on|avoid|make sure|remember|only use|use only|instead of|no new)\b"
    r"|(?<!\bi )(?<!\bwe )(?<!they )\b(?:do not|don['’]?t|should ?n['o’]?t)\b"
    r"|ないで|ないこと|ないよう|禁止|必ず|絶対|常に|今後|だめ|ダメ|不要"
)
# Words with which people begin a new task.
_NEW_TASK = (
    r"(?i)\b(?:(?:new|next|another|different|separate) (?:task|topic|feature|thing|subject)|unrelated|something (?:else"
    r"|(?:completely )?different)|(?:let['’]?s move|moving) on|switch(?:ing)? (?:gears|topics))\b"
    r"|別件|別の話|ところで|次のタスク|話は変わ"
)


def goal(first: MessageRow, recent: RecentSteps) -> MessageRow:
    """The request that began the present topic.

    A topic begins where the user says so, or where a request shares no word with those of the topic before it and its
    turn edits only files that the chat had not touched.
    """
    topic, words, files = first, _words(first.text), set[str]()
    for request, edited in _turns(recent):
        text = request.text[:_MAX_READ]
        is_apart = files and edited and not edited & files and not _words(text) & words
        is_new = is_bare_answer(topic.text) or re.search(_NEW_TASK, text[:_LENGTH]) or is_apart
        if is_new and len(_words(text)) >= 2 and not is_bare_answer(text) and not error_lines(text, Strength.FAILURE):
            topic, words = request, frozenset()
        words |= _words(text)
        files |= edited
    return topic


def _turns(recent: RecentSteps) -> list[tuple[MessageRow, set[str]]]:
    """Each request, with the files other than documentation that its turn edited."""
    turns: list[tuple[MessageRow, set[str]]] = []
    for step in recent.current:
        if recent.rows[step.id].is_request:
            turns.append((recent.rows[step.id], set()))
        elif turns and step.action == "edit" and not path_kinds.is_prose(step.path):
            turns[-1][1].add(step.path)
    return turns


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    """The stems of the longer words, which are those likely to name a subject."""
    pattern = r"(?!please|should|could|would|there|these|those|about|thank)\b[a-z]{5}|[一-鿿]{2}|[ァ-ヶー]{3,}"
    return frozenset(re.findall(pattern, text[:_MAX_READ].lower(), re.ASCII))


def answered_replies(archive: Archive, chat: ChatRow, requests: list[MessageRow]) -> dict[int, str]:
    """For each request that is a bare answer, such as "A" or "fix it", its id and the reply that it answers."""
    bare = {request.id for request in requests if is_bare_answer(request.text)}
    said = selection.ids(archive, Selection([chat.number], PROSE, ("current",)), "chat", _MAX_MESSAGES) if bare else []
    answer_of = {before: row_id for before, row_id in pairwise(said) if row_id in bare}
    return {answer_of[row.id]: row.text for row in messages.load(archive, list(answer_of)) if row.kind == "reply"}


def shortened(requests: list[MessageRow], answered: dict[int, str]) -> dict[str, bool]:
    """Each request once and on one line, with whether it states a rule. Those that only say "continue" are left out."""
    lines = {}
    for request in requests:
        if line := _shorten(request.text.strip()[:_MAX_READ]):
            question = " ".join(answered.get(request.id, "").split())
            lines[f'{line} (in reply to: "{ending(question, _LENGTH)}")' if question else line] = _states_rule(line)
    return lines


def ending(text: str, limit: int) -> str:
    return text if len(text) <= limit else "..." + text[3 - limit :]


@lru_cache(maxsize=1024)
def _shorten(text: str) -> str:
    """The start of a request, and the rules that it states further on. Empty for "continue"."""
    if is_continuation(text):
        return ""
    line = one_line(text, _MAX_READ)
    if len(line) <= _LENGTH:
        return line
    opening, *rest = re.split(r"(?<=[.!?]) |(?<=。)|\n", text)
    rules = [sentence for sentence in rest if _states_rule(sentence)]
    if not rules:
        return one_line(line, _LENGTH)
    return one_line(" ... ".join([one_line(opening, _LENGTH if _states_rule(opening) else 70), *rules]), 2 * _LENGTH)


@lru_cache(maxsize=1024)
def _states_rule(text: str) -> bool:
    """Whether the text states a rule, and is no pasted error with the same words."""
    return bool(re.search(_RULE, text)) and not error_lines(text, Strength.CAUSE)


def chosen(requests: dict[str, bool], room: int) -> list[str]:
    """Those that fit into so many characters, in order. Rules are kept first, the shortest first; then the latest."""
    kept = set()
    for text in [*sorted(filter(requests.get, requests), key=len), *reversed(requests)]:
        if text not in kept and len(text) + 3 <= room:
            kept.add(text)
            room -= len(text) + 3
    return [text for text in requests if text in kept]
