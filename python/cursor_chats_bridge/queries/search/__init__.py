"""Ranked and literal search."""
