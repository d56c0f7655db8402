"""Messages in the form that the model sees, as transcripts and blob stores keep them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..model import Gap, Message, Signal
from . import envelope, stored_calls, tool_calls, values
from .stored_calls import StoredCall
from .unknown_names import UnknownNames
from .values import Fields

_TURN_STATUSES = ("success", "aborted", "error")
# Cursor also records a stop as an error, such as "User aborted request". A connection that was aborted is a failure.
_STOP = re.compile(r"user.{0,20}abort|abort.{0,20}(?:user|controller)", re.IGNORECASE)
_BLOCKS_WITHOUT_TEXT = ("redacted-reasoning", "redacted_thinking", "image", "file")


class Skipped(NamedTuple):
    """Stands in a stream of items for one that could not be fetched."""

    gap: Gap


@dataclass(slots=True)
class ModelMessage:
    """The messages of one future record."""

    messages: list[Message]
    # What the record's id is made from. Archives hold these ids, so neither may change for the same stored message.
    id_kind: str
    identity: str
    time: int | None = None
    call: StoredCall | None = None


class Parser:
    """Turns parsed lines or blobs into entries. None stands for an item that was not JSON."""

    def __init__(self, unknown: UnknownNames) -> None:
        self.signal: Signal = ""
        self.model: str | None = None
        self.gaps: list[Gap] = []
        self._unknown = unknown
        # Entries that a later item may still change: by a tool's result, or by the end of the turn.
        self._held: list[ModelMessage] = []
        self._open_calls: dict[str, ModelMessage] = {}

    def entries(self, items: Iterable[Any]) -> Iterator[ModelMessage]:
        for item in items:
            self._add(item)
            if not self._open_calls:
                yield from self._held[:-1]
                del self._held[:-1]
        yield from self._held

    def _add(self, item: Any) -> None:
        if not isinstance(item, dict):
            self.gaps.append(item.gap if isinstance(item, Skipped) else "unreadable")
        elif item.get("type") == "turn_ended":
            self._end_turn(item)
        elif item.get("type") is not None and not item.keys() & {"role", "message", "content", "text"}:
            # Cursor adds kinds of line freely; only one that carries a message can be misread.
            self._unknown.add("line type", item["type"])
        elif (role := item.get("role")) != "system":
            content = item.get("content", values.fields(item.get("message")).get("content"))
            if role not in ("user", "assistant", "tool") or not isinstance(content, str | list):
                self.gaps.append("unrecognised")
                self._unknown.check("line type", role or item.get("type"), ("user", "assistant", "tool"))
                return
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else values.objects(content)
            (self._add_user if role == "user" else self._add_agent)(item, blocks)

    def _add_user(self, item: Fields, blocks: list[Fields]) -> None:
        prompt = envelope.unwrap("\n".join(filter(None, (values.text(block.get("text")) for block in blocks))))
        pictures = [block for block in blocks if block.get("type") == "image"]
        files = [values.identifier(block.get("filename")) for block in blocks]
        attachments = list(filter(None, prompt.attachments + files)) or [envelope.UNNAMED_PICTURE] * len(pictures)
        terminal_text = envelope.terminal_text(prompt.terminal_texts)
        if text := prompt.text or (
            envelope.PICTURE_ONLY if pictures else terminal_text and envelope.TERMINAL_TEXT_ONLY
        ):
            self.signal = ""
            is_notice = prompt.is_notice or stored_calls.cursor_options(item).get("isSummary") is True
            message = Message("notice" if is_notice else "prompt", text, attachments=list(dict.fromkeys(attachments)))
            message.terminal_text = terminal_text
            id_kind = "notice" if prompt.is_notification else "prompt"
            self._held.append(ModelMessage([message], id_kind, f"{prompt.time} {text}", prompt.time))

    def _add_agent(self, item: Fields, blocks: list[Fields]) -> None:
        first_new = len(self._held)
        for block in blocks:
            kind = block.get("type")
            if kind in ("text", "reasoning", "thinking"):
                self._add_text(block)
            elif kind in ("tool_use", "tool-call"):
                self._add_call(block)
            elif kind == "tool-result":
                self._add_result(block, item)
            else:
                self._unknown.check("block type", kind, _BLOCKS_WITHOUT_TEXT)
        names = (stored_calls.cursor_options(source).get("modelName") for source in (*blocks, item))
        if model := next(filter(None, map(values.model_name, names)), None):
            self.model = model
            for message in (message for entry in self._held[first_new:] for message in entry.messages):
                message.model = model

    def _add_text(self, block: Fields) -> None:
        text = values.first_text(block, "text", "thinking")
        if "[REDACTED]" in text:
            text = "\n".join(line for line in text.split("\n") if line.strip() != "[REDACTED]")
        if text := text.strip().removesuffix("[REDACTED]").rstrip():
            message = Message("reply" if block["type"] == "text" else "thinking", text, progress="finished")
            self._held.append(ModelMessage([message], message.kind, text))

    def _add_call(self, block: Fields) -> None:
        if name := values.identifier(block.get("name") or block.get("toolName")):
            given = block.get("input", block.get("args"))
            call = stored_calls.from_block(name, given, self._unknown)
            self._held.append(ModelMessage(tool_calls.messages(call), "tool", name + values.dump(given), call=call))
            if block["type"] == "tool-call" or block.get("toolCallId"):
                self._open_calls[values.text(block.get("toolCallId"))] = self._held[-1]

    def _add_result(self, block: Fields, item: Fields) -> None:
        entry = self._open_calls.pop(values.text(block.get("toolCallId")), None)
        if entry and entry.call:
            model = entry.messages[0].model
            entry.call = stored_calls.with_result(entry.call, block, item, self._unknown)
            entry.messages = tool_calls.messages(entry.call)
            for message in entry.messages:
                message.model = model

    def _end_turn(self, line: Fields) -> None:
        status = line.get("status")
        self._unknown.check("turn status", status, _TURN_STATUSES)
        reason = values.text(line.get("error")) or "Cursor gave no reason"
        if status == "error" and not _STOP.search(reason):
            self.signal = "failed"
            notice = Message("notice", f"The request failed: {reason}", progress="ends_in_error")
            self._held.append(ModelMessage([notice], "notice", reason))
            return
        self.signal = "done" if status == "success" else "stopped" if status in _TURN_STATUSES else ""
        if self.signal and self._held and self._held[-1].messages[-1].kind != "prompt":
            self._held[-1].messages[-1].progress = "ends_turn"
