"""Every test runs in a scratch user folder, against a simulated Cursor. Its data is invented unless a test says not."""

import os
import time

import pytest

from simulator import Profile
from support.bridge import Bridge

# So that a failed comparison with the model shows its values.
pytest.register_assert_rewrite("support.live_writer")

_KEPT = ("PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LANG", "CURSOR_BRIDGE_TEST_", "PYTEST_")


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë Léa"
    folder.mkdir()
    for name in list(os.environ):
        if not name.upper().startswith(_KEPT):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    return folder


@pytest.fixture
def cursor(user):
    profile = Profile(user)
    yield profile
    profile.close()


@pytest.fixture
def bridge(user):
    return Bridge(user)


@pytest.fixture
def zone(monkeypatch):
    """Sets the system's time zone, by a POSIX rule so that no zone database is needed."""
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change one process's time zone")

    def change(rule):
        monkeypatch.setenv("TZ", rule)
        time.tzset()

    yield change
    monkeypatch.undo()
    time.tzset()
