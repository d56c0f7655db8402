"""The direction of imports, and where SQL may stand."""

import ast
import re
import sys

from support.bridge import ROOT

PACKAGE = ROOT / "python" / "cursor_chats_bridge"
# A folder may import only from those before it. The files directly in a folder come first.
ORDER = {
    (): [
        *("errors", "text", "model", "local_folders", "home", "claude_config", "masking", "shell", "checks", "risks"),
        *("cursor", "archive", "sync", "queries", "workers"),
    ],
    ("queries",): ["lookup", "history", "files", "agents", "search", "recap", "review", "notes", "export", "admin"],
    ("archive",): ["search", "journal", "ingest", "maintenance"],
}
FORBIDDEN = {("archive", "cursor"), ("workers", "cursor"), ("workers", "archive")}
# The folder or file that alone may import each package.
THIRD_PARTY = {"click": "workers/cli/", "markdown_it": "queries/export/"}
THIRD_PARTY |= dict.fromkeys(["mcp", "anyio", "pydantic"], "workers/mcp/")
SQL = re.compile(
    r"\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE|PRAGMA|ORDER BY)\b", re.DOTALL
)
# What only archive/ may do with an Archive.
RAW_ACCESS = {"db", "rows", "column", "value", "run", "update", "put"}


def rank(parts, parent):
    """The place in ORDER of the folder under ``parent`` that a module lies in, or -1."""
    name = parts[len(parent)].removesuffix(".py")
    return ORDER[parent].index(name) if name in ORDER[parent] else -1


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


def test_every_folder_has_a_place_in_the_order():
    for parent, names in ORDER.items():
        assert {path.parent.name for path in PACKAGE.joinpath(*parent).glob("*/__init__.py")} <= set(names)


def test_imports_point_one_way():
    sources = [path for path in PACKAGE.rglob("*.py") if path.name != "__main__.py"]
    assert len(sources) > 50
    for path in sources:
        place = path.relative_to(PACKAGE)
        for is_ours, parts in imports(path):
            if not is_ours:
                assert parts[0] in sys.stdlib_module_names or place.as_posix().startswith(THIRD_PARTY[parts[0]]), place
                continue
            for parent in ORDER:
                if place.parts[: len(parent)] == tuple(parts[: len(parent)]) == parent:
                    assert rank(parts, parent) <= rank(place.parts, parent), f"{place} imports {parts}"
            assert (place.parts[0], parts[0]) not in FORBIDDEN, f"{place} imports {parts}"
            assert place.parts[0] == "cursor" or "formats" not in parts, f"{place} names a format"


def test_sql_stands_only_in_archive_and_cursor():
    outside = [
        path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in ("archive", "cursor")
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
