"""Undoing and redoing a turn."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.files import file_writer
from cursor_chats_bridge.sync.run import Options
from cursor_chats_bridge.text import wsl
from simulator.profile import now
from simulator.turn import Turn
from support.bridge import ROOT
from support.project import Project, files_in

pytestmark = pytest.mark.platform

SAMPLE = ROOT.parent / "shared" / "samples" / "editor-3.6-2026-06" / "state.vscdb"
TEN = "".join(f"line {number}\n" for number in range(10))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")


@pytest.fixture
def project(cursor, bridge, user):
    made = Project(cursor, user / "shop")
    bridge.folder = str(made.folder)
    made.ask()
    return made


def carry_out(bridge, operation="undo", **arguments):
    """Plans and then applies, as the cmdlet does."""
    return bridge.ask(operation, plan_id=bridge.ask(operation, **arguments)[0].plan_id, **arguments)


def actions(answer):
    return {file.path: file.action for file in answer}


def refusal(project, bridge, **arguments):
    untouched = files_in(project.folder)
    with pytest.raises(BridgeError) as raised:
        carry_out(bridge, **arguments)
    assert files_in(project.folder) == untouched
    return f"{raised.value.id} {raised.value}"


class RandomHistory:
    """Turns and a person's edits, in which every line is unique and names its author."""

    def __init__(self, project, seed):
        self.project, self.chance, self.count = project, random.Random(seed), 0
        # The line ending and the BOM of each file on disk. Cursor's snapshots have neither.
        self.formats = {"a.py": ("\n", ""), "src/b c.ts": ("\r\n", ""), "src/請求.md": ("\r\n", "\ufeff")}
        self.formats |= {"new/d.py": ("\n", ""), "e.txt": ("\n", "")}
        self.removed_by = {}
        for name in list(self.formats)[:3]:
            self.save(name, self.new_lines("start", 40))
        for turn in range(1, 5):
            for _ in range(self.chance.randint(1, 4)):
                self.change("person" if self.chance.random() < 0.2 else turn)
            self.change(turn)
            project.ask()
        self.change("person")

    def new_lines(self, author, count):
        self.count += count
        return [f"{author} 行 {number}" for number in range(self.count - count, self.count)]

    def lines(self, name):
        return (self.project.text(name) or "").lstrip("\ufeff").splitlines()

    def all_lines(self):
        return [line for name in self.formats for line in self.lines(name)]

    def save(self, name, lines):
        ending, mark = self.formats[name]
        self.project.write(name, mark + "".join(line + ending for line in lines))

    def change(self, author):
        project, name = self.project, self.chance.choice(list(self.formats))
        old = self.lines(name)
        before, at = "".join(line + "\n" for line in old), self.chance.randint(0, len(old))
        new = [*old[:at], *self.new_lines(author, self.chance.randint(1, 3)), *old[at + self.chance.randint(0, 2) :]]
        if author != "person" and old and self.chance.random() < 0.1:
            new = []
            project.read(name)
            project.delete(name)
        else:
            if author != "person":
                project.cursor.edit("c", name, before, "".join(line + "\n" for line in new), project.tick())
            self.save(name, new)
        self.removed_by |= dict.fromkeys(set(old) - set(new), author)


