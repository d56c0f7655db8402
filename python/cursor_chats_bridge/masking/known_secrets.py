"""Finding a secret again where nothing around it gives it away, without keeping the secret.

A secret is remembered as ``word:offset:length:checksum``: the length of its longest word and where that starts, which
say where to look, then its own length and a 32-bit checksum.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from hashlib import blake2s

from .redact import mask, with_masks
from .values import Span, has_digit, looks_random, regex

# An escaped line feed or an encoded space is no part of the word that follows it.
_WORD = r"\\[nrt] | %[23][0-9A-F] | ([A-Za-z0-9]{{{shortest},}})"
# What samples, defaults and test passwords are made of. They also stand in text that is no secret.
_COMMON = r"""(?i)p[a@]ss(?:w[o0]rd|wd)?|secret|token|key|api|test(?:ing)?|admin|root|user|dev(?:elopment)?|local|demo
    |example|sample|dummy|fake|mock|change|postgres|mysql|redis|mongo|minio|welcome|qwerty|abc(?:def?)?|xyz|valid|wrong
    |secure|super|your|my|new|old"""


def hash_of(secret: str) -> str | None:
    """What to remember of a secret. None if it is short or common, or if the rules find it anywhere by its shape."""
    if not regex(r"[!-~]{8,2000}").fullmatch(secret) or not (has_digit(secret) or looks_random(secret)):
        return None
    if len(regex("[A-Za-z]").findall(regex(_COMMON).sub("", secret))) < 3 or mask(secret) != secret:
        return None
    word = max(regex(_WORD.format(shortest=1)).finditer(secret), key=lambda match: len(match[1] or ""))
    return f"{len(word[0])}:{word.start()}:{len(secret)}:{_checksum(secret)}"


def _checksum(text: str) -> str:
    return blake2s(text.encode(errors="replace"), digest_size=4).hexdigest()


class KnownSecrets:
    """The secrets that some hashes stand for."""

    def __init__(self, hashes: Iterable[str]) -> None:
        # By the length of the longest word, then by its offset and the secret's length.
        self._checksums: dict[int, dict[tuple[int, int], set[str]]] = {}
        for word, offset, length, checksum in (stored.split(":") for stored in hashes):
            self._checksums.setdefault(int(word), {}).setdefault((int(offset), int(length)), set()).add(checksum)

    def mask(self, text: str) -> str:
        """The text with each of the secrets replaced by MASK, unless it is only part of a longer word."""
        return with_masks(text, sorted(self._spans(text))) if self._checksums else text

    def _spans(self, text: str) -> Iterator[Span]:
        for word in regex(_WORD.format(shortest=min(self._checksums))).finditer(text):
            for (offset, length), checksums in self._checksums.get(word.end() - word.start(), {}).items():
                start = word.start() - offset
                if start >= 0 and _checksum(text[start : start + length]) in checksums:
                    yield start, start + length
