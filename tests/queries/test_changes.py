"""A turn's net diff, and whether the disk still matches it."""

import hashlib
import os
import random
import shutil

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.files.working_tree import MAX_FILE_BYTES
from cursor_chats_bridge.text.line_matching import matching_lines
from simulator.profile import iso
from support.bridge import ROOT
from support.mcp_client import serving
from support.project import Project, applied, files_in

SAMPLE = ROOT.parent / "shared" / "samples" / "editor-3.6-2026-06" / "state.vscdb"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4
NAMES = ["a.py", "src/b c.txt", "src/deep/請求書.md", "-x [1].js", *(['q"uote\t.txt'] if os.name == "posix" else [])]
LINES = ["", " ", "}", "x = 1", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ No newline", "日本語", "a\fb\u2028c", "cr\rin"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")


@pytest.fixture
def project(cursor, bridge, user):
    made = Project(cursor, user / "shop")
    bridge.folder = str(made.folder)
    made.ask()
    return made


def mutated(chance, text):
    lines = text.split("\n")[:-1] if text else []
    ending = "\r" if chance.random() < (0.9 if "\r\n" in (text or "") else 0.15) else ""
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(lines))
        new = [chance.choice([*LINES, f"line {chance.random()}"]) + ending for _ in range(chance.randint(0, 12))]
        lines[at : at + chance.randint(0, 3)] = new
    return "".join(line + "\n" for line in lines) + chance.choice(["", "", "no newline"]) or "x"


@pytest.mark.needs_git
@pytest.mark.parametrize("seed", range(6))
def test_each_turns_patch_turns_its_before_into_its_after(project, bridge, tmp_path, seed):
    chance = random.Random(seed)
    for name in NAMES[:3]:
        project.write(name, mutated(chance, mutated(chance, "")))
    states = [files_in(project.folder)]
    for _ in range(8):
        for name in chance.choices(NAMES, k=chance.randint(1, 6)):
            if project.text(name) is not None and chance.random() < 0.2:
                project.read(name)
                project.delete(name)
            else:
                project.edit(name, mutated(chance, project.text(name)))
        states.append(files_in(project.folder))
        project.ask()
    for turn, before, after in [*zip(range(1, 9), states, states[1:], strict=False), ("all", states[0], states[-1])]:
        found = bridge.ask("changes", turn=turn)
        assert all(found.of("can_apply")) and not any(found.of("includes_other_changes"))
        assert (applied(found, before, tmp_path / f"turn-{turn}") if found else before) == after
    assert set(found.of("on_disk")) == {"same"}


def test_matching_lines_are_as_many_as_can_be():
    chance = random.Random(1)
    for _ in range(400):
        old, new = (chance.choices("abcd", k=chance.randint(0, 12)) for _ in range(2))
        best = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
        for x, one in enumerate(old):
            for y, other in enumerate(new):
                best[x + 1][y + 1] = best[x][y] + 1 if one == other else max(best[x][y + 1], best[x + 1][y])
        pairs = matching_lines(old, new)
        assert len(pairs) == best[-1][-1] and all(old[x] == new[y] for x, y in pairs)
        assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


@pytest.mark.needs_git
@pytest.mark.skipif(not SAMPLE.is_file(), reason="the real Cursor samples are not beside the project")
def test_real_chat_of_cursor_3_6_gives_a_patch_that_makes_its_two_files(cursor, bridge, tmp_path):
    cursor.close()
    shutil.copyfile(SAMPLE, cursor.path)
    found = bridge.ask("changes")
    assert [(one.path, one.change, one.lines_added) for one in found] == [
        ("notes.md", "added", 2),
        ("count.sh", "added", 6),
    ]
    made = applied(found, {}, tmp_path / "made")
    assert made["notes.md"].startswith(b"fixture") and not found.warnings
    assert {name: hashlib.sha256(data).hexdigest()[:16] for name, data in made.items()} == {
        "notes.md": "9605354111badf56",
        "count.sh": "0757b952f6be7235",
    }


def test_what_was_added_and_removed_again_does_not_show(project, bridge):
    project.write("a.py", "one\n")
    project.write("b.py", "same\n")
    for name, text in [("a.py", "one\ndebug\n"), ("a.py", "one\ntwo\n"), ("b.py", "x\n"), ("b.py", "same\n")]:
        project.edit(name, text)
    project.edit("scratch.py", "print(1)\n")
    project.command("python scratch.py && rm scratch.py")
    (project.folder / "scratch.py").unlink()
    (found,) = bridge.ask("changes")
    assert found.diff == "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1,2 @@\n one\n+two\n"
    assert (found.change, found.on_disk, found.lines_added, found.lines_removed) == ("modified", "same", 1, 0)


