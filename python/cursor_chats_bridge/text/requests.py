"""Recognises prompts that only say "continue"."""

from __future__ import annotations

import re
import unicodedata

_GO_ON = (
    "continue", "go on", "go ahead", "go for it", "go", "carry on", "keep going", "keep at it", "proceed", "resume",
    "next", "do it", "do that", "ok", "okay", "k", "yes", "y", "yeah", "yep", "yup", "sure", "alright", "sounds good",
    "続けて", "つづけて", "続き", "つづき", "続きを", "続行", "続行して", "継続", "継続して", "再開", "再開して",
    "進めて", "すすめて", "次", "次へ", "やって", "お願いします", "おねがいします", "お願い", "おねがい", "どうぞ",
    "はい", "うん", "ええ", "了解", "いいよ", "いいです", "オッケー", "オーケー",
)  # fmt: skip
# Politeness and filler, which count only beside one of the phrases above.
_FILLER = (
    "please", "pls", "plz", "thanks", "thank you", "now", "just", "then", "and", "great", "good",
    "ください", "下さい", "です", "では", "じゃあ", "そのまま", "それで", "よろしく", "ありがとう",
)  # fmt: skip
_LONGEST_PROMPT = 60


def _any_of(phrases: tuple[str, ...]) -> str:
    """A pattern for any of the phrases, longest first; an English one must be a whole word."""
    ordered = sorted(phrases, key=len, reverse=True)
    return "|".join(rf"(?<![a-z]){phrase}(?![a-z])" if phrase.isascii() else phrase for phrase in ordered)


_PHRASE = re.compile(_any_of(_GO_ON + _FILLER))
_PUNCTUATION = re.compile(r"[\s.,!;、。~〜]+")


def is_continuation(text: str) -> bool:
    """Whether a prompt says only "continue", "ok", "続けて" or the like. A question ("ok?") says more."""
    text = text.strip()
    if len(text) > _LONGEST_PROMPT:
        return False
    words = _PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    return not _PHRASE.sub("", words).strip() and any(phrase in _GO_ON for phrase in _PHRASE.findall(words))
