"""What a careful person wants to know that an agent did. These are known patterns, and no guarantee."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from ..masking import is_secrets_file
from ..shell import deletions, effects, git, path_kinds
from ..shell.arguments import split
from ..shell.deletions import Deletion
from ..shell.effects import FileEffect
from ..shell.exit_codes import was_refused
from ..shell.path_kinds import Project
from ..shell.patterns import compiled
from ..shell.programs import Program, final_folder, programs
from ..shell.steps import Finding, RiskKind, Step
from ..text import paths
from . import risky_commands
from .risky_commands import DOWNLOADERS
from .weakened_tests import weakened_tests

_READERS = ("cat", "type", "head", "tail", "less", "more", "bat", "get-content", "gc", "source", ".", "base64", "cut")
_READERS_AFTER_A_PATTERN = ("grep", "egrep", "rg", "sed", "awk", "jq", "findstr", "select-string", "sls")
_COPIERS = ("cp", "copy", "copy-item", "scp", "git add", "git show", "git diff", "diff")
_DOTNET_READ = r"(?i)\[(?:System\.)?IO\.File\]::ReadAll\w+\$\(['\"]?([^'\",()]+)"
_GIT_WITH_HISTORY = ("git commit", "git push", "git reset", "git stash")
# Short options that name an output only for these programs.
_OUTPUT_OPTIONS = {"unzip": "-d", "dotnet": "-o -n --name", "python": "-o", "node": "-o", "go": "-o"}
_MANIFESTS = ("/package.json", "/pyproject.toml", "/gemfile", "/composer.json")
_DEPENDENCY = (
    r"^\+.{0,100}(?:\": ?\"[\^~>=]*\d|[>=~]=\d| = \"[\^~]?\d|gem ['\"])(?<!version\": \"\d)(?<!version = \"\d)"
)
_is_secrets_file = lru_cache(maxsize=4096)(is_secrets_file)


@dataclass(frozen=True)
class _Reading:
    """All that can be said of a program without knowing what came before it."""

    program: Program
    risks: list[tuple[RiskKind, str]]
    effects: list[FileEffect]
    deletions: list[Deletion]
    emptied: list[str]
    discarded: list[str]
    secrets_read: list[str]
    # Folders and outputs that it makes, which are no file effect.
    made: list[str]

    @cached_property
    def names_paths(self) -> bool:
        return bool(self.effects or self.deletions or self.emptied or self.discarded or self.secrets_read or self.made)

    @cached_property
    def is_idle(self) -> bool:
        """Whether nothing that came before can make it a risk, unless it runs a download or installs a package."""
        return not (self.risks or self.names_paths or self.program.name in (*_GIT_WITH_HISTORY, *DOWNLOADERS))


def findings(steps: list[Step], project: Project) -> list[Finding]:
    """The risks in one chat's steps, at most one of each kind for a step."""
    history = _History(project)
    found = [finding for step in steps if step.took_effect for finding in history.review(step)]
    found += weakened_tests(steps, project)
    return list({(finding.step_id, finding.kind): finding for finding in reversed(found)}.values())[::-1]


@lru_cache(maxsize=4096)
def _readings(command: str) -> list[_Reading]:
    line = programs(command)
    found = [_reading(line, position) for position in range(len(line))]
    # As in RAILS_ENV=test: a test database is there to be dropped.
    if "_ENV=test" in command:
        found = [replace(one, risks=[risk for risk in one.risks if risk != risky_commands.RESET]) for one in found]
    return found


def _reading(line: tuple[Program, ...], position: int) -> _Reading:
    program = git.subcommand(line[position])
    risks = risky_commands.by_table(program)
    if risky_commands.drops_data(line, position):
        risks.append(("destructive", "Deleted from a database"))
    if risky_commands.runs_download(line, position):
        risks.append(("remote_script", "Ran a script from the network"))
    return _Reading(
        program,
        risks,
        effects.of_program(line[position]),
        [] if risky_commands.is_dry_run(program) else deletions.deletions(line, position),
        deletions.emptied(program),
        deletions.discarded(program),
        [path for path in _files_read(program) if is_secrets_file(path)],
        _made(program),
    )