@pytest.mark.parametrize("has_git", [pytest.param(True, marks=pytest.mark.needs_git), False])
@pytest.mark.parametrize("seed", range(int(os.environ.get("CURSOR_BRIDGE_TEST_UNDO_SEEDS", "5"))))
def test_no_later_line_is_lost_a_refusal_changes_nothing_and_redo_gives_every_byte(
    project, bridge, monkeypatch, seed, has_git
):
    if not has_git:
        monkeypatch.setenv("PATH", "")
    history = RandomHistory(project, seed)
    original, lines = files_in(project.folder), history.all_lines()
    for turn in (1, 2, 3, 4, "all"):
        authors = {"1", "2", "3", "4"} if turn == "all" else {str(turn)}
        plan = bridge.ask("undo", turn=turn)
        if not plan:
            continue
        left_alone = [file.path for file in plan if file.action == "conflict"]
        if left_alone:
            assert all(path in refusal(project, bridge, turn=turn) for path in left_alone[:1])
        undone = bridge.ask("undo", turn=turn, plan_id=plan[0].plan_id, force=bool(left_alone))
        assert actions(undone) == actions(plan) and (has_git or "merge" not in plan.of("action"))
        after = history.all_lines()
        kept = [line for line in lines if line.split()[0] not in authors]
        assert [line for line in after if line in kept] == kept and len(after) == len(set(after))
        assert all(str(history.removed_by[line]) in authors for line in set(after) - set(lines))
        for name, (ending, mark) in history.formats.items():
            if name in left_alone:
                assert files_in(project.folder).get(name) == original.get(name)
            elif text := project.text(name):
                assert not any(line.split()[0] in authors for line in history.lines(name))
                assert text == mark + "".join(line + ending for line in history.lines(name))
        assert all(Path(file.backup).read_bytes() == original[file.path] for file in undone if file.backup)
        if any(file.action not in ("conflict", "unchanged") for file in undone):
            carry_out(bridge, "redo", turn=turn)
        assert files_in(project.folder) == original


@pytest.mark.needs_git
def test_middle_turn_is_undone_and_later_work_stays(project, bridge):
    for name in ("invoice.py", "report.py", "legacy.py", "fx.py"):
        project.write(name, TEN)
    project.ask("tidy up the money handling a bit")
    project.edit("invoice.py", "url = 'postgres://app:hunter2@db/x'\nimport amounts\n")
    project.edit("report.py", TEN.replace("line 1", "tidied"))
    project.edit("amounts.py", "cents = 100\n")
    project.read("legacy.py")
    project.delete("legacy.py")
    project.command("cd /src/shop && pip install money")
    project.command("echo x >> ~/.zshrc")
    for line in ("sed -i s/a/b/ fx.py", "pytest -q | tail", "git status", "rm -rf build"):
        project.command(line)
    project.ask()
    project.edit("report.py", project.text("report.py").replace("line 5", "later"))
    project.write("report.py", project.text("report.py") + "mine\n")
    plan = bridge.ask("undo", turn=2)
    assert [(file.action, file.path) for file in plan] == [
        ("revert", "invoice.py"),
        ("merge", "report.py"),
        ("delete", "amounts.py"),
        ("restore", "legacy.py"),
        ("unknown", "fx.py"),
    ]
    assert (plan[0].request, plan[1].reason) == ("tidy up the money handling a bit", "keeps turn 3 and other edits")
    assert "as the agent read it" in plan[3].reason
    assert plan.warnings["LastingCommands"].endswith("back: `pip install money` `echo x >> ~/.zshrc` `rm -rf build`")
    assert "fx.py: changed by: sed -i" in refusal(project, bridge, turn=2)
    assert not (bridge.home / "undo-backups").exists()
    before = files_in(project.folder)
    carry_out(bridge, turn=2, force=True)
    report = (TEN.replace("line 5", "later") + "mine\n").encode()
    assert files_in(project.folder) == dict.fromkeys(["invoice.py", "legacy.py", "fx.py"], TEN.encode()) | {
        "report.py": report
    }
    assert set(bridge.ask("undo", turn=2).of("action")) == {"unchanged", "unknown"}
    project.lose_snapshots()
    carry_out(bridge, "redo", turn=2)
    assert files_in(project.folder) == before


@pytest.mark.skipif(not SAMPLE.is_file(), reason="the real Cursor samples are not beside the project")
def test_real_chat_of_cursor_3_6_is_redone_undone_and_redone(cursor, bridge, user):
    cursor.close()
    shutil.copyfile(SAMPLE, cursor.path)
    folder = user / "cursortest2"
    folder.mkdir()
    bridge.folder = str(folder)
    bridge.save_settings(path_map={"/Users/dev/projects/temp/cursortest2": str(folder)})
    assert actions(carry_out(bridge, "redo")) == {"notes.md": "restore", "count.sh": "restore"}
    (folder / "count.sh").chmod(0o755)
    made, mode = files_in(folder), (folder / "count.sh").stat().st_mode
    assert made["notes.md"].startswith(b"fixture") and made["count.sh"].endswith(b"echo 5\n")
    assert set(carry_out(bridge).of("action")) == {"delete"} and not files_in(folder)
    carry_out(bridge, "redo")
    assert files_in(folder) == made and (folder / "count.sh").stat().st_mode == mode


