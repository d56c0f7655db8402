"""The programs that a command line really runs, each with its arguments and its folder."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field, replace
from functools import lru_cache

from . import arguments, launchers, syntax
from .patterns import compiled
from .syntax import Command, Redirection

# A line is read up to these limits. The last is for each of its programs.
MAX_CHARACTERS = 200_000
MAX_PROGRAMS = 2000
MAX_WORDS = 500
_MAX_LAUNCHERS = 8
_MAX_PATH = 1000

_BLOCK_ENDS = {"done", "fi", "esac", "}"}
_KEYWORDS = {"if", "then", "elif", "else", "do", "while", "until", "!", "try", "finally", *_BLOCK_ENDS}
_DECLARATIONS = {"export", "local", "declare", "readonly", "set"}
_CHANGES_FOLDER = {"cd", "chdir", "set-location", "sl", "pushd", "push-location", "popd", "pop-location"}
_VARIABLE = r"\$\{(\w+)\}|\$((?i:env:)?\w+)|%(\w+)%"
# A path that does not depend on the current folder, or may not.
_ROOTED = r"[/\\~$%]|[A-Za-z]:"


@dataclass(frozen=True, slots=True)
class Program:
    # As launchers.program_name() spells it. Empty for a bare redirection.
    name: str
    arguments: tuple[str, ...] = ()
    # Where the line's changes of folder have led. Empty for the folder in which the line began.
    folder: str = ""
    # Its redirections to this machine's files, with paths already joined to the folder.
    outputs: tuple[Redirection, ...] = ()
    input_text: str = ""
    # "|", "&&", "||", "&", ";", or ")" where its output becomes a word of a later program. Empty for the last.
    followed_by: str = ""
    launchers: tuple[str, ...] = ()
    # Whether it runs in a container or on another machine, so that its paths are not this machine's.
    is_remote: bool = False
    # The first word as written.
    word: str = ""
    # What the line has assigned when it starts, by lower-case name. PowerShell's "env:" is left off.
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def text(self) -> str:
        """Its name and its arguments, joined by spaces."""
        return " ".join([self.name, *self.arguments])

    def path(self, written: str) -> str:
        """A path in its arguments, from the folder in which the line began."""
        return join(self.folder, written)


def join(folder: str, path: str) -> str:
    """The path as written if no folder is given or the path is rooted; otherwise the two joined with slashes."""
    if not folder or compiled(_ROOTED).match(path):
        return path
    return posixpath.normpath(f"{folder}/{path}".replace("\\", "/"))[:_MAX_PATH]


def programs(line: str) -> tuple[Program, ...]:
    """The programs of a line in the order in which they start, without launchers and changes of folder."""
    return _read(line)[0]


def final_folder(line: str) -> str:
    """The folder in which the line leaves its shell. Empty if that is where it began."""
    return _read(line)[1]


def is_read_in_part(line: str) -> bool:
    """Whether the line is past one of the limits, so that some of it is not known."""
    is_wordy = any(len(program.arguments) >= MAX_WORDS - _MAX_LAUNCHERS for program in programs(line))
    return is_wordy or len(line) > MAX_CHARACTERS or len(programs(line)) >= MAX_PROGRAMS


@lru_cache(maxsize=4096)
def _read(line: str) -> tuple[tuple[Program, ...], str]:
    reader = _Reader()
    folder = reader.read(syntax.parse(line[:MAX_CHARACTERS]), Program(""), 0)
    return tuple(reader.programs), folder


def piped_into(line: tuple[Program, ...], position: int) -> tuple[Program, ...]:
    """The earlier programs of the pipeline of the program at this position."""
    start = position
    while start and line[start - 1].followed_by == "|":
        start -= 1
    return line[start:position]


@dataclass
class _Reader:
    programs: list[Program] = field(default_factory=list)
    # What the line itself assigns, by lower-case name.
    variables: dict[str, str] = field(default_factory=dict)

    def read(self, commands: list[Command], shell: Program, depth: int) -> str:
        """Adds the programs that one shell runs, which inherit its folder and launchers. Returns its last folder."""
        folders = [shell.folder]
        for command in commands:
            if len(self.programs) >= MAX_PROGRAMS:
                break
            here = replace(shell, folder=folders[-1])
            for substitution in command.substitutions:
                self.read_nested(substitution, here, depth, ")")
            if command.subshell:
                self.read_nested(command.subshell, here, depth, command.followed_by, self.outputs(command, here))
                continue
            shell_variables = dict(self.variables)
            words = self.without_assignments(command.words[:MAX_WORDS])
            name = words[0].lower() if words else ""
            if name in _CHANGES_FOLDER or not (command.outputs or (words and not name.startswith("$("))):
                folders = _folders_after(folders, words) if name in _CHANGES_FOLDER else folders
                # It is no program, but as in "a && cd b; c" or "{ a; } | b" its operator can still hide an exit code.
                is_chained = command.followed_by and self.programs and self.programs[-1].followed_by == "&&"
                if is_chained or (self.programs and command.followed_by == "|" and _BLOCK_ENDS & {*command.words}):
                    self.programs[-1] = replace(self.programs[-1], followed_by=command.followed_by)
            else:
                # The redirection of a whole block is given to its last word, such as "done".
                self.add(words or [word for word in command.words[:1] if word in _BLOCK_ENDS], command, here, depth)
                if words and not any(word.startswith("$") for word in command.words[:1]):
                    # As in "A=1 make", the assignment held for that program alone.
                    self.variables = shell_variables
        return folders[-1]

    def read_nested(
        self, commands: list[Command], shell: Program, depth: int, then: str, outputs: tuple[Redirection, ...] = ()
    ) -> None:
        """Adds nested commands, of which the last takes the operator and the redirections of the whole."""
        before = len(self.programs)
        self.read(commands, shell, depth + 1)
        for number in range(before, len(self.programs)) if then in ("|", ")") else ():
            # The failure of any of them is lost with that of the whole.
            if self.programs[number].followed_by == "&&":
                self.programs[number] = replace(self.programs[number], followed_by=";")
        if len(self.programs) > before:
            self.programs[-1] = replace(
                self.programs[-1], followed_by=then, outputs=self.programs[-1].outputs + outputs
            )

    def add(self, words: list[str], command: Command, shell: Program, depth: int) -> None:
        outputs = self.outputs(command, shell)
        while words and len(shell.launchers) < _MAX_LAUNCHERS and (launch := launchers.launched(words)):
            shell = replace(
                shell,
                folder=join(shell.folder, launch.folder) if launch.folder else shell.folder,
                launchers=(*shell.launchers, launchers.program_name(words[0])),
                is_remote=shell.is_remote or launch.is_remote,
            )
            words = self.without_assignments(launch.words)
        script = launchers.inline_script(words, command.input_text) if words else None
        # A script that is only a substitution is whatever that printed.
        if script and not script.startswith("$(") and depth < 4:
            self.read_nested(syntax.parse(script, depth + 1), shell, depth, command.followed_by, outputs)
            return
        first, *rest = (launchers.script_file(words) or words) if words else [""]
        self.programs.append(
            replace(
                shell,
                name=launchers.program_name(first),
                word=first,
                variables=tuple((name.removeprefix("env:"), value) for name, value in self.variables.items()),
                arguments=tuple(rest),
                outputs=outputs,
                input_text=command.input_text,
                followed_by=command.followed_by,
            )
        )

    def outputs(self, command: Command, shell: Program) -> tuple[Redirection, ...]:
        if shell.is_remote:
            return ()
        return tuple(Redirection(shell.path(self.expand(out.path)), out.appends) for out in command.outputs)

    def without_assignments(self, words: list[str]) -> list[str]:
        """The words from the program's name on, with the line's own variables filled in."""
        if len(words) > 2 and words[0].startswith("$") and words[1] == "=":
            self.assign(words[0][1:], words[2] if len(words) == 3 else " ".join(words[2:]))
            # In PowerShell, the right side can be a command.
            words = words[2:] if len(words) > 3 or compiled(r"\w+-\w+$").match(words[2]) else []
        for number, word in enumerate(words):
            if assigned := compiled(r"\$?((?i:env:)?[A-Za-z_]\w*)=").match(word):
                self.assign(assigned[1], word[assigned.end() :])
            elif word not in _KEYWORDS and not (word in _DECLARATIONS and "=" in "".join(words[number + 1 :][:1])):
                return _without_cmd_condition([self.expand(word) for word in words[number:]])
        return []

    def assign(self, name: str, value: str) -> None:
        is_temporary = compiled(r"(?i)\$\(mktemp|New-TemporaryFile|GetTempPath|Join-Path \$env:TE?MP").search(value)
        self.variables[name.lower()] = f"$TMPDIR/{name}" if is_temporary else self.expand(value)[:_MAX_PATH]

    def expand(self, word: str) -> str:
        if not self.variables or len(word) > _MAX_PATH:
            return word
        filled = compiled(_VARIABLE).sub(lambda use: self.variables.get(use[use.lastindex or 0].lower(), use[0]), word)
        return filled if len(filled) <= _MAX_PATH else word


def _folders_after(folders: list[str], words: list[str]) -> list[str]:
    """The folders that a shell has been in, the current one last, after a command that changes it."""
    if words[0].lower().startswith("pop"):
        return folders[:-1] or folders
    given = arguments.split(words[1:], "-erroraction -ea", slashes=True).operands
    return [*folders[-20:], folders[-2:][0] if given == ["-"] else join(folders[-1], " ".join(given) or "~")]


def _without_cmd_condition(words: list[str]) -> list[str]:
    """Drops what is left of ``if exist build``."""
    start = 1 if words[0].lower() == "not" else 0
    return words[start + 2 :] if [word.lower() for word in words[start : start + 1]] == ["exist"] else words
