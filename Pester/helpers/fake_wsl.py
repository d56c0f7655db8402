"""Stands in for WSL, by the rules in Microsoft's documentation. Each distribution is a folder in STATE.

``fake_wsl.py STATE wsl.exe --distribution NAME --exec COMMAND...`` runs a command as that distribution's user.
``STATE wslpath FLAG PATH`` translates a path, and ``STATE interop PROGRAM ARGS...`` starts a "Windows" program.
"""

import json
import os
import shlex
import sys
from pathlib import Path

state, program, arguments = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]


def script(path: Path, *command: str) -> Path:
    """Writes a program that calls this file again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, __file__, str(state), *command])} "$@"\n')
    path.chmod(0o700)
    return path


def wsl() -> None:
    assert arguments[0] == "--distribution" and arguments[2] == "--exec"
    home = state / arguments[1]
    if not home.is_dir():
        sys.stdout.buffer.write("There is no distribution with the supplied name.".encode("utf-16-le"))
        sys.exit(255)
    (state / "windows.json").write_text(json.dumps(dict(os.environ)))
    tools = script(state / "bin/wslpath", "wslpath").parent
    linux = {"HOME": str(home), "SHELL": "/bin/sh", "PATH": f"{tools}:/usr/bin:/bin"}
    os.execvpe(arguments[3], arguments[3:], linux | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})


def wslpath() -> None:
    flag, path = arguments
    print(script(state / "drive/python.exe", "interop", path) if flag == "-u" else path)


def interop() -> None:
    if (state / "no-interop").exists():
        sys.exit("cannot execute binary file: Exec format error")
    shared = [name.partition("/")[0] for name in os.environ.get("WSLENV", "").split(":")]
    passed = {name: os.environ[name] for name in shared if name in os.environ}
    os.execve(arguments[0], arguments, json.loads((state / "windows.json").read_text()) | passed)


{"wsl.exe": wsl, "wslpath": wslpath, "interop": interop}[program]()
