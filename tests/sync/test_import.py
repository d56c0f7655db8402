"""Another machine's archive is merged with nothing lost, doubled, leaked or changed at its source."""

import os
import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from cursor_chats_bridge.archive.maintenance import merge
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.masking import MASK
from cursor_chats_bridge.text.when import HOUR, MINUTE
from simulator import Profile
from simulator.profile import now
from support.bridge import ROOT, Bridge
from support.invented import transcript, turn, write

# Invented, and assembled so that secret scanners leave this file alone.
TOKEN = "ghp_Zq7" + "x9Kd2" * 7
EARLIER = now() - 48 * HOUR


class Laptop(Bridge):
    """The other machine, with a Cursor of its own."""

    def __init__(self, user):
        super().__init__(user)
        self.cursor = Profile(user)

    def run(self, work):
        with pytest.MonkeyPatch.context() as patch:
            for name in ("HOME", "USERPROFILE"):
                patch.setenv(name, str(self.user))
            patch.setenv("APPDATA", str(self.user / "AppData" / "Roaming"))
            return super().run(work)


@pytest.fixture
def old(tmp_path):
    laptop = Laptop(tmp_path / "old laptop #1")
    yield laptop
    laptop.cursor.close()


def talk(cursor, *texts, chat_id="c", folder="c:/src/shop"):
    """Writes a chat anew. A message's id and time follow from its text, a letter, and so are the same anywhere."""
    cursor.chat(chat_id, "Fix cart", folder, at=EARLIER)
    for text in texts:
        cursor.prompt(chat_id, text, EARLIER + ord(text[0]) * MINUTE, bubbleId=f"{chat_id}-{text[0]}")


def merged(bridge, source, **arguments):
    if isinstance(source, Laptop):
        source.sync()
        source = source.home
    return bridge.ask("import", path=str(source), **arguments)


def shown(bridge, chat_id="c"):
    """The chat's texts, those that are rewound in brackets."""
    found = bridge.messages(chat_id, include_rewound=True)
    return " ".join(f"({one.text})" if one.state == "rewound" else one.text for one in found)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stored(bridge):
    with closing(sqlite3.connect(bridge.home / "archive.db")) as db:
        tables = ("chats", "messages", "mentions", "workspaces", "erased")
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def test_chats_arrive_whole_once_and_in_silence(cursor, bridge, old):
    talk(old.cursor, "a", "b")
    old.sync()
    old.cursor.rewind("c", 1)
    old.cursor.edit("c", "c:\\src\\shop\\Cart.py", "", "1")
    talk(old.cursor, "日本語", chat_id="gone")
    old.cursor.chat("helper", subagentInfo={"parentComposerId": "c"})
    old.cursor.prompt("helper", "look around")
    old.sync()
    old.cursor.delete("gone")
    old.sync()
    before = files(old.home)
    (result,) = merged(bridge, old.home)
    assert (result.new_chats, result.new_messages) == (3, 5) and files(old.home) == before
    bridge.sync(full=True)
    everything = {"kind": ["prompt", "tool", "notice"], "include_rewound": True}
    assert all(bridge.messages(one, **everything) == old.messages(one, **everything) for one in ("c", "gone", "helper"))
    assert bridge.chats(include_subagent=True) == old.chats(include_subagent=True)
    assert bridge.search("日本").of("state") == ["deleted"] and bridge.journal() == []
    first = stored(bridge)
    (again,) = merged(bridge, old.home / "archive.db")
    assert stored(bridge) == first and (again.unchanged_chats, again.new_messages) == (3, 0)
    assert not (bridge.home / "import.tmp").exists()


