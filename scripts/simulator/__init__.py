"""An invented Cursor, for the tests, the demo and the benchmark. Nothing here was captured from a real one."""

from .profile import Profile
from .turn import Turn

__all__ = ["Profile", "Turn"]
