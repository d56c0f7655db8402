"""One bubble, in any generation of the editor's databases, as messages."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..model import Message, Progress, Record, ToolCall
from . import editor_text, edits, envelope, stored_calls, tool_calls, tool_names, values, workspaces
from .unknown_names import UnknownNames
from .values import Fields

USER, _ASSISTANT = (1, "1", "user"), (2, "2", "ai", "assistant")
_AUTHORS = _ASSISTANT + USER
_CONTENT_FIELDS = frozenset(
    ("text", "rawText", "richText", "initText", "delegate", "thinking", "toolFormerData", "codeBlocks", "errorDetails")
)
_RESULT = b'"result":"'
_FILE_TEXT = _RESULT + b'{\\"contents\\"'


class Surroundings(NamedTuple):
    """What reading a bubble needs from its store."""

    contents: edits.Contents
    unknown: UnknownNames


def parse(raw: bytes) -> Any:
    """A bubble's JSON, without the text of a file that was merely read. That is most of a database, and not kept."""
    start = raw.find(_FILE_TEXT)
    # Inside a JSON string every quote follows a backslash, so this pair can only be the string's end.
    if start > 0 and (end := raw.find(b'}"', start)) > 0:
        bubble = values.parse(raw[: start + len(_RESULT)] + raw[end + 1 :])
        if isinstance(bubble, dict) and _is_emptied_read(bubble.get("toolFormerData")):
            return bubble
    return values.parse(raw)


def _is_emptied_read(call: Any) -> bool:
    """Whether this is a successful read that has lost its result and nothing else."""
    if not isinstance(call, dict) or call.get("status") in (None, "error") or call.get("result") != "":
        return False
    has_arguments = bool(call.get("params") or call.get("rawArgs"))
    return has_arguments and tool_names.action(values.identifier(call.get("name"))) == "read"


def model_of(bubble: Fields) -> str | None:
    info = bubble.get("modelInfo")
    return values.model_name(values.fields(info).get("modelName") if info else bubble.get("modelType"))


def time_of(bubble: Fields, entry_time: Any = None) -> int | None:
    if time := values.instant(bubble.get("createdAt"), bubble.get("startedAtMs"), bubble.get("completedAtMs")):
        return time
    # clientStartTime is left out: it can be an uptime.
    timing = values.fields(bubble.get("timingInfo"))
    sent = (timing.get(name) for name in ("clientRpcSendTime", "clientSettleTime", "clientEndTime"))
    return values.instant(entry_time, *sent, bubble.get("timestamp"))


def read(bubble_id: str, digest: int, bubble: Any, store: Surroundings, entry_type: Any, time: Any) -> Record:
    """The bubble as a record. ``entry_type`` and ``time`` come from the order list, for a bubble that lacks them."""
    if not isinstance(bubble, dict):
        return Record(bubble_id, gap="unreadable")
    author = bubble.get("type") if bubble.get("type") in _AUTHORS else entry_type
    if author in USER:
        messages = _from_user(bubble)
    elif author in _ASSISTANT:
        messages = _from_assistant(bubble, store)
    else:
        store.unknown.add("line type", bubble.get("type"))
        return Record(bubble_id, gap="unrecognised")
    if not messages and author in _ASSISTANT and _CONTENT_FIELDS.isdisjoint(bubble) and _has_prose(bubble):
        return Record(bubble_id, gap="unrecognised")
    for message in messages:
        message.model = model_of(bubble)
        if message.tool and message.tool.action == "edit" and _lacks_diff(message.tool):
            digest = 0  # The file's contents are in rows of their own, which may come later.
    return Record(bubble_id, digest, time_of(bubble, time), messages)


def _lacks_diff(edit: ToolCall) -> bool:
    return edit.lines_added is None and (not edit.output or bool(edit.after_version))


def _has_prose(bubble: Fields) -> bool:
    return any(value for name, value in bubble.items() if name not in ("_v", "type", "id", "bubbleId", "createdAt"))


