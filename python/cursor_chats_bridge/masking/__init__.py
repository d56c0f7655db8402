"""Masking secrets in chat text, as a best effort."""

from .known_secrets import KnownSecrets
from .masker import Masker
from .redact import mask
from .secrets_files import is_secrets_file, without_values
from .values import MASK

# Rises when the rules find more, so that text stored under earlier rules is masked again.
VERSION = 3

__all__ = ["MASK", "VERSION", "KnownSecrets", "Masker", "is_secrets_file", "mask", "without_values"]
