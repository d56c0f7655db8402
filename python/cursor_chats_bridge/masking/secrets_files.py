"""Files that exist to hold secrets: which they are, and their text without the values.

No rule knows every name, so here the default is reversed: whatever is not plainly a name or punctuation is masked.
"""

from __future__ import annotations

from functools import lru_cache

from .redact import mask
from .values import MASK, looks_random, regex

_SECRETS_FILE = r"""(?:.*/)?(?:
      \.env(?:[._-][^/]*)? | [^/]+\.env | \.envrc | \.flaskenv | \.dev\.vars(?:\.[^/]+)?
    | [._]netrc | \.pgpass | pgpass\.conf | \.my(?:login)?\.cnf | \.npmrc | \.pypirc | \.htpasswd | \.s3cfg | \.boto
    | \.git-credentials | \.vault[-_](?:token|pass\w*)(?:\.txt)? | \.dockercfg | kubeconfig | local\.settings\.json
    | \.docker/config\.json | \.kube/config | gh/hosts\.yml | \.gem/credentials | \.?secrets/[^/.]+(?:\.txt)?
    | (?:[^/]*[._-])?(?:credentials|secrets?)(?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|properties|conf|cfg|txt|csv|xml)
    | \.?(?:credentials|secrets) | service[_-]?account[^/]*\.json | [^/]*accesskeys\.csv
    | [^/]*\.(?:tfvars(?:\.json)?|tfstate|key|ppk|p8|p12|pfx|jks|keystore)
    | (?![^/]*(?:cert|chain|pub|csr|bundle)|ca[._-])[^/]*\.pem | [^/]*(?<!pub)(?<!public[._-])key\.pem
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)? | ssh_host_\w+_key
    )(?:\.(?:bak|old|orig|backup)|~)?"""
_NOT_THE_REAL_FILE = r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|schema)(?:[._-]|$)|\.(?:[cm]?[jt]s|py|md)$"

_HUNK = r"@@(?:\ -\d+(?:,\d+)?\ \+\d+(?:,\d+)?\ @@|\ line\ \d+\ @@|\ @@)?"
_DIFF_HEADER = r"(?:---|\+\+\+)\ \S|diff\ --git\ |index\ \w+\.\.\w+|(?:new|deleted)\ file\ mode\ \d+$"
_PUNCTUATION = r"[\s{}\[\](),;\#-]*|\\\ No\ newline\ at\ end\ of\ file|\s*\[{1,2}[A-Za-z][\w .-]{0,60}\]{1,2}\s*"
_KEY_BOUNDARY = r"\s*-----(?:BEGIN|END)\ [A-Z0-9 ]{1,40}-----\s*"
_ASSIGNMENT = r"""
    (?P<lead>[\s\ufeff]*(?P<comment>(?:\#+|;|//\ )\s*)?(?:-\ +|\{\s*)?(?:export\ +|set\ +|\$env:)?)
    (?: (?P<quote>["'])(?P<quoted>[^"'\s]{1,100})(?P=quote)[ \t]*[:=]
      | (?P<name>(?://[\w./:-]{1,200}:|@[\w-]{1,60}:)?[^\W\d][\w.-]{0,100})(?:[ \t]*=|:(?=\s|$)) )
    (?P<gap>[ \t]*)"""
_NO_VALUE = r"""(?:[{\[]|\{\}|\[\]|""|'')?,?\s*"""
_NETRC_WORD = r"machine|login|password|account|default"


@lru_cache(maxsize=4096)
def is_secrets_file(path: str) -> bool:
    """Whether the path names a file that exists to hold secrets. A sample of such a file is not one."""
    path = path.strip()[-500:].replace("\\", "/").lower()
    return bool(regex(_SECRETS_FILE).fullmatch(path)) and not regex(_NOT_THE_REAL_FILE).search(path.rpartition("/")[2])


