"""What is read from a project's folder, and which folders the scheduled task stays out of."""

import sys

import pytest

from cursor_chats_bridge import local_folders
from cursor_chats_bridge.text import paths

pytestmark = pytest.mark.platform


@pytest.fixture
def avoid_as_on(monkeypatch):
    def avoid(platform):
        monkeypatch.setattr(local_folders, "_avoided", [])
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            local_folders.avoid_protected_folders()

    return avoid


def worktree(folder, main):
    folder.mkdir(parents=True)
    (folder / ".git").write_text(f"gitdir: {main}/.git/worktrees/branch\n", "utf-8")
    return str(folder)


@pytest.mark.parametrize(
    ("platform", "parent", "is_read"),
    [
        ("darwin", "Documents", False),
        ("darwin", "desktop", False),
        ("darwin", "src", True),
        ("linux", "Documents", True),
    ],
)
def test_the_task_stays_out_of_the_folders_that_macos_protects(user, avoid_as_on, platform, parent, is_read):
    main = user.resolve() / "shop"
    folder = worktree(user.resolve() / parent / "branch", main)
    avoid_as_on(platform)
    assert local_folders.targets(folder) == ([paths.key(str(main))] if is_read else [])
    assert local_folders.exists(folder) is (True if is_read else None)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_link_into_a_protected_folder_is_not_followed(user, avoid_as_on):
    (user / "link").symlink_to(worktree(user / "Documents/branch", user / "shop"))
    assert local_folders.main_checkout(str(user / "link")) == str(user / "shop")
    avoid_as_on("darwin")
    assert local_folders.main_checkout(str(user / "link")) is None
