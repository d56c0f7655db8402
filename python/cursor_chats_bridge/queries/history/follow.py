"""Following the journal as it grows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...archive import messages, selection
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...sync import monitor, turn_state
from ...text.when import MINUTE
from .. import results
from ..context import QueryContext
from ..lookup import scope
from ..results import Message

# The chat, record, kind and path of a message. Unlike its row's id, these outlast the loss of the archive.
# A prompt that is edited and sent again may keep its record, so its text counts too.
_Key = tuple[int, str, str, str | None, int]


def looks(context: QueryContext) -> Iterator[bool]:
    """Whether a sync is due, about once a second. The archive is open only while it is, and closed in each pause."""
    for number, is_due in enumerate(monitor.looks(context.archive.home)):
        if number and (is_due or not context.archive.home.is_dir()):
            # Opens the archive again, or says that its folder has been removed.
            context.sleep(0)
        yield is_due
        context.archive.close()


class Follower:
    """Gives each selected message once, when it has settled."""

    def __init__(self, context: QueryContext, workspace: list[str] | None, chosen: Selection, last: int | None) -> None:
        self._context, self._workspace, self._chosen = context, workspace, chosen
        # A transcript gives its times to the minute.
        self._archive_id, self._earliest = context.archive.meta.archive_id, context.now - MINUTE
        self._revision, self._last_old_id = selection.high_water_mark(context.archive)
        self._unshown = selection.ids(context.archive, replace(chosen, up_to_id=self._last_old_id), "time", last)
        self._shown: set[_Key] = set()

    def messages(self) -> Iterator[Message | None]:
        """The messages, without end unless the period has one. None marks a pause, in which the caller delivers."""
        context = self._context
        for number, is_due in enumerate(looks(context)):
            is_over = self._chosen.end and context.clock() > self._chosen.end
            if is_due:
                if number:
                    context.with_recovery(self._look)
                while batch := context.with_recovery(self._take_settled):
                    yield from batch
            yield None
            if is_over and not self._unshown:
                return

    def _look(self) -> None:
        context, archive = self._context, self._context.archive
        context.refresh(self._chosen.start, again=True)
        chosen = replace(self._chosen, chats=scope.chats_in(context, self._workspace), now=context.clock())
        archive_id, revision = archive.meta.archive_id, archive.meta.revision
        if archive_id == self._archive_id:
            changed = selection.ids(archive, replace(chosen, after_revision=self._revision), "time")
            # A change to a message that was there before the start is no news, unless the user made it.
            old = messages.load(archive, [key for key in changed if key <= self._last_old_id], with_output=False)
            resent = {row.id for row in old if row.kind == "prompt"}
            self._unshown += [key for key in changed if key > self._last_old_id or key in resent]
            self._unshown = list(dict.fromkeys(self._unshown))
        else:
            # In a new archive, ids and revisions start again, and only the time tells what is new.
            self._unshown = selection.ids(
                archive, replace(chosen, start=max(chosen.start or 0, self._earliest)), "time"
            )
            self._last_old_id = selection.high_water_mark(archive).id
        # Until a new archive has had a sync, it does not hold what was written meanwhile.
        if archive.meta.last_sync:
            self._archive_id, self._revision = archive_id, revision

    def _take_settled(self) -> list[Message]:
        """The next messages that can be shown. The others stay for a later look."""
        context, taken, held = self._context, list[MessageRow](), list[int]()
        while self._unshown and not taken:
            batch, self._unshown = self._unshown[:500], self._unshown[500:]
            for row in messages.load(context.archive, batch):
                chat = context.chat(row.chat)
                if chat.excluded or row.state == "superseded" or _key(row) in self._shown:
                    continue
                if turn_state.has_settled(context.archive, chat, row, context.clock()):
                    taken.append(row)
                else:
                    held.append(row.id)
                    self._earliest = min(self._earliest, row.time)
        self._unshown = held + self._unshown
        self._shown.update(map(_key, taken))
        return list(results.messages_of(context, taken))


def _key(row: MessageRow) -> _Key:
    return row.chat, row.record, row.kind, row.path, messages.checksum(row.text) if row.kind == "prompt" else 0
