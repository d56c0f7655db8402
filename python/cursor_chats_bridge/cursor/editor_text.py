"""The text of a prompt that is stored as the tree of the input box, in Lexical's or ProseMirror's form."""

from __future__ import annotations

from typing import Any

from . import values

_BLOCKS = ("paragraph", "heading", "code", "list", "quote")


def is_tree(text: str) -> bool:
    """Whether the text is a Lexical tree, as opposed to any other JSON."""
    if not text.startswith("{") or '"root"' not in text[:20]:
        return False
    stored = values.fields(text)
    children = values.items(values.fields(stored.get("root")).get("children"))
    are_blocks = (isinstance(child, dict) and child.get("type") in _BLOCKS for child in children)
    return len(stored) == 1 and bool(children) and all(are_blocks)


def of_tree(tree: Any) -> str:
    root = values.fields(tree)
    pieces, waiting = [], [values.fields(root.get("root")) or root]
    while waiting:
        node = waiting.pop()
        pieces.append("\n" if node.get("type") in (*_BLOCKS, "listitem", "linebreak", "hardBreak") else "")
        pieces.append(values.text(node.get("text")))
        waiting += reversed(values.objects(node.get("children") or node.get("content")))
    return "".join(pieces).strip()
