"""The tools' schemas are a contract.

To accept a change of one, run this file with CURSOR_BRIDGE_TEST_ACCEPT set to the tools' names, and review the diff.
"""

import json
import os

import pytest

from support.bridge import ROOT
from support.mcp_client import serving

pytestmark = pytest.mark.platform

DATA = ROOT / "tests" / "data"


def without_titles(schema):
    """The SDK makes them up from the names."""
    return {k: without_titles(v) for k, v in schema.items() if k != "title"} if isinstance(schema, dict) else schema


@pytest.fixture
def server(user):
    with serving(user) as running:
        yield running


def test_tools_match_their_snapshots_and_are_documented(server):
    tools = {tool["name"]: without_titles(tool) for tool in server.tools()}
    for name in os.environ.get("CURSOR_BRIDGE_TEST_ACCEPT", "").split():
        (DATA / "mcp-tools" / f"{name}.json").write_bytes(json.dumps(tools[name], indent=1).encode() + b"\n")
    assert tools == {path.stem: json.loads(path.read_bytes()) for path in (DATA / "mcp-tools").iterdir()}
    sent = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in server.tools()]
    assert len(json.dumps(sent)) < 7500 and all(tool["annotations"]["readOnlyHint"] for tool in tools.values())
    instructions = server.greeting["instructions"]
    assert server.greeting["serverInfo"]["name"] == "cursor-chats" and len(instructions) < 2048
    documented = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    for name, tool in tools.items():
        assert name in instructions
        assert all(f"`{word}`" in documented for word in (name, *tool["inputSchema"]["properties"])), name


def test_every_call_of_release_1_0_0_is_still_valid(server):
    now = {tool["name"]: tool["inputSchema"] for tool in server.tools()}
    for tool in json.loads((DATA / "mcp-tools-1.0.0.json").read_bytes()):
        assert not now[tool["name"]].get("required")
        for name, released in tool["inputSchema"]["properties"].items():
            current = now[tool["name"]]["properties"][name]
            assert (current["type"], current.get("minimum")) == (released["type"], released.get("minimum"))
            assert current.get("maximum", 0) >= released.get("maximum", 0)
            # The default wait depends on who calls.
            assert name == "timeout_seconds" or (current.get("default") or None) == (released["default"] or None)
