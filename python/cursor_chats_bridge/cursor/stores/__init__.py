"""One class for each kind of file that holds chats. The sync knows them only as a Store."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from ...model import Changes, ChatCopy, FileRead, Survey
from ...text.strings import well_formed
from ..database import Database, database_fingerprint
from ..unknown_names import UnknownNames


class Store(ABC):
    """One file that holds chats.

    Its methods raise UnreadableStore or OSError for the whole file; a bad record travels as a value.
    """

    # Whether a message can change while its chat's stamp stays the same.
    stamps_miss_rewrites = False

    def __init__(self, path: Path | str) -> None:
        self._file = os.fspath(path)
        self.key = well_formed(self._file)
        self._database: Database | None = None

    @cached_property
    def path(self) -> Path:
        # Made on demand, since every sync lists thousands of stores and opens few.
        return Path(self._file)

    @cached_property
    def unknown(self) -> UnknownNames:
        """The names that no reader knows, in whatever has been read so far."""
        return UnknownNames()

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
        return database_fingerprint(self._file)

    def last_active(self, chat_id: str) -> int:
        """A quick guess at when the chat was last used, so that recent chats are read first."""
        return self.fingerprint()[1]

    def unclaimed(self) -> list[str]:
        """The shapes of whatever else the file holds that no reader knows."""
        return []

    def cloud_agent_count(self) -> int:
        """How many cloud agents the store lists. Their messages are not on this machine."""
        return 0

    def file_versions(self, chat_id: str, versions: Collection[str]) -> dict[str, str]:
        """The exact text of each of these versions of a file that the store still holds."""
        return {}

    def file_read(self, chat_id: str, record_id: str) -> FileRead | None:
        """The text that the agent got from the read in this record, if the store holds it."""
        return None

    def bookmark(self) -> str | None:
        """A value from which changes_since() can later work, in a store that is large enough to need it."""
        return None

    def changes_since(self, bookmark: str) -> Changes | None:
        """The chats that have grown since the bookmark. None if only a whole survey can tell."""
        return None

    def survey_of(self, chat_ids: Collection[str]) -> Survey:
        """A survey that covers at least these chats."""
        return self.survey()

    def read_tail(self, chat_id: str, first_record: str, model: str | None) -> ChatCopy | None:
        """The chat from one record on, with the model then in use. None if it has to be read whole."""
        return None

    @abstractmethod
    def survey(self) -> Survey:
        """The chats that the store holds, and what else it says about chats and workspaces."""

    @abstractmethod
    def read(self, chat_id: str) -> ChatCopy | None:
        """The chat, or None if it has gone since the survey."""
