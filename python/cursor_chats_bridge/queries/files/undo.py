"""Undoing and redoing an agent's turn, while keeping everything done since."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import partial

from ...archive import chats
from ...errors import BridgeError
from ...sync import turn_state
from ...text import paths
from ...text.strings import counted, one_line
from .. import results
from ..context import QueryContext
from ..results import InChat
from . import file_lookup, file_writer, shell_changes, turn_calls, turn_files, undo_scope, working_tree
from .file_writer import Backups
from .undo_plan import OBSTACLES, Direction, PlannedFile, Planner
from .undo_scope import PipedItem, UndoScope


@dataclass(frozen=True)
class FileUndo(InChat):
    path: str
    # revert, reapply, merge, delete, restore, rename or unchanged; conflict, unknown or outside for one left alone.
    action: str
    reason: str | None
    # The copy of the file from before it was changed.
    backup: str | None
    # The folder that holds the copies of all the files.
    backup_folder: str | None
    # The turn and its prompt. None for several turns.
    turn: int | None
    request: str | None
    # The first call that changed the file.
    message_id: str
    # Changes whenever the files or what would be done to them change.
    plan_id: str


def _change_turn(
    direction: Direction,
    context: QueryContext,
    *,
    workspace: str | None = None,
    chat_id: list[str] | None = None,
    turn: str | int | None = None,
    path: list[str] | None = None,
    force: bool = False,
    items: list[PipedItem] | None = None,
    plan_id: str | None = None,
    what_if: bool = False,
) -> list[FileUndo]:
    """The plan for each file. Given the ``plan_id`` of an earlier answer, it carries that plan out.

    An interrupted run is rolled back first. With ``what_if`` it is not, and the plan is the one that would follow.
    """
    if not what_if:
        file_writer.roll_back_interrupted(context)
    wanted = file_lookup.tidy(path or [])
    chosen = undo_scope.choose(context, workspace, chat_id, turn, wanted, items or [])
    plan = _plan(context, chosen, direction) if chosen else []
    if plan_id and plan_id != _plan_id(plan):
        text = "The files or the chat changed after the plan was made, so nothing was changed. Run it again."
        raise BridgeError("PlanChanged", text, "InvalidOperation")
    if not chosen or not plan:
        filters = {"workspace": workspace or (None if chat_id else "."), "chat": chat_id, "turn": turn, "path": wanted}
        context.explain_empty(f"change of a file to {direction}", dict(filters))
        return []
    if not plan_id:
        _warn_of_limits(context, chosen, direction)
        if not turn and not items and all(planned.action == "unchanged" for planned in plan):
            context.warn("NothingToChange", f"The latest turn has nothing to {direction}. For another, give -Turn.")
    elif not force:
        _refuse_obstacles(chosen, plan, direction)
    writes = [write for planned in plan for write in planned.writes]
    return _results(context, chosen, plan, file_writer.write_all(context, writes if plan_id else []))


undo_turn = partial(_change_turn, "undo")
redo_turn = partial(_change_turn, "redo")


def _results(context: QueryContext, chosen: UndoScope, plan: list[PlannedFile], backups: Backups) -> list[FileUndo]:
    turns = list({call.turn.number: call.turn for call in chosen.calls}.values())
    request = turns[0].request if len(turns) == 1 else None
    label, plan_id = results.in_chat(context, chosen.chat), _plan_id(plan)
    return [
        FileUndo(
            *label,
            path=chosen.tree.shown(planned.path),
            action=planned.action,
            reason=planned.reason or None,
            backup=next(filter(None, (backups.copies.get(write.path) for write in planned.writes)), None),
            backup_folder=backups.folder,
            turn=turns[0].number if len(turns) == 1 else None,
            request=one_line(request.text, 200) if request else None,
            message_id=planned.file.calls[0].row.message_id,
            plan_id=plan_id,
        )
        for planned in plan
    ]


def _plan(context: QueryContext, chosen: UndoScope, direction: Direction) -> list[PlannedFile]:
    if chosen.files and not chosen.tree.is_present:
        folder = one_line(chosen.tree.folder or "which is not known", 200)
        text = f"The chat's workspace ({folder}) is not a folder on this machine, so its files cannot be changed."
        raise BridgeError("WorkspaceNotHere", text, "ObjectNotFound")
    _refuse_busy_agents(context, chosen)
    return Planner(context, chosen.chat, chosen.tree, direction, chosen.later_calls).plan(chosen.files)


def _warn_of_limits(context: QueryContext, chosen: UndoScope, direction: Direction) -> None:
    context.warn_if_incomplete([chosen.chat])
    if commands := shell_changes.listed(turn_files.lasting_commands(chosen.calls, chosen.tree), limit=20):
        outcome = "are not taken back" if direction == "undo" else "are not run again"
        context.warn("LastingCommands", f"These commands {outcome}: {commands}")


def _plan_id(plan: list[PlannedFile]) -> str:
    steps = [(planned.path, planned.action, planned.writes) for planned in plan]
    return hashlib.sha256(repr(steps).encode()).hexdigest()


def _refuse_obstacles(chosen: UndoScope, plan: list[PlannedFile], direction: Direction) -> None:
    if blocked := [planned for planned in plan if planned.action in OBSTACLES]:
        lines = [f"Nothing was changed, because {counted(len(blocked), 'file')} cannot be {direction}ne:"]
        lines += [f"  {one_line(chosen.tree.shown(planned.path), 200)}: {planned.reason}" for planned in blocked]
        lines.append("-Force does the rest and leaves these alone. Restore-CursorFile gives a file's earlier text.")
        raise BridgeError("CannotUndo", "\n".join(lines), "InvalidOperation")


def _refuse_busy_agents(context: QueryContext, chosen: UndoScope) -> None:
    """Raises if the running turn of any agent has touched one of the files."""
    now, keys = context.clock(), {key for file in chosen.files for key in file.keys}
    touched = chats.touched_since(context.archive, now - turn_state.LEFT_BEHIND)
    for chat in dict.fromkeys(turn_calls.main_chat(context, chat.number) for chat in touched):
        if chat.deleted or not turn_state.state_of_chat(context.archive, chat, now).is_live(now):
            continue
        tree, running = working_tree.tree_of_chat(context, chat), turn_calls.turns(context, chat)[-1]
        calls = [call for call in turn_calls.calls_of_chat(context, chat) if call.turn.key == running.key]
        busy = {paths.resolve(call.row.path, tree.folder) for call in calls if call.row.path}
        busy.update(*(file.keys for file in turn_files.turn_files(calls, tree)))
        if tree.host == chosen.tree.host and (shared := sorted(keys & busy)):
            text = f"The agent of '{one_line(chat.name or chat.chat_id, 60)}' is at work on {one_line(shared[0], 200)}."
            raise BridgeError("AgentBusy", f"{text} Stop it in Cursor, or use Wait-CursorAgent.", "ResourceBusy")
