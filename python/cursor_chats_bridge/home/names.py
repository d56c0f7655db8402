"""The name of every file and folder that the bridge keeps in its home folder.

The home folder may hold other things, so Uninstall-CursorBridge deletes only what is listed here, with SQLite's side
files and the ``.tmp`` drafts of each. It reads this file as text: keep each entry on one line, as a name or a glob.
"""

ARCHIVE = "archive.db"
SECOND_COPY = "archive-copy.db"
DAMAGED_ARCHIVES = "archive.db.damaged-[0-9]*"
SYNC_LOCK = "sync.lock"
IMPORT_SCRATCH = "import.tmp"
JOURNAL = "journal.ndjson"
ROTATED_JOURNALS = "journal-[0-9][0-9][0-9][0-9][0-9][0-9].ndjson"
COMPRESSED_JOURNALS = "journal-[0-9][0-9][0-9][0-9][0-9][0-9].ndjson.gz"
SNAPSHOT = "active_snapshot.json"
SETTINGS = "config.json"
LOG = "poller.log"
PREVIOUS_LOG = "poller.log.1"
WATCHER_PID = "watcher.pid"
WATCHER_STATE = "watcher.json"
CLAUDE_SESSIONS = "claude-sessions"
RESTORED_FILES = "restored"
UNDO_BACKUPS = "undo-backups"
LONG_PROMPTS = "prompts-for-cursor"
