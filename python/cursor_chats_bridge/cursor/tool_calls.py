"""What a tool call did. The database, transcripts and model messages name the same tools differently."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from ..model import Action, Message, Todo, ToolCall, ToolStatus
from . import diffs, values, workspaces
from .values import Fields

# Names in lower case, without underscores or a version suffix.
_NAMES: dict[Action, str] = {
    "command": "runterminalcommand runterminalcmd shell bash",
    "edit": "editfile searchreplace write writefile applypatch multiedit strreplace edit editnotebook reapply",
    "delete": "deletefile delete",
    "read": "readfile read readlints listdir ls webfetch fetchrules",
    "search": "ripgreprawsearch grep rg grepsearch globfilesearch glob filesearch codebasesearch semanticsearch "
    "semanticsearchfull websearch",
    "plan": "createplan",
    "todos": "todowrite",
    "question": "askquestion",
}
_STATUSES: dict[str, ToolStatus] = {
    "loading": "running",
    "running": "running",
    "started": "running",
    "completed": "completed",
    "error": "error",
    "cancelled": "cancelled",
}
_PATH_FIELDS = ("relativeWorkspacePath", "targetFile", "target_file", "file_path", "path", "target_notebook")
_FOLDER_FIELDS = ("cwd", "working_directory")
_SUBJECT_FIELDS = ("pattern", "query", "globPattern", "glob_pattern", "search_term", "searchTerm", "url")


@lru_cache(maxsize=256)
def _action(name: str) -> Action:
    plain = re.sub(r"_v\d+$|[_-]", "", name.lower())
    return next((action for action, names in _NAMES.items() if plain in names.split()), "other")


@lru_cache(maxsize=1024)
def _native_path(given: str) -> str | None:
    located = workspaces.locate(given)
    return located[2] if located else None


def is_emptied_read(call: Any) -> bool:
    """And one that still has its other fields, which follow a result that was cut short."""
    is_whole = isinstance(call, dict) and "status" in call and (call.get("params") or call.get("rawArgs"))
    return bool(is_whole) and call.get("result") == "" and _action(values.identifier(call.get("name"))) == "read"


def from_bubble(call: Fields, contents: diffs.Contents) -> Message | None:
    name = values.identifier(call.get("name"))
    if not name:
        return None
    arguments = values.fields(call.get("rawArgs")) | values.fields(call.get("params"))
    if not arguments.get("todos") and _action(name) == "todos":
        arguments = values.fields(call.get("rawArgs"))
    extra = values.fields(call.get("additionalData"))
    status = _STATUSES.get(values.text(call.get("status")), "unknown")
    if "rejected" in (call.get("userDecision"), extra.get("status")):
        status = "rejected"
    elif extra.get("status") == "cancelled":
        status = "cancelled"
    elif status == "running" and values.fields(extra.get("reviewData")).get("status") == "Requested":
        status = "waiting"
    return describe(name, arguments, call.get("result"), status, extra, contents)


def describe(
    name: str,
    arguments: Fields,
    result: Any,
    status: ToolStatus,
    extra: Fields | None = None,
    contents: diffs.Contents = lambda key: None,
) -> Message:
    """The message's text is left whole here: it is cut to one line only after secrets are masked."""
    call = ToolCall(name, _action(name), status)
    path_fields = _FOLDER_FIELDS if call.action == "command" else _PATH_FIELDS
    call.path = _native_path(values.first_text(arguments, *path_fields)[:5000])
    if call.action == "command":
        _fill_command(call, arguments, result)
        text = f"Ran {call.command or 'a command'}"
    elif call.action == "edit":
        _fill_edit(call, diffs.of_edit(arguments, values.fields(result), extra or {}, contents))
        text = f"Edited {call.path or 'a file'}"
    elif call.action == "delete":
        text = f"Deleted {call.path or 'a file'}"
    elif call.action == "read":
        # Results of reads and searches are the text of files, which is not kept.
        subject = call.path or values.first_text(arguments, *_SUBJECT_FIELDS)
        text = f"Read {subject}" if subject else f"Called {name}"
    elif call.action == "search":
        text = f"Searched for {values.first_text(arguments, *_SUBJECT_FIELDS)}"
    else:
        text = _fill_other(call, arguments, result)
    if call.status in ("error", "cancelled", "rejected"):
        text = f"({call.status}) {text}"
    elif call.exit_code:
        text = f"(exit {call.exit_code}) {text}"
    return Message("tool", text, call)


def todos(value: Any) -> list[Todo]:
    return [
        Todo(str(todo.get("id", number))[:100], values.text(todo.get("content")), values.text(todo.get("status")))
        for number, todo in enumerate(values.objects(value))
        if isinstance(todo.get("id", 0), int) or values.text(todo.get("id")) == todo.get("id")
    ]


def _fill_command(call: ToolCall, arguments: Fields, result: Any) -> None:
    call.command = values.text(arguments.get("command")) or None
    outcome = values.fields(result)
    call.output = (values.text(outcome.get("output")) if outcome else values.text(result)) or None
    codes = [values.integer(outcome.get(name)) for name in ("exitCodeV2", "exitCode")]
    if not outcome and (stated := re.match(r"Exit code: (-?[0-9]{1,10})", call.output or "")):
        codes.append(int(stated[1]))
    call.exit_code = next((code for code in codes if code), 0 if 0 in codes else None)
    if outcome.get("rejected") is True:
        call.status = "rejected"
    in_background = arguments.get("isBackground") or arguments.get("is_background")
    unfinished = in_background or outcome.get("notInterrupted") is False or outcome.get("isRunningInBackground")
    if call.status == "rejected":
        call.exit_code = None
    elif call.status == "completed" and not unfinished and outcome.keys() & {"output", "rejected"}:
        # Cursor leaves a zero out. Without a result, or with a code that is no number, the outcome stays unknown.
        call.exit_code = call.exit_code if outcome.keys() & {"exitCode", "exitCodeV2"} else 0


def _fill_edit(call: ToolCall, diff: str) -> None:
    call.output = diff or None
    call.lines_added, call.lines_removed = diffs.count_lines(diff)
    if not call.path and (named := re.search(r"^\*\*\* (?:Add|Update|Delete) File: (.{1,1000})", diff, re.MULTILINE)):
        call.path = named[1].strip()


def _fill_other(call: ToolCall, arguments: Fields, result: Any) -> str:
    call.output = (values.text(result) if isinstance(result, str) or result is None else values.dump(result)) or None
    if call.action == "plan":
        call.output = values.first_text(arguments, "plan", "overview") or call.output
        call.todos = todos(arguments.get("todos")) or None
        return f"Made a plan: {values.first_text(arguments, 'name', 'overview')}".removesuffix(": ")
    if call.action == "todos":
        call.todos = todos(values.fields(result).get("finalTodos") or arguments.get("todos")) or None
        call.output = "\n".join(f"[{todo.status}] {todo.text}" for todo in call.todos or []) or call.output
        return "Updated the to-do list"
    if call.action == "question":
        call.status = "waiting" if call.status == "running" else call.status
        asked = [values.text(question.get("prompt")) for question in values.objects(arguments.get("questions"))]
        return "Asked: " + " ".join(asked)
    return f"Called {call.name}: {values.first_text(arguments, 'description', *_SUBJECT_FIELDS)}".removesuffix(": ")
