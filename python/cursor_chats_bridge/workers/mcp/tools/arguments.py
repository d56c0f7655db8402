"""Arguments that several tools share. In an annotation, a string describes the argument and a range bounds it."""

from typing import Annotated

Project = Annotated[str, 'Name, path or id. Empty: the current project. "*": all.']
ChatId = Annotated[str, "A chat's id or title, or a unique part."]
TextOnly = Annotated[bool, "false adds tool calls and thoughts."]
Since = Annotated[str, "09:00, 2h, 3d, today, monday, a date or ISO 8601."]
Until = Annotated[str, "Like since."]


def listed(value: str) -> list[str] | None:
    """An optional argument as the list that a query takes."""
    return [value] if value.strip() else None


def words(value: str) -> list[str] | None:
    """An argument that names several values, as a list."""
    return value.replace(",", " ").split() or None
