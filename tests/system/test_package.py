"""The distribution cursor-chats-bridge, built and installed by the real pip, offline."""

import os
import re
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement

from cursor_chats_bridge import VERSION
from support.bridge import ROOT, WORKER

pytestmark = pytest.mark.platform

PIP = ["-m", "pip", "--no-cache-dir", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-build-isolation"]


def run(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode(errors="replace")


def files_under(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def copy_checkout(folder):
    """Copies what a build reads from the working tree, in which other tests write caches meanwhile."""
    shutil.copytree(ROOT / "python", folder / "python", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def install(source, folder):
    """Returns the command of a new virtual environment, which borrows the dependencies from this one."""
    venv.create(folder, symlinks=os.name != "nt")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    borrowing = "".join(f"import site; site.addsitedir({path!a})\n" for path in site.getsitepackages())
    (next(folder.rglob("site-packages")) / "borrowed.pth").write_text(borrowing, encoding="ascii")
    run(programs / "python", *PIP, "install", *OFFLINE, source)
    return programs / "cursor-chats-bridge"


@pytest.fixture(scope="module")
def built_checkout(tmp_path_factory):
    """A copy of the checkout, with the wheel that pip built from it in a folder beside it."""
    checkout = copy_checkout(tmp_path_factory.mktemp("build") / "checkout")
    run(sys.executable, *PIP, "wheel", *OFFLINE, "--no-deps", "--wheel-dir", checkout.parent / "dist", checkout)
    return checkout


@pytest.fixture
def wheel(built_checkout):
    (built,) = (built_checkout.parent / "dist").iterdir()
    return built


@pytest.fixture
def prompt(cursor):
    cursor.chat("c")
    cursor.prompt("c", "why is the total wrong?")
    return "why is the total wrong?"


def test_wheel_and_manifest_have_one_version(wheel):
    manifest = (ROOT / "CursorChatsBridge.psd1").read_text(encoding="ascii")
    assert re.findall(r"ModuleVersion\s*=\s*'(.+)'", manifest) == [VERSION]
    assert wheel.name == f"cursor_chats_bridge-{VERSION}-py3-none-any.whl"


def test_wheel_requires_what_the_installer_installs(wheel):
    with zipfile.ZipFile(wheel) as archive:
        metadata = message_from_bytes(archive.read(f"cursor_chats_bridge-{VERSION}.dist-info/METADATA"))
    listed = (ROOT / "python" / "requirements.txt").read_text(encoding="ascii").splitlines()
    assert set(map(Requirement, metadata.get_all("Requires-Dist"))) == set(map(Requirement, listed))


def test_wheel_holds_the_whole_package_and_nothing_else(wheel, built_checkout):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == files_under(built_checkout / "python") - {"run_worker.py", "requirements.txt"}


def test_building_leaves_nothing_in_the_checkout(built_checkout, tmp_path):
    assert files_under(built_checkout) == files_under(copy_checkout(tmp_path / "unbuilt"))


def test_command_from_a_wheel_shows_the_journal(wheel, prompt, user, tmp_path):
    command = install(wheel, tmp_path / "venv")
    assert prompt in run(command, "journal", cwd=user)
    assert VERSION in run(command, "--version", cwd=user)


@pytest.mark.needs_git
def test_command_from_a_git_url_shows_the_journal(prompt, user, tmp_path):
    repository = copy_checkout(tmp_path / "repository")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--message", "The working tree"]):
        run(*git, *arguments)
    command = install(f"git+{repository.as_uri()}", tmp_path / "venv")
    assert prompt in run(command, "journal", cwd=user)


@pytest.mark.parametrize("command", [WORKER, [sys.executable, "-m", "cursor_chats_bridge"]], ids=["script", "module"])
def test_workers_run_without_being_installed(command, prompt):
    assert prompt in run(*command, "journal", cwd=ROOT / "python")
