"""Finding out where a chat worked before any of it is stored, so that exclusions fail closed."""

from __future__ import annotations

from dataclasses import replace

from ..archive import chats, messages, named_paths
from ..archive.connection import Archive
from ..archive.content import PreparedMessage
from ..archive.ingest.attribution import Attribution
from ..cursor.stores import Store
from ..model import ChatCopy, Message
from ..text.when import CLOCK_TOLERANCE, MINUTE

# How long a turn with no mark of its end can be silent before it counts as ended: after a reply, and otherwise.
_SILENCE_AFTER_REPLY, _SILENCE = MINUTE, 15 * MINUTE


def must_wait(
    archive: Archive, attribution: Attribution, store: Store, copy: ChatCopy, now: int, thorough: bool
) -> bool:
    """Records the copy's workspaces and files. Returns whether it must not be stored until its place is known."""
    if not attribution.exclusions:
        return False
    # A subagent is read before its parent, and may name no workspace.
    parent = store.read(copy.about.parent_id) if copy.about.parent_id and store.stamps_miss_rewrites else None
    is_unsettled = [_screen(archive, attribution, store, each, now, thorough) for each in (parent, copy) if each]
    if any(is_unsettled) and not chats.by_id(archive, copy.about.chat_id):
        attribution.waiting_chats.add(copy.about.chat_id)
        return True
    return False


def _screen(archive: Archive, attribution: Attribution, store: Store, copy: ChatCopy, now: int, thorough: bool) -> bool:
    """Records where one copy worked. Returns whether it may yet turn out to be excluded."""
    chat_id = copy.about.chat_id
    if attribution.remember(store.key, copy.rank, replace(copy.about, name="")):
        return False
    files, last, times = set[str](), None, [copy.updated, copy.heartbeat]
    for record in copy.records(messages.digests(archive, chats.number_of(chat_id)), thorough):
        files.update(path for message in record.messages for path in _paths_of(message))
        if record.messages and record.listed:
            last = record.messages[-1]
            times.append(record.time)
    if attribution.remember_files(chat_id, files) or not last:
        return False
    last_sign = max((time for time in times if time and time <= now + CLOCK_TOLERANCE), default=0)
    is_running = not _has_ended(copy, last, now - last_sign)
    return attribution.is_in_unseen_folder(chat_id) or (is_running and not attribution.has_known_place(chat_id))


def _paths_of(message: Message) -> list[str]:
    if isinstance(message, PreparedMessage) and (content := message.content):
        return named_paths.of_message(content.path, content.command, content.attachment_names)
    call = message.tool
    return named_paths.of_message(call.path, call.command, message.attachments) if call else message.attachments


def _has_ended(copy: ChatCopy, last: Message, silence: int) -> bool:
    progress = last.content.progress if isinstance(last, PreparedMessage) and last.content else last.progress
    is_reply = last.kind == "reply" and progress != "streaming" and copy.signal != "working"
    is_marked = copy.signal in ("done", "stopped", "failed") and (is_reply or not copy.signal_may_lag)
    return (
        progress in ("ends_turn", "ends_in_error")
        or (is_marked and last.kind != "prompt")
        or silence > (_SILENCE_AFTER_REPLY if is_reply else _SILENCE)
    )
