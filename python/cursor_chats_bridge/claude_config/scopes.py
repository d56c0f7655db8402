"""The table of what the installer can write into Claude's files. A new kind of entry is one more row of ``SCOPES``."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import entries, shell_line
from .entries import NOTE_TOOL, SERVER_NAME, AllowRule, EntryType, Hooks, Server
from .json_file import JsonObject

WHERE_REGISTERED = "--where-registered"
_BRIEF_MATCHER = "startup|resume|clear|compact|fork"
_BRIEF_SECONDS, _NOTE_SECONDS = 30, 2


@dataclass(frozen=True)
class Worker:
    """How Claude is to start the deployed workers."""

    # Up to the name of the subcommand.
    command: Sequence[str]
    # Whether the brief is also given in projects without the server. None keeps the present choice.
    brief_everywhere: bool | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    platform: str = sys.platform


@dataclass(frozen=True)
class Scope:
    # A template for the user's eyes, with {claude}, {file} and {folder}.
    label: str
    # The parameter of Install-CursorBridge that asks for it.
    option: str
    # Takes the project's folder.
    entry_type: Callable[[str], EntryType]
    # Takes the present entry, or None.
    wanted_entry: Callable[[Any, Worker], object]
    # It is in Claude Code's settings files.
    is_setting: bool = False
    # It works only beside the server, and so goes into a project's settings if the server is that project's alone.
    follows_server: bool = False
    # Users write the same entry themselves, so it is ours only if the installer's record says so.
    may_be_users: bool = False


def _desktop_server(current: JsonObject | None, worker: Worker) -> JsonObject:
    """The server's entry. What the user has added to ours, such as ``env``, is kept."""
    entry = dict(current) if current and entries.runs_our_worker(current) else {}
    if worker.environment:
        entry["env"] = {**(entry.get("env") or {}), **worker.environment}
    return entry | {"command": worker.command[0], "args": [*worker.command[1:], "serve"]}


def _server(current: JsonObject | None, worker: Worker) -> JsonObject:
    # Without alwaysLoad, the model sees only the tools' names, and a first prompt does not wait for the server.
    return {"alwaysLoad": True} | _desktop_server(current, worker)


def _brief_hooks(current: JsonObject | None, worker: Worker) -> JsonObject:
    """The SessionStart hook, as one line: Cursor runs Claude's hooks too, and drops their ``args``."""
    present = entries.first_hook(current) if current else {}
    is_everywhere = worker.brief_everywhere
    if is_everywhere is None:
        is_everywhere = WHERE_REGISTERED not in entries.command_of(present)
    command = [*worker.command, "brief", *([] if is_everywhere else [WHERE_REGISTERED])]
    if worker.environment:
        command = ["env", *map("=".join, worker.environment.items()), *command]
    hook = {"type": "command", "timeout": present.get("timeout", _BRIEF_SECONDS)}
    if worker.platform == "win32":
        # The JSON form is ASCII, which no code page on the way through PowerShell can garble.
        command.append("--json")
        hook["shell"] = "powershell"
    hook["command"] = shell_line.join(command, worker.platform)
    return {"SessionStart": [{"matcher": _BRIEF_MATCHER, "hooks": [hook]}]}


def live_note_hooks(server: str = SERVER_NAME) -> JsonObject:
    """Hooks that call the running server. At any SessionStart but a compaction's, it is not connected yet."""

    def call(**more: str) -> list[JsonObject]:
        fields = {"event": "${hook_event_name}", "session": "${session_id}", **more}
        return [{"type": "mcp_tool", "server": server, "tool": NOTE_TOOL, "timeout": _NOTE_SECONDS, "input": fields}]

    return {
        "UserPromptSubmit": [{"hooks": call(text="${prompt}")}],
        "PostToolUse": [{"matcher": "Read", "hooks": call(path="${tool_input.file_path}", reader="${agent_id}")}],
        "PostToolUseFailure": [{"matcher": "Bash|PowerShell", "hooks": call(text="${error}", reader="${agent_id}")}],
        "SessionStart": [{"matcher": "compact", "hooks": call()}],
    }


SCOPES = {
    "user": Scope("{claude}, all projects (user)", "Scope user", lambda _: Server(["mcpServers"]), _server),
    "local": Scope(
        "{claude} in {folder} (local)",
        "Scope local",
        lambda folder: Server(["projects", folder, "mcpServers"]),
        _server,
    ),
    "project": Scope("{claude} in {folder} (project)", "Scope project", lambda _: Server(["mcpServers"]), _server),
    "desktop": Scope("Claude Desktop ({file})", "ClaudeDesktop", lambda _: Server(["mcpServers"]), _desktop_server),
    "hook": Scope(
        "Session brief ({file})",
        "SessionBrief",
        lambda _: Hooks(["SessionStart"], entries.runs_our_worker),
        _brief_hooks,
        is_setting=True,
    ),
    "notes": Scope(
        "Live notes ({file})",
        "LiveNotes",
        lambda _: Hooks(list(live_note_hooks()), entries.is_live_note),
        lambda current, worker: live_note_hooks(),
        is_setting=True,
        follows_server=True,
    ),
    "allow": Scope(
        "Tools approved ({file})",
        "AllowTools",
        lambda _: AllowRule(),
        lambda current, worker: AllowRule.RULE,
        is_setting=True,
        follows_server=True,
        may_be_users=True,
    ),
}
# The scopes of ``claude mcp add``.
SERVER_SCOPES = ("user", "local", "project")
SETTINGS_SCOPES = tuple(name for name, scope in SCOPES.items() if scope.is_setting)
