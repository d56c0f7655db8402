"""Secrets files as commands write and print them."""

from __future__ import annotations

import re

from .secrets_files import is_secrets_file, without_values
from .values import MASK, is_placeholder, looks_random, regex

_PATH = r"""[^\s"'`|;&<>(),=]+"""
_WRITER = r"(?i:(?<![=-])>|\btee\b|\b(?:set|add)-content\b|\bout-file\b|\bwriteall|\bsed\ -i)"
_PRINTER = r"""(?i:\s*(?:sudo\ )?(?:cat|type|get-content|gc|head|tail|bat|less|more
    |git\ (?:--no-pager\ )?(?:diff(?!.*--(?:stat|name|num))|show\ \S*(?=:))))(?![\w-]):?"""
_PRINTS_NOTHING = r"(?i:\s*(?:cd|set-location|pushd)\ |\s*$)"
# A shell's or a program's complaint that it could not print the file.
_COMPLAINT = r"\A\s*(?i:[\w.-]*(?:cat|type|get-content|gc|head|tail|cd|sh|fatal)\ ?:|the\ system\ cannot)"
# The text of a here-document or of PowerShell's here-string, between the lines that say where it goes.
_HERE_TEXT = r"""(?P<opening><<-?\ ?["']?(?P<word>\w+)["']?[^\n]*\n | @["']\r?\n)
    (?P<body>[\s\S]*?)(?P<closing>^(?(word)\t*(?P=word)\r?$|["']@[^\n]*)|\Z)"""
_WRITTEN_VALUE = r"""(?:^|(?<=["'/|])|(?<=\\n)|(?<=echo\ ))[A-Z][A-Z0-9_]{0,100}=(?!\.\*)(?:\\?["'](?=\w))?
    (?P<value>[^\s"'\\>]+)"""
# A line of a .env file, perhaps numbered or from a diff, but no log line or "total=42".
# Or a key, on its own or as the value in a line of YAML or JSON.
_PRINTED_VALUE = r"""^(?:[ \t]*\d+[:\t-]|[-+<>])?[ \t]*(?:\#\ ?)?(?:export\ )?
    (?![a-z_.]{1,100}=(?:[\d.]{1,5}|(?i:true|false|none|null))\r?$) [A-Za-z_][\w.]{0,100}=
    (?![^\r\n]{0,200}\ [a-z]+=)(?P<value>[^\r\n]+)
    | ^(?:[-+]?[ \t]*"?[\w.-]{1,100}"?:\ ["']?)?(?P<key>[\w+/-]{16,}={0,2})["']?,?\r?$"""
# What grep prints of one file among several.
_LABELLED_LINE = r"\n(?P<path>[^\s:]{1,300}):(?:\d+:)?(?P<line>(?=[\w\ \t\"\#.-]{1,100}[=:])[^\n]*)"
# One file's part of a diff.
_FILE_DIFF = r"\n\+\+\+\ (?P<path>[^\t\r\n]+)[^\n]*\n(?P<hunks>(?:(?!---\ [^\n]*\n\+\+\+\ )[-+\ @\\][^\n]*\n?)+)"


def without_written_values(command: str) -> str:
    """A command without the values that it puts into a secrets file. Their names stay."""
    if not (regex(_WRITER).search(command) and _names_secrets_file(command)):
        return command
    pieces, done = [], 0
    for here in regex(_HERE_TEXT).finditer(command):
        line_start = max(command.rfind("\n", 0, here.start()) + 1, done)
        is_secret = _writes_secrets_file(command[line_start : here.end("opening")] + here["closing"])
        body = without_values(here["body"]) if is_secret else here["body"]
        pieces += [_without_written_arguments(command[done : here.start("body")]), body]
        done = here.end("body")
    return "".join(pieces) + _without_written_arguments(command[done:])


def _without_written_arguments(commands: str) -> str:
    return regex(_WRITTEN_VALUE).sub(_masked_value, commands) if _writes_secrets_file(commands) else commands


def _writes_secrets_file(commands: str) -> bool:
    writers = regex(_WRITER + r"[^\n|;&]*" + r"|sed\ -i[^\n]*")
    return any(map(_names_secrets_file, writers.findall(commands)))


def without_printed_values(output: str, command: str) -> str:
    """A command's output without the values of the secrets files that it shows."""
    if "+++ " in output:
        output = regex(_FILE_DIFF).sub(lambda diff: _without_part(diff, "hunks"), "\n" + output)[1:]
    if regex(r"(?i:grep|\brg\b|findstr|select-string)").search(command):
        output = regex(_LABELLED_LINE).sub(lambda line: _without_part(line, "line"), "\n" + output)[1:]
    if not _names_secrets_file(command):
        return output
    steps = [step for step in regex(r"&&|\|\||[;\n]").split(command) if not regex(_PRINTS_NOTHING).match(step)]
    if all(map(_prints_only_secrets, steps)) and not regex(_COMPLAINT).match(output):
        return without_values(output)
    # Other programs have printed too, and their output must stay readable.
    return regex(_PRINTED_VALUE).sub(_masked_value, without_written_values(output))


def _prints_only_secrets(step: str) -> bool:
    if not (printer := regex(_PRINTER).match(step)) or regex(r"\||(?<!2)>").search(step):
        return False
    paths = [word for word in regex(_PATH).findall(step, printer.end()) if "." in word or is_secrets_file(word)]
    return bool(paths) and all(map(is_secrets_file, paths))


def _names_secrets_file(text: str) -> bool:
    words = {word.rpartition(":")[2].rstrip("*") for word in regex(_PATH).findall(text)}
    return any(map(is_secrets_file, words))


def _without_part(match: re.Match[str], group: str) -> str:
    """The match, with the values removed from its last group if its group "path" is a secrets file."""
    if not is_secrets_file(match["path"]):
        return match[0]
    return match[0].removesuffix(match[group]) + without_values(match[group])


def _masked_value(match: re.Match[str]) -> str:
    if not match["value"]:
        return match[0].replace(match["key"], MASK) if looks_random(match["key"]) else match[0]
    return match[0] if is_placeholder(match["value"]) else match[0].removesuffix(match["value"]) + MASK
