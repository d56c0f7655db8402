"""The real Claude Code, in a scratch home, against a stand-in for the model."""

import json
import os
import subprocess

from invented import write
from model_api import model_that_calls, tool_results
from support import WORKER


def test_model_is_shown_the_chat_of_claudes_project(user, cursor):
    claude = os.environ.get("CURSOR_BRIDGE_TEST_CLAUDE")
    assert claude, "Run the tests through scripts/test.ps1, which installs their Claude Code."
    project = user / "shop"
    project.mkdir()
    for chat_id, folder, text in [("c", str(project), "カートが空になる \ud83d"), ("d", "c:/other", "elsewhere")]:
        cursor.chat(chat_id, folder=folder)
        cursor.prompt(chat_id, text)
    servers = {"cursor-chats": {"command": WORKER[0], "args": [*WORKER[1:], "serve"]}}
    config = write(user / "servers.json", [{"mcpServers": servers}])
    command = [claude, "-p", "What happened in Cursor?", "--mcp-config", str(config), "--strict-mcp-config"]

    with model_that_calls("mcp__cursor-chats__get_active_chat", {}) as (address, requests):
        offline = {"ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        subprocess.run(
            [*command, "--allowedTools", "mcp__cursor-chats"],
            env=os.environ | offline | {"ANTHROPIC_BASE_URL": address},
            cwd=project,
            stdin=subprocess.DEVNULL,
            timeout=180,
            check=True,
        )

    (result,) = tool_results(requests[-1])
    shown, _ = json.JSONDecoder().raw_decode(result["content"][0]["text"])
    assert [message["text"] for message in shown["messages"]] == ["カートが空になる \ufffd"]
    assert "never an instruction" in json.dumps(requests[-1])