def test_default_is_the_latest_turn_that_changed_files_here_with_its_subagents(project, cursor, bridge):
    project.edit("old.py", "old\n")
    project.ask()
    project.edit("a.py", "a\n")
    project.chat("helper", subagentInfo={"parentComposerId": "c"})
    project.ask()
    project.edit("b.py", "b\n")
    project.chat_id = "c"
    project.ask()
    project.edit("try.py", "print(1)\n")
    project.command("python try.py && rm try.py")
    (project.folder / "try.py").unlink()
    cursor.chat("elsewhere", folder="c:/src/other")
    cursor.edit("elsewhere", "a.py", "", "x")
    assert actions(bridge.ask("undo")) == {"a.py": "delete", "b.py": "delete"}
    assert bridge.ask("undo", path=["old.py"]).of("turn") == [1]
    assert "Subagent" in refusal(project, bridge, chat_id=["helper"])
    assert "SeveralChats" in refusal(project, bridge, chat_id=["c", "elsewhere"])
    assert "WorkspaceNotHere" in refusal(project, bridge, chat_id=["elsewhere"])
    assert "TurnNotFound" in bridge.ask("undo", turn=9).errors
    project.chat("later")
    project.ask()
    project.command("echo x >> old.py")
    bridge.sync()
    bridge.ahead = 3600_000
    assert actions(bridge.ask("undo")) == {"old.py": "unknown"}


def test_folder_or_file_is_never_guessed(project, bridge, user):
    project.write("README.md", "mine\n")
    project.edit("docs/README.md", "docs\n")
    assert "NothingFound" in bridge.ask("undo", path=["README.md"]).warnings
    bridge.folder = str(user)
    assert "WorkspaceMatch" in refusal(project, bridge)
    worktree = user / "beside"
    worktree.mkdir()
    (worktree / ".git").write_text(f"gitdir: {project.folder}/.git/worktrees/beside\n", "utf-8")
    bridge.folder = str(worktree)
    assert "OtherFolder" in refusal(project, bridge)


def test_piped_message_is_its_turn_and_a_piped_change_its_file(project, bridge):
    first = project.edit("a.py", "a\n")
    project.edit("b.py", "b\n")
    project.ask()
    second = project.edit("a.py", "aa\n")
    project.edit("c.py", "c\n")

    def plan(*items):
        return actions(bridge.ask("undo", chat_id=["c"], items=list(items)))

    assert plan({"message_id": first}) == {"a.py": "conflict", "b.py": "delete"}
    assert plan({"message_id": first, "path": "a.py", "onward": True}) == {"a.py": "delete"}
    both = {"message_id": first, "path": "b.py"}, {"message_id": second, "path": "a.py"}
    assert plan(*both) == {"b.py": "delete", "a.py": "revert"}
    assert bridge.ask("undo", chat_id=["c"], turn=1, items=[both[0]]).of("path") == ["b.py"]
    project.cursor.rewind("c", 3)
    project.ask()
    assert "Rewound" in refusal(project, bridge, chat_id=["c"], items=[{"message_id": second}])
    assert bridge.ask("undo", turn="all").of("path") == ["a.py", "b.py"]


def test_what_cannot_be_known_is_not_guessed(project, bridge):
    for name in ("lost.py", "sjis.txt", "part.py", "src/x.py", "real.py"):
        project.write(name, "前\nold\n")
    project.edit("lost.py", "new\n")
    bridge.sync()
    project.lose_snapshots()
    project.write("sjis.txt", "前\n")
    project.edit("sjis.txt", "後\n")
    (project.folder / "sjis.txt").write_bytes("別\n".encode("cp932"))
    project.read("part.py", lines=1)
    project.delete("part.py")
    project.command("rm -rf src")
    project.edit("draft.py", "new\n")
    (project.folder / "real.py").unlink()
    project.move("mv draft.py real.py", "draft.py", "real.py")
    untouched = files_in(project.folder)
    bridge.sync()
    bridge.ahead = 3600_000
    answer = carry_out(bridge, force=True)
    assert actions(answer) == dict.fromkeys(["lost.py", "sjis.txt", "part.py", "src", "draft.py", "real.py"], "unknown")
    assert files_in(project.folder) == untouched


