"""Finding values that are secret because of the name they are given, and telling them from ordinary code."""

from __future__ import annotations

import re
from collections.abc import Iterator

_HINTS = {
    hint: re.compile(
        hint + rb"""(?=\w{0,15}[\\"'*\] \t]{0,23}[=:>]|word (?:['"]|is )"""
        rb"|(?<=[ -]token) |(?<=--pass)word |(?<=-key) |(?<=[ =]))"
    )
    for hint in (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"bearer ", b"basic ", b"sig=")
}
_NAME = re.compile(
    rb"""(?P<name>(?P<password>password|passwd|passphrase|pwd)|(?P<weak>_pass|_key)|secret(?:_key_base)?|token
         |credentials?|[?&]sig
         |(?:api|access|secret|private|account|signing|encryption|master|license|subscription|auth)[_ -]?key)
    (?:_(?:\d|prod|production|staging|dev|test|live|local|old|new))?
    \\*["']?\]?(?:\*\*)?(?::[ ]?(?:str|string)(?=[ ]=))?
    (?P<sign>[ \t]{0,20}(?:=>|:=|=(?!=)|:\*\*(?=[ ])|:(?!:))[ \t]{0,20})
    | (?P<header>bearer|authorization["']?:[ ]["']?(?:basic|token))[ ]
    | (?P<flag>--password[ ]|password[ ]is[ ]|(?:-|with[ ])password[ ](?=["'])|<password>) | --(?:token|api-key)[ ]""",
    re.VERBOSE,
)
_VALUE = re.compile(r"""(\\{0,3}["'`])(?P<quoted>[^\r\n]{1,2000}?)\1|(?P<bare>[!#-&*+\--:=?-Z^_a-z|~]{1,2000})""")
# In a line of a .env file, brackets and commas belong to the value.
_REST_OF_LINE = re.compile(r"[!#-&(-:<-\[\]-~]{1,200}(?=\r?\n|$)")
_PLACEHOLDER = re.compile(
    r"""[%<{\[] | \*\* | \$(?:[{(]|[\w:.$/-]*$) | \.\.\. | [xX]{3} | (?i:your[_ -]|password$|.*\ password|password\ )
    | (?:~|\.{1,2}|/(?:[a-z]+|Users))(?:/|$) | [a-zA-Z]:[\\/] | [\^~>]=?\d+\.\d | \ [+.]\ |[),]""",
    re.VERBOSE,
)
_CALL = re.compile(r"[A-Za-z_][\w.]*[(\[](?:.{0,200}[)\]]|\s*$)", re.MULTILINE)
_PATH_OR_CONSTANT = re.compile(r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?|[A-Z]+(?:_[A-Z0-9]+)+")
_VARIABLE = re.compile(r"[A-Za-z_]*(?i:token|key|secret|password)\d?")
_TYPE = re.compile(r"[A-Za-z_]+\d+[A-Z_][A-Za-z_]{2,}")
_RANDOM = re.compile(r"(?:\d[A-Za-z]{1,9}){3}")
_KEYWORD = re.compile(r"(?i:str|string|bytes|none|null|nil|true|false|undefined|required|optional|any|text|secretstr)")


def replace_values(text: str, lowered: bytes, replacement: str) -> str:
    """``lowered`` is the text with one byte a character."""
    hints = [_HINTS[hint] for hint in _HINTS if hint in lowered]
    pieces, done = [], 0
    for name in _names(lowered, hints) if hints else ():
        if name.end() > done and (span := _secret_after(name, text)):
            pieces += [text[done : span[0]], replacement]
            done = span[1]
    return "".join(pieces) + text[done:] if pieces else text


def _names(lowered: bytes, hints: list[re.Pattern[bytes]]) -> Iterator[re.Match[bytes]]:
    """Looks only where a hint is followed by a sign: searching all of the text took a sixth of an import."""
    for at in sorted(found.start() for pattern in hints for found in pattern.finditer(lowered)):
        name = _NAME.search(lowered, max(at - 20, 0), at + 80)
        while name and name.end() <= at:
            name = _NAME.search(lowered, name.end(), at + 80)
        if name and name.start() <= at:
            yield name


def _secret_after(name: re.Match[bytes], text: str) -> tuple[int, int] | None:
    found = _VALUE.match(text, name.end())
    is_choice = "? " in text[max(name.start() - 3, 0) : name.start()]
    if not found or is_choice or _PLACEHOLDER.match(value := found["quoted"] or found["bare"]):
        return None
    # A name in capitals is a setting's, so a bare word after it is a value and not a variable.
    is_setting = bool(name["name"]) and text[name.start("name") : name.end("name")].isupper()
    is_password = bool(name["password"] or name["flag"]) or (is_setting and name["weak"] == b"_pass")
    if name["weak"] == b"_key" and not (is_setting and len(value) >= 20 and any(map(str.isdigit, value))):
        return None
    if found["quoted"]:
        return found.span("quoted") if _is_secret_text(value, is_password) else None
    whole = _REST_OF_LINE.match(text, name.end()) if is_setting and name["sign"] == b"=" else None
    if whole and re.search(r"[(\[,].", whole[0]) and not _CALL.match(text, name.end()):
        return whole.span()
    return found.span() if _is_secret_word(name, found, is_password, is_setting and b" =" not in name["sign"]) else None


def _has_digit(value: str, is_password: bool) -> bool:
    return any(map(str.isdigit, value)) and (is_password or not value.isdigit())


def _is_secret_text(value: str, is_password: bool) -> bool:
    if is_password:
        return len(value) >= 3
    return " " not in value and len(value) >= (8 if _has_digit(value, is_password) else 16)


def _is_secret_word(name: re.Match[bytes], found: re.Match[str], is_password: bool, is_setting: bool) -> bool:
    value, after, sign = found[0], found.string[found.end() : found.end() + 1], name["sign"] or b""
    is_code = not is_setting or after in (",", ")") or "_" in value
    if after in ("(", "[") or _KEYWORD.fullmatch(value) or (is_code and _VARIABLE.fullmatch(value)):
        return False
    if (_PATH_OR_CONSTANT.fullmatch(value) and not _RANDOM.search(value)) or (
        is_code and not is_password and _TYPE.fullmatch(value)
    ):
        return False
    if _has_digit(value, is_password):
        return len(value) >= (4 if is_password else 16 if name["header"] else 8)
    # A word with no digit is a secret in a settings file or a connection string, and a variable in code.
    if sign == b"=" and after not in (",", ")"):
        return len(value) >= (4 if is_password else 8)
    return is_password and sign.startswith(b":") and after in ("", "\r", "\n") and len(value) >= 6
