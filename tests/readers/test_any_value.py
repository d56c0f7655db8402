"""Seeded property tests: no value in any field, and no bytes in any blob, stop a sync or lose a neighbour."""

import base64
import copy
import json
import random
import sqlite3
from contextlib import closing

import pytest

from cursor_chats_bridge.workers.pipe import batches
from support import invented
from support.invented import answered, said, transcript, typed, write

ODD = [
    None,
    True,
    False,
    0,
    -1,
    2**63,
    10**400,
    1.5,
    1e308,
    float("nan"),
    "",
    " ",
    "\0",
    "\ud83d",
    "~",
    "0",
    "9" * 5000,
]
ODD += [
    "file://",
    "file://[",
    "a://",
    "{",
    "[]",
    '{"a":',
    "9999-12-31T23:59:59-23:59",
    "x" * 70_000,
    [],
    {},
    [None],
    [[]],
]
URI = {"scheme": "file", "path": "/c:/src/shop", "authority": "", "external": "file:///c%3A/src/shop"}
TODOS = [{"id": "1", "content": "x", "status": "pending"}]
TIME = 1780308000000
DOCUMENT = {
    **dict.fromkeys(["name", "subtitle", "status", "conversationState", "workspaceUri", "workspaceId"], "x"),
    **dict.fromkeys(["createdAt", "lastUpdatedAt", "conversationCheckpointLastUpdatedAt"], TIME),
    **dict.fromkeys(["isArchived", "isDraft", "hasBlockingPendingActions", "hasPendingPlan"], False),
    **{name: ["k"] for name in ("generatingBubbleIds", "subagentComposerIds", "subComposerIds")},
    "workspaceIdentifier": {"id": "w", "uri": URI, "configPath": None},
    "trackedGitRepos": [{"repoPath": "/r", "branches": [{"branchName": "b", "lastInteractionAt": TIME}]}],
    "agentLocation": {"type": "worktree", "environment": {"uri": URI}},
    "gitWorktree": {"worktreePath": "/w"},
    "subagentInfo": {"parentComposerId": "", "forkedFromComposerId": "", "conversationLengthAtSpawn": 0},
    **dict.fromkeys(["unfinishedRunAt", "contextTokensUsed", "contextTokenLimit", "contextUsagePercent"], TIME),
    **dict.fromkeys(["chatGenerationUUID", "unifiedMode"], "x"),
    "modelConfig": {"modelName": "m"},
    "promptTokenBreakdown": {"totalUsedTokens": 1, "maxTokens": 2},
    "originalFileStates": {"file:///p": {"contentKey": "k", "content": "c", "firstEditBubbleId": "b"}},
    "codeBlockData": {"file:///p": {"k": {"bubbleId": "b"}}},
    "todos": TODOS,
    "conversationMap": {},
    "capabilities": [{"type": 15, "data": {"bubbleDataMap": {}}}],
}
QUESTION = {"id": "q", "prompt": "p", "options": [{"id": "o", "label": "l"}]}
ARGUMENTS = {"command": "c", "path": "p", "query": "q", "plan": "p", "todos": TODOS, "questions": [QUESTION]}
ARGUMENTS |= {"edits": [{"old_string": "a", "new_string": "b"}], "tools": [{"parameters": "{}"}], "offset": 1}
ARGUMENTS |= {"namespace": "cursor", "toolName": "Delete", "arguments": {"path": "p"}, "patch": "*** Add File: a\n+b"}
RESULT = {"output": "o", "exitCode": 1, "rejected": False, "finalTodos": TODOS, "beforeContentId": "composer.content.a"}
RESULT |= {"afterContentId": "composer.content.b", "diff": {"chunks": [{"diffString": ""}]}}
RESULT |= {"answers": [{"questionId": "q", "selectedOptionIds": ["o"], "freeformText": ""}], "linesAdded": 1}
RESULT |= dict.fromkeys(["beforeFullFileContent", "afterFullFileContent", "prevContent", "stdout", "result"], "x")
TOOLS = ["run_terminal_cmd", "edit_file_v2", "todo_write", "create_plan", "ask_question", "read_file", "grep", "mcp-x"]
TOOLS += ["CallDynamicTool", "delete_file"]
EVERY_KIND = ["prompt", "reply", "thinking", "tool", "notice"]


