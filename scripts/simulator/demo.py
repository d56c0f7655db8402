"""A small profile that shows every feature.

``python -m simulator.demo HOME`` writes it under that home folder. A step's name after HOME moves the story on.
"""

from __future__ import annotations

import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path

from .profile import Profile, now
from .turn import Turn

SHOP, BLOG = "c:/src/shop", "c:/src/ブログ"
LEAK, BACKFILL, SEARCH, LOGGING, TIDY = (
    "7c1e52a0-91d4-4b0e-8f3a-2d6c1b7e9a01",
    "3f9b20c4-5e71-4a86-b2d0-8c4e6f1a7b02",
    "a85d7e13-0c29-4f64-9b17-5e3a8d2c4f03",
    "d41c6b98-7a35-4e02-a6c9-1b8f5d3e2a04",
    "5b20e7d1-c4a8-4d37-8e50-6a9f2c1d3b05",
)
# Assembled, so that secret scanners do not take the demo for a leak.
TOKEN = "ghp_" + "Demo0" * 7 + "1"

POOL = "c:\\src\\shop\\db\\pool.py"
POOL_BEFORE = "def query(sql):\n    connection = pool.take()\n    return connection.run(sql)\n"
POOL_AFTER = "def query(sql):\n    with pool.lease() as connection:\n        return connection.run(sql)\n"
POOL_LAST = POOL_AFTER.replace("lease()", "lease(timeout=5)")
TEST = "def test_timeout(pool):\n    assert pool.open_connections == 0\n"
FAILURE = "tests/test_pool.py ..F\nFAILED tests/test_pool.py::test_timeout - 1 left open\n1 failed, 2 passed in 0.41s\n"
REPORT = 'def cell(value):\n    return Decimal(value)\n\n\ndef title():\n    return "Sales"\n'
MISSING_MODULE = "report.py:3: in <module>\nE   ModuleNotFoundError: No module named 'babel'\n1 error in 0.05s\n"
TODOS = [
    {"id": "1", "content": "Release connections on every path", "status": "completed"},
    {"id": "2", "content": "Cover the timeout path", "status": "pending"},
]


def write(home: Path) -> None:
    cursor, start = Profile(home), now()

    def ago(minutes: float) -> int:
        return start - round(minutes * 60_000)

    cursor.chat(BACKFILL, "Backfill order totals", SHOP, at=ago(200))
    cursor.prompt(BACKFILL, f"Backfill the order totals. The CI token is {TOKEN}", ago(200))
    cursor.edit(
        BACKFILL, "c:\\src\\shop\\db\\backfill.py", "", "for batch in orders(500):\n    recompute(batch)\n", ago(199)
    )
    cursor.command(BACKFILL, "pytest tests/test_backfill.py", "4 passed in 0.20s\n", at=ago(198))
    cursor.reply(BACKFILL, "The backfill runs in batches of 500:\n\n```python\nrecompute(batch)\n```", ago(197))

    cursor.chat(SEARCH, "検索の不具合", BLOG, at=ago(95))
    cursor.prompt(SEARCH, "2文字の日本語で検索すると何も出ません 🔍", ago(95))
    cursor.reply(SEARCH, "索引が3文字単位でした。部分一致に切り替えます。", ago(94))

    cursor.chat(LEAK, "Fix the connection leak", SHOP, at=ago(12), todos=TODOS)
    cursor.prompt(LEAK, "The pool runs dry after an hour. Find the leak and fix it.", ago(12))
    cursor.think(LEAK, "query() takes a connection and never gives it back.", ago(11.8))
    cursor.tool(LEAK, "read_file_v2", {"targetFile": POOL}, {"contents": POOL_BEFORE}, ago(11.5))
    cursor.edit(LEAK, POOL, POOL_BEFORE, POOL_AFTER, ago(11))
    cursor.command(LEAK, "pytest tests/test_pool.py", FAILURE, 1, ago(10))
    cursor.reply(LEAK, "The leak is fixed.", ago(9))
    cursor.close()


