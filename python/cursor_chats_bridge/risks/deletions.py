"""Which files a program deletes or empties."""

from __future__ import annotations

from ..shell.arguments import split
from ..shell.effects import DELETERS, file_arguments, listed
from ..shell.path_kinds import is_file
from ..shell.patterns import compiled
from ..shell.programs import Program, piped_into

_LISTERS = ("find", "get-childitem", "gci", "ls", "dir", "get-item")
_LOOPS = ("foreach-object", "foreach", "%")
_NAME_TESTS = ("-name", "-iname", "-path")
_SCRIPT_DELETES = r"(?:shutil\.rmtree|\.rmSync(?=\([^()]{1,300}recursive))\(r?['\"]([^'\"]{1,300})['\"][,)]"
_DOTNET_DELETES = r"(?i)^\[(?:System\.)?IO\.Directory\]::Delete\$\(['\"]?([^'\",()]{1,300})['\"]?, ?\$true"
# Files that are meant to be empty.
_MARKERS = ("__init__.py", ".gitkeep", ".keep", "py.typed", ".nojekyll")


def deleted(line: tuple[Program, ...], position: int) -> list[tuple[str, bool]]:
    """The paths that a program deletes, each with whether it is a whole folder or a pattern."""
    program = line[position]
    if program.name not in DELETERS or program.name == "trash":
        return [(path, True) for path in _swept(program)]
    given = file_arguments(program)
    named = [path for path in listed(given.operands) if not path.startswith(("$_", "{}"))]
    if not named or given.value("-include -filter"):
        start = position - 1 if position and line[position - 1].name in _LOOPS else position
        listers = [program] if named else [source for source in piped_into(line, start) if source.name in _LISTERS]
        return [(path, True) for lister in listers[:1] for path in _listed_by(lister)]
    is_recursive = given.has("-r -R -recurse --recursive /s") or program.name == "rimraf"
    if program.name in ("rmdir", "rd") and not is_recursive:
        return []
    return [(program.path(path), "*" in path or (is_recursive and not is_file(path))) for path in named]


def _swept(program: Program) -> list[str]:
    """The folders and patterns that a search, a mirror or a one-line script deletes."""
    words = program.arguments
    if program.name == "find" and compiled(r" -(?:delete|exec(?:dir)? (?:.{0,200}\W)?rm)\b").search(program.text):
        return [] if compiled(r" -empty| -size 0\b").search(program.text) else _listed_by(program)
    if program.name == "rsync" and any(word.startswith("--delete") for word in words):
        folders = [] if _is_build(program) else split(words, "-e --exclude").operands[-1:]
    elif program.name == "robocopy" and {"/mir", "/purge"} & {word.lower() for word in words}:
        folders = [] if _is_build(program) else list(words[1:2])
    elif program.name in ("python", "node") and words[:1] in (("-c",), ("-e",)):
        folders = compiled(_SCRIPT_DELETES).findall(" ".join(words[1:2]))
    else:
        folders = compiled(_DOTNET_DELETES).findall(program.word)
    return [program.path(folder) for folder in folders]


def _is_build(program: Program) -> bool:
    """Whether it deploys a build, whose earlier copy is no loss."""
    return bool(compiled(r" (?:\./)?(?:dist|build|out|public|_site)/? ").search(program.text))


def _listed_by(program: Program) -> list[str]:
    """What a search finds, as patterns under its folder."""
    words = program.arguments
    if program.name == "find":
        roots = [word for word in words[:1] if not word.startswith("-")]
        pairs = zip(("", *words), words, words[1:], strict=False)
        names = [name for before, test, name in pairs if test in _NAME_TESTS and before not in ("-not", "!")]
    else:
        given = file_arguments(program)
        roots, names = listed(given.operands[:1]), listed([given.value("-include -filter"), *given.operands[1:]])
    return [program.path(f"{root}/{name}") for root in roots[:9] or ["."] for name in names[:9] or [""]]


def emptied(program: Program) -> list[str]:
    """The files that the program leaves empty."""
    words = [word for word in program.arguments if word not in ("", "-n", ".")]
    files: list[str] = []
    if (program.name in ("", ":", "true", "echo", "echo.", "printf", "$null") and not words) or (
        program.name in ("cat", "type") and [word.lower() for word in words] in (["/dev/null"], ["nul"])
    ):
        files = [output.path for output in program.outputs if not output.appends]
    elif program.name == "truncate" and compiled(r" (?:-s ?|--size[= ])0\b").search(program.text):
        files = [program.path(path) for path in split(words, "-s --size").operands]
    elif program.name in ("cp", "copy") and words[:1] in (["/dev/null"], ["nul"], ["NUL"]):
        files = [program.path(path) for path in words[1:2]]
    elif program.name in ("clear-content", "clc") or (
        program.name == "set-content" and {"", "$null"} & set(program.arguments)
    ):
        files = [program.path(path) for path in file_arguments(program).operands[:1]]
    return [path for path in listed(files) if not path.endswith(_MARKERS)]
