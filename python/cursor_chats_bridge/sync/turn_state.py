"""Whether an agent's turn, or one of its messages, has finished, for the journal and all queries.

Cursor's own marks can be left over from a crash or from the turn before, so the messages count too.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from ..archive import chats, selection
from ..archive.chats import ChatFilter, ChatRow
from ..archive.connection import Archive
from ..archive.messages import MessageRow
from ..model import Rank
from ..text import when
from ..text.strings import one_line
from ..text.when import CLOCK_TOLERANCE, HOUR, MINUTE, SECOND

State = Literal["working", "waiting", "done", "stopped", "failed", "unknown"]

# How long a turn can show no sign of life before it is no longer taken to be running.
_SILENCE = 10 * MINUTE
_SILENCE_WITH_HEARTBEAT = 5 * MINUTE
_SILENCE_IN_TOOL_CALL = 15 * MINUTE
# The longest pause expected between a reply and the next step of the same turn.
_PAUSE = MINUTE
# The longest pause expected within a streaming reply.
_PAUSE_IN_REPLY = 5 * SECOND
# After this long without activity, a chat leaves the board, even if its agent still waits.
LEFT_BEHIND = 12 * HOUR
# How many of a chat's last messages decide its state.
_RECENT_MESSAGES = 20


@dataclass(frozen=True)
class TurnState:
    state: State
    reason: str
    # The latest sign of life, in the chat or its subagents. 0 if all are dated in the future.
    last_sign: int
    # The message that shows what the agent is doing or waiting for. It may be a subagent's.
    current: MessageRow | None = None
    # True where nothing marks the turn as running, and it is only too early to say that it is not.
    is_presumed: bool = False

    @property
    def is_busy(self) -> bool:
        return self.state in ("working", "waiting")

    def is_live(self, now: int) -> bool:
        """Whether it is working, or has been waiting for less than LEFT_BEHIND."""
        return self.is_busy and now - self.last_sign < LEFT_BEHIND

    def evidence(self, now: int) -> str:
        return self.reason + (f"; last activity {when.ago(now - self.last_sign)}" if self.last_sign else "")


def state_of_chat(archive: Archive, chat: ChatRow, now: int, ancestors: tuple[int, ...] = ()) -> TurnState:
    """The state of a chat, which is as busy as its subagents."""
    line = (*ancestors, chat.number)
    children = chats.children(archive, chat.chat_id, ChatFilter(with_deleted=False))
    helpers = [(child, state_of_chat(archive, child, now, line)) for child in children if child.number not in line]
    own = _own_state(archive, chat, now, max((helper.last_sign for _, helper in helpers), default=0))
    if own.state == "waiting" or chat.deleted:
        return own
    for wanted in ("waiting", "working"):
        for child, helper in helpers:
            if helper.state == wanted and _counts_for_parent(child, helper, chat, own, now):
                reason = f"its subagent '{one_line(child.name, 60)}' is {wanted}: {helper.reason}"
                return TurnState(helper.state, reason, own.last_sign, helper.current)
    return own


def _counts_for_parent(child: ChatRow, helper: TurnState, parent: ChatRow, own: TurnState, now: int) -> bool:
    """Whether a subagent is really busy. One that its parent has outlived often just lacks the mark of its end."""
    if helper.last_sign >= parent.last_time:
        return True
    if helper.state == "waiting":
        return own.state not in ("stopped", "failed") and helper.is_live(now)
    return child.signal == "working" or (helper.current is not None and helper.current.status == "running")


def has_settled(archive: Archive, chat: ChatRow, message: MessageRow, now: int) -> bool:
    """Whether a message will grow no further. Cursor rewrites it as it streams, and has no sure mark for the end."""
    if message.state != "current" or chat.deleted or message.position < chat.last_position:
        return True
    if message.kind == "tool":
        may_grow = message.status == "running"
    else:
        is_history = message.kind == "reply" and message.pending_since is None and chat.signal != "working"
        may_grow = message.kind in ("reply", "thinking") and message.progress in ("", "streaming") and not is_history
    if not may_grow:
        return True
    turn = _own_state(archive, chat, now, 0)
    if turn.state == "working" and turn.is_presumed and message.pending_since is not None:
        # abs(), because the clock may have stepped back.
        is_old = not message.estimated and now - message.time > _SILENCE
        return abs(now - message.pending_since) > (0 if is_old else _PAUSE_IN_REPLY)
    return turn.state != "working"


def _own_state(archive: Archive, chat: ChatRow, now: int, helpers_last_sign: int) -> TurnState:
    recent = selection.latest(archive, chat.number, _RECENT_MESSAGES)
    if not recent:
        return TurnState("unknown", "the chat has no current message", 0)
    last = recent[-1]
    # A message with no time of its own is as new as the sync that found it, unless its file's time tells.
    seen = chat.changed if last.estimated and chat.rank > Rank.MODEL_MESSAGES else chat.changed_after
    is_future = last.time > now + CLOCK_TOLERANCE
    # Archiving a chat also moves the time of its update.
    updated = chat.run_started if chat.archived else chat.updated
    signs = (last.time, updated, chat.heartbeat, chat.changed if is_future else seen, helpers_last_sign)
    last_sign = max((time for time in signs if time and time <= now + CLOCK_TOLERANCE), default=0)
    turn = _ended(chat, recent, now, last_sign) or _running(chat, recent, now, last_sign)
    if turn.state == "done" and _leaves_a_question(recent):
        return replace(turn, reason=f"{turn.reason}, with a question left unanswered")
    if chat.deleted and turn.is_busy:
        return TurnState("unknown", "the chat was deleted from Cursor before its turn was seen to end", last_sign)
    if chat.store == chats.IMPORTED and turn.is_busy and now - last_sign >= _SILENCE:
        return TurnState("unknown", "the chat was imported before its turn was seen to end", last_sign)
    return turn


def _ended(chat: ChatRow, recent: list[MessageRow], now: int, last_sign: int) -> TurnState | None:
    """The state of a turn that is over or awaits the user, if it is."""
    last, calls = recent[-1], _last_calls(recent)
    # Builds that mark a run as unfinished also keep their status up to date.
    is_status_of_earlier_turn = chat.signal_turn < chat.prompts and chat.run_started is None
    is_quiet = now - max(last.time, chat.updated or 0) > _PAUSE
    has_restarted = chat.signal == "working" and (chat.run_started or 0) > last.time + SECOND

    def state(name: State, reason: str, current: MessageRow = last) -> TurnState:
        return TurnState(name, reason, last_sign, current)

    if last.progress == "ends_in_error" and not has_restarted:
        return state("failed", one_line(last.text, 200))
    if chat.signal in ("stopped", "failed") and (
        not is_status_of_earlier_turn or is_quiet or last.status == "cancelled"
    ):
        return state(chat.signal, f"Cursor marks the run as {'aborted' if chat.signal == 'stopped' else 'failed'}")
    if chat.signal == "done" and chat.rank <= Rank.MODEL_MESSAGES and not is_status_of_earlier_turn:
        return state("done", "Cursor recorded the end of the turn")
    # A store of model messages records every result, so there a question without one is still open.
    if chat.rank == Rank.MODEL_MESSAGES and _is_question_without_outcome(last):
        return state("waiting", f"a tool call awaits the user: {last.text}")
    is_completed = chat.signal == "done" and (chat.run_started is not None and not last.is_request)
    # The agent can go on past a question, but not past an approval.
    asking = [call for call in calls if call.status == "waiting" and (call is last or call.action != "question")]
    if asking and not (is_completed and asking[-1].action != "question"):
        return state("waiting", f"a tool call awaits the user: {asking[-1].text}", asking[-1])
    if _is_flagged_as_waiting(chat, recent):
        return state("waiting", "Cursor marks the chat as needing the user")
    if last.progress == "ends_turn" and not has_restarted:
        return state("done", "Cursor recorded the end of the turn")
    # A call can stay loading for ever, but only a checkpoint saved after it shows that the status is the newer.
    may_still_run = last.status == "running" and (chat.heartbeat or 0) < last.time
    is_first_answer = chat.prompts <= 1 and last.kind == "tool" and not may_still_run
    if is_completed or (chat.signal == "done" and is_first_answer and not is_status_of_earlier_turn):
        return state("done", "Cursor marks the run as completed")
    if chat.signal == "done" and last.kind == "reply":
        # A status saved after the reply began is this turn's, unless we saw it there before the prompt.
        is_fresh = is_quiet or ((chat.updated or 0) > last.time and not is_status_of_earlier_turn)
        marks_ends = any(message.progress == "ends_turn" for message in recent)
        if is_fresh or not (last.progress == "streaming" or marks_ends):
            return state("done", "the chat ends with a reply, and Cursor marks it as completed")
    return None


def _leaves_a_question(recent: list[MessageRow]) -> bool:
    turn = takewhile(lambda message: not message.is_request, reversed(recent))
    return any(message.action == "question" and message.status == "waiting" for message in turn)


def _is_question_without_outcome(message: MessageRow) -> bool:
    return message.action == "question" and message.status == "unknown"


def _is_flagged_as_waiting(chat: ChatRow, recent: list[MessageRow]) -> bool:
    """Whether Cursor's flags say that the user is needed, and the messages do not show them to be stale."""
    if chat.plan_is_pending and chat.signal == "done":
        since_plan = takewhile(lambda message: message.action != "plan", reversed(recent))
        is_carried_out = chat.mode != "plan" and any(message.action == "edit" for message in since_plan)
        return not recent[-1].is_request and not is_carried_out
    has_gone_on = recent[-1].kind in ("reply", "thinking") or recent[-1].status == "running"
    would_show_in_messages = chat.run_started is not None or any(message.action == "question" for message in recent)
    return chat.needs_user and not has_gone_on and not would_show_in_messages


