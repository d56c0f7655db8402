"""A second writer of the editor's rows, which shares no code with the simulator and so none of its mistakes."""

import json
import sqlite3
import sys
import time
from datetime import datetime, timezone

from cursor_chats_bridge.text.when import HOUR, MINUTE


class Editor:
    """Cursor's global database, as the published descriptions give it."""

    def __init__(self, user, replace=False):
        data = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(sys.platform, ".config")
        self.path = user / data / "Cursor" / "User" / "globalStorage" / "state.vscdb"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.replace, self.docs, self.order, self.count = replace, {}, {}, 0
        self.now = int(time.time() * 1000)
        self.open()

    def open(self):
        self.db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self.db.executescript(
            """PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;
            CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
            CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
            CREATE TABLE IF NOT EXISTS composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT,
              createdAt INTEGER, lastUpdatedAt INTEGER, isArchived INTEGER, isSubagent INTEGER, recency INTEGER,
              checkpointAt INTEGER, subagentTypeName TEXT, value TEXT);"""
        )

    def put(self, key, value):
        upsert = "" if self.replace else " ON CONFLICT(key) DO UPDATE SET value = excluded.value"
        self.db.execute("INSERT INTO cursorDiskKV VALUES (?, ?)" + upsert, (key, json.dumps(value)))

    def drop(self, key):
        self.db.execute("DELETE FROM cursorDiskKV WHERE key = ?", (key,))

    def doc(self, chat, folder="/src/shop", **fields):
        """Writes the document and its order. A field given as None is removed."""
        place = {"id": "ws" + folder.replace("/", ""), "uri": {"scheme": "file", "path": folder}}
        new = {"_v": 18, "composerId": chat, "name": chat, "status": "none", "createdAt": self.now}
        doc = self.docs.setdefault(chat, new | {"unifiedMode": "agent", "workspaceIdentifier": place})
        doc.update(fields)
        doc["fullConversationHeadersOnly"] = self.order.setdefault(chat, [])
        self.put(f"composerData:{chat}", {name: value for name, value in doc.items() if value is not None})

    def head(self, chat, **fields):
        doc = self.docs[chat]
        names = ("composerId", "name", "createdAt", "lastUpdatedAt", "unfinishedRunAt", "workspaceIdentifier")
        value = {name: doc[name] for name in names if doc.get(name) is not None} | {"type": "head"} | fields
        recency = doc.get("lastUpdatedAt") or doc["createdAt"]
        self.db.execute(
            "INSERT INTO composerHeaders VALUES (?, ?, ?, ?, 0, ?, ?, NULL, NULL, ?) ON CONFLICT(composerId) "
            "DO UPDATE SET value = excluded.value, recency = excluded.recency, lastUpdatedAt = excluded.lastUpdatedAt",
            (chat, doc["workspaceIdentifier"]["id"], doc["createdAt"], recency, "subagentInfo" in doc, recency,
             json.dumps(value)),
        )  # fmt: skip

    def row(self, chat, bubble, kind=2, text="", **fields):
        created = datetime.fromtimestamp(self.now / 1000, timezone.utc).isoformat(timespec="milliseconds")
        body = {"_v": 3, "type": kind, "bubbleId": bubble, "text": text, "createdAt": created.replace("+00:00", "Z")}
        self.put(f"bubbleId:{chat}:{bubble}", body | fields)

    def add(self, chat, kind=2, text="", save=True, **fields):
        self.count += 1
        self.now += 1
        bubble = f"b{self.count}"
        self.row(chat, bubble, kind, text, **fields)
        self.order.setdefault(chat, []).append({"bubbleId": bubble, "type": kind})
        if save:
            self.doc(chat)
        return bubble

    def start(self, chat, text="Fix it", **fields):
        self.add(chat, 1, text, save=False)
        marks = {"unfinishedRunAt": self.now, "chatGenerationUUID": f"g{self.count}", "lastUpdatedAt": self.now}
        self.doc(chat, **{"status": "aborted"} | marks | fields)
        self.head(chat)

    def end(self, chat, status="completed", head=True):
        self.doc(chat, status=status, unfinishedRunAt=None, chatGenerationUUID=None)
        if head:
            self.head(chat)

    def finished(self, chat, turns=1, **fields):
        for turn in range(turns):
            self.add(chat, 1, f"{chat} asks {turn}", save=False)
            self.add(chat, 2, f"{chat} says {turn}", save=False)
        self.doc(chat, status="completed", lastUpdatedAt=self.now, **fields)
        self.head(chat)

    def history(self, chats):
        """Finished chats of a week ago."""
        now, self.now = self.now, self.now - 7 * 24 * HOUR
        for number in range(chats):
            self.now += MINUTE
            self.finished(f"old{number:03}")
        self.now = now


def call(name="run_terminal_command_v2", status="loading", detail=None, params=None, result=None):
    data = {"name": name, "status": status, "params": json.dumps(params or {"command": "pytest"})}
    data |= {"additionalData": detail} if detail else {}
    data |= {"result": json.dumps(result)} if result else {}
    return {"capabilityType": 15, "toolFormerData": data}


RUNNING = call(detail={"status": "cancelled"})
REVIEW = {"reviewData": {"status": "Requested", "approvalType": "user"}}
APPROVAL = call(detail={"status": "cancelled"} | REVIEW)
