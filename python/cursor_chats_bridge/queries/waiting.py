"""Waiting for the agent's turn to end."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress

from ..archive import chats
from ..archive.connection import Busy
from ..text import when
from . import agent_state, handoff
from .handoff import Handoff
from .query_context import QueryContext

LOOK_SECONDS = 0.5
# Now and then all chats are synced, to see the subagents of a parent that is itself quiet.
_LOOKS_PER_SYNC = 60


def is_working(context: QueryContext, chat_id: str, look: int) -> bool:
    """One look, which costs a stat of the chat's files unless they have changed."""
    if look:
        with suppress(Busy):
            context.sync(only_chat=chat_id if look % _LOOKS_PER_SYNC else None, lock_seconds=LOOK_SECONDS)
    chat = chats.find(context.archive, chat_id)
    return chat is not None and agent_state.of_chat(context.archive, chat, context.clock()).state == "working"


def conclude(context: QueryContext, chat_id: str, waited: float) -> Handoff:
    found = handoff.build(context, context.find_chat(chat_id))
    if found.state == "working":
        context.warn("StillWorking", f"The agent is still working after {waited:.0f} s. Wait again to go on.")
    return found


def wait(
    context: QueryContext, *, workspace: list[str] | None = None, chat_id: list[str] | None = None, timeout: str = "10m"
) -> Iterator[Handoff | float]:
    """While it waits, it yields the share of the time that is used up."""
    seconds, started = when.parse_span(timeout) / when.SECOND, time.monotonic()
    context.refresh()
    for chat in handoff.chosen_chats(context, workspace, chat_id):
        look = 0
        while is_working(context, chat["chat_id"], look) and (spent := time.monotonic() - started) < seconds:
            yield spent / seconds
            time.sleep(min(LOOK_SECONDS, seconds - spent))
            look += 1
        yield 1.0
        context.refresh(again=look > 0)
        yield conclude(context, chat["chat_id"], time.monotonic() - started)
