"""Showing a desktop notification with the system's own program. The text is always data, never part of a script."""

from __future__ import annotations

import html
import os
import subprocess
import sys
from pathlib import Path

from ...errors import reason
from ...text.strings import one_line

_TIMEOUT_SECONDS = 10
# Only Windows PowerShell can load these types. The id is its own, so nothing has to be registered.
_TOAST = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$slots = @($toast.GetElementsByTagName('text'))
$slots[0].InnerText = $env:CURSOR_BRIDGE_TITLE
$slots[1].InnerText = $env:CURSOR_BRIDGE_TEXT
$id = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($id).Show($toast)
"""
_APPLE_SCRIPT = ["on run texts", "display notification (item 2 of texts) with title (item 1 of texts)", "end run"]


def notify(title: str, text: str) -> str | None:
    """Shows a notification. Returns None, or else a sentence that says why it could not."""
    arguments, variables = command(sys.platform, title, text)
    try:
        process = subprocess.run(
            arguments,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            check=False,
        )
        if not process.returncode:
            return None
        cause = f"exit code {process.returncode}: {one_line(process.stderr.decode(errors='replace'), 200)}"
    except subprocess.TimeoutExpired:
        cause = f"no answer in {_TIMEOUT_SECONDS} s"
    except (OSError, UnicodeError) as error:
        cause = reason(error)
    advice = "Install or repair it, or run Set-CursorBridge -Notify $false."
    return f"The last notification was not shown, because {Path(arguments[0]).name} failed ({cause}). {advice}"


def command(platform: str, title: str, text: str) -> tuple[list[str], dict[str, str]]:
    """The command line that shows a notification on this platform, and the variables that it needs."""
    if platform == "win32":
        program = os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\WindowsPowerShell\v1.0\powershell.exe"
        script = "; ".join(_TOAST.strip().splitlines())
        variables = {"CURSOR_BRIDGE_TITLE": title, "CURSOR_BRIDGE_TEXT": text}
        return [program, "-NoProfile", "-NonInteractive", "-Command", script], variables
    if platform == "darwin":
        # The title is our own, so the options end there.
        return ["/usr/bin/osascript", *(part for line in _APPLE_SCRIPT for part in ("-e", line)), title, text], {}
    # The notification service reads markup in the text, and notify-send reads backslash escapes.
    escaped = html.escape(text, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=CursorChatsBridge", "--", title, escaped], _session_variables()


def _session_variables() -> dict[str, str]:
    """What cron leaves out: the folder in which notify-send finds the session's bus, and a locale for any text."""
    runtime_folder = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    return {"XDG_RUNTIME_DIR": runtime_folder, "LC_ALL": "C.UTF-8"}
