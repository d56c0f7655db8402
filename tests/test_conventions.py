"""The direction of imports, and the archive's format."""

import ast
import sqlite3
import sys
from contextlib import closing

import pytest

from cursor_chats_bridge.archive import migrations
from support import ROOT

PACKAGE = ROOT / "python" / "cursor_chats_bridge"
# What each layer may import, besides itself and the leaves.
MAY_IMPORT = {
    "leaves": set(),
    "cursor": set(),
    "archive": set(),
    "sync": {"cursor", "archive"},
    "queries": {"cursor", "archive", "sync"},
    "workers": {"archive", "sync", "queries"},
}
THIRD_PARTY = {"click": "cli.py", "mcp": "server.py", "anyio": "server.py", "pydantic": "server.py"}


def layer(parts):
    return parts[0] if parts and parts[0] in MAY_IMPORT else "leaves"


def imports(path):
    """Each import as (whether it is ours, its dotted parts)."""
    folder = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = folder[: len(folder) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ((bool(node.level), [*start, *module, alias.name]) for alias in node.names)


def test_imports_point_one_way():
    sources = [path for path in PACKAGE.rglob("*.py") if path.name != "__main__.py"]
    assert len(sources) > 50
    for path in sources:
        own = layer(path.relative_to(PACKAGE).parts)
        for is_ours, parts in imports(path):
            if is_ours:
                assert layer(parts) in {own, "leaves", *MAY_IMPORT[own]}, f"{path.name} imports {parts}"
                assert own == "cursor" or "formats" not in parts, f"{path.name} names a format"
            else:
                assert parts[0] in sys.stdlib_module_names or THIRD_PARTY.get(parts[0]) == path.name


def test_released_archive_opens_whole(bridge):
    """The dump was written by the first release, from invented chats. It is never regenerated."""
    bridge.home.mkdir(parents=True)
    with closing(sqlite3.connect(bridge.home / "archive.db")) as db:
        db.executescript((ROOT / "tests" / "data" / "archive-format-1.sql").read_text(encoding="utf-8"))
    assert [(m.text, m.state) for m in bridge.messages("c", kind=["prompt", "tool"], include_rewound=True)] == [
        ("first try", "rewound"),
        ("日本語で", "deleted"),
        ("(exit 1) Ran pytest", "deleted"),
    ]
    assert bridge.search("1 FAILED").of("workspace_path") == ["c:\\src\\shop"]


def test_failed_migration_changes_nothing_and_a_good_one_keeps_the_data(cursor, bridge, monkeypatch):
    cursor.chat("c")
    cursor.prompt("c", "kept")
    bridge.sync()
    cursor.delete("c")
    released, step = migrations.STEPS, "ALTER TABLE chats ADD COLUMN later;"
    monkeypatch.setattr(migrations, "STEPS", [*released, f"{step} DELETE FROM messages; SELECT nonsense();"])
    with pytest.raises(sqlite3.OperationalError):
        bridge.sync()
    monkeypatch.setattr(migrations, "STEPS", [*released, step])
    assert bridge.entries().texts == ["kept"]
