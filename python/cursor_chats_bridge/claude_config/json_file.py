"""Reading and writing another program's JSON file without harming it."""

import json
from pathlib import Path
from typing import Any

from ..errors import BridgeError
from ..home.atomic_write import replace_bytes
from ..text import paths

JsonObject = dict[str, Any]


def load(path: Path) -> JsonObject:
    """The file's object, which is empty if there is no file."""
    try:
        # Given bytes, json recognises the BOM and the UTF-16 that Notepad and Windows PowerShell write.
        content = path.read_bytes()
        document = json.loads(content) if content.strip(b"\xef\xbb\xbf \t\r\n") else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise unreadable(path, str(error)) from error
    if not isinstance(document, dict):
        raise unreadable(path, "it is not a JSON object")
    return document


def save(path: Path, document: JsonObject) -> None:
    """Writes UTF-8 with no BOM, which Claude Desktop rejects."""
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    # Half a surrogate pair has no UTF-8 form, and this writes it as the JSON escape that it came from.
    write(path, text.encode("utf-8", "backslashreplace"))


def write(path: Path, content: bytes) -> None:
    """Writes the file through any link, keeping its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_in_wsl(path):
        # Windows cannot give a new file the Linux permissions of the old one.
        path.write_bytes(content)
    else:
        replace_bytes(path.resolve(), content, mode=0o600)


def is_in_wsl(path: Path) -> bool:
    return paths.key(str(path)).startswith("//wsl/")


def unreadable(path: Path, reason: str) -> BridgeError:
    message = f"{path} cannot be read ({reason}). It was left as it is: correct it and run the command again."
    return BridgeError("ClaudeConfigUnreadable", message, category="InvalidData")