def bubble(rng):
    extra = {"status": "x", "reviewData": {"status": "x"}, "precomputedDiff": {"lines": [{"type": "a", "content": ""}]}}
    call = {"name": rng.choice(TOOLS), "status": "completed", "params": ARGUMENTS, "result": RESULT}
    return {
        "type": rng.choice([1, 2, 2]),
        **dict.fromkeys(["bubbleId", "text", "rawText", "createdAt", "startedAtMs", "turnDurationMs", "isThought"], ""),
        "richText": {"root": {"children": [{"type": "paragraph", "text": "t"}]}},
        "thinking": {"text": "t"},
        "timingInfo": {"clientEndTime": TIME},
        "codeBlocks": [{"content": "c", "languageId": "py"}],
        "errorDetails": {"message": "m", "error": {"details": {"title": "t"}}},
        "modelInfo": {"modelName": "m"},
        "tokenCount": {"inputTokens": 1, "outputTokens": 1},
        "context": {"selectedImages": [{"path": "/p"}], "fileSelections": [{"uri": URI}]},
        "workspaceUris": ["file:///a"],
        "toolFormerData": call | {"additionalData": extra, "userDecision": "", "rawArgs": "", "error": ""},
    }


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def mutated(rng, value):
    holder = [copy.deepcopy(value)]
    for container, key in rng.choices(list(slots(holder)), k=rng.randint(1, 4)):
        odd = rng.choice(ODD)
        container[key] = rng.choice([odd, odd, odd, [odd], {"text": odd, "id": odd}])
    return holder[0]


def noise(rng, sound):
    data = bytearray(sound)
    for _ in range(rng.randint(1, 5)):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return rng.choice(
        [bytes(data), sound[: rng.randrange(len(sound))], rng.randbytes(60), b"[" * 100_000, b"\xff" * 40]
    )


def survives(bridge, chat_ids, neighbours=("before", "after")):
    """Every query answers, and each chat still has the messages on both sides of the odd one."""
    every = bridge.ask("messages", chat_id=chat_ids, kind=EVERY_KIND)
    for chat_id in chat_ids:
        assert {message.text for message in every if message.chat_id == chat_id} >= set(neighbours), chat_id
    answers = [bridge.ask(name) for name in ("chats", "workspaces", "summary")]
    for found in [every, *answers, bridge.ask("handoff", chat_id=chat_ids), [bridge.schema()], [bridge.status()]]:
        json.dumps(batches.encode(found), ensure_ascii=False).encode()
    assert bridge.journal()


def surrounded(cursor, chat_id, odd, **fields):
    cursor.chat(chat_id, paged=bool(len(chat_id) % 2))
    cursor.prompt(chat_id, "before")
    cursor.put(f"bubbleId:{chat_id}:{cursor.say(chat_id, '')}", odd)
    cursor.reply(chat_id, "after")
    cursor.amend(chat_id, **fields)


@pytest.fixture(params=range(3))
def rng(request, bridge):
    bridge.sync()
    return random.Random(request.param)


IDS = [f"c{number}" for number in range(150)]


def test_any_value_in_a_bubble_a_document_or_a_list_entry(cursor, bridge, rng):
    for chat_id in IDS:
        fields = mutated(rng, DOCUMENT)
        surrounded(cursor, chat_id, json.dumps(mutated(rng, bubble(rng))), **fields if isinstance(fields, dict) else {})
    listed = [mutated(rng, DOCUMENT | {"composerId": chat_id}) for chat_id in IDS]
    cursor.item("composer.composerHeaders", {"allComposers": listed})
    for number in range(20):
        selection = mutated(rng, {"allComposers": rng.sample(listed, 3), "selectedComposerIds": ["c1"]})
        described = {rng.choice(["folder", "workspace"]): mutated(rng, URI)}
        cursor.workspace(f"w{number}", described, {"composer.composerData": json.dumps(selection)})
    survives(bridge, IDS)