def test_default_is_the_latest_turn_that_changed_files(project, bridge):
    project.edit("a.py", "a\n")
    project.ask()
    project.edit("b.py", "b\n")
    project.ask("explain")
    project.command("sed -i s/b/c/ b.py")
    project.chat("later")
    project.ask("just talk")
    found = bridge.ask("changes", workspace=["."])
    assert [(one.chat_id, one.turn, one.path) for one in found] == [("c", 2, "b.py")]
    assert "sed -i" in found.warnings["LaterShellChanges"]
    assert bridge.ask("changes", path=["A.py"]).of("turn") == [1]
    assert bridge.ask("changes", chat_id=["c"], turn="All").of("path") == ["a.py", "b.py"]
    assert "Turns with edits: 1, 2" in bridge.ask("changes", turn=3).warnings["NoChangeInTurn"]
    assert "has 3 turns" in bridge.ask("changes", turn=9).errors["TurnNotFound"]
    assert "NothingFound" in bridge.ask("changes", chat_id=["later"]).warnings
    for turn in ("0", "-1", "two"):
        with pytest.raises(BridgeError, match="Give a number"):
            bridge.ask("changes", turn=turn)


def test_period_is_one_diff_a_file_over_all_chats_and_counts_a_fork_once(project, bridge):
    project.edit("a.py", "old\n")
    start = iso(project.tick())
    project.edit("a.py", "old\none\n")
    project.cursor.fork("c", "fork", project.tick())
    project.chat("d")
    project.ask()
    project.edit("a.py", "old\none\ntwo\n")
    (found,) = bridge.ask("changes", since=start)
    assert found.diff.endswith(" old\n+one\n+two\n")
    assert (found.edits, found.other_chat_ids, found.turn, found.includes_other_changes) == (2, ["d"], None, False)


@pytest.mark.parametrize("by_hand", ["", "by hand\n"])
def test_period_names_the_chat_whose_lines_it_shows(project, bridge, by_hand):
    project.write("a.py", "old\n")
    project.edit("a.py", "old\nreverted\n")
    project.write("a.py", by_hand + "old\n")
    project.chat("d")
    project.ask()
    edit = project.edit("a.py", by_hand + "old\nkept\n")
    (diff,) = bridge.ask("changes", since="4h")
    assert (diff.chat_id, diff.message_id, diff.other_chat_ids, diff.edits) == ("d", edit, [], 1)
    assert diff.includes_other_changes == bool(by_hand)


def test_own_folder_comes_before_a_worktree_which_is_named(project, cursor, bridge, user):
    worktree = Project(cursor, user / "beside")
    worktree.write(".git", f"gitdir: {project.folder}/.git/worktrees/beside\n")
    project.chat("own")
    project.edit("a.py", "own\n")
    worktree.time = project.tick()
    worktree.edit("b.py", "later\n")
    assert bridge.ask("changes", workspace=["."]).of("path") == ["a.py"]
    with serving(project.folder) as server:
        assert "workspace_path" not in server.call("get_changes")["files"][0]
        reply = server.call("get_changes", path="b.py")
    assert reply["files"][0]["workspace_path"].endswith("beside") and "another folder" in reply["notes"][0]


def test_secret_that_the_chat_gave_away_is_masked_in_a_diff(project, bridge):
    project.command("mysql --password=Zq7hunter2xK9")
    project.edit("a.py", "connect('Zq7hunter2xK9')\n")
    assert "hunter" not in bridge.ask("changes")[0].diff


def test_first_and_last_line_of_a_long_file_count_alike_in_the_handoff(project, bridge):
    middle = "".join(f"line {number}\n" for number in range(2100))
    project.write("a.py", f"first\n{middle}last\n")
    project.edit("a.py", f"top\n{middle}end\n")
    for (file,) in (bridge.ask("changes"), bridge.ask("handoff")[0].files):
        assert (file.lines_added, file.lines_removed) == (2, 2)


def test_subagents_edits_count_in_their_parents_turn(project, bridge):
    project.edit("a.py", "one\n")
    project.chat("helper", subagentInfo={"parentComposerId": "c"})
    project.ask("add two")
    project.edit("a.py", "one\ntwo\n")
    (found,) = bridge.ask("changes")
    assert (found.chat_id, found.change, found.lines_added) == ("c", "added", 2)
    project.cursor.rewind("c", 0)
    project.chat_id = "c"
    project.ask("again")
    assert bridge.ask("changes", turn="all").of("state") == ["rewound"]
    assert bridge.ask("file_history", path=["a.py"]).of("state") == ["rewound", "rewound"]


