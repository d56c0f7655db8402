"""Reading a git command."""

from __future__ import annotations

from dataclasses import replace

from .arguments import leading_options, split
from .path_kinds import is_file
from .programs import Program, join


def subcommand(program: Program) -> Program:
    """``git -C api mv a b`` as the program ``git mv`` in the folder ``api``. Any other program is returned as it is."""
    if program.name != "git":
        return program
    options, words = leading_options(program.arguments, "-C -c --git-dir --work-tree")
    folder = join(program.folder, options["-C"]) if "-C" in options else program.folder
    return replace(program, name=" ".join(["git", *words[:1]]), arguments=tuple(words[1:]), folder=folder)


def restored_paths(program: Program) -> list[str]:
    """The files and folders, as written, that ``git restore`` or ``git checkout`` overwrites in the working tree."""
    given = split(program.arguments, "-s --source")
    if program.name == "git restore":
        return given.operands if given.has("--worktree -W") or not given.has("--staged -S") else []
    if program.name != "git checkout" or given.has("-b -B"):
        return []
    if "--" in program.arguments:
        return list(program.arguments[program.arguments.index("--") + 1 :])
    # Without "--", only its look tells a path from a branch.
    return [word for word in given.operands if word == "." or is_file(word)]
