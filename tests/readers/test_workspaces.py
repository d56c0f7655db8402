"""Each chat is in the right project, and a filter finds the project that was meant."""

import json

import pytest

from simulator import Profile
from simulator.profile import folder_uri
from support import invented
from support.invented import answered, base, exchange, listing, transcript, transcripts, turn, typed, write

pytestmark = pytest.mark.platform


def chat_in(cursor, chat_id, folder):
    exchange(cursor, chat_id, workspaceIdentifier={"id": f"w-{chat_id}"})
    cursor.workspace(f"w-{chat_id}", {"folder": folder_uri(folder)})


def found_by(bridge, workspace):
    return sorted(bridge.chats(workspace=[str(workspace)]).of("chat_id"))


def test_multi_root_workspace_is_found_by_either_path(user, cursor, bridge):
    config = write(user / "ws" / "all.code-workspace", '{"folders": [ // ours\n{"path": "../src/shop"},]}')
    exchange(cursor, "c1")
    cursor.workspace("w1", {"workspace": config.as_uri()}, listing("c1"))
    cursor.workspace("w2", {"folder": (user / "src" / "shop").as_uri()}, listing("c1"))
    exchange(cursor, "c2", workspaceIdentifier={"id": "w1"})
    assert sorted(bridge.chats().of("chat_id")) == ["c1", "c2"]
    assert found_by(bridge, config) == found_by(bridge, user / "src" / "shop") == ["c1", "c2"]


@pytest.mark.parametrize("path", ["C:\\acme\\api", "c:/ACME/api/", '"C:\\acme\\api\\src\\deep"', "/mnt/c/acme/api"])
def test_path_matches_whole_components(cursor, bridge, path):
    for chat_id, folder in [("c1", "c:/acme/api"), ("c2", "c:/globex/api"), ("c3", "c:/acme/api-v2"), ("c4", "c:/")]:
        chat_in(cursor, chat_id, folder)
    assert found_by(bridge, path) == ["c1"]


def test_name_that_fits_two_projects_names_both(cursor, bridge):
    for chat_id, folder in [("c1", "c:/acme/api"), ("c2", "c:/globex/api"), ("c3", "c:/acme/api-v2")]:
        chat_in(cursor, chat_id, folder)
    found = bridge.chats(workspace=["API"])
    assert sorted(found.of("chat_id")) == ["c1", "c2"]
    assert all(path in found.warnings["WorkspaceMatch"] for path in ("c:\\acme\\api", "c:\\globex\\api"))
    assert "api-v2" in bridge.chats(workspace=["v2"]).warnings["WorkspaceMatch"]


def test_unknown_workspace_lists_the_known_ones(cursor, bridge):
    base(cursor)
    found = bridge.entries(workspace=["nowhere"])
    assert found == [] and "c:\\src\\shop" in found.warnings["UnknownWorkspace"]


def test_dot_is_the_nearest_enclosing_project(user, cursor, bridge):
    chat_in(cursor, "outer", str(user / "mono"))
    chat_in(cursor, "inner", str(user / "mono" / "web"))
    bridge.folder = str(user / "mono" / "web" / "src")
    assert found_by(bridge, ".") == ["inner"]


def test_remote_workspaces_keep_kind_and_host(cursor, bridge):
    ssh, container = (json.dumps(host).encode().hex() for host in ({"hostName": "db1"}, {"hostPath": "/h/shop"}))
    authorities = ["wsl%2Bubuntu/home/ana", "tunnel%2Bbox/srv", f"ssh-remote%2B{ssh}/srv", "new-kind%2Bx/srv"]
    for number, authority in enumerate([*authorities, f"dev-container%2B{container}/workspaces"]):
        chat_in(cursor, f"c{number}", f"vscode-remote://{authority}/shop")
    assert {(w.kind, w.host_name, w.workspace_path) for w in bridge.ask("workspaces")} == {
        ("wsl", "ubuntu", "/home/ana/shop"),
        ("tunnel", "box", "/srv/shop"),
        ("ssh", "db1", "/srv/shop"),
        ("new-kind", "x", "/srv/shop"),
        ("container", "/h/shop", "/workspaces/shop"),
    }
    assert found_by(bridge, "\\\\wsl.localhost\\Ubuntu\\home\\ana\\shop") == ["c0"]


@pytest.mark.parametrize("slug", ["c-src-shop-api", "C-src-shop-api"])
def test_transcript_folder_is_compared_and_never_decoded(user, cursor, bridge, slug):
    transcript(user, "s1", turn("q", "a"), slug)
    assert bridge.chats().of("workspace_path") == [None]
    cursor.workspace("w1", {"folder": "file:///c%3A/src/shop-api"})
    assert bridge.chats().of("workspace_path") == ["c:\\src\\shop-api"]
    cursor.workspace("w2", {"folder": "file:///c%3A/src/shop/api"})
    assert bridge.chats().of("workspace_path") == [None]


def test_trust_marker_names_a_transcripts_project(user, bridge):
    transcript(user, "s1", turn("q", "a"), "c-src-shop-api")
    write(transcripts(user, "c-src-shop-api").parent / ".workspace-trusted", [{"workspacePath": "C:\\src\\shop-api"}])
    assert found_by(bridge, "c:/src/shop-api") == ["s1"]


def test_command_line_session_is_placed_by_the_hash_of_a_known_folder(user, cursor, bridge):
    cursor.workspace("w", {"folder": "file:///src/app"})
    invented.agent_session(user, "s", [typed("q"), answered("a")], "/src/app")
    assert found_by(bridge, "/src/app") == ["s"]


def test_reserved_characters_in_paths_and_uris(user, bridge):
    cursor = Profile(user, user / "C# work 100%")
    chat_in(cursor, "c1", "file:///c%3A/src/my%20shop")
    chat_in(cursor, "c2", "file://nas/share/shop")
    cursor.close()
    bridge.save_settings(cursor_paths=[str(cursor.data)])
    assert sorted(bridge.chats().of("workspace_path")) == ["\\\\nas\\share\\shop", "c:\\src\\my shop"]
    assert not (user / "C").exists()


def test_one_folder_under_several_ids_is_one_workspace(cursor, bridge):
    chat_in(cursor, "c1", "c:/src/shop")
    chat_in(cursor, "c2", "C:/src/Shop")
    assert bridge.ask("workspaces").of("chat_count") == [2]
    assert found_by(bridge, "w-c1") == ["c1", "c2"]


def test_worktree_is_found_from_its_project(user, cursor, bridge):
    write(user / "tree" / ".git", f"gitdir: {user / 'shop' / '.git' / 'worktrees' / 'tree'}\n")
    chat_in(cursor, "c1", str(user / "tree"))
    assert found_by(bridge, user / "shop") == ["c1"]


def test_chats_own_identifier_outranks_a_workspaces_selection(cursor, bridge):
    chat_in(cursor, "c1", "c:/src/shop")
    cursor.workspace("other", {"folder": "file:///blog"}, {"composer.composerData": {"selectedComposerIds": ["c1"]}})
    assert (found_by(bridge, "shop"), found_by(bridge, "blog")) == (["c1"], [])


def test_damaged_workspace_file_is_named(cursor, bridge):
    write(base(cursor) / "workspace.json", '{"folder": ')
    found = bridge.chats()
    assert found.of("workspace_path") == [None] and "workspace.json" in found.warnings["BadWorkspaceFile"]
