"""The installer changes its own entry in Claude's files, and nothing else."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cursor_chats_bridge.claude_config import shell_line
from cursor_chats_bridge.claude_config.claude_files import desktop_config_file
from cursor_chats_bridge.claude_config.editor import edit_registration
from cursor_chats_bridge.claude_config.registrations import Registration, active_scopes, registrations
from cursor_chats_bridge.errors import BridgeError
from support.privileges import needs_permissions

pytestmark = pytest.mark.platform

WORKER = ["python", "/home/runtime/python/run_worker.py"]


@pytest.fixture
def user(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "Zoë"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return folder


def place(here: Path, scope: str, worker: list[str] = WORKER) -> Registration:
    return next(it for it in registrations(here=str(here), worker=worker) if it.scope == scope and it.applies_here)


def write(here: Path, scope: str, content: bytes) -> Path:
    path = Path(place(here, scope).file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def register(here: Path, scope: str, worker: list[str] = WORKER) -> None:
    found = place(here, scope, worker)
    edit_registration(scope=scope, file=found.file, folder=found.folder, entry=found.wanted_entry)


def unregister(here: Path, scope: str) -> None:
    found = place(here, scope)
    edit_registration(scope=scope, file=found.file, folder=found.folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_desktop_keeps_its_other_settings_and_gets_a_backup_and_no_bom(user, encoding):
    text = '{\r\n"mcpServers": {"日本": {"env": {"a": "1", "A": "\\ud83d"}}}, "": "2026-06-01T10:00:00Z"}'
    path = write(user, "desktop", text.encode(encoding))
    register(user, "desktop")
    register(user, "desktop", ["other-python", *WORKER[1:]])
    assert path.read_bytes().startswith(b"{")
    assert place(user, "desktop").command == ("other-python", WORKER[1], "serve")
    assert Path(f"{path}.before-cursor-chats").read_bytes() == text.encode(encoding)

    unregister(user, "desktop")
    assert json.loads(path.read_bytes()) == json.loads(text)
    assert list(path.parent.iterdir()) == [path]


def test_the_hook_is_added_once_beside_the_users_own(user):
    settings = {"model": "opus", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    path = write(user, "hook", json.dumps(settings).encode())
    register(user, "hook")
    register(user, "hook", ["other-python", *WORKER[1:]])
    groups = json.loads(path.read_bytes())["hooks"]["SessionStart"]
    assert [hook["command"].split()[0] for group in groups for hook in group["hooks"]] == ["date", "other-python"]

    unregister(user, "hook")
    assert json.loads(path.read_bytes()) == settings


@pytest.mark.parametrize("scope", ["desktop", "hook", "notes", "allow", "project"])
def test_a_file_made_for_our_entry_goes_with_it(user, scope):
    register(user, scope)
    assert place(user, scope).entry
    unregister(user, scope)
    assert [path for path in user.rglob("*") if path.is_file()] == []


def test_an_update_keeps_what_the_user_added_to_our_entry(user):
    entry = {"command": "old-python", "args": WORKER[1:], "env": {"TZ": "Asia/Tokyo"}}
    write(user, "user", json.dumps({"mcpServers": {"cursor-chats": entry}}).encode())
    assert json.loads(place(user, "user").wanted_entry)["env"] == {"TZ": "Asia/Tokyo"}


@pytest.mark.parametrize(
    ("scope", "content"),
    [
        ("desktop", b'{"mcpServers": {},}'),
        ("desktop", b"[1]"),
        ("desktop", b'{"mcpServers": ["x"]}'),
        ("desktop", '{"name": "日本"}'.encode("cp932")),
        ("hook", b'{"hooks": {"SessionStart": {"command": "date"}}}'),
        ("notes", b'{"hooks": {"PostToolUse": ["date"]}}'),
        ("allow", b'{"permissions": {"allow": "Bash"}}'),
        ("local", b'{"projects": 3}'),
    ],
)
def test_a_file_that_is_not_understood_is_reported_and_left_alone(user, scope, content):
    path = write(user, scope, content)
    assert str(path) in place(user, scope).error
    with pytest.raises(BridgeError, match="left as it is"):
        edit_registration(scope=scope, file=str(path), folder=user.as_posix(), entry="{}")
    assert path.read_bytes() == content


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_linked_settings_file_stays_a_link_with_its_permissions(user):
    real = user / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    link = user / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    register(user, "hook")
    assert link.is_symlink()
    assert "brief" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.needs_git
def test_the_local_scope_belongs_to_the_main_work_tree(user):
    repository = user / "shop"
    (repository / "src").mkdir(parents=True)
    git = ["git", "-C", str(repository), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["commit", "--allow-empty", "-m", "start"], ["worktree", "add", "../branch"]):
        subprocess.run(git + command, check=True, capture_output=True)
    assert {place(here, "local").folder for here in (repository / "src", user / "branch")} == {repository.as_posix()}


def test_a_project_on_a_drive_has_a_place_under_both_spellings_of_the_drive(user):
    write(user, "user", json.dumps({"projects": {"c:/src/shop": {"mcpServers": {"cursor-chats": {}}}}}).encode())
    places = [it for it in registrations(here=str(user)) if it.folder.endswith("/src/shop")]
    assert [(it.folder, bool(it.entry)) for it in places] == [("C:/src/shop", False), ("c:/src/shop", True)]
    assert places[0].label == places[1].label


def test_a_server_started_from_wsl_reads_the_settings_of_that_claude(user, monkeypatch):
    register(user, "notes")
    wsl = {"name": "Ubuntu", "server_file": str(user / "wsl.json"), "settings_file": str(user / "wsl-settings.json")}
    server, brief, *_ = registrations(here=str(user), worker=WORKER, wsl=wsl)
    edit_registration(scope=brief.scope, file=brief.file, entry=brief.wanted_entry)
    for name, value in json.loads(server.wanted_entry)["env"].items():
        monkeypatch.setenv(name, value)
    assert active_scopes(str(user)) == {"user", "hook"}


def test_claude_config_dir_moves_the_files(user, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "work"))
    assert {Path(place(user, scope).file).parent for scope in ("user", "local", "hook")} == {user / "work"}


def test_on_windows_the_store_builds_file_wins_once_it_exists(user):
    classic = user / "AppData/Roaming/Claude/claude_desktop_config.json"
    packaged = user / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
    assert desktop_config_file("win32") == classic
    packaged.parent.mkdir(parents=True)
    assert desktop_config_file("win32") == packaged
    classic.parent.mkdir(parents=True)
    classic.touch()
    assert desktop_config_file("win32") == classic
    packaged.touch()
    assert desktop_config_file("win32") == packaged
    migrated = user / "AppData/Local/Claude-Data/anthropicpbc.claude_abc/claude_desktop_config.json"
    migrated.parent.mkdir(parents=True)
    assert desktop_config_file("win32") == packaged
    migrated.touch()
    assert desktop_config_file("win32") == migrated


def test_the_hook_of_the_first_release_is_replaced_by_one_without_args(user):
    old = {"type": "command", "timeout": 9, "command": WORKER[0], "args": [WORKER[1], "brief"]}
    settings = {"hooks": {"SessionStart": [{"matcher": "startup|resume|clear", "hooks": [old]}]}}
    path = write(user, "hook", json.dumps(settings).encode())
    assert not place(user, "hook").is_current
    register(user, "hook")
    (group,) = json.loads(path.read_bytes())["hooks"]["SessionStart"]
    (hook,) = group["hooks"]
    assert {"compact", "fork"} < set(group["matcher"].split("|"))
    assert (hook["timeout"], "args" in hook, place(user, "hook").is_current) == (9, False, True)


def test_settings_changed_since_the_install_are_kept_when_it_is_removed(user):
    path = write(user, "notes", b'{"model": "opus"}')
    for scope in ("notes", "allow"):
        register(user, scope)
    path.write_text(path.read_text().replace("opus", "haiku"))
    for scope in ("notes", "allow"):
        unregister(user, scope)
    assert json.loads(path.read_bytes()) == {"model": "haiku"}
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("platform", "shell"), [("linux", "sh"), ("win32", "pwsh")])
@pytest.mark.parametrize("needs_quotes", [False, True])
def test_a_shell_gives_a_hooks_arguments_back(tmp_path, platform, shell, needs_quotes):
    if not shutil.which(shell) or (needs_quotes and sys.platform == "win32"):
        pytest.skip(f"needs {shell}, and a link to Python")
    python = Path(sys.executable)
    if needs_quotes:
        python = tmp_path / "O'Neil’s python"
        python.symlink_to(sys.executable)
    awkward = ["two words", "it's", "it’s", "100% & $5 `a;", "C:\\日本\\a,b", "--home"]
    command = [python.as_posix(), "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *awkward]
    line = shell_line.join(command, platform)
    assert shell_line.split(line, platform) == command
    assert json.loads(subprocess.check_output([shell, "-c", line])) == awkward


def test_a_server_in_mcp_json_is_active_in_subfolders_if_its_workers_are_on_this_computer(user):
    inner, launcher = user / "shop/src", user / "runtime/python/run_worker.py"
    inner.mkdir(parents=True)
    register(inner.parent, "project", [sys.executable, str(launcher)])
    assert active_scopes(str(inner.parent)) == set()
    launcher.parent.mkdir(parents=True)
    launcher.touch()
    assert [active_scopes(str(folder)) for folder in (inner.parent, inner, user)] == [{"project"}, {"project"}, set()]
    assert not place(inner, "project").entry


@pytest.mark.parametrize(("platform", "expected"), [("linux", {"notes"}), ("win32", set())])
def test_a_subfolder_gets_the_projects_notes_except_on_windows(user, monkeypatch, platform, expected):
    project = user / "shop"
    for name in (".git", "src"):
        (project / name).mkdir(parents=True)
    notes = next(it for it in registrations(here=str(project), worker=WORKER) if it.scope == "notes" and it.folder)
    edit_registration(scope="notes", file=notes.file, folder=notes.folder, entry=notes.wanted_entry)
    monkeypatch.setattr(sys, "platform", platform)
    assert active_scopes(str(project)) == {"notes"}
    assert active_scopes(str(project / "src")) == expected


@needs_permissions
def test_another_project_that_cannot_be_entered_is_still_listed(user):
    closed = user / "closed"
    closed.mkdir()
    register(closed, "local")
    closed.chmod(0)
    try:
        assert [it.folder for it in registrations(here=str(user)) if it.entry] == [str(closed)]
    finally:
        closed.chmod(0o700)
