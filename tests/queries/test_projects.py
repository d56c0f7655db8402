"""A project is one, whichever link, worktree or former folder Cursor or the caller knows it by."""

import os
import shutil
import subprocess
import sys
import threading

import pytest

from cursor_chats_bridge import local_folders
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.history.messages import active_chat_id
from cursor_chats_bridge.queries.history.workspaces import workspaces
from cursor_chats_bridge.queries.lookup import scope
from cursor_chats_bridge.text import paths
from cursor_chats_bridge.text.path_map import PathMap
from support.invented import transcript, turn, write

pytestmark = pytest.mark.platform


def chat_in(cursor, chat_id, folder):
    cursor.chat(chat_id, folder=str(folder))
    cursor.prompt(chat_id, f"said in {chat_id}")


def found_by(bridge, workspace):
    return sorted(bridge.chats(workspace=[str(workspace)]).of("chat_id"))


def edited(bridge, chat_id="c"):
    return bridge.messages(chat_id, kind=["tool"], include_rewound=True).of("path")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    target.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    if not path.is_symlink():
        pytest.skip("this system makes no links")
    return path


def worktree(folder, main):
    (main / ".git" / "worktrees" / folder.name).mkdir(parents=True)
    write(folder / ".git", f"gitdir: {main / '.git' / 'worktrees' / folder.name}\r\n")
    return folder


@pytest.fixture(params=[link, worktree])
def two_paths(request, user):
    """A project's own folder, and another path of it."""
    main = user / "disk" / "mill"
    return main, request.param(user / "code" / "other", main)


def test_either_path_finds_the_chats_of_both(cursor, bridge, two_paths):
    main, other = two_paths
    chat_in(cursor, "there", other)
    assert found_by(bridge, main) == found_by(bridge, main / "src") == found_by(bridge, "mill") == ["there"]
    chat_in(cursor, "here", main)
    chat_in(cursor, "apart", main.parent / "mill-v2")
    for name in (main, other, other / "src", "other"):
        found = bridge.chats(workspace=[str(name)])
        assert sorted(found.of("chat_id")) == ["here", "there"] and not found.warnings
    (project,) = bridge.ask("workspaces", name=[str(other)])
    assert (paths.key(project.workspace_path), project.chat_count) == (paths.key(str(main)), 2)
    assert list(map(paths.key, project.other_paths)) == [paths.key(str(other))]


def test_caller_in_a_path_that_cursor_never_opened_is_in_the_project(user, cursor, bridge, two_paths):
    main, other = two_paths
    chat_in(cursor, "c", main)
    chat_in(cursor, "around", user)
    bridge.folder = str(other / "src")
    assert found_by(bridge, ".") == ["c"]
    assert [workspace.name for workspace in bridge.run(scope.current_project)] == ["mill"]


def test_project_outlasts_its_link_or_worktree(cursor, bridge, two_paths):
    main, other = two_paths
    chat_in(cursor, "c", other)
    bridge.sync()
    other.unlink() if other.is_symlink() else shutil.rmtree(other)
    bridge.sync(full=True)
    assert found_by(bridge, main) == ["c"]
    bridge.ask("configure", exclude_workspace=[str(main)])
    assert bridge.chats() == []


@pytest.mark.parametrize("opened, excluded", [(1, 0), (0, 1)])
def test_exclusion_holds_under_the_other_path(cursor, bridge, two_paths, opened, excluded):
    bridge.ask("configure", exclude_workspace=[str(two_paths[excluded])])
    chat_in(cursor, "c", two_paths[opened])
    assert bridge.chats() == [] and b"said in" not in bridge.stored_bytes()


@pytest.mark.parametrize("name", ["mill", "other"])
def test_exclusion_by_either_name_holds_for_both(cursor, bridge, two_paths, name):
    bridge.ask("configure", exclude_workspace=[name])
    for number, folder in enumerate(two_paths):
        chat_in(cursor, f"c{number}", folder)
    assert bridge.chats() == [] and b"said in" not in bridge.stored_bytes()


