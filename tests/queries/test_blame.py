"""Which edit wrote a line or went into a commit, and a file's history through renames and other checkouts."""

import os
import random

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.text.answers import is_bare_answer
from support.mcp_client import serving
from support.project import Project


@pytest.fixture
def project(cursor, bridge, user):
    made = Project(cursor, user / "shop")
    bridge.folder = str(made.folder)
    return made


def prompts(bridge, path=None, **arguments):
    return bridge.ask("file_history", path=path and [path], **arguments).of("prompt")


def turn(project, prompt, name, text):
    project.ask(prompt)
    project.edit(name, text)


@pytest.mark.parametrize("has_snapshots", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_every_line_is_blamed_on_its_author_and_a_persons_on_nobody(project, bridge, seed, has_snapshots):
    chance, lines = random.Random(seed), [(f"start {number}\n", None) for number in range(5)]
    project.write("a.py", "".join(text for text, _ in lines))
    for step in range(12):
        author, at = chance.choice([f"request {step}", f"request {step}", None]), chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 2)] = [(f"line {step}.{n}\n", author) for n in range(chance.randint(1, 3))]
        text = "".join(text for text, _ in lines)
        turn(project, author, "a.py", text) if author else project.write("a.py", text)
    if not has_snapshots:
        bridge.sync()
        project.lose_snapshots()
    for number, (_, author) in enumerate(lines, 1):
        assert prompts(bridge, f"a.py:{number}") == ([author] if author else [])


def test_a_persons_copy_of_an_agents_line_gets_no_blame(project, bridge):
    project.write("a.py", "def a():\n    pass\n")
    turn(project, "return early", "a.py", "def a():\n    return None\n")
    project.write("a.py", "\ufeffdef a():\r\n\treturn None\r\ndef b():\r\n\treturn None\r\n")
    assert prompts(bridge, "a.py", line=2) == prompts(bridge, "a.py:2:7") == ["return early"]
    assert "NoBlame" in bridge.ask("file_history", path=["a.py:4"]).warnings and not prompts(bridge, "a.py:4")
    with pytest.raises(BridgeError, match="has 4 lines"):
        prompts(bridge, "a.py:5")
    (project.folder / "a.py").unlink()
    with pytest.raises(BridgeError, match="not on disk"):
        prompts(bridge, "a.py:1")


def test_formatter_does_not_take_a_line_from_its_author(project, bridge):
    turn(project, "greet", "a.js", "say({to:'you'})\nsay('bye')\n")
    project.write("a.js", 'say({ to: "you" });\nsay("ciao");\n')
    assert (prompts(bridge, "a.js:1"), prompts(bridge, "a.js:2")) == (["greet"], [])


def test_move_that_powershell_refused_is_not_followed(project, bridge):
    turn(project, "write the parser", "a.py", "parse()\n")
    project.command("git mv a.py b.py && pytest", "The token '&&' is not a valid statement separator", 1)
    assert bridge.ask("changes").of("path") == ["a.py"]
    assert prompts(bridge, "b.py") == []


def test_line_that_an_undone_edit_replaced_keeps_its_author(project, bridge):
    turn(project, "write the parser", "a.py", "good\n")
    turn(project, "speed up the parser", "a.py", "bad\n")
    project.write("a.py", "good\n")
    assert prompts(bridge, "a.py:1") == ["write the parser"]


def test_request_is_the_one_that_says_what_for(project):
    for prompt in ("add a logger", "how could refunds skip shipping?", "continue"):
        project.ask(prompt)
    turn(project, "Yes, the second one.", "a.py", "refund()\n")
    with serving(project.folder) as server:
        (edit,) = server.call("get_file_history", path="a.py", line=1)["edits"]
    assert (edit["prompt"], edit["follow_up"]) == ("how could refunds skip shipping?", "Yes, the second one.")


