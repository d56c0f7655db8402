"""Recognises prompts that only answer the agent, such as "the second one"."""

from __future__ import annotations

import re
import unicodedata

from .requests import is_continuation

_ENGLISH = (
    r"first|second|third|fourth|fifth|last|latter|former|other|both|all|either|one|two|three|four|five|[a-e]"
    r"|\d{1,2}(?:st|nd|rd|th)?|options?|approach|alternative|choice|plan|step|suggestions?|idea|way|version|number"
    r"|the|that's|that|this|those|these|them|it|of|with|for|your|is|i'd|i|we|let's|lets|go|going|ahead|on|keep|carry"
    r"|do|use|take|pick|prefer|like|want|try|apply|implement|fix|make|changes?|so|as|you|said|suggested"
    r"|no|nope|not|instead|actually|rather|again|retry|still|same|error|fails|failing|broken|lgtm|looks|sounds"
    r"|fine|right|correct|exactly|perfect|agreed|approved|better|works"
)
_JAPANESE = (
    r"[\d一二三四五]+(?:番目|番|つ目|つめ|個目)|最初|最後|前者|後者|両方|どちらも|全部|すべて|それ|これ|そっち|こっち"
    r"|その|この|案|プラン|オプション|選択肢|方法|方針|方|ほう|やつ|もう一度|もう一回|いいえ|いや|やっぱり"
    r"|実装して|適用して|修正して|直して|いきましょう|行きましょう|いこう|[a-e\d](?![a-z\d])"
)
_PARTICLE = r"(?:にして|にします|がいい|です|で|を|に|の|も)?"
_CHOICE = re.compile(rf"(?<![a-z])(?:{_JAPANESE}|(?:{_ENGLISH})(?![a-z])){_PARTICLE}|[#():']")
_LONGEST_ANSWER = 80


def is_bare_answer(text: str) -> bool:
    """Whether a prompt means nothing without what came before: "continue", "yes, the second one", "2番目で"."""
    if len(text) > _LONGEST_ANSWER:
        return False
    words = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return is_continuation(text) or is_continuation("ok " + " ".join(_CHOICE.sub(" ", words).split()))
