"""The oldest agent transcripts: plain text, in blocks opened by ``user:`` or ``assistant:``."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator

from ..model_messages import Conversation
from ..values import Fields

_ROLES = {"user:": "user", "assistant:": "assistant", "a:": "assistant"}
_MARKER = re.compile(r"\[(Thinking|Tool call|Tool result)\] ?(.*)")
_ARGUMENT = re.compile(r"^(\w+): ?", re.MULTILINE)


def read(chat_id: str, lines: Iterable[str]) -> Conversation:
    conversation = Conversation(chat_id)
    for role, block in _blocks(lines):
        if "".join(block).strip():
            content = "\n".join(block) if role == "user" else list(_assistant_parts(block))
            conversation.add({"role": role, "content": content})
    return conversation


def _blocks(lines: Iterable[str]) -> Iterator[tuple[str | None, list[str]]]:
    role, block, inside_query = None, list[str](), False
    for line in lines:
        opened = None if inside_query else _ROLES.get(line.rstrip().lower())
        if opened:
            yield role, block
            role, block = opened, []
        else:
            block.append(line.rstrip("\n"))
            # A prompt may quote a transcript.
            inside_query = role == "user" and (inside_query or "<user_query>" in line) and "</user_query>" not in line
    yield role, block


def _assistant_parts(block: list[str]) -> Iterator[Fields]:
    sections: list[tuple[str, str, list[str]]] = [("", "", [])]
    for line in block:
        if marker := _MARKER.match(line):
            sections.append((marker[1], marker[2], []))
        elif sections[-1][0] and line and not line[0].isspace():
            sections.append(("", "", [line]))
        else:
            sections[-1][2].append(line)
    for kind, heading, lines in sections:
        body = textwrap.dedent("\n".join(lines)) if kind else "\n".join(lines)
        if kind == "Tool call":
            pieces = _ARGUMENT.split(body)
            arguments = {name: value.strip() for name, value in zip(pieces[1::2], pieces[2::2], strict=True)}
            yield {"type": "tool_use", "name": heading.strip(), "input": arguments}
        elif kind != "Tool result":
            yield {"type": "thinking" if kind else "text", "text": f"{heading}\n{body}"}
