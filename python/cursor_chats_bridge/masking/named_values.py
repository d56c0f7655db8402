"""Values that are secret because of the name they are given, told apart from ordinary code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .values import (
    SHELL_WORD,
    Span,
    Value,
    has_digit,
    is_mixed,
    is_placeholder,
    looks_random,
    regex,
    value_at,
    words_of,
)

# What stands between a name and its value, in lower case. The group that matched says which form it is.
LINK = r"""
    (?!\ [a-z]{3,}\ [a-z])
    (?:[_-]?\d{1,2} | _(?:prod|production|staging|dev|test|live|local|old|new|confirmation|b64|base64)
      | (?P<qualifier>[_a-z][a-z0-9_]{1,40})(?=["']?\ ?[:=]))?
    (?: \\{0,3}["']?,?\s{1,60}(?:[-+]\ {1,60})?\\{0,3}["']?(?:value|default)\\{0,3}["']?\ ?[:=]\ ?(?P<pair>)
      | \\{0,3}["']?(?:\[?\]|\*\*|`)?
        (?:(?::\ ?&?[a-z][\w.\[\]<>?]{1,40}(?:\ \|\ \w{1,20})?|\ string)(?=\ =\ ))?
        (?P<sign>[ \t]{0,40}(?:=>|[:?]=|:-(?=[^\s}]{1,200}\})|=(?![=~])|:\*\*(?=\ )|:(?!:)
                              |(?:\|\||\?\?)(?=\ ["']))[ \t]{0,40}
                 (?:[|>]-?\r?\n[-+]?\ {1,40}
                   | \(?\r?\n[-+]?[ \t]{1,40}(?=["'][^\s"']{8,4000}["'][,;]?\r?$))?)
        (?:(?:secret(?:str|bytes)|field|string::from)\((?:default=)?(?=["']) | \*\*(?=[^\s*]{0,40}\d[^\s*]{0,40}\*\*))?
      | ["']?[\])]?(?:\ ?[!=]==?\ ?|\ -c?(?:eq|ne)\ |\.equals\(|\)?\.to(?:be|equal)\()(?=["'])(?P<comparison>)
      | ["'](?:,\ ?|\ )(?=["'])(?P<call>)
      | \((?=["'])(?P<argument>)
      | ["']?>(?=[^\s<]{1,2000}</)(?P<element>)
      | \ {2,60}(?=\S{8,4000}\ {0,200}\r?$)(?P<column>)
      | \ (?:is\ )?(?=["'`]|[!-~]{0,40}\d|(?<=_password\ )[a-z]+\r?$)(?P<space>) )
"""
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# A name that starts with one of these is a switch, an action or a label.
_NOT_A_HOLDER = r"""show|hide|has|is|use|forgot|forget|change|toggle|require|allow|enable|no|invalid|wrong|missing
    |on|ask|min|max"""
_LABEL = r"label|lbl|placeholder|title|hint|error|message|msg|button|btn|selector"
_NOT_A_CREDENTIAL = r"""page|next|continuation|sync|cancellation|public|pub|publishable|site|idempotency|existing
    |cache|gpg|unexpected"""
# After the telling word in a variable's name, these say that it describes a secret and does not hold one.
_DESCRIPTION = r"""ids?|name|type|kind|format|algo(?:rithm)?|alg|hash(?:ers?)?|cipher|encoding|encryption|method|mode
    |policy|version|prefix|header|field|path|file|dir|ur[il]|endpoint|arn|address|contract|mint|symbol|fingerprint
    |thumbprint|sha|pair|alias|vault|ring|regex|pattern|chars|class|provider|program|in|out|env|var
    |less|strength|level|rules?|input|reset|step|page|screen"""
_SECRET_KEY = r"(?i:(?:private|account|signing|encryption|master|license|subscription|auth|client)[_-]?key)\Z"
_SETTER = r"""(?i:define|env|variable|property|header|setdefault|put|set|add|append|environ\.get|env\.str|fetch|config)
              (?:\(\s*|(?<=\ set)\ )["'][\w.:]*\Z"""
_COMMAND_THAT_SETS = r"(?:\bENV|\#define|\b(?i:setx|setenv)|\bset(?:\ -\w+)?|config(?:ure)?(?:\ --global)?)\ [!-~]*\Z"
# What code, schemas and forms put after a name such as "password".
_ORDINARY_WORD = r"""(?i:
    str|string|bytes|bool|boolean|int|integer|number|object|any|text|char|varchar|none|null|nil|true|false|undefined
  | yes|no|on|off|void|self|this|new|await|async|lambda|function|not|empty|unknown|auto|always|never|include|omit
  | required|optional|mandatory|invalid|valid|incorrect|wrong|missing|mismatch|weak|strong|medium|short|error|success
  | hidden|visible|enabled|disabled|changed|updated|expired|unchanged|confirm|repeat|show|hide|reset|prompt|ask
  | value|values|input|data|field|hash|hashed|encrypted|plain|plaintext|raw|result|args?|params?|stdin|unset
  | credentials?|validation|unauthorized|forbidden|forgot|lock|query_param|bcrypt|argon2\w*|sha-?\d+|md5
  | pass|passwd|password|passwords|passphrase|pwd|pw|token|key|username
  | passwort|kennwort|wachtwoord|senha|palavra-passe|parola|contrasenya|adgangskode|passord|salasana|heslo|geslo|lozinka
)"""
_WEAK_PASSWORD = r"(?i:pass(?:word|wd)?|required|hidden|default|unknown|success|strong|reset|data|token|key)"
_WORD_OF_A_VARIABLE = rf"""{_ORDINARY_WORD}|secret|user|admin|db|config|env|form|current|old|temp|given|entered|typed
    |generated|random|stored|saved|default|schema|rules?|type|ref|state|opts?|options?|get|set"""
_MESSAGE_WORD = r"""(?i)\b(?:the|is|are|be|must|should|not|no|too|to|for|of|a|an|or|and|if|in|with|please|enter|your
    |required|invalid|wrong|least|characters?|pass\w*|secret|token|key|field|de|min|max|minimum|maximum|chars)\b"""
_NAMING_WORDS = frozenset(("password", "passwd", "pass", "pwd", "pw", "passphrase", "secret", "token", "key", "auth"))
_REFERENCE = r"[*&!@:]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|::)[A-Za-z_]\w*)+[!.:]?|[A-Z]+(?:_[A-Z0-9]+)+"
_CALL = r"[A-Za-z_][\w.]*[(\[](?:.{0,200}[)\]]|\s*$)"
# In a line of a .env file, brackets and commas belong to the value.
_REST_OF_LINE = r"(?:[!\#-&(-:<-\[\]-~]|;(?!\w*=|\r?$)){1,200}(?=\r?$)"


class _Assignment(NamedTuple):
    """A name, its value, and the text around them."""

    before: str
    name: str
    form: str
    sign: str
    value: Value
    after: str

    @property
    def is_variable(self) -> bool:
        """Whether this is an environment variable with a bare value, as in a .env file."""
        return self.name.isupper() and self.sign == "=" and not self.value.is_quoted

    @property
    def is_setting(self) -> bool:
        """Whether this is configuration, where a bare word is a value and not a variable."""
        if self.form != "sign" or self.sign == ":-":
            return True
        if regex(r"[,)]|\s*[})]").match(self.after):
            return False
        if self.sign == "=":
            return self.name.isupper() or not self.before.rstrip().endswith(("(", ","))
        if self.sign.strip() == "=":
            return bool(regex(r"^\[[\w .-]+\]\r?\n(?:[^\n(]*\n)*\Z").search(self.before))
        is_whole_line = bool(regex(r"\r?\n|\Z|\ +\#").match(self.after))
        return self.sign.startswith(":") and is_whole_line and not self.before.rstrip().endswith((",", "{", "("))


def password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The span of a value that a person chose, which may be any word."""
    given = _assignment(match, text)
    if given and _is_password(given):
        yield given.value.span


def short_password(match: re.Match[str], text: str) -> Iterator[Span]:
    """The same for "pass" and "pw", which also mean other things."""
    given = _assignment(match, text)
    if not given or not _is_password(given) or (given.name == "PASS" and given.sign.startswith(":")):
        return
    *first, last = words_of(given.name.rstrip("0123456789_"))
    owner = first[-1] if first else last.removesuffix("pass").removesuffix("pw")
    is_account = regex(r"db|smtp|e?mail|admin|root|user|\w*sql|pg|redis|ftp|ssh|auth|proxy|store|key|bind|mongo")
    has_digits = has_digit(given.value.text) and len(given.value.text) >= 6 and not given.value.text[0].isdigit()
    if is_account.fullmatch(owner) or (last in ("pass", "pw") and (has_digits or looks_random(given.value.text))):
        yield given.value.span


def chosen_secret(match: re.Match[str], text: str) -> Iterator[Span]:
    """The span of a secret or a key, which is usually generated, though some people type a phrase."""
    given = _assignment(match, text)
    if given and (_is_generated(given) or _is_typed_secret(given)):
        yield given.value.span


def generated_secret(match: re.Match[str], text: str) -> Iterator[Span]:
    """The span of a token, if it looks generated: parsers and language models have tokens too."""
    given = _assignment(match, text)
    if given and (_is_generated(given) or (given.is_variable and _is_typed_secret(given))):
        yield given.value.span


def other_key(match: re.Match[str], text: str) -> Iterator[Span]:
    """The span of a key whose name says that it is secret, or of a long random one in a variable, header or URL."""
    lead = text[max(match.start() - 40, 0) : match.start() + len("key")]
    if regex(_SECRET_KEY).search(lead):
        yield from generated_secret(match, text)
    elif regex(r"(?:_KEY|[?&]key|\w\.\w+\.key|\b[Xx]-[\w-]*-[Kk]ey)\Z").search(lead):
        for start, end in generated_secret(match, text):
            if end - start >= 20 and looks_random(text[start:end]):
                yield start, end


def _assignment(match: re.Match[str], text: str) -> _Assignment | None:
    value = value_at(text, match.end(), SHELL_WORD) if match.lastgroup == "pair" else value_at(text, match.end())
    if not value:
        return None
    lead = text[max(match.start() - 200, 0) : match.start()]
    before = lead.rstrip(_NAME_CHARACTERS)
    name = lead[len(before) :] + regex(r"[\w-]{0,60}").findall(text, match.start(), match.end())[0]
    form, sign = match.lastgroup or "", match["sign"] or ""
    qualifier = match["qualifier"]
    if not _is_in_place(before, name, form, sign, value) or (qualifier and not _is_qualified(name, qualifier, value)):
        return None
    # The next parameter of a URL, and the end of a sentence or of bold text, are not part of the value.
    tail = r"[.:]$" if form == "space" else r"\*\*$" if match[0].endswith("**") else r"&[\w.-]+="
    if not value.is_quoted and (rest := regex(tail).search(text, *value.span)):
        value = Value(value.text[: rest.start() - value.span[0]], (value.span[0], rest.start()), is_quoted=False)
    if not value.is_quoted and (form == "element" or sign == ": " or (sign == "=" and name.isupper())):
        value = _with_punctuation(value, text, form, is_variable=sign == "=")
    return _Assignment(before, name, form, sign, value, text[value.span[1] : value.span[1] + 80])


def _is_in_place(before: str, name: str, form: str, sign: str, value: Value) -> bool:
    """Whether the name really gives the value, and is not a choice, an item of a list or a word of a sentence."""
    words = words_of(name)
    is_label = regex(_NOT_A_HOLDER).fullmatch(words[0]) or any(map(regex(_LABEL).fullmatch, words))
    if is_label and not (has_digit(value.text) and len(value.text) >= 6):
        return False
    if form == "call":
        is_option = name.startswith("--") and not value.text.startswith("-") and has_digit(value.text)
        return is_option or bool(regex(_SETTER).search(before[-60:]))
    if form == "argument":
        return len(value.text) >= 6 and has_digit(value.text) and (words[0] in ("set", "with") or before.endswith("."))
    if form == "pair":
        is_entry = regex(r"""(?i:name|key|variable)\\*["']?\ ?[:=\ ]\ ?\\*["']?[\w.:]*\Z""").search(before[-60:])
        return bool(is_entry or regex(_SETTER).search(before[-60:]))
    if form == "comparison":
        return is_mixed(value.text) or (len(value.text) >= 16 and looks_random(value.text))
    if form == "column":
        # As PowerShell lists environment variables.
        return name.isupper() and before[-1:] in "\n" and is_mixed(value.text)
    if form == "element":
        return bool(regex(r"""(?:<|(?:name|key)=["'])[\w.:]*\Z""").search(before[-60:]))
    if form == "space":
        is_sql = value.is_quoted and regex(r"(?i:with|encrypted|login|(?:user|role)\ \S+)\ \Z").search(before[-60:])
        is_word = not regex(r"[A-Za-z]{1,4}-?\d+\W?$|[\d.:,/-]+$|.*[\s=]|\w+-[a-z]{4,}\W?$").match(value.text)
        has_digits = is_word and has_digit(value.text) and len(value.text) >= 6
        is_password = name.lower() == "password" or (value.is_quoted and words[-1] == "password")
        is_told = has_digits and (is_password or name.startswith("--"))
        is_random = len(value.text) >= 16 and looks_random(value.text)
        return bool(is_sql or is_told or is_random or regex(_COMMAND_THAT_SETS).search(before[-80:]))
    if before.endswith(("'", '"')) and value.is_quoted and regex(r"[\s,+]").match(value.text):
        return False  # The quote closes a prompt, as in input("Password: ").
    return not (sign.strip() == ":" and regex(r"""(?:\?\ |\?(?=["'])|\bcase\ )["']?[\w.]*\Z""").search(before[-40:]))


def _is_qualified(name: str, qualifier: str, value: Value) -> bool:
    """Whether a name that goes on, as password_admin and SMTP_PASSWORD_GMAIL do, still holds the secret."""
    if any(map(regex(f"{_DESCRIPTION}|{_NOT_A_CREDENTIAL}").fullmatch, words_of(name[-len(qualifier) :]))):
        return False
    if "passw" in name.lower():
        is_literal = value.is_quoted or not regex(r"\w+_\w+|.*\.[a-z]").match(value.text)
        return is_literal and len(value.text) >= 8 and is_mixed(value.text)
    # Keys and tokens of other kinds abound, so these need a variable's name or a word such as "api".
    is_credential = name.isupper() or regex(r"(?i:(?:api|access|auth)_?(?:key|token)|secret)").search(name)
    is_varied = regex(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d[A-Za-z!@\#])\S{10,}$").match(value.text)
    return bool(is_credential and (is_varied or (len(value.text) >= 16 and looks_random(value.text))))


def _with_punctuation(value: Value, text: str, form: str, is_variable: bool) -> Value:
    """A bare value up to the end of its line or element, where brackets and commas in it are not code."""
    whole = regex(r"[^\s<]{1,2000}" if form == "element" else _REST_OF_LINE).match(text, value.span[0])
    if not whole or regex(_CALL).match(whole[0]) or is_placeholder(whole[0]):
        return value
    has_symbols = has_digit(whole[0]) and regex(r"[\w$]*[!@\#%^&*]").match(whole[0])
    if form == "element" or (regex(r"[(\[,;<>{].").search(whole[0]) and (is_variable or has_symbols)):
        return Value(whole[0], whole.span(), is_quoted=True)
    return value


def _is_password(given: _Assignment) -> bool:
    value = given.value.text
    if given.is_variable and regex(_WEAK_PASSWORD).fullmatch(value):
        return True
    if len(value) < (3 if given.value.is_quoted else 4) or _is_code(given) or _is_a_name(given):
        return False
    if " " in value or not value.isascii():
        return _is_phrase(value)
    if given.value.is_quoted or regex(r"\d|\w[!@\#$%^&*+]").search(value):
        return True
    is_identifier = regex(r"[a-z][A-Z]|_").search(value) and not (given.name.isupper() or given.before.endswith(";"))
    # A variable that holds a password says so, or says where it came from.
    is_variable = is_identifier and ("_" in value or any(map(regex(_WORD_OF_A_VARIABLE).fullmatch, words_of(value))))
    return given.is_setting and (not is_variable or looks_random(value)) and not value.endswith((".", ":"))


def _is_phrase(value: str) -> bool:
    """Whether text with spaces or letters beyond ASCII is a passphrase, and not a label or a message."""
    if value != value.strip() or regex(r"[\u0400-\uffff]").search(value):
        return False
    if regex(_MESSAGE_WORD).search(value):
        return bool(regex(r"[A-Za-z]\d+[A-Za-z]").search(value.partition(" ")[0]))
    return has_digit(value) or (value.isascii() and bool(regex(r"[a-z]+(?:\ [a-z]+){2,}").fullmatch(value)))


def _is_generated(given: _Assignment) -> bool:
    value = given.value.text
    if len(value) < 8 or not regex(r"[!-~]+").fullmatch(value) or _is_code(given) or _is_public(given):
        return False
    if looks_random(value):
        return not regex(r"0x[0-9a-fA-F]{1,16}$|.*(?:\\[xu]|\[\w-\w)").match(value)
    is_literal = given.value.is_quoted or given.is_setting
    shapes = r"[A-Za-z][_-]?\d{3} | \d{3}[A-Za-z] | \d{16} | [a-z]{24} | [A-Z]{24} | ^(?=.*\d)[A-Za-z0-9]{16}"
    return is_literal and bool(regex(shapes).search(value))


def _is_typed_secret(given: _Assignment) -> bool:
    value = given.value.text
    if len(value) < 6 or not regex(r"[!-~]+").fullmatch(value) or value.isdigit():
        return False
    if _is_code(given) or _is_a_name(given) or _is_public(given):
        return False
    if given.name.isupper() or has_digit(value):
        return given.value.is_quoted or given.is_setting
    return len(value) >= 8 and (given.value.is_quoted or (given.is_setting and value.isalpha() and value.islower()))


def _is_public(given: _Assignment) -> bool:
    return any(map(regex(_NOT_A_CREDENTIAL).fullmatch, words_of(given.name)[-3:-1]))


def _is_code(given: _Assignment) -> bool:
    """Whether a bare value is a call, a type, an attribute or a variable."""
    value = given.value.text
    if given.value.is_quoted:
        return False
    has_operator = value.startswith(("-", "=", "!", "*", "&")) and not (given.name.isupper() and given.sign == "=")
    if has_operator or given.after.startswith(("(", "[", "<", "{")):
        return not looks_random(value) or given.after.startswith(("(", "["))
    if regex(_REFERENCE).fullmatch(value):
        parts = regex(r"[^._]+").findall(value)
        return value.endswith("Key") or not any(len(part) >= 12 and looks_random(part) for part in parts)
    if given.is_setting and (given.name.isupper() or not given.sign.startswith(":")):
        return False
    is_numbered = r"(?:[A-Za-z_]*(?i:token|key|secret|password|pwd|pass|hash|arg|param|value|str)|_\w*)\d?"
    is_type = r"[A-Za-z_]+(?:8|16|32|64|256|512)(?:[A-Z_][A-Za-z_]+)?|[a-z]+\d?(?:_[a-z]+\d?)+|[A-Z]\w*[a-z]Key"
    return bool(regex(f"{is_numbered}|{is_type}").fullmatch(value)) and not (given.is_setting and value.isalpha())


def _is_a_name(given: _Assignment) -> bool:
    """Whether the value is a keyword, a label, or the name of a field, a header or a variable."""
    value = given.value.text
    if regex(_ORDINARY_WORD).fullmatch(value.rstrip(".:!?*")):
        return True
    is_selector = regex(r"""\w*\[[\w-]+=["']?[\w-]+["']?\]""").fullmatch(value)
    if is_selector or regex(_ORDINARY_WORD).fullmatch(value.partition("|")[0]):
        return True
    if not regex(r"[A-Za-z_\#.:@][A-Za-z_./:|\[\]-]*").fullmatch(value):
        return False
    words = words_of(value)
    if words == words_of(given.name)[-len(words) :] and not (given.sign == "=" and given.name.isupper()):
        return True
    is_variable = given.name.isupper() and not given.value.is_quoted
    is_made_up = is_variable or regex(r"(?i:my|super|dev|test|very|top|change|some|secure|strong)").match(value)
    return len(words) > 1 and not is_made_up and not _NAMING_WORDS.isdisjoint(words)
