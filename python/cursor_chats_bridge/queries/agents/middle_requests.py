"""The user's requests between a chat's first and its last, in a limited room."""

from __future__ import annotations

import re
from functools import lru_cache

from ...text.requests import is_continuation
from ...text.strings import one_line

_LENGTH = 200
# Words with which people lay down a rule, which holds long after its turn.
_RULE = (
    r"(?i)\b(?:never|always|must|do not|don['’]?t|should ?n['o’]?t|avoid|only|make sure|remember|instead|keep)\b"
    r"|ないで|ないこと|ないよう|禁止|必ず|絶対|常に|だめ|ダメ|不要"
)


def shortened(requests: list[str]) -> list[str]:
    """Each request once and on one line, without those that only say "continue"."""
    return list(dict.fromkeys(filter(None, (_shorten(text.strip()[:4000]) for text in requests))))


@lru_cache(maxsize=1024)
def _shorten(text: str) -> str:
    """The start of a request, and the rules that it states further on. Empty for "continue"."""
    if is_continuation(text):
        return ""
    line = one_line(text, 4000)
    if len(line) <= _LENGTH:
        return line
    opening, *rest = re.split(r"(?<=[.!?]) |(?<=。)|\n", text)
    rules = [sentence for sentence in rest if _states_rule(sentence)]
    return one_line(" ... ".join([one_line(opening, _LENGTH // 3), *rules]) if rules else line, _LENGTH)


@lru_cache(maxsize=1024)
def _states_rule(text: str) -> bool:
    return bool(re.search(_RULE, text))


def chosen(requests: list[str], room: int) -> list[str]:
    """Those that fit into so many characters, in order. Rules are kept first, then the latest."""
    kept = set()
    for text in sorted(requests, key=_states_rule)[::-1]:
        if len(text) + 3 <= room:
            kept.add(text)
            room -= len(text) + 3
    return [text for text in requests if text in kept]
