"""Whether some steps keep a rule, for each kind of rule that can be decided."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from ...checks.verdicts import checks
from ...shell import effects, git, path_kinds
from ...shell.path_kinds import Project
from ...shell.patterns import compiled
from ...shell.programs import Program, programs
from ...shell.steps import Step
from ...text import paths
from ...text.strings import one_line
from . import git_steps, rule_files
from .recent_turns import edits_source
from .rule_forms import ANY_CODE, MANAGER_FAMILIES, TEST_FILES, StatedRule

# The gravest first.
RuleVerdict = Literal["broken", "unchecked", "kept"]

# Matched against Program.text.
_INSTALLS = r"(?!.* (?:-g|--global|--help|--dry-run)\b)\S+(?: (?:install|i|ci|add|remove|uninstall|sync)\b|$)"
_RUNS_SCRIPT = r"\S+ (?:run|test|build)\b"
_ADDS_PACKAGE = (
    r"(?!.* (?:-g|--global|--dry-run|-r)\b)(?:(?:npm|pnpm|yarn|bun) (?:add|install|i)|(?:uv|poetry|cargo) add|go get"
    r"|composer require|dotnet add(?: \S+)? package)(?: -[DEPS]| --save\S*| --dev)* [@\w]"
)
# A version may be asked for to upgrade a package that the project has.
_NAMES_VERSION = r"\w(?:@|[=>~]=)"
_SHELL_SCRIPT = r"(?i)\.(?:sh|ps1|cmd|bat)$"
_MANIFEST = r"(?i)(?:^|/)(?:package\.json|requirements[\w-]*\.txt|pyproject\.toml|cargo\.toml|go\.mod|\w[^/]*\.csproj)$"
# A line of a manifest's diff that names a package with its version.
_DEPENDENCY_LINE = (
    r"""^([+-])\s*(?:<PackageReference Include=)?"?(?!version|node|python|edition|rust-|requires-)([@\w./-]+)"""
    r"""(?:": "[\^~]?\d|(?:\[\w+\])? ?[>=~]= ?\d| = "[\^~]?\d| v\d|" Version)"""
)
_KINDS_OF_CHECK = {"test": "test", "テスト": "test", "lint": "lint", "build": "build", "type": "types"}


@dataclass(frozen=True)
class RuleJudgement:
    verdict: RuleVerdict
    evidence: str
    # The step that broke the rule.
    step: Step | None = None

    @property
    def rank(self) -> int:
        """0 for the gravest verdict."""
        return get_args(RuleVerdict).index(self.verdict)


def judge(rule: StatedRule, steps: list[Step], project: Project, is_finished: bool) -> RuleJudgement:
    """The verdict on the steps during which a rule held. The turns in them begin with a prompt."""
    steps = [step for step in steps if step.took_effect]
    if rule.kind == "command":
        judgement = _judge_command(rule, steps, is_finished)
        scripts = (p for step in steps for p in programs(step.command) if compiled(_SHELL_SCRIPT).search(p.word))
        if judgement.verdict == "broken" and (script := next(scripts, None)):
            return RuleJudgement("unchecked", f"{one_line(script.word, 90)} may have run it")
        return judgement
    for step in reversed(steps):
        if evidence := _breach(rule, step, project):
            return RuleJudgement("broken", evidence, step)
    if rule.kind == "dependencies" and (doubtful := next(filter(_may_add_package, steps), None)):
        return RuleJudgement("unchecked", f"this may have added one: {one_line(doubtful.command or doubtful.path, 90)}")
    if rule.kind == "paths" and any(step.action == "edit" and not step.path for step in steps):
        return RuleJudgement("unchecked", "the path of an edit is not recorded")
    return RuleJudgement("kept", "no recorded command or edit goes against it")


def _changed_paths(step: Step, project: Project) -> Iterator[str]:
    """The paths, from the workspace, that a step wrote, moved or deleted in it."""
    keys = [step.path] if step.action in ("edit", "delete") and step.path else []
    for effect in () if step.exit_code or not step.command else effects.file_effects(step.command):
        keys += [project.resolve(path, step.path) for path in (effect.path, effect.target) if path]
    return (project.relative(key) for key in keys if not (project.is_outside(key) or project.is_temporary(key)))


