"""Getting a whole file back."""

import os
import shutil
from pathlib import Path

import pytest

from cursor_chats_bridge.errors import BridgeError
from simulator.profile import iso
from support.mcp_client import ToolFailed, serving
from support.project import Project, files_in

pytestmark = pytest.mark.platform

LONG = "".join(f"行 {number} {'x' * 60}\r\n" for number in range(400)) + "no newline"


@pytest.fixture
def project(cursor, bridge, user):
    made = Project(cursor, user / "shop")
    bridge.folder = str(made.folder)
    made.ask()
    return made


def restored(bridge, path, **arguments):
    """The text that was written, and the warnings as one text."""
    found = bridge.ask("restore", path=[path] if path else None, **arguments)
    assert not found.errors
    return Path(found[0].path).read_bytes().decode(), " ".join(found.warnings.values())


def refusal(bridge, path, **arguments):
    found = bridge.ask("restore", path=[path], **arguments)
    assert not found
    return " ".join(f"{code} {text}" for code, text in found.errors.items())


def test_file_comes_back_exactly_as_before_the_latest_turn_and_not_beside_itself(project, bridge):
    project.edit("src/A.py", LONG)
    project.ask()
    project.edit("src/A.py", "oops\r\n")
    project.edit("src/A.py", "oops again\r\n")
    project.ask("what happened?")
    untouched = files_in(project.folder)
    assert restored(bridge, "src\\A.py") == restored(bridge, "src/A.py") == (LONG, "")
    assert [Path(name).name for name in files_in(bridge.home / "restored")] == ["A.py"]
    assert files_in(project.folder) == untouched


def test_before_a_time_and_before_a_piped_edit(project, bridge):
    start = iso(project.tick())
    project.edit("a.py", "one\n")
    middle = iso(project.tick())
    project.edit("a.py", "two\n")
    project.edit("a.py", "three\n")
    assert restored(bridge, "a.py", before=middle) == ("one\n", "")
    assert restored(bridge, "a.py", before="now") == ("three\n", "")
    assert "did not exist" in refusal(bridge, "a.py", before=start)
    assert "did not exist" in refusal(bridge, "a.py")
    edit = {"chat_id": "c", "message_id": bridge.ask("file_history", path=["a.py"])[-1].message_id}
    assert restored(bridge, None, edits=[edit])[0] == "two\n"
    with pytest.raises(BridgeError, match="Leave out -Before"):
        bridge.ask("restore", edits=[edit], before="1h")


def test_user_gets_a_secrets_file_whole_and_claude_only_its_names(project, bridge):
    project.write(".env", "DB_PW=hunter2\n")
    project.edit(".env", "DB_PW=changeme\n")
    with serving(project.folder) as server:
        reply = server.call("get_file_version", path=".env")
        with pytest.raises(ToolFailed, match="no chat in the archive edited or read it"):
            server.call("get_file_version", path="other.py")
    assert reply["text"] == "DB_PW=[masked]\n" and "not for applying" in reply["notes"][0]
    assert b"hunter2" not in bridge.stored_bytes()
    assert restored(bridge, ".env")[0] == "DB_PW=hunter2\n"


def test_claude_gets_a_long_file_whole_over_pages(project):
    project.write("a.py", LONG)
    project.edit("a.py", "oops")
    with serving(project.folder) as server:
        assert "".join(page["text"] for page in server.pages("get_file_version", path="a.py")) == LONG


@pytest.mark.parametrize("line", ["rm src/a.py", "rm -rf src", "Remove-Item src\\*.py", "echo oops > src/a.py"])
def test_after_a_shell_command_the_last_whole_read_is_taken(project, bridge, line):
    project.edit("src/a.py", "the agent's\n")
    project.write("src/a.py", "one\ntwo\n")
    project.ask()
    project.read("src/a.py")
    project.read("src/a.py", lines=1)
    project.command(line)
    text, warnings = restored(bridge, "src/a.py")
    assert text == "one\ntwo\n" and "the whole file as the agent read it at 2" in warnings


