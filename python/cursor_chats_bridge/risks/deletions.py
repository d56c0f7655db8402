"""Which files a program deletes or empties."""

from __future__ import annotations

from ..shell.effects import DELETERS, file_arguments, listed
from ..shell.path_kinds import is_file
from ..shell.patterns import compiled
from ..shell.programs import Program, piped_into

_LISTERS = ("find", "get-childitem", "gci", "ls", "dir", "get-item")
_LOOPS = ("foreach-object", "foreach", "%")
_NAME_TESTS = ("-name", "-iname", "-path")
_FIND_DELETES = r"(?!.* -(?:empty|size 0)\b).* -(?:delete|exec(?:dir)? (?:.{0,200}\W)?rm)\b"
_PRINT_NOTHING = ("", ":", "true", "echo", "echo.", "printf", "$null")
# Files that are meant to be empty.
_MARKERS = ("__init__.py", ".gitkeep", ".keep", "py.typed", ".nojekyll")


def deleted(line: tuple[Program, ...], position: int) -> list[tuple[str, bool]]:
    """The paths that a program deletes, each with whether it is a whole folder or a pattern."""
    program = line[position]
    if program.name == "find" and compiled(_FIND_DELETES).match(program.text):
        return [(path, True) for path in _listed_by(program)]
    if program.name not in DELETERS or program.name == "trash":
        return []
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
    if (program.name in _PRINT_NOTHING and not words) or program.text == "cat /dev/null":
        files = [output.path for output in program.outputs if not output.appends]
    elif program.name == "clear-content" or (program.name == "set-content" and {"", "$null"} & {*program.arguments}):
        files = [program.path(path) for path in file_arguments(program).operands[:1]]
    return [path for path in listed(files) if not path.endswith(_MARKERS)]
