"""One class for each kind of file that holds chats. The sync knows them only as a Store."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from ...model import ChatCopy, Survey
from ...text.strings import well_formed
from ..database import Database, database_fingerprint


class Store(ABC):
    """Its methods raise UnreadableStore or OSError for the whole file; a bad record travels as a value."""

    # Whether a message can change while its chat's stamp stays the same.
    stamps_miss_rewrites = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.key = well_formed(str(path))
        self._database: Database | None = None

    @property
    def database(self) -> Database:
        self._database = self._database or Database(self.path)
        return self._database

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def fingerprint(self) -> tuple[str, int]:
        """A value that changes when the files do, and their latest modification time."""
        return database_fingerprint(self.path)

    def last_active(self, chat_id: str) -> int:
        """A quick guess, used to read recent chats first."""
        return self.fingerprint()[1]

    def unclaimed(self) -> list[str]:
        """The shapes of whatever else the file holds that no reader knows."""
        return []

    @abstractmethod
    def survey(self) -> Survey: ...

    @abstractmethod
    def read(self, chat_id: str) -> ChatCopy | None:
        """None if the chat has gone since the survey."""
