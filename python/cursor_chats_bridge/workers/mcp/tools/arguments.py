"""Arguments that several tools share. In an annotation, a string describes the argument and a range bounds it."""

# Every request carries every schema, so these are described once, in the server's instructions.
Project = str
ChatId = str
TextOnly = bool
Since = str
Until = str


def listed(value: str) -> list[str] | None:
    """An optional argument as the list that a query takes."""
    return [value] if value.strip() else None


def words(value: str) -> list[str] | None:
    """An argument that names several values, as a list."""
    return value.replace(",", " ").split() or None
