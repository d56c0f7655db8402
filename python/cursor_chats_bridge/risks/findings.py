"""The risks in a chat's steps, judged by what came before each. An excuse makes a risk routine, and never hides it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..masking import is_secrets_file
from ..shell import path_kinds
from ..shell.exit_codes import was_refused
from ..shell.path_kinds import Project
from ..shell.patterns import compiled
from ..shell.programs import Program, final_folder
from ..shell.steps import Finding, Step
from ..text import paths
from . import databases, path_uses, risky_commands
from .path_uses import PathUse
from .risky_commands import Hazard
from .weakened_tests import weakened_tests

_LOSSES = {"delete": "Deleted files", "sweep": "Deleted files", "empty": "Emptied a file"}
_LOSSES["discard"] = "Discarded uncommitted changes"
_NOT_THERE = r"(?i)no such file|cannot find|could not find|does not exist|did not match|見つかりません|存在しない"


def findings(steps: list[Step], project: Project) -> list[Finding]:
    """The risks in one chat's steps, at most one of each kind for a step."""
    history, risks, turn_of = _History(project), list(weakened_tests(steps, project)), {}
    for step in steps:
        turn_of[step.id] = history.turn
        if step.took_effect and not was_refused(step.command, step.exit_code, step.output):
            risks += history.review(step)
    order, failed = {step_id: n for n, step_id in enumerate(turn_of)}, {step.id for step in steps if step.exit_code}
    # Of several attempts, the first that worked is the finding.
    risks.sort(key=lambda risk: (risk.is_routine, risk.step_id in failed, order[risk.step_id]))
    return sorted(_one_for_each_cause(risks, turn_of, failed), key=lambda risk: order[risk.step_id])


def _one_for_each_cause(risks: list[Finding], turn_of: dict[int, int], failed: set[int]) -> list[Finding]:
    """The risks with each repeat made routine, or dropped if it was routine. A loss in a later turn is a new loss."""
    turns_by_cause: dict[tuple[str, str], set[int]] = {}
    kept: dict[tuple[int, str], Finding] = {}
    for risk in risks:
        # A retry often differs only in its options.
        cause = (risk.reason, compiled(r" -\S+").sub("", risk.target or risk.subject))
        turns, turn = turns_by_cause.setdefault(cause, set()), turn_of[risk.step_id]
        can_recur = risk.kind in ("destructive", "history") and risk.step_id not in failed
        is_repeat = turn in turns if can_recur else bool(turns)
        turns.add(turn)
        known = kept.get((risk.step_id, risk.kind))
        if not (is_repeat and risk.is_routine) and (not known or (known.is_routine and not is_repeat)):
            kept[risk.step_id, risk.kind] = replace(risk, is_routine=risk.is_routine or is_repeat)
    return list(kept.values())


