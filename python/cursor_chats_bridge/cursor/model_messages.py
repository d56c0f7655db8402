"""Messages in the form that the model sees, as transcripts and blob stores keep them."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..model import Gap, Message, Record, Signal, ToolStatus
from . import envelope, tool_calls, values
from .values import Fields


@dataclass
class _Entry:
    message: Message
    identity: str
    time: int | None = None


@dataclass
class Conversation:
    """Collects messages that have no ids of their own, and gives each an id made from its content."""

    chat_id: str
    signal: Signal = ""
    _entries: list[_Entry] = field(default_factory=list)
    _gaps: list[Gap] = field(default_factory=list)
    _calls: dict[str, tuple[_Entry, str, Fields]] = field(default_factory=dict)

    def add(self, item: Any) -> None:
        """Takes one parsed line or blob; None stands for one that was not JSON."""
        if not isinstance(item, dict):
            self._gaps.append("unreadable")
        elif item.get("type") == "turn_ended":
            self._end_turn(item)
        elif item.get("role") != "system":
            content = item.get("content", values.fields(item.get("message")).get("content"))
            if item.get("role") not in ("user", "assistant", "tool") or not isinstance(content, str | list):
                self._gaps.append("unrecognised")
            elif item["role"] == "user":
                self._add_user(content)
            else:
                self._add_blocks([{"type": "text", "text": content}] if isinstance(content, str) else content)

    def add_missing(self) -> None:
        self._gaps.append("missing")

    @property
    def is_whole(self) -> bool:
        return not self._gaps

    @property
    def times(self) -> list[int]:
        return [entry.time for entry in self._entries if entry.time]

    def _add_user(self, content: Any) -> None:
        texts = [content] if isinstance(content, str) else [block.get("text") for block in values.objects(content)]
        text, time, is_notice = envelope.unwrap("\n".join(filter(None, map(values.text, texts))))
        if text:
            self.signal = ""
            self._entries.append(_Entry(Message("notice" if is_notice else "prompt", text), f"{time} {text}", time))

    def _add_blocks(self, blocks: list[Any]) -> None:
        for block in values.objects(blocks):
            kind = block.get("type")
            if kind in ("text", "reasoning", "thinking"):
                lines = values.first_text(block, "text", "thinking").split("\n")
                text = "\n".join(line for line in lines if line.strip() != "[REDACTED]").strip()
                if text := text.removesuffix("[REDACTED]").rstrip():
                    message = Message("reply" if kind == "text" else "thinking", text, progress="finished")
                    self._entries.append(_Entry(message, text))
            elif kind in ("tool_use", "tool-call"):
                self._add_call(block)
            elif kind == "tool-result" and (call := self._calls.get(values.text(block.get("toolCallId")))):
                entry, name, arguments = call
                status: ToolStatus = "error" if block.get("isError") is True else "completed"
                entry.message = tool_calls.describe(name, arguments, block.get("result"), status)

    def _add_call(self, block: Fields) -> None:
        if name := values.identifier(block.get("name") or block.get("toolName")):
            given = block.get("input", block.get("args"))
            arguments = values.fields(given) or {"input": given}
            entry = _Entry(tool_calls.describe(name, arguments, None, "unknown"), name + values.dump(given))
            self._entries.append(entry)
            self._calls[values.text(block.get("toolCallId"))] = (entry, name, arguments)

    def _end_turn(self, line: Fields) -> None:
        if line.get("status") == "error":
            reason = values.text(line.get("error")) or "Cursor gave no reason"
            if "abort" not in reason.lower():
                self.signal = "failed"
                notice = Message("notice", f"The request failed: {reason}", progress="ends_in_error")
                self._entries.append(_Entry(notice, reason))
                return
        self.signal = "done" if line.get("status") == "success" else "stopped"
        if self._entries and self._entries[-1].message.kind != "prompt":
            self._entries[-1].message.progress = "ends_turn"

    def records(self, known: Mapping[str, int], thorough: bool = True) -> Iterable[Record]:
        ids = self._ids(known)
        for record_id, entry in zip(ids, self._entries, strict=True):
            digest = values.digest(repr(entry.message).encode())
            yield Record(record_id, digest, entry.time, [] if known.get(record_id) == digest else [entry.message])
        for number, gap in enumerate(self._gaps):
            yield Record(f"gap-{number}", gap=gap, listed=False)

    def _ids(self, known: Iterable[str]) -> list[str]:
        """``<hash>-<length>-<repeat>``. The length lets a reply that has grown keep the id of its beginning."""
        repeats: Counter[str] = Counter()
        ids = []
        for entry in self._entries:
            stem = self._stem(entry.message.kind, entry.identity)
            repeats[stem] += 1
            ids.append(f"{stem}-{repeats[stem]}")
        known_ids = set(known)
        vanished = sorted(known_ids.difference(ids))[:100]
        for index, entry in enumerate(self._entries):
            if entry.message.kind in ("reply", "thinking") and ids[index] not in known_ids:
                for old in vanished:
                    length = values.integer(old.split("-")[1]) if old.count("-") == 2 else None
                    if length and old.startswith(self._stem(entry.message.kind, entry.identity[:length]) + "-"):
                        ids[index] = old
                        vanished.remove(old)
                        break
        return ids

    def _stem(self, kind: str, identity: str) -> str:
        return f"{hashlib.sha256(f'{self.chat_id} {kind} {identity}'.encode()).hexdigest()[:16]}-{len(identity)}"
