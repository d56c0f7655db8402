"""What each tool call did, and the whole files around an edit or a read."""

import hashlib
import json

import pytest

from cursor_chats_bridge.model import EMPTY_VERSION, FileRead
from simulator import Turn
from support import invented
from support.invented import called, returned, transcript, typed, used
from support.reading import Reading

PATCH = """*** Begin Patch
*** Add File: /src/new.py
+one
+two
*** Update File: /src/old.py
*** Move to: /src/moved.py
@@
-a
+b
*** Delete File: /src/gone.py
*** End Patch"""


def version(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def editor(cursor, bridge):
    """Adds a call to an editor chat, and reads the chat."""
    cursor.chat("c")

    def call(*arguments, **more):
        cursor.tool("c", *arguments, **more)
        return Reading(bridge, cursor.path)

    return call


@pytest.fixture
def session(user, bridge):
    return lambda *messages: Reading(bridge, invented.agent_session(user, "s", [typed("go"), *messages]))


def test_wrapped_tools_are_unwrapped(user, bridge):
    def dynamic(namespace, name, **arguments):
        return used("CallDynamicTool", {"namespace": namespace, "toolName": name, "arguments": arguments})

    lines = [
        dynamic("cursor", "Delete", path="/src/a.py"),
        dynamic("cursor", "TodoWrite", todos=[{"id": "1", "content": "Test", "status": "pending"}]),
        dynamic("cursor", "Task", description="Explore"),
        dynamic("db", "delete", table="sacks"),
        used("CallMcpTool", {"server": "db", "toolName": "count", "arguments": '{"table": "sacks"}'}),
    ]
    chat = Reading(bridge, transcript(user, "s", lines))
    assert [message.text for message in chat.messages] == [
        "Deleted /src/a.py",
        "Updated the to-do list",
        "Called Task: Explore",
        "Called mcp-db-delete",
        "Called mcp-db-count",
    ]
    assert chat.calls[1].todos[0].text == "Test"
    assert [call.arguments for call in chat.calls[3:]] == ['{"table": "sacks"}'] * 2


def test_patch_gives_a_message_for_each_file(user, bridge, editor):
    in_transcript = Reading(bridge, transcript(user, "s", [used("ApplyPatch", PATCH)]))
    in_editor = editor("apply_patch", {"relativeWorkspacePath": "/src/new.py"}, rawArgs=json.dumps({"patch": PATCH}))
    for chat in (in_transcript, in_editor):
        assert [(m.part, m.text, m.tool.lines_added, m.tool.lines_removed) for m in chat.messages] == [
            ("", "Edited /src/new.py", 2, 0),
            ("#file-2", "Edited /src/moved.py", 1, 1),
            ("#file-3", "Deleted /src/old.py", None, None),
            ("#file-4", "Deleted /src/gone.py", None, None),
        ]
        assert chat.calls[0].creates_file and "+b" not in chat.calls[0].output
    assert len(bridge.ask("file_history", path=["gone.py"])) == 2


def test_mcp_call_keeps_its_arguments_and_the_text_of_its_result(editor):
    arguments = {"sql": "DELETE FROM sacks"}
    params = {"tools": [{"name": "execute", "parameters": json.dumps(arguments), "serverName": "db"}]}
    result = {"result": json.dumps({"content": [{"type": "text", "text": "3 rows"}]})}
    editor("mcp-db-execute", params, result)
    editor("mcp-db-execute", {}, result, rawArgs=json.dumps({"name": "db-execute", "args": arguments}))
    calls = editor("mcp-db-execute", arguments, "3 rows").calls
    assert [(json.loads(call.arguments), call.output) for call in calls] == [(arguments, "3 rows")] * 3


@pytest.mark.parametrize("error", ["No match", '{"clientVisibleErrorMessage":"No match"}'])
@pytest.mark.parametrize("name", ["search_replace", "run_terminal_cmd", "read_file_v2", "grep", "mcp-a-b"])
def test_error_text_is_the_output(editor, name, error):
    (call,) = editor(name, {"old_string": "a", "new_string": "b"}, status="error", error=error).calls
    assert (call.status, call.output, call.lines_added) == ("error", "No match", None)


@pytest.mark.parametrize(
    ("name", "result", "more", "status"),
    [
        ("run_terminal_cmd", {"output": "killed"}, {"additionalData": {"status": "error"}}, "error"),
        ("run_terminal_cmd", None, {"status": "skipped"}, "cancelled"),
        ("run_terminal_cmd", None, {"status": "in_progress"}, "running"),
        ("delete_file", {"rejected": True}, {}, "rejected"),
        ("delete_file", {"fileNonExistent": True}, {}, "error"),
        ("mcp-a-b", {"result": '{"content":[],"isError":true}'}, {}, "error"),
    ],
)
def test_call_that_did_not_succeed_in_the_editor(editor, name, result, more, status):
    (call,) = editor(name, {}, result, **more).calls
    assert (call.status, call.exit_code, call.after_version) == (status, None, None)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (returned("Exit code: 0\n\nok", success={"stdout": "ok"}), ("Ran git push", 0, "ok")),
        (returned("…", failure={"exitCode": 1, "interleavedOutput": "no"}), ("(exit 1) Ran git push", 1, "no")),
        (returned("killed", failure={}), ("(error) Ran git push", None, "killed")),
        (returned("Rejected: no", rejected={}), ("(rejected) Ran git push", None, "Rejected: no")),
        (returned("Rejected: no"), ("(rejected) Ran git push", None, "Rejected: no")),
        (returned("Exit code: 3"), ("(exit 3) Ran git push", 3, "Exit code: 3")),
        (returned("later", postponed={}), ("Ran git push", None, "later")),
    ],
)
def test_outcome_of_a_command_in_a_session(session, result, expected):
    last = session(called("Shell", {"command": "git push"}), result).messages[-1]
    assert (last.text, last.tool.exit_code, last.tool.output) == expected


