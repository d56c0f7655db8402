"""A pytest plugin that skips what cannot run under Wine, giving the reason. scripts/wine.sh loads it."""

import pytest

REASON_BY_MARKER = {
    "needs_git": "the Wine lane has no git.exe",
    "needs_claude": "the Wine lane has no Claude Code for Windows",
    "needs_browser": "the Wine lane has no Chromium for Windows",
    "needs_uv": "the Wine lane has no uv.exe",
    "needs_powershell": "under Wine, PowerShell runs only in a terminal",
}


def pytest_collection_modifyitems(items):
    for item in items:
        for marker in item.iter_markers():
            if reason := REASON_BY_MARKER.get(marker.name):
                item.add_marker(pytest.mark.skip(reason=reason))
                break