def test_command_that_left_the_file_alone_is_no_turn_on_it(project, bridge):
    project.write("src/a.py", "one\n")
    project.edit("src/a.py", "two\n")
    project.ask()
    project.command("cp b.py src && cp templates/* src/")
    project.command("pytest && rm src/a.py", "1 failed", 1)
    assert restored(bridge, "src/a.py") == ("one\n", "")
    project.write("a.py", "another file\n")
    assert "no chat in the archive edited" in refusal(bridge, "a.py")


def test_part_of_a_file_is_said_to_be_one(project, bridge):
    project.write("a.py", "one\ntwo\n")
    project.read("a.py", lines=1)
    project.delete("a.py")
    text, warnings = restored(bridge, "a.py")
    assert text == "one\n" and "only PART" in warnings
    assert bridge.ask("changes").of("can_apply") == [False]


def test_file_made_and_deleted_in_one_turn_comes_back(project, bridge):
    project.edit("a.py", "one\n")
    project.delete("a.py")
    assert restored(bridge, "a.py")[0] == "one\n"


def test_with_no_text_it_says_what_there_is(project, bridge):
    project.write("a.py", "one\n")
    project.edit("a.py", "two\n")
    project.command("rm unread.py")
    bridge.sync()
    project.cursor.db.execute("UPDATE cursorDiskKV SET value = 'damaged' WHERE key LIKE 'composer.content.%'")
    assert "the hunks of 1 edit" in refusal(bridge, "a.py")
    assert "with `rm unread.py`" in refusal(bridge, "unread.py")


def test_snapshots_that_outlive_their_chat_are_found(project, bridge):
    project.write("a.py", "one\n")
    project.edit("a.py", "two\n")
    bridge.sync()
    project.cursor.delete("c")
    assert restored(bridge, "a.py")[0] == "one\n"


@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-8-sig"])
def test_another_encoding_on_disk_gets_a_warning(project, bridge, encoding):
    project.write("a.txt", "前\n")
    project.edit("a.txt", "後\n")
    (project.folder / "a.txt").write_bytes("後\n".encode(encoding))
    text, warnings = restored(bridge, "a.txt")
    assert text == "前\n" and "The file on disk is" in warnings


def test_destination_is_overwritten_only_with_force(project, bridge):
    project.write("a.py", "one\n")
    project.edit("a.py", "two\n")
    destination = str(project.folder / "a.py")
    assert "FileExists" in refusal(bridge, "a.py", destination=destination) and project.text("a.py") == "two\n"
    restored(bridge, "a.py", destination=destination, force=True)
    assert files_in(project.folder) == {"a.py": b"one\n"}


def test_names_from_a_chat_stay_inside_the_destination(project, bridge, tmp_path):
    for path in ("../../x/NUL.txt", "/etc/a:b\x1b", "one/same.py", "two/same.py", ".."):
        project.cursor.edit("c", path, f"was {path}", "new", project.tick())
    edits = [{"chat_id": "c", "message_id": one.message_id} for one in bridge.ask("changes")]
    assert len(bridge.ask("restore", edits=edits, destination=str(tmp_path / "out"), force=True)) == 5
    written = files_in(tmp_path / "out").keys()
    assert len(written) == 5 and {"etc/a_b_", "one/same.py", "two/same.py"} < written
    assert any(name.endswith("x/_NUL.txt") for name in written)


def test_files_keep_their_folders(project, bridge):
    project.write("README.md", "the project's\n")
    project.write("docs/README.md", "one\n")
    project.edit("docs/README.md", "two\n")
    edits = [{"chat_id": "c", "message_id": change.message_id} for change in bridge.ask("changes")]
    for folder in (project.folder, project.folder / "docs"):
        project.write("docs/README.md", "mine\n")
        (file,) = bridge.ask("restore", edits=edits, destination=str(folder), force=True)
        assert files_in(project.folder) == {"README.md": b"the project's\n", "docs/README.md": b"one\n"}
        assert Path(file.backup).read_bytes() == b"mine\n"
    bridge.ask("restore", edits=edits * 2, destination=str(project.folder / "old"))
    assert files_in(project.folder / "old").keys() == {"docs/README.md", "docs/README (2).md"}


