"""Which chats edited a file, why and how."""

import pytest

PATCH = "*** Begin Patch\n*** Update File: src/a.py\n@@\n-old\n+new\n*** End Patch"
LINES = [{"type": "removed", "content": "old"}, {"type": "added", "content": "new"}]
FILE = {"relativeWorkspacePath": "src/a.py"}


@pytest.fixture(autouse=True)
def asked(cursor):
    cursor.chat("c", "Rename", "c:/src/shop")
    cursor.prompt("c", "rename it")


@pytest.mark.parametrize(
    "edit",
    [
        lambda c: c.edit("c", "c:\\src\\shop\\src\\a.py", "keep\nold\n", "keep\nnew\n"),
        lambda c: c.tool("c", "edit_file_v2", FILE, {}, additionalData={"precomputedDiff": {"lines": LINES}}),
        lambda c: c.tool("c", "search_replace", FILE, {"diff": {"chunks": [{"diffString": "-old\n+new"}]}}),
        lambda c: c.tool("c", "MultiEdit", FILE | {"edits": [{"old_string": "old", "new_string": "new"}]}),
        lambda c: c.tool("c", "apply_patch", {"patch": PATCH}),
    ],
)
def test_every_kind_of_edit_gives_its_prompt_and_diff(cursor, bridge, edit):
    edit(cursor)
    cursor.prompt("c", "a later prompt")
    (found,) = bridge.ask("file_history", path=["C:/src/shop/src/a.py"])
    assert (found.prompt, found.lines_added, found.lines_removed) == ("rename it", 1, 1) and "-old\n+new" in found.diff


@pytest.mark.parametrize("path", ["src/a.py", "src\\A.py", ".\\src\\a.py", "a.py", "src", "c:\\src\\shop\\src\\a.py"])
def test_path_may_be_relative_or_absolute_with_either_slash(cursor, bridge, path):
    bridge.folder = "C:\\src\\shop"
    for name in ("src\\a.py", "srcs\\data.py"):
        cursor.edit("c", f"c:\\src\\shop\\{name}", "", "x")
    assert bridge.ask("file_history", path=[path]).of("path") == ["c:\\src\\shop\\src\\a.py"]


def test_no_edit_says_what_cannot_be_seen(bridge):
    assert "shell commands are not seen" in bridge.ask("file_history", path=["a.py"]).warnings["NothingFound"]
