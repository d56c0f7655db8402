"""Where the secret is, once a rule's pattern has matched. Each function yields spans of the text."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable, Iterator

from .values import SHELL_WORD, Span, has_digit, is_mixed, is_placeholder, looks_random, regex, value_at

Locate = Callable[[re.Match[str], str], Iterator[Span]]

# A command's arguments: up to a separator or the end of the line, over quoted text and continued lines.
ARGUMENTS = r"""(?:\.exe)?(?=[\s"'])
    (?:(?<=\ )"[^"\n]{0,300}" | (?<=\ )'[^'\n]{0,300}' | [\\`^]\r?\n | &(?=\w) | [^\n|;&`]){0,1000}"""
# Between an option and its value, in a shell or in a list of arguments.
GAP = r"""(?:=|\ {1,20}(?:[\\`^]\r?\n\ {0,40})?|["'],\ ?(?=["']))"""

# How far a key or a manifest is followed, where nothing marks its end.
_LONGEST_KEY = 16_000
_NO_WORDS = r"(?:\\[rn]|[bu](?=[\"'])|<br>|[^A-Za-z]){0,80}"
_WORD_OF_A_MANUAL = r"""(?:[A-Z]+(?:_[A-Z]+)*|[\d.]+:[\d:]+|(?i:pass(?:word|wd|phrase)?|pwd?|token|secret|key
    |string|value|stdin|options?|flags?|arguments?|switch|parameter|true|false|and|or|is|to|for|the|with
    |if|in|on|as|a|an|of|was|will|can|are|not|that|when|instead|requires?|must|prompts?|user(?:name)?))[.,:)]{0,2}"""
_START_OF_A_CLAUSE = r"[a-z]+\ (?:the|an?|from|to|is|are|of|for|and|or|that|it|you|be|in|on|with|as)\s"
_NOT_A_PASSWORD = r"""(?i:argon2|sha-?\d|md5|pbkdf2|base64|aes-?\d|utf-?8|[bs]crypt|null|none|true|false|string|\.env
    |1password|oauth2|keycloak)"""


def whole_match(match: re.Match[str], text: str) -> Iterator[Span]:
    """A token, unless it is a sample such as a row of x's."""
    if not regex(r"(?i:x{8}|your[_-]|[_-]here$)").search(match[0]):
        yield match.span()


def random_match(match: re.Match[str], text: str) -> Iterator[Span]:
    """A token whose prefix also starts ordinary names."""
    if looks_random(match[0]) or regex(r"[A-Za-z0-9]{32}").search(match[0]):
        yield from whole_match(match, text)


def secret_group(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", unless it is a placeholder."""
    start, end = match.span("secret")
    value = text[start:end]
    if not is_placeholder(value) and not regex(r"(?i:pass(?:word|wd)?|pwd?|token)\]*|[A-Z]+(?:_[A-Z]+)+").fullmatch(
        value
    ):
        yield start, end


def whole_group(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", whatever it holds."""
    yield match.span("secret")


def random_group(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", if it looks generated."""
    if looks_random(text[slice(*match.span("secret"))]):
        yield from secret_group(match, text)


def mixed_group(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", if it could not be a word of a sentence or a variable."""
    start, end = match.span("secret")
    value = text[start:end]
    is_name = regex(r"[A-Za-z_]{2,}\d{0,2}(?:[._-][A-Za-z]{2,}\d{0,2})+\.?|[a-z]+(?:[A-Z][a-z]+)+\d?").fullmatch(value)
    if looks_random(value) or (not is_name and (has_digit(value) or value.endswith("="))):
        yield from secret_group(match, text)


def chosen_group(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", where only its look tells a password from a name or a word."""
    value = text[slice(*match.span("secret"))]
    if is_mixed(value) or (len(value) >= 16 and " " not in value and looks_random(value)):
        yield from secret_group(match, text)


def next_argument(match: re.Match[str], text: str) -> Iterator[Span]:
    """The argument that follows the match."""
    return _argument_at(text, match.end())


def after(option: str) -> Locate:
    """The value of each such option within the matched command. Letter case counts, as it does for the program."""

    def locate(match: re.Match[str], text: str) -> Iterator[Span]:
        for given in regex(rf"""(?<=[\s"'])(?:{option})""").finditer(text, match.start(), match.end()):
            yield from _argument_at(text, given.end())

    return locate


def _argument_at(text: str, start: int) -> Iterator[Span]:
    value = value_at(text, start, SHELL_WORD)
    if not value or len(value.text) < 3:
        return
    is_next_option = regex(r"-|/[A-Za-z]{1,15}(?:[:/]|$)").match(value.text) and not value.is_quoted
    if is_next_option or regex(r"[ (]|--?[A-Za-z-]+$").match(value.text):
        return
    is_in_a_sentence = not value.is_quoted and regex(_START_OF_A_CLAUSE).match(text, start)
    if not is_in_a_sentence and not regex(_WORD_OF_A_MANUAL).fullmatch(value.text):
        whole = text[slice(*value.span)]
        yield value.span[0], value.span[0] + len(whole if value.is_quoted or "(" in whole else whole.rstrip("),"))


def before_address(match: re.Match[str], text: str) -> Iterator[Span]:
    """The password of "user:password" just before the match."""
    login = regex(r"""\w:([^\s:@"'`]{3,100})\Z""").search(text, max(match.start() - 102, 0), match.start())
    if login and not is_placeholder(login[1]) and not regex(_WORD_OF_A_MANUAL).fullmatch(login[1]):
        yield login.span(1)


def encoded_login(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", if it is "user:password" in base64."""
    start, end = match.span("secret")
    try:
        login = binascii.a2b_base64(text[start:end] + "==").decode("latin-1")
    except binascii.Error:
        return
    if ":" in login and login.isascii() and login.strip().isprintable():
        yield start, end


def net_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The argument after the share in "net use", or after the account in "net user"."""
    switches = r"""(?:\ +/(?:"[^"\n]*"|[^\s"])+)*"""
    share = r"""use(?:\ +(?:[a-z]:|\*))?\ +(?:"\\\\[^"\n]+"|\\\\\S+)"""
    account = r"user\ +[^\s/]+(?=\ +\S+(?:\ +/|\r?$))"
    if command := regex(rf"(?<!\w)(?<!\.)net\ (?:{share}|{account}){switches}\ +").match(match.string, *match.span()):
        yield from _argument_at(text, command.end())


def sql_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """What follows IDENTIFIED BY in a statement. The same words in a sentence are left."""
    if regex(r"(?:create|alter)\ user|grant\ |'@'").search(match.string, max(match.start() - 200, 0), match.start()):
        yield from _argument_at(text, match.end())


def cjk_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret". A sentence about passwords often names an algorithm or a variable there."""
    value, rest = match["secret"], text[match.end() : match.end() + 3]
    if regex(_NOT_A_PASSWORD).match(value):
        return
    ends_the_statement = regex(r"""\r?$|[」』]|\ ?です|["'`]\ ?です""").match(rest) and not regex(r"\w[._]\w").search(
        value
    )
    if ends_the_statement or (has_digit(value) and len(value) >= 6):
        yield from secret_group(match, text)


def password_with_slash(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret" of a URL. With a slash in it, it may also be a port or a tag, and then a path."""
    value = text[slice(*match.span("secret"))]
    if "/" not in value or (value[0].isalnum() and (has_digit(value) or not value.islower())):
        yield from secret_group(match, text)


def typed_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret", if a browser test types it into a field."""
    if regex(r"(?:fill|type|keys)\(").search(match.string, max(match.start() - 60, 0), match.end()):
        yield from secret_group(match, text)


def login_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The group named "secret" of "user:password". Outside basic authentication, that form is often a scope."""
    is_basic = regex(r"basic[_-]?\Z").search(match.string, max(match.start() - 6, 0), match.start())
    return secret_group(match, text) if is_basic else chosen_group(match, text)


def before_name(match: re.Match[str], text: str) -> Iterator[Span]:
    """The word before a remark such as "is the password", a comparison, or the attribute that names it."""
    sentence = r"""(?<![^\s"'`*])(?P<secret>[^\s"'`*]{6,100})["'`*]{0,2}\ [ia(]\Z"""
    code = r"""["'](?P<secret>[^\s"']{6,100})["'](?:[,;)]{0,2}\ +(?:\#|//|[!=]==?)\ |\ name=["']|\.equals\()\Z"""
    for pattern in (sentence, code):
        if value := regex(pattern).search(match.string, max(match.start() - 130, 0), match.start()):
            yield from chosen_group(value, text)


def cookie_values(match: re.Match[str], text: str) -> Iterator[Span]:
    """The cookies of a header that could open a session. Preferences and attributes stay."""
    for cookie in regex(r"""(?<![\w.-])([\w.-]{1,80})=([^\s;,"'\\]{6,})""").finditer(text, *match.span()):
        is_session = regex(r"(?i:sess|sid|auth|token|jwt)").search(cookie[1]) and has_digit(cookie[2])
        if (is_session or (len(cookie[2]) >= 12 and looks_random(cookie[2]))) and not is_placeholder(cookie[2]):
            yield cookie.span(2)


def kubernetes_data(match: re.Match[str], text: str) -> Iterator[Span]:
    """The values under "data" or "stringData" in the manifest of a Secret, which may come before its kind."""
    start = max(match.start() - 1000, 0)
    start = max(start, *(text.rfind(mark, start, match.start()) for mark in ("---", "kind:", "apiVersion:")))
    following = regex(r"---|kind:|apiVersion:|```").search(text, match.end(), match.end() + _LONGEST_KEY)
    end = following.start() if following else match.end() + _LONGEST_KEY
    blocks = regex(r"^(\+?\ {0,20})(?:data|stringData):\r?\n((?:\1\ [^\n]*\n?){1,200})")
    for block in blocks.finditer(text, start, end):
        for entry in regex(r"^\+?\ +[\w.-]+:\ +(?![|>\#])").finditer(text, *block.span(2)):
            if value := value_at(text, entry.end(), r"\S+"):
                yield value.span


def key_lines(match: re.Match[str], text: str) -> Iterator[Span]:
    """The base64 after a private key's header, however it is quoted or numbered. Prose after a header stays."""
    following = regex(r"-----(END)?|Private-(?:(MAC)|Lines)").search(text, match.end())
    limit = following.start() if following else len(text)
    if not (following and following.lastindex):
        limit = min(limit, match.end() + _LONGEST_KEY)
    start = end = match.end()
    for run in regex(r"(?:\\[rn])|((?:[A-Za-z0-9+/=]|\\/){4,})").finditer(text, end, limit):
        if not run[1]:
            continue
        is_next = run.start() - end <= 160 and regex(_NO_WORDS).fullmatch(text, end, run.start())
        is_last = run[1].endswith("=") or (following and regex(_NO_WORDS).fullmatch(text, run.end(), limit))
        is_base64 = looks_random(run[1]) or (is_next and (run[1].startswith(("MI", "b3Bl")) or len(run[1]) >= 60))
        if is_next and ((is_base64 and len(run[1]) >= 16) or (end > start and is_last)):
            start, end = start if end > start else run.start(), run.end()
        elif is_base64 and len(run[1]) >= 44 and not run[1].islower():
            if end > start:
                yield start, end
            start, end = run.span()
    if end > start:
        yield start, end
