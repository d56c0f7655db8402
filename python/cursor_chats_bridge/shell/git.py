"""Reading a git command."""

from __future__ import annotations

from dataclasses import replace

from .arguments import leading_options
from .programs import Program, join


def subcommand(program: Program) -> Program:
    """``git -C api mv a b`` as the program ``git mv`` in the folder ``api``. Any other program is returned as it is."""
    if program.name != "git":
        return program
    options, words = leading_options(program.arguments, "-C -c --git-dir --work-tree")
    folder = join(program.folder, options["-C"]) if "-C" in options else program.folder
    return replace(program, name=" ".join(["git", *words[:1]]), arguments=tuple(words[1:]), folder=folder)
