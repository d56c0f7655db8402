"""The workers as programs: their commands and flags, and how the server starts and ends."""

import json
import os
import signal
import subprocess

import pytest

from cursor_chats_bridge import VERSION
from support.bridge import WORKER
from support.mcp_client import serving

pytestmark = pytest.mark.platform


@pytest.fixture(autouse=True)
def chat(cursor, bridge):
    bridge.sync()
    cursor.chat("7c1e52a0-91d4", "Leak\x1b[2J", "c:/src/shop")
    cursor.prompt("7c1e52a0-91d4", "the pool runs dry\x9b")
    cursor.command("7c1e52a0-91d4", "pytest", "1 failed", 1)
    cursor.reply("7c1e52a0-91d4", "直しました")


def printed(bridge, *arguments):
    result = bridge.worker(*arguments, env=os.environ | {"PYTHONUTF8": "1"})
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def test_questions_are_answered_as_json(bridge):
    assert [m["text"] for m in json.loads(printed(bridge, "journal", "--since", "1h", "--json"))][1] == "直しました"
    assert [hit["matched_in"] for hit in json.loads(printed(bridge, "search", "pool", "runs", "--json"))] == ["prompt"]
    (handoff,) = json.loads(printed(bridge, "handoff", "7c1e52a0", "--json"))
    assert handoff["state"] == "done" and handoff["alerts"][0].startswith("FAILED")


@pytest.mark.parametrize("command", [["journal"], ["search", "pool"], ["handoff", "shop"]])
def test_text_answers_cannot_steer_the_terminal(bridge, command):
    text = printed(bridge, *command)
    assert "the pool runs dry\ufffd" in text and "Leak\ufffd[2J (c:\\src\\shop, 7c1e52a0)" in text


def test_empty_answer_says_why_and_a_bad_question_fails(bridge):
    empty = bridge.worker("search", "absent", "--json")
    assert (empty.returncode, json.loads(empty.stdout)) == (0, []) and b"No match" in empty.stderr
    for arguments, cause in [
        (["journal", "--since", "soon"], b"09:00"),
        (["handoff", "--chat-id", "nope"], b"No chat"),
    ]:
        failed = bridge.worker(*arguments)
        assert failed.returncode == 1 and cause in failed.stderr and b"Traceback" not in failed.stderr


def test_commands_flags_and_files_of_release_1_0_0(user, cursor, bridge):
    assert {"sync", "serve", "brief", "pipe"} <= set(printed(bridge, "--help").split())
    assert VERSION in printed(bridge, "--version")
    assert "0 journal lines" not in printed(bridge, "--home", str(user / "other"), "sync", "--full")
    assert {"archive.db", "journal.ndjson", "active_snapshot.json", "sync.lock"} <= {
        p.name for p in (user / "other").iterdir()
    }
    bridge.sync()
    cursor.chat("d", folder="c:/src/shop")
    prompt = cursor.prompt("d", "one")
    bridge.sync()
    cursor.rewrite("d", prompt, text="two")
    bridge.sync()
    message = "composer_id composer_name index bubbleId role text message_time time_is_estimated"
    fields = {
        "message": message,
        "message_updated": message,
        "composer_switch": "from_composer_id to_composer_id to_name to_subtitle",
        "workspace_first_seen": "composer_id composer_name header_count_at_start",
    }
    for event, names in fields.items():
        assert bridge.journal(event)[0].keys() >= {"ts", "event", "workspace_id", "workspace_path", *names.split()}
    snapshot = json.loads((bridge.home / "active_snapshot.json").read_bytes())
    assert snapshot.keys() >= {"last_run", "last_poll", "workspaces_seen", "recent_chats", "locations", "problems"}
    active = "composer_id composer_name composer_subtitle workspace_path workspace_name header_count last_updated_ms"
    assert next(iter(snapshot["workspaces"].values())).keys() >= {*active.split(), "new_messages_this_run"}


def test_server_reads_neither_the_projects_env_file_nor_its_telemetry_settings(user):
    (user / ".env").write_text("FASTMCP_LOG_LEVEL=nonsense\nSECRET=1\n", encoding="utf-16")
    variables = {"OTEL_PROPAGATORS": "tracecontext,b3", "OTEL_PYTHON_TRACER_PROVIDER": "sdk_tracer_provider"}
    with serving(user, **variables) as server:
        assert server.call("get_handoff", workspace="7c1e52a0")["state"] == "done"


@pytest.mark.skipif(os.name != "posix", reason="Windows sends Ctrl+C to a whole console")
def test_server_ends_quietly_at_the_first_ctrl_c():
    pipe = subprocess.PIPE
    with subprocess.Popen([*WORKER, "serve"], stdin=pipe, stdout=pipe, stderr=pipe) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0 and b"Traceback" not in server.stderr.read()


def test_cmdlet_that_stops_listening_is_no_failure(bridge):
    with subprocess.Popen(
        [*WORKER, "pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as worker:
        worker.stdout.close()
        worker.stdin.write(b'{"operation": "journal"}')
        worker.stdin.close()
        worker.wait(60)
    assert (
        not (bridge.home / "poller.log").exists() or b"StorageFailed" not in (bridge.home / "poller.log").read_bytes()
    )
