"""One run of the watcher. The scheduler starts the next one, and the newest run always wins.

A run writes its process id to watcher.pid, and ends as soon as that file is gone or holds another. That is how a later
run takes over, and how an upgrade or an uninstall ends it.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Thread

from ...errors import Busy
from ...home import deployment, names, settings
from ...queries.agents.notifications import Announcer, Notice, record_outcome
from ...queries.context import QueryContext, answer, explain
from ...sync import monitor
from ...sync.run import Options
from . import desktop

AUDIT_SECONDS = 300
# A long import is done in slices of this length, so that the chats that go on meanwhile reach the journal.
_SYNC_SECONDS = 5


class _Replaced(Exception):
    """This run has to give way."""


class Watcher:
    def __init__(self, home: Path, seconds: float) -> None:
        self._home, self._pid_file = home, home / names.WATCHER_PID
        self._end = time.monotonic() + seconds
        self._pid = str(os.getpid()).encode()
        self._code_stamp = deployment.code_stamp()
        self._next_audit = 0.0
        self._has_backlog = False
        self._last_failure = ""
        self._announcer = Announcer()

    def run(self) -> None:
        """Syncs whenever Cursor's files change, until the time is up or the run is replaced."""
        settings.Settings(self._home).create_home()
        self._pid_file.write_bytes(self._pid)
        with suppress(_Replaced):
            for is_due in monitor.looks(self._home):
                self._give_way_if_replaced()
                if is_due or self._has_backlog:
                    self._sync()
                if time.monotonic() >= self._end:
                    break
        if self._is_newest():
            self._pid_file.unlink(missing_ok=True)

    def _is_newest(self) -> bool:
        try:
            return self._pid_file.read_bytes() == self._pid
        except OSError as error:
            # Windows refuses for a moment while a virus scanner has the file open.
            return isinstance(error, PermissionError)

    def _give_way_if_replaced(self, *progress: int) -> None:
        # After an upgrade, a module that is imported late would be of another release than the rest.
        if not self._is_newest() or deployment.code_stamp() != self._code_stamp:
            raise _Replaced

    def _sync(self) -> None:
        """Syncs once. A failure is logged when it appears, and the next sync tries again."""
        options = Options(
            seconds=_SYNC_SECONDS, lock_seconds=1, is_background=True, on_progress=self._give_way_if_replaced
        )
        try:
            answer(self._home, self._work, options)
            self._last_failure = ""
        except Busy:
            pass
        except _Replaced:
            raise
        except Exception as error:
            if repr(error) != self._last_failure:
                explain(self._home, error)
            self._last_failure = repr(error)

    def _work(self, context: QueryContext) -> None:
        self._has_backlog = context.sync().pending_chats > 0
        if not self._has_backlog and time.monotonic() >= self._next_audit:
            # As the poller does: this also checks older chats, and brings the search index up to date.
            context.sync(seconds=inf, audit=True)
            self._next_audit = time.monotonic() + AUDIT_SECONDS
        if notices := self._announcer.take_notices(context):
            # A notifier that hangs must not hold up the next look.
            Thread(target=self._show, args=(notices,)).start()

    def _show(self, notices: list[Notice]) -> None:
        failure = next(filter(None, (desktop.notify(*notice) for notice in notices)), None)
        with suppress(Busy):
            if self._home.is_dir():
                record_outcome(self._home, failure)
