"""A project on disk, and a simulated agent that works in it. Each of its steps takes a second."""

import os
import subprocess

from simulator.profile import now

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=false"]


class Project:
    def __init__(self, cursor, folder):
        self.cursor, self.folder, self.chat_id = cursor, folder, "c"
        self.time = now() - 3 * 3600_000
        folder.mkdir()
        self.chat("c")

    def tick(self):
        self.time += 1000
        return self.time

    def chat(self, chat_id, **fields):
        self.chat_id = chat_id
        self.cursor.chat(chat_id, f"Chat {chat_id}", str(self.folder), at=self.tick(), **fields)

    def ask(self, prompt="tidy the code"):
        self.cursor.prompt(self.chat_id, prompt, self.tick())

    def text(self, name):
        file = self.folder / name
        return file.read_bytes().decode() if file.exists() else None

    def write(self, name, text):
        """A change by hand."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def edit(self, name, text):
        before = self.text(name)
        bubble_id = self.cursor.edit(self.chat_id, str(self.folder / name), before or "", text, self.tick())
        self.write(name, text)
        return bubble_id

    def read(self, name, lines=None):
        text = self.text(name)
        shown = "".join(text.splitlines(keepends=True)[:lines])
        params = {"targetFile": str(self.folder / name)} | ({"limit": lines} if lines else {})
        result = {"contents": shown, "totalLinesInFile": text.count("\n") + 1}
        self.cursor.tool(self.chat_id, "read_file_v2", params, result, self.tick())

    def delete(self, name):
        result = {"fileDeletedSuccessfully": True}
        self.cursor.tool(self.chat_id, "delete_file", {"relativeWorkspacePath": name}, result, self.tick())
        (self.folder / name).unlink()

    def command(self, line, output="", exit_code=0):
        """Records a command. It is not run."""
        self.cursor.command(self.chat_id, line, output, exit_code, self.tick())

    def move(self, line, old, new, **outcome):
        self.command(line, **outcome)
        (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / old).rename(self.folder / new)

    def lose_snapshots(self):
        self.cursor.db.execute("DELETE FROM cursorDiskKV WHERE key LIKE 'composer.content.%'")

    def git(self, *arguments):
        date = f"{self.tick() // 1000} +0000"
        return git(self.folder, *arguments, env=os.environ | {"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date})

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "A commit")
        return self.git("rev-parse", "HEAD")


def git(folder, *arguments, **options):
    done = subprocess.run([*GIT, *arguments], cwd=folder, capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def files_in(folder):
    found = (file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}


def applied(changes, before, folder):
    """The files that git makes of these, with the diffs as one patch."""
    folder.mkdir()
    git(folder, "init", "-q")
    for name, data in before.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    git(folder, "apply", "--whitespace=nowarn", input="".join(change.diff for change in changes).encode())
    return files_in(folder)
