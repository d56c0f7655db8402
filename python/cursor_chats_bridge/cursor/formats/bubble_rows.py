"""Fetching an editor chat's bubbles, once a layout has given their order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...model import EMPTY_VERSION, Record
from ...text import paths
from .. import bubbles, chat_fields, values, whole_files
from ..database import TOO_LARGE, Database
from ..unknown_names import UnknownNames
from ..values import Fields

# Cursor rewrites bubbles near the end of a chat. The rest of a very long one is left to the audit.
_TAIL = 1000


class Entry(NamedTuple):
    id: str
    type: Any = None
    time: Any = None
    # The bubble itself, in layouts that keep it in the document.
    body: Any = None


@dataclass
class Order:
    layout: str
    entries: list[Entry]
    whole: bool = True
    # Where the entries are only the chat's tail, the model of the turn in which they begin.
    model: str | None = None


@dataclass
class StoredChat:
    """What one read transaction saw of a chat, short of its bubbles."""

    id: str
    document: Fields
    # The chat's rows under each key prefix that a layout declares, in order of key.
    layout_rows: dict[str, list[bytes | None]] = field(default_factory=dict)
    row_ids: list[str] = field(default_factory=list)
    database: Database | None = None
    unknown: UnknownNames = field(default_factory=UnknownNames)

    @cached_property
    def originals(self) -> list[whole_files.Original]:
        return list(whole_files.originals(self.id, self.document))

    def rows(self, bubble_ids: list[str]) -> Iterator[bytes | None]:
        keys = [f"bubbleId:{self.id}:{bubble_id}" for bubble_id in bubble_ids]
        return self.database.values(keys) if self.database else iter([None] * len(keys))

    def file_text(self, key: str) -> str | None:
        """The text of a whole file, by the key of its row."""
        if key == whole_files.CONTENT_PREFIX + EMPTY_VERSION:
            return ""
        is_file = key.startswith((whole_files.CONTENT_PREFIX, "ofsContent:"))
        raw = self.database.value(key) if self.database and is_file else None
        return None if raw is None or raw == TOO_LARGE else raw.decode("utf-8", "replace")

    def original_text(self, original: whole_files.Original) -> str | None:
        return self.file_text(original.key) if original.text is None else original.text


class Layout(NamedTuple):
    """One way of storing the order of a chat's bubbles."""

    # The order, or None if the chat is not laid out this way.
    order: Callable[[StoredChat], Order | None]
    # The layout keeps rows of its own under ``<prefix>:<chat id>:``. They are read along with the document.
    key_prefixes: tuple[str, ...] = ()
    # How many bubbles the document claims, whether or not they can be found.
    claimed_count: Callable[[StoredChat], int] = lambda chat: 0
    # The key, less its prefix, of a row that the document calls for and that is absent.
    missing_key: Callable[[StoredChat], str | None] = lambda chat: None
    # The order from one bubble on, if that is certain. Of the layout's own rows, all but the last few are None.
    tail: Callable[[StoredChat, str], Order | None] = lambda chat, first_id: None


def listed_entries(headers: list[Any]) -> list[Entry]:
    return [
        Entry(bubble_id, header.get("type"), header.get("createdAt") or header.get("startedAtMs"))
        for header in values.objects(headers)
        if (bubble_id := values.identifier(header.get("bubbleId")))
    ]


def entries_from(headers: list[Any], first_id: str) -> list[Entry] | None:
    """The entries from this bubble on. None if it is not among them, or one of them is damaged."""
    for start in reversed(range(len(headers))):
        if isinstance(headers[start], dict) and headers[start].get("bubbleId") == first_id:
            entries = listed_entries(headers[start:])
            return entries if len(entries) == len(headers) - start else None
    return None


def records(chat: StoredChat, order: Order, known: Mapping[str, int], thorough: bool) -> Iterator[Record]:
    """The chat's records in order, and then the rows that the order does not name."""
    listed = {entry.id: entry for entry in order.entries}
    entries = [*listed.values(), *(Entry(row_id) for row_id in chat.row_ids if row_id not in listed)]
    tail_start = 0 if thorough else len(listed) - _TAIL
    wanted = [tail_start <= index < len(listed) or entry.id not in known for index, entry in enumerate(entries)]
    rows = chat.rows([entry.id for entry, want in zip(entries, wanted, strict=True) if want])
    inherited, reader = _inherited_count(chat, list(listed.values())), _BubbleReader(chat, known, order.model)
    # Some builds only list a parent's bubbles, and leave their rows with the parent.
    only_listed = inherited if entries and entries[0].id not in chat.row_ids else 0

    for index, entry in enumerate(entries):
        record = reader.read(entry, next(rows)) if wanted[index] else Record(entry.id)
        if index < len(listed):
            reader.give_model(entry, record)
        # Where the order has holes, a row that it does not name may well belong to one of them.
        record.listed = index < len(listed) or (not order.whole and entry.id not in known)
        record.inherited = index < inherited
        if record.gap == "missing" and (index < only_listed or not record.listed):
            record.gap = ""
        yield record


