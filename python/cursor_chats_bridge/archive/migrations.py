"""The archive's schema. It may hold the only copy of a chat, so steps are only ever appended."""

import sqlite3

_FIRST = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value);

-- Places that have been searched once: whatever turns up there later is new, not history.
CREATE TABLE locations (path TEXT PRIMARY KEY, kind TEXT NOT NULL, present INTEGER NOT NULL, problem TEXT);

CREATE TABLE stores (
    path TEXT PRIMARY KEY,
    location TEXT NOT NULL,
    fingerprint TEXT,                       -- set only once everything in the file has been taken in
    inode TEXT,
    generation INTEGER NOT NULL DEFAULT 0,  -- counts the times it was found changed
    problems TEXT NOT NULL DEFAULT '[]'
);

-- How far each store's copy of each chat has been read.
CREATE TABLE copies (
    store TEXT NOT NULL,
    chat_id TEXT NOT NULL,
    stamp TEXT,                             -- NULL until first read
    reader INTEGER NOT NULL DEFAULT 0,
    history INTEGER NOT NULL,
    recency INTEGER NOT NULL,
    audited INTEGER NOT NULL DEFAULT 0,     -- the generation at which every record was last compared
    size INTEGER NOT NULL DEFAULT 0,
    unreadable INTEGER NOT NULL DEFAULT 0,
    verdict TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (store, chat_id)
);
CREATE INDEX copies_by_chat ON copies (chat_id);

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, path TEXT, host TEXT,
    folders TEXT NOT NULL, aliases TEXT NOT NULL
);

-- What each source said about a chat. It is kept when the source forgets it.
CREATE TABLE mentions (
    chat_id TEXT NOT NULL, source TEXT NOT NULL, rank INTEGER NOT NULL, name TEXT NOT NULL,
    archived INTEGER NOT NULL, parent_id TEXT, is_subagent INTEGER NOT NULL, links TEXT NOT NULL,
    PRIMARY KEY (chat_id, source)
);

CREATE TABLE chats (
    number INTEGER NOT NULL UNIQUE,         -- a hash of chat_id, so that messages find their chat again after damage
    chat_id TEXT NOT NULL UNIQUE,
    store TEXT NOT NULL DEFAULT '',         -- with rank, the copy that supplies it
    rank INTEGER NOT NULL DEFAULT 0,
    layout TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL DEFAULT '',
    opening_line TEXT NOT NULL DEFAULT '',
    subtitle TEXT NOT NULL DEFAULT '',
    workspace_id TEXT,
    workspace_ids TEXT NOT NULL DEFAULT '[]',
    parent_id TEXT,
    is_subagent INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    excluded INTEGER NOT NULL DEFAULT 0,
    created INTEGER,
    updated INTEGER,
    changed INTEGER,                        -- when we last saw a message arrive or change
    signal TEXT NOT NULL DEFAULT '',
    signal_turn INTEGER NOT NULL DEFAULT 0, -- the number of prompts when the signal was seen to change
    gaps INTEGER NOT NULL DEFAULT 0,
    prompts INTEGER NOT NULL DEFAULT 0,
    prose INTEGER NOT NULL DEFAULT 0,
    message_count INTEGER NOT NULL DEFAULT 0,
    last_position INTEGER NOT NULL DEFAULT 0,
    last_time INTEGER NOT NULL DEFAULT 0,
    family INTEGER,                         -- shared by chats that open with the same message, as forks do
    todos TEXT
);
CREATE INDEX chats_by_family ON chats (family);
CREATE INDEX chats_by_parent ON chats (parent_id);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat INTEGER NOT NULL,
    record TEXT NOT NULL,
    part TEXT NOT NULL,
    position INTEGER NOT NULL,
    -- current; rewound; unlisted (a leftover never seen in the chat); superseded (a poorer copy's twin, never shown)
    state TEXT NOT NULL,
    time INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    sort_time INTEGER NOT NULL,             -- like time, but never stepping back within a chat
    inherited INTEGER NOT NULL,
    revision INTEGER NOT NULL,              -- when it last arrived or changed, on a counter; 0 for history
    told INTEGER,                           -- checksum of the text that the journal has, or need not have
    waiting INTEGER,                        -- since when it has been waiting for the journal
    digest INTEGER NOT NULL,
    kind TEXT NOT NULL,
    progress TEXT NOT NULL,
    tool TEXT, action TEXT, status TEXT, exit_code INTEGER, lines_added INTEGER, lines_removed INTEGER, path TEXT,
    text TEXT NOT NULL,
    command TEXT, todos TEXT, output TEXT,
    UNIQUE (chat, record, part)
);
CREATE INDEX messages_by_time ON messages (sort_time);
CREATE INDEX messages_by_revision ON messages (revision) WHERE revision > 0;
CREATE INDEX messages_waiting ON messages (chat) WHERE waiting IS NOT NULL;
CREATE INDEX messages_changing_files ON messages (path, sort_time) WHERE action IN ('edit', 'delete');

