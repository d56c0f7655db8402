"""Masking secrets in chat text, as a best effort."""

from .redact import mask, mask_and_name
from .secrets_files import is_secrets_file, without_values
from .values import MASK

# Rises when the rules find more, so that text stored under earlier rules is masked again.
VERSION = 2

__all__ = ["MASK", "VERSION", "is_secrets_file", "mask", "mask_and_name", "without_values"]
