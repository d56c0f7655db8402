"""Whether Cursor's agent is running. Its stored status can be the previous turn's, so the messages are weighed too."""

from __future__ import annotations

from typing import NamedTuple

from ..archive.connection import Archive, Row
from ..text import when

# With no change for this long, a turn that never ended is no longer taken to be running.
_GIVEN_UP = 15 * when.MINUTE
# The longest pause expected between a reply and the next step of the same turn.
_PAUSE = when.MINUTE


class AgentState(NamedTuple):
    state: str
    evidence: str


def of_chat(archive: Archive, chat: Row, now: int) -> AgentState:
    sql = """SELECT kind, progress, status, time, action, substr(text, 1, 200) AS text FROM messages
             WHERE chat = ? AND state = 'current' AND position = ? ORDER BY id DESC"""
    last = archive.row(sql, chat["number"], chat["last_position"])
    if not last:
        return AgentState("unknown", "the chat has no current message")
    helpers = archive.value(
        "SELECT max(max(last_time, ifnull(changed, 0))) FROM chats WHERE parent_id = ?", chat["chat_id"]
    )
    idle = now - max(last["time"], chat["changed"] or 0, chat["updated"] or 0, helpers or 0)
    sql = "SELECT 1 FROM messages WHERE chat = ? AND progress = 'ends_turn' LIMIT 1"
    found = _judge(chat, last, idle, marks_turn_ends=bool(archive.value(sql, chat["number"])))
    if chat["deleted"] and found.state in ("working", "waiting"):
        return AgentState("unknown", "the chat was deleted from Cursor before its turn was seen to end")
    return AgentState(found.state, f"{found.evidence}; last activity {when.ago(idle)}")


def _judge(chat: Row, last: Row, idle: int, marks_turn_ends: bool) -> AgentState:
    signal, is_asked = chat["signal"], last["kind"] in ("prompt", "notice")
    if last["progress"] == "ends_in_error":
        return AgentState("failed", last["text"])
    if signal == "waiting":
        return AgentState("waiting", "Cursor marks the chat as needing the user")
    # A status saved after the last message began is this turn's, unless we saw it there before the prompt.
    is_left_over = chat["signal_turn"] < chat["prompts"]
    is_fresh = idle > _PAUSE or ((chat["updated"] or 0) > last["time"] and not is_left_over)
    was_cut_off = last["status"] == "cancelled" or (last["kind"] == "reply" and not is_left_over)
    if signal in ("stopped", "failed") and (is_fresh or was_cut_off):
        return AgentState(signal, f"Cursor marks the run as {'aborted' if signal == 'stopped' else 'failed'}")
    if last["status"] == "waiting":
        return AgentState("waiting", f"a tool call awaits the user: {last['text']}")
    if last["progress"] == "ends_turn":
        return AgentState("done", "Cursor recorded the end of the turn")

    if signal == "working":
        sign = "Cursor marks the chat as generating"
    elif is_asked:
        sign = "the last prompt has no answer"
    elif last["status"] == "running":
        sign = f"a tool call has not finished: {last['text']}"
    elif last["kind"] != "reply":
        sign = f"the chat ends with {'a thought' if last['kind'] == 'thinking' else 'a tool call'}, not with a reply"
    elif last["progress"] == "streaming" and not (signal == "done" and is_fresh):
        sign = "the last reply has not been completed"
    elif signal == "done" and (is_fresh or not marks_turn_ends):
        return AgentState("done", "the chat ends with a reply, and Cursor marks it as completed")
    elif idle > _PAUSE:
        return AgentState("unknown", "the chat ends with a reply, but nothing records that the turn ended")
    else:
        sign = "a reply has just arrived, and the turn has not been marked as ended"
    return (
        AgentState("working", sign) if idle < _GIVEN_UP else AgentState("unknown", f"{sign}, yet nothing is happening")
    )
