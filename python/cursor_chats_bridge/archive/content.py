"""What a message says, in the form that is stored: masked and bounded."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from .. import masking
from ..model import Kind, Message, Todo
from ..text.strings import cut_middle, one_line
from ..text.terminal import without_escapes

Mask = Callable[[str], str]

# In characters. Of a longer text, the start and the end are kept.
MAX_COMMAND_OUTPUT = 2_000_000
MAX_OUTPUT = 16_000
_TOOL_LINE = 200


@dataclass
class Content:
    """The fields of model.Message and model.ToolCall, flattened. Lists are JSON."""

    kind: str
    progress: str
    text: str
    tool: str | None = None
    # A tool call's action; or "brief" for a subagent's instructions, which stand in for its prompts.
    action: str | None = None
    status: str | None = None
    exit_code: int | None = None
    lines_added: int | None = None
    lines_removed: int | None = None
    path: str | None = None
    command: str | None = None
    todos: str | None = None
    output: str | None = None
    # Whether the middle of the output was left out, so that it can prove no success.
    output_is_cut: bool | None = None
    arguments: str | None = None
    before_version: str | None = None
    after_version: str | None = None
    creates_file: bool | None = None
    model: str | None = None
    attachments: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    # The names of the masking rules that found something.
    secrets: str | None = None
    # Checksums of the masked values, by which they are masked elsewhere in the chat.
    secret_hashes: str | None = None
    # The path as Cursor recorded it, where the user's path map has changed it.
    recorded_path: str | None = None

    @property
    def attachment_names(self) -> list[str]:
        return json.loads(self.attachments) if self.attachments else []

    @property
    def secret_names(self) -> list[str]:
        return json.loads(self.secrets) if self.secrets else []

    @property
    def secret_hash_list(self) -> list[str]:
        return json.loads(self.secret_hashes) if self.secret_hashes else []


@dataclass(slots=True)
class PreparedMessage(Message):
    """A message whose stored form another process has made already."""

    content: Content | None = None

    @classmethod
    def of(cls, content: Content, part: str) -> PreparedMessage:
        return cls(cast(Kind, content.kind), content.text, part=part, content=content)


C = TypeVar("C", bound=Content)


def content_of(message: Message, redact: bool) -> Content:
    """A reader's message as it is stored. It is masked before it is cut, since half a secret looks like none."""
    if isinstance(message, PreparedMessage) and message.content:
        return message.content
    content = Content(
        message.kind,
        message.progress,
        message.text,
        output=message.terminal_text,
        model=message.model,
        attachments=_json(message.attachments),
        input_tokens=message.input_tokens,
        output_tokens=message.output_tokens,
    )
    if call := message.tool:
        content.tool, content.action, content.status = call.name, call.action, call.status
        content.path, content.command, content.arguments = call.path, call.command, call.arguments
        content.exit_code, content.output, content.todos = call.exit_code, call.output, encode_todos(call.todos)
        content.lines_added, content.lines_removed = call.lines_added, call.lines_removed
        content.before_version, content.after_version = call.before_version, call.after_version
        content.creates_file = call.creates_file
    is_from_terminal = not call or call.action == "command"
    if is_from_terminal:
        content.output = content.output and without_escapes(content.output)
    if redact:
        _mask(content)
    limit = MAX_COMMAND_OUTPUT if is_from_terminal else MAX_OUTPUT
    if content.output and (kept := cut_middle(content.output, limit)) != content.output:
        content.output, content.output_is_cut = kept, True
    if call:
        content.text = one_line(content.text, _TOOL_LINE)
        content.arguments = content.arguments and cut_middle(content.arguments, MAX_OUTPUT)
    return content


def masked(content: C) -> C:
    """A copy of stored content, with its secrets masked."""
    copy = replace(content)
    _mask(copy)
    return copy


def _mask(content: Content) -> None:
    masker = masking.Masker(content.secret_names, content.secret_hash_list)
    command, output = content.command, content.output
    masked_command = command and masker.mask_command(command)
    if command and masked_command:
        # A tool call's text quotes its command.
        content.text = content.text.replace(command, masked_command)
    # These two have rules of their own, and can be long.
    content.command = content.output = None
    _change_texts(content, masker.mask)
    content.command = masked_command
    if output and content.action == "edit":
        content.output = masker.mask_diff(output, content.path or "")
    else:
        # Text from a terminal that the user has added to a prompt includes the commands that printed it.
        content.output = output and masker.mask_output(output, command or ("" if content.tool else output))
    content.secrets, content.secret_hashes = _json(list(masker.rule_names)), _json(list(masker.hashes))


def with_texts_changed(content: C, change: Mask) -> C:
    """A copy of the content in which each text that can hold a secret has been passed through a function."""
    copy = replace(content)
    _change_texts(copy, change)
    return copy


def _change_texts(content: Content, change: Mask) -> None:
    content.text = change(content.text)
    content.output = content.output and change(content.output)
    if content.tool:
        content.path = content.path and change(content.path)
        content.recorded_path = content.recorded_path and change(content.recorded_path)
        content.command = content.command and change(content.command)
        content.arguments = content.arguments and change(content.arguments)
        content.todos = content.todos and encode_todos(decode_todos(content.todos), change)
    if content.attachments:
        content.attachments = _json([change(name) for name in content.attachment_names])


def encode_todos(todos: list[Todo] | None, mask: Mask = str) -> str | None:
    return json.dumps([[mask(todo.id), mask(todo.text), todo.status[:20]] for todo in todos]) if todos else None


def decode_todos(stored: str | None) -> list[Todo]:
    return [Todo(*todo) for todo in json.loads(stored or "[]")]


def _json(names: list[str]) -> str | None:
    return json.dumps(names, ensure_ascii=False) if names else None
