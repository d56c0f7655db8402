"""Claude Code in WSL, with Cursor and the server on Windows. Real WSL is not run: Wine stands in for Windows."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cursor_chats_bridge.claude_config.registrations import registrations
from cursor_chats_bridge.text import wsl
from simulator import Profile
from simulator.turn import Turn
from support.bridge import ROOT
from support.claude_code import session
from support.model_api import tool_results

pytestmark = pytest.mark.platform

# A file with the variables of a prepared Wine prefix, one a line. ``scripts/wine.sh wsl`` sets it.
WINE_VARIABLES = os.environ.get("CURSOR_BRIDGE_TEST_WINE")
SHARE = r"\\wsl.localhost\Ubuntu"


@pytest.mark.parametrize(
    ("linux", "windows"),
    [
        ("/home/dev/日本 app", SHARE + r"\home\dev\日本 app"),
        ("/mnt/c/src/App", r"C:\src\App"),
        ("/mnt/c/", "C:\\"),
        ("/mnt/data/app", SHARE + r"\mnt\data\app"),
        ("src/cart.py", "src/cart.py"),
        ("//server/share/app", "//server/share/app"),
    ],
)
def test_a_path_is_translated_both_ways(linux, windows):
    assert (wsl.to_windows(linux, "Ubuntu"), wsl.to_linux(windows, "ubuntu")) == (windows, linux)


def test_a_path_in_another_distribution_is_left_as_it_is():
    assert wsl.to_linux(SHARE + r"-22.04\home", "Ubuntu") == SHARE + r"-22.04\home"


def test_a_linux_path_means_the_callers_distribution(cursor, bridge, monkeypatch):
    for host in ("wsl+ubuntu", "wsl+debian", "ssh-remote+build"):
        cursor.chat(host, folder=f"vscode-remote://{host}/home/dev/app")
        cursor.prompt(host, "hello")
    monkeypatch.setenv(wsl.DISTRIBUTION_VARIABLE, "Ubuntu")
    assert bridge.chats(workspace=["/home/dev/app/src"]).of("chat_id") == ["wsl+ubuntu"]


class Windows:
    """The Wine prefix, as a Windows whose distribution Ubuntu is this machine."""

    def __init__(self, state):
        variables = dict(line.split("=", 1) for line in Path(WINE_VARIABLES).read_text("utf-8").splitlines())
        prefix = Path(variables["WINEPREFIX"])
        self.cursor_folder = prefix / "drive_c/users" / variables["USER"] / "AppData/Roaming/Cursor"
        (prefix / "dosdevices/unc/wsl.localhost").mkdir(parents=True)
        (prefix / "dosdevices/unc/wsl.localhost/Ubuntu").symlink_to("/")
        shutil.copytree(ROOT / "python", prefix / "drive_c/bridge/runtime/python")
        (state / "windows.json").write_text(json.dumps(variables))
        interop = [sys.executable, ROOT / "Pester/helpers/fake_wsl.py", state, "interop", shutil.which("wine")]
        python = state / "python.exe"
        # Interop gives a Windows program pipes, where Claude Code has sockets.
        line = shlex.join([*map(str, interop), variables["CURSOR_BRIDGE_PYTHON"]])
        python.write_text(f'#!/bin/sh\ncat | {line} "$@" 2>&1 | cat\n')
        python.chmod(0o700)
        self.worker = [str(python), "-E", r"C:\bridge\runtime\python\run_worker.py", "--home", r"C:\bridge"]

    def ask(self, operation, **arguments):
        request = json.dumps({"operation": operation, "arguments": arguments}).encode()
        replies = subprocess.check_output([*self.worker, "pipe"], input=request, timeout=120)
        assert b'"event":"error"' not in replies and b'"event":"end"' in replies, replies


def register(windows, user, *scopes):
    """Has the Windows Python write the installer's entries into this user's files, through the share."""
    files = {"server_file": user / ".claude.json", "settings_file": user / ".claude/settings.json"}
    shared = {name: wsl.to_windows(str(file), "Ubuntu") for name, file in files.items()}
    for place in registrations(here=str(user), worker=windows.worker, wsl={"name": "Ubuntu", **shared}):
        if place.scope in scopes:
            entry = {"scope": place.scope, "file": place.file, "entry": place.wanted_entry}
            windows.ask("edit_registration", **entry, backup_folder=r"C:\bridge\runtime\settings-backups")


@pytest.mark.needs_claude
@pytest.mark.skipif(not WINE_VARIABLES, reason="scripts/wine.sh wsl runs this")
def test_claude_code_on_linux_is_served_by_the_windows_python(user, tmp_path):
    windows, app = Windows(tmp_path), user.resolve() / "app"
    app.mkdir()
    (app / "cart.py").write_text("total = 1\n")
    with closing(Profile(tmp_path, windows.cursor_folder)) as cursor:
        cursor.chat("here", "Fix cart", f"vscode-remote://wsl+ubuntu{app}")
        Turn(cursor, "here", "合計が違う").edit(str(app / "cart.py"), "total = 0\n", "total = 1\n")
        for chat_id, folder in [("debian", f"vscode-remote://wsl+debian{app}"), ("drive", "c:/src/app")]:
            cursor.chat(chat_id, f"In {chat_id}", folder)
            cursor.prompt(chat_id, "elsewhere")
    settings = user / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text("{}")
    settings.chmod(0o600)
    register(windows, user, "user", "notes", "allow")
    windows.ask("sync")
    assert settings.stat().st_mode & 0o777 == 0o600 and list(settings.parent.iterdir()) == [settings]

    with session(app) as talk:

        def call(tool, **arguments):
            talk.say("Look", (f"mcp__cursor-chats__{tool}", arguments))
            return json.JSONDecoder().raw_decode(tool_results(talk.request)[-1]["content"][0]["text"])[0]

        assert [chat["composer_id"] for chat in call("list_chats")["chats"]] == ["here"]
        (on_drive,) = call("list_chats", workspace="/mnt/c/src/app")["chats"]
        assert (on_drive["composer_id"], on_drive["workspace_path"]) == ("drive", "/mnt/c/src/app")
        assert '"on_disk": "same"' in json.dumps(call("get_changes"))
        talk.say("Read", ("Read", {"file_path": str(app / "cart.py")}))
        assert "合計が違う" in talk.shown and 'changed "cart.py"' in talk.shown
