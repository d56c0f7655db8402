"""The bridge as the tests drive it: queries in this process, and workers as real processes."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

from cursor_chats_bridge.home import settings
from cursor_chats_bridge.queries.context import answer
from cursor_chats_bridge.sync.run import Options
from cursor_chats_bridge.text import when
from cursor_chats_bridge.workers.pipe import protocol

ROOT = Path(__file__).resolve().parents[2]
WORKER = [sys.executable, str(ROOT / "python" / "run_worker.py")]


class Answer(list):
    """A query's results, with what it said beside them."""

    def __init__(self, results, context):
        super().__init__(results)
        self.warnings = {note.code: note.text for note in context.warnings}
        self.errors = {error.id: str(error) for error in context.errors}

    def of(self, field):
        return [getattr(result, field) for result in self]

    @property
    def texts(self):
        return self.of("text")


class Bridge:
    def __init__(self, user):
        self.user = user
        self.home = user / ".claude" / "mcp" / "cursor-chats"
        self.folder = str(user)
        self.options = Options()
        # How far the bridge's clock is ahead of the real one, in milliseconds.
        self.ahead = 0

    def run(self, work):
        def with_clock(context):
            context.clock = lambda: when.now() + self.ahead
            return work(context)

        return answer(self.home, with_clock, self.options, self.folder)

    def ask(self, operation, **arguments):
        """Runs the query behind a cmdlet. The operations are those of ``protocol.QUERIES``."""
        query = protocol.find(protocol.QUERIES[operation])
        return self.run(lambda context: Answer(query(context, **arguments), context))

    def sync(self, **arguments):
        return self.ask("sync", **arguments)[0]

    def entries(self, **arguments):
        return self.ask("journal", **arguments)

    def chats(self, **arguments):
        return self.ask("chats", **arguments)

    def messages(self, chat_id, **arguments):
        return self.ask("messages", chat_id=[chat_id], **arguments)

    def search(self, query, **arguments):
        return self.ask("search", query=query, **arguments)

    def schema(self):
        return protocol.find(protocol.INSPECTIONS["schema"])(self.home)[0]

    def status(self):
        return protocol.find(protocol.INSPECTIONS["status"])(self.home)[0]

    def save_settings(self, **changes):
        settings.save(self.home, **changes)

    def journal(self, event=None):
        """Every line of every journal file, oldest first. A torn line fails the test."""
        files = [*sorted(self.home.glob("journal-*.ndjson*")), *self.home.glob("journal.ndjson")]
        data = b"".join(gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files)
        assert data.endswith(b"\n") or not data
        return [line for line in map(json.loads, data.splitlines()) if event in (None, line["event"])]

    def journaled(self, event="message"):
        return [line["text"] for line in self.journal(event)]

    def stored_bytes(self):
        """Everything in the home folder, unpacked."""
        files = [path for path in self.home.rglob("*") if path.is_file()]
        return b"".join(gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files)

    def worker(self, *arguments, **options):
        return subprocess.run([*WORKER, *arguments], capture_output=True, timeout=120, **options)