def without_values(text: str) -> str:
    """A secrets file's text, or a unified diff of it, with the names kept and every value masked, line for line."""
    lines = text.split("\n")
    is_diff = _is_diff(lines)
    # A diff interleaves two files, and a value of several lines may be open in either.
    old, new = _Reader(), _Reader()
    kept, is_in_header = [], is_diff
    for whole_line in lines:
        line = whole_line.removesuffix("\r")
        is_in_header = is_in_header and bool(regex(_DIFF_HEADER).match(line))
        if is_in_header:
            shown = line
        elif is_diff and (hunk := regex(_HUNK).match(line)):
            # Git quotes an earlier line of the file after the numbers.
            shown = hunk[0] + _Reader().without_value(line[hunk.end() :])
        elif is_diff and line.startswith(("+", "-", " ")):
            readers = {"-": [old], "+": [new], " ": [old, new]}[line[0]]
            shown = line[0] + min((reader.without_value(line[1:]) for reader in readers), key=len)
        else:
            shown = new.without_value(line)
        kept.append(shown + whole_line[len(line) :])
    return "\n".join(kept)


def _is_diff(lines: list[str]) -> bool:
    has_hunk = any(regex(_HUNK + r"(?:\s|$)").match(line) for line in lines)
    return has_hunk or all(line[:1] in "+- \\\r" and not line.startswith("-----BEGIN") for line in lines)


class _Reader:
    """Reads one file's lines in order, and remembers whether a value goes on in the next line."""

    def __init__(self) -> None:
        self._closing = ""  # The quote or the word that ends the open value.
        self._block_indent: int | None = None  # A YAML block goes on while lines are indented further than this.
        self._is_continued = False

    def without_value(self, line: str) -> str:
        content = line.lstrip()
        indent = line[: len(line) - len(content)]
        if not content:
            return line
        if self._is_inside_value(line, len(indent)):
            return indent + MASK
        if regex(_PUNCTUATION).fullmatch(line) or regex(_KEY_BOUNDARY).fullmatch(line):
            return mask(line)
        if regex(r"(?:machine\ +\S+|(?:login|password)\ +\S+\s*$|default\ +login\ )").match(content):
            return indent + " ".join(word if regex(_NETRC_WORD).fullmatch(word) else MASK for word in content.split())
        match = regex(_ASSIGNMENT).match(line)
        if not match or not _is_name(match["name"] or match["quoted"], line[match.start("gap") - 1 :]):
            marker = regex(r"\s*(?:\#+\ *|;\ *|-\ +)?").findall(line[: len(indent) + 10])[0]
            return f"{marker}{MASK}"
        value = line[match.end() :].rstrip()
        if regex(_NO_VALUE).fullmatch(value):
            return line
        if not match["comment"]:
            self._open(value, len(match["lead"]))
        return match[0] + MASK + ("," if match["quote"] and value.endswith(",") else "")

    def _is_inside_value(self, line: str, indent: int) -> bool:
        if self._block_indent is not None and indent <= self._block_indent:
            self._block_indent = None
        is_inside = bool(self._closing) or self._is_continued or self._block_indent is not None
        if self._closing in _without_escaped_quotes(line):
            self._closing = ""
        self._is_continued = is_inside and line.endswith("\\")
        return is_inside

    def _open(self, value: str, indent: int) -> None:
        self._is_continued = value.endswith("\\")
        if regex(r"[|>][-+\d]{0,2}(?:\s|$)").match(value):
            self._block_indent = indent
        elif heredoc := regex(r"<<-?(\w+)$").match(value):
            self._closing = heredoc[1]
        elif quote := regex(r"""\"\"\"|'''|["'`]""").match(value):
            self._closing = "" if quote[0] in _without_escaped_quotes(value[quote.end() :]) else quote[0]


def _without_escaped_quotes(text: str) -> str:
    return regex(r'\\[\\"]').sub("", text)


def _is_name(name: str, rest: str) -> bool:
    """Whether the start of a line is a name, and not a raw key that ends in base64's "=" or has one inside."""
    if regex(r"={1,2}\s*$").match(rest):
        return (
            bool(regex(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Z]{1,14}|[a-z_.]{1,20}").fullmatch(name)) and rest[1:2] != "="
        )
    return mask(name) == name and not (len(name) >= 16 and looks_random(name) and not regex(r"[A-Z0-9]+_").match(name))