def test_any_value_in_the_order(cursor, bridge, rng):
    for chat_id in IDS:
        surrounded(cursor, chat_id, {"type": 2, "text": "middle"})
        first, middle, last = cursor.order(chat_id)
        cursor.set_order(chat_id, [first, mutated(rng, middle | {"createdAt": "", "startedAtMs": TIME}), last])
        if len(chat_id) % 2 and rng.random() < 0.5:
            log = mutated(rng, cursor.get(f"composerData:{chat_id}")["headerLog"])
            # A smaller count is a rewind, after which the rest is rightly not current.
            if not isinstance(log, dict) or not any(log.get(name) in (0, "0", 1.5) for name in ("count", "chunkCount")):
                cursor.amend(chat_id, headerLog=log)
    survives(bridge, IDS)


def test_any_value_in_an_inline_chat(cursor, bridge, rng):
    for chat_id in IDS:
        bubbles = [{"type": 1, "text": "before"}, mutated(rng, bubble(rng)), {"type": 2, "text": "after"}]
        cursor.put(f"composerData:{chat_id}", {"conversation": bubbles})
    survives(bridge, IDS)


def test_any_bytes_in_a_row(cursor, bridge, rng):
    for chat_id in IDS:
        state = "~" + base64.b64encode(noise(rng, invented.blob_tree([typed("q")])[0])).decode()
        surrounded(cursor, chat_id, noise(rng, json.dumps(bubble(rng)).encode()))
        cursor.put(f"composerData:root-{chat_id}", {"conversationState": state})
        cursor.put(f"composerData:noise-{chat_id}", noise(rng, json.dumps(DOCUMENT).encode()))
        cursor.db.execute(
            "INSERT INTO cursorDiskKV VALUES (CAST(? AS TEXT), '{}')", (noise(rng, b"bubbleId:k:b")[:99],)
        )
    survives(bridge, IDS)


def model_message(rng):
    call = {"type": "tool-call", "toolCallId": "t", "toolName": rng.choice(TOOLS), "args": ARGUMENTS}
    result = {"type": "tool-result", "toolCallId": "t", "result": RESULT, "isError": False}
    stamp = f"<timestamp>Monday, Jun {rng.randint(0, 40)}, {rng.choice([1, 2026, 9999])}, 3:30 PM (UTC+99)</timestamp>q"
    ended = {"type": "turn_ended", "status": "error", "error": "e"}
    outcome = {"output": {rng.choice(["success", "failure", "error", "rejected"]): RESULT}}
    options = {"cursor": {"highLevelToolCallResult": outcome, "modelName": "m", "isSummary": False}}
    work = {"role": "assistant", "content": [call, result], "providerOptions": options}
    return rng.choice([work, work, said("user", stamp), answered("a"), ended])


def test_any_value_or_bytes_in_a_transcript_or_a_blob(user, bridge, rng):
    for chat_id in IDS[:60]:
        sound = json.dumps(mutated(rng, model_message(rng))).encode()
        odd = rng.choice([sound, sound, noise(rng, sound)])
        path = transcript(user, chat_id, [])
        path.write_bytes(
            b"\n".join([json.dumps(typed("before")).encode(), odd, json.dumps(answered("after")).encode()])
        )
        store = invented.agent_session(user, f"s{chat_id}", [typed("before"), odd, answered("after")])
        write(store.with_name("meta.json"), [mutated(rng, {"cwd": "/a", "title": "t", "createdAtMs": TIME})])
        if rng.random() < 0.3:
            with closing(sqlite3.connect(store)) as db, db:
                db.execute("UPDATE meta SET value = ?", (rng.randbytes(20),))
    survives(bridge, [prefix + chat_id for chat_id in IDS[:60] for prefix in ("", "s")])


def test_any_value_in_an_earlier_journal(bridge):
    rng, line = random.Random(0), {"event": "message", "composer_id": "c", "role": "user", "ts": "2026-06-01T10:00:00Z"}
    full = line | {"text": "t", "index": 1, "workspace_id": "w", "workspace_path": "/a", "composer_name": "n"}
    odd = [mutated(rng, full | {"bubbleId": f"b{number}", "message_time": ""}) for number in range(300)]
    write(bridge.home / "journal.ndjson", [line | {"text": "before"}, *odd, line | {"text": "after"}])
    assert set(bridge.messages("c").texts) >= {"before", "after"}
