"""``needs_permissions``: the marker for a test that relies on ``chmod`` to make a file or folder unreadable."""

import os
import tempfile
from pathlib import Path

import pytest


def permissions_are_enforced():
    """Whether ``chmod 0`` keeps this process out of a file. It does not on Windows, or with root's capabilities."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "closed"
        file.touch(mode=0)
        try:
            file.read_bytes()
        except PermissionError:
            return True
        return False


# Outside Windows the test command sets this, so that the tests fail rather than skip if it could not drop privileges.
_REQUIRED = bool(os.environ.get("CURSOR_BRIDGE_TEST_PERMISSIONS"))

needs_permissions = pytest.mark.skipif(
    not _REQUIRED and not permissions_are_enforced(), reason="chmod cannot refuse a read on Windows, or to root"
)