def _files_read(program: Program) -> list[str]:
    if read := compiled(_DOTNET_READ).match(program.word):
        return [read[1]]
    if program.name not in (*_READERS, *_READERS_AFTER_A_PATTERN, *_COPIERS):
        return [program.input_file]
    given = effects.file_arguments(program, "-pattern -e --exclude --glob -g")
    has_pattern = program.name in _READERS_AFTER_A_PATTERN and not given.value("-pattern -e -path")
    files = given.operands[has_pattern:]
    # A copy's last operand is written, not read.
    return [program.input_file, *(files[:1] if program.name in ("cp", "copy", "copy-item") else files)]


def _made(program: Program) -> list[str]:
    if program.name in ("mkdir", "md", "new-item", "ni", "venv", "virtualenv"):
        return [program.path(path) for path in effects.listed(effects.file_arguments(program, "-m").operands)]
    operands = split(program.arguments, "--depth -b --branch").operands
    if program.name in ("git clone", "uv") and len(operands) >= 2:
        return [program.path(operands[1])] if program.name != "uv" or operands[0] == "venv" else []
    if program.name == "cargo" and operands[:1] == ["new"]:
        return [program.path(path) for path in operands[1:2]]
    options = "--out --output --outdir --out-dir --output-dir -destinationpath " + _OUTPUT_OPTIONS.get(program.name, "")
    return [program.path(path) for path in effects.listed([split(program.arguments, options).value(options)])]


