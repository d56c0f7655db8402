"""The direction of imports, and where SQL may stand."""

import ast
import re
import sys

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