def test_failed_edit_in_a_session_changed_nothing(session):
    edit = called("StrReplace", {"path": "a.py", "old_string": "a", "new_string": "b"})
    (call,) = session(edit, returned("Error: no match", error={"error": "no match"})).calls
    assert (call.status, call.output, call.lines_added, call.after_version) == ("error", "no match", None, None)


def test_session_names_the_model_that_auto_chose(session):
    block = {"type": "text", "text": "hi", "providerOptions": {"cursor": {"modelName": "composer-2"}}}
    chat = session({"role": "assistant", "content": [block]})
    assert chat.messages[-1].model == chat.copy.model == "composer-2"


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [("a\r\nb\r\n", "a\r\nc\r\n", (1, 1)), ("a\n", "a\r\n", (1, 1)), ("", "a\fb\n", (1, 0)), ("a", "a", (0, 0))],
)
def test_lines_of_an_edit_are_counted_as_an_editor_counts_them(cursor, bridge, before, after, counts):
    cursor.chat("c")
    cursor.edit("c", "/a", before, after)
    (call,) = Reading(bridge, cursor.path).calls
    assert (call.lines_added, call.lines_removed) == counts


def test_fallbacks_invent_no_removed_line(editor):
    lines = [{"type": "removed", "content": ""}, {"type": "added", "content": "a"}]
    editor("edit_file_v2", {}, additionalData={"precomputedDiff": {"lines": lines}})
    calls = editor("edit_file_v2", {"streamingContent": "- a list item"}).calls
    assert [(call.output, call.lines_removed) for call in calls] == [("+a", 0), ("- a list item", None)]