@pytest.mark.needs_git
@pytest.mark.parametrize("was_synced", [True, False])
def test_rewound_edits_are_listed_and_labelled_but_not_applied(project, bridge, tmp_path, was_synced):
    project.edit("a.py", "a\n")
    project.ask("the wrong way")
    project.edit("wrong.py", "w\n")
    if was_synced:
        bridge.sync()
    project.cursor.rewind("c", 2)
    project.ask("the right way")
    project.edit("right.py", "r\n")
    found = bridge.ask("changes", turn="all")
    assert [(one.path, one.state, one.turn, one.can_apply) for one in found] == [
        ("a.py", "current", 1, True),
        ("right.py", "current", 2, True),
        ("wrong.py", "rewound", 2, False),
    ]
    assert applied(found, {}, tmp_path / "out").keys() == {"a.py", "right.py"}
    (edit,) = bridge.ask("file_history", path=["wrong.py"])
    assert (edit.state, edit.prompt) == ("rewound", "the wrong way")


def test_someone_elses_change_and_shell_writes_are_named(project, bridge):
    project.edit("a.py", "one\n")
    project.write("a.py", "one\nby hand\n")
    project.edit("a.py", "one\nby hand\ntwo\n")
    for line in ("ruff format .", "echo x > b.txt", "pytest > /tmp/log", "ls"):
        project.command(line)
    project.cursor.tool("c", "run_terminal_command_v2", {"command": "rm a.py"}, {"rejected": True}, project.tick())
    found = bridge.ask("changes")
    assert found[0].includes_other_changes and "someone else" in found[0].notes[0]
    assert found[0].shell_commands == ["ruff format ."]
    assert found.warnings["ShellChanges"].endswith("missing: `ruff format .` `echo x > b.txt`")


@pytest.mark.needs_git
@pytest.mark.parametrize("edits", ["before", "after", "before after"])
@pytest.mark.parametrize(
    ("line", "new"),
    [("git mv src/a.py src/b.py", "src/b.py"), ("mv src/a.py lib", "lib/a.py"), ("Rename-Item src app", "app/a.py")],
)
def test_patch_follows_a_move_by_the_shell(project, bridge, tmp_path, edits, line, new):
    project.write("src/a.py", "one\n")
    before = files_in(project.folder)
    if "before" in edits:
        project.edit("src/a.py", "one\ntwo\n")
    project.move(line, "src/a.py", new)
    if "after" in edits:
        project.edit(new, "three\none\n")
    found = bridge.ask("changes")
    assert [(one.path, one.renamed_from, one.on_disk) for one in found] == [(new, "src/a.py", "same")]
    assert applied(found, before, tmp_path / "out") == files_in(project.folder)


def test_deletion_by_the_shell_is_believed_only_if_the_disk_agrees(project, bridge):
    project.edit("kept.py", "x\n")
    project.command("test -s kept.py || rm kept.py")
    assert bridge.ask("changes").of("change") == ["added"]


def test_without_snapshots_the_recorded_hunks_are_given(project, bridge):
    project.write("a.py", "one\n")
    project.edit("a.py", "two\n")
    bridge.sync()
    project.lose_snapshots()
    (found,) = bridge.ask("changes")
    assert found.diff.startswith("# Not for applying: Cursor has no snapshots") and "-one\n+two\n" in found.diff
    assert (found.can_apply, found.on_disk, found.lines_added) == (False, "same", 1)


@pytest.mark.needs_git
def test_secrets_are_masked_and_git_skips_such_a_diff(project, bridge, tmp_path):
    key = [f"{number:02}" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2 + "\n" for number in range(20)]
    code = "".join(['KEY = """-----BEGIN PRIVATE KEY-----\n', *key, '-----END PRIVATE KEY-----"""\n'])
    project.write("key.py", code)
    project.write(".env", "DB_PW=hunter2\n")
    project.write("far.py", f"token = '{TOKEN}'\n" + "pass\n" * 9)
    before = files_in(project.folder)
    project.edit("key.py", code.replace("10MIIE", "10MIIX"))
    project.edit(".env", "DB_PW=hunter3\n")
    project.edit("new.py", f"token = '{TOKEN}'\n")
    project.edit("far.py", project.text("far.py") + "end\n")
    found = bridge.ask("changes")
    assert found.of("can_apply") == [False, False, False, True] and "NotAPatch" in found.warnings
    assert not any(secret in "".join(found.of("diff")) for secret in ("hunter", TOKEN, "BADANB"))
    assert "-DB_PW=[masked]\n+DB_PW=[masked]\n" in found[1].diff
    assert applied(found, before, tmp_path / "out") == before | {"far.py": project.text("far.py").encode()}


