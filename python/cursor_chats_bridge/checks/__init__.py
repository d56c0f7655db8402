"""Tests, builds and linters: the table of runners, their verdicts, and which failures still stand."""