@pytest.mark.parametrize("dump", sorted((ROOT / "tests" / "data").glob("archive-format-*.sql")), ids=lambda p: p.stem)
def test_released_format_is_read_with_its_wal_from_a_read_only_folder(tmp_path, bridge, dump):
    stick = tmp_path / "stick"
    stick.mkdir()
    with closing(sqlite3.connect(tmp_path / "live.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;" + dump.read_text(encoding="utf-8"))
        for ending in ("", "-wal"):
            shutil.copy(tmp_path / f"live.db{ending}", stick / f"archive.db{ending}").chmod(0o444)
    before = files(stick)
    stick.chmod(0o555)
    try:
        assert merged(bridge, stick).of("new_messages") == [3]
    finally:
        stick.chmod(0o755)
    assert files(stick) == before and shown(bridge) == "(first try) 日本語で"
    assert bridge.search("1 FAILED").of("workspace_path") == ["c:\\src\\shop"]


def test_what_if_counts_and_changes_nothing(cursor, bridge, old):
    talk(old.cursor, "a", "b")
    talk(cursor, "a")
    bridge.sync()
    before, moves = stored(bridge), {"c:/src": "/code"}
    planned = merged(bridge, old, path_map=moves, what_if=True)
    assert stored(bridge) == before and not (bridge.home / "config.json").exists()
    assert planned == merged(bridge, old, path_map=moves) and planned.of("merged_chats") == [1]


@pytest.mark.parametrize("is_here_first", [True, False])
@pytest.mark.parametrize(
    "here, there, expected",
    [("ab", "ab", "a b"), ("ab", "abc", "a b c"), ("abc", "ab", "a b c"), ("abc", "abd", "a b (d) c")],
)
def test_chat_on_both_machines_is_merged(cursor, bridge, old, here, there, expected, is_here_first):
    talk(old.cursor, *there)
    if not is_here_first:
        merged(bridge, old)
    talk(cursor, *here)
    merged(bridge, old)
    bridge.sync(full=True)
    assert shown(bridge) == expected and bridge.chats().of("state") == ["current"]
    assert merged(bridge, old).of("unchanged_chats") == [1] and shown(bridge) == expected
    cursor.prompt("c", "z")
    assert sorted(bridge.messages("c", include_rewound=True).texts) == sorted({*here, *there, "z"})
    assert bridge.messages("c").texts == [*here, "z"] and bridge.journaled()[-1] == "z"
    assert not set(bridge.journaled()) & (set(there) - set(here))


def test_later_import_brings_growth_rewinds_and_deletion(bridge, old, tmp_path):
    talk(old.cursor, "a")
    reply = old.cursor.reply("c", "half", EARLIER + 3 * HOUR)
    merged(bridge, old)
    backup = shutil.copytree(old.home, tmp_path / "backup")
    old.cursor.rewrite("c", reply, text="half and the rest")
    assert merged(bridge, old).of("merged_chats") == [1] and shown(bridge) == "a half and the rest"
    old.cursor.rewind("c", 1)
    old.cursor.prompt("c", "b")
    merged(bridge, old)
    old.cursor.delete("c")
    merged(bridge, old)
    assert merged(bridge, backup).of("unchanged_chats") == [1]
    assert shown(bridge) == "a (half and the rest) b" and bridge.chats().of("state") == ["deleted"]
    assert bridge.journal() == []


def test_prompt_edited_on_one_machine_keeps_both_texts(cursor, bridge, old):
    talk(old.cursor, "a there")
    talk(cursor, "a here")
    for _ in range(2):
        merged(bridge, old)
        assert shown(bridge) == "(a there) a here"


@pytest.mark.parametrize("has_transcript", ["here", "there"])
def test_chat_known_from_two_kinds_of_store_is_not_doubled(user, cursor, bridge, old, has_transcript):
    transcript(user if has_transcript == "here" else old.user, "c", turn("question", "answer"))
    editor = old.cursor if has_transcript == "here" else cursor
    talk(editor, "question")
    editor.command("c", "pytest")
    editor.reply("c", "answer")
    for _ in range(2):
        merged(bridge, old)
        bridge.sync(full=True)
        assert shown(bridge) == "question answer" and len(bridge.messages("c", kind=["tool"])) == 1


def test_chat_adopted_from_a_copied_journal_is_completed(bridge, old):
    old.sync()
    old.cursor.chat("c")
    old.cursor.prompt("c", "a")
    old.cursor.command("c", "pytest")
    old.sync()
    write(bridge.home / "journal.ndjson", (old.home / "journal.ndjson").read_text(encoding="utf-8"))
    merged(bridge, old)
    assert bridge.messages("c", kind=["prompt", "tool"], include_rewound=True).of("state") == ["current"] * 2


def test_path_map_is_saved_and_holds_when_cursor_turns_out_to_have_the_chat(cursor, bridge, old):
    for profile in (old.cursor, cursor):
        talk(profile, "a")
        call = {"name": "edit_file_v2", "status": "completed", "params": '{"path": "c:/src/shop/Cart.py"}'}
        profile.bubble("c", {"type": 2, "bubbleId": "e", "toolFormerData": call}, EARLIER + 3 * HOUR)
        merged(bridge, old, path_map={"C:\\src": "/code"})
        found = bridge.messages("c", kind=["tool"], include_rewound=True)
        assert [(one.path, one.workspace_path) for one in found] == [("/code/shop/Cart.py", "/code/shop")]


def test_path_map_leaves_this_machines_own_folder_of_that_path_alone(cursor, bridge, old):
    talk(old.cursor, "a")
    old.cursor.edit("c", "c:\\src\\shop\\Cart.py", "", "1")
    talk(cursor, "b", chat_id="own")
    merged(bridge, old, path_map={"C:\\src": "/code"})
    assert {one.chat_id: one.workspace_path for one in bridge.chats()} == {"c": "/code/shop", "own": "c:\\src\\shop"}
    assert bridge.messages("c", kind=["tool"]).of("path") == ["/code/shop/Cart.py"]


def test_other_machines_mappings_and_worktrees_come_along(bridge, old):
    write(old.user / "tree" / ".git", f"gitdir: {old.user / 'shop' / '.git' / 'worktrees' / 'tree'}\n")
    talk(old.cursor, "a", folder=str(old.user / "tree"))
    talk(old.cursor, "b", chat_id="moved", folder="/first/shop")
    old.ask("configure", path_map={"/first/shop": str(old.user / "shop")})
    merged(bridge, old, path_map={str(old.user): "/code"})
    assert sorted(bridge.chats(workspace=["/code/shop"]).of("chat_id")) == ["c", "moved"]


@pytest.mark.parametrize("pattern", ["shop", "C:\\src", "/code/store"])
def test_this_machines_exclusions_hold(bridge, old, pattern):
    talk(old.cursor, "confidential")
    transcript(old.user, "t", turn("confidential", "a"), "c-src-shop")
    bridge.save_settings(exclude_workspaces=[pattern])
    found = merged(bridge, old, path_map={"c:/src/shop": "/code/store"})
    assert found.of("excluded_chats") == [2] and "this machine's" in found.warnings["ChatsSkipped"]
    assert b"confidential" not in bridge.stored_bytes() and b"Fix cart" not in bridge.stored_bytes()


def test_what_the_source_excluded_is_skipped_and_counted(bridge, old):
    for name in ("hidden", "just", "kept"):
        talk(old.cursor, f"{name} text", chat_id=name, folder=f"/src/{name}")
    old.sync()
    old.ask("configure", exclude_workspace=["hidden", "never"])
    talk(old.cursor, "never text", chat_id="never", folder="/src/never")
    old.sync()
    old.save_settings(exclude_workspaces=["hidden", "never", "just"])
    assert merged(bridge, old.home).of("excluded_chats") == [3] and bridge.chats().of("chat_id") == ["kept"]
    assert b"hidden text" not in bridge.stored_bytes()


def test_this_machines_masking_holds(bridge, old):
    old.save_settings(redact=False)
    old.cursor.chat("c", TOKEN, subtitle=TOKEN, todos=[{"id": "1", "content": TOKEN, "status": "pending"}])
    old.cursor.prompt("c", f"use {TOKEN}")
    old.cursor.command("c", f"login {TOKEN}", TOKEN)
    merged(bridge, old)
    assert shown(bridge) == f"use {MASK}" and TOKEN[4:14].lower().encode() not in bridge.stored_bytes().lower()


def test_what_was_erased_here_stays_out_and_what_followed_comes_in(cursor, bridge, old):
    for profile in (cursor, old.cursor):
        talk(profile, "a secret")
    bridge.sync()
    bridge.ask("erase", chat_id=["c"])
    assert merged(bridge, old).of("erased_chats") == [1]
    old.cursor.prompt("c", "afterwards")
    merged(bridge, old)
    assert shown(bridge) == "afterwards" and b"a secret" not in bridge.stored_bytes()


def test_what_was_erased_there_does_not_come_back_from_this_cursor(cursor, bridge, old):
    for chat_id in ("held", "c"):
        talk(old.cursor, f"secret of {chat_id}.", chat_id=chat_id)
    old.sync()
    old.ask("erase", chat_id=["held", "c"])
    talk(cursor, "secret of held.", chat_id="held")
    bridge.sync()
    talk(cursor, "secret of c.")
    assert "(held)" in merged(bridge, old).warnings["ErasedThere"]
    bridge.sync(full=True)
    assert bridge.chats().of("chat_id") == ["held"] and b"secret of c." not in bridge.stored_bytes()


@pytest.mark.parametrize("fields", [{"status": "generating"}, {"hasBlockingPendingActions": True}])
def test_unfinished_turn_is_soon_no_live_agent(bridge, old, fields):
    old.cursor.chat("c", **fields)
    old.cursor.prompt("c", "go")
    assert old.chats()[0].agent_state in ("working", "waiting")
    merged(bridge, old)
    bridge.ahead = 11 * MINUTE
    assert bridge.chats().of("agent_state") == ["unknown"]


def test_interrupted_import_can_be_run_again(bridge, old, monkeypatch):
    for name in "abc":
        talk(old.cursor, "x", name, chat_id=name)
    run, calls = merge.ChatMerge.run, []

    def run_until_stopped(self, attribution):
        run(self, attribution)
        calls.append(self)
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("cursor_chats_bridge.sync.archive_import._SECONDS_PER_COMMIT", -1)
    monkeypatch.setattr(merge.ChatMerge, "run", run_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        merged(bridge, old)
    write(bridge.home / "import.tmp" / "copy" / "archive.db", "left by a kill")
    assert len(bridge.chats()) == 1 and not (bridge.home / "import.tmp").exists()
    assert merged(bridge, old).of("new_chats") == [2] and len(bridge.entries()) == 6


def test_long_chat_is_not_loaded_at_once(bridge, old):
    for machine in (bridge, old):
        machine.save_settings(redact=False)
    with old.cursor.together():
        old.cursor.chat("c", paged=False)
        for number in range(1000):
            old.cursor.command("c", f"run {number}", "x" * 15_000, at=EARLIER + number)
    old.sync()
    tracemalloc.start()
    try:
        assert merged(bridge, old.home).of("new_messages") == [1000]
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()


def test_damaged_source_gives_what_can_be_read_and_says_so(bridge, old):
    talk(old.cursor, "a")
    old.sync()
    file = old.home / "archive.db"
    with closing(sqlite3.connect(file)) as db:
        (size,) = db.execute("PRAGMA page_size").fetchone()
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'stores'").fetchone()
    data = file.read_bytes()
    file.write_bytes(data[: (page - 1) * size] + b"?" * size + data[page * size :])
    before = files(old.home)
    assert "DamagedArchive" in merged(bridge, file).warnings and shown(bridge) == "a"
    assert files(old.home) == before and not list(bridge.home.glob("*damaged*"))


def test_what_cannot_be_imported_gets_a_clear_error(tmp_path, cursor, bridge, old):
    talk(cursor, "a")
    bridge.sync()
    old.sync()
    (tmp_path / "cut.db").write_bytes((old.home / "archive.db").read_bytes()[:3000])
    garbled = (old.home / "archive.db").read_bytes().replace(b"CREATE TABLE meta", b"CREATE TAB\xffE meta")
    (tmp_path / "garbled.db").write_bytes(garbled)
    with closing(sqlite3.connect(old.home / "archive.db")) as db:
        db.execute("PRAGMA user_version = 99")
    os.link(bridge.home / "archive.db", tmp_path / "same.db")
    before = stored(bridge)
    for source, expected in [
        (tmp_path / "nowhere", "PathNotFound"),
        (tmp_path, "PathNotFound"),
        (write(tmp_path / "empty.db", ""), "NotAnArchive"),
        (old.home / "active_snapshot.json", "NotAnArchive"),
        (cursor.path, "NotAnArchive"),
        (tmp_path / "cut.db", "DamagedArchive"),
        (tmp_path / "garbled.db", "DamagedArchive"),
        (old.home, "ArchiveTooNew"),
        (bridge.home, "SameArchive"),
        (tmp_path / "same.db", "SameArchive"),
    ]:
        with pytest.raises(BridgeError) as raised:
            merged(bridge, source)
        assert (raised.value.id, str(source) in str(raised.value)) == (expected, True)
    assert stored(bridge) == before and not (bridge.home / "import.tmp").exists()
