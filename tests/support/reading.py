"""One chat as its store's reader gives it, before the archive has seen it."""

from contextlib import closing

from cursor_chats_bridge.cursor import locate
from cursor_chats_bridge.home import settings


class Reading:
    def __init__(self, bridge, path, chat_id=None, known=None):
        """Without an id, the file must hold one chat."""
        self._store = locate.store_at(settings.load(bridge.home), str(path))
        with closing(self._store) as store:
            (self.chat_id,) = [chat_id] if chat_id else store.survey().stamps
            self.copy = store.read(self.chat_id)
            self.records = list(self.copy.records(known or {}, True))
        self.messages = [message for record in self.records for message in record.messages]
        self.calls = [message.tool for message in self.messages if message.tool]
        self.said = [(message.kind, message.text) for message in self.messages]
        self.digests = {record.id: record.digest for record in self.records}

    def file_versions(self, *versions):
        with closing(self._store) as store:
            return store.file_versions(self.chat_id, versions)

    def file_reads(self):
        with closing(self._store) as store:
            return [found for record in self.records if (found := store.file_read(self.chat_id, record.id))]
