"""What a tool call did, as messages."""

from __future__ import annotations

import re
from typing import Any

from ..model import Message, Todo, ToolCall
from . import edits, tool_names, values, workspaces
from .stored_calls import StoredCall
from .values import Fields

_PATH_FIELDS = ("relativeWorkspacePath", "targetFile", "target_file", "file_path", "path", "target_notebook")
_FOLDER_FIELDS = ("cwd", "working_directory")
_SUBJECT_FIELDS = ("pattern", "query", "globPattern", "glob_pattern", "search_term", "searchTerm", "url")


def messages(stored: StoredCall, contents: edits.Contents = lambda key: None) -> list[Message]:
    """The call as one message, or as one for each file of a patch.

    The text is left whole here: it is cut to one line only after secrets are masked.
    """
    call = ToolCall(stored.name, tool_names.action(stored.name), stored.status)
    path_fields = _FOLDER_FIELDS if call.action == "command" else _PATH_FIELDS
    call.path = workspaces.native_path(values.first_text(stored.arguments, *path_fields))
    if call.action not in ("edit", "delete"):
        return [_message(call, _fill(call, stored), stored.error)]
    per_file = []
    for number, change in enumerate(edits.changes(call, stored, contents), 1):
        done, asked = ("Edited", "Asked to edit") if change.action == "edit" else ("Deleted", "Asked to delete")
        verb = asked if change.status == "waiting" else done
        per_file.append(_message(change, f"{verb} {change.path or 'a file'}", stored.error))
        per_file[-1].part = f"#file-{number}" if number > 1 else ""
    return per_file


def todos(value: Any) -> list[Todo]:
    return [
        Todo(str(todo.get("id", number))[:100], values.text(todo.get("content")), values.text(todo.get("status")))
        for number, todo in enumerate(_objects(value))
        if isinstance(todo.get("id", 0), int) or values.text(todo.get("id")) == todo.get("id")
    ]


def _objects(value: Any) -> list[Fields]:
    """The objects of a list, which a text transcript holds as a JSON string."""
    return values.objects(values.parse(value) if isinstance(value, str) else value)


def _message(call: ToolCall, text: str, error: str) -> Message:
    if error and error not in (call.output or ""):
        call.output = f"{call.output}\n{error}" if call.output else error
    if call.status in ("error", "cancelled", "rejected"):
        text = f"({call.status}) {text}"
    elif call.exit_code:
        text = f"(exit {call.exit_code}) {text}"
    return Message("tool", text, call)


def _fill(call: ToolCall, stored: StoredCall) -> str:
    """Fills in the call's outcome, and returns the line that describes it."""
    arguments = stored.arguments
    if call.action == "command":
        _fill_command(call, stored)
        return f"{'Asked to run' if call.status == 'waiting' else 'Ran'} {call.command or 'a command'}"
    if call.action == "read":
        # Results of reads and searches are the text of files, which is not kept. A failed read has its error there.
        if call.status == "error" and (text := values.text(stored.outcome.get("contents"))).startswith("Error"):
            call.output = text
        subject = call.path or values.first_text(arguments, *_SUBJECT_FIELDS)
        return f"Read {subject}" if subject else f"Called {call.name}"
    if call.action == "search":
        return f"Searched for {values.first_text(arguments, *_SUBJECT_FIELDS)}"
    call.output = _as_text(stored.result)
    if call.action == "plan":
        call.output = values.first_text(arguments, "plan", "overview") or call.output
        call.todos = todos(arguments.get("todos")) or None
        return f"Made a plan: {values.first_text(arguments, 'name', 'overview')}".removesuffix(": ")
    if call.action == "todos":
        call.todos = todos(stored.outcome.get("finalTodos") or arguments.get("todos")) or None
        call.output = "\n".join(f"[{todo.status}] {todo.text}" for todo in call.todos or []) or call.output
        return "Updated the to-do list"
    if call.action == "question":
        return _fill_question(call, stored)
    call.arguments = values.dump(arguments) if arguments else None
    if tool_names.is_mcp(call.name):
        _fill_mcp(call, stored)
    return f"Called {call.name}: {values.first_text(arguments, 'description', *_SUBJECT_FIELDS)}".removesuffix(": ")


def _as_text(result: Any) -> str | None:
    return (values.text(result) if isinstance(result, str) or result is None else values.dump(result)) or None


def _fill_command(call: ToolCall, stored: StoredCall) -> None:
    arguments, outcome = stored.arguments, stored.outcome
    call.command = values.text(arguments.get("command")) or None
    call.output = values.text(outcome.get("output") if outcome else stored.result) or None
    codes = [values.integer(outcome.get(name)) for name in ("exitCodeV2", "exitCode")]
    if stated := re.match(r"Exit code: (-?[0-9]{1,10})", values.text(stored.result)):
        codes.append(int(stated[1]))
    call.exit_code = next((code for code in codes if code), 0 if 0 in codes else None)
    if outcome.get("rejected") is True:
        call.status = "rejected"
    in_background = arguments.get("isBackground") or arguments.get("is_background")
    unfinished = in_background or outcome.get("notInterrupted") is False or outcome.get("isRunningInBackground")
    if call.status in ("rejected", "running", "waiting"):
        call.exit_code = None
    elif call.status == "completed" and not unfinished and outcome.keys() & {"output", "rejected"}:
        # Cursor leaves a zero out. Without a result, or with a code that is no number, the outcome stays unknown.
        call.exit_code = call.exit_code if outcome.keys() & {"exitCode", "exitCodeV2"} else call.exit_code or 0


def _fill_question(call: ToolCall, stored: StoredCall) -> str:
    questions = _objects(stored.arguments.get("questions"))
    lines = []
    for answer in values.objects(stored.outcome.get("answers")):
        question = next((asked for asked in questions if asked.get("id") == answer.get("questionId")), {})
        options = values.objects(question.get("options"))
        labels = {values.text(option.get("id")): values.text(option.get("label")) for option in options}
        chosen = [labels.get(option) or option for option in values.identifiers(answer.get("selectedOptionIds"))]
        if given := ", ".join(filter(None, [*chosen, values.text(answer.get("freeformText"))])):
            lines.append(f"{values.text(question.get('prompt'))} Answer: {given}".lstrip())
    if lines:
        call.output = "\n".join(lines)
        call.status = "completed" if call.status == "waiting" else call.status
    return "Asked: " + " ".join(values.text(question.get("prompt")) for question in questions)


def _fill_mcp(call: ToolCall, stored: StoredCall) -> None:
    """Takes the text out of an MCP result, which the editor wraps in JSON twice."""
    outer = values.fields(stored.result)
    reply = values.fields(outer.get("result")) or outer
    texts = [values.text(block.get("text")) for block in values.objects(reply.get("content"))]
    if any(texts):
        call.output = "\n".join(filter(None, texts))
    elif outer.keys() == {"result"}:
        call.output = _as_text(outer["result"])
    if reply.get("isError") is True and call.status == "completed":
        call.status = "error"