def _breach(rule: StatedRule, step: Step, project: Project) -> str | None:
    """What a step did against a rule that forbids something."""
    if rule.kind == "paths":
        # Putting a file back is no change to it, and a new test changes none that exist.
        if "git " in step.command or (TEST_FILES in rule.names and step.creates_file):
            return None
        if rule.is_about_hand_edits and step.action != "edit":
            return None
        forbidden = (
            path for path in _changed_paths(step, project) if any(_is_named(path, name) for name in rule.names)
        )
        return next((f"changed {path}" for path in forbidden), None)
    line = [program for program in programs(step.command) if _runs_in(project, program, step)]
    if rule.kind == "git":
        verb = rule.names[0]
        has_run = git_steps.runs(step, verb) and not git_steps.refusal(step, verb)
        culprits = [program for program in line if has_run and git.subcommand(program).name == f"git {verb}"]
    elif rule.kind == "dependencies":
        if added := _added_dependencies(step):
            return f"added {', '.join(added[:3])} to {paths.last_part(step.path)}"
        adding = (program for program in line if not step.exit_code and compiled(_ADDS_PACKAGE).match(program.text))
        culprits = [program for program in adding if not compiled(_NAMES_VERSION).search(program.text)]
    else:
        culprits = [program for program in line if _is_wrong_manager(rule, program)]
    return f"ran {one_line(culprits[0].text, 100)}" if culprits else None


def _runs_in(project: Project, program: Program, step: Step) -> bool:
    """Whether a program works on the project, and not in a container, a scratch folder or another project."""
    folder = project.resolve(program.folder or ".", step.path)
    return not (program.is_remote or project.is_outside(folder) or project.is_temporary(folder))


def _is_named(path: str, name: str) -> bool:
    if name == ANY_CODE:
        return path_kinds.is_source(path)
    return path_kinds.is_test_file(path) if name == TEST_FILES else rule_files.fits(name, path)


def _is_wrong_manager(rule: StatedRule, program: Program) -> bool:
    # In "pip install uv" and "uv run pip install", one manager is serving the other.
    words = {*program.arguments, *program.launchers}
    is_serving = any(program.name in family and family & words for family in MANAGER_FAMILIES)
    forbidden = _INSTALLS if rule.is_about_installing else f"{_INSTALLS}|{_RUNS_SCRIPT}"
    return program.name in rule.rivals and not is_serving and bool(compiled(forbidden).match(program.text))


def _added_dependencies(step: Step) -> list[str]:
    is_manifest = step.action == "edit" and not step.creates_file and compiled(_MANIFEST).search(step.path)
    lines = compiled(_DEPENDENCY_LINE).findall(step.output) if is_manifest else []
    return [name for sign, name in lines if sign == "+" and ("-", name) not in lines]


def _may_add_package(step: Step) -> bool:
    if step.action == "edit":
        return bool(compiled(_MANIFEST).search(step.path))
    adds = compiled(rf"{_ADDS_PACKAGE}|pip3? install (?!-[re] )")
    return any(adds.match(program.text) for program in programs(step.command))


def _judge_command(rule: StatedRule, steps: list[Step], is_finished: bool) -> RuleJudgement:
    """Broken if the last edits reached the rule's moment, and the command did not run at all while they were made."""
    command, judgement = rule.names[0], RuleJudgement("unchecked", f"no edit has come to a {rule.moment} yet")
    # The last edit since the command ran. ``has_run`` says whether it ran earlier in that edit's turn.
    last_edit: Step | None = None
    has_edits = has_run = has_run_in_turn = False
    for step in steps:
        if step.action == "prompt":
            has_run_in_turn = False
        elif edits_source(step):
            last_edit, has_edits, has_run = step, True, has_run_in_turn
        elif step.command and _runs_command(step, command):
            last_edit, has_run, has_run_in_turn = None, True, True
        if has_edits and rule.moment != "finish" and git_steps.runs(step, rule.moment) and not step.exit_code:
            if judgement.verdict != "broken":
                judgement = _at_moment(command, f"the {rule.moment}", last_edit and step, has_run)
            has_edits = False
    if has_edits and rule.moment == "finish" and is_finished:
        return _at_moment(command, "the end", last_edit, has_run)
    return judgement


def _at_moment(command: str, moment: str, unverified: Step | None, has_run: bool) -> RuleJudgement:
    if not unverified:
        return RuleJudgement("kept", f"{command} ran between the last edit and {moment}")
    if has_run:
        return RuleJudgement("unchecked", f"{command} ran, but files were edited after it")
    return RuleJudgement("broken", f"no run of {command} between the edits and {moment}", unverified)


def _runs_command(step: Step, command: str) -> bool:
    """Whether a step may have run the command: under its name, as a check of its kind, or from a script or a hook."""
    words = [word for word in command.lower().split() if not word.startswith("-") and compiled(r"\w").search(word)]
    word = words[-1] if words else command
    kinds = {kind for name, kind in _KINDS_OF_CHECK.items() if name in command.lower()}
    lines = [program.text for program in programs(step.command) if program.name != "git"]
    started = compiled(r"^(?:[>$] .*|.*\.{5}Passed)").findall(step.output[:4000])
    return any(word in line.lower() for line in lines + started) or any(c.runner.kind in kinds for c in checks(step))