def test_deleted_folder_comes_back_with_every_known_file(project, bridge):
    project.edit("src/a/index.ts", "a\n")
    project.edit("src/b/index.ts", "b\n")
    before = files_in(project.folder)
    project.ask()
    project.command("rm -rf src")
    shutil.rmtree(project.folder / "src")
    assert len(bridge.ask("restore", path=["src"])) == 2
    assert files_in(next((bridge.home / "restored").iterdir())) == before
    bridge.ask("restore", path=["src"], destination=str(project.folder / "src"))
    assert files_in(project.folder) == before and not files_in(bridge.home / "undo-backups")


def test_part_of_a_file_never_replaces_the_whole(project, bridge):
    project.write("a.py", "one\ntwo\n")
    project.read("a.py", lines=1)
    assert "PartialVersion" in refusal(bridge, "a.py", destination=str(project.folder / "a.py"), force=True)
    assert project.text("a.py") == "one\ntwo\n"


def test_overwritten_file_is_saved_as_it_was_or_refused(project, bridge):
    file = project.folder / "a.txt"
    project.write("a.txt", "前\n")
    project.edit("a.txt", "後\n")
    project.write("a.txt", "\ufeff後\r\n")
    restored(bridge, "a.txt", destination=str(file), force=True)
    assert project.text("a.txt") == "\ufeff前\r\n"
    for encoding in ("cp932", "utf-16"):
        file.write_bytes("後\r\nmine\r\n".encode(encoding))
        assert bridge.ask("restore", path=["a.txt"], destination=str(file), force=True)
        assert file.read_bytes() == "前\r\n".encode(encoding)
    file.write_bytes("別\n".encode("cp932"))
    assert "NotUtf8" in refusal(bridge, "a.txt", destination=str(file), force=True)
    assert file.read_bytes() == "別\n".encode("cp932")


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_only_the_copy_is_private_and_a_link_is_followed_only_if_it_is_named(project, bridge, tmp_path):
    project.write("a.py", "one\n")
    project.edit("a.py", "two\n")
    assert Path(bridge.ask("restore", path=["a.py"])[0].path).stat().st_mode & 0o077 == 0
    restored(bridge, "a.py", destination=str(tmp_path / "out" / "new.py"))
    assert (tmp_path / "out" / "new.py").stat().st_mode == (project.folder / "a.py").stat().st_mode
    link = tmp_path / "out" / "a.py"
    link.symlink_to(project.folder / "a.py")
    assert "leads out" in refusal(bridge, "a.py", destination=str(link.parent), force=True)
    restored(bridge, "a.py", destination=str(link), force=True)
    assert link.is_symlink() and project.text("a.py") == "one\n"


def test_another_projects_file_is_never_taken_for_this_ones(project, cursor, bridge, user):
    cursor.chat("other", folder="c:/src/other")
    for path in (".env", "api/a.py", "web/a.py"):
        cursor.edit("other", path, "theirs", "new")
    assert "NoFileVersion" in refusal(bridge, ".env")
    bridge.folder = str(user)
    assert "c:/src/other/.env" in restored(bridge, ".env")[1]
    assert "AmbiguousPath" in refusal(bridge, "a.py")


@pytest.mark.parametrize("how", ["excluded", "erased"])
def test_exclusions_and_erasures_hold(project, bridge, how):
    project.write("a.py", "one\n")
    edit = {"chat_id": "c", "message_id": project.edit("a.py", "two\n")}
    bridge.sync()
    if how == "excluded":
        bridge.save_settings(exclude_workspaces=["shop"])
    else:
        bridge.ask("erase", chat_id=["c"])
    assert "NoFileVersion" in refusal(bridge, "a.py")
    assert how in bridge.ask("restore", edits=[edit]).errors["ChatNotFound"]
    assert not bridge.ask("changes") and not (bridge.home / "restored").exists()
