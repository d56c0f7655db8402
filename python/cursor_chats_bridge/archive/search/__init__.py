"""The full-text index: its text, its upkeep and its SQL. Ranking is in queries/search."""
