"""Files that exist to hold secrets: which they are, and their text without the values."""

from __future__ import annotations

import re

from .redact import MASK


def is_secrets_file(path: str) -> bool:
    """Whether the path names a file that exists to hold secrets."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    pattern = r"\.env(\..*)?|[._]netrc|\.pgpass|\.npmrc|credentials|secrets\.\w+|id_(rsa|ed25519)|.*\.(tfvars|pem|key)"
    return bool(re.fullmatch(pattern, name)) and not name.endswith((".example", ".sample", ".template"))


def without_values(text: str) -> str:
    """A secrets file's text, or a diff of it, with the names kept and every value masked, line for line."""
    return re.sub(r"(?m)^(?!@@)([-+ ]?(?:[\w.]{1,40}=(?=[^=\r\n]))?)[^\r\n]+", rf"\1{MASK}", text)