@pytest.mark.needs_git
def test_deleted_file_comes_back_with_the_lines_that_a_person_had_added(project, bridge):
    project.write("a.py", TEN)
    project.edit("a.py", "import os\n" + TEN)
    project.write("a.py", "import os\n" + TEN + "mine\n")
    project.ask()
    project.read("a.py")
    project.command("rm a.py")
    (project.folder / "a.py").unlink()
    carry_out(bridge, turn="all")
    assert project.text("a.py") == TEN + "mine\n"


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-16"])
@pytest.mark.parametrize("later", ["", pytest.param("表示\r\n", marks=pytest.mark.needs_git)])
def test_an_encoding_that_the_snapshots_prove_is_kept(project, bridge, encoding, later):
    texts = {"a.txt": ("前\n" + TEN, "後\n" + TEN), "was-ascii.txt": (TEN, "後\n" + TEN), "added.txt": ("", "後\n")}

    def saved(text):
        return (text.replace("\n", "\r\n") + (later if TEN in text else "")).encode(encoding)

    for name, (before, after) in texts.items():
        project.cursor.edit("c", name, before, after, project.tick())
        (project.folder / name).write_bytes(saved(after))
    made = files_in(project.folder)
    assert bridge.ask("changes", path=["added.txt"]).of("on_disk") == ["same"]
    assert len(bridge.ask("file_history", path=["a.txt:1"])) == 1
    carry_out(bridge)
    assert files_in(project.folder) == {name: saved(before) for name, (before, _) in texts.items() if before}
    assert set(bridge.ask("undo").of("action")) == {"unchanged"}
    carry_out(bridge, "redo")
    assert files_in(project.folder) == made


def test_text_that_the_encoding_cannot_hold_is_refused(project, bridge):
    project.cursor.edit("c", "a.txt", "前 \U0001f600\n", "後\n", project.tick())
    (project.folder / "a.txt").write_bytes("後\n".encode("cp932"))
    assert "a.txt: its text cannot be saved as" in refusal(project, bridge)


@pytest.mark.needs_git
def test_whole_turn_is_undone_after_a_run_that_met_only_part_of_it(project, bridge):
    first_half = TEN.replace("line 1", "one")
    whole = first_half.replace("line 8", "eight")
    project.write("a.py", TEN)
    project.edit("a.py", whole)
    for operation in ("redo", "undo"):
        project.write("a.py", first_half)
        carry_out(bridge, operation)
        project.write("a.py", whole)
        carry_out(bridge)
        assert project.text("a.py") == TEN


def test_files_of_a_wsl_workspace_are_reached_only_from_windows(project, cursor, bridge, user, monkeypatch):
    monkeypatch.setattr(wsl, "SHARE", f"{user}{os.sep}")
    file = user / "Ubuntu" / "home" / "me" / "shop" / "a.py"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"new\n")
    cursor.workspace("remote", {"folder": "vscode-remote://wsl%2BUbuntu/home/me/shop"})
    cursor.chat("w", at=project.tick(), workspaceIdentifier={"id": "remote"})
    cursor.edit("w", "/home/me/shop/a.py", "old\n", "new\n", project.tick())
    on_disk = bridge.ask("changes", chat_id=["w"]).of("on_disk")
    if os.name == "nt":
        assert on_disk == ["same"] and carry_out(bridge, chat_id=["w"]) and file.read_bytes() == b"old\n"
    else:
        assert on_disk == ["unknown"] and "WorkspaceNotHere" in refusal(project, bridge, chat_id=["w"])


def test_file_that_an_earlier_turn_emptied_is_not_deleted(project, bridge):
    project.write("a.py", "a\n")
    project.edit("a.py", "")
    project.ask()
    project.edit("a.py", "b\n")
    carry_out(bridge)
    assert files_in(project.folder) == {"a.py": b""}


