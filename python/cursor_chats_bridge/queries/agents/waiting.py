"""Waiting for agents' turns to end."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from ...archive import chats, messages, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.selection import Selection
from ...errors import BridgeError, Busy
from ...sync import turn_state
from ...text import when
from ...text.strings import one_line
from ..context import QueryContext
from ..lookup import chat_lookup, scope
from ..results import Progress
from . import board, handoff
from .handoff import Handoff

LOOK_SECONDS = 0.5
_ACTIVITY = "Waiting for Cursor's agent"
# Now and then every store is synced, to see the subagents and new chats that are kept in other files.
_LOOKS_PER_SYNC = 60
_LONGEST_PROMPT = 1000


@dataclass(frozen=True)
class _Timer:
    """The time that a wait may take."""

    seconds: float
    started: float

    @property
    def seconds_spent(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float:
        return max(self.seconds - self.seconds_spent, 0)

    def pause(self, context: QueryContext, status: str) -> Iterator[Progress]:
        """Reports the progress, and then sleeps until the next look."""
        yield Progress(_ACTIVITY, status, min(self.seconds_spent / self.seconds, 0.99))
        context.sleep(min(LOOK_SECONDS, self.seconds_left))


@dataclass
class _Group:
    """Chats that are waited for together: one that was named, or the working agents of a workspace."""

    chat_ids: list[str]
    # Where agents that start meanwhile join it; empty for everywhere. None for a chat that was named.
    workspace: str | None = None
    # The number of prompts that each of the workspace's recent chats had at the start.
    prompts: dict[str, int] = field(default_factory=dict)
    ended: list[str] = field(default_factory=list)

    def is_over(self, needs_all: bool) -> bool:
        return len(self.ended) >= (len(self.chat_ids) if needs_all else 1)

    def should_add(self, run: board.Run, started: int) -> bool:
        """Whether another agent has begun during the wait. Its turn may be over by the time that it is seen."""
        chat = run.chat
        has_new_turn = chat.prompts > self.prompts.get(chat.chat_id, 0) and chat.last_time > started - when.MINUTE
        return chat.chat_id not in self.chat_ids and (run.turn.state == "working" or has_new_turn)


def wait(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    chat_id: list[str] | None = None,
    prompt: list[str] | None = None,
    timeout: str = "10m",
    all: bool = False,
) -> Iterator[Handoff | Progress]:
    """The handoffs of the agents waited for. While it waits, it yields the share of the time that is used up."""
    timer = _Timer(when.parse_span(timeout) / when.SECOND, time.monotonic())
    if prompt:
        begun = yield from _wait_for_prompts(context, prompt, workspace, timer)
        chat_id = [*(chat_id or []), *begun]
    groups, looks = _groups(context, workspace, chat_id) if chat_id or not prompt else [], 0
    _note_endings(context, groups)
    while (open_groups := [group for group in groups if not group.is_over(all)]) and timer.seconds_left:
        yield from timer.pause(context, "Still working")
        looks += 1
        context.with_recovery(partial(_look, context, open_groups, looks % _LOOKS_PER_SYNC == 0))
        if any(group.is_over(all) for group in open_groups):
            # The agent may have handed on to a subagent in a file that a look does not see.
            context.with_recovery(partial(_look, context, open_groups, True))
    yield Progress(_ACTIVITY, "Done", 1)
    context.refresh(again=looks > 0)
    ids = [id_ for group in groups for id_ in (group.chat_ids if all else (group.ended or group.chat_ids)[:1])]
    for chat in chat_lookup.find_chats(context, ids):
        result = handoff.build(context, chat)
        if result.state == "working":
            text = f"The agent is still working after {timer.seconds_spent:.0f} s. Wait again to go on."
            context.warn("StillWorking", text)
        yield result


def _wait_for_prompts(
    context: QueryContext, texts: list[str], workspace: list[str] | None, timer: _Timer
) -> Generator[Progress, None, list[str]]:
    """Waits until each text is in a prompt, and returns the ids of those chats in the order of the texts."""
    chat_ids: dict[str, str | None] = dict.fromkeys(text.strip() for text in texts)
    if "" in chat_ids or max(map(len, chat_ids)) > _LONGEST_PROMPT:
        raise BridgeError("BadPrompt", f"Give 1 to {_LONGEST_PROMPT:,} characters of the prompt to wait for.")
    context.refresh()
    searched_at = None
    while True:
        if searched_at != (searched_at := selection.high_water_mark(context.archive)):
            chat_ids = {text: id_ or _chat_with_prompt(context, text, workspace) for text, id_ in chat_ids.items()}
        if None not in chat_ids.values() or not timer.seconds_left:
            break
        yield from timer.pause(context, "The prompt has not been sent yet")
        # The chat can begin in any store, so all are synced.
        with suppress(Busy):
            context.sync(lock_seconds=LOOK_SECONDS)
    if missing := ", ".join(f"'{one_line(text, 40)}'" for text, id_ in chat_ids.items() if not id_):
        text = f"No prompt holds {missing} after {timer.seconds_spent:.0f} s. Send it in Cursor, and wait again."
        context.warn("NotStarted", text)
    return list(filter(None, chat_ids.values()))


def _chat_with_prompt(context: QueryContext, text: str, workspace: list[str] | None) -> str | None:
    """The id of the chat with the latest prompt that holds the text."""
    prompts = Selection(ChatFilter(with_subagents=False), ("prompt",), ("current",), with_inherited=False)
    rows = messages.load(context.archive, selection.containing(context.archive, prompts, text), with_output=False)
    # The workspace is looked up only for a match, since it may have no chat before that.
    matches = (context.chat(row.chat) for row in rows)
    return next((chat.chat_id for chat in matches if scope.chats_in(context, workspace).covers(chat)), None)


def _groups(context: QueryContext, workspace: list[str] | None, chat_id: list[str] | None) -> list[_Group]:
    if chat_id:
        return [_Group([chat.chat_id]) for chat in chat_lookup.refresh_and_find(context, chat_id)]
    context.refresh()
    groups = []
    for name in workspace or [""]:
        named = scope.chat_named_as_workspace(context, name)
        runs = [] if named else _runs(context, name)
        if working := [run.chat.chat_id for run in runs if run.turn.state == "working"]:
            groups.append(_Group(working, name, {run.chat.chat_id: run.chat.prompts for run in runs}))
        elif chat := named or board.foremost_chat(context, name):
            groups.append(_Group([chat.chat_id]))
    return groups


def _runs(context: QueryContext, workspace: str) -> list[board.Run]:
    return board.recent_runs(context, scope.chats_in(context, [workspace] if workspace else None))


def _look(context: QueryContext, groups: list[_Group], everywhere: bool) -> None:
    """Syncs the awaited chats and updates the groups. It costs a stat of their files, unless those have changed."""
    watched = [
        member.chat_id
        for chat in _chats_of(context, groups)
        for member in chats.with_descendants(context.archive, chat)
    ]
    with suppress(Busy):
        # A new archive knows no store yet.
        only_focus = not everywhere and context.archive.meta.last_sync is not None
        context.sync(focus=watched, only_focus=only_focus, lock_seconds=LOOK_SECONDS)
    if context.archive.meta.last_sync is not None:
        for group in groups:
            if group.workspace is not None:
                runs = _runs(context, group.workspace)
                group.chat_ids += [run.chat.chat_id for run in runs if group.should_add(run, context.now)]
        _note_endings(context, groups)


def _chats_of(context: QueryContext, groups: list[_Group]) -> list[ChatRow]:
    ids = (chat_id for group in groups for chat_id in group.chat_ids)
    return [chat for chat_id in ids if (chat := chats.by_id(context.archive, chat_id)) and not chat.excluded]


def _note_endings(context: QueryContext, groups: list[_Group]) -> None:
    now = context.clock()
    working = {
        chat.chat_id
        for chat in _chats_of(context, groups)
        if turn_state.state_of_chat(context.archive, chat, now).state == "working"
    }
    for group in groups:
        # In the order in which they ended. One that the user has answered is working again.
        group.ended = [chat_id for chat_id in dict.fromkeys(group.ended + group.chat_ids) if chat_id not in working]
