"""The direction of imports, and the archive's format."""

import ast
import re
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
    "workers": {"sync", "queries"},
}
# The folder or file that alone may import each package.
THIRD_PARTY = {"click": "workers/cli/", "markdown_it": "queries/export/"}
THIRD_PARTY |= dict.fromkeys(["mcp", "anyio", "pydantic"], "workers/mcp/")
SQL = re.compile(
    r"\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE|PRAGMA|ORDER BY)\b", re.DOTALL
)
# What only archive/ may do with an Archive.
RAW_ACCESS = {"db", "rows", "column", "value", "run", "update", "put"}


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
                place = path.relative_to(PACKAGE).as_posix()
                assert parts[0] in sys.stdlib_module_names or place.startswith(THIRD_PARTY[parts[0]]), place


def test_sql_stands_only_in_archive_and_cursor():
    outside = [
        path for path in PACKAGE.rglob("*.py") if layer(path.relative_to(PACKAGE).parts) not in ("archive", "cursor")
    ]
    assert len(outside) > 30 and SQL.search((PACKAGE / "archive" / "chats.py").read_text(encoding="utf-8"))
    for path in outside:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not SQL.search(node.value) and not re.search(r"\w (=|IN|IS|>=?|<=?) \?", node.value), (
                    f"{path}:{node.lineno}"
                )
            if isinstance(node, ast.Attribute) and ast.unparse(node.value).endswith("archive"):
                assert node.attr not in RAW_ACCESS, f"{path}:{node.lineno}"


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
