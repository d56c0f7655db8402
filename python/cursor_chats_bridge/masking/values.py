"""Reading a value out of text, and telling what it looks like: a placeholder, a name, a message or random."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

MASK = "[masked]"

Span = tuple[int, int]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """The pattern, compiled at its first use: a sync that finds nothing new compiles none."""
    return re.compile(pattern, re.VERBOSE | re.ASCII | re.MULTILINE)


# A rule reads no more of a value than this, which keeps it linear. The rest of a longer one is masked unread.
LONGEST_READ = 4000
# A quote ends at the first one like it, so that an empty string never runs on into the next.
_QUOTED = rf"""(?:[bruN@]|\$(?='))?(?P<quote>\\{{0,3}}(?:\"\"\"|'''|["'`]))
              (?P<value>[\w+/=.-]{{{LONGEST_READ}}}|(?:(?!(?P=quote))(?:\\.|[^\r\n\\])){{0,{LONGEST_READ}}}(?=(?P=quote)))"""
CODE_WORD = rf"[!\#-&*+\--:=?-Z^_a-z|~]{{1,{LONGEST_READ}}}"
SHELL_WORD = rf"[!\#-%(*-:=?-\[\]-_a-{{}}~](?:[!\#-%(-:=?-\[\]-_a-{{}}~]|&(?=\w)){{0,{LONGEST_READ}}}"

_PLACEHOLDER = r"""
    [<{\[] | %(?:[sdrvq](?![A-Za-z0-9])|\(|\d\$|\w+%|env\(|$) | \#\{ | .*?(?:\$[{(]|\{\{|\{\w*\}|\[masked\])
  | @\w+@ | __\w+__$ | !\w+!$
  | \$(?:[A-Za-z_][\w:.$/\[\]-]*|\d|[@*])?$ | \*\* | .{0,12}(?:\.\.\.|…|[xX]{4}|\*{4}) | [xX]{3}
  | [^A-Za-z0-9\x80-\U0010ffff]*$
  | (?i:(?:your|insert|replace|enter)[_\ -] | your(?:pass|api|token|secret|key) | .{0,40}[_\ -]here$
      | (?:redacted|masked|placeholder|todo|n/a)$)
  | (?:~|\.{1,2}|/(?:[a-z]+|Users))(?:/|$) | [a-zA-Z]:[\\/] | [a-z]{2,10}:// | (?:env|file|fd|arn|vault):
  | [\^~>=]{0,2}\d+\.\d+(?:\.[\dx]|$) | \ ?[+.%]\ | [),;] | ["']?\+[\w.$]+(?:[,()\[]|\+["']?$)
"""
_TECHNICAL_WORD = r"""(?i:(?:argon2|sha-?\d|md5|pbkdf2|base\d|aes-?\d|utf-?\d|[bs]crypt|oauth\d|1password
    |[ehr]s\d{3}|ed25519|(?:var)?char\(|u?int\d|(?:min|max)[:=(]).*
    |[\d.,+-]+[a-z]+|.*[a-z]\.[a-z]{2,4}(?::\d+)?|.*\w\(.*\)|.*/.*/.*)"""
_UNPRONOUNCEABLE = r"(?!ngth|ttps|html|nstr|ghts|ngs|sswd)[^aeiouy]{4} | q[^ul]"
_ENOUGH_TO_JUDGE = 120
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


class Value(NamedTuple):
    text: str  # Of a long value, only the start.
    span: Span
    is_quoted: bool


def value_at(text: str, start: int, bare: str = CODE_WORD) -> Value | None:
    """The quoted string or the bare word at a position. None if it is empty or a placeholder."""
    if match := regex(_QUOTED).match(text, start):
        value = Value(match["value"][:_ENOUGH_TO_JUDGE], match.span("value"), is_quoted=True)
    elif match := regex(bare).match(text, start):
        value = Value(match[0][:_ENOUGH_TO_JUDGE], match.span(), is_quoted=False)
    else:
        return None
    return None if is_placeholder(value.text) else value


def is_placeholder(value: str) -> bool:
    """Whether it stands for a secret or says where one is: a variable, a template, a path, stars."""
    return bool(regex(_PLACEHOLDER).match(value))


def words_of(name: str) -> list[str]:
    """The lower-case words and numbers of a name in any naming style."""
    return [word.lower() for word in regex(_WORD).findall(name)]


def has_digit(value: str) -> bool:
    return bool(regex(r"\d").search(value))


def is_mixed(value: str) -> bool:
    """Whether a word has letters and digits as a chosen password has, and is not a type, a name or a quantity."""
    value = value[:_ENOUGH_TO_JUDGE]
    is_word = regex(r"(?=.*[A-Za-z]{2})(?=.*\d)[!-~]{6,}").fullmatch(value)
    return bool(is_word and not regex(_TECHNICAL_WORD).fullmatch(value)) and not is_placeholder(value)


def looks_random(value: str) -> bool:
    """Whether letters, digits and case alternate more often than in a name, or the letters spell nothing."""
    value = value[:_ENOUGH_TO_JUDGE]
    if regex(r"[A-Za-z]+\d+(?:[A-Z][a-z]{2,}){2,}").fullmatch(value):  # A type, such as Ed25519PrivateKey.
        return False
    parts = [words_of(part) for part in regex(r"[A-Za-z0-9]+").findall(value)]
    changes = sum(len(words) - 1 for words in parts)
    long_words = [word for words in parts for word in words if len(word) > 3 and word.isalpha()]
    readable = sum(len(word) for word in long_words if not regex(_UNPRONOUNCEABLE).search(word))
    enough_changes = 6 if not has_digit(value) else 3 if len(value) < 20 or len(parts) > 1 else 1
    return changes >= enough_changes and readable < len(value) * 0.55