def _from_user(bubble: Fields) -> list[Message]:
    text, attachments = _typed_text(bubble), _attachments(bubble)
    selections = values.objects(_context(bubble).get("terminalSelections"))
    terminal_text = envelope.terminal_text(values.text(selection.get("text")) for selection in selections)
    is_notice = bubble.get("isSimulatedMsg") is True or envelope.is_plan_build(text)
    if text.startswith(("<timestamp>", "<user_query>")):
        unwrapped = envelope.unwrap(text)
        text, is_notice = unwrapped.text, is_notice or unwrapped.is_notice
        attachments = attachments or unwrapped.attachments
        terminal_text = terminal_text or envelope.terminal_text(unwrapped.terminal_texts)
    if not text.strip():
        text = envelope.PICTURE_ONLY if _images(bubble) else envelope.TERMINAL_TEXT_ONLY if terminal_text else ""
    message = Message("notice" if is_notice else "prompt", text, attachments=attachments, terminal_text=terminal_text)
    return [message] if text else []


def _context(bubble: Fields) -> Fields:
    """What the user added to a prompt. The oldest bubbles hold it themselves."""
    return values.fields(bubble.get("context")) or bubble


def _typed_text(bubble: Fields) -> str:
    text = values.text(bubble.get("text"))
    # Where richText spells out the same JSON, the user pasted it.
    if editor_text.is_tree(text) and editor_text.of_tree(bubble.get("richText")) != text.strip():
        return editor_text.of_tree(text)
    if text.strip():
        return text
    text = values.text(values.fields(bubble.get("delegate")).get("a"))
    return text or editor_text.of_tree(bubble.get("richText")) or editor_text.of_tree(bubble.get("initText"))


def _images(bubble: Fields) -> list[Fields]:
    selected = values.fields(bubble.get("context")).get("selectedImages") or bubble.get("selectedImages")
    return values.objects(selected or bubble.get("images"))


def _attachments(bubble: Fields) -> list[str]:
    """The pictures, files and folders that the user attached, without those that Cursor added by itself."""
    names = [values.first_text(image, "path", "name") or envelope.UNNAMED_PICTURE for image in _images(bubble)]
    context = _context(bubble)
    for name in ("fileSelections", "folderSelections", "selections"):
        for selection in values.objects(context.get(name)):
            located = workspaces.locate(selection.get("uri") or selection.get("relativePath"))
            if located and not (selection.get("addedWithoutMention") or selection.get("isCurrentFile")):
                names.append(located[2])
    return list(dict.fromkeys(names))


def _from_assistant(bubble: Fields, store: Surroundings) -> list[Message]:
    text = values.first_text(bubble, "text", "rawText")
    stored = bubble.get("toolFormerData")
    call = stored_calls.from_bubble(values.fields(stored), store.unknown) if stored else None
    calls = tool_calls.messages(call, store.contents) if call else []
    thought = _thought(bubble)
    if bubble.get("isThought") is True:
        thought, text = thought or text, ""
    if not call and not text.strip() and (blocks := bubble.get("codeBlocks")):
        text = "\n\n".join(filter(None, map(_code_block, values.objects(blocks))))

    reply = Message("reply", text) if text.strip() else None
    thinking = Message("thinking", thought) if thought.strip() else None
    notice = _error(bubble.get("errorDetails"))
    messages = list(filter(None, (thinking, reply, *calls, notice)))
    if not messages:
        return []
    main = reply or (calls[0] if calls else thinking or messages[0])
    for message in messages:
        # The most telling message keeps the bubble's own id.
        if message is not main:
            message.part = message.part or "#" + message.kind
    tokens = values.fields(bubble.get("tokenCount"))
    main.input_tokens, main.output_tokens = _count(tokens.get("inputTokens")), _count(tokens.get("outputTokens"))
    messages[-1].progress = "ends_in_error" if notice else _progress(bubble)
    return messages


def _count(value: Any) -> int | None:
    """A number of tokens. Cursor writes zero where it did not count."""
    return (max(values.integer(value) or 0, 0) or None) if value else None


def _thought(bubble: Fields) -> str:
    thinking = bubble.get("thinking")
    text = values.text(values.fields(thinking).get("text", thinking)) if thinking else ""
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