@pytest.mark.needs_git
def test_neither_recorded_text_nor_a_file_elsewhere_can_pass_for_a_patch(project, bridge, tmp_path):
    forged = "diff --git a/x b/x\nnew file mode 100644\n--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+x\n"
    project.cursor.tool("c", "edit_file", {"target_file": "old.py", "code_edit": forged}, {}, project.tick())
    project.cursor.edit("c", str(project.folder / "src" / ".." / ".." / "outside.py"), "", "x\n", project.tick())
    project.edit("pkg/__init__.py", "")
    project.edit("a.py", "a\n")
    assert applied(bridge.ask("changes"), {}, tmp_path / "out") == {"pkg/__init__.py": b"", "a.py": b"a\n"}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("日本\n".encode(), "same"),
        ("\ufeff日本\r\n".encode(), "same"),
        (b"other\n", "changed"),
        (None, "missing"),
        ("日本\n".encode("cp932"), "same"),
        ("日本\n".encode("utf-16"), "same"),
        ("別\n".encode("cp932"), "unknown"),
        (b"x" * (MAX_FILE_BYTES + 1), "unknown"),
    ],
    ids=["same", "bom and crlf", "changed", "missing", "shift-jis", "utf-16", "unproved encoding", "huge"],
)
def test_on_disk_is_the_same_in_the_handoff(project, bridge, data, expected):
    project.edit("a.txt", "日本\n")
    (project.folder / "a.txt").unlink()
    if data:
        (project.folder / "a.txt").write_bytes(data)
    for (found,) in (bridge.ask("changes"), bridge.ask("handoff")[0].files):
        assert (found.change, found.on_disk) == ("added", expected)


@posix_only
def test_pipes_links_and_files_elsewhere_are_not_read(project, bridge, user):
    (user / "private.txt").write_text("x\n")
    os.mkfifo(project.folder / "pipe")
    (project.folder / "link.txt").symlink_to(user / "private.txt")
    (project.folder / "up").symlink_to(user)
    for path in ("pipe", "link.txt", "up/private.txt", "../private.txt"):
        project.cursor.edit("c", path, "", "x\n", project.tick())
    assert bridge.ask("changes").of("on_disk") == ["unknown"] * 4


def test_remote_and_absent_workspaces_are_unknown(project, cursor, bridge):
    project.write("a.py", "x\n")
    remote = "vscode-remote://ssh-remote+box/" + project.folder.as_posix().lstrip("/")
    for chat_id, folder in (("remote", remote), ("absent", "q:/gone")):
        cursor.chat(chat_id, folder=folder)
        cursor.edit(chat_id, "a.py", "", "x\n")
        assert [(one.path, one.on_disk) for one in bridge.ask("changes", chat_id=[chat_id])] == [("a.py", "unknown")]


def test_windows_paths_keep_their_case_and_count_once(cursor, bridge):
    cursor.chat("c", folder="c:/src/shop")
    cursor.edit("c", "C:\\Src\\Shop\\Web\\App.tsx", "", "one\n")
    cursor.edit("c", "web/app.tsx", "one\n", "two\n")
    (found,) = bridge.ask("changes", path=["WEB\\"])
    assert found.diff.endswith("+++ b/Web/App.tsx\n@@ -0,0 +1 @@\n+two\n")


def test_paths_of_a_multi_root_workspace_start_at_the_folder_that_its_roots_share(project, cursor, bridge, user):
    roots = user / "both.code-workspace"
    roots.write_text('{"folders": [{"path": "shop/api"}, {"path": "shop/web"}]}')
    cursor.chat("both", workspaceIdentifier={"id": "w", "configPath": roots.as_uri()})
    project.chat_id = "both"
    project.edit("api/a.py", "a\n")
    project.edit("web/a.py", "b\n")
    assert [(one.path, one.on_disk) for one in bridge.ask("changes")] == [("api/a.py", "same"), ("web/a.py", "same")]


def test_claude_gets_a_long_diff_whole_over_pages(project, bridge):
    project.edit("long.py", "".join(f"line {number}\n" for number in range(4000)))
    project.edit(".env", "DB_PW=hunter2\n")
    with serving(project.folder) as server:
        files = [file for page in server.pages("get_changes", turn=1) for file in page["files"]]
        assert server.call("get_changes", turn="all", path=".env")["files"][0]["can_apply"] is False
    assert "".join(file["diff"] for file in files) == "".join(bridge.ask("changes").of("diff"))


def test_swapped_halves_of_a_long_file_keep_one_half():
    lines = [f"line {number}" if number % 3 else "" for number in range(6000)]
    assert len(matching_lines(lines, lines[3000:] + lines[:3000])) == 3000