-- Apart from messages, so that a search scans nothing else.
CREATE TABLE folded (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- Journal lines that are decided on, and not yet known to be in the file.
CREATE TABLE outbox (id INTEGER PRIMARY KEY, line BLOB NOT NULL);
CREATE TABLE active (workspace_id TEXT PRIMARY KEY, chat_id TEXT NOT NULL);
CREATE TABLE erased (chat_id TEXT PRIMARY KEY, source TEXT NOT NULL, through INTEGER NOT NULL, records TEXT NOT NULL);
"""

_SECOND = """
ALTER TABLE messages RENAME COLUMN told TO journaled;
ALTER TABLE messages RENAME COLUMN waiting TO pending_since;
ALTER TABLE messages ADD COLUMN model TEXT;
ALTER TABLE messages ADD COLUMN attachments TEXT;
ALTER TABLE messages ADD COLUMN input_tokens INTEGER;
ALTER TABLE messages ADD COLUMN output_tokens INTEGER;
ALTER TABLE messages ADD COLUMN arguments TEXT;
ALTER TABLE messages ADD COLUMN before_version TEXT;
ALTER TABLE messages ADD COLUMN after_version TEXT;
ALTER TABLE messages ADD COLUMN creates_file INTEGER;
ALTER TABLE messages ADD COLUMN secrets TEXT;
ALTER TABLE messages ADD COLUMN recorded_path TEXT;
CREATE INDEX messages_by_position ON messages (chat, position);
CREATE INDEX messages_prompts ON messages (chat, position) WHERE kind = 'prompt' OR action = 'brief';

ALTER TABLE chats ADD COLUMN changed_after INTEGER;
ALTER TABLE chats ADD COLUMN run_started INTEGER;
ALTER TABLE chats ADD COLUMN heartbeat INTEGER;
ALTER TABLE chats ADD COLUMN needs_user INTEGER NOT NULL DEFAULT 0;
ALTER TABLE chats ADD COLUMN plan_is_pending INTEGER NOT NULL DEFAULT 0;
ALTER TABLE chats ADD COLUMN model TEXT;
ALTER TABLE chats ADD COLUMN branch TEXT;
ALTER TABLE chats ADD COLUMN mode TEXT;
ALTER TABLE chats ADD COLUMN context_percent REAL;
ALTER TABLE chats ADD COLUMN oversized INTEGER NOT NULL DEFAULT 0;
UPDATE chats SET signal = '', needs_user = 1 WHERE signal = 'waiting';
CREATE INDEX chats_by_time ON chats (last_time);
CREATE INDEX chats_by_update ON chats (updated);
CREATE INDEX chats_by_workspaces ON chats (workspace_ids, last_time);
CREATE INDEX chats_by_workspace ON chats (workspace_id, last_time);
CREATE INDEX chats_with_gaps ON chats (last_time) WHERE gaps > 0;

ALTER TABLE stores ADD COLUMN bookmark TEXT;
ALTER TABLE stores ADD COLUMN checked_up_to TEXT NOT NULL DEFAULT '';
ALTER TABLE stores ADD COLUMN chat_count INTEGER NOT NULL DEFAULT 0;
UPDATE stores SET chat_count = (SELECT count(*) FROM copies WHERE store = path AND verdict = 'read');
CREATE INDEX stores_by_location ON stores (location);
ALTER TABLE copies ADD COLUMN has_late_gap INTEGER NOT NULL DEFAULT 0;
CREATE INDEX copies_by_recency ON copies (store, recency);
CREATE INDEX copies_by_audit ON copies (store, audited, recency DESC);
CREATE INDEX copies_unreadable ON copies (store) WHERE unreadable > 0;

ALTER TABLE erased ADD COLUMN erased_at INTEGER;
ALTER TABLE erased ADD COLUMN reader INTEGER NOT NULL DEFAULT 1;
"""

# The FTS5 tables are left to search_index.py, since an SQLite without FTS5 must still open the archive.
_THIRD = """
-- What the search index has yet to take in or to drop: a message's id, or for a title its chat's number, negated.
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
-- The indexed messages that hold an answer of this bridge.
CREATE TABLE bridge_output (id INTEGER PRIMARY KEY);
-- All that ranking needs to know of a hit, without the pages that hold its text.
CREATE INDEX messages_for_ranking ON messages (id, chat, position, state, kind, action, inherited, time);
CREATE INDEX chats_unfinished ON chats (last_time) WHERE signal = 'working';

-- messages.insert notes new rows itself: with a trigger, each insert would first copy every page that it changes.
CREATE TRIGGER message_rewritten AFTER UPDATE OF text, command, arguments, attachments, output ON messages
WHEN (old.text, old.command, old.arguments, old.attachments, old.output)
    IS NOT (new.text, new.command, new.arguments, new.attachments, new.output) BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (new.id);
END;
CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (old.id);
END;
CREATE TRIGGER chat_added AFTER INSERT ON chats BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (-new.number);
END;
CREATE TRIGGER chat_renamed AFTER UPDATE OF name, subtitle, opening_line ON chats
WHEN (old.name, old.subtitle, old.opening_line) IS NOT (new.name, new.subtitle, new.opening_line) BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (-new.number);
END;
CREATE TRIGGER chat_removed AFTER DELETE ON chats BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (-old.number);
END;
CREATE TRIGGER chat_hidden_or_shown AFTER UPDATE OF excluded ON chats WHEN old.excluded != new.excluded BEGIN
    INSERT OR IGNORE INTO unindexed SELECT id FROM messages WHERE chat = new.number UNION ALL SELECT -new.number;
    INSERT OR REPLACE INTO meta SELECT 'needs_wipe', 1 WHERE new.excluded;
END;
"""

# The triggers of format 4 are made from these, so they must never change.
MESSAGES_PER_PART = 32
_PART_KEYS = {"workspaces": "id", "active": "workspace_id", "erased": "chat_id", "mentions": "chat_id"}
_PART_KEYS |= {"chats": "chat_id", "messages": f"id / {MESSAGES_PER_PART}"}
_UNCOPIED_TRIGGERS = "".join(
    f"""CREATE TRIGGER uncopied_{table}_{event.lower()} AFTER {event} ON {table} BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('{table}', {row}.{key});
        END;"""
    for table, key in _PART_KEYS.items()
    for event, row in [("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")]
    # As for the index, messages.insert notes new rows itself.
    if (table, event) != ("messages", "INSERT")
)

_FOURTH = f"""
ALTER TABLE messages ADD COLUMN secret_hashes TEXT;
ALTER TABLE messages ADD COLUMN output_is_cut INTEGER;
ALTER TABLE messages ADD COLUMN borrowed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE chats ADD COLUMN holes TEXT;
ALTER TABLE stores ADD COLUMN cloud_agents INTEGER NOT NULL DEFAULT 0;
CREATE INDEX mentions_by_parent ON mentions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX messages_with_secrets ON messages (chat) WHERE secret_hashes IS NOT NULL;

-- Earlier releases kept 16,000 characters of an output.
UPDATE messages SET output_is_cut = 1 WHERE length(output) > 16000 AND instr(output, ' characters left out ...]');

-- Text that is plain ASCII is now searched where it stands.
DELETE FROM folded WHERE id IN (
    SELECT id FROM (SELECT id, text || ifnull(command, '') || ifnull(arguments, '') || ifnull(attachments, '')
                               || ifnull(output, '') AS joined FROM messages)
    WHERE length(joined) = length(CAST(joined AS BLOB)));

-- The parts of the second copy that are out of date.
CREATE TABLE uncopied (name TEXT NOT NULL, key NOT NULL, UNIQUE (name, key));
{_UNCOPIED_TRIGGERS}
"""

# The columns are described beside the classes that hold their rows.
STEPS = [_FIRST, _SECOND, _THIRD, _FOURTH]


def version(db: sqlite3.Connection) -> int:
    """The format of an archive; 0 for a new file."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection, target: int | None = None) -> None:
    """Brings an archive to a format, by default the newest. A step and its version number are one transaction."""
    for number in range(version(db), len(STEPS) if target is None else target):
        try:
            db.executescript(f"BEGIN IMMEDIATE; {STEPS[number]} PRAGMA user_version = {number + 1}; COMMIT;")
        finally:
            db.rollback()
