"""Measures a review and an undo's plan, on a git repository whose branch several chats and a person have written."""

from __future__ import annotations

import json
import random
import subprocess
from functools import partial
from itertools import count
from pathlib import Path

import click

from benchmark_harness import WORKER, Report, poll, seconds
from simulator import Profile
from simulator.profile import now

COMMITS, COMMITS_PER_CHAT, FILES, FILES_PER_COMMIT = 20, 4, 200, 5
_GIT = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "core.autocrlf=false"]


def write_branch(cursor: Profile, folder: Path) -> None:
    """Writes the repository, and the chats that made its branch. Each commit is one turn."""
    rng, clock = random.Random(1), count(now() - 3_600_000, 1000)

    def git(*arguments: str) -> None:
        subprocess.run([*_GIT, *arguments], cwd=folder, check=True, capture_output=True)

    folder.mkdir()
    files = [folder / f"module{number}.py" for number in range(FILES)]
    for file in files:
        file.write_bytes("".join(f"{file.stem}_value{line} = {line}\n" for line in range(300)).encode())
    git("init", "--initial-branch", "main")
    git("add", ".")
    git("commit", "--message", "Start", "--date", "1 day ago")
    git("switch", "--create", "work")
    for commit in range(COMMITS):
        chat_id = f"branch-{commit // COMMITS_PER_CHAT}"
        if commit % COMMITS_PER_CHAT == 0:
            cursor.chat(chat_id, f"Part {commit}", str(folder), at=next(clock))
        cursor.prompt(chat_id, f"Do step {commit}. Do not push.", next(clock))
        for number, file in enumerate(rng.sample(files[:40], FILES_PER_COMMIT)):
            before = file.read_bytes().decode()
            after = f"{before}added{commit} = {number}\n"
            cursor.edit(chat_id, str(file), before, after, next(clock))
            by_hand = f"# Checked in step {commit}.\n" if number == 0 else ""
            file.write_bytes((by_hand + after).encode())
        cursor.command(chat_id, "pytest", "42 passed in 1.0s\n", at=next(clock))
        cursor.reply(chat_id, "All 42 tests pass.", next(clock))
        git("commit", "--all", "--message", f"Step {commit}")


def ask(folder: Path, operation: str, expected_type: str) -> None:
    """Runs the worker behind a cmdlet."""
    request = json.dumps({"operation": operation, "folder": str(folder)}).encode()
    replies = subprocess.run([*WORKER, "pipe"], input=request, check=True, capture_output=True).stdout.decode()
    if f'"type":"{expected_type}"' not in replies or '"event":"error"' in replies:
        raise click.ClickException(f"{operation} gave no answer: {replies}"[:500])


def measure(cursor: Profile, report: Report) -> None:
    folder = cursor.home / "repository"
    write_branch(cursor, folder)
    poll()
    report.time(
        f"A review of a {COMMITS}-commit branch", 0.5, partial(seconds, partial(ask, folder, "review", "Review"))
    )
    report.time("An undo's plan", 0.2, partial(seconds, partial(ask, folder, "undo", "FileUndo")))
