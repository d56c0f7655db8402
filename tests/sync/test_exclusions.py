"""An excluded project is in no byte of the home folder, however Cursor names its chats' place."""

import json

import pytest

from cursor_chats_bridge import local_folders
from cursor_chats_bridge.archive import second_copy
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.text import paths
from cursor_chats_bridge.text.when import HOUR
from simulator.profile import folder_uri, now
from support.invented import base, listing, transcript, turn, write

pytestmark = pytest.mark.platform


def holds(bridge, text):
    copied = repr(list(second_copy.read_rows(bridge.home))) if (bridge.home / "archive-copy.db").exists() else ""
    return text.encode() in bridge.stored_bytes().lower() or text in copied.lower()


def confide(cursor, chat_id="x", folder="", at=None, **fields):
    cursor.chat(chat_id, "Confidential", folder, at=at, **fields)
    cursor.prompt(chat_id, "confidential", at)


def problems(bridge):
    return [problem.code for problem in bridge.status().problems]


@pytest.mark.parametrize("pattern", ["Payroll", "C:\\clients", "c:/clients/payroll/"])
def test_excluded_project_stays_out_altogether(user, cursor, bridge, pattern):
    bridge.ask("configure", exclude_workspace=[pattern])
    bridge.sync()
    base(cursor)
    cursor.chat("x", "Confidential", "c:/clients/payroll", at=now() - 5000, subagentComposerIds=["k"])
    cursor.prompt("x", "confidential", now() - 5000)
    cursor.chat("k", subagentInfo={"parentComposerId": "x"})
    cursor.reply("k", "confidential")
    transcript(user, "t", turn("confidential", "confidential"), "c-clients-payroll")
    assert bridge.chats(include_subagent=True).of("chat_id") == ["c1"]
    assert not holds(bridge, "confidential") and "excluded" in bridge.messages("x").errors["ChatNotFound"]
    bridge.ask("configure", include_workspace=[pattern])
    assert len(bridge.chats(include_subagent=True)) == 4


@pytest.mark.parametrize("name", ["Exclude_Workspaces", "ExcludeWorkspace", "exclude-workspaces"])
def test_exclusion_written_by_hand_is_obeyed(cursor, bridge, name):
    cursor.chat("c", folder="c:/src/payroll")
    cursor.prompt("c", "confidential")
    write(bridge.home / "config.json", f'{{"{name}": "payroll"}}')
    assert not bridge.entries() and not holds(bridge, "confidential")


def test_mistyped_exclusion_is_pointed_out(cursor, bridge):
    cursor.chat("c", folder="c:/src/payroll")
    cursor.prompt("c", "confidential")
    bridge.sync()
    assert "payrol'" in bridge.ask("configure", exclude_workspace=["payrol"]).warnings["UnmatchedExclusion"]
    corrected = bridge.ask("configure", exclude_workspace=["Payroll", "c:/src"], include_workspace=["payrol"])
    assert "UnmatchedExclusion" not in corrected.warnings


def test_excluding_later_hides_and_says_how_to_erase(cursor, bridge):
    base(cursor)
    bridge.sync()
    assert "Clear-CursorJournal" in bridge.ask("configure", exclude_workspace=["shop"]).warnings["ExcludedButStored"]
    assert bridge.search("cookie") == []
    assert bridge.ask("erasable", workspace=["shop"]).of("chat_id") == ["c1"]


def test_exclusions_add_up_and_only_including_ends_one(cursor, bridge):
    confide(cursor, folder="c:/src/payroll")
    bridge.ask("configure", exclude_workspace=["payroll", "C:\\clients"])
    saved = bridge.ask("configure", exclude_workspace=["PAYROLL", '"hr"'], include_workspace=["c:/Clients/"])
    assert saved[0].exclude_workspace == ["payroll", "hr"]
    for arguments in ({"exclude_workspace": []}, {"exclude_workspace": [" "]}, {"include_workspace": ["payrol"]}):
        with pytest.raises(BridgeError, match="-IncludeWorkspace"):
            bridge.ask("configure", **arguments)
    assert not bridge.entries() and not holds(bridge, "confidential")
    bridge.ask("configure", include_workspace=["payroll"])
    assert bridge.entries().texts == ["confidential"]


def in_subfolder(user, cursor):
    confide(cursor, folder="/src/payroll/api")


def in_dev_container(user, cursor):
    host = json.dumps({"hostPath": "C:\\clients\\acme"}).encode().hex()
    cursor.workspace("w", {"folder": f"vscode-remote://dev-container%2B{host}/workspaces/app"})
    confide(cursor, workspaceIdentifier={"id": "w"})


def in_transcript_alone(user, cursor):
    transcript(user, "x", turn("confidential", "confidential"), "src-mill")


