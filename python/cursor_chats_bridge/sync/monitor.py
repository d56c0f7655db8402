"""Telling when a sync is worth its cost, for the processes that run for long. It opens no database."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..cursor import locate
from ..cursor.database import fingerprint
from ..cursor.stores import Store
from ..errors import BridgeError
from ..home import settings

LOOK_SECONDS = 1.0
# Time alone changes answers too: a reply settles, a turn goes silent. So syncs go on, ever more rarely, up to this.
LONGEST_PAUSE_SECONDS = 30.0
# How many of each location's most recently written stores every look checks. The others wait for a listing.
_RECENT_STORES = 5
# Listing thousands of transcripts is dear, so listings are spaced out to take this share of a core.
_LISTING_SHARE = 0.0015


def looks(home: Path) -> Iterator[bool]:
    """Whether a sync is due: at once, and then after each pause of LOOK_SECONDS, without end."""
    monitor = _FileMonitor(home)
    last_change = last_sync = time.monotonic()
    while True:
        now = time.monotonic()
        if monitor.has_changed():
            last_change = now
        is_due = now - last_sync >= min((now - last_change) / 2, LONGEST_PAUSE_SECONDS)
        if is_due:
            last_sync = now
        yield is_due
        time.sleep(LOOK_SECONDS)


class _FileMonitor:
    """Compares the fingerprints of Cursor's stores and of the settings with those that it saw last."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._settings_fingerprint: str | None = None
        self._fingerprints: dict[str, str] = {}
        self._recent: list[Store] = []
        self._next_listing = 0.0

    def has_changed(self) -> bool:
        earlier, earlier_settings = self._fingerprints, self._settings_fingerprint
        self._settings_fingerprint = fingerprint(self._home / "config.json")[0]
        has_new_settings = self._settings_fingerprint != earlier_settings
        if has_new_settings or time.monotonic() >= self._next_listing:
            self._list_stores()
        else:
            self._fingerprints = earlier | {store.key: store.fingerprint()[0] for store in self._recent}
        return has_new_settings or self._fingerprints != earlier

    def _list_stores(self) -> None:
        started = time.process_time()
        self._fingerprints, self._recent = {}, []
        # Bad settings, and a folder that cannot be listed, are for the sync to report.
        with suppress(BridgeError, OSError):
            for location in locate.locations(settings.load(self._home)):
                with suppress(OSError):
                    self._add(location.stores() or [])
        pause = (time.process_time() - started) / _LISTING_SHARE
        self._next_listing = time.monotonic() + min(pause, LONGEST_PAUSE_SECONDS)

    def _add(self, stores: list[Store]) -> None:
        modified = {}
        for store in stores:
            self._fingerprints[store.key], modified[store] = store.fingerprint()
        self._recent += sorted(stores, key=modified.__getitem__)[-_RECENT_STORES:]
