"""The command line. Each command imports what it needs, since starting up is most of a quiet sync."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ... import VERSION
from ...home import settings
from . import hooks, questions

# How long a run of the watcher may overstay before it counts as hung.
_GRACE_SECONDS = 300


class _Program(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would expand wildcards and variables in every argument, quoted or not.
        return super().main(*args, **{"windows_expand_args": False, **options})


@click.group(cls=_Program, commands=[*questions.COMMANDS, hooks.brief])
@click.option(
    "--home",
    metavar="FOLDER",
    help="The home folder. The default is CURSOR_BRIDGE_HOME, then ~/.claude/mcp/cursor-chats.",
)
@click.version_option(VERSION, prog_name="cursor_chats_bridge")
@click.pass_context
def main(context: click.Context, home: str | None) -> None:
    """Shows you and Claude what happened in Cursor. These are the workers of the CursorChatsBridge module."""
    # Searching freshly imported modules for garbage, and again on exit, would be a sixth of a quiet sync.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    context.obj = settings.find_home(home)
    for stream in (sys.stdout, sys.stderr):
        # A path in a message may not fit the console's code page. Under pythonw there is no stream at all.
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


@main.command()
@click.option("--full", is_flag=True, help="Compare every message, instead of only what shows a sign of change.")
@click.pass_obj
def sync(home: Path, full: bool) -> None:
    """Bring the archive and the journal up to date. This is the poller."""
    from ... import local_folders
    from ...errors import Busy
    from ...queries.context import QueryContext, answer, explain
    from ...sync.run import Options
    from ...text.strings import counted

    def poll(context: QueryContext) -> None:
        outcome = context.sync()
        for warning in context.warnings:
            click.echo(warning.text, err=True)
        new, lines = sum(outcome.new_by_chat.values()), outcome.journal_lines
        click.echo(
            f"{counted(new, 'new message')}, {outcome.updated_messages} updated, {counted(lines, 'journal line')}."
        )

    local_folders.avoid_protected_folders()
    try:
        answer(home, poll, Options(lock_seconds=30, full=full, audit=True, is_background=True))
    except Busy as error:
        click.echo(str(error), err=True)
    except Exception as error:
        click.echo(str(explain(home, error)), err=True)
        sys.exit(1)


@main.command()
@click.option("--seconds", type=click.IntRange(0, 7 * 86_400), default=300, show_default=True, help="How long to run.")
@click.pass_obj
def watch(home: Path, seconds: int) -> None:
    """Keep the archive and the journal up to date, and raise notifications. A later run takes over from this one."""
    import faulthandler

    from ... import local_folders
    from ...queries.context import explain
    from ..watcher.run import Watcher

    local_folders.avoid_protected_folders()
    # A process that lasts must collect its garbage.
    gc.set_threshold(5_000)
    with Path(os.devnull).open("wb") as nowhere:
        # This timer ends the process whatever it is stuck in, and launchd has no time limit of its own.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=nowhere)
        try:
            Watcher(home, seconds).run()
        except OSError as error:
            raise click.ClickException(str(explain(home, error))) from error
        finally:
            faulthandler.cancel_dump_traceback_later()


@main.command()
@click.option("--plugin", is_flag=True, help="Leave out what an installed server already gives this project.")
@click.pass_obj
def serve(home: Path, plugin: bool) -> None:
    """Serve the MCP tools on standard input and output."""
    # mcp 2.x reads these while it is imported, and dies of values that suit the user's own project.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]
    try:
        from ..mcp import server
    except ModuleNotFoundError as error:
        advice = f'Run Install-CursorBridge, or: "{sys.executable}" -m pip install "mcp>=1.28,<3"'
        raise click.ClickException(f"The server needs the package '{error.name}'. {advice}") from error
    server.serve(home, plugin)


@main.command()
@click.pass_obj
def pipe(home: Path) -> None:
    """Answer one JSON request from a cmdlet."""
    from ..pipe import protocol as worker

    worker.serve(home, sys.stdin.buffer, sys.stdout.buffer)
