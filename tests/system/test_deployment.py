"""The deployed workers follow the newest package that opens their archive, and never an older one."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cursor_chats_bridge import VERSION
from cursor_chats_bridge.home import deployment
from support.bridge import ROOT

pytestmark = pytest.mark.platform


def deploy(home, version, registrations=()):
    package = home / "runtime/python/cursor_chats_bridge"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(f'VERSION = "{version}"\r\n')
    (package / "dropped_since.py").write_text("# old")
    for name in ("run_worker.py", "requirements.txt"):
        shutil.copy(ROOT / "python" / name, package.parent)
    (home / "runtime/install.json").write_text(json.dumps({"Registrations": registrations}))
    return package.parent


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_nothing_is_deployed_where_nothing_was_installed(tmp_path):
    assert deployment.keep_current(tmp_path / "home") is None
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("version", [VERSION, "2.10.0", "10.0.0"])
def test_workers_as_new_or_newer_are_left_alone(tmp_path, version):
    before = contents(deploy(tmp_path, version))
    assert deployment.keep_current(tmp_path) is None
    assert contents(tmp_path / "runtime/python") == before


def test_older_workers_become_a_copy_of_these_even_when_several_queries_start_at_once(tmp_path):
    workers = deploy(tmp_path, "0.9.0")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(deployment.keep_current, [tmp_path] * 4)) == {None}
    assert contents(workers) == contents(ROOT / "python")
    assert sorted(path.name for path in workers.parent.iterdir()) == ["install.json", "python"]


def test_the_user_is_told_once_to_reinstall_and_to_restart_a_registered_claude(tmp_path):
    deploy(tmp_path, "0.9.0", [{"Scope": "user"}])
    text = deployment.keep_current(tmp_path).text
    assert "Run Install-CursorBridge" in text and "Restart Claude" in text
    assert deployment.keep_current(tmp_path) is None


def test_an_upgrade_that_was_killed_between_its_renames_is_finished(tmp_path):
    workers = deploy(tmp_path, "0.9.0")
    workers.rename(workers.with_name("python.old-1"))
    assert deployment.keep_current(tmp_path) is None
    assert contents(workers) == contents(ROOT / "python")


def test_a_package_from_pip_keeps_the_deployed_launcher(tmp_path, monkeypatch):
    installed = shutil.copytree(ROOT / "python/cursor_chats_bridge", tmp_path / "site-packages/cursor_chats_bridge")
    (tmp_path / "site-packages/other.py").write_text("# not ours")
    monkeypatch.setattr(deployment, "_PACKAGE", installed)
    workers = deploy(tmp_path / "home", "0.9.0")
    assert deployment.keep_current(tmp_path / "home") is None
    assert contents(workers) == contents(ROOT / "python")
    assert VERSION.encode() in subprocess.check_output([sys.executable, workers / "run_worker.py", "--version"])


@pytest.mark.parametrize("held", ["python", "python.new"])
@pytest.mark.parametrize("refusals", [2, 1000])
def test_a_folder_in_use_is_waited_for_and_else_every_query_warns(tmp_path, monkeypatch, held, refusals):
    workers = deploy(tmp_path, "0.9.0")
    before, rename, refused = contents(workers), Path.rename, []

    def rename_unless_held(folder, target):
        if folder.name.split("-")[0] == held and len(refused) < refusals:
            refused.append(folder)
            raise PermissionError(13, "Access is denied")
        return rename(folder, target)

    monkeypatch.setattr(Path, "rename", rename_unless_held)
    monkeypatch.setattr(deployment, "_RENAME_PAUSE_SECONDS", 0)
    notes = [deployment.keep_current(tmp_path) for _ in range(2)]
    if refusals == 2:
        assert notes == [None, None]
        assert contents(workers) == contents(ROOT / "python")
    else:
        assert all("Access is denied" in note.text and "Install-CursorBridge" in note.text for note in notes)
        assert contents(workers) == before
    assert sorted(path.name for path in workers.parent.iterdir()) == ["install.json", "python"]
