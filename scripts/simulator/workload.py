"""The benchmark's profile: seeded, in the paged layout, with sizes as reported for heavy real profiles."""

from __future__ import annotations

import json
import math
import random
import uuid
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from .profile import Fields, Profile, iso, now

WORKSPACES, DAYS = 20, 180


class Kind(NamedTuple):
    percent_of_bubbles: int
    median_characters: int
    # Of the logarithm of the length. In real chats most texts are short, and a few outputs are very long.
    deviation: float


KINDS = {
    "prompt": Kind(5, 125, 1.7),
    "reply": Kind(25, 160, 1.4),
    "thought": Kind(15, 400, 0.8),
    "read": Kind(22, 9000, 0.8),
    "command": Kind(18, 600, 1.8),
    "edit": Kind(15, 600, 0.8),
}
_EMPTY_LISTS = {f"attachedList{number:02}": list[str]() for number in range(64)}
_CODE_WORDS = "def return self import if else = == () {} -> : token key password https://example.com/a 42 検索 設定"


class Workload:
    def __init__(self, cursor: Profile, with_blobs: bool = True, seed: int = 0) -> None:
        self._cursor, self._with_blobs, self._rng = cursor, with_blobs, random.Random(seed)
        words = ["".join(self._rng.choices("etaoinshrdlucmfwyp", k=self._rng.randint(2, 9))) for _ in range(5000)]
        words[40:40] = _CODE_WORDS.split()
        # The most frequent first.
        self.words = words
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        lines = (" ".join(self._rng.choices(words, cum_weights=weights, k=10)) for _ in range(30_000))
        self._corpus = "\n".join(lines)

    def write(self, chats: int, bubbles: int, days_ago: int = 0) -> str:
        """Spreads the chats evenly over the half year that ends so many days ago. Returns the id of the newest."""
        end, step = now() - days_ago * 86_400_000 - bubbles * 5000 - 60_000, DAYS * 86_400_000 // chats
        chat_id = ""
        for number in range(chats):
            with self._cursor.together():
                chat_id = self._chat(f"c:/src/project{number % WORKSPACES}", end - (chats - 1 - number) * step, bubbles)
        return chat_id

    def write_transcripts(self) -> Path:
        """Gives every chat a short transcript, as Cursor 3 does. Returns the folder that holds them all."""
        root = self._cursor.home / ".cursor" / "projects"
        sql = "SELECT substr(key, 14) FROM cursorDiskKV WHERE key GLOB 'composerData:*' ORDER BY rowid"
        for number, (chat_id,) in enumerate(self._cursor.db.execute(sql).fetchall()):
            folder = root / f"c-src-project{number % WORKSPACES}" / "agent-transcripts" / chat_id
            folder.mkdir(parents=True)
            line = {"role": "user", "message": {"content": [{"type": "text", "text": self._text(150)}]}}
            (folder / f"{chat_id}.jsonl").write_text(json.dumps(line) + "\n", encoding="utf-8")
        return root

    def _chat(self, folder: str, start: int, bubbles: int) -> str:
        cursor, rng, chat_id = self._cursor, self._rng, self._uuid()
        cursor.chat(chat_id, self._text(30), folder, at=start, originalFileStates={"a.py": self._text(29_000)})
        kinds = [
            "prompt",
            *rng.choices(list(KINDS), [kind.percent_of_bubbles for kind in KINDS.values()], k=bubbles - 1),
        ]
        entries = []
        for number, kind in enumerate(kinds):
            length = rng.lognormvariate(math.log(KINDS[kind].median_characters), KINDS[kind].deviation)
            bubble = self._bubble(kind, self._text(math.ceil(length)))
            entry = {"bubbleId": f"{self._uuid()}/s:{number}", "type": bubble["type"]}
            entries.append(entry | {"createdAt": iso(start + number * 5000)})
            cursor.put(f"bubbleId:{chat_id}:{entry['bubbleId']}", {"_v": 3, **_EMPTY_LISTS, **entries[-1], **bubble})
            if self._with_blobs:
                cursor.put(f"agentKv:blob:{rng.randbytes(32).hex()}", rng.randbytes(4096))
        cursor.set_order(chat_id, entries, status="completed", lastUpdatedAt=start + bubbles * 5000)
        return chat_id

    def _bubble(self, kind: str, text: str) -> Fields:
        if kind in ("prompt", "reply"):
            return {"type": 1 if kind == "prompt" else 2, "text": text}
        if kind == "thought":
            return {"type": 2, "text": "", "capabilityType": 30, "thinking": {"text": text}}
        path, diff = f"src/module{self._rng.randrange(200)}.py", "+" + text.replace("\n", "\n+")
        name, params, result = {
            "read": ("read_file_v2", {"targetFile": path}, {"contents": text}),
            "command": ("run_terminal_command_v2", {"command": f"pytest {path}"}, {"output": text, "rejected": False}),
            "edit": ("search_replace", {"relativeWorkspacePath": path}, {"diff": {"chunks": [{"diffString": diff}]}}),
        }[kind]
        call = {"name": name, "status": "completed", "params": json.dumps(params), "result": json.dumps(result)}
        return {"type": 2, "text": "", "capabilityType": 15, "toolFormerData": call}

    def _text(self, length: int) -> str:
        start = self._rng.randrange(max(len(self._corpus) - length, 1))
        return self._corpus[start : start + length]

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._rng.getrandbits(128)))
