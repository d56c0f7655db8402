"""Masking the several texts of one message, and keeping note of what they held."""

from __future__ import annotations

from collections.abc import Iterable

from . import secrets_in_commands
from .known_secrets import hash_of
from .redact import find_and_mask
from .secrets_files import is_secrets_file, without_values
from .values import looks_random, regex

# A message with more secrets than this is a dump, whose values are hardly quoted elsewhere.
_MAX_HASHES = 200


class Masker:
    def __init__(self, rule_names: Iterable[str] = (), hashes: Iterable[str] = ()) -> None:
        # The rules that found something, and hashes for KnownSecrets. Both are ordered sets.
        self.rule_names = dict.fromkeys(rule_names)
        self.hashes = dict.fromkeys(hashes)

    def mask(self, text: str) -> str:
        masked, rule_by_secret = find_and_mask(text)
        if rule_by_secret:
            self.rule_names |= dict.fromkeys(rule_by_secret.values())
            self._remember(rule_by_secret)
        return masked

    def mask_diff(self, diff: str, path: str) -> str:
        """The masked diff of an edit."""
        return self.mask(self._note_removed(diff, without_values(diff)) if is_secrets_file(path) else diff)

    def mask_command(self, command: str) -> str:
        """The masked command, also without the values that it writes into a secrets file."""
        return self._note_removed(masked := self.mask(command), secrets_in_commands.without_written_values(masked))

    def mask_output(self, output: str, command: str) -> str:
        """The masked output of a command, also without the values that it printed from a secrets file."""
        masked = self.mask(output)
        return self._note_removed(masked, secrets_in_commands.without_printed_values(masked, command))

    def _note_removed(self, before: str, after: str) -> str:
        """Returns the text after a secrets file's values were removed. Hosts and ports among them are no secrets."""
        if after != before:
            words = regex(r"[\w+/-]{16,}={0,2}")
            kept = set(words.findall(after))
            self._remember(find_and_mask(before)[1])
            self._remember(word for word in words.findall(before) if word not in kept and _is_generated(word))
        return after

    def _remember(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if len(self.hashes) >= _MAX_HASHES:
                return
            if stored := hash_of(secret):
                self.hashes[stored] = None


def _is_generated(word: str) -> bool:
    """Whether a word is a key, and not a path or a name such as a model's."""
    return not word.startswith("/") and any(map(looks_random, regex(r"[A-Za-z0-9]{12,}").findall(word)))
