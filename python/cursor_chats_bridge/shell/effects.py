"""What a command line does to files, and the commits that it made, as far as its text and its output show."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ..text import paths
from ..text.terminal import clean_output
from . import git
from .arguments import CMDLET_OPTIONS, Arguments, split
from .patterns import compiled
from .programs import Program, programs


@dataclass(frozen=True, slots=True)
class FileEffect:
    kind: Literal["write", "delete", "move", "unknown_write"]
    # As written, joined to any change of folder in the line. It can hold wildcards and variables.
    # Empty for "unknown_write", which is a program that changes files without naming them.
    path: str = ""
    # Where a move leads. After ``mv a b``, only the disk knows whether b is the new name or a folder.
    target: str | None = None


@dataclass(frozen=True, slots=True)
class PrintedCommit:
    hash: str
    subject: str


DELETERS = ("rm", "del", "erase", "rd", "rmdir", "ri", "remove-item", "unlink", "shred", "rimraf", "trash", "git rm")
MOVERS, COPIERS = ("mv", "move", "mi", "move-item", "git mv"), ("cp", "copy", "cpi", "copy-item", "xcopy")
_CMD_BUILTINS = ("del", "erase", "rd", "rmdir", "move", "copy", "xcopy", "ren", "rename")
_NOT_A_FILE = r"(?i)/dev/(?:null|std\w+|tty|fd/)|(?:nul|con|\$null|-)$|(?:env|variable|alias|function|hk[a-z]{2}):"
_DRY_RUN = "--dry-run -whatif --help"
_UNKNOWN = FileEffect("unknown_write")

# Matched against Program.text.
_REWRITES_FILES = (
    r"(?:black|isort|ruff format|cargo fmt|rustfmt|go fmt|dotnet format|terraform fmt|deno fmt|dart format|mix format)"
    r"(?!\S)(?!.* (?:--check|--check-only|-check|--diff|--verify-no-changes|--version)(?!\S))"
    r"|(?:ruff|eslint|stylelint|biome|prettier|cargo|golangci-lint|npm|pnpm|yarn|bun) (?:.* )?--(?:fix|write)(?!\S)"
    r"|(?:prettier|gofmt|goimports|shfmt) (?:.* )?-w(?!\S)|(?:clang-format|autopep8|yapf) (?:.* )?(?:-i|--in-place)\b"
    r"|rubocop (?:.* )?(?:-[aA]|--auto-?correct)\b"
    r"|(?:npm|pnpm|yarn|bun|make|just) (?:run )?(?:format|fmt|fix|lint[:-]fix|generate|codegen)(?!\S)"
    r"|(?:patch|unzip|expand-archive|pre-commit run|go generate|go mod tidy|cargo fix)(?!\S)(?! -l)|tar -?[a-z]{0,3}x"
    r"|git (?:pull|merge|rebase|cherry-pick|revert|am|apply|clean)(?!\S)(?!.* (?:--check|--stat|-[a-z]{0,3}n)\b)"
    r"|git (?:checkout|switch) (?!-[bBcC] \S+$)|git stash(?! list| show| drop| clear)|git reset (?:.* )?--hard"
    r"|dd .*of=(?!/dev/)|find .* -(?:delete|exec (?:rm|mv|sed -i|perl -\w*i))"
)
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "bun", "deno")
_SCRIPT_WRITES = (
    r"\.write_(?:text|bytes)\(|\bopen\([^()\n]{1,200}, ?(?:mode=)?['\"][wa]|(?:write|append)File(?:Sync)?\("
    r"|File\.write|file_put_contents|shutil\.(?:move|copy|rmtree)|os\.(?:remove|rename|replace)\("
)
_DOTNET_WRITE = r"(?i)\[(?:System\.)?IO\.File\]::(?:Write|Append)All"
_COMMITTERS = ("git commit", "git cherry-pick", "git revert", "git merge", "git rebase")
_COMMIT_LINE = r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)"


@lru_cache(maxsize=4096)
def file_effects(command: str) -> list[FileEffect]:
    """What the line does to this machine's files, in order, if every program in it runs and succeeds."""
    return [effect for program in programs(command) for effect in of_program(program)]


def of_program(program: Program) -> list[FileEffect]:
    """What one program and its redirections do to this machine's files."""
    effects = [FileEffect("write", output.path) for output in program.outputs if _is_file(output.path)]
    program = git.subcommand(program)
    if program.is_remote or split(program.arguments).has(_DRY_RUN):
        return effects
    named = list(_READERS[program.name](program)) if program.name in _READERS else []
    if "xargs" in program.launchers and program.name in _READERS:
        named = [_UNKNOWN] if named or program.name in DELETERS else []
    return (named or ([_UNKNOWN] if _rewrites_files(program) else [])) + effects


def commits_made(command: str, output: str) -> list[PrintedCommit]:
    """The commits that git reported making. A quiet commit, or one whose line was cut off, is not seen."""
    if "git" not in command or not any(git.subcommand(run).name in _COMMITTERS for run in programs(command)):
        return []
    return [PrintedCommit(line[1], line[2].strip()) for line in compiled(_COMMIT_LINE).finditer(clean_output(output))]


def _is_file(path: str) -> bool:
    return bool(path) and not compiled(_NOT_A_FILE).match(path) and paths.last_part(path).lower() != "nul"


