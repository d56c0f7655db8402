"""Handing work to Cursor, and reviewing it against what was asked and claimed."""
