"""Failures that have an explanation for the user."""


class BridgeError(Exception):
    """Carries a stable id, a PowerShell error category and a message that names the next step."""

    def __init__(self, error_id: str, message: str, category: str = "InvalidArgument") -> None:
        super().__init__(message)
        self.id = error_id
        self.category = category


class UnreadableStore(Exception):
    """One of Cursor's files cannot be read just now. The message gives the reason and no path."""

    def __init__(self, message: str, is_locked: bool = False) -> None:
        super().__init__(message)
        self.is_locked = is_locked


def reason(error: Exception) -> str:
    """Why an operation failed, without the path that an OSError would add."""
    return getattr(error, "strerror", None) or str(error)


class Busy(BridgeError):
    """Another process holds the writer's lock."""

    def __init__(self) -> None:
        super().__init__("Busy", "Another sync is writing the archive. Try again in a moment.", "ResourceBusy")
