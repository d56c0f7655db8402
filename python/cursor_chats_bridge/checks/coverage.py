"""Recognising a runner in a command line, and how much of a project its run covers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ..shell.arguments import leading_options, split
from ..shell.patterns import compiled
from ..shell.programs import Program, join
from ..text import paths
from .runners import COMMON_OPTIONS, RUNNERS, Runner

_ANY_RUNNER = "|".join(rf"({runner.command})(?!\S)" for runner in RUNNERS)
_RUNS_NOTHING = (
    "-h --help --version -version --collect-only --co --list --listtests --list-tests -list --no-run --dry-run "
    "--fixtures --markers --showconfig --init --print-config"
)
# Programs that take options before their subcommand.
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "gmake")
_FOLDER_OPTIONS = "--prefix -C --dir --cwd --directory --build"
_PACKAGE_OPTIONS = "--filter -F -w --workspace"
_CRATE_OPTIONS = "-p --package"
# Words that select nothing: numbers, switches, variables, Vitest's "run" and MSBuild's options.
_NO_TARGET = r"(?:[\d.]*\d%?|true|false|auto|run|\w+=.*|/\w+:.*|/(?:m|nologo|warnaserror|restore))$"
# A task's variables that select tests, as in "make test TESTS=a.py".
_SELECTING_VARIABLE = r"(?:TESTS?|FILTER|PKG|FILES?|SPEC)=.|\w*(?:ARGS|OPTS|FLAGS)=.*(?:-k |-run |\.py\b)"
# The environment variables from which a runner takes further options.
_OPTION_VARIABLES = ("pytest_addopts", "goflags", "maven_args", "spec_opts")
# Suites that a project's plain test script usually leaves out.
_SEPARATE_SUITE = r"e2e|integration|smoke|acceptance"


@dataclass(frozen=True, slots=True)
class Coverage:
    """The files, tests and packages that a run was asked to check."""

    folder: str
    # Keys of the files and folders, with a test's name as a further component. The folder itself if none was named.
    targets: frozenset[str]
    filters: frozenset[str] = frozenset()
    separate_suite: str = ""

    def covers(self, other: Coverage, by_name: bool) -> bool:
        """Whether it includes all of the other. With ``by_name``, a target selects any path that contains it."""

        def contains(wide: str, narrow: str) -> bool:
            is_named = by_name and wide != self.folder and paths.relative(wide, self.folder) in narrow
            is_matched = "*" in wide and fnmatchcase(narrow, wide)
            is_inside = (wide == "." and not paths.is_absolute(narrow)) or paths.contains(wide, narrow)
            return is_inside or is_named or is_matched

        return (
            self.filters <= other.filters
            and self.separate_suite == other.separate_suite
            and all(any(contains(wide, narrow) for wide in self.targets) for narrow in other.targets)
        )


def recognise(program: Program, folder: str) -> tuple[Runner, Coverage] | None:
    """A program's runner and what it checks, or None for any other program. ``folder`` is where the line began."""
    early, words = _split_at_subcommand(program)
    line = " ".join([program.name, *(word[:200].replace(" ", "_") or "''" for word in words)])
    match = compiled(_ANY_RUNNER).match(line)
    if not match or not match.lastindex or split([word for word in early + words if word != "--"]).has(_RUNS_NOTHING):
        return None
    runner, command = RUNNERS[match.lastindex - 1], match[0].split(" ")
    # A folder inside a container says nothing about the project's.
    moved = "" if program.is_remote and program.folder.startswith("/") else program.folder
    folder = join(folder, moved) if moved else folder
    if runner.operands == "file":
        file = words[len(command) - 2] if command[1:] else program.word
        return runner, Coverage(paths.key(folder or "."), frozenset([_target(runner, file, folder)]))
    scope = _scope(runner, command[-1], early + words[len(command) - 1 :], folder)
    # What xargs or the environment selects is not known, so either counts as a filter.
    unseen = {f"{name}={value}" for name, value in program.variables if name in _OPTION_VARIABLES}
    return runner, replace(scope, filters=scope.filters | unseen | {"xargs"}.intersection(program.launchers))


