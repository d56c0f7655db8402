"""Masking secrets, as a best effort.

Every pattern runs in linear time: a repeat is either bounded, or consumes what it scanned. The slower patterns run
only on text that passes a quick look, because all of a first import goes through here.
"""

from __future__ import annotations

import re
import string

from . import secret_names

MASK = "[masked]"

_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_RUNS = bytes(ord("x") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
# A word also starts after an escaped line feed, a colour code, or the minus of a removed line.
_START = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=^-))"
_TOKEN = re.compile(
    r"""(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-\d-|[sr]k_(?:live|test)_|whsec_|pypi-AgE|GOCSPX-|dop_v1_
        |shp(?:at|ss|ca)_|dckr_pat_|lin_api_|sk-(?:ant|proj|svcacct|or)-|ya29\.)[\w-]{16,}
    | AIza[\w-]{30,} | A[KS]IA[0-9A-Z]{16}(?![0-9A-Z])
    | (?:(?<=[_-])|START)(?:(?:sk-|xai-)(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{20,} | (?:hf|npm|gsk)_[A-Za-z0-9]{30,})
    | START(?:SG\.[\w-]{16,}\.[\w-]{16,} | eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]* | \d{8,10}:AA[\w-]{30,})
    | (?<=hooks\.slack\.com/services/)[\w/]{20,}""".replace("START", _START),
    re.VERBOSE | re.ASCII | re.MULTILINE,
)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----)((?:[^-]|-(?!----))*)(-+END)?")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{16,}")
# Passwords known by where they stand, under a word that the text must contain. The first group is kept.
_PLACES = {
    word: re.compile(pattern)
    for word, pattern in {
        "@": r"(://[^\s:/@'\"]{0,200}:)(?![$<{*\[]|%(?![0-9A-F]{2}))(?!\d+[/?#])[^\s/'\"]{1,200}(?=@[\w\[])",
        "パスワード": r"(パスワード ?[:：=＝は] ?「?)(?![\[$<])[!-~]{6,}",
        "-SecureString": r"(-SecureString (?:-String |-AsPlainText |-Force ){0,3}['\"])(?!\$)[^'\"\n]{1,200}",
        "curl ": r"(curl [^\n]{0,200}?(?<= )(?:-u|--user) ['\"]?[^\s:]{1,100}:)(?![$<{%\[])[^\s'\"]{1,200}",
        "mysql": r"(mysql\w{0,9} [^\n|;&]{0,200}?(?<= )-p['\"]?)(?![$<{%\[])[^\s'\"]{4,200}",
    }.items()
}


def mask(text: str) -> str:
    # One byte a character, so that a position in it is a position in the text.
    lowered = text.encode("ascii", "replace").lower()
    has_long_word = b"x" * 20 in lowered.translate(_RUNS)
    text = secret_names.replace_values(text, lowered, MASK)
    if has_long_word or "eyJ" in text:
        text = _TOKEN.sub(MASK, text)
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(_mask_private_key, text)
    for word, place in _PLACES.items():
        if word in text:
            text = place.sub(rf"\1{MASK}", text)
    return text


def _mask_private_key(found: re.Match[str]) -> str:
    header, body, end = found.groups()
    if end and _BASE64.search(body):
        return f"{header}\n{MASK}\n{end}"
    # A key that was cut short, or code that only names the header.
    return header + _BASE64.sub(MASK, body[:8000]) + body[8000:] + (end or "")


def mask_and_name(text: str) -> tuple[str, tuple[str, ...]]:
    """The masked text, and the kinds of secret that were in it."""
    masked = mask(text)
    return masked, () if masked == text else ("secret",)