def test_erasing_takes_one_path_and_names_the_other(user, cursor, bridge):
    main = user / "disk" / "mill"
    chat_in(cursor, "linked", link(user / "code" / "other", main))
    chat_in(cursor, "tree", worktree(user / "tree", main))
    chat_in(cursor, "real", main)
    found = bridge.ask("erasable", workspace=[str(user / "tree")])
    assert found.of("chat_id") == ["tree"] and all(name in found.warnings["OtherPaths"] for name in ("mill", "other"))
    found = bridge.ask("erasable", workspace=["mill"])
    assert sorted(found.of("chat_id")) == ["real", "tree"] and "other" in found.warnings["OtherPaths"]
    assert "OtherPaths" not in bridge.ask("erasable", workspace=["mill", "other"]).warnings


def test_folder_that_became_a_link_is_found_by_its_target(user, cursor, bridge):
    chat_in(cursor, "c", user / "mill")
    bridge.sync()
    link(user / "mill", user / "disk" / "flour")
    assert found_by(bridge, user / "disk" / "flour") == ["c"]


@pytest.mark.needs_git
@pytest.mark.parametrize("repository", ["mill", "mill.git"])
def test_worktrees_that_git_made_are_one_project(user, cursor, bridge, repository):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=user, check=True, capture_output=True)

    git("init", "mill")
    git("-C", "mill", "commit", "--allow-empty", "-m", "first")
    git("clone", "--bare", "mill", "mill.git")
    for name in ("one", "two"):
        git("-C", repository, "worktree", "add", f"../{name}")
    chat_in(cursor, "root", user / "one")
    chat_in(cursor, "package", user / "one" / "web")
    assert (found_by(bridge, user / "two"), found_by(bridge, user / "two" / "web")) == (["root"], ["package"])


def test_folder_that_does_not_answer_is_asked_once_and_left(user, cursor, bridge, monkeypatch):
    share, asked, released, exists = user / "mount", [], threading.Event(), os.path.exists

    def hang(path):
        if str(path) == str(share):
            asked.append(path)
            released.wait()
        return exists(path)

    monkeypatch.setattr(os.path, "exists", hang)
    monkeypatch.setattr(local_folders, "_PATIENCE_SECONDS", 0.5)
    for number in range(3):
        chat_in(cursor, f"c{number}", share / f"p{number}")
    chat_in(cursor, "unc", "file://nas/share/shop")
    try:
        assert len(bridge.chats()) == 4 and len(asked) == 1
    finally:
        released.set()


@pytest.mark.parametrize(
    "moves, path, expected",
    [
        ({"C:\\src": "/home/me"}, "c:\\SRC\\Shop\\Cart.py", "/home/me/Shop/Cart.py"),
        ({"/home/me": "D:\\code"}, "/home/me/Shop/a.py", "D:\\code\\Shop\\a.py"),
        ({"/home/me": "\\\\nas\\share"}, "/home/me/a.py", "\\\\nas\\share\\a.py"),
        ({"C:\\src": "/mnt/c/src"}, "c:\\src\\A.py", "/mnt/c/src/A.py"),
        ({"C:\\": "D:\\"}, "c:/A.py", "D:\\A.py"),
        ({"/app": "/new"}, "/app-v2/a", "/app-v2/a"),
        ({"/app": "/new"}, "app/a", "app/a"),
        ({"/a": "/x", "/a/b": "/y"}, "/a/b/f", "/y/f"),
        ({"/b": "/c", "/a": "/b"}, "/a/f", "/c/f"),
        ({"/a": "/b", "/b": "/a"}, "/a/f", "/a/f"),
        ({"/a": "/b", "/b": "/a"}, "/b/f", "/a/f"),
        ({"/a": "/b", "/b": "/c", "/c": "/a"}, "/b/f", "/a/f"),
        ({"/src": "/code", "/code/shop": "/src/shop"}, "/code/shop/f", "/src/shop/f"),
        ({"/a": "/a/app"}, "/a/f", "/a/app/f"),
        ({"/a": "/a/app"}, "/a/app/f", "/a/app/f"),
        ({"/a/app": "/a"}, "/a/app/app/f", "/a/app/f"),
    ],
)
def test_path_follows_the_moves(moves, path, expected):
    assert PathMap(moves).follow(path) == expected


