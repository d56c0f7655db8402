"""The repository as a Claude Code marketplace, with the real Claude Code, git and uv."""

import json
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cursor_chats_bridge import VERSION
from cursor_chats_bridge.claude_config.scopes import live_note_hooks
from cursor_chats_bridge.workers.mcp.tools import TOOLS
from simulator.turn import Turn
from support.bridge import ROOT
from support.claude_code import claude, install, session
from support.model_api import tool_results

(PLUGIN,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())["plugins"]


def test_the_plugin_has_this_releases_version_hooks_and_packages():
    assert (PLUGIN["version"], PLUGIN["hooks"]) == (VERSION, live_note_hooks("plugin:cursor:chats"))
    packages = json.dumps((ROOT / "python/requirements.txt").read_text().split())
    assert f"# dependencies = {packages}" in (ROOT / "plugin/run_worker.py").read_text()
    # With either of these, a clone would start a second server.
    assert not (ROOT / ".claude-plugin/plugin.json").exists() and not (ROOT / ".mcp.json").exists()


def test_the_skills_name_only_tools_that_exist():
    skills = [ROOT / "SKILL.md", *(ROOT / folder / "SKILL.md" for folder in PLUGIN["skills"])]
    named = {name for skill in skills for name in re.findall(r"`((?:get|list)_\w+)`", skill.read_text("utf-8"))}
    assert "get_handoff" in named and named <= {tool.__name__ for tool in TOOLS}


@pytest.mark.needs_claude
def test_claude_code_finds_no_fault_with_the_marketplace_or_its_skills(user):
    for folder in (ROOT, ROOT / "plugin/skills"):
        assert "Validation passed" in claude("plugin", "validate", "--strict", folder, folder=user)


@contextmanager
def git_url(repository):
    """Serves a repository on the loopback, by git's smart protocol, which a shallow clone needs."""

    class UploadPack(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

        def do_POST(self):
            self.answer("result", b"")

        def answer(self, kind, opening, *flags):
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            pack = subprocess.check_output(["git", "upload-pack", "--stateless-rpc", *flags, repository], input=request)
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            self.wfile.write(opening + pack)

    with ThreadingHTTPServer(("127.0.0.1", 0), UploadPack) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/bridge.git"
        finally:
            server.shutdown()


@pytest.fixture
def installed_plugin(user, tmp_path, monkeypatch):
    """The working tree, installed from a git URL. uv gets this environment's packages as wheels, and no network."""
    repository, wheels = tmp_path / "repository", tmp_path / "wheels"
    for name in (".claude-plugin", "plugin", "python"):
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "SKILL.md", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "-m", "release"]):
        subprocess.run(git + command, check=True, capture_output=True)
    subprocess.run([sys.executable, ROOT / "Pester/helpers/pack_wheels.py", wheels], check=True)
    for name, value in {"UV_OFFLINE": "1", "UV_FIND_LINKS": wheels, "UV_PYTHON": sys.executable}.items():
        monkeypatch.setenv(name, str(value))
    with git_url(repository) as url:
        claude("plugin", "install", "cursor", "--marketplace", url, folder=user)


@pytest.mark.needs_claude
@pytest.mark.needs_git
@pytest.mark.needs_uv
def test_one_install_gives_tools_notes_and_skills_and_nothing_twice_beside_the_installer(
    user, cursor, bridge, installed_plugin
):
    shop = user.resolve() / "shop"
    shop.mkdir()
    (shop / "cart.py").write_text("total = 0\n")
    cursor.chat("c", "Fix cart", str(shop))
    Turn(cursor, "c", "why is the total wrong?").edit(str(shop / "cart.py"), "total = 1", "total = 0")

    routes = [((), "plugin_cursor_chats"), (("local",), "cursor-chats"), (("notes", "hook"), "cursor-chats")]
    for scopes, server in routes:
        if scopes:
            install(bridge, shop, *scopes)
        tool = f"mcp__{server}__get_handoff"
        with session(shop, "--allowedTools", f"mcp__{server}") as talk:
            talk.say("/cursor:resume c", (tool, {}), ("Read", {"file_path": str(shop / "cart.py")}))
            assert "why is the total wrong?" in json.dumps(tool_results(talk.request)[0])
            assert re.findall(r"mcp__[\w-]+__get_handoff", " ".join(talk.tools)) == [tool]
            once = [
                "Take over from Cursor. The chat",
                "Read-only access to",
                "Cursor worked on",
                "Cursor's agent in the",
            ]
            assert [talk.shown.count(text) for text in once] == [1] * 4, scopes

    claude("plugin", "uninstall", "cursor", folder=user)
    assert list(user.rglob("archive.db")) == [bridge.home / "archive.db"]
    assert {path.name for path in shop.iterdir()} == {".claude", "cart.py"}
