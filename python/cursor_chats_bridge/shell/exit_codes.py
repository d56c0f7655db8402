"""What the exit code of a whole line says about one program in it."""

from __future__ import annotations

import re
from dataclasses import replace

from .patterns import compiled
from .programs import Program

_STATUS = r"(?i)\$\?|\$LASTEXITCODE|%ERRORLEVEL%|\$\{PIPESTATUS\[0\]\}"
_PRINTERS = ("echo", "write-host", "write-output")
# Cmdlets and their aliases. PowerShell reports the code of the line's last external program, which these are not.
_CMDLET = r"(?:(?:select|where|foreach|sort|tee|measure)-\w+|(?:out|write|format|get)-\w+|select|sls|%|\?|ft|fl|oh)$"
# The parts of Windows PowerShell's complaint about && that are the same in every language and code page.
_REFUSAL = r"InvalidEndOfLine|['\"„«] ?(?:&&|\|\|) ?['\"“»]|有効なステートメント区切り"


def was_refused(command: str, exit_code: int | None, output: str) -> bool:
    """Whether nothing of the line ran, since it has ``&&`` or ``||`` and the shell was Windows PowerShell 5.1."""
    if "&&" not in command and "||" not in command:
        return False
    start = output[: len(command) + 1500]
    return bool(compiled(_REFUSAL).search(start) and (exit_code != 0 or compiled(r"^\+ +~~").search(start)))


def is_cmdlet(program: Program) -> bool:
    return bool(compiled(_CMDLET).match(program.name))


def reaches_end(line: tuple[Program, ...], position: int) -> bool:
    """Whether the line fails if this program does. After a pipe, ``||`` or ``;``, the code is another program's."""
    settings = " ".join(" ".join(program.arguments) for program in line[:position] if program.name == "set")
    passed_on = {"", "&&", *([";"] if compiled(r"(?:^| )-[a-z]*e").search(settings) else [])}
    rest = list(line[position:])
    while len(rest) > 1 and is_cmdlet(rest[-1]) and rest[-2].followed_by in ("|", ";", ""):
        rest[-2:] = [replace(rest[-2], followed_by="")]
    if len(rest) > 1 and rest[-1].name == "exit" and compiled(_STATUS).match(" ".join(rest[-1].arguments)):
        rest[-2:] = [Program("", followed_by="|" if rest[-2].followed_by == "|" else "")]
    for program in rest:
        if program.followed_by != "|":
            break
        if "pipefail" not in settings:
            return False
    return rest[0].followed_by != ")" and all(program.followed_by in (*passed_on, "|", ")") for program in rest)


def printed(line: tuple[Program, ...], position: int, output: str) -> int | None:
    """The program's exit code, where the line goes on to print it, as in ``pytest; echo "exit $?"``."""
    if line[position].followed_by == "&&" and (echo := line[position + 1 :][:1]) and echo[0].name in _PRINTERS:
        # As in "pytest && echo ok". Every program that would print the same line must have done so.
        printers = sum(program.arguments == echo[0].arguments for program in line)
        return 0 if echo[0].arguments and output.splitlines().count(" ".join(echo[0].arguments)) >= printers else None
    end = next((number for number in range(position, len(line)) if line[number].followed_by != "|"), position)
    if line[end].followed_by != ";" or end + 1 == len(line) or line[end + 1].name not in _PRINTERS:
        return None
    text = " ".join(line[end + 1].arguments)[:200]
    parts = compiled(_STATUS).split(text)
    if len(parts) != 2 or (end > position and "$?" in text):
        return None
    codes = re.findall(rf"(?m)^{re.escape(parts[0])}(-?\d{{1,10}}){re.escape(parts[1])}$", output)
    return int(codes[0]) if len(codes) == 1 else None