def test_history_follows_a_mapping_whenever_it_was_written(cursor, bridge):
    chat_in(cursor, "c", "c:/src/shop")
    first = cursor.edit("c", "c:\\src\\shop\\Cart.py", "", "1")
    chat_in(cursor, "gone", "c:/src/shop")
    cursor.edit("gone", "c:\\src\\shop\\Old.py", "", "1")
    bridge.sync()
    cursor.delete("gone")
    lines = bridge.journal("message")
    bridge.ask("configure", path_map={'"C:/SRC/shop/"': "/code/store/"})
    assert edited(bridge, "gone") == ["/code/store/Old.py"] and bridge.journal("message") == lines
    cursor.rewrite("c", first, tokenCount={"inputTokens": 5})
    cursor.edit("c", "c:\\src\\shop\\db\\Pool.py", "", "1")
    chat_in(cursor, "later", "/code/store")
    assert edited(bridge) == ["/code/store/Cart.py", "/code/store/db/Pool.py"]
    bridge.ask("configure", redact=False)
    assert edited(bridge) == ["/code/store/Cart.py", "/code/store/db/Pool.py"]
    assert set(bridge.chats().of("workspace_path")) == {"/code/store"} and len(bridge.ask("workspaces")) == 1
    for name in ("/code/store", "c:\\src\\shop\\db", "store", "shop"):
        assert found_by(bridge, name) == ["c", "gone", "later"]
    assert bridge.ask("file_history", path=["/code/store/Cart.py"]).of("chat_id") == ["c"]


def test_mappings_add_up_and_a_mistake_is_taken_back(cursor, bridge):
    chat_in(cursor, "c", "/src/shop")
    cursor.edit("c", "/src/shop/a.py", "", "1")
    chat_in(cursor, "b", "/src/blog")
    cursor.edit("b", "/src/blog/b.py", "", "1")
    bridge.sync()
    assert "MappedFolderMissing" in bridge.ask("configure", path_map={"/SRC/Shop": "/src/blog"}).warnings
    assert found_by(bridge, "/src/blog") == ["b", "c"]
    (settings,) = bridge.ask("configure", path_map={"/src/blog": "D:/blog"})
    assert settings.path_map == [("/src/shop", "/src/blog"), ("/src/blog", "D:\\blog")]
    assert edited(bridge) == ["D:\\blog\\a.py"]
    bridge.ask("configure", path_map={"/src/shop": None})
    assert (edited(bridge), edited(bridge, "b")) == (["/src/shop/a.py"], ["D:\\blog\\b.py"])
    assert found_by(bridge, "d:/blog") == ["b"]
    assert "UnmatchedPathMap" in bridge.ask("configure", path_map={"/src/shpo": "/x"}).warnings


@pytest.mark.parametrize(
    "moves", [{"/a": "/b", "/b": "/a"}, {" ": "/b"}, {"/a": "/b\n/c"}, {"c:/a": "/b", "C:/A": "/c"}]
)
def test_senseless_mapping_is_refused(bridge, moves):
    with pytest.raises(BridgeError, match="-PathMap"):
        bridge.ask("configure", path_map=moves)
    assert not (bridge.home / "config.json").exists()


def test_mapping_written_by_hand_is_obeyed_or_named(cursor, bridge):
    chat_in(cursor, "c", "c:/src/shop")
    write(bridge.home / "config.json", '\ufeff{"PathMap": {"C:/Src/": "d:/code/"}}\r\n')
    assert bridge.chats().of("workspace_path") == ["d:\\code\\shop"]
    write(bridge.home / "config.json", '{"path_map": {"src": "code"}}')
    with pytest.raises(BridgeError, match="path_map"):
        bridge.chats()


@pytest.mark.parametrize("pattern", ["C:\\clients", "payroll", "/code/hr", "hr"])
def test_exclusion_holds_under_both_sides_of_a_mapping(user, cursor, bridge, pattern):
    bridge.ask("configure", exclude_workspace=[pattern], path_map={"c:/clients/payroll": "/code/hr"})
    chat_in(cursor, "new", "/code/hr")
    assert bridge.chats() == []
    chat_in(cursor, "old", "c:/clients/payroll")
    transcript(user, "t", turn("said in t", "a"), "code-hr")
    assert bridge.chats() == [] and b"said in" not in bridge.stored_bytes()
    bridge.ask("configure", path_map={"c:/clients/payroll": ""})
    assert bridge.chats() and len(bridge.chats()) < 3


