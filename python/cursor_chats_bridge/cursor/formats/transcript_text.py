"""The oldest agent transcripts: plain text, in blocks opened by ``user:`` or ``assistant:``.

Within the agent's block a marker opens a thought, a call or a result, and nothing closes it: its further lines are not
indented. Only the names of a call's arguments are.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..model_messages import Skipped
from ..values import Fields

_ROLES = {"user:": "user", "assistant:": "assistant", "a:": "assistant"}
_MARKER = re.compile(r"\[(Thinking|Tool call|Tool result)\] ?(.*)")
_ENDING = re.compile(r"Turn ended: (?:(success|aborted)\.\s*|(error|aborted): (.*))")
_ARGUMENT = re.compile(r"(?: {1,4}|\t)(\w+):(?: |$)")
_FILE_TEXT = ("contents", "old_string", "new_string")
# After an argument that runs over several lines, only these names begin another. Any other is part of the text.
_FOLLOWERS = {
    **dict.fromkeys(_FILE_TEXT, (*_FILE_TEXT, "path", "replace_all")),
    "command": ("description", "working_directory", "is_background", "block_until_ms", "required_permissions"),
    "prompt": ("description", "subagent_type", "model"),
    "plan": ("name", "overview", "todos"),
}
_LIST_ITEM_OR_CODE = re.compile(r"\s|[-*+|>] |\d+[.)] |```")


@dataclass
class _Block:
    role: str | None
    lines: list[str] = field(default_factory=list)
    oversized: int = 0
    next_role: str | None = None


def items(lines: Iterable[str | None]) -> Iterator[Any]:
    """The transcript as model messages. None among the lines stands for one past the size limit."""
    for block in _blocks(lines):
        yield from [Skipped("oversized")] * block.oversized
        ending = _take_ending(block.lines)
        if any(line.strip() for line in block.lines):
            content = "\n".join(block.lines) if block.role == "user" else list(_agent_parts(block))
            yield {"role": block.role, "content": content}
        if ending:
            yield ending


def _blocks(lines: Iterable[str | None]) -> Iterator[_Block]:
    block, inside_query, inside_file = _Block(None), False, False
    for line in lines:
        if line is None:
            block.oversized += 1
            continue
        # A prompt may quote a transcript, and a file may hold anything. Cursor puts a blank line before a block.
        is_quoted = inside_query or (inside_file and bool(block.lines[-1].strip()))
        if role := None if is_quoted else _ROLES.get(line.rstrip().lower()):
            block.next_role = role
            yield block
            block, inside_file = _Block(role), False
        elif block.role == "user":
            block.lines.append(line.rstrip("\n"))
            inside_query = (inside_query or "<user_query>" in line) and "</user_query>" not in line
        else:
            block.lines.append(line.rstrip("\n"))
            inside_file = (inside_file or _argument_name(line) in _FILE_TEXT) and not _MARKER.match(line)
    yield block


def _take_ending(lines: list[str]) -> Fields | None:
    """Removes the line that ends the turn, with any error text, from the block. Returns it in its JSONL form."""
    for index in reversed(range(len(lines))):
        if ending := _ENDING.fullmatch(lines[index]):
            rest = "\n".join(lines[index + 1 :]).strip()
            if rest and (ending[1] or "</user_query>" in rest or (index and lines[index - 1].strip())):
                return None
            del lines[index:]
            return {
                "type": "turn_ended",
                "status": ending[1] or ending[2],
                "error": f"{ending[3] or ''}\n{rest}".strip(),
            }
    return None


def _agent_parts(block: _Block) -> Iterator[Fields]:
    sections: list[tuple[str, str, list[str]]] = [("", "", [])]
    for line in block.lines:
        if marker := _MARKER.match(line):
            sections.append((marker[1], marker[2], []))
        else:
            sections[-1][2].append(line)
    for number, (kind, heading, lines) in enumerate(sections, 1):
        reply_start = len(lines) if kind else 0
        if kind == "Tool call":
            yield _call(heading, lines)
        elif kind == "Tool result":
            reply_start = _end_of_result(lines)
        elif kind == "Thinking":
            if not heading.strip():
                reply_start = _end_of_indent(lines)  # The thought was hidden.
            elif number == len(sections) and block.next_role != "assistant":
                reply_start = _start_of_last_reply(heading, lines)
            yield {"type": "thinking", "text": heading + "\n" + textwrap.dedent("\n".join(lines[:reply_start]))}
        yield {"type": "text", "text": "\n".join(lines[reply_start:])}


def _end_of_indent(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines) if line and not line[0].isspace()), len(lines))


def _end_of_result(lines: list[str]) -> int:
    """Where a result ends: with its indent if it has one or is empty, and otherwise with its section."""
    return _end_of_indent(lines) or len(lines)


def _start_of_last_reply(heading: str, lines: list[str]) -> int:
    """Where the reply begins in a thought that ends a turn. Only a line break parts them, so this is a guess.

    Both put blank lines between their paragraphs. It is the last bare line break between two lines of prose before any
    code or heading, or else the start of the last paragraph.
    """
    after_prose, after_blank = list[int](), list[int]()
    for index, (previous, line) in enumerate(zip([heading, *lines], lines, strict=False)):
        if line.startswith("```") and after_prose:
            break
        if line and not _LIST_ITEM_OR_CODE.match(line):
            if not previous.strip():
                after_blank.append(index)
            elif not _LIST_ITEM_OR_CODE.match(previous.lstrip()) and not previous.startswith(("#", "**")):
                after_prose.append(index)
    return (after_prose or after_blank or [len(lines)])[-1]


def _call(heading: str, lines: list[str]) -> Fields:
    name, mark, patch = heading.partition("*** ")
    if mark:
        # A bare string follows the tool's name on the same line.
        return {"type": "tool_use", "name": name.strip(), "input": "\n".join([mark + patch, *lines]).strip()}
    names = [_argument_name(line) for line in lines]
    last_line_of = {name: index for index, name in enumerate(names)}
    arguments: dict[str, list[str]] = {}
    current = ""
    for index, (name, line) in enumerate(zip(names, lines, strict=True)):
        can_follow = current not in _FOLLOWERS or (name in _FOLLOWERS[current] and last_line_of[name] == index)
        if name and name not in arguments and can_follow:
            current, line = name, line.partition(":")[2]
        arguments.setdefault(current, []).append(line)
    given = {name: "\n".join(value).strip() for name, value in arguments.items()}
    bare = given.pop("", "")
    return {"type": "tool_use", "name": heading.strip(), "input": given or bare or {}}


def _argument_name(line: str) -> str:
    argument = _ARGUMENT.match(line)
    return argument[1] if argument else ""