def by_its_files(user, cursor):
    confide(cursor, at=now() - HOUR)
    cursor.edit("x", "/src/payroll/pay.py", "", "confidential", now() - HOUR)


def from_another_project(user, cursor):
    cursor.workspace("w", {"folder": folder_uri("/src/payroll")})
    confide(cursor, folder="/code/tools", subagentComposerIds=["helper"])
    cursor.edit("x", "../../src/payroll/pay.py", "", "confidential")
    confide(cursor, "helper", at=now() + 1000, subagentInfo={"parentComposerId": "x"})


def by_a_command(command, folder="", **arguments):
    def write_chat(user, cursor):
        confide(cursor, folder=folder, at=now() - HOUR)
        arguments["command"] = command
        cursor.tool("x", "run_terminal_command_v2", arguments, {"output": "confidential"}, now() - HOUR)

    return write_chat


def by_a_less_trusted_link(user, cursor):
    confide(cursor, folder="/code/tools", trackedGitRepos=[{"repoPath": "/src/payroll"}])


@pytest.mark.parametrize(
    ("pattern", "write_chat"),
    [
        ("payroll", in_subfolder),
        ("pay*", in_subfolder),
        ("/src/*/api", in_subfolder),
        ("C:\\clients", in_dev_container),
        ("acme", in_dev_container),
        ("/src", in_transcript_alone),
        ("mill", in_transcript_alone),
        ("/src/payroll", by_its_files),
        ("payroll", by_its_files),
        ("payroll", from_another_project),
        ("/src/payroll", by_a_command("ls", cwd="/src/payroll")),
        ("/src/payroll", by_a_command("cd payroll && ls", cwd="/src")),
        ("payroll", by_a_command("sh -c 'cat /src/payroll/confidential'")),
        ("/src/payroll", by_a_command("git -C ../payroll log", "/src/tools")),
        ("C:\\My Clients", by_a_command('Get-Content "c:\\my clients\\a.txt"', "/src/tools")),
        ("C:\\My Clients", by_a_command("cat /c/My\\ Clients/a.txt")),
        ("/src/payroll", by_a_less_trusted_link),
    ],
)
@pytest.mark.parametrize("is_stored", [False, True])
def test_any_known_path_excludes_a_chat(user, cursor, bridge, pattern, write_chat, is_stored):
    base(cursor)
    write_chat(user, cursor)
    if is_stored:
        assert len(bridge.chats()) == 2
    bridge.ask("configure", exclude_workspace=[pattern])
    shown = bridge.chats(include_subagent=True)
    assert (shown.of("chat_id"), shown.warnings) == (["c1"], {})
    if is_stored:
        bridge.ask("erase", chat_id=bridge.ask("erasable", workspace=[pattern]).of("chat_id"))
    assert bridge.chats().of("chat_id") == ["c1"] and not holds(bridge, "confidential")


def test_similar_folders_are_not_excluded(user, cursor, bridge):
    confide(cursor, folder="/src/payroll")
    bridge.ask("configure", exclude_workspace=["payroll"])
    cursor.chat("own module", folder="/src/shop")
    cursor.edit("own module", "/src/shop/payroll/rates.py", "", "x")
    cursor.command("own module", "grep payroll payroll/rates.py /src/payroll-v2/a; curl https://a.invalid/src/payroll")
    transcript(user, "sibling", turn("hello", "hi"), "src-payroll-v2")
    assert bridge.chats().of("chat_id") == ["own module"]
    cursor.workspace("w", {"folder": folder_uri("/src/payroll-v2")})
    assert sorted(bridge.chats().of("chat_id")) == ["own module", "sibling"]


@pytest.mark.parametrize("folder", ["/src/payroll", "/src/shop"])
def test_chat_waits_for_a_workspace_that_is_listed_late(cursor, bridge, folder):
    bridge.ask("configure", exclude_workspace=["/src/payroll"])
    bridge.sync()
    confide(cursor)
    assert "1 new chat" in bridge.entries().warnings["ChatHeldBack"] and not holds(bridge, "confidential")
    cursor.workspace("w", {"folder": folder_uri(folder)}, listing("x"))
    assert "ChatHeldBack" not in bridge.entries().warnings
    assert holds(bridge, "confidential") == (folder == "/src/shop")
    assert bridge.journaled() == (["confidential"] if folder == "/src/shop" else [])


@pytest.mark.parametrize("is_abandoned", [False, True])
def test_chat_with_no_place_is_stored_when_its_turn_has_ended(cursor, bridge, is_abandoned):
    bridge.ask("configure", exclude_workspace=["/src/payroll"])
    cursor.chat("x")
    cursor.prompt("x", "hello")
    cursor.command("x", "ls", "")
    assert not bridge.entries()
    if is_abandoned:
        bridge.ahead = HOUR
    else:
        cursor.say("x", "", turnDurationMs=5)
        cursor.reply("x", "done")
        cursor.amend("x", status="completed")
    assert bridge.entries().texts[0] == "hello"