def _split_at_subcommand(program: Program) -> tuple[list[str], list[str]]:
    """The options before a program's subcommand, and the words from there on."""
    # To pnpm, -w is the workspace's root and takes no value.
    words = [word for word in program.arguments[:100] if (program.name, word) != ("pnpm", "-w")]
    if program.name == "yarn" and words[:1] == ["workspace"] and words[2:]:
        return ["--workspace", words[1]], words[2:]
    with_value = f"{_FOLDER_OPTIONS} {_PACKAGE_OPTIONS} -f"
    rest = leading_options(words, with_value)[1] if program.name in _SCRIPT_RUNNERS else words
    return words[: len(words) - len(rest)], rest


def _scope(runner: Runner, subcommand: str, words: list[str], folder: str) -> Coverage:
    filters = runner.filters.replace("=", "")
    with_value = [name[:-1] for name in runner.filters.split() if name.endswith("=")]
    is_script, crate_options = runner.is_script, _CRATE_OPTIONS if runner.command.startswith("cargo") else ""
    package_options = _PACKAGE_OPTIONS if is_script and runner.language == "js" else crate_options
    locations = f"{_FOLDER_OPTIONS if is_script else ''} {package_options}"
    given = split(
        [word for word in words if word != "--"], " ".join([*with_value, runner.with_value, COMMON_OPTIONS, locations])
    )
    if is_script and given.value(_FOLDER_OPTIONS):
        folder = join(folder, given.value(_FOLDER_OPTIONS))
    # A package or a crate counts as a subfolder of its name. "@shop/web..." is web with those on which it depends.
    packages = sorted(paths.last_part(name.removesuffix("...")) for name in given.values(package_options))
    folder = paths.key(join(folder, ",".join(packages)) or ".")
    named = [name for name in filters.split() if given.has(name) and name not in package_options.split()]
    chosen = {f"{name}={','.join(sorted(given.values(name)))}" for name in named}
    chosen |= {word for word in words if compiled(r"-[km][^\s=]").match(word) and word[:2] in with_value}
    chosen |= {word for word in words if is_script and compiled(_SELECTING_VARIABLE).match(word)}
    suite = compiled(_SEPARATE_SUITE).search(subcommand)
    if is_script and compiled(r"\w[:_-](?!(?:all|ci|run|fix|check|cov\w*|verbose)$)").search(subcommand[3:]):
        chosen |= {subcommand} if runner.name != "test script" and runner.kind != "types" else set()
    operands = [word for word in given.operands if not compiled(_NO_TARGET).match(word)]
    if runner.operands == "goals":
        chosen |= {word.rpartition(":")[0] for word in operands if word.startswith(":")}
        operands = []
    targets = {_target(runner, part, folder) for word in operands for part in word.split(",") if part}
    default = _target(runner, ".", folder)
    return Coverage(folder, frozenset(targets or [default]), frozenset(chosen), suite[0] if suite else "")


def _target(runner: Runner, operand: str, folder: str) -> str:
    if runner.operands == "packages":
        operand = operand.removesuffix("...") or "." if operand.endswith("...") else operand + "/*.go"
    elif runner.operands == "modules" and operand != "." and not paths.looks_like_path(operand):
        operand = operand.removesuffix(".py").replace(".", "/")
    operand = compiled(r"\.py(?=::|$)|[\\/]\*\*.*").sub("", operand)
    # The name or the line of a test, and its parameters, are further components.
    operand = compiled(r"::|(?<=\w\w):(?=\d)|(?=\[)").sub("/", operand)
    target = paths.resolve(operand or ".", folder)
    if compiled(r"\.(?:slnx?|\w\wproj)$|tsconfig[\w.]*json$").search(target):
        return paths.key(target + "/..")
    # A project's folder of tests is all of its tests.
    is_every_test = runner.kind == "test" and paths.last_part(target).lower() in ("tests", "test", "spec", "t")
    return paths.key(target + "/..") if is_every_test else target
