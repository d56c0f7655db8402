"""One bubble, in any generation of the editor's databases, as messages."""

from __future__ import annotations

from typing import Any

from ..model import Message, Progress, Record
from . import diffs, envelope, tool_calls, values
from .values import Fields

_USER, _ASSISTANT = (1, "1", "user"), (2, "2", "ai", "assistant")
_AUTHORS = _ASSISTANT + _USER
_CONTENT_FIELDS = frozenset(
    ("text", "rawText", "richText", "initText", "delegate", "thinking", "toolFormerData", "codeBlocks", "errorDetails")
)
_RESULT = b'"result":"'
_FILE_TEXT = _RESULT + b'{\\"contents\\"'


def parse(raw: bytes) -> Any:
    """Steps over the text of a file that was merely read. That is most of a database, and is not kept."""
    start = raw.find(_FILE_TEXT)
    # Inside a JSON string every quote follows a backslash, so this pair can only be the string's end.
    if start > 0 and (end := raw.find(b'}"', start)) > 0:
        bubble = values.parse(raw[: start + len(_RESULT)] + raw[end + 1 :])
        if isinstance(bubble, dict) and tool_calls.is_emptied_read(bubble.get("toolFormerData")):
            return bubble
    return values.parse(raw)


def time_of(bubble: Fields, entry_time: Any = None) -> int | None:
    if found := values.instant(bubble.get("createdAt"), bubble.get("startedAtMs"), bubble.get("completedAtMs")):
        return found
    # clientStartTime is left out: it can be an uptime.
    timing = values.fields(bubble.get("timingInfo"))
    sent = (timing.get(name) for name in ("clientRpcSendTime", "clientSettleTime", "clientEndTime"))
    return values.instant(entry_time, *sent, bubble.get("timestamp"))


def read(bubble_id: str, digest: int, bubble: Any, contents: diffs.Contents, entry_type: Any, time: Any) -> Record:
    """``entry_type`` and ``time`` come from the order list, and stand in for what the bubble lacks."""
    if not isinstance(bubble, dict):
        return Record(bubble_id, gap="unreadable")
    author = bubble.get("type") if bubble.get("type") in _AUTHORS else entry_type
    if author in _USER:
        messages = _from_user(bubble)
    elif author in _ASSISTANT:
        messages = _from_assistant(bubble, contents)
    else:
        return Record(bubble_id, gap="unrecognised")
    if not messages and author in _ASSISTANT and _CONTENT_FIELDS.isdisjoint(bubble) and _has_prose(bubble):
        return Record(bubble_id, gap="unrecognised")
    if any(message.tool and message.tool.action == "edit" and not message.tool.output for message in messages):
        digest = 0  # The file's contents are in rows of their own, which may come later.
    return Record(bubble_id, digest, time_of(bubble, time), messages)


def _has_prose(bubble: Fields) -> bool:
    return any(value for name, value in bubble.items() if name not in ("_v", "type", "id", "bubbleId", "createdAt"))


def _from_user(bubble: Fields) -> list[Message]:
    text = values.text(bubble.get("text"))
    if not text.strip():
        text = values.text(values.fields(bubble.get("delegate")).get("a"))
        text = text or _editor_text(bubble.get("richText")) or _editor_text(bubble.get("initText"))
    if text.startswith(("<timestamp>", "<user_query>")):
        text = envelope.unwrap(text).text
    if not text.strip():
        images = values.fields(bubble.get("context")).get("selectedImages") or bubble.get("images")
        text = "[image]" if values.objects(images) else ""
    return [Message("notice" if bubble.get("isSimulatedMsg") is True else "prompt", text)] if text else []


def _editor_text(tree: Any) -> str:
    """The text of a Lexical or ProseMirror tree."""
    root = values.fields(tree)
    pieces, waiting = [], [values.fields(root.get("root")) or root]
    while waiting:
        node = waiting.pop()
        pieces.append("\n" if node.get("type") in ("paragraph", "linebreak", "hardBreak") else "")
        pieces.append(values.text(node.get("text")))
        waiting += reversed(values.objects(node.get("children") or node.get("content")))
    return "".join(pieces).strip()


def _from_assistant(bubble: Fields, contents: diffs.Contents) -> list[Message]:
    text = values.first_text(bubble, "text", "rawText")
    stored_call = bubble.get("toolFormerData")
    call = tool_calls.from_bubble(values.fields(stored_call), contents) if stored_call else None
    thought = _thought(bubble)
    if bubble.get("isThought") is True:
        thought, text = thought or text, ""
    if not call and not text.strip() and (blocks := bubble.get("codeBlocks")):
        text = "\n\n".join(filter(None, map(_code_block, values.objects(blocks))))

    reply = Message("reply", text) if text.strip() else None
    thinking = Message("thinking", thought) if thought.strip() else None
    notice = _error(bubble.get("errorDetails"))
    messages = list(filter(None, (thinking, reply, call, notice)))
    for message in messages:
        # The most telling message keeps the bubble's own id.
        if message is not (reply or call or thinking or notice):
            message.part = "#" + message.kind
    if messages:
        messages[-1].progress = "ends_in_error" if notice else _progress(bubble)
    return messages


def _thought(bubble: Fields) -> str:
    thinking = bubble.get("thinking")
    text = values.text(thinking.get("text") if isinstance(thinking, dict) else thinking) if thinking else ""
    if text or not (blocks := bubble.get("allThinkingBlocks")):
        return text
    return "\n\n".join(values.first_text(block, "text", "thinking") for block in values.objects(blocks))


def _code_block(block: Fields) -> str:
    code = values.text(block.get("content"))
    return f"```{values.identifier(block.get('languageId'))}\n{code}\n```" if code else ""


def _error(details: Any) -> Message | None:
    if not details or not (error := values.fields(details)):
        return None
    inner = values.fields(values.fields(error.get("error")).get("details"))
    reason = values.first_text(inner, "detail", "title") or values.first_text(error, "message", "error")
    return Message("notice", f"The request failed: {reason or 'Cursor gave no reason'}")


def _progress(bubble: Fields) -> Progress:
    if bubble.get("turnDurationMs"):
        return "ends_turn"
    if bubble.get("completedAtMs"):
        return "finished"
    return "streaming" if bubble.get("startedAtMs") else ""
