"""Runs queries for the server, and the import that goes on behind them."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import anyio

from ...errors import Busy
from ...queries.context import QueryContext, answer, explain
from ...sync.run import Options, Outcome
from ...text.strings import well_formed
from ...text.when import HOUR
from . import paging, resources, sdk
from .paging import Item

T = TypeVar("T")

_PER_CALL = Options(seconds=2, lock_seconds=2)
# For what holds up the user's prompt, or the start of a session.
QUICK = Options(seconds=0.5, lock_seconds=0.5)
# The import gives up the lock between slices, and takes in live messages at the start of each.
_PER_SLICE = Options(seconds=5, lock_seconds=30)
# The server's first sync checks every chat as a poll does, since the plugin has no poller.
AT_START = replace(_PER_SLICE, audit=True)


class Bridge:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
        self._importing = threading.Lock()
        # The resources that were last listed to the client, or None.
        self._listed: set[tuple[str, str]] | None = None

    async def ask(self, work: Callable[[QueryContext], T], options: Options = _PER_CALL) -> T:
        """The result of a query, run in a thread with a connection of its own, so that no call holds up another."""

        def work_then_import(context: QueryContext) -> T:
            try:
                return work(context)
            finally:
                if context.outcome.pending_chats:
                    self.import_in_background()

        return await anyio.to_thread.run_sync(
            answer, self.home, work_then_import, options, self.folder, abandon_on_cancel=True
        )

    async def ask_for(self, request: sdk.Context, work: Callable[[QueryContext], T], options: Options = _PER_CALL) -> T:
        """Like ``ask``, and tells the client if its list of resources is out of date. Only a call can do that."""

        def work_then_list(context: QueryContext) -> tuple[T, bool]:
            result = work(context)
            return result, self._listed is not None and self._listed != _identities(resources.recent_chats(context))

        result, is_outdated = await self.ask(work_then_list, options)
        if is_outdated:
            self._listed = None
            await sdk.announce_resources(request)
        return result

    async def resources(self) -> list[Item]:
        """The recent chats as resources. The list is empty if the bridge is broken, which a tool call reports."""
        try:
            listed = await self.ask(resources.recent_chats, QUICK)
        except Exception as error:
            self.explain(error)
            listed = []
        self._listed = _identities(listed)
        return listed

    def explain(self, error: Exception) -> str:
        """The message for the client. The failure also goes into the log."""
        return paging.clip(well_formed(str(explain(self.home, error))), 2000)

    def import_in_background(self, first: Options = _PER_SLICE) -> None:
        if self._importing.acquire(blocking=False):
            threading.Thread(target=self._import, args=[first], daemon=True).start()

    def _import(self, options: Options) -> None:
        try:
            while True:
                with suppress(Busy):
                    if not answer(self.home, _sync_slice, options).pending_chats:
                        return
                    options = _PER_SLICE
        except Exception as error:
            self.explain(error)  # The next call meets the same failure, and reports it.
        finally:
            self._importing.release()


def _sync_slice(context: QueryContext) -> Outcome:
    # Where a poller does the audit, a second one would only hold up the session's first prompt.
    has_poller = context.now - (context.archive.meta.last_poll or 0) < HOUR
    return context.sync(audit=context.options.audit and not has_poller)


def _identities(listed: list[Item]) -> set[tuple[str, str]]:
    return {(resource["uri"], resource["name"]) for resource in listed}