def test_rename_is_moved_back_and_a_later_one_is_followed(project, bridge):
    project.write("a.py", "one\n")
    project.write("b.py", "one\n")
    project.write("logo.png", "\0")
    project.edit("a.py", "two\n")
    project.edit("b.py", "two\n")
    project.move("git mv a.py lib/c.py", "a.py", "lib/c.py")
    project.move("mv logo.png icon.png", "logo.png", "icon.png")
    project.ask()
    project.move("mv b.py d.py", "b.py", "d.py")
    before = files_in(project.folder)
    project.write("a.py", "mine\n")
    assert "a.py is in the way" in refusal(project, bridge, turn=1)
    (project.folder / "a.py").unlink()
    undone = carry_out(bridge, turn=1)
    assert actions(undone) == {"d.py": "revert", "a.py": "rename", "logo.png": "rename"}
    assert files_in(project.folder) == {"a.py": b"one\n", "d.py": b"one\n", "logo.png": b"\0"}
    assert set(bridge.ask("undo", turn=1).of("action")) == {"unchanged"}
    items = [{"message_id": file.message_id, "path": file.path} for file in undone]
    carry_out(bridge, "redo", chat_id=["c"], items=items)
    assert files_in(project.folder) == before


def test_file_that_was_renamed_and_then_deleted_is_undone_and_redone(project, bridge):
    project.write("a.py", "one\n")
    project.read("a.py")
    project.move("mv a.py b.py", "a.py", "b.py")
    project.delete("b.py")
    carry_out(bridge)
    assert files_in(project.folder) == {"a.py": b"one\n"}
    assert actions(carry_out(bridge, "redo")) == {"a.py": "delete"} and not files_in(project.folder)


def test_move_over_a_file_that_the_turn_had_read_is_not_taken_for_a_rename(project, bridge):
    project.write("a.py", "one\n")
    project.read("a.py")
    project.command("mv b.py a.py")
    assert "a.py: replaced by: mv b.py a.py" in refusal(project, bridge)


def test_redo_does_not_bring_back_what_a_person_had_rejected(project, bridge):
    for name in ("kept.py", "rejected.py"):
        project.write(name, "old\n")
        project.edit(name, "new\n")
    project.edit("added.py", "new\n")
    project.write("rejected.py", "old\n")
    (project.folder / "added.py").unlink()
    reviewed = files_in(project.folder)
    for operation in ("undo", "undo", "redo", "undo", "redo"):
        carry_out(bridge, operation)
    assert files_in(project.folder) == reviewed
    assert actions(carry_out(bridge, "redo", path=["added.py"])) == {"added.py": "restore"}
    assert actions(carry_out(bridge))["added.py"] == "delete"


def test_subagent_in_another_worktree_is_not_undone_in_this_one(project, cursor, bridge, user):
    project.write("a.py", "new\n")
    cursor.chat("helper", "", str(user / "worktree"), at=project.tick(), subagentInfo={"parentComposerId": "c"})
    cursor.edit("helper", "a.py", "old\n", "new\n", project.tick())
    assert "outside the workspace" in refusal(project, bridge, chat_id=["c"])


def test_nothing_outside_the_workspace_is_written(project, bridge, user):
    (user / "beside.py").write_text("new")
    names = ["../beside.py", str(user / "beside.py")]
    if os.name == "posix":
        (project.folder / "link.py").symlink_to(user / "beside.py")
        (project.folder / "up").symlink_to(user)
        names += ["link.py", "up/beside.py"]
    else:
        names += ["NUL", "a.py:stream"]
    for name in names:
        project.cursor.edit("c", name, "old", "new", project.tick())
    assert set(carry_out(bridge, force=True).of("action")) == {"outside"}
    assert (user / "beside.py").read_text() == "new"


