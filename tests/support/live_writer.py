"""A seeded Cursor that streams, rewrites, rewinds, forks and deletes, and a simple model of what it wrote."""

import random
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager

from simulator.profile import now


class LiveWriter:
    def __init__(self, cursor, seed):
        self._cursor, self._rng, self._count = cursor, random.Random(seed), 0
        self._order = {}  # The bubble ids that each chat lists.
        self._texts = {}  # By (chat id, bubble id), for all that was ever written.
        self._inherited, self._deleted = set(), set()
        self._replaced = []

    def _living(self):
        return [chat_id for chat_id in self._order if chat_id not in self._deleted]

    def _text(self):
        self._count += 1
        return f"message {self._count} " + "日本語 " * self._rng.randrange(40)

    def _note(self, chat_id, bubble_id, text):
        self._order[chat_id].append(bubble_id)
        self._texts[chat_id, bubble_id] = text

    def turn(self, pause=lambda: None):
        cursor, rng = self._cursor, self._rng
        if not self._living() or (len(self._order) < 20 and rng.random() < 0.1):
            chat_id = f"chat{len(self._order)}"
            cursor.chat(chat_id, folder=f"c:/src/p{rng.randrange(3)}", paged=rng.random() < 0.7)
            self._order[chat_id] = []
        chat_id, question, answer = rng.choice(self._living()), self._text(), self._text()
        self._note(chat_id, cursor.prompt(chat_id, question), question)
        pause()
        reply = cursor.say(chat_id, answer[:3], startedAtMs=now())
        for length in sorted(rng.sample(range(4, len(answer)), 2)):
            pause()
            cursor.rewrite(chat_id, reply, text=answer[:length])
        cursor.rewrite(chat_id, reply, text=answer, completedAtMs=now())
        cursor.amend(chat_id, status="completed")
        self._note(chat_id, reply, answer)

    def upset(self):
        """Only after a whole sync: what is destroyed before any sync has seen it is beyond saving."""
        cursor, rng = self._cursor, self._rng
        for chat_id in rng.sample(self._living(), min(2, len(self._living()))):
            order, action = self._order[chat_id], rng.choice(["rewrite", "rewind", "fork", "fork", "delete"])
            if action == "rewrite" and order and (chat_id, order[-1]) not in self._inherited:
                self._replaced.append((chat_id, order[-1], self._texts[chat_id, order[-1]], "rewound"))
                self._texts[chat_id, order[-1]] = self._texts[chat_id, order[-1]].swapcase()
                cursor.rewrite(chat_id, order[-1], text=self._texts[chat_id, order[-1]])
            elif action == "rewind" and len(order) > 2:
                del order[rng.randrange(2, len(order), 2) :]
                cursor.rewind(chat_id, len(order))
            elif action == "fork" and len(self._order) < 30:
                fork = f"chat{len(self._order)}"
                cursor.fork(chat_id, fork)
                self._order[fork] = []
                for bubble_id in order:
                    self._note(fork, bubble_id, self._texts[chat_id, bubble_id])
                    self._inherited.add((fork, bubble_id))
            elif action == "delete":
                cursor.delete(chat_id)
                self._deleted.add(chat_id)

    @contextmanager
    def typing(self):
        """Writes in the background. It has no busy timeout, so a write that a reader held up fails the test."""
        stop, failures = threading.Event(), []

        def write():
            try:
                while not stop.wait(0.05):
                    self.turn(lambda: stop.wait(0.02))
            except Exception as error:
                failures.append(error)

        thread = threading.Thread(target=write)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        assert not failures

    def _state(self, chat_id, bubble_id):
        return (
            "rewound" if bubble_id not in self._order[chat_id] else "deleted" if chat_id in self._deleted else "current"
        )

    def _checksum(self):
        """From another process, since closing a file here would drop this process's locks on it."""
        code = "import sys, zlib; print([zlib.crc32(open(sys.argv[1] + end, 'rb').read()) for end in ('', '-wal')])"
        return subprocess.check_output([sys.executable, "-c", code, self._cursor.path])

    def check(self, bridge):
        """After one undisturbed sync, the archive equals the model, and the journal has each message once."""
        as_written = self._checksum()
        bridge.sync()
        found = bridge.ask("messages", chat_id=list(self._order), include_rewound=True)
        assert sorted((m.chat_id, m.message_id.partition("~")[0], m.text, m.state) for m in found) == sorted(
            [(*key, text, self._state(*key)) for key, text in self._texts.items()] + self._replaced
        )
        for chat_id, order in self._order.items():
            assert [m.message_id for m in found if m.chat_id == chat_id and m.state != "rewound"] == order
        own = {key: text for key, text in self._texts.items() if key not in self._inherited}
        lines = [((line["composer_id"], line["bubbleId"]), line) for line in bridge.journal() if "text" in line]
        assert Counter(key for key, line in lines if line["event"] == "message") == Counter(own.keys())
        assert {key: line["text"] for key, line in lines} == own
        assert all(line["text"].lower() == own[key].lower() for key, line in lines), "half a reply was journaled"
        assert self._checksum() == as_written
