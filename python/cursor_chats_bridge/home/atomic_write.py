"""Writing our own small files so that no reader sees half of one."""

from pathlib import Path


def replace_text(path: Path, text: str) -> None:
    draft = path.with_name(path.name + ".tmp")
    draft.write_bytes(text.encode())
    draft.replace(path)