def test_versions_in_the_editor_are_exact_and_checked(cursor, bridge):
    cursor.chat("c")
    turn, first, second = Turn(cursor, "c", "go"), "\ufeff日本\r\n", "\ufeff日本語\r\n"
    turn.edit("/a", "", first)
    turn.edit("/a", first, second)
    cursor.edit("c", "/was-empty-or-absent", "", "x")
    cursor.put(f"composer.content.{version('x')}", "altered")
    chat = Reading(bridge, cursor.path)
    assert [(call.before_version, call.after_version, call.creates_file) for call in chat.calls] == [
        (EMPTY_VERSION, version(first), True),
        (version(first), version(second), False),
        (EMPTY_VERSION, version("x"), None),
    ]
    asked = [version(text) for text in ("", first, second, "x", "never stored")]
    assert chat.file_versions(*asked) == {version(text): text for text in ("", first, second)}


@pytest.mark.parametrize("state", [{"content": "old\n"}, {"contentKey": "ofsContent:c:file:///src/a.py"}])
def test_original_that_the_document_names_later_is_the_first_edits_before(cursor, bridge, editor, state):
    known = editor("search_replace", {"file_path": "a.py", "old_string": "old", "new_string": "new"}).digests
    cursor.put("ofsContent:c:file:///src/a.py", "old\n")
    cursor.amend("c", originalFileStates={"file:///src/a.py": state | {"firstEditBubbleId": next(iter(known))}})
    chat = Reading(bridge, cursor.path, known=known)
    assert (chat.calls[0].before_version, chat.calls[0].creates_file) == (version("old\n"), False)
    assert chat.file_versions(version("old\n")) == {version("old\n"): "old\n"}


def test_versions_in_a_session(session):
    chat = session(
        called("Write", {"path": "a"}),
        returned("ok", success={"afterFullFileContent": "1\r\n"}),
        called("StrReplace", {"path": "a"}),
        returned("ok", success={"beforeFullFileContent": "1\r\n", "afterFullFileContent": "2\r\n"}),
        called("Delete", {"path": "b"}),
        returned("ok", success={"prevContent": "bye"}),
    )
    assert [(call.before_version, call.after_version, call.creates_file) for call in chat.calls] == [
        (EMPTY_VERSION, version("1\r\n"), True),
        (version("1\r\n"), version("2\r\n"), False),
        (version("bye"), EMPTY_VERSION, None),
    ]
    texts = {version(text): text for text in ("1\r\n", "2\r\n", "bye")}
    assert chat.file_versions(*texts, version("other")) == texts and "bye" not in repr(chat.messages)


@pytest.mark.parametrize(
    ("params", "result", "expected"),
    [
        ({}, {"contents": "a\nb\n", "totalLinesInFile": 3}, FileRead("a\nb\n", True)),
        ({"limit": 100}, {"contents": "a\nb", "totalLinesInFile": 2}, FileRead("a\nb", True)),
        ({"limit": 1}, {"contents": "a\n", "totalLinesInFile": 2}, FileRead("a\n", False)),
        ({"offset": 2}, {"contents": "     2|b"}, FileRead("b", False)),
        ({}, {"contents": "a\n", "totalLinesInFile": 900}, FileRead("a\n", False)),
        ({}, {"contents": "1|a\n2|b"}, FileRead("1|a\n2|b", True)),
    ],
)
def test_text_of_a_read_in_the_editor(editor, params, result, expected):
    assert editor("read_file_v2", {"targetFile": "a"} | params, result).file_reads() == [expected]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (returned("     1|a\n     2|b"), [FileRead("a\nb", True)]),
        (returned("L1:a\n... 7 lines not shown ..."), [FileRead("a\n", False)]),
        (returned('{"content": "x"}'), [FileRead('{"content": "x"}', True)]),
        (returned("     1|a", success={"content": "a\n", "totalLines": 2}), [FileRead("a\n", True)]),
        (returned("Error: File not found"), []),
    ],
)
def test_text_of_a_read_in_a_session(session, result, expected):
    assert session(called("Read", {"path": "a"}), result).file_reads() == expected
