"""Stands in for the schedulers, which ignore HOME and would change the developer's own jobs.

``fake_scheduler.py STATE PROGRAM ARGS...`` answers as that program does. ``STATE run SCHEDULER`` reads the job by
that scheduler's rules and runs it, with the few variables that a scheduler provides.
"""

import os
import sys
from pathlib import Path

state, program, arguments = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
job = state / program


def refuse_if_told() -> None:
    if (state / "refuse").exists():
        sys.exit("Access is denied.")


def crontab() -> None:
    if arguments == ["-"]:
        refuse_if_told()
        job.write_bytes(sys.stdin.buffer.read())
    elif job.exists():
        sys.stdout.buffer.write(job.read_bytes())
    else:
        sys.exit("no crontab for this user")


def systemctl() -> None:
    verb = arguments[1]
    if verb == "enable":
        refuse_if_told()
        unit = Path(os.environ["XDG_CONFIG_HOME"], "systemd/user", arguments[-1])
        job.write_text(str(unit.with_suffix(".service")), "utf-8")
    elif verb == "disable":
        job.unlink(missing_ok=True)
    elif verb == "is-active" and not job.exists():
        sys.exit(3)


def launchctl() -> None:
    if arguments[0] == "bootstrap":
        refuse_if_told()
        if job.exists() or (state / "disabled").exists():
            sys.exit("Bootstrap failed: 5: Input/output error")
        if (state / "unloading").exists():
            (state / "unloading").unlink()
            sys.exit("Bootstrap failed: 5: Input/output error")
        job.write_bytes(Path(arguments[-1]).read_bytes())
    elif arguments[0] == "enable":
        (state / "disabled").unlink(missing_ok=True)
    elif not job.exists():
        sys.exit("Could not find service")
    elif arguments[0] == "bootout":
        job.unlink()


def schtasks() -> None:
    if arguments[0] == "/Create":
        refuse_if_told()
        job.write_bytes(Path(arguments[arguments.index("/XML") + 1]).read_bytes())
    elif not job.exists():
        sys.exit("ERROR: The system cannot find the file specified.")
    elif arguments[0] == "/Query":
        sys.stdout.buffer.write(job.read_text("utf-16").encode("cp437", "replace"))
    elif arguments[0] == "/Delete":
        job.unlink()


def held_command(scheduler: str) -> str | list[str]:
    # Imported here, since an install starts this file many times and never runs the job.
    import plistlib
    import re
    from xml.etree import ElementTree

    held = state / scheduler
    if scheduler == "launchctl":
        return plistlib.loads(held.read_bytes())["ProgramArguments"]
    if scheduler == "schtasks":
        return " ".join(part.text for part in ElementTree.parse(held).find(".//{*}Exec"))
    if scheduler == "crontab":
        line = next(line for line in held.read_text("utf-8").splitlines() if "ClaudeCursorChatPoller" in line)
        command = re.split(r"(?<!\\)%", line.split(None, 5)[5])[0]
        return ["/bin/sh", "-c", re.sub(r"\\([%\\])", r"\1", command)]
    line = re.search("^ExecStart=(.*)", Path(held.read_text("utf-8")).read_text("utf-8"), re.MULTILINE)[1]
    words = (quoted or bare for quoted, bare in re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', line))
    return [re.sub(r"\\(.)|([%$])(\2)?", lambda found: found[1] or found[3] or "", word) for word in words]


def run() -> None:
    import subprocess

    bare = {name: os.environ[name] for name in ("HOME", "USERPROFILE", "SYSTEMROOT") if name in os.environ}
    sys.exit(subprocess.run(held_command(arguments[0]), env=bare | {"PATH": os.defpath}, cwd=state).returncode)


{"crontab": crontab, "systemctl": systemctl, "launchctl": launchctl, "schtasks": schtasks, "run": run}[program]()
