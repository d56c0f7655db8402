"""Summaries and totals of a period."""
