"""Splitting a command line into commands and words.

The record does not say which shell ran a line, so one parser reads all three. They disagree mainly about backslashes
and backticks, and for those the line's own look decides. The parser never fails, and reads each character once.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .patterns import compiled

MAX_DEPTH = 12
# Stands in a word for a substitution that is long. Its commands are in Command.substitutions either way.
_ELIDED = "$(...)"

_LOOKS_LIKE_WINDOWS = (
    r"(?:^|[;|({&] ?)(?:[A-Z][a-z]+-[A-Z][A-Za-z]+\b|\$\w+ ?= ?|& ['\".$]|(?i:del|rd|rmdir|cd|copy|move) /[A-Za-z] )"
    r"|\$(?i:env:|null\b|LASTEXITCODE)|(?:^|[ \"'=])(?:[A-Za-z]:|\.\.?)\\[\w.]|@['\"]\r?$| [`^]\r?$| -Recurse\b"
)
_HEREDOC = r"<<-?[ \t]*(?:'([^'\n]+)'|\"([^\"\n]+)\"|\\?([A-Za-z_][\w.-]*))"
_REDIRECTION = r"([0-9*&]?)(>>|>\||>|<<<|<(?!#))(?!\()(&[0-9-]|&)?"
_OPERATOR = r"&&|\|\||\|&?|;+|&|\n|[{}](?![^\s;|&)])"
_BLANKS = r"(?:[ \t\r]+|[\\`^]\r?\n|<#[\s\S]*?(?:#>|\Z)|#.*)*"
_PLAIN = r"\$\(\([^()\n]*\)\)|[$@]?\{[^\s{}]*\}|[^\s'\"\\`$@;&|<>(){}]+"


@dataclass(frozen=True, slots=True)
class Redirection:
    path: str
    appends: bool


@dataclass(slots=True)
class Command:
    """A simple command, or a subshell, with quotes removed from its words."""

    words: list[str] = field(default_factory=list)
    subshell: list[Command] = field(default_factory=list)
    # The commands in its words, as in $(...).
    substitutions: list[list[Command]] = field(default_factory=list)
    outputs: list[Redirection] = field(default_factory=list)
    # From a heredoc or <<<.
    input_text: str = ""
    # "|", "&&", "||", "&" or ";". Empty after the last command.
    followed_by: str = ""


def parse(line: str, depth: int = 0) -> list[Command]:
    """The commands of a line. What is nested deeper than MAX_DEPTH is read as if it were not nested."""
    return _Parser(line).commands(depth, closer="")


class _Parser:
    def __init__(self, line: str) -> None:
        self.line, self.position = line, 0
        self.is_windows = bool(compiled(_LOOKS_LIKE_WINDOWS).search(line)) and not compiled(_HEREDOC).search(line)
        self.open_heredocs: list[tuple[str, Command]] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        match = compiled(pattern).match(self.line, self.position)
        if match:
            self.position = match.end()
        return match

    def peek(self) -> str:
        return self.line[self.position : self.position + 1]

    def commands(self, depth: int, closer: str) -> list[Command]:
        commands = [Command()]
        while self.take(_BLANKS) and self.peek():
            current = commands[-1]
            if self.peek() == closer:
                self.position += 1
                break
            if self.redirection(current, depth):
                continue
            if operator := self.operator():
                if current.words or current.subshell or current.outputs:
                    current.followed_by = operator
                    commands.append(Command())
                if self.line[self.position - 1] == "}":
                    # Like "done" and "fi", it carries the redirections and the operator of a whole block.
                    commands[-1].words.append("}")
            elif self.peek() == "(" and not current.words and not current.subshell and depth < MAX_DEPTH:
                self.position += 1
                current.subshell = self.commands(depth + 1, ")")
            else:
                current.words.append(self.word(current, depth))
        commands = [command for command in commands if command.words or command.subshell or command.outputs]
        if commands and commands[-1].followed_by == ";":
            commands[-1].followed_by = ""
        return commands

    def operator(self) -> str:
        match = self.take(_OPERATOR) or self.take(r"\)|\}|\{(?!\})" if self.is_windows else r"\)")
        if not match:
            return ""
        if match[0] == "\n":
            self.read_heredocs()
        return "|" if match[0] == "|&" else match[0] if match[0] in ("|", "&&", "||", "&") else ";"

    def redirection(self, command: Command, depth: int) -> bool:
        if heredoc := self.take(_HEREDOC):
            self.open_heredocs.append((heredoc[1] or heredoc[2] or heredoc[3], command))
            return True
        match = self.take(_REDIRECTION)
        if match and match[3] in (None, "&"):
            self.take(r"[ \t]*")
            target = "" if self.peek() in "\r\n;|&)" else self.word(command, depth)
            if match[2] == "<<<":
                command.input_text = target
            elif target and match[2] != "<" and "[[" not in command.words[:2]:
                command.outputs.append(Redirection(target, match[2] == ">>"))
        return bool(match)

    def read_heredocs(self) -> None:
        for delimiter, command in self.open_heredocs:
            lines = []
            while (line := self.take(r".+\n?|\n")) and line[0].strip() != delimiter:
                lines.append(line[0])
            command.input_text = "".join(lines)
        self.open_heredocs.clear()

    def word(self, command: Command, depth: int) -> str:
        pieces = [self.piece(command, depth)]
        while self.peek() not in (" \t\r\n;&|<>)}" if self.is_windows else " \t\r\n;&|<>)"):
            pieces.append(self.piece(command, depth))
        return "".join(pieces)

    def piece(self, command: Command, depth: int) -> str:
        """The next part of a word. It always takes at least one character."""
        if match := self.take(_PLAIN):
            return match[0]
        if match := self.take(r"@(['\"])\r?\n([\s\S]*?)(?:^\1@|\Z)"):
            return match[2]
        if match := self.take(r"\$'((?:[^'\\]|\\.)*)'?") or self.take(r"'([^']*)'"):
            return match[1]
        if self.take('"'):
            return self.double_quoted(command, depth)
        if depth < MAX_DEPTH and self.take(r"[$@<>]?\("):
            return self.substitution(command, depth)
        # Before a letter, a backslash is far more often a Windows path's than an escape.
        if match := self.take(r"[\\`]\r?\n()") or self.take(r"`(.)" if self.is_windows else r"\\([^\w.\n])"):
            return match[1]
        if depth < MAX_DEPTH and (match := self.take(r"`([^`]*)`")):
            command.substitutions.append(parse(match[1], depth + 1))
            return f"$({match[1]})"
        self.position += 1
        return self.line[self.position - 1]

    def double_quoted(self, command: Command, depth: int) -> str:
        pieces = []
        while self.peek() and not self.take('"'):
            if match := self.take(r"([^\"\\`$]+)") or self.take(r"`([\"`$])" if self.is_windows else r"\\([\"\\`$])"):
                pieces.append(match[1])
            elif depth < MAX_DEPTH and self.take(r"\$\((?!\()"):
                pieces.append(self.substitution(command, depth))
            else:
                # Backticks in quotes are mostly Markdown, in a message.
                pieces.append(self.peek())
                self.position += 1
        return "".join(pieces)

    def substitution(self, command: Command, depth: int) -> str:
        start = self.position
        command.substitutions.append(self.commands(depth + 1, ")"))
        return "$(" + self.line[start : self.position] if self.position - start < 500 else _ELIDED