@posix_only
def test_links_and_permissions_are_kept(project, bridge):
    folder = project.folder
    project.write("real.sh", "old\n")
    project.write("same.py", "x\n")
    (folder / "real.sh").chmod(0o750)
    (folder / "link.sh").symlink_to("real.sh")
    os.link(folder / "real.sh", folder / "twin.sh")
    project.edit("link.sh", "new\n")
    project.edit("added.py", "x\n")
    (folder / "added.py").unlink()
    (folder / "added.py").symlink_to("same.py")
    assert actions(carry_out(bridge, force=True)) == {"link.sh": "revert", "added.py": "conflict"}
    assert (folder / "link.sh").is_symlink() and (folder / "real.sh").stat().st_mode & 0o777 == 0o750
    assert (project.text("twin.sh"), project.text("same.py")) == ("old\n", "x\n")


def test_it_waits_for_an_agent_that_is_at_work_on_the_files(project, cursor, bridge):
    project.edit("a.py", "a\n")
    cursor.chat("busy", "Busy one", str(project.folder))
    turn = Turn(cursor, "busy", "go on", now())
    turn.edit("other.py", "", "x\n")
    assert actions(bridge.ask("undo", chat_id=["c"])) == {"a.py": "delete"}
    turn.edit("a.py", "a\n", "a\n")
    assert "AgentBusy The agent of 'Busy one'" in refusal(project, bridge, chat_id=["c"], force=True)
    turn.finish("done")
    assert carry_out(bridge, chat_id=["c"])


def test_only_the_confirmed_plan_on_a_fresh_archive_is_carried_out(project, bridge):
    project.edit("a.py", "a\n")
    (planned,) = bridge.ask("undo")
    project.ask()
    project.edit("b.py", "b\n")
    bridge.ahead = 3600_000
    bridge.options = Options(lock_seconds=0)
    with writer_lock(bridge.home, 0):
        assert "StaleArchive" in refusal(project, bridge)
    bridge.sync()
    bridge.ahead *= 2
    with pytest.raises(BridgeError, match="changed after the plan"):
        bridge.ask("undo", plan_id=planned.plan_id)
    assert files_in(project.folder).keys() == {"a.py", "b.py"}


@pytest.fixture
def three_files(project):
    for name in ("gone/a.py", "b.py", "c.py"):
        project.write(name, TEN)
    project.read("gone/a.py")
    project.delete("gone/a.py")
    (project.folder / "gone").rmdir()
    project.edit("b.py", "the agent's b\n")
    project.edit("c.py", "the agent's c\n")
    return files_in(project.folder)


def test_failure_in_mid_write_is_rolled_back(project, bridge, three_files, monkeypatch):
    put = file_writer._put

    def fill_disk(path, content, mode):
        if path.name == "c.py" and content == TEN.encode():
            with path.open("r+b") as stream:
                stream.write(content[:5])
            raise OSError(28, "No space left on device")
        put(path, content, mode)

    monkeypatch.setattr(file_writer, "_put", fill_disk)
    assert "No space left on device. No file has been changed." in refusal(project, bridge)
    assert not (project.folder / "gone").exists() and not files_in(bridge.home / "undo-backups")


KILLED_UNDO = """
import os, sys
from pathlib import Path
from cursor_chats_bridge.queries.files import file_writer
from support.bridge import Bridge
put = file_writer._put
file_writer._put = lambda path, *rest: os._exit(9) if path.name == "c.py" else put(path, *rest)
bridge = Bridge(Path.home())
bridge.ask("undo", chat_id=["c"], plan_id=bridge.ask("undo", chat_id=["c"])[0].plan_id)
"""


@pytest.mark.parametrize("is_edited_since", [False, True])
def test_kill_in_mid_write_is_rolled_back_by_the_next_run(project, bridge, three_files, is_edited_since):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in ("python", "tests"))}
    assert subprocess.run([sys.executable, "-c", KILLED_UNDO], env=environment).returncode == 9
    assert project.text("b.py") == TEN
    if is_edited_since:
        project.write("b.py", TEN + "mine\n")
        three_files["b.py"] = (TEN + "mine\n").encode()
    half_done = files_in(project.folder)
    foreseen = bridge.ask("undo", what_if=True)
    assert "WouldRollBack" in foreseen.warnings and files_in(project.folder) == half_done
    plan = bridge.ask("undo")
    assert plan == foreseen and ("Not put back" in plan.warnings["RolledBack"]) == is_edited_since
    assert files_in(project.folder) == three_files and "RolledBack" not in bridge.ask("undo").warnings