def begins_with_parents_bubbles(chat: StoredChat) -> bool:
    """Whether it is a side chat or a forked subagent."""
    is_forked = values.fields(chat.document.get("subagentInfo")).get("forkedFromComposerId")
    return bool(is_forked) or chat_fields.is_side_chat(chat.document)


def _inherited_count(chat: StoredChat, entries: list[Entry]) -> int:
    """How many of the chat's first bubbles are its parent's."""
    spawn = values.fields(chat.document.get("subagentInfo"))
    if chat_fields.is_side_chat(chat.document):
        turn_starts = [index for index, entry in enumerate(entries) if _is_prompt(entry)]
        copied_turns = max(values.integer(spawn.get("sideChatSeedTurnCount")) or 0, 0)
        return turn_starts[copied_turns] if copied_turns < len(turn_starts) else len(entries)
    return (values.integer(spawn.get("conversationLengthAtSpawn")) or 0) if begins_with_parents_bubbles(chat) else 0


def whole_bubble(chat: StoredChat, entry: Entry) -> Fields:
    """One bubble with nothing left out, from its row or from the document."""
    raw = next(chat.rows([entry.id]))
    return values.fields(_in_document(chat, entry) if raw is None else values.parse(raw))


def _in_document(chat: StoredChat, entry: Entry) -> Any:
    return entry.body if entry.body is not None else values.fields(chat.document.get("conversationMap")).get(entry.id)


class _BubbleReader:
    """Reads a chat's bubbles in order, and adds what only the document or the turn's prompt says about them."""

    def __init__(self, chat: StoredChat, known: Mapping[str, int], model: str | None) -> None:
        self._chat, self._known = chat, known
        self._surroundings = bubbles.Surroundings(chat.file_text, chat.unknown)
        self._first_edits = {original.first_edit_id for original in chat.originals}
        self._model = model
        # The turn's prompt, if it was unchanged and so has not been parsed.
        self._skipped_prompt: Entry | None = None

    def read(self, entry: Entry, raw: bytes | None) -> Record:
        if raw == TOO_LARGE:
            return Record(entry.id, gap="oversized")
        body = _in_document(self._chat, entry) if raw is None else None
        if raw is None and body is None:
            return Record(entry.id, gap="missing")
        digest = values.digest(values.dump(body).encode() if raw is None else raw)
        # The document may name a bubble as a file's first edit only after the bubble was read.
        digest += entry.id in self._first_edits and not _is_prompt(entry)
        if self._known.get(entry.id) == digest:
            return Record(entry.id)
        bubble = body if raw is None else bubbles.parse(raw)
        record = bubbles.read(entry.id, digest, bubble, self._surroundings, entry.type, entry.time)
        if self._chat.originals:
            self._give_originals(record)
        return record

    def give_model(self, entry: Entry, record: Record) -> None:
        """Gives the agent's messages the model of their turn, which Cursor records on the prompt."""
        if _is_prompt(entry) or any(message.kind == "prompt" for message in record.messages):
            self._model = record.messages[0].model if record.messages else None
            self._skipped_prompt = None if record.messages else entry
            return
        for message in record.messages:
            if self._skipped_prompt:
                self._model = bubbles.model_of(whole_bubble(self._chat, self._skipped_prompt))
                self._skipped_prompt = None
            message.model = message.model or self._model

    def _give_originals(self, record: Record) -> None:
        for call in (message.tool for message in record.messages):
            if not call or call.action not in ("edit", "delete") or not call.path:
                continue
            for original in self._chat.originals:
                if original.first_edit_id == record.id and _is_same_file(original.path, call.path):
                    if call.action == "edit" and call.creates_file is None:
                        call.creates_file = original.is_new
                    if not call.before_version:
                        text = "" if original.is_new else self._chat.original_text(original)
                        call.before_version = whole_files.version(text)


def _is_prompt(entry: Entry) -> bool:
    return (entry.body.get("type") if isinstance(entry.body, dict) else entry.type) in bubbles.USER


def _is_same_file(absolute: str | None, given: str) -> bool:
    """Whether a tool's path, which may be relative, names this file."""
    whole, ending = paths.key(absolute or ""), paths.key(given)
    return whole == ending or whole.lower().endswith("/" + ending.lower())
