"""A seeded Cursor that streams, rewrites, rewinds, forks and deletes, and a simple model of what it wrote.

It also writes transcripts that lag, loses rows that only those then have, and opens side chats.
"""

import random
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager

from simulator.profile import now
from support.invented import said, transcripts, write


class LiveWriter:
    def __init__(self, cursor, seed):
        self._cursor, self._rng, self._count = cursor, random.Random(seed), 0
        self._order = {}  # The bubble ids that each chat lists.
        self._texts = {}  # By (chat id, bubble id), for all that was ever written.
        self._inherited, self._deleted = set(), set()
        self._replaced = []
        # The keys of the replies whose rows were never written.
        self._missing = set()

    def _living(self):
        return [chat_id for chat_id in self._order if chat_id not in self._deleted]

    def _text(self):
        self._count += 1
        return f"message {self._count}" + " 日本語" * self._rng.randrange(40) + "."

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
        loses_row = rng.random() < 0.15
        reply = self._list_without_row(chat_id) if loses_row else self._stream(chat_id, answer, pause)
        self._note(chat_id, reply, answer)
        if loses_row or rng.random() < 0.4:
            self._write_transcript(chat_id, lag=0 if loses_row else rng.randrange(4))

    def _stream(self, chat_id, answer, pause):
        cursor = self._cursor
        reply = cursor.say(chat_id, answer[:3], startedAtMs=now())
        for length in sorted(self._rng.sample(range(4, len(answer)), 2)):
            pause()
            cursor.rewrite(chat_id, reply, text=answer[:length])
        cursor.rewrite(chat_id, reply, text=answer, completedAtMs=now())
        cursor.amend(chat_id, status="completed")
        return reply

    def _list_without_row(self, chat_id):
        reply = f"missing-{self._count}"
        entries = [*self._cursor.order(chat_id), {"bubbleId": reply, "type": 2}]
        self._cursor.set_order(chat_id, entries, status="completed")
        self._missing.add((chat_id, reply))
        return reply

    def _write_transcript(self, chat_id, lag):
        """Writes all but the last few messages, and at least those that are nowhere else."""
        keys = [(chat_id, bubble_id) for bubble_id in self._order[chat_id]]
        needed = max((count for count, key in enumerate(keys, 1) if key in self._missing), default=0)
        texts = [self._texts[key] for key in keys[: max(len(keys) - lag, needed)]]
        lines = [said("assistant" if index % 2 else "user", text) for index, text in enumerate(texts)]
        write(transcripts(self._cursor.home) / f"{chat_id}.jsonl", lines)

    def upset(self):
        """Only after a whole sync: what is destroyed before any sync has seen it is beyond saving."""
        cursor, rng = self._cursor, self._rng
        for chat_id in rng.sample(self._living(), min(2, len(self._living()))):
            order, action = self._order[chat_id], rng.choice(["rewrite", "rewind", "fork", "side chat", "delete"])
            last = (chat_id, order[-1]) if order else None
            if action == "rewrite" and last and last not in self._inherited | self._missing:
                self._replaced.append((*last, self._texts[last], "rewound"))
                self._texts[last] = self._texts[last].swapcase()
                # A version that is brought back is no longer an earlier one.
                self._replaced = [version for version in self._replaced if version[:3] != (*last, self._texts[last])]
                cursor.rewrite(*last, text=self._texts[last])
            elif action == "rewind" and len(order) > 2:
                del order[rng.randrange(2, len(order), 2) :]
                cursor.rewind(chat_id, len(order))
            elif action in ("fork", "side chat") and len(self._order) < 30:
                self._branch(chat_id, cursor.fork if action == "fork" else cursor.side_chat)
            elif action == "delete":
                cursor.delete(chat_id)
                self._deleted.add(chat_id)

    def _branch(self, chat_id, copy_chat):
        """Copies the turns before the first that lacks a row."""
        order, branch = self._order[chat_id], f"chat{len(self._order)}"
        whole = next((index - 1 for index, name in enumerate(order) if (chat_id, name) in self._missing), len(order))
        if whole:
            copy_chat(chat_id, branch, keep=whole)
            self._order[branch] = []
            for bubble_id in order[:whole]:
                self._note(branch, bubble_id, self._texts[chat_id, bubble_id])
                self._inherited.add((branch, bubble_id))

    @contextmanager
    def typing(self):
        """Writes in the background. It has no busy timeout, so a write that a reader held up fails the test."""
        stop, failures = threading.Event(), []

        def write_turns():
            try:
                while not stop.wait(0.05):
                    self.turn(lambda: stop.wait(0.02))
            except Exception as error:
                failures.append(error)

        thread = threading.Thread(target=write_turns)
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
        # A message that came from a transcript has an id of its own, so the model's id is found by the text.
        bubble_ids = {(chat_id, text.lower()): bubble_id for (chat_id, bubble_id), text in self._texts.items()}
        stored = bridge.ask("messages", chat_id=list(self._order), include_rewound=True)
        shown = [(m.chat_id, bubble_ids[m.chat_id, m.text.lower()], m.text, m.state) for m in stored]
        expected = [(*key, text, self._state(*key)) for key, text in self._texts.items()]
        assert sorted(shown) == sorted(expected + self._replaced)
        for message, (chat_id, bubble_id, _, _) in zip(stored, shown, strict=True):
            assert message.message_id.partition("~")[0] == bubble_id or (chat_id, bubble_id) in self._missing
        for chat_id, order in self._order.items():
            assert [name for chat, name, _, state in shown if chat == chat_id and state != "rewound"] == order
        own = {key: text for key, text in self._texts.items() if key not in self._inherited}
        # Half a reply would have no id.
        lines = [
            ((line["composer_id"], bubble_ids[line["composer_id"], line["text"].lower()]), line)
            for line in bridge.journal()
            if "text" in line
        ]
        assert Counter(key for key, line in lines if line["event"] == "message") == Counter(own.keys())
        assert {key: line["text"] for key, line in lines} == own
        assert self._checksum() == as_written
