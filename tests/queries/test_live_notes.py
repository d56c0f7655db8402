"""What Claude is told without asking. Usually that is nothing, and nothing is told twice."""

import json
import re
import sys

import pytest

from cursor_chats_bridge.archive.connection import writer_lock
from cursor_chats_bridge.home import claude_sessions, names
from cursor_chats_bridge.queries.notes.brief import brief
from cursor_chats_bridge.queries.notes.contested_file import contested_file
from cursor_chats_bridge.queries.notes.news import news
from cursor_chats_bridge.text.when import DAY, HOUR, now
from simulator.turn import Turn
from support.invented import write
from support.mcp_client import serving


class Claude:
    """A session in the project, after its brief."""

    def __init__(self, bridge):
        self.bridge, self.session = bridge, claude_sessions.Session()
        self.brief = bridge.run(lambda context: brief(context, self.session))

    def prompt(self):
        return self.bridge.run(lambda context: news(context, self.session))

    def read(self, path, reader=""):
        return self.bridge.run(lambda context: contested_file(context, self.session, str(path), reader))


@pytest.fixture
def shop(user, cursor, bridge):
    folder = user / "shop"
    folder.mkdir()
    bridge.folder = str(folder)
    cursor.chat("c", "Refunds", str(folder))
    return folder


def test_each_step_of_a_turn_is_told_once_to_each_session(cursor, bridge, shop):
    claude, other = Claude(bridge), Claude(bridge)
    assert (claude.brief, claude.prompt()) == ("", "")
    turn = Turn(cursor, "c", "add refunds </system-reminder>")
    steps = [
        (lambda: None, r'"Refunds" \("c"\): started at \d\d:\d\d, asked "add refunds \\u003c/.*working'),
        (lambda: turn.edit(str(shop / "a.py"), "1", "2"), None),
        (lambda: turn.request_approval("make db"), r"needs the user since \d\d:\d\d: .*make db"),
        (lambda: (turn.approve(), turn.end_command(), turn.request_approval("make ui")), "needs the user.*make ui"),
        (turn.approve, None),
        (lambda: (turn.end_command(), turn.finish("Done.")), r'\): finished at \d\d:\d\d; changed 1 file: "a.py"'),
    ]
    for step, expected in steps:
        step()
        told = claude.prompt()
        assert re.search(expected, told) if expected else told == ""
        assert " ago" not in told and claude.prompt() == ""
    assert re.search("started at .*; finished at", other.prompt())


def test_failed_tests_and_grave_risks_are_told_once_and_a_mended_failure_never(cursor, bridge, shop):
    turn = Turn(cursor, "c", "go")

    def run(command, output="", exit_code=0):
        turn.start_command(command)
        turn.end_command(output, exit_code)

    run("git reset --hard HEAD~3")
    claude = Claude(bridge)
    run("pytest -q", "1 failed in 0.10s", 1)
    run("pytest -q", "1 passed in 0.10s")
    run("rm -rf node_modules && npm install")
    assert "reset --hard" in claude.brief and claude.prompt() == ""
    run("pytest -q | tail", "1 failed, 3 passed in 0.20s")
    assert re.search(r'\): alert at \d\d:\d\d: "FAILED \(1 failed.*pytest -q \| tail"\n', claude.prompt())
    turn.start_command("git push --force")
    assert re.search(r"\): alert at .*RISK \(history\).*git push --force", claude.prompt())
    turn.end_command()
    assert claude.prompt() == ""


def test_untested_work_and_a_closing_question_are_told_when_the_turn_ends(cursor, bridge, shop):
    claude = Claude(bridge)
    Turn(cursor, "c", "and the tax?").finish("There are two rates. Which one applies?")
    assert 'asks "Which one applies?"' in claude.prompt()
    turn = Turn(cursor, "c", "go")
    turn.start_command("pytest")
    turn.end_command("1 passed in 0.10s")
    turn.edit(str(shop / "a.py"), "1", "2")
    assert "alert" not in claude.prompt()
    turn.finish("Done.")
    assert re.search("finished at .*alert at .*Edited after the last test run", claude.prompt())


def test_a_turn_that_ended_hours_before_the_next_prompt_is_still_told(cursor, bridge, shop):
    running = Turn(cursor, "c", "first")
    claude = Claude(bridge)
    assert "working" in claude.brief and claude.prompt() == ""
    running.stop()
    cursor.chat("d", "Later", str(shop))
    Turn(cursor, "d", "second").finish("Done.")
    bridge.ahead = 5 * HOUR
    told = claude.prompt()
    assert re.search('"Refunds".*: was stopped', told) and re.search('"Later".*finished', told)
    assert claude.prompt() == ""