def test_subagents_edit_also_gives_the_users_request(project, bridge):
    project.ask("make checkout faster")
    project.chat("helper", subagentInfo={"parentComposerId": "c"})
    turn(project, "cache the tax table", "a.py", "cache()\n")
    (edit,) = bridge.ask("file_history", path=["a.py:1"])
    assert (edit.prompt, edit.parent_prompt) == ("cache the tax table", "make checkout faster")


def test_answers_are_told_from_requests():
    answers = ["2", "B", "option 2 please", "let's go with the first", "no, the other one", "do both", "try again"]
    answers += ["OK, that’s fine", "fix it", "はい、2番目でお願いします", "案Bで", "後者にしてください", "それでお願い"]
    requests = ["fix the build error in ci", "use redis", "yes, and add a test", "make it faster", "why?", "revert"]
    requests += ["2番目の関数を消して", "テストを直して", "rename a to b", "fix the build", "implement plan.md"]
    assert [text for text in answers + requests if is_bare_answer(text)] == answers


@pytest.mark.parametrize(
    ("line", "new", "exit_code"),
    [
        ("git mv src/flour.py src/meal.py", "src/meal.py", 0),
        ("cd src && git mv flour.py meal.py && pytest", "src/meal.py", 1),
        ("mv src lib", "lib/flour.py", 0),
        ("mv src lib", "lib/src/flour.py", 0),
        ("mv src/*.py lib/", "lib/flour.py", 0),
        ("Move-Item -Path src\\flour.py -Destination lib", "lib/flour.py", 0),
        ("ren src\\flour.py meal.py", "src/meal.py", 0),
    ],
)
def test_history_and_blame_follow_a_rename(project, bridge, line, new, exit_code):
    turn(project, "grind", "src/flour.py", "grind()\n")
    project.move(line, "src/flour.py", new, exit_code=exit_code)
    assert prompts(bridge, new) == ["grind"]
    turn(project, "sift", new, "grind()\nsift()\n")
    turn(project, "another file", "src/flour.py", "other\n")
    assert prompts(bridge, new) == ["grind", "sift"] and prompts(bridge, f"{new}:1") == ["grind"]


def test_history_follows_a_patch_that_moves_but_no_move_that_failed(project, bridge):
    turn(project, "grind", "flour.py", "grind()\n")
    project.command("git mv flour.py bran.py | cat", "fatal: not under version control")
    project.command("pytest && git mv flour.py bran.py", "1 failed", 1)
    project.ask("rename flour")
    patch = "*** Begin Patch\n*** Update File: flour.py\n*** Move to: meal.py\n@@\n+sift()\n*** End Patch"
    project.cursor.tool("c", "apply_patch", {"patch": patch}, {}, project.tick())
    assert prompts(bridge, "meal.py") == ["grind", "rename flour"] and not prompts(bridge, "bran.py")


@pytest.mark.needs_git
def test_commit_made_by_hand_gives_the_edits_that_are_in_it(project, bridge):
    project.git("init", "-q")
    project.write("b.py", "keep\nobsolete\n")
    turn(project, "begin", "a.py", "one\n")
    first = project.commit()
    turn(project, "draft", "a.py", "one\ndraft\n")
    turn(project, "polish", "a.py", "one\ntwo\n")
    turn(project, "thrown away", "b.py", "keep\nobsolete\nwrong\n")
    project.write("b.py", "keep\nobsolete\n")
    turn(project, "removal", "b.py", "keep\n")
    project.write("b.py", "keep\nby hand\n")
    project.write("manual.py", "by hand\n")
    second = project.commit()
    turn(project, "later", "a.py", "one\nthree\n")
    assert prompts(bridge, commit=first[:7]) == prompts(bridge, commit="HEAD~1") == ["begin"]
    found = bridge.ask("file_history", commit=second)
    assert found.of("prompt") == ["draft", "polish", "removal"] and "manual.py" in found.warnings["OtherAuthors"]
    assert prompts(bridge, "b.py", commit="HEAD") == ["removal"]
    project.ask("delete b")
    project.delete("b.py")
    project.commit()
    bridge.folder = str(bridge.user)
    assert prompts(bridge, commit="HEAD", workspace=["shop"]) == ["later", "delete b"]


