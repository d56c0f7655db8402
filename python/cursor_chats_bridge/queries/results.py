"""The answers that several queries share. Their fields are the cmdlets' output properties."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from ..archive import messages as stored_messages
from ..archive.chats import ChatRow
from ..archive.messages import MessageRow
from ..model import ROLE_OF_KIND
from ..sync import turn_state
from ..text import when
from .context import QueryContext
from .turns import TurnNumbers

T = TypeVar("T")


@dataclass(frozen=True)
class Loadable(Generic[T]):
    """A long answer: its keys are known, and its items are loaded as they are wanted."""

    keys: list[int]
    load: Callable[[Sequence[int]], Iterator[T]]

    def __iter__(self) -> Iterator[T]:
        return self.load(self.keys)


@dataclass(frozen=True)
class Progress:
    """How far a query that takes its time has got. It is yielded among the results, and ends with a share of 1."""

    activity: str
    text: str
    share: float


@dataclass(frozen=True)
class InChat:
    """The fields with which every answer about a chat begins."""

    chat_id: str
    chat_name: str
    workspace_id: str | None
    workspace_path: str | None


class ChatLabel(NamedTuple):
    """The values of those fields, to be unpacked into an answer."""

    chat_id: str
    chat_name: str
    workspace_id: str | None
    workspace_path: str | None


@dataclass(frozen=True)
class Chat(InChat):
    workspace_name: str | None
    subtitle: str
    state: str
    created: datetime | None
    last_activity: datetime
    message_count: int
    is_archived: bool
    is_subagent: bool
    parent_id: str | None
    is_incomplete: bool
    source: str
    model: str | None
    branch: str | None
    mode: str | None
    agent_state: str


@dataclass(frozen=True)
class Message(InChat):
    message_id: str
    time: datetime
    time_is_estimated: bool
    role: str
    kind: str
    state: str
    text: str
    tool: str | None
    status: str | None
    path: str | None
    command: str | None
    exit_code: int | None
    output: str | None
    model: str | None
    attachments: list[str]
    input_tokens: int | None
    output_tokens: int | None
    arguments: str | None
    turn: int


def in_chat(context: QueryContext, chat: ChatRow) -> ChatLabel:
    workspace = context.workspaces.get(chat.workspace_id or "")
    return ChatLabel(chat.chat_id, chat.name, chat.workspace_id, workspace.path if workspace else None)


def chat_of(context: QueryContext, row: ChatRow) -> Chat:
    workspace = context.workspaces.get(row.workspace_id or "")
    return Chat(
        *in_chat(context, row),
        workspace_name=workspace.name if workspace else None,
        subtitle=row.subtitle,
        state="deleted" if row.deleted else "current",
        created=when.local(row.created) if row.created else None,
        last_activity=when.local(row.last_time),
        message_count=row.message_count,
        is_archived=bool(row.archived),
        is_subagent=bool(row.is_subagent),
        parent_id=row.parent_id,
        is_incomplete=bool(row.gaps),
        source=row.layout,
        model=row.model,
        branch=row.branch,
        mode=row.mode,
        agent_state=turn_state.state_of_chat(context.archive, row, context.clock()).state,
    )


def state_of(message: MessageRow, chat: ChatRow) -> str:
    """A message's state as users see it: current, rewound or deleted."""
    return "rewound" if message.state != "current" else "deleted" if chat.deleted else "current"


def messages_of(
    context: QueryContext, rows: Iterable[MessageRow], turns: TurnNumbers | None = None
) -> Iterator[Message]:
    turns = turns or TurnNumbers(context)
    return (_message(context, row, turns.of(row)) for row in rows)


def _message(context: QueryContext, row: MessageRow, turn: int) -> Message:
    chat = context.chat(row.chat)
    return Message(
        *in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        time_is_estimated=bool(row.estimated),
        role=ROLE_OF_KIND[row.kind],
        kind=row.kind,
        state=state_of(row, chat),
        text=row.text,
        tool=row.tool,
        status=row.status,
        path=row.path,
        command=row.command,
        exit_code=row.exit_code,
        output=row.output,
        model=row.model,
        attachments=row.attachment_names,
        input_tokens=row.input_tokens,
        output_tokens=row.output_tokens,
        arguments=row.arguments,
        turn=turn,
    )


def messages(context: QueryContext, ids: list[int]) -> Loadable[Message]:
    turns = TurnNumbers(context)
    return Loadable(ids, lambda keys: messages_of(context, stored_messages.load(context.archive, keys), turns))
