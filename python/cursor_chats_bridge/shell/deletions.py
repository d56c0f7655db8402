"""Which files a program deletes, empties or discards the changes of."""

from __future__ import annotations

from dataclasses import dataclass

from . import git
from .arguments import split
from .effects import DELETERS, file_arguments, listed
from .path_kinds import is_source
from .patterns import compiled
from .programs import Program, piped_into

_LISTERS = ("find", "get-childitem", "gci", "ls", "dir", "get-item")
_LOOPS = ("foreach-object", "foreach", "%")
_NAME_TESTS = ("-name", "-iname", "-path")
_SCRIPT_DELETES = r"(?:shutil\.rmtree|\.rmSync(?=\([^()]{1,300}recursive))\(r?['\"]([^'\"]{1,300})['\"][,)]"
_DOTNET_DELETES = r"(?i)^\[(?:System\.)?IO\.Directory\]::Delete\$\(['\"]?([^'\",()]{1,300})['\"]?, ?\$true"
# Files that are meant to be empty.
_MARKERS = ("__init__.py", ".gitkeep", ".keep", "py.typed", ".nojekyll")


@dataclass(frozen=True, slots=True)
class Deletion:
    # As written, joined to any change of folder in the line.
    path: str
    # Whether it takes whole folders, or every file that fits a pattern.
    is_sweeping: bool


def deletions(line: tuple[Program, ...], position: int) -> list[Deletion]:
    program = line[position]
    if program.name == "find" and compiled(r" -(?:delete|exec(?:dir)? rm)\b").search(program.text):
        return [] if "-empty" in program.arguments else _listed_by(program)
    if program.name == "rsync" and any(word.startswith("--delete") for word in program.arguments):
        target = split(program.arguments, "-e --exclude").operands[-1:]
        return [] if _is_build(program) else [Deletion(program.path(path), True) for path in target]
    if program.name == "robocopy" and {"/mir", "/purge"} & {word.lower() for word in program.arguments}:
        return [] if _is_build(program) else [Deletion(program.path(path), True) for path in program.arguments[1:2]]
    if folders := _deleted_by_code(program):
        return [Deletion(program.path(path), True) for path in folders]
    if program.name not in DELETERS or program.name == "trash":
        return []
    given = file_arguments(program)
    named = [path for path in listed(given.operands) if not path.startswith(("$_", "{}"))]
    if not named:
        start = position - 1 if position and line[position - 1].name in _LOOPS else position
        return next((_listed_by(one) for one in piped_into(line, start) if one.name in _LISTERS), [])
    if given.value("-include -filter"):
        return _listed_by(program)
    is_recursive = given.has("-r -R -recurse --recursive /s") or program.name == "rimraf"
    if program.name in ("rmdir", "rd") and not is_recursive:
        return []
    return [Deletion(program.path(path), "*" in path or (is_recursive and not is_source(path))) for path in named]


def _deleted_by_code(program: Program) -> list[str]:
    """The folders that a one-line script, or a call of .NET, names and deletes."""
    if program.name in ("python", "node") and program.arguments[:1] in (("-c",), ("-e",)):
        return compiled(_SCRIPT_DELETES).findall(" ".join(program.arguments[1:2]))
    return compiled(_DOTNET_DELETES).findall(program.word)


def _is_build(program: Program) -> bool:
    """Whether it deploys a build, whose earlier copy is no loss."""
    return bool(compiled(r" (?:\./)?(?:dist|build|out|public|_site)/? ").search(program.text))


def _listed_by(program: Program) -> list[Deletion]:
    """What a search finds, as patterns under its folder."""
    words = program.arguments
    if program.name == "find":
        roots = [word for word in words[:1] if not word.startswith("-")]
        pairs = zip(("", *words), words, words[1:], strict=False)
        names = [name for before, test, name in pairs if test in _NAME_TESTS and before not in ("-not", "!")]
    else:
        given = file_arguments(program)
        roots, names = listed(given.operands[:1]), listed([given.value("-include -filter"), *given.operands[1:]])
    return [Deletion(program.path(f"{root}/{name}"), True) for root in roots[:9] or ["."] for name in names[:9] or [""]]


def emptied(program: Program) -> list[str]:
    """The files that the program leaves empty."""
    words = [word for word in program.arguments if word not in ("", "-n", ".")]
    found: list[str] = []
    if (program.name in ("", ":", "true", "echo", "echo.", "printf", "$null") and not words) or (
        program.name in ("cat", "type") and [word.lower() for word in words] in (["/dev/null"], ["nul"])
    ):
        found = [output.path for output in program.outputs if not output.appends]
    elif program.name == "truncate" and compiled(r" (?:-s ?|--size[= ])0\b").search(program.text):
        found = [program.path(path) for path in split(words, "-s --size").operands]
    elif program.name in ("cp", "copy") and words[:1] in (["/dev/null"], ["nul"], ["NUL"]):
        found = [program.path(path) for path in words[1:2]]
    elif program.name in ("clear-content", "clc") or (
        program.name == "set-content" and {"", "$null"} & set(program.arguments)
    ):
        found = [program.path(path) for path in file_arguments(program).operands[:1]]
    return [path for path in listed(found) if not path.endswith(_MARKERS)]


def discarded(program: Program) -> list[str]:
    """The files and folders whose uncommitted changes git is told to throw away."""
    settles_conflict = split(program.arguments).has("--ours --theirs")
    return [] if settles_conflict else [program.path(path) for path in git.restored_paths(program)]