def test_mapping_does_not_widen_erasing(cursor, bridge):
    chat_in(cursor, "old", "/src/shop")
    bridge.ask("configure", path_map={"/src/shop": "/code/store"})
    found = bridge.ask("erasable", workspace=["/code/store"])
    assert found == [] and "/src/shop" in found.warnings["OtherPaths"]
    chat_in(cursor, "new", "/code/store")
    assert bridge.ask("erasable", workspace=["/src/shop"]).of("chat_id") == ["old"]


def test_vanished_folder_of_the_same_name_is_pointed_out(user, cursor, bridge):
    old, new = user / "it's old" / "mill", user / "new" / "mill"
    chat_in(cursor, "c", old)
    bridge.folder = str(new / "src")
    note = bridge.chats(workspace=["."]).warnings["MovedFolder"]
    assert note.lower().endswith(f"""-PathMap @{{ '{str(old).replace("'", "''")}' = '{new}' }}""".lower())
    cursor.workspace("opened", {"folder": new.as_uri()})
    assert "MovedFolder" in bridge.chats(workspace=[str(new)]).warnings
    old.mkdir(parents=True)
    assert "MovedFolder" not in bridge.chats(workspace=[str(new)]).warnings
    assert "MappedFolderInUse" in bridge.ask("configure", path_map={str(old): str(new)}).warnings


def test_work_grows_no_faster_than_the_number_of_workspaces(user, cursor, bridge, monkeypatch):
    # Each commit also indexes, so a slow machine would count more work.
    monkeypatch.setattr("cursor_chats_bridge.sync.run._SECONDS_PER_COMMIT", float("inf"))

    def cost(work):
        """The number of Python calls, and of SQLite's instructions in hundreds."""
        counts = [0, 0]

        def count(index):
            counts[index] += 1

        def measured(context):
            context.archive.db.set_progress_handler(lambda: count(1), 100)
            sys.setprofile(lambda *event: count(0))
            try:
                work(context)
            finally:
                sys.setprofile(None)

        bridge.run(measured)
        return counts

    bridge.save_settings(exclude_workspaces=["/clients"], path_map={"/src": "/code"})
    costs = []
    for numbers in (range(40), range(40, 200)):
        with cursor.together():
            for number in numbers:
                cursor.chat(f"c{number}", workspaceIdentifier={"id": f"w{number}", "uri": f"file:///src/p{number}"})
                cursor.prompt(f"c{number}", f"question {number}")
        first_sync = [count / len(numbers) for count in cost(lambda context: context.sync())]
        costs.append(first_sync + [count / numbers.stop for count in cost(workspaces)])
    assert len(bridge.ask("workspaces")) == 200
    assert all(large < small * 1.3 for small, large in zip(*costs, strict=True)), costs


def test_a_folder_comes_before_its_worktrees(user, cursor, bridge):
    main = user / "mill"
    beside, inside = worktree(user / "mill-fix", main), worktree(main / ".worktrees" / "try", main)

    def latest(folder):
        return bridge.run(lambda context: (active_chat_id(context, workspace=[str(folder)]), context.warnings))

    chat_in(cursor, "beside", beside)
    for folder in (main, inside):
        chat_id, (warning,) = latest(folder)
        assert chat_id == "beside" and "mill-fix" in warning.text
    chat_in(cursor, "main", main)
    chat_in(cursor, "inside", inside)
    assert latest(main) == latest(main / "src") == latest("mill") == ("main", [])
    assert latest(beside) == latest("mill-fix") == ("beside", [])
    assert latest(inside / "src") == ("inside", [])


def test_the_index_of_an_export_has_one_project_for_both_paths(user, cursor, bridge, two_paths):
    for chat_id, folder in zip("ab", two_paths, strict=True):
        chat_in(cursor, chat_id, folder)
    bridge.ask("export", chat_id=["a", "b"], path=str(user / "site"), format="html", index=True)
    assert "in 1 project:" in (user / "site" / "index.html").read_text(encoding="utf-8")
