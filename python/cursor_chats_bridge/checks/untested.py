"""The files that were changed after the last test run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..shell import path_kinds
from ..shell.effects import file_effects, of_program
from ..shell.path_kinds import Project
from ..shell.programs import programs
from ..shell.steps import Step
from .verdicts import checks


@dataclass(frozen=True)
class Untested:
    # Whether any test ran at all.
    has_test_run: bool
    # Each file's key, with the step that first changed it.
    files: dict[str, Step]


def untested_changes(steps: list[Step], project: Project) -> Untested:
    """The changes to the project's files, but for scratch files and what a formatter rewrote."""
    last_run = next((number for number in reversed(range(len(steps))) if _test_positions(steps[number])), None)
    files: dict[str, Step] = {}
    earlier = [step for step in steps[: last_run or 0] if step.creates_file or file_effects(step.command)]
    created = {key for step in earlier for kind, key in _changes(step, project, None) if _creates(step, kind)}
    for step in steps[last_run:]:
        for kind, key in _changes(step, project, max(_test_positions(step), default=None)):
            if kind == "delete" and (own := _matching(key, created)):
                files = {name: first for name, first in files.items() if name not in own}
            elif _needs_testing(key, project, with_settings=last_run is not None and not step.command):
                files.setdefault(key, step)
            if _creates(step, kind):
                created.add(key)
    return Untested(last_run is not None, files)


def _needs_testing(key: str, project: Project, with_settings: bool) -> bool:
    """Whether it is source code, or a file of settings that is no tool's dot file."""
    is_setting = with_settings and not path_kinds.is_prose(key) and "/." not in "/" + project.relative(key)
    return (path_kinds.is_source(key) or is_setting) and not (project.is_disposable(key) or project.is_outside(key))


def _matching(pattern: str, keys: set[str]) -> set[str]:
    return {key for key in keys if fnmatchcase(key, pattern)} if "*" in pattern else keys & {pattern}


def _test_positions(step: Step) -> list[int]:
    return [check.position for check in checks(step) if check.runner.kind == "test"] if step.command else []


def _creates(step: Step, kind: str) -> bool:
    return step.creates_file or (bool(step.command) and kind == "write")


def _changes(step: Step, project: Project, after: int | None) -> Iterator[tuple[str, str]]:
    """The kind and the key of each change of a step. In a command, those after the program at this position."""
    if not step.took_effect:
        return
    if step.path and step.action in ("edit", "delete"):
        yield "write" if step.action == "edit" else "delete", step.path
    effects = file_effects(step.command)
    if effects and after is not None:
        effects = [effect for program in programs(step.command)[after + 1 :] for effect in of_program(program)]
    yield from ((effect.kind, project.resolve(effect.target or effect.path, step.path)) for effect in effects)
