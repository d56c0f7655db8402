"""The checks of a chat in order, with what the commands around them add: the folder and a stash."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from ..shell.programs import final_folder, join, programs
from ..shell.steps import Step
from .verdicts import Check, checks, recognised

StepChecks = tuple[tuple[Step, tuple[Check, ...]], ...]


def checks_in_order(steps: Iterable[Step]) -> StepChecks:
    """Each step with its checks, without those between ``git stash`` and ``git stash pop``, which test older code."""
    return _checks_in_order(tuple(steps))


# The rules for failures, for doubts and for weakened tests walk the same steps, one after another.
@lru_cache(maxsize=2)
def _checks_in_order(steps: tuple[Step, ...]) -> StepChecks:
    runs: list[list[Check]] = []
    left_in = ""
    # The step and the program that stashed.
    stashed: tuple[int, int] | None = None
    for number, step in enumerate(steps):
        if not (step.command and step.took_effect):
            runs.append([])
            stashed = None if step.action == "edit" else stashed
            continue
        own, moved = list(checks(step)), final_folder(step.command)
        if own and left_in and not moved:
            # An agent's shell may stay where a command left it, and the record seldom says.
            own = list(_also_from(left_in, step))
        runs.append(own)
        left_in = join(step.path, moved) if moved else left_in
        for position, verb in _stash_commands(step) if "stash" in step.command else ():
            if verb in ("pop", "apply") and stashed:
                for between in range(stashed[0], number + 1):
                    runs[between] = [
                        run for run in runs[between] if not stashed < (between, run.position) < (number, position)
                    ]
            stashed = (number, position) if verb in ("push", "save") else None if verb in ("pop", "apply") else stashed
    return tuple(zip(steps, map(tuple, runs), strict=True))


@lru_cache(maxsize=512)
def _also_from(folder: str, step: Step) -> tuple[Check, ...]:
    there = recognised(step.command, folder)
    return tuple(replace(check, other_scope=there[check.position].scope) for check in checks(step))


def _stash_commands(step: Step) -> list[tuple[int, str]]:
    """The position and the verb of each ``git stash``."""
    return [
        (position, next((word for word in program.arguments[1:2] if not word.startswith("-")), "push"))
        for position, program in enumerate(programs(step.command))
        if program.name == "git" and program.arguments[:1] == ("stash",)
    ]
