"""A tool call and its outcome, brought into one shape from a bubble or from model messages."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..model import ToolStatus
from . import tool_names, values
from .unknown_names import UnknownNames
from .values import Fields

_STATUSES: dict[str, ToolStatus] = {
    **dict.fromkeys(("loading", "running", "started", "pending", "in_progress"), "running"),
    "completed": "completed",
    "error": "error",
    "cancelled": "cancelled",
    "skipped": "cancelled",
    "rejected": "rejected",
}
_ADDITIONAL_STATUSES = {*_STATUSES, "success", "submitted"}
_AUTOMATIC_APPROVALS = ("allowlist", "full_auto")
_OUTCOMES: dict[str, ToolStatus] = {
    "success": "completed",
    "failure": "error",
    "error": "error",
    "rejected": "rejected",
}
_ERROR_FIELDS = ("clientVisibleErrorMessage", "modelVisibleErrorMessage", "error", "errorMessage", "message", "reason")


@dataclass
class StoredCall:
    name: str
    arguments: Fields
    status: ToolStatus
    result: Any = None
    # Why it failed, or why it was refused.
    error: str = ""
    # A bubble's additionalData.
    additional: Fields = field(default_factory=dict)
    # What a model message says of the outcome, beside the text that the model got. None for a bubble.
    details: Fields | None = None

    @cached_property
    def outcome(self) -> Fields:
        """The result as fields. It is parsed only on demand, since a search can return 100 KB."""
        return self.details or values.fields(self.result)


def from_bubble(stored: Fields, unknown: UnknownNames) -> StoredCall | None:
    """The call in a bubble's toolFormerData. None if it has no name."""
    name = values.identifier(stored.get("name"))
    if not name:
        return None
    raw, params = _arguments(stored.get("rawArgs")), values.fields(stored.get("params"))
    arguments = raw | params
    if tool_names.is_mcp(name):
        arguments = _mcp_arguments(raw, params)
    elif not arguments.get("todos") and tool_names.action(name) == "todos":
        arguments = raw
    name, arguments = _unwrapped(name, arguments, unknown)
    additional = values.fields(stored.get("additionalData"))
    unknown.check("tool status", stored.get("status"), _STATUSES)
    unknown.check("tool status", additional.get("status"), _ADDITIONAL_STATUSES)
    status = _bubble_status(stored, additional, tool_names.action(name) == "question")
    return StoredCall(name, arguments, status, stored.get("result"), _error_text(stored.get("error")), additional)


def from_block(name: str, given: Any, unknown: UnknownNames) -> StoredCall:
    """The call in a model message. Its outcome is in a later message, if anywhere."""
    return StoredCall(*_unwrapped(name, _arguments(given), unknown), "unknown")


def with_result(call: StoredCall, block: Fields, message: Fields, unknown: UnknownNames) -> StoredCall:
    """The call, with the outcome that a ``tool-result`` block and its message record."""
    result = block.get("result")
    text, summary = values.text(result), _high_level_result(block) or _high_level_result(message)
    output = values.fields(summary.get("output"))
    kind = next((kind for kind in _OUTCOMES if kind in output), "")
    for name in () if kind else output.keys() - {"isError"}:
        unknown.add("tool status", name)
    status: ToolStatus
    if kind:
        status = _OUTCOMES[kind]
    elif text.startswith("Rejected: "):
        status = "rejected"
    elif text.startswith("Error: ") or True in (block.get("isError"), summary.get("isError")):
        status = "error"
    else:
        status = "unknown" if output.keys() - {"isError"} else "completed"
    details = values.fields(output.get(kind))
    if tool_names.action(call.name) == "command" and kind in ("success", "failure"):
        details = _command_result(details, text, has_succeeded=kind == "success")
        # As in the editor, a command that ran to its end is completed, whatever its exit code.
        status = "completed" if details.get("exitCode") else status
    error = (_error_text(output.get(kind)) or text) if status in ("error", "rejected") else ""
    return replace(call, status=status, result=result, error=error, details=details)


def outcome_details(message: Fields) -> Fields:
    """What a tool message records of a call that succeeded."""
    return values.fields(values.fields(_high_level_result(message).get("output")).get("success"))


def cursor_options(source: Fields) -> Fields:
    """Cursor's own additions to a model message or to one of its blocks."""
    options = source.get("providerOptions")
    return values.fields(values.fields(options).get("cursor")) if options else {}


def _high_level_result(source: Fields) -> Fields:
    return values.fields(cursor_options(source).get("highLevelToolCallResult"))


def _command_result(details: Fields, text: str, has_succeeded: bool) -> Fields:
    """The details of a command in the shape of the editor's result."""
    streams = "\n".join(filter(None, (values.text(details.get(name)) for name in ("stdout", "stderr"))))
    result = details | {"output": values.text(details.get("interleavedOutput")) or streams or text}
    # A zero is left out, so only success vouches for one.
    return result if has_succeeded or "exitCode" in result else result | {"exitCode": None}


def _arguments(given: Any) -> Fields:
    """The arguments by name. ApplyPatch takes a bare string."""
    named = values.fields(given)
    return named or ({"input": given} if given and given != "{}" else {})


def _mcp_arguments(raw: Fields, params: Fields) -> Fields:
    for tool in values.objects(params.get("tools")):
        if "parameters" in tool:
            return values.fields(tool["parameters"]) or values.fields(raw.get("args"))
    return raw["args"] if isinstance(raw.get("args"), dict) else raw | params


def _unwrapped(name: str, arguments: Fields, unknown: UnknownNames) -> tuple[str, Fields]:
    """The tool that was really called, and its arguments. An MCP tool is named as the editor's database names it."""
    if tool_names.is_wrapper(name) and (inner := values.identifier(arguments.get("toolName"))):
        server = values.identifier(arguments.get("namespace") or arguments.get("server"))
        name = inner if server == "cursor" else "-".join(filter(None, ("mcp", server, inner)))
        arguments = _arguments(arguments.get("arguments"))
    if not tool_names.is_known(name):
        unknown.add("tool", name)
    return name, arguments


def _bubble_status(stored: Fields, additional: Fields, is_question: bool) -> ToolStatus:
    status, detail = _STATUSES.get(values.text(stored.get("status")), "unknown"), additional.get("status")
    if "rejected" in (stored.get("userDecision"), detail):
        return "rejected"
    if status == "running":
        # A running command has the detail "cancelled", which therefore counts only once the call has ended.
        review = values.fields(additional.get("reviewData"))
        needs_approval = review.get("status") == "Requested" and review.get("approvalType") not in _AUTOMATIC_APPROVALS
        return "waiting" if needs_approval or (is_question and detail != "submitted") else "running"
    if detail == "cancelled":
        return "cancelled"
    if status == "completed" and is_question and detail == "pending":
        return "waiting"
    if status == "completed" and detail == "error":
        result = values.fields(stored.get("result"))
        return "completed" if result.get("exitCode") or result.get("exitCodeV2") else "error"
    return status


def _error_text(error: Any) -> str:
    """The message of an error that is plain text, an object, or an object stored as text."""
    return (values.first_text(values.fields(error), *_ERROR_FIELDS) or values.text(error)) if error else ""