@pytest.mark.needs_git
def test_commit_that_git_lacks_is_known_only_if_the_agent_made_it(project, bridge):
    for prompt, made in (("begin", "1111aaa"), ("polish", "2222bbb")):
        turn(project, prompt, "a.py", prompt)
        project.command("git commit -am x", f"[main {made}] x\n 1 file changed")
    found = bridge.ask("file_history", commit="2222bbb")
    assert found.of("prompt") == ["polish"] and "CommitNotHere" in found.warnings
    with pytest.raises(BridgeError, match="finds no commit"):
        prompts(bridge, commit="3333ccc")


def test_commit_is_no_option_and_needs_git(project, bridge, monkeypatch):
    monkeypatch.setenv("PATH", ".")
    for name in ("--output=x", "a..b", "HEAD; ls"):
        with pytest.raises(BridgeError, match="names no commit"):
            prompts(bridge, commit=name)
    with pytest.raises(BridgeError, match="needs git"):
        prompts(bridge, commit="HEAD")


@pytest.mark.needs_git
@pytest.mark.parametrize("way", ["worktree", "link"])
def test_file_is_found_from_another_checkout(project, cursor, bridge, user, way):
    project.git("init", "-q")
    turn(project, "write the parser", "src/a.py", "one\n")
    project.commit()
    cursor.chat("other", folder="c:/src/other")
    cursor.edit("other", "src/a.py", "", "unrelated")
    if way == "worktree":
        project.git("worktree", "add", "-q", str(user / "beside"))
    elif os.name == "posix":
        (user / "beside").symlink_to(project.folder)
    else:
        pytest.skip("making a link needs a privilege on Windows")
    bridge.folder = str(user / "beside" / "src")
    for path in ("a.py", "a.py:1", "../src", str(user / "beside" / "src" / "a.py")):
        assert prompts(bridge, path) == ["write the parser"]
    assert prompts(bridge, commit="HEAD") == ["write the parser"]
    assert bridge.ask("changes", path=[str(user / "beside" / "src" / "a.py")]).of("path") == ["src/a.py"]


@pytest.mark.parametrize("is_by_hand", [False, True])
@pytest.mark.parametrize(
    ("written", "reformatted"),
    [
        ("total = add('net',tax)\n", 'total = add(\n    "net",\n    tax,\n)\n'),
        ("from money import (\n    net,\n    tax,\n)\n", "from money import net, tax\n"),
        ("const a = {net:1}\n", "const a = {\n  net: 1,\n};\n"),
        ("# Tax is added to\n# the net price, once.\n", "# Tax is\n# added to the net\n# price, once.\n"),
        ("x=1\n", "x = 1\n"),
    ],
)
def test_line_keeps_its_author_through_reformatting(project, bridge, written, reformatted, is_by_hand):
    turn(project, "add tax", "a.py", written)
    project.write("a.py", reformatted) if is_by_hand else turn(project, "format the file", "a.py", reformatted)
    for line in range(1, reformatted.count("\n") + 1):
        assert prompts(bridge, "a.py", line=line) == ["add tax"]


@pytest.mark.parametrize("changed", ["a + b * c\n", "(a + b)\n", "(\n    a + b\n) * d\n"])
def test_change_of_meaning_is_no_reformatting(project, bridge, changed):
    turn(project, "add tax", "a.py", "(a + b) * c\n")
    turn(project, "fix the sum", "a.py", changed)
    assert prompts(bridge, "a.py", line=changed.count("\n")) == ["fix the sum"]


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_moved_block_keeps_its_author(project, bridge, is_by_hand):
    net, tax = "def net():\n    return None\n", "def tax():\n    rate = 1\n    return None\n"
    turn(project, "write net", "a.py", net)
    turn(project, "write tax", "a.py", net + tax)
    project.write("a.py", tax + net) if is_by_hand else turn(project, "sort the functions", "a.py", tax + net)
    assert [prompts(bridge, "a.py", line=line)[0] for line in range(1, 6)] == ["write tax"] * 3 + ["write net"] * 2
