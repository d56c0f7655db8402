"""Folding text for search, and shortening it."""

import re
import unicodedata

# Latin, Greek and Cyrillic accents only: the Japanese voicing marks tell words apart.
_ACCENTS = re.compile("[\u0300-\u036f]+")
_CONTROLS = re.compile("\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# PowerShell takes the typographic single quotes for the plain one.
POWERSHELL_QUOTE = "['\u2018-\u201b]"


def fold(text: str) -> str:
    """Removes differences of case, accent and character width."""
    # Line by line, because most lines of code and output are ASCII even where the text is not.
    return text.lower() if text.isascii() else "\n".join(map(_fold_line, text.split("\n")))


def _fold_line(line: str) -> str:
    if line.isascii():
        return line.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", line).casefold()))


def well_formed(text: str) -> str:
    """Replaces half of an emoji, which neither SQLite nor UTF-8 accepts, with U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """The text with U+FFFD for each character that could steer a terminal or reverse the reading order."""
    return text if text.isprintable() else _CONTROLS.sub("\ufffd", text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.strip()[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def cut_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    cut = f"{text[:half]}\n[... {len(text) - 2 * half:,} characters left out ...]\n{text[-half:]}"
    return min(text, cut, key=len)


def powershell_string(text: str) -> str:
    """The text as a single-quoted PowerShell string."""
    return "'" + re.sub(POWERSHELL_QUOTE, r"\g<0>\g<0>", text) + "'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