def _rewrites_files(program: Program) -> bool:
    if program.name in _INTERPRETERS:
        script = " ".join([*program.arguments, program.input_text])
        if compiled(_SCRIPT_WRITES).search(script):
            return True
    return bool(compiled(_REWRITES_FILES).match(program.text[:500]) or compiled(_DOTNET_WRITE).match(program.word))


def file_arguments(program: Program, with_value: str = "") -> Arguments:
    """A file command's arguments, with the paths that a cmdlet got by name first among the operands."""
    # PowerShell's "a, b" becomes the one word "a,b".
    words = "\0".join(program.arguments).replace(",\0", ",").split("\0") if program.arguments else []
    given = split(words, f"{CMDLET_OPTIONS} {with_value}", slashes=program.name in _CMD_BUILTINS)
    named = given.value("-path -literalpath -filepath")
    return Arguments(given.options, [named, *given.operands] if named else given.operands)


def listed(operands: list[str]) -> list[str]:
    """The paths in these operands, with PowerShell's ``a,b`` and the shell's ``src/{a,b}`` spelled out."""
    names = []
    for operand in operands:
        braces = compiled(r"([^{}]{0,200})\{([^{}]{1,500})\}([^{}]{0,200})$").match(operand)
        if braces and "," in braces[2]:
            names += [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
        else:
            names += [operand] if "$(" in operand else operand.split(",")
    return [path for path in names if _is_file(path)]


def _writes(program: Program, operands: list[str]) -> Iterator[FileEffect]:
    return (FileEffect("write", program.path(path)) for path in listed(operands))


def _delete(program: Program) -> Iterator[FileEffect]:
    given = file_arguments(program, "-n -s" if program.name == "shred" else "")
    if program.name == "git rm" and given.has("--cached -n"):
        return
    if not given.operands:
        yield _UNKNOWN
    for path in listed(given.operands):
        yield _UNKNOWN if path.startswith(("$_", "$(")) else FileEffect("delete", program.path(path))


def destinations(program: Program) -> Iterator[tuple[str, str]]:
    """Each source of a copy or a move, and where it goes."""
    given = file_arguments(program, "-t --target-directory")
    folder = given.value("-t --target-directory")
    *sources, target = [*given.operands, *filter(None, [folder or given.value("-destination")])] or [""]
    sources = listed(sources)
    is_folder = folder or len(sources) > 1 or target.endswith(("/", "\\")) or target in (".", "..", "~")
    for source in sources:
        inside = posixpath.join(target.rstrip("\\"), paths.last_part(source)).removeprefix("./")
        yield program.path(source), program.path(inside if is_folder or "*" in source else target)


def _move(program: Program) -> Iterator[FileEffect]:
    return (FileEffect("move", source, target) for source, target in destinations(program))


def _copy(program: Program) -> Iterator[FileEffect]:
    return (FileEffect("write", target) for _, target in destinations(program) if _is_file(target))


def _rename(program: Program) -> Iterator[FileEffect]:
    given = file_arguments(program)
    names = [*given.operands, *filter(None, [given.value("-newname")])]
    if len(names) == 2 and not names[0].startswith("s/"):
        old, new = names
        beside = old[: old.rfind(paths.last_part(old))] + paths.last_part(new)
        yield FileEffect("move", program.path(old), program.path(beside))
    else:
        yield _UNKNOWN


def _write(program: Program) -> Iterator[FileEffect]:
    operands = file_arguments(program, "-s --size -d -t -r").operands
    # A cmdlet's second operand is the text.
    return _writes(program, operands[:1] if "-" in program.name else operands)


def _new_item(program: Program) -> Iterator[FileEffect]:
    given = file_arguments(program)
    if not given.value("-itemtype -type").lower().startswith("d"):
        yield from _writes(program, ["/".join(filter(None, [*given.operands[:1], given.value("-name")]))])


def _edit_in_place(program: Program) -> Iterator[FileEffect]:
    if not any(compiled(r"-[Enrpsuzlw0-9]{0,6}i|--in-place").match(word) for word in program.arguments):
        return
    given = split(program.arguments, "-e -f --expression --file")
    # BSD sed takes the backup's suffix as a word of its own, which is mostly empty.
    operands = [word for word in given.operands if word not in ("", ".bak")]
    files = operands if given.value("-e -f --expression --file") else operands[1:]
    yield from _writes(program, files) if files else [_UNKNOWN]


def _download(program: Program) -> Iterator[FileEffect]:
    options = "-O --output-document -outfile" if program.name == "wget" else "-o --output -outfile"
    words = ["-o" if compiled(r"-[fsSL]+o$").match(word) else word for word in program.arguments]
    return _writes(program, [split(words, options).value(options)])


def _git_restore(program: Program) -> Iterator[FileEffect]:
    files = git.restored_paths(program)
    yield from [_UNKNOWN] if "." in files else _writes(program, files)


_READERS: dict[str, Callable[[Program], Iterator[FileEffect]]] = {
    name: reader
    for names, reader in [
        (DELETERS, _delete),
        (MOVERS, _move),
        (COPIERS, _copy),
        (("ren", "rename", "rni", "rename-item"), _rename),
        (("tee", "touch", "truncate"), _write),
        (("set-content", "add-content", "clear-content", "out-file", "tee-object", "export-csv"), _write),
        (("new-item", "ni"), _new_item),
        (("sed", "gsed", "perl"), _edit_in_place),
        (("curl", "wget", "invoke-webrequest", "iwr", "invoke-restmethod", "irm"), _download),
        (("git checkout", "git restore"), _git_restore),
    ]
    for name in names
}