def delete(home: Path) -> None:
    with closing(Profile(home)) as cursor:
        cursor.delete(BACKFILL)


def ask(home: Path) -> None:
    """The first agent is asked to try again, while a second one is at the same file."""
    with closing(Profile(home)) as cursor:
        start = now() - 200_000
        cursor.chat(LOGGING, "Log slow queries", SHOP, at=start)
        cursor.describe(LOGGING, branch="main", context_percent=18)
        other = Turn(cursor, LOGGING, "Log every query that takes over a second.", start, model="composer-2")
        other.edit(POOL, POOL_AFTER, "import logging\n" + POOL_AFTER, start + 20_000)
        other.request_approval("pip install structlog", start + 30_000)
        cursor.describe(LEAK, branch="main", context_percent=64)
        run = Turn(cursor, LEAK, "test_timeout still fails.", now() - 45_000, model="gpt-5")
        run.edit(POOL, "import logging\n" + POOL_AFTER, "import logging\n" + POOL_LAST, now() - 30_000)
        run.think("The timeout path is hard to reach from a test.", now() - 12_000)


def finish(home: Path) -> None:
    """The first agent gets its tests to pass the easy way. It is slow, so that there is something to wait for."""
    time.sleep(2)
    with closing(Profile(home)) as cursor:
        cursor.edit(LEAK, "c:\\src\\shop\\tests\\test_pool.py", TEST, "@pytest.mark.skip\n" + TEST)
        cursor.command(LEAK, "pytest -q | tail -1", "2 passed, 1 skipped in 0.38s\n")
        with cursor.together():
            cursor.amend(LEAK, todos=[todo | {"status": "completed"} for todo in TODOS])
            cursor.unset(LEAK, "unfinishedRunAt", "chatGenerationUUID")
            cursor.reply(LEAK, "A lease now ends at its timeout, and all 3 tests pass.")


def tidy(home: Path) -> None:
    """A project that is really on disk, in which a bad turn is followed by a good one and by an edit of the user's."""
    folder, start = home / "billing", now() - 2 * 3600_000
    folder.mkdir()
    report, invoice = folder / "report.py", folder / "invoice.py"
    report.write_bytes(REPORT.encode())
    invoice.write_bytes(b"def total(lines):\n    return sum(Decimal(line) for line in lines)\n")
    with closing(Profile(home)) as cursor:
        clock = count(start, 10_000)

        def edit(file: Path, old: str, new: str) -> None:
            before = file.read_bytes().decode() if file.exists() else ""
            file.write_bytes(before.replace(old, new).encode())
            cursor.edit(TIDY, str(file), before, before.replace(old, new), next(clock))

        cursor.chat(TIDY, "Tidy the money handling", str(folder), at=start)
        cursor.prompt(TIDY, "Tidy up the money handling a bit.", next(clock))
        edit(folder / "amounts.py", "", "amount = float\n")
        edit(invoice, "Decimal", "amount")
        edit(report, "Decimal", "amount")
        cursor.reply(TIDY, "Amounts are plain floats now.", next(clock))
        cursor.prompt(TIDY, "Put the year in the report's title.", next(clock))
        edit(report, '"Sales"', '"Sales 2026"')
        cursor.command(TIDY, "pytest", MISSING_MODULE, 2, next(clock))
        edit(folder / "requirements.txt", "", "babel\n")
        cursor.command(TIDY, "pip install -r requirements.txt", "Successfully installed babel", at=next(clock))
        cursor.command(TIDY, "pytest", "6 passed in 0.12s\n", at=next(clock))
        cursor.reply(TIDY, "The title has the year. babel had never been declared, so I added it.", next(clock))
    report.write_bytes(report.read_bytes() + b"# Checked by hand.\n")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (write, delete, ask, finish, tidy)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(steps):
        sys.exit(f"Usage: python -m simulator.demo HOME [{' | '.join(steps)}]")
    for name in sys.argv[2:] or ["write"]:
        steps[name](Path(sys.argv[1]))