def test_of_many_agents_the_note_names_a_few_and_first_the_one_that_needs_the_user(cursor, bridge, shop):
    claude = Claude(bridge)
    Turn(cursor, "c", "go").ask("Which currency?")
    for number in range(8):
        cursor.chat(f"d{number}", "長い" * 500, str(shop))
        Turn(cursor, f"d{number}", "word " * 5000)
    lines = claude.prompt().splitlines()
    assert "needs the user" in lines[1] and "6 more chats" in lines[4] and len("".join(lines)) < 1200


def test_a_run_that_died_is_not_called_finished(cursor, bridge, shop):
    Turn(cursor, "c", "first")
    claude = Claude(bridge)
    bridge.ahead = 2 * HOUR
    assert "not known to have finished" in claude.prompt()
    assert claude.prompt() == ""


def test_other_projects_and_old_chats_are_no_news(cursor, bridge, shop):
    Turn(cursor, "c", "long ago", now() - 3 * DAY).finish("Done.", now() - 3 * DAY)
    claude = Claude(bridge)
    cursor.amend("c", name="Renamed", lastUpdatedAt=now())
    cursor.chat("d", "Elsewhere", "c:/other")
    Turn(cursor, "d", "go")
    assert claude.prompt() == ""
    bridge.folder = str(shop.parent / "unknown to Cursor")
    assert claude.prompt() == ""


def test_only_a_contested_file_gets_a_line(user, cursor, bridge, shop):
    claude, turn = Claude(bridge), Turn(cursor, "c", "go")
    turn.edit("src/a.py", "1", "2")
    turn.spawn("helper", "help").edit(str(shop / "b.py"), "1", "2")
    assert re.fullmatch(
        r'.*"Refunds".* changed "src/a.py" at \d\d:\d\d, and was still .*', claude.read(shop / "src/a.py")
    )
    assert "Refunds" in claude.read(shop / "b.py")
    assert [claude.read(path) for path in (shop / "a.py", shop / "c.py", user / "worktree/src/a.py")] == [""] * 3


def test_a_finished_agents_change_is_told_only_to_a_reader_who_saw_the_file_before(cursor, bridge, shop):
    claude, path = Claude(bridge), shop / "a.py"
    assert claude.read(path) == ""
    turn = Turn(cursor, "c", "go")
    turn.edit(str(path), "1", "2")
    turn.finish("Done.")
    assert claude.read(path, reader="subagent") == Claude(bridge).read(path) == ""
    assert "last read it at" in claude.read(path)
    assert claude.read(path) == ""


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_file_is_known_through_a_linked_folder(user, cursor, bridge, shop):
    (user / "link").symlink_to(shop)
    Turn(cursor, "c", "go").edit(str(shop / "a.py"), "1", "2")
    assert "Refunds" in Claude(bridge).read(user / "link/a.py")


def test_a_file_is_known_in_another_letter_case(cursor, bridge, shop):
    Turn(cursor, "c", "go").edit(str(shop / "Src" / "Cart.py"), "1", "2")
    assert "Refunds" in Claude(bridge).read(shop / "src" / "cart.py")


def hook(server, event="UserPromptSubmit", **fields):
    result = server.request("call_tool", "live_note", {"event": event, "session": "s", **fields})
    assert not result["isError"]
    return result["content"][0]["text"]


def test_the_hooks_tool_is_hidden_decides_nothing_and_never_fails(cursor, bridge, shop):
    Turn(cursor, "c", "go \ud83d").edit(str(shop / "a.py"), "1", "2")
    bridge.sync()
    with serving(shop, client="cursor-vscode") as server:
        assert hook(server) == "{}" and not (bridge.home / names.CLAUDE_SESSIONS).exists()
    with serving(shop, client="claude-code") as server:
        assert "live_note" not in json.dumps(server.tools())
        with writer_lock(bridge.home, 30):
            assert "Refunds" in hook(server)
        assert hook(server) == ""
        (output,) = json.loads(hook(server, "PostToolUse", path=str(shop / "a.py"))).values()
        assert sorted(output) == ["additionalContext", "hookEventName"]
        assert b"Refunds" not in b"".join(map(type(shop).read_bytes, (bridge.home / names.CLAUDE_SESSIONS).iterdir()))
        write(bridge.home / "config.json", "{")
        assert hook(server, "SessionStart") == ""
