"""Regular expressions that are compiled on first use, so that a worker that reads no command pays for none."""

from __future__ import annotations

import re
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, in which ``^`` and ``$`` match at every line."""
    return re.compile(pattern, re.MULTILINE)
