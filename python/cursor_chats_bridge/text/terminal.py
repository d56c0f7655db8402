"""A program's output as a terminal would have shown it."""

import re

# A control sequence such as a colour; a title or a link, ended on its line; any other escape.
_ESCAPE = r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]?"
# Node's spinners go back to the first column with this instead of a carriage return.
_TO_FIRST_COLUMN = r"\x1b\[[01]?G"
_NARROWEST_TERMINAL = 60
# Banners and progress lines fill the width without being broken.
_RULED_ENDS = ("==", "__", "--", "──", "%]")


def without_escapes(text: str) -> str:
    """The text without escape sequences."""
    if "\x1b" in text or "\x9b" in text:
        text = re.sub(_ESCAPE, "", re.sub(_TO_FIRST_COLUMN, "\r", text))
    return text


def clean_output(text: str) -> str:
    """The text without escape sequences, with LF line ends, and with only the last state of each progress line."""
    text = without_escapes(text)
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if "\b" in text or "\a" in text:
        # A spinner takes back its last character with a backspace.
        text = re.sub(r"[^\n\x08]?\x08|\x07", "", text)
    return text


def unwrapped(text: str) -> str:
    """The text with the lines joined that a Windows terminal broke, which shows in several of the greatest length."""
    lines = text.split("\n")
    width = max(map(len, lines))
    full = [len(line) == width >= _NARROWEST_TERMINAL and not line.endswith(_RULED_ENDS) for line in lines]
    if sum(full) < 3:
        return text
    return "".join(line if is_full else line + "\n" for line, is_full in zip(lines, full, strict=True))
