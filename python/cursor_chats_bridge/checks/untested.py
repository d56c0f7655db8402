"""The files that were changed after the last test run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..shell import path_kinds
from ..shell.effects import file_effects
from ..shell.path_kinds import Project
from ..shell.steps import Step
from .verdicts import checks


@dataclass(frozen=True)
class Untested:
    # Whether any test ran at all.
    has_test_run: bool
    # Each file's key, with the step that first changed it.
    files: dict[str, Step]


def untested_changes(steps: list[Step], project: Project) -> Untested:
    """The changes to the project's files, but for deleted files, scratch files and what a formatter rewrote."""
    last_run = next((number for number in reversed(range(len(steps))) if _runs_tests(steps[number])), None)
    files: dict[str, Step] = {}
    for step in steps[0 if last_run is None else last_run + 1 :]:
        for kind, key in _changes(step, project):
            if kind == "delete":
                files = {name: first for name, first in files.items() if name != key and not fnmatchcase(name, key)}
            elif _needs_testing(key, project, with_settings=last_run is not None and not step.command):
                files.setdefault(key, step)
    return Untested(last_run is not None, files)


def _needs_testing(key: str, project: Project, with_settings: bool) -> bool:
    """Whether it is source code, or a file of settings that is no tool's dot file."""
    is_setting = with_settings and not path_kinds.is_prose(key) and "/." not in "/" + project.relative(key)
    return (path_kinds.is_source(key) or is_setting) and not (project.is_disposable(key) or project.is_outside(key))


def _runs_tests(step: Step) -> bool:
    return bool(step.command) and any(check.runner.kind == "test" for check in checks(step))


def _changes(step: Step, project: Project) -> Iterator[tuple[str, str]]:
    """The kind and the key of each change of a step."""
    if not step.took_effect:
        return
    if step.path and step.action in ("edit", "delete"):
        yield "write" if step.action == "edit" else "delete", step.path
    for effect in file_effects(step.command):
        yield effect.kind, project.resolve(effect.target or effect.path, step.path)
