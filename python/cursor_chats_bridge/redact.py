"""Masking secrets, as a best effort.

Every pattern runs in linear time: a repeat is either bounded, or consumes what it scanned. The slower patterns run
only on text that passes a quick look, because all of a first import goes through here.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator

MASK = "[masked]"

_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_RUNS = bytes(ord("x") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_TOKEN = re.compile(
    r"""(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-\d-|[sr]k_(?:live|test)_|whsec_|pypi-AgE|GOCSPX-|dop_v1_
        |shp(?:at|ss|ca)_|dckr_pat_|lin_api_|sk-(?:ant|proj|svcacct|or)-|ya29\.)[\w-]{16,}
    | AIza[\w-]{30,} | A[KS]IA[0-9A-Z]{16}(?![0-9A-Z])
    | (?<![A-Za-z0-9])(?:(?:sk-|xai-)(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{20,} | (?:hf|npm|gsk)_[A-Za-z0-9]{30,})
    | (?<![\w-])(?:SG\.[\w-]{16,}\.[\w-]{16,} | eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]* | \d{8,10}:AA[\w-]{30,})
    | (?<=hooks\.slack\.com/services/)[\w/]{20,}""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----)((?:[^-]|-(?!----))*)(-+END)?")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{16,}")
_URL_PASSWORD = re.compile(r"(://[^\s:/@'\"]{0,200}:)(?![$<{%*\[])(?!\d+[/?#])[^\s/'\"]{1,200}(?=@[\w\[])")
_JAPANESE_PASSWORD = re.compile(r"(パスワード ?[:：=＝は] ?「?)(?![\[$<])[!-~]{6,}")

_HINTS = {
    hint: re.compile(
        hint + rb"""(?=\w{0,9}[\\"'\] \t]{0,23}[=:]|(?<=[ -]token) |(?<=--pass)word |(?<=-key) |(?<=[ =]))"""
    )
    for hint in (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"bearer ", b"basic ", b"sig=")
}
_SECRET_NAME = re.compile(
    rb"""(?:(?P<password>password|passwd|passphrase|pwd|_pass)|secret(?:_key_base)?|token|credentials?|[?&]sig
         |(?:api|access|secret|private|account|signing|encryption|master|license|subscription|auth)[_ -]?key)
    \\?["']?\]?(?::[ ]?(?:str|string)(?=[ ]=))?(?P<sign>[ \t]{0,20}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,20})
    | (?P<header>bearer|authorization["']?:[ ]["']?(?:basic|token))[ ] | --(?P<flag>password|token|api-key)[ ]""",
    re.VERBOSE,
)
_VALUE = re.compile(r"""(\\?["'`])(?P<quoted>[^\r\n]{1,2000}?)\1|(?P<bare>[!#-&*+\--:<-Z^_a-z|~]{1,2000})""")
_PLACEHOLDER = re.compile(
    r"[$%<{\[*]|\.\.\.|[xX]{3}|(?i:your[_ -]|(?:new |confirm )?password$)|[/~.]\w*/|[a-zA-Z]:[\\/]"
)
_REFERENCE = re.compile(
    r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?|[A-Z]+(?:_[A-Z0-9]+)+|[A-Za-z_]*(?i:token|key|secret|password)\d?"
)
_KEYWORD = re.compile(r"(?i:str|string|bytes|none|null|nil|true|false|undefined|required|optional|any|text|secretstr)")


def mask(text: str) -> str:
    # One byte a character, so that a position in it is a position in the text.
    lowered = text.encode("ascii", "replace").lower()
    has_long_word = b"x" * 20 in lowered.translate(_RUNS)
    if hints := [hint for hint in _HINTS if hint in lowered]:
        text = _mask_assignments(text, _secret_names(lowered, hints))
    if has_long_word or "eyJ" in text:
        text = _TOKEN.sub(MASK, text)
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(_mask_private_key, text)
    if "@" in text:
        text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
    if "パスワード" in text:
        text = _JAPANESE_PASSWORD.sub(rf"\1{MASK}", text)
    return text


def _mask_private_key(found: re.Match[str]) -> str:
    header, body, end = found.groups()
    if end and _BASE64.search(body):
        return f"{header}\n{MASK}\n{end}"
    # A key that was cut short, or code that only names the header.
    return header + _BASE64.sub(MASK, body[:8000]) + body[8000:] + (end or "")


def _secret_names(lowered: bytes, hints: list[bytes]) -> Iterator[re.Match[bytes]]:
    """Looks only where a hint is followed by a sign: searching all of the text took a sixth of an import."""
    for at in sorted(found.start() for hint in hints for found in _HINTS[hint].finditer(lowered)):
        name = _SECRET_NAME.search(lowered, max(at - 20, 0), at + 80)
        while name and name.end() <= at:
            name = _SECRET_NAME.search(lowered, name.end(), at + 80)
        if name and name.start() <= at:
            yield name


def _mask_assignments(text: str, names: Iterator[re.Match[bytes]]) -> str:
    pieces, done = [], 0
    for name in names:
        value = _VALUE.match(text, name.end()) if name.end() > done else None
        if value and _is_secret(name, value):
            start, end = value.span("quoted" if value["quoted"] else "bare")
            pieces += [text[done:start], MASK]
            done = end
    return "".join(pieces) + text[done:]


def _is_secret(name: re.Match[bytes], found: re.Match[str]) -> bool:
    value = found["quoted"] or found["bare"]
    if _PLACEHOLDER.match(value):
        return False
    is_password = bool(name["password"]) or name["flag"] == b"password"
    has_digit = any(map(str.isdigit, value)) and not (value.isdigit() and not is_password)
    if found["quoted"]:
        return len(value) >= 3 if is_password else " " not in value and len(value) >= (8 if has_digit else 16)
    after = found.string[found.end() : found.end() + 1]
    if after in ("(", "[") or _KEYWORD.fullmatch(value) or (_REFERENCE.fullmatch(value) and len(value) < 60):
        return False
    if has_digit:
        return len(value) >= (4 if is_password else 16 if name["header"] else 8)
    # A word with no digit is a secret in a settings file or a connection string, and a variable in code.
    sign = name["sign"] or b""
    if sign == b"=" and after not in (",", ")"):
        return len(value) >= (4 if is_password else 8)
    return is_password and sign.startswith(b":") and after in ("", "\r", "\n") and len(value) >= 6