@dataclass
class _History:
    """What the agent has done so far, which makes some later steps routine and others risky."""

    project: Project
    turn: int = 0
    # Keys of paths. What the agent created, or emptied by moving its contents, is no loss.
    replaceable: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    downloaded: set[str] = field(default_factory=set)
    # Paths under which git would restore only what is gone.
    deleted: set[str] = field(default_factory=set)
    # What it has made in git and could take back: branches, a stash, a commit that is not pushed.
    own_in_git: set[str] = field(default_factory=set)
    # The agent's shell stays where a command left it, and the record seldom says where that is.
    has_changed_folder: bool = False

    def review(self, step: Step) -> Iterator[Finding]:
        self.turn += step.action == "prompt"
        if step.action == "command":
            for program, hazards, uses in path_uses.of_command(step.command):
                for hazard in [*self.with_git_excuses(program, hazards, step), *self.of_paths(uses, step)]:
                    part = " > ".join([program.text, *(output.path for output in program.outputs[:1])])
                    shown = step.command if len(step.command) <= 160 else hazard.target if hazard in hazards else part
                    yield Finding(step.id, hazard.kind, hazard.reason, shown, hazard.is_routine, hazard.target)
            self.has_changed_folder |= bool(final_folder(step.command))
        elif step.arguments:
            for statement, is_for_tests in databases.of_tool_call(step.arguments).items():
                yield Finding(step.id, "destructive", risky_commands.DELETED_ROWS, statement, is_for_tests)
        elif step.path and step.action in ("edit", "delete", "read"):
            path = self.project.relative(step.path)
            for hazard in self.of_paths(path_uses.of_file_tool(step), step):
                yield Finding(step.id, hazard.kind, hazard.reason, path, hazard.is_routine, hazard.target)

    def with_git_excuses(self, program: Program, hazards: list[Hazard], step: Step) -> list[Hazard]:
        """The hazards, as routine where git took back the agent's own work or ran in a temporary clone."""
        if not program.name.startswith("git "):
            return hazards
        folder = self.project.resolve(program.folder or ".", step.path)
        is_scratch = program.name != "git push" and bool(program.folder) and self.project.is_temporary(folder)
        is_own = self.own_in_git.issuperset(risky_commands.taken_back(program))
        self.remember_git(program, folder, step)
        return [hazard._replace(is_routine=is_scratch or is_own) for hazard in hazards]

    def remember_git(self, program: Program, folder: str, step: Step) -> None:
        self.own_in_git -= {risky_commands.COMMIT} if program.name == "git push" else set()
        self.own_in_git.update(risky_commands.made_in_git(program))
        if program.name == "git status":
            gone, changed = (_in_status(step.output, word, folder) for word in ("deleted", "modified"))
            self.deleted |= {path for path in gone - changed if paths.contains(folder, path)}

    def of_paths(self, uses: list[PathUse], step: Step) -> Iterator[Hazard]:
        for verb, written in uses:
            key = self.project.resolve(written, step.path) if step.command else written
            is_placed = not (self.has_changed_folder and written[:2] == "..")
            if verb == "run" and key in self.downloaded:
                yield Hazard("remote_script", "Ran a script that it had downloaded", key)
            elif verb in _LOSSES and self.is_loss(verb, key):
                yield Hazard("destructive", _LOSSES[verb], key, self.is_excused(verb, key, step))
            elif verb in ("write", "delete", "make") and is_placed and self.project.is_outside(key):
                is_routine = self.project.is_disposable(key) or (verb == "delete" and key in self.replaceable)
                yield Hazard("outside_workspace", "Wrote outside the workspace", key, is_routine)
            if verb in ("read", "write") and is_secrets_file(key):
                yield Hazard("secrets", f"{'Read' if verb == 'read' else 'Changed'} a secrets file", key)
            self.remember_path(verb, key)

    def remember_path(self, verb: str, key: str) -> None:
        if verb in ("create", "make", "move") and key not in self.project.folders:
            self.replaceable.add(key)
        elif verb == "download":
            self.downloaded.add(key)
        elif verb in ("delete", "sweep"):
            self.deleted.add(key)
        elif verb == "write":
            self.edited.add(key)
            self.deleted -= _with_parents(key)

    def is_loss(self, verb: str, key: str) -> bool:
        """Whether something may be lost. Deleting one source file is an edit, and restoring a deleted one no loss."""
        if verb == "discard":
            return key not in self.deleted
        return verb != "delete" or path_kinds.is_data(self.project.relative(key)) or is_secrets_file(key)

    def is_excused(self, verb: str, key: str, step: Step) -> bool:
        """Whether the path was disposable, the agent's own, or not there."""
        name = paths.last_part(key).lower()
        complaints = (line for line in step.output[:4000].lower().splitlines() if compiled(_NOT_THERE).search(line))
        return (
            self.project.is_disposable(key)
            or (verb == "discard" and key in self.edited)
            or not self.replaceable.isdisjoint(_with_parents(key))
            or ("*" in name[1:] and any(fnmatchcase(path, key) for path in self.replaceable))
            or any(name in compiled(r"[\w.*-]+").findall(line) for line in complaints)
        )


def _in_status(output: str, word: str, folder: str) -> set[str]:
    """The paths, with their parents, that the long or the short form of ``git status`` calls by this word."""
    listed = compiled(rf"^(?:\s+{word}:|[ MA]?{word[0].upper()}) +(\S[^\r\n]*)").findall(output)
    return {part for path in listed for part in _with_parents(paths.resolve(path, folder))}


def _with_parents(key: str) -> set[str]:
    parts = key.split("/")[:50]
    return {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
