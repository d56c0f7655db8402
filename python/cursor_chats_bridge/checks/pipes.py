"""What the rest of a command line cuts from a program's output."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..shell.patterns import compiled
from ..shell.programs import Program
from .runners import Kind

SEARCHES = ("grep", "egrep", "rg", "findstr", "select-string", "sls", "sed", "awk", "wc", "out-null", "where-object")


@dataclass(frozen=True, slots=True)
class Cuts:
    start: bool = False
    end: bool = False
    # Lines anywhere, among them perhaps those that report failures.
    lines: bool = False


def cuts_of(line: tuple[Program, ...], position: int, output: str, kind: Kind = "test") -> Cuts:
    """The parts of this program's output that the line's output may lack."""
    is_saved = any(out.path != "/dev/null" for out in line[position].outputs)
    cuts = Cuts(lines=is_saved and position + 1 == len(line))
    keeps_failures = "fail|失敗|test result|^-v " if kind == "test" else "fail|失敗|error|エラー|^-v "
    for before, program in zip(line[position:], line[position + 1 :], strict=False):
        if before.followed_by != "|" and not is_saved:
            break
        words = " ".join(program.arguments).lower()
        count = compiled(r"(?:^|[ -]|-n)(\d{1,6})\b").search(words)
        # Output that is shorter than the limit has lost nothing.
        is_full = len(output.splitlines()) >= (int(count[1]) if count else 10) or "-c" in words
        if program.name == "tail" or "-last" in words or "-tail" in words:
            cuts = replace(cuts, start=cuts.start or is_full)
        elif program.name == "head" or "-first" in words:
            cuts = replace(cuts, end=is_full)
        elif program.name in SEARCHES and not compiled(keeps_failures).search(words):
            cuts = replace(cuts, lines=True)
    return cuts
