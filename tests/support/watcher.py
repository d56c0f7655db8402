"""The watcher as a real process."""

import subprocess
import sys
import time
from contextlib import contextmanager

from support.bridge import ROOT

_PROGRAM = f"""
import sys
sys.path.insert(0, {str(ROOT / "python")!r})
from cursor_chats_bridge.sync import monitor
from cursor_chats_bridge.workers import cli
from cursor_chats_bridge.workers.watcher import run
{{setup}}
print(flush=True)
cli.main(["watch", "--seconds", "{{seconds}}"])
"""
QUICK = "monitor.LOOK_SECONDS = 0.02; monitor.LONGEST_PAUSE_SECONDS = 0.2"


@contextmanager
def watching(setup=QUICK, seconds=120):
    """Gives a watcher's process once its imports are done. ``setup`` is Python that runs first."""
    program = _PROGRAM.format(setup=setup, seconds=seconds)
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as watcher:
        try:
            watcher.stdout.readline()
            yield watcher
        finally:
            watcher.kill()


def eventually(condition):
    """Whether the condition comes true. The limit only keeps a failing test from hanging."""
    return any(condition() or time.sleep(0.02) for _ in range(1500))
