"""A few lines for the start of a Claude session: what Cursor has lately done in this project."""

from __future__ import annotations

from dataclasses import replace

from ...archive import selection
from ...archive.chats import ChatFilter
from ...archive.selection import Selection
from ...archive.workspaces import identity
from ...home import claude_sessions
from ...home.claude_sessions import Session
from ...model import Workspace
from ...text import when
from ...text.strings import counted, one_line
from ..agents import board, handoff
from ..context import QueryContext
from ..files.file_changes import file_changes
from ..lookup import checkouts, scope
from . import news
from .wording import MAX_CHATS, RECORD, changed_files, chat_label, clock_time, quoted

# Sessions that start within this time of each other are briefed on the same period.
_SAME_SITTING = 4 * when.HOUR
_MAX_EDITS = 300


def brief(context: QueryContext, session: Session) -> str:
    """The brief, which is empty if nothing happened. A session that has had one is told only of what came after."""
    context.refresh(context.now - when.DAY)
    project = scope.current_project(context)
    start = session.told_at or (_period_start(context, project) if project else context.now)
    ours = scope.within(context, project, ChatFilter(with_subagents=False))
    chosen = Selection(ours, with_inherited=False)
    chosen = replace(chosen, after_revision=session.revision) if session.told_at else replace(chosen, start=start)
    runs = board.recent_runs(context, ours)
    busy = {run.chat.number for run in runs if run.turn.is_busy}
    active = selection.chats_of(context.archive, chosen)
    here = _in_this_folder(context, active) if project else set()
    active.sort(key=lambda number: (number not in here, number not in busy, -context.chat(number).last_time))
    if not active and any(note.code in ("ImportInProgress", "StaleArchive") for note in context.warnings):
        return ""  # Not yet known, so the session stays due for its brief.
    news.mark_as_told(context, session, runs)
    if not active:
        return ""
    heading = f"Cursor worked on this project since {when.local(start):%Y-%m-%d %H:%M}"
    heading += f", in {counted(len(active), 'chat')}. As of {clock_time(context.now, context.now)}:"
    lines = [_line(context, number, chosen, number in here) for number in active[:MAX_CHATS]]
    caveats = [one_line(note.text, 300).replace("<", "\\u003c") for note in context.warnings[:2]]
    return "\n".join([heading, *lines, *caveats, f"{RECORD} The tool get_handoff has more."])


def _in_this_folder(context: QueryContext, numbers: list[int]) -> set[int]:
    """Those of the project's chats that did not run in another of its worktrees."""
    # A filter is never false, so this is the one for the folder itself.
    own = checkouts.own_folder_first(context, ["."], lambda chats: chats)
    return {number for number in numbers if own.covers(context.chat(number))}


def _period_start(context: QueryContext, project: list[Workspace]) -> int:
    """A day ago or, if that is earlier, the project's last session before this sitting: Monday covers Friday."""
    home, key = context.archive.home, f"project {min(map(identity, project))}"
    last = claude_sessions.load(home, key)
    since = last.since if context.now - last.told_at < _SAME_SITTING else last.told_at
    claude_sessions.save(home, key, Session(told_at=context.now, since=since))
    return min(since or context.now, context.now - when.DAY)


def _line(context: QueryContext, number: int, chosen: Selection, is_here: bool) -> str:
    """A chat's line. It is taken from the handoff, which costs the same however long the chat."""
    chat = context.chat(number)
    summary = handoff.build(context, chat)
    parts = [f"- {chat_label(chat)}, {summary.state}, last active {clock_time(chat.last_time, context.now)}"]
    if not is_here:
        parts.append(f"in the folder {quoted(summary.workspace_path or '', 160)}")
    if summary.latest_request:
        parts.append(f"asked {quoted(summary.latest_request, 160)}")
    edits = replace(chosen, chats=[number], states=("current",), actions=("edit", "delete"))
    latest = selection.rows(context.archive, edits, "time", _MAX_EDITS, with_output=False)
    if files := file_changes(latest, summary.workspace_path):
        parts.append(changed_files((file.path for file in files), is_partial=len(latest) == _MAX_EDITS))
    return "; ".join(parts + [f"alert: {quoted(alert, 200)}" for alert in summary.alerts[:2]])