@pytest.mark.parametrize("pattern", ["payrol", "hr-*", "c:/scr"])
def test_exclusion_that_matches_nothing_is_a_standing_problem_from_the_start(user, cursor, bridge, pattern):
    confide(cursor, folder="c:/src/payroll")
    cursor.chat("unlisted", workspaceIdentifier={"id": "w", "uri": folder_uri("/code/wages")})
    cursor.prompt("unlisted", "confidential")
    assert not bridge.ask("configure", exclude_workspace=["payroll", "wages", str(user)]).warnings
    assert pattern in bridge.ask("configure", exclude_workspace=[pattern]).warnings["UnmatchedExclusion"]
    assert problems(bridge) == ["UnmatchedExclusion"]
    assert "UnmatchedExclusion" in bridge.entries().warnings and problems(bridge) == ["UnmatchedExclusion"]


def test_unreadable_workspace_file_is_a_problem_until_it_can_be_read(user, cursor, bridge):
    file = user / "all.code-workspace"
    cursor.workspace("w", {"workspace": file.as_uri()})
    confide(cursor, at=now() - HOUR, workspaceIdentifier={"id": "w"})
    (user / "payroll").mkdir()
    bridge.ask("configure", exclude_workspace=[str(user / "payroll")])
    assert "all.code-workspace" in bridge.chats().warnings["UnreadableWorkspace"]
    assert problems(bridge) == ["UnreadableWorkspace"]
    write(file, '{"folders": [{"path": "payroll"}]}')
    assert not bridge.chats() and not problems(bridge)


@pytest.mark.parametrize("root", ["payroll", "shop"])
def test_folder_that_the_background_job_stays_out_of_is_looked_at_later(user, cursor, bridge, monkeypatch, root):
    file = write(user / "Documents" / "all.code-workspace", json.dumps({"folders": [{"path": f"../{root}"}]}))
    cursor.workspace("w", {"workspace": file.as_uri()})
    confide(cursor, at=now() - HOUR, workspaceIdentifier={"id": "w"})
    bridge.save_settings(exclude_workspaces=["payroll"])
    with monkeypatch.context() as patch:
        patch.setattr(local_folders, "_avoided", [paths.key(str(file.parent)).lower()])
        assert not bridge.chats() and "UnreadableWorkspace" not in problems(bridge)
    assert len(bridge.chats(workspace=[str(user / root)])) == holds(bridge, "confidential") == (root == "shop")


def test_path_map_leaves_a_remote_folder_of_the_same_path_alone(cursor, bridge):
    cursor.workspace("ssh", {"folder": "vscode-remote://ssh-remote%2Bbox/src/shop"})
    cursor.chat("local", folder="/src/shop")
    cursor.chat("remote", workspaceIdentifier={"id": "ssh"})
    for chat_id in ("local", "remote"):
        cursor.edit(chat_id, "/src/shop/a.py", "", "a")
    bridge.sync()
    bridge.ask("configure", path_map={"/src/shop": "/code/store"})
    cursor.edit("remote", "/src/shop/b.py", "", "b")
    places = {(edit.chat_id, edit.workspace_path, edit.path) for edit in bridge.entries(kind=["tool"])}
    assert places == {
        ("local", "/code/store", "/code/store/a.py"),
        ("remote", "/src/shop", "/src/shop/a.py"),
        ("remote", "/src/shop", "/src/shop/b.py"),
    }


def test_only_a_folder_that_is_excluded_erases_the_workspaces_under_it(cursor, bridge):
    base(cursor)
    assert bridge.ask("erasable", workspace=["C:/src"]) == []
    bridge.ask("configure", exclude_workspace=["c:\\src"])
    assert bridge.ask("erasable", workspace=["C:/src"]).of("chat_id") == ["c1"]


@pytest.mark.parametrize(
    "text",
    [
        '{"exclude_workspaces": ["C:\\x"]}',
        "[]",
        '{"redact": "false"}',
        '{"excluded_workspaces": ["shop"]}',
        '{"exclude_workspaces": ["shop"], "exclude_workspaces": ["hr"]}',
        '{"ExcludeWorkspace": "shop", "exclude_workspaces": []}',
    ],
)
def test_unreadable_settings_stop_the_sync_rather_than_being_ignored(cursor, bridge, text):
    base(cursor)
    write(bridge.home / "config.json", text)
    with pytest.raises(BridgeError, match=r"config\.json"):
        bridge.sync()
    assert not holds(bridge, "cookie")
