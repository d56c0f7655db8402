"""What the readers hand to the archive. Times are UTC milliseconds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

Kind = Literal["prompt", "reply", "thinking", "tool", "notice"]
Action = Literal["command", "edit", "delete", "read", "search", "plan", "todos", "question", "other"]
ToolStatus = Literal["running", "waiting", "completed", "error", "cancelled", "rejected", "unknown"]
# Whether a message is still being written, and whether it ends its turn.
Progress = Literal["", "streaming", "finished", "ends_turn", "ends_in_error"]
# The agent's status as the store records it. It can be out of date.
Signal = Literal["", "working", "waiting", "done", "stopped", "failed"]
Gap = Literal["", "missing", "unreadable", "unrecognised", "oversized"]

# A row or a line past this size is skipped, as an "oversized" gap.
MAX_RECORD_BYTES = 32 * 1024 * 1024
# The version key of a file that is empty or does not exist: the SHA-256 of no text.
EMPTY_VERSION = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

ROLE_OF_KIND: dict[str, str] = {
    "prompt": "user",
    "reply": "assistant",
    "thinking": "assistant",
    "tool": "assistant",
    "notice": "system",
}
PROSE = ("prompt", "reply")
# Stands for the workspace of a chat that has none.
NO_WORKSPACE_ID = "_no_workspace"


class Rank(IntEnum):
    """How much of a chat a kind of copy can hold."""

    JOURNAL = 0
    TRANSCRIPT = 1
    MODEL_MESSAGES = 2
    WORKSPACE_DATABASE = 3
    EDITOR_DATABASE = 4


@dataclass(frozen=True, slots=True)
class Todo:
    id: str
    text: str
    status: str


@dataclass(slots=True)
class ToolCall:
    name: str
    action: Action
    status: ToolStatus
    path: str | None = None
    command: str | None = None
    exit_code: int | None = None
    output: str | None = None
    lines_added: int | None = None
    lines_removed: int | None = None
    todos: list[Todo] | None = None
    # As JSON, for a tool of which nothing else says what it was asked to do.
    arguments: str | None = None
    # The SHA-256 of the whole file on each side of an edit or a deletion. The text stays in Cursor.
    before_version: str | None = None
    after_version: str | None = None
    # Whether an edit made its file. None where Cursor does not say.
    creates_file: bool | None = None


@dataclass(slots=True)
class Message:
    kind: Kind
    text: str
    tool: ToolCall | None = None
    progress: Progress = ""
    # Added to the record's id when one record holds several messages.
    part: str = ""
    model: str | None = None
    # The paths or names of attached pictures and files.
    attachments: list[str] = field(default_factory=list)
    input_tokens: int | None = None
    output_tokens: int | None = None
    # Text from a terminal that the user added to a prompt.
    terminal_text: str | None = None

    @property
    def size(self) -> int:
        return len(self.text) + len((self.tool.output if self.tool else self.terminal_text) or "")


@dataclass(slots=True)
class Record:
    """One stored unit of a chat. With no messages, it leaves alone whatever the archive holds under its id."""

    id: str
    digest: int = 0
    time: int | None = None
    messages: list[Message] = field(default_factory=list)
    gap: Gap = ""
    # False for a leftover that the chat's order no longer names.
    listed: bool = True
    # Whether a fork or a side chat copied it from its parent.
    inherited: bool = False
    time_is_estimated: bool = False


@dataclass(frozen=True, slots=True)
class Workspace:
    id: str
    kind: str
    name: str
    path: str | None = None
    host: str | None = None
    # Every folder by which it can be found, as paths.key() spells them.
    folders: tuple[str, ...] = ()
    # Other names under which Cursor's stores refer to it.
    aliases: tuple[str, ...] = ()


class Link(NamedTuple):
    """Evidence of a chat's workspace. A lower trust number wins; the target is a workspace's id or alias."""

    trust: int
    target: str
    workspace: Workspace | None = None


@dataclass(slots=True)
class Mention:
    """What a store says about a chat, whether or not it holds the chat's messages."""

    chat_id: str
    name: str = ""
    archived: bool = False
    # A side chat has a parent and is no subagent.
    parent_id: str | None = None
    is_subagent: bool = False
    links: list[Link] = field(default_factory=list)


# Takes the digests of records that need not be parsed again, and whether to compare all of a very long chat.
RecordReader = Callable[[Mapping[str, int], bool], Iterable[Record]]


@dataclass(slots=True)
class ChatCopy:
    """One chat as one store holds it."""

    about: Mention
    layout: str
    rank: Rank
    records: RecordReader
    subtitle: str = ""
    created: int | None = None
    updated: int | None = None
    signal: Signal = ""
    # Whether the signal can be left over from the turn before.
    signal_may_lag: bool = False
    # When the run that Cursor marks as unfinished began. The mark survives a crash.
    run_started: int | None = None
    # A time that Cursor advances every minute or so while its agent works.
    heartbeat: int | None = None
    # Cursor's flag that a question or a plan awaits the user. It goes stale.
    needs_user: bool = False
    plan_is_pending: bool = False
    model: str | None = None
    branch: str | None = None
    mode: str | None = None
    # How full the model's context is, from 0 to 100.
    context_percent: float | None = None
    todos: list[Todo] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    # False when the order may lack entries, so that an absent message proves no rewind.
    order_is_whole: bool = True
    # Whether the chat's other fields suggest that it has messages.
    looks_used: bool = False
    damaged: bool = False
    # Whether some of its rows lie under keys that no reader knows.
    misread: bool = False


class FileRead(NamedTuple):
    """The text that an agent got when it read a file."""

    text: str
    is_whole: bool


@dataclass(slots=True)
class Survey:
    """The chats of a store, each with a stamp: a cheap checksum that changes when the chat does."""

    stamps: dict[str, str] = field(default_factory=dict)
    workspaces: list[Workspace] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    problems: list[Note] = field(default_factory=list)
    # False when the store was not understood, so that an absent chat proves no deletion.
    whole: bool = True


class Changes(NamedTuple):
    """The chats that may have changed since a bookmark was made."""

    # The chats that gained or lost rows, and those that the store lists as its latest.
    chat_ids: Collection[str]
    # Those of them that gained records.
    grown: Collection[str]
    # Where chats may have come or gone, the ids of all that the store may hold now.
    all_chat_ids: Collection[str] | None


@dataclass(frozen=True)
class Note:
    """A warning that goes with an answer. It never quotes chat text."""

    code: str
    text: str
