"""The real Claude Code as the tests drive it: commands, and sessions against the stand-in for the model."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

from cursor_chats_bridge.claude_config.editor import edit_registration
from cursor_chats_bridge.claude_config.registrations import registrations
from support.bridge import ROOT
from support.model_api import model_with_calls

_OFFLINE = {"ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
_STREAMING = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
_LONGEST_SESSION_SECONDS = 240


def _program():
    program = os.environ.get("CURSOR_BRIDGE_TEST_CLAUDE")
    assert program, "Run the tests through scripts/test.ps1, which installs their Claude Code."
    return program


def claude(*arguments, folder):
    """Runs one command, which has to succeed, and returns what it printed."""
    done = subprocess.run(
        [_program(), *map(str, arguments)],
        env=os.environ | _OFFLINE,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(bridge, folder, *scopes):
    """Deploys the workers and writes the installer's entries for this project."""
    workers = shutil.copytree(ROOT / "python", bridge.home / "runtime/python", dirs_exist_ok=True)
    worker = [sys.executable, "-E", str(workers / "run_worker.py"), "--home", str(bridge.home)]
    for place in list(registrations(here=str(folder), worker=worker, brief_everywhere=False)):
        if place.scope in scopes and (place.folder or place.scope == "hook"):
            edit_registration(scope=place.scope, file=place.file, folder=place.folder, entry=place.wanted_entry)


class Session:
    def __init__(self, process, calls, requests):
        self._process, self._calls, self._requests = process, calls, requests
        self.id = None

    def say(self, prompt, *calls):
        """Sends a prompt, to which the model makes these (tool, arguments) calls, and waits for the turn's end."""
        self._calls.extend(calls)
        self._send(type="user", message={"role": "user", "content": prompt})
        self.id = self._receive("result")["session_id"]
        return self

    def wait_for_servers(self):
        while True:
            self._send(type="control_request", request_id=str(time.monotonic()), request={"subtype": "mcp_status"})
            servers = self._receive("control_response")["response"]["response"]["mcpServers"]
            if all(server["status"] != "pending" for server in servers):
                return
            time.sleep(0.2)

    @property
    def request(self):
        """The latest request to the model, which holds the whole conversation."""
        return next(request for request in reversed(self._requests) if request.get("tools"))

    @property
    def shown(self):
        return "\n".join(_texts([self.request.get("system"), self.request["messages"]]))

    @property
    def tools(self):
        return [tool["name"] for tool in self.request["tools"]]

    def _send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _receive(self, kind):
        events = (json.loads(line) for line in self._process.stdout if line.startswith("{"))
        return next(event for event in events if event["type"] == kind)


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


@contextmanager
def session(folder, *arguments):
    """A session that stays open between prompts, with its servers connected."""
    calls = []
    with (
        model_with_calls(calls) as (address, requests),
        subprocess.Popen(
            [_program(), *_STREAMING, *arguments],
            env=os.environ | _OFFLINE | {"ANTHROPIC_BASE_URL": address},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process,
    ):
        watchdog = threading.Timer(_LONGEST_SESSION_SECONDS, process.kill)
        watchdog.start()
        try:
            opened = Session(process, calls, requests)
            opened.wait_for_servers()
            yield opened
        finally:
            process.communicate()
            watchdog.cancel()
