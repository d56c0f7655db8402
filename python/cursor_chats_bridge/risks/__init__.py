"""Risky things that an agent did: risky commands and weakened tests."""