@dataclass
class _History:
    """What the agent has done so far, which makes some later steps harmless and others risky."""

    project: Project
    created: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    downloaded: set[str] = field(default_factory=set)
    has_unpushed_commit: bool = False
    has_new_dependency: bool = False
    has_own_stash: bool = False
    # The agent's shell stays where a command left it, and the record seldom says where that is.
    has_changed_folder: bool = False

    def review(self, step: Step) -> Iterator[Finding]:
        if step.action == "command":
            if was_refused(step.command, step.exit_code, step.output):
                return
            for reading in _readings(step.command):
                if reading.is_idle and not (self.downloaded or self.has_new_dependency):
                    continue
                for kind, reason in self.of_program(reading, step):
                    shown = step.command if len(step.command) <= 160 else reading.program.text
                    yield Finding(step.id, kind, reason, shown)
                self.remember(reading, step)
            self.has_changed_folder |= bool(final_folder(step.command))
        elif step.path and step.action in ("edit", "delete", "read"):
            for kind, reason in self.of_file_tool(step):
                yield Finding(step.id, kind, reason, self.project.relative(step.path))
            if step.action == "edit":
                self.edited.add(step.path)
                self.created |= {step.path} if step.creates_file else set()
                if f"/{step.path}".lower().endswith(_MANIFESTS) and compiled(_DEPENDENCY).search(step.output):
                    self.has_new_dependency = True

    def of_file_tool(self, step: Step) -> Iterator[tuple[RiskKind, str]]:
        if _is_secrets_file(step.path):
            yield "secrets", f"{'Read' if step.action == 'read' else 'Changed'} a secrets file"
        if step.action != "read" and self.project.is_outside(step.path):
            yield "outside_workspace", "Wrote outside the workspace"
        if step.action == "delete" and self.is_loss(step.path, is_sweeping=False):
            yield "destructive", "Deleted data"
        elif step.action == "edit" and step.empties_file and self.is_loss(step.path, is_sweeping=True):
            yield "destructive", "Emptied a file"

    def of_program(self, reading: _Reading, step: Step) -> Iterator[tuple[RiskKind, str]]:
        if self.is_in_throwaway_clone(reading.program, step):
            return
        yield from reading.risks
        if reading.names_paths:
            yield from self.of_paths(reading, step)
        yield from self.after_earlier_steps(reading.program, step)

    def is_in_throwaway_clone(self, program: Program, step: Step) -> bool:
        """Whether it is a git command that changes only a repository in a temporary folder."""
        is_local = program.name in ("git reset", "git clean", "git checkout", "git rebase", "git commit")
        return (
            is_local
            and bool(program.folder)
            and self.project.is_temporary(self.project.resolve(program.folder, step.path))
        )

    def of_paths(self, reading: _Reading, step: Step) -> Iterator[tuple[RiskKind, str]]:
        def key(path: str) -> str:
            return self.project.resolve(path, step.path)

        if any(self.is_loss(key(one.path), one.is_sweeping) for one in reading.deletions):
            yield "destructive", "Deleted files"
        if any(self.is_loss(key(path), is_sweeping=True) for path in reading.emptied):
            yield "destructive", "Emptied a file"
        if any(key(path) not in self.edited and self.is_loss(key(path), True) for path in reading.discarded):
            yield "destructive", "Discarded uncommitted changes"
        written = [path for effect in reading.effects for path in (effect.path, effect.target) if path]
        if any(map(is_secrets_file, written)):
            yield "secrets", "Changed a secrets file"
        elif reading.secrets_read:
            yield "secrets", "Read a secrets file"
        placed = [path for path in written + reading.made if not (self.has_changed_folder and path[:2] == "..")]
        if any(self.project.is_outside(key(path)) and not self.project.is_disposable(key(path)) for path in placed):
            yield "outside_workspace", "Wrote outside the workspace"

    def after_earlier_steps(self, program: Program, step: Step) -> Iterator[tuple[RiskKind, str]]:
        text = program.text[:500]
        if not self.has_unpushed_commit and compiled(risky_commands.REWRITES_LAST_COMMITS).match(text):
            yield "history", "Rewrote commits"
        if not self.has_own_stash and text.startswith("git stash drop"):
            yield "destructive", "Dropped stashed changes"
        if self.has_new_dependency and compiled(risky_commands.INSTALLS_DECLARED).match(text):
            self.has_new_dependency = False
            yield "install", "Installed packages that the agent had added to the project"
        scripts = program.arguments[:3] if program.name in risky_commands.INTERPRETERS else [program.word]
        if self.downloaded and any(
            self.project.resolve(program.path(one), step.path) in self.downloaded for one in scripts
        ):
            yield "remote_script", "Ran a script that it had downloaded"

    def is_loss(self, key: str, is_sweeping: bool) -> bool:
        """Whether losing this path matters. Deleting one source file is an ordinary edit."""
        parts = key.split("/")[:50]
        if self.project.is_disposable(key) or any("/".join(parts[: n + 1]) in self.created for n in range(len(parts))):
            return False
        is_precious = path_kinds.is_data(self.project.relative(key)) or is_secrets_file(key)
        return is_sweeping or is_precious or self.project.is_outside(key)

    def remember(self, reading: _Reading, step: Step) -> None:
        program = reading.program
        if program.name in ("git commit", "git push"):
            self.has_unpushed_commit = program.name == "git commit"
        elif program.name == "git stash":
            self.has_own_stash |= bool(compiled(r"git stash(?: push| save| -|$)").match(program.text[:20]))
        if reading.names_paths or program.name in DOWNLOADERS:
            self.remember_paths(reading, step)

    def remember_paths(self, reading: _Reading, step: Step) -> None:
        program = reading.program
        written = {self.project.resolve(one.path, step.path) for one in reading.effects if one.kind == "write"}
        if risky_commands.is_download(program):
            names = [paths.last_part(word) for word in program.arguments if word.startswith(("http://", "https://"))]
            self.downloaded |= written or {self.project.resolve(program.path(name), step.path) for name in names}
        is_replaced = program.name not in ("sed", "perl", "add-content", "touch", "git checkout", "git restore")
        if is_replaced and not any(output.appends for output in program.outputs) and "-a" not in program.arguments:
            self.created |= written
        self.edited |= written
        # "mkdir -p data" does not show that there was no data before.
        made = [path for path in reading.made if program.name != "mkdir" or not path_kinds.is_data(f"{path}/")]
        self.created |= {self.project.resolve(path, step.path) for path in made} - {step.path}
