"""What an earlier release stored opens whole."""

import io
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from cursor_chats_bridge.archive import migrations
from simulator.profile import now
from support.bridge import ROOT
from support.invented import exchange, said, transcript, turn

pytestmark = pytest.mark.platform

RELEASE_1_0_0, RELEASE_1_1_0 = "3b7047c", "ecc47e7"
LATER_STEP = "ALTER TABLE messages ADD COLUMN later; ALTER TABLE chats ADD COLUMN later;"
DUMPS = sorted((ROOT / "tests" / "data").glob("archive-format-*.sql"))
COPY_DUMPS = sorted((ROOT / "tests" / "data").glob("archive-copy-format-*.sql"))


def restore(bridge, dump, name="archive.db"):
    """Each dump was written by the release of its format, from the same invented chat. It is never regenerated."""
    bridge.home.mkdir(parents=True)
    with closing(sqlite3.connect(bridge.home / name)) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
    return bridge.home / name


def assert_whole(bridge):
    assert [(m.text, m.state) for m in bridge.messages("c", kind=["prompt", "tool"], include_rewound=True)] == [
        ("first try", "rewound"),
        ("日本語で", "deleted"),
        ("(exit 1) Ran pytest", "deleted"),
    ]
    assert bridge.search("1 FAILED").of("workspace_path") == ["c:\\src\\shop"]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_released_archive_opens_whole(bridge, dump):
    restore(bridge, dump)
    assert bridge.status().chat_count == 1
    assert_whole(bridge)
    assert bridge.journaled() == []


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_damaged_archive_with_no_second_copy_is_read_through_later_migrations(bridge, monkeypatch, dump):
    path = restore(bridge, dump)
    with closing(sqlite3.connect(path)) as db:
        (size,), (page,) = (
            db.execute(sql).fetchone()
            for sql in ("PRAGMA page_size", "SELECT rootpage FROM sqlite_master WHERE name = 'stores'")
        )
    data = path.read_bytes()
    path.write_bytes(data[: (page - 1) * size] + b"?" * size + data[page * size :])
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, LATER_STEP])
    assert "3 messages could be recovered" in bridge.entries().warnings["ArchiveRecovered"]
    assert_whole(bridge)


@pytest.mark.parametrize("dump", COPY_DUMPS, ids=lambda dump: dump.stem)
def test_released_second_copy_is_restored_through_later_migrations(bridge, monkeypatch, dump):
    restore(bridge, dump, "archive-copy.db")
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, LATER_STEP])
    assert "restored whole" in bridge.entries().warnings["ArchiveRecovered"]
    assert_whole(bridge)


def test_failed_migration_changes_nothing_and_a_good_one_keeps_the_data(cursor, bridge, monkeypatch):
    cursor.chat("c")
    cursor.prompt("c", "kept")
    bridge.sync()
    cursor.delete("c")
    released = migrations.STEPS
    monkeypatch.setattr(migrations, "STEPS", [*released, f"{LATER_STEP} DELETE FROM messages; SELECT nonsense();"])
    with pytest.raises(sqlite3.OperationalError):
        bridge.sync()
    monkeypatch.setattr(migrations, "STEPS", [*released, LATER_STEP])
    assert bridge.entries().texts == ["kept"]


@pytest.fixture
def old_worker(request, tmp_path):
    """Runs the real workers of an earlier release, from the project's history."""
    packed = subprocess.run(
        ["git", "-c", "safe.directory=*", "-C", ROOT, "archive", request.param, "python"], capture_output=True
    )
    assert packed.returncode == 0, "This test needs the project's git history."
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(files.extractfile(member).read())
    worker = [sys.executable, tmp_path / "python" / "run_worker.py"]
    return lambda *arguments, **options: subprocess.run(
        [*worker, *arguments], check=True, capture_output=True, **options
    )


@pytest.mark.needs_git
@pytest.mark.parametrize("old_worker", [RELEASE_1_0_0, RELEASE_1_1_0], indirect=True)
def test_cut_outputs_are_read_again_and_deleted_chats_get_their_second_copy(cursor, bridge, old_worker):
    output = "line\n" * 5000 + "the Middle\n" + "line\n" * 5000 + "the End"
    for chat_id in ("held", "gone"):
        cursor.chat(chat_id)
        cursor.command(chat_id, "make", output)
    old_worker("sync")
    cursor.delete("gone")
    old_worker("sync")
    assert bridge.search("the middle").of("chat_id") == ["held"] and len(bridge.search("the end")) == 2
    with closing(sqlite3.connect(bridge.home / "archive.db")) as db:
        assert db.execute("SELECT count(*) FROM messages WHERE output_is_cut").fetchone() == (1,)
    (bridge.home / "archive.db").unlink()
    assert bridge.messages("held", kind=["tool"]).of("output") == [output]
    assert "characters left out" in bridge.messages("gone", kind=["tool"])[0].output


@pytest.mark.needs_git
@pytest.mark.parametrize("old_worker", [RELEASE_1_0_0], indirect=True)
def test_what_1_0_0_misread_is_read_again_and_nothing_is_journaled_twice(user, cursor, bridge, old_worker):
    written_by_cursor = "<user_query>Briefly inform the user about the task result.</user_query>"
    wrapped = {"namespace": "cursor", "toolName": "Delete", "arguments": {"path": "/src/old.py"}}
    deletion = {
        "role": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "CallDynamicTool", "input": wrapped}]},
    }
    lines = [
        *turn("<user_query>\ntidy up\n</user_query>"),
        deletion,
        said("user", written_by_cursor),
        said("assistant", "Done."),
    ]
    old_worker("sync")
    for chat_id in ("held", "gone"):
        cursor.chat(chat_id)
        cursor.prompt(chat_id, f"{chat_id}: redis-cli -a Finch63cedar ping", modelInfo={"modelName": "gpt-5"})
        cursor.reply(chat_id, "PONG")
    for chat_id in ("s", "erased"):
        transcript(user, chat_id, lines)
    old_worker("sync")
    old_worker("pipe", input=b'{"operation": "erase", "arguments": {"chat_id": ["erased"]}}')
    cursor.delete("gone")
    old_worker("sync")
    journaled = len(bridge.journal())
    assert b"Finch63cedar" in bridge.stored_bytes()

    bridge.sync()
    assert len(bridge.journal()) == journaled and b"finch63cedar" not in bridge.stored_bytes().lower()
    assert sorted(bridge.chats().of("chat_id")) == ["gone", "held", "s"]
    for chat_id in ("held", "gone"):
        assert bridge.messages(chat_id, include_rewound=True).texts == [
            f"{chat_id}: redis-cli -a [masked] ping",
            "PONG",
        ]
    assert bridge.messages("held")[0].model == "gpt-5"
    found = bridge.messages("s", kind=["prompt", "tool", "notice", "reply"], include_rewound=True)
    assert found.of("kind") == ["prompt", "tool", "notice", "reply"] and found[1].text == "Deleted /src/old.py"
    exchange(cursor, "later")
    cursor.prompt("held", "next", now())
    bridge.sync()
    assert bridge.journaled().count("next") == 1 and not bridge.journaled("message_updated")