def _running(chat: ChatRow, recent: list[MessageRow], now: int, last_sign: int) -> TurnState:
    """The state of a turn that nothing shows to have ended."""
    last, idle = recent[-1], now - last_sign
    call = next((call for call in reversed(_last_calls(recent)) if call.status == "running"), None)
    is_marked = chat.signal == "working"
    turn = TurnState("working", "", last_sign, call or last)
    if _is_question_without_outcome(last) and idle > _PAUSE:
        return replace(turn, state="unknown", reason=f"nothing records whether the user has answered: {last.text}")
    if call:
        reason = f"a tool call has not finished: {call.text}"
    elif is_marked:
        reason = "Cursor marks the run as unfinished"
    elif last.kind in ("prompt", "notice"):
        reason = "the last prompt has no answer"
    elif last.kind != "reply":
        reason = f"the chat ends with {'a thought' if last.kind == 'thinking' else 'a tool call'}, not with a reply"
    elif last.progress == "streaming":
        reason = "the last reply has not been completed"
    elif idle > _PAUSE:
        return replace(
            turn, state="unknown", reason="the chat ends with a reply, but nothing records that the turn ended"
        )
    else:
        return replace(
            turn, reason="a reply has just arrived, and the turn has not been marked as ended", is_presumed=True
        )
    has_heartbeat = is_marked and chat.run_started is not None and (chat.heartbeat or 0) > chat.run_started
    # Outside the editor's database, nothing marks a call as running.
    is_in_call = call is not None or last.status == "unknown"
    if idle < (_SILENCE_IN_TOOL_CALL if is_in_call else _SILENCE_WITH_HEARTBEAT if has_heartbeat else _SILENCE):
        return replace(turn, reason=reason)
    return replace(turn, state="unknown", reason=f"{reason}, yet nothing is happening")


def _last_calls(recent: list[MessageRow]) -> list[MessageRow]:
    """The tool calls with which the chat ends. An agent starts several at once."""
    return list(takewhile(lambda message: message.kind == "tool", reversed(recent)))[::-1]
