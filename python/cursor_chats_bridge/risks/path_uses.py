"""What a step does to each path that it names, before anything is known of the steps around it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from ..shell import effects, git, path_kinds
from ..shell.arguments import split
from ..shell.patterns import compiled
from ..shell.programs import Program, programs
from ..shell.steps import Step
from ..text import paths
from . import deletions, risky_commands
from .risky_commands import Hazard

# A sweep deletes a whole folder, or every file that fits a pattern. To make is to create a folder or an output.
Verb = Literal["read", "write", "create", "make", "move", "download", "run", "delete", "sweep", "empty", "discard"]
PathUse = tuple[Verb, str]

_READERS = ("cat", "type", "head", "tail", "less", "more", "bat", "get-content", "gc", "source", ".", "base64", "cut")
_PASS_ON = ("scp", "git add", "git show", "git diff", "diff")
_READERS_AFTER_A_PATTERN = ("grep", "egrep", "rg", "sed", "awk", "jq", "findstr", "select-string", "sls")
_CHANGE_IN_PLACE = ("sed", "perl", "add-content", "touch", "git checkout", "git restore")
# Short options that name an output only for these programs.
_OUTPUT_OPTIONS = {"unzip": "-d", "dotnet": "-o -n --name", "python": "-o", "node": "-o", "go": "-o"}


@lru_cache(maxsize=4096)
def of_command(command: str) -> list[tuple[Program, list[Hazard], list[PathUse]]]:
    """Each program of a command line, with its risks and its paths. Git's subcommand is part of its name."""
    line, readings = programs(command), []
    for position, program in enumerate(map(git.subcommand, line)):
        if not risky_commands.is_dry_run(program):
            hazards = risky_commands.hazards(command, line, position)
            readings.append((program, hazards, [*_losses(line, position), *_other_uses(program)]))
    return readings


def of_file_tool(step: Step) -> list[PathUse]:
    if step.action != "edit":
        return [("read" if step.action == "read" else "delete", step.path)]
    verbs: dict[Verb, bool] = {"empty": step.empties_file, "write": True, "create": step.creates_file}
    return [(verb, step.path) for verb, applies in verbs.items() if applies]


def _losses(line: tuple[Program, ...], position: int) -> Iterator[PathUse]:
    program = git.subcommand(line[position])
    yield from (("sweep" if is_sweep else "delete", path) for path, is_sweep in deletions.deleted(line, position))
    yield from (("empty", path) for path in deletions.emptied(program))
    # Taking one side of a conflict is how a file is merged. For a whole tree, it drops the other side unseen.
    settles_conflict = split(program.arguments).has("--ours --theirs")
    restored = [path for path in git.restored_paths(program) if not (settles_conflict and path_kinds.is_file(path))]
    yield from (("discard", program.path(path)) for path in restored)


def _other_uses(program: Program) -> Iterator[PathUse]:
    yield from (("read", program.path(path)) for path in _files_read(program))
    scripts = program.arguments[:3] if program.name in risky_commands.INTERPRETERS else [program.word]
    yield from (("run", program.path(script)) for script in scripts if script)
    changes = effects.of_program(program)
    written = [change.target or change.path for change in changes if change.kind in ("write", "move")]
    appends = any(output.appends for output in program.outputs) or "-a" in program.arguments
    yield from (("write", path) for path in written + [change.path for change in changes if change.target])
    if not appends and program.name not in _CHANGE_IN_PLACE:
        yield from (("create", change.path) for change in changes if change.kind == "write")
    for source, _ in effects.destinations(program) if program.name in effects.COPIERS + effects.MOVERS else ():
        empties_folder = program.name in effects.MOVERS and source.endswith(("/*", "\\*"))
        yield ("move", source[:-2]) if empties_folder else ("read", source)
    if risky_commands.is_download(program):
        names = [program.path(paths.last_part(word)) for word in program.arguments if compiled("https?://").match(word)]
        yield from (("download", path) for path in written or names)
    yield from (("make", program.path(path)) for path in _made(program))


def _files_read(program: Program) -> list[str]:
    if program.name not in (*_READERS, *_PASS_ON, *_READERS_AFTER_A_PATTERN):
        return []
    given = effects.file_arguments(program, "-pattern -e --exclude --glob -g")
    has_pattern = program.name in _READERS_AFTER_A_PATTERN and not given.value("-pattern -e -path")
    return given.operands[has_pattern:]


def _made(program: Program) -> list[str]:
    if program.name in ("mkdir", "md", "new-item", "ni", "venv", "virtualenv"):
        # "mkdir -p data" does not show that there was no data before.
        made = effects.listed(effects.file_arguments(program, "-m").operands)
        return [path for path in made if program.name != "mkdir" or not path_kinds.is_data(f"{path}/")]
    if compiled(r"git clone |uv venv |cargo new ").match(program.text[:20]):
        return split(program.arguments, "--depth -b --branch").operands[1:2]
    options = "--out --output --outdir --out-dir --output-dir -destinationpath " + _OUTPUT_OPTIONS.get(program.name, "")
    return effects.listed([split(program.arguments, options).value(options)])
