"""Invented records in Cursor's older and other stores. None was captured from a real Cursor."""

import hashlib
import json
import sqlite3
from contextlib import closing

JUNE_1 = 1780308000000  # 2026-06-01T10:00:00Z
BASE_TEXTS = ["why is the cart empty", "the cookie expired"]


def listed_chat(cursor, chat_id, bubbles, **fields):
    """A chat in the header-list layout, from a dict of bubbles by id."""
    headers = [{"bubbleId": name, "type": bubble["type"]} for name, bubble in bubbles.items()]
    document = {"composerId": chat_id, "createdAt": JUNE_1, "lastUpdatedAt": JUNE_1 + 60_000}
    cursor.put(f"composerData:{chat_id}", document | {"fullConversationHeadersOnly": headers} | fields)
    for name, bubble in bubbles.items():
        cursor.put(f"bubbleId:{chat_id}:{name}", bubble)


def exchange(cursor, chat_id, question="q", answer="a", **fields):
    bubbles = {
        "b1": {"type": 1, "text": question, "createdAt": "2026-06-01T10:00:00Z"},
        "b2": {"type": 2, "text": answer, "createdAt": "2026-06-01T10:01:00Z"},
    }
    listed_chat(cursor, chat_id, bubbles, **fields)


def base(cursor, **fields):
    """The chat c1, in the workspace w1."""
    exchange(cursor, "c1", *BASE_TEXTS, **{"name": "Fix cart"} | fields)
    return cursor.workspace("w1", {"folder": "file:///c%3A/src/shop"}, listing("c1"))


def listing(*chat_ids):
    return {"composer.composerData": {"allComposers": [{"composerId": chat_id} for chat_id in chat_ids]}}


def said(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def turn(question, *answers):
    return [said("user", question), *(said("assistant", answer) for answer in answers)]


def write(path, content):
    """Text, or JSON lines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else "".join(json.dumps(line) + "\n" for line in content)
    path.write_bytes(text.encode())
    return path


def transcripts(user, slug="p"):
    return user / ".cursor" / "projects" / slug / "agent-transcripts"


def transcript(user, chat_id, lines, slug="p"):
    return write(transcripts(user, slug) / chat_id / f"{chat_id}.jsonl", lines)


def typed(text):
    return {"role": "user", "content": [{"type": "text", "text": f"<user_query>\n{text}\n</user_query>"}]}


def answered(text):
    return {"role": "assistant", "content": [{"type": "text", "text": text}]}


def called(name, arguments, call_id="t"):
    return {
        "role": "assistant",
        "content": [{"type": "tool-call", "toolCallId": call_id, "toolName": name, "args": arguments}],
    }


def returned(text, call_id="t", **outcome):
    """A tool's result in a store.db. The outcome is one of success, failure, error and rejected."""
    message = {"role": "tool", "content": [{"type": "tool-result", "toolCallId": call_id, "result": text}]}
    return message | (
        {"providerOptions": {"cursor": {"highLevelToolCallResult": {"output": outcome}}}} if outcome else {}
    )


def used(name, given):
    """A tool call in a JSONL transcript."""
    return {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": given}]}}


def blob_tree(messages):
    """The root that lists these model messages, and each by its hash."""
    blobs = [message if isinstance(message, bytes) else json.dumps(message).encode() for message in messages]
    root = b"".join(b"\x0a\x20" + hashlib.sha256(blob).digest() for blob in blobs)
    return root, {hashlib.sha256(blob).hexdigest(): blob for blob in blobs}


def agent_session(user, chat_id, messages, folder="/src/app", **meta):
    path = user / ".cursor" / "chats" / hashlib.md5(folder.encode()).hexdigest() / chat_id / "store.db"
    return blob_store(path, chat_id, messages, **meta)


def sdk_session(user, agent_id, messages, folder="/src/app", **meta):
    """As the SDK keeps it: the store's own root is out of date, and the index names the current one."""
    workspace = (
        user / ".cursor" / "projects" / "src-app" / "sdk-agent-store" / hashlib.sha256(folder.encode()).hexdigest()
    )
    path = workspace / "agents" / f"agent-{hashlib.sha256(agent_id.encode()).hexdigest()}" / "store.db"
    blob_store(path, agent_id, messages, latestRootBlobId="", **meta)
    checkpoint = json.dumps({"blobId": hashlib.sha256(blob_tree(messages)[0]).hexdigest()})
    with closing(sqlite3.connect(workspace / "index.db")) as db, db:
        db.execute(
            "CREATE TABLE IF NOT EXISTS agents "
            "(agent_id PRIMARY KEY, workspace_ref, name, status, latest_checkpoint_ref_json)"
        )
        db.execute("REPLACE INTO agents VALUES (?, ?, 'Nightly job', 'IDLE', ?)", (agent_id, folder, checkpoint))
    return path


def blob_store(path, chat_id, messages, **meta):
    path.parent.mkdir(parents=True, exist_ok=True)
    root, blobs = blob_tree(messages)
    meta = {"agentId": chat_id, "latestRootBlobId": hashlib.sha256(root).hexdigest(), "createdAt": JUNE_1} | meta
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, data BLOB)")
        db.execute("CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT)")
        # Backwards, so that only the root can give the order.
        rows = [*reversed(blobs.items()), (hashlib.sha256(root).hexdigest(), root)]
        db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", rows)
        db.execute("INSERT OR REPLACE INTO meta VALUES ('0', ?)", (json.dumps(meta).encode().hex(),))
    return path
