"""Failures that have an explanation for the user."""


class BridgeError(Exception):
    """Carries a stable id, a PowerShell error category and a message that names the next step."""

    def __init__(self, error_id: str, message: str, category: str = "InvalidArgument") -> None:
        super().__init__(message)
        self.id = error_id
        self.category = category


class UnreadableStore(Exception):
    """One of Cursor's files cannot be read just now. The message gives the reason and no path."""


def reason(error: Exception) -> str:
    """Without the path that an OSError would add."""
    return getattr(error, "strerror", None) or str(error)
