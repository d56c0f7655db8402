"""A Cursor profile on disk, written the way Cursor writes: in WAL mode, with rows rewritten in place."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import quote

Fields = dict[str, Any]

PAGE_SIZE = 256
TABLES = """
CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
"""
_LIST_TABLE = """
CREATE TABLE IF NOT EXISTS composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, createdAt INTEGER,
    lastUpdatedAt INTEGER, isArchived INTEGER, isSubagent INTEGER, recency INTEGER, checkpointAt INTEGER, value TEXT)
"""
_LISTED_FIELDS = (
    "composerId name subtitle createdAt lastUpdatedAt conversationCheckpointLastUpdatedAt unifiedMode unfinishedRunAt "
    "hasBlockingPendingActions hasPendingPlan contextUsagePercent trackedGitRepos workspaceIdentifier subagentInfo"
)


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(instant: int) -> str:
    return datetime.fromtimestamp(instant / 1000, timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z"


def folder_uri(folder: str) -> str:
    return folder if "://" in folder else "file:///" + quote(folder.replace("\\", "/").lstrip("/"))


def _stored(value: Any) -> Any:
    return value if value is None or isinstance(value, str | bytes) else json.dumps(value, separators=(",", ":"))


class Profile:
    def __init__(self, home: Path, data: Path | None = None) -> None:
        usual = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(sys.platform, ".config")
        self.home = Path(home)
        self.data = data or self.home / usual / "Cursor"
        self.path = self.data / "User" / "globalStorage" / "state.vscdb"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # With no timeout, any write that a reader held up would fail.
        self.db = sqlite3.connect(self.path, isolation_level=None, timeout=0, check_same_thread=False)
        self.db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {TABLES}")

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def together(self) -> Iterator[None]:
        self.db.execute("SAVEPOINT together")
        yield
        self.db.execute("RELEASE together")

    def put(self, key: str, value: Any) -> None:
        sql = "INSERT INTO cursorDiskKV VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2"
        self.db.execute(sql, (key, _stored(value)))

    def get(self, key: str) -> Any:
        found = self.db.execute("SELECT value FROM cursorDiskKV WHERE key = ?", (key,)).fetchall()
        return json.loads(found[0][0]) if found else None

    def remove(self, prefix: str) -> None:
        """Removes the key itself and every key under it."""
        self.db.execute("DELETE FROM cursorDiskKV WHERE key = ?1 OR (key > ?1 || ':' AND key < ?1 || ';')", (prefix,))

    def item(self, key: str, value: Any) -> None:
        self.db.execute("INSERT INTO ItemTable VALUES (?, ?)", (key, _stored(value)))

    def workspace(self, workspace_id: str, described: Fields | None, items: Fields | None = None) -> Path:
        folder = self.data / "User" / "workspaceStorage" / workspace_id
        folder.mkdir(parents=True, exist_ok=True)
        if described:
            (folder / "workspace.json").write_text(json.dumps(described), encoding="utf-8")
        with closing(sqlite3.connect(folder / "state.vscdb")) as db, db:
            db.executescript(f"PRAGMA synchronous = OFF; {TABLES}")
            db.executemany("INSERT INTO ItemTable VALUES (?, ?)", [(k, _stored(v)) for k, v in (items or {}).items()])
        return folder

    def chat(
        self, chat_id: str, name: str = "", folder: str = "", paged: bool = True, at: int | None = None, **fields: Any
    ) -> None:
        document: Fields = {"_v": 18, "composerId": chat_id, "name": name, "status": "none", "createdAt": at or now()}
        document |= {"fullConversationHeadersOnly": [], "text": "", "conversationMap": {}}
        if paged:
            document["headerLog"] = {"chunkSize": PAGE_SIZE, "chunkCount": 0, "count": 0}
        if folder:
            workspace_id = hashlib.sha256(folder.encode()).hexdigest()[:32]
            document["workspaceIdentifier"] = {"id": workspace_id}
            if not (self.data / "User" / "workspaceStorage" / workspace_id).exists():
                self.workspace(workspace_id, {"folder": folder_uri(folder)})
        self.put(f"composerData:{chat_id}", document | fields)

    def amend(self, chat_id: str, **fields: Any) -> None:
        self.put(f"composerData:{chat_id}", self.get(f"composerData:{chat_id}") | fields)

    def unset(self, chat_id: str, *names: str) -> None:
        document = self.get(f"composerData:{chat_id}")
        self.put(f"composerData:{chat_id}", {name: value for name, value in document.items() if name not in names})

    def describe(
        self, chat_id: str, branch: str = "", mode: str = "", model: str = "", context_percent: float | None = None
    ) -> None:
        """Gives a chat its git branch, its mode, its model and how full its context is."""
        fields = {
            "trackedGitRepos": branch and [{"branches": [{"branchName": branch, "lastInteractionAt": now()}]}],
            "unifiedMode": mode,
            "modelConfig": model and {"modelName": model, "maxMode": False},
            "contextUsagePercent": context_percent,
        }
        with self.together():
            self.amend(chat_id, **{name: value for name, value in fields.items() if value not in ("", None)})
            self.list_entry(chat_id)

    def list_entry(self, chat_id: str, **fields: Any) -> None:
        """Brings the chat's row in the table composerHeaders up to date with its document."""
        document = self.get(f"composerData:{chat_id}")
        entry = {name: document[name] for name in _LISTED_FIELDS.split() if name in document} | fields
        created, updated = entry.get("createdAt"), entry.get("lastUpdatedAt")
        row = (chat_id, entry.get("workspaceIdentifier", {}).get("id"), created, updated)
        flags = (entry.get("isArchived", False), "subagentInfo" in entry)
        rest = (updated or created, entry.get("conversationCheckpointLastUpdatedAt"), _stored(entry))
        self.db.execute(_LIST_TABLE)
        self.db.execute("CREATE INDEX IF NOT EXISTS by_recency ON composerHeaders (recency, composerId)")
        self.db.execute("REPLACE INTO composerHeaders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, *flags, *rest))

    def order(self, chat_id: str) -> list[Fields]:
        document = self.get(f"composerData:{chat_id}")
        pages = range(document.get("headerLog", {}).get("chunkCount", 0))
        paged = [entry for page in pages for entry in self.get(f"composerConvHeaders:{chat_id}:{page:06}")]
        return paged or list(document["fullConversationHeadersOnly"])

    def set_order(self, chat_id: str, entries: list[Fields], **fields: Any) -> None:
        with self.together():
            if "headerLog" not in self.get(f"composerData:{chat_id}"):
                self.amend(chat_id, fullConversationHeadersOnly=entries, **fields)
                return
            self.remove(f"composerConvHeaders:{chat_id}")
            starts = range(0, len(entries), PAGE_SIZE)
            for page, start in enumerate(starts):
                self.put(f"composerConvHeaders:{chat_id}:{page:06}", entries[start : start + PAGE_SIZE])
            log = {"chunkSize": PAGE_SIZE, "chunkCount": len(starts), "count": len(entries)}
            self.amend(chat_id, headerLog=log, **fields)

    def bubble(self, chat_id: str, bubble: Fields, at: int | None = None, **chat_fields: Any) -> str:
        """Appends a bubble, and returns its id."""
        entries, at = self.order(chat_id), at or now()
        (number,) = self.db.execute("SELECT max(rowid) FROM cursorDiskKV").fetchone()
        bubble_id: str = bubble.get("bubbleId") or f"{chat_id[:8]}-{at:x}/s:{number}-{len(entries)}"
        with self.together():
            self.put(f"bubbleId:{chat_id}:{bubble_id}", {"_v": 3, "text": "", "createdAt": iso(at)} | bubble)
            self.set_order(chat_id, [*entries, {"bubbleId": bubble_id, "type": bubble["type"]}], **chat_fields)
        return bubble_id

    def prompt(self, chat_id: str, text: str, at: int | None = None, **fields: Any) -> str:
        at = at or now()
        return self.bubble(chat_id, {"type": 1, "text": text, **fields}, at, lastUpdatedAt=at, status="generating")

    def reply(self, chat_id: str, text: str, at: int | None = None, **fields: Any) -> str:
        """A reply that ends the turn."""
        return self.bubble(chat_id, {"type": 2, "text": text, "turnDurationMs": 900, **fields}, at, status="completed")

    def say(self, chat_id: str, text: str, at: int | None = None, **fields: Any) -> str:
        """A reply after which the turn goes on, or that is still streaming."""
        return self.bubble(chat_id, {"type": 2, "text": text, **fields}, at)

    def think(self, chat_id: str, text: str, at: int | None = None) -> str:
        return self.bubble(chat_id, {"type": 2, "capabilityType": 30, "thinking": {"text": text}}, at)

    def tool(
        self, chat_id: str, name: str, params: Fields, result: Any = None, at: int | None = None, **more: Any
    ) -> str:
        call = {"name": name, "status": "completed", "params": json.dumps(params), "result": _stored(result), **more}
        return self.bubble(chat_id, {"type": 2, "capabilityType": 15, "toolFormerData": call}, at)

    def command(self, chat_id: str, command: str, output: str = "", exit_code: int = 0, at: int | None = None) -> str:
        result = {"output": output, "rejected": False} | ({"exitCode": exit_code} if exit_code else {})
        return self.tool(chat_id, "run_terminal_command_v2", {"command": command}, result, at)

    def edit(self, chat_id: str, path: str, before: str, after: str, at: int | None = None) -> str:
        result = {}
        for name, text in (("beforeContentId", before), ("afterContentId", after)):
            result[name] = "composer.content." + hashlib.sha256(text.encode()).hexdigest()
            self.put(result[name], text)
        return self.tool(chat_id, "edit_file_v2", {"relativeWorkspacePath": path}, result, at)

    def rewrite(self, chat_id: str, bubble_id: str, **fields: Any) -> None:
        """Changes the row alone, as streaming does."""
        key = f"bubbleId:{chat_id}:{bubble_id}"
        self.put(key, self.get(key) | fields)

    def rewind(self, chat_id: str, keep: int) -> None:
        """Edit-and-resend. The rows that are cut stay behind."""
        self.set_order(chat_id, self.order(chat_id)[:keep])

    def fork(self, chat_id: str, new_id: str, at: int | None = None, keep: int | None = None) -> None:
        """Copies the chat, or its first so many bubbles."""
        with self.together():
            entries = self.order(chat_id)[:keep]
            self.put(f"composerData:{new_id}", self.get(f"composerData:{chat_id}"))
            for entry in entries:
                self.put(f"bubbleId:{new_id}:{entry['bubbleId']}", self.get(f"bubbleId:{chat_id}:{entry['bubbleId']}"))
            self.set_order(new_id, entries, composerId=new_id, createdAt=at or now())

    def side_chat(self, chat_id: str, new_id: str, keep: int | None = None) -> None:
        """Branches a side chat off. It begins with copies of the parent's turns."""
        turns = sum(entry["type"] == 1 for entry in self.order(chat_id)[:keep])
        spawn = {"parentComposerId": chat_id, "subagentTypeName": "side-chat", "sideChatSeedTurnCount": turns}
        with self.together():
            self.fork(chat_id, new_id, keep=keep)
            self.amend(new_id, subagentInfo=spawn, subagentComposerIds=[])

    def delete(self, chat_id: str) -> None:
        with self.together():
            for prefix in ("composerData", "composerConvHeaders", "bubbleId"):
                self.remove(f"{prefix}:{chat_id}")
