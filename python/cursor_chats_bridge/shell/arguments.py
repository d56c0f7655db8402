"""Telling a program's options from its operands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .patterns import compiled

# The parameters of PowerShell's file cmdlets that take a value. Their aliases (rm, mv, cp) take them too.
CMDLET_OPTIONS = (
    "-path -literalpath -filepath -destination -destinationpath -newname -name -value -encoding -itemtype -type "
    "-filter -include -exclude -inputobject -width -erroraction -ea -warningaction -variable -depth -target"
)


@dataclass(frozen=True, slots=True)
class Arguments:
    # An option without a value has "". Names longer than one letter are in lower case.
    options: dict[str, str]
    operands: list[str]
    # Every option with a value, in order, since one may be given several times.
    pairs: tuple[tuple[str, str], ...] = ()

    def has(self, names: str) -> bool:
        """Whether any of these options, separated by spaces, is given."""
        return any(name in self.options for name in names.split())

    def value(self, names: str) -> str:
        return next((self.options[name] for name in names.split() if self.options.get(name)), "")

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names.split()]


def split(words: Sequence[str], with_value: str = "", *, slashes: bool = False) -> Arguments:
    """Options and operands. ``with_value`` names the options that take the next word; ``slashes`` reads ``/s /q``.

    A cluster such as ``-rf`` is listed whole and letter by letter.
    """
    options: dict[str, str] = {}
    operands: list[str] = []
    pairs: list[tuple[str, str]] = []
    takes_value, remaining = with_value.split(), iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif slashes and compiled(r"(?:/-?[A-Za-z](?::\S*)?)+$").match(word):
            options |= {"/" + switch.lower(): "" for switch in word.split("/")[1:]}
        elif word.startswith("-") and len(word) > 1:
            name, value = option(word)
            options[name] = next(remaining, "") if value is None and name in takes_value else value or ""
            pairs += [(name, options[name])] if options[name] else []
            if name not in takes_value and compiled(r"-[a-z][A-Za-z]{1,3}$|-[A-Z][a-z]{1,2}$").match(word):
                options |= {"-" + letter: "" for letter in word[1:]}
        else:
            operands.append(word)
    return Arguments(options, operands, tuple(pairs))


def option(word: str) -> tuple[str, str | None]:
    """An option's name, and the value that ``=`` or ``:`` joins to it."""
    name, *value = compiled("[=:]").split(word, maxsplit=1)
    return name if len(name) == 2 else name.lower(), value[0] if value else None


def leading_options(words: Sequence[str], with_value: str) -> tuple[dict[str, str], list[str]]:
    """The options before the first operand, and the words from that operand on."""
    options: dict[str, str] = {}
    takes_value, remaining = with_value.split(), iter(words)
    for word in remaining:
        if word == "--":
            break
        if not word.startswith("-") or word == "-":
            return options, [word, *remaining]
        name, value = option(word)
        options[name] = next(remaining, "") if value is None and name in takes_value else value or ""
    return options, list(remaining)
