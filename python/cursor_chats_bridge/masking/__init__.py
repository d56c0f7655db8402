"""Masking secrets in chat text."""
