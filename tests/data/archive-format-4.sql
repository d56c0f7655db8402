-- An archive in format 4, made from invented chats.
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
INSERT INTO meta VALUES('archive_id','a42717ad581f85ac');
INSERT INTO meta VALUES('reader',3);
INSERT INTO meta VALUES('masking_version',3);
INSERT INTO meta VALUES('masked',1);
INSERT INTO meta VALUES('excluded','[]');
INSERT INTO meta VALUES('first_sync',1798556551663);
INSERT INTO meta VALUES('unsettled',0);
INSERT INTO meta VALUES('claims_settled',1);
INSERT INTO meta VALUES('search_index',2);
INSERT INTO meta VALUES('revision',1798556551743);
INSERT INTO meta VALUES('journal_length',233);
INSERT INTO meta VALUES('last_sync',1798556551791);
INSERT INTO meta VALUES('adopted_length',585);
INSERT INTO meta VALUES('copy_started',4);
INSERT INTO meta VALUES('copy_finished',4);
CREATE TABLE locations (path TEXT PRIMARY KEY, kind TEXT NOT NULL, present INTEGER NOT NULL, problem TEXT);
INSERT INTO locations VALUES('/home/user/.config/Cursor/User/globalStorage/state.vscdb','editor',1,NULL);
INSERT INTO locations VALUES('/home/user/.config/Cursor/User/workspaceStorage','workspaces',1,NULL);
INSERT INTO locations VALUES('/home/user/.cursor/chats','command line',0,NULL);
INSERT INTO locations VALUES('/home/user/.cursor/acp-sessions','command line',0,NULL);
INSERT INTO locations VALUES('/home/user/.cursor/projects','transcripts',0,NULL);
CREATE TABLE stores (
    path TEXT PRIMARY KEY,
    location TEXT NOT NULL,
    fingerprint TEXT,                       -- set only once everything in the file has been taken in
    inode TEXT,
    generation INTEGER NOT NULL DEFAULT 0,  -- counts the times it was found changed
    problems TEXT NOT NULL DEFAULT '[]'
, bookmark TEXT, checked_up_to TEXT NOT NULL DEFAULT '', chat_count INTEGER NOT NULL DEFAULT 0, cloud_agents INTEGER NOT NULL DEFAULT 0);
INSERT INTO stores VALUES('/home/user/.config/Cursor/User/globalStorage/state.vscdb','/home/user/.config/Cursor/User/globalStorage/state.vscdb',NULL,'11691060',3,'[]','{"rows": [], "documents": [0, 0.0], "shape": 4069490922}','',0,0);
INSERT INTO stores VALUES('/home/user/.config/Cursor/User/workspaceStorage/eb6d15b92855f1f42765dc92e5a07a3c/state.vscdb','/home/user/.config/Cursor/User/workspaceStorage',NULL,'11691106',3,'[]',NULL,'',0,0);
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
    verdict TEXT NOT NULL DEFAULT '', has_late_gap INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (store, chat_id)
);
CREATE TABLE workspaces (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, path TEXT, host TEXT,
    folders TEXT NOT NULL, aliases TEXT NOT NULL
);
INSERT INTO workspaces VALUES('eb6d15b92855f1f42765dc92e5a07a3c','folder','shop','c:\src\shop',NULL,'["c:/src/shop"]','["slug:c-src-shop", "md5:099bcabb002df3b5a5add02e584f1b69", "md5:9028bce502afe617ddaf6e3cee708238"]');
CREATE TABLE mentions (
    chat_id TEXT NOT NULL, source TEXT NOT NULL, rank INTEGER NOT NULL, name TEXT NOT NULL,
    archived INTEGER NOT NULL, parent_id TEXT, is_subagent INTEGER NOT NULL, links TEXT NOT NULL,
    PRIMARY KEY (chat_id, source)
);
INSERT INTO mentions VALUES('c','/home/user/.config/Cursor/User/globalStorage/state.vscdb',4,'Fix cart',0,NULL,0,'[[2, "eb6d15b92855f1f42765dc92e5a07a3c"]]');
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
, changed_after INTEGER, run_started INTEGER, heartbeat INTEGER, needs_user INTEGER NOT NULL DEFAULT 0, plan_is_pending INTEGER NOT NULL DEFAULT 0, model TEXT, branch TEXT, mode TEXT, context_percent REAL, oversized INTEGER NOT NULL DEFAULT 0, holes TEXT);
INSERT INTO chats VALUES(13085476922151034,'c','/home/user/.config/Cursor/User/globalStorage/state.vscdb',4,'paged','Fix cart','日本語で','','eb6d15b92855f1f42765dc92e5a07a3c','["eb6d15b92855f1f42765dc92e5a07a3c"]',NULL,0,0,1,0,1780308000000,1780308060000,1798556551743,'working',1,0,2,2,1,1,1780308070000,61072020252057303,NULL,1798556551663,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0,'{}');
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
    journaled INTEGER,                           -- checksum of the text that the journal has, or need not have
    pending_since INTEGER,                        -- since when it has been waiting for the journal
    digest INTEGER NOT NULL,
    kind TEXT NOT NULL,
    progress TEXT NOT NULL,
    tool TEXT, action TEXT, status TEXT, exit_code INTEGER, lines_added INTEGER, lines_removed INTEGER, path TEXT,
    text TEXT NOT NULL,
    command TEXT, todos TEXT, output TEXT, model TEXT, attachments TEXT, input_tokens INTEGER, output_tokens INTEGER, arguments TEXT, before_version TEXT, after_version TEXT, creates_file INTEGER, secrets TEXT, recorded_path TEXT, secret_hashes TEXT, output_is_cut INTEGER, borrowed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (chat, record, part)
);
INSERT INTO messages VALUES(1,13085476922151034,'c-19e82a040e8/s:1-0','',0,'rewound',1780308001000,0,1780308001000,0,0,1004343852,NULL,325139373798,'prompt','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'first try',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO messages VALUES(2,13085476922151034,'c-19e82a12760/s:2-0','',0,'current',1780308060000,0,1780308060000,0,1798556551743,2394545175,NULL,387145079568,'prompt','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'日本語で',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO messages VALUES(3,13085476922151034,'c-19e82a14e70/s:4-1','',1,'current',1780308070000,0,1780308070000,0,1798556551743,NULL,NULL,1149391636992,'tool','','run_terminal_command_v2','command','completed',1,NULL,NULL,NULL,'(exit 1) Ran pytest','pytest',NULL,'1 failed',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE folded (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE outbox (id INTEGER PRIMARY KEY, line BLOB NOT NULL);
CREATE TABLE active (workspace_id TEXT PRIMARY KEY, chat_id TEXT NOT NULL);
INSERT INTO active VALUES('eb6d15b92855f1f42765dc92e5a07a3c','c');
CREATE TABLE erased (chat_id TEXT PRIMARY KEY, source TEXT NOT NULL, through INTEGER NOT NULL, records TEXT NOT NULL, erased_at INTEGER, reader INTEGER NOT NULL DEFAULT 1);
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
CREATE TABLE bridge_output (id INTEGER PRIMARY KEY);
CREATE TABLE uncopied (name TEXT NOT NULL, key NOT NULL, UNIQUE (name, key));
CREATE VIRTUAL TABLE search_index USING fts5(text, tokenize = 'porter ascii');
INSERT INTO search_index (rowid, text) VALUES(-13085476922151034,'Fix cart ');
INSERT INTO search_index (rowid, text) VALUES(1,'first try');
INSERT INTO search_index (rowid, text) VALUES(2,' 日本 本語 語で で ');
INSERT INTO search_index (rowid, text) VALUES(3,'(exit 1) Ran pytest
1 failed');
CREATE VIRTUAL TABLE search_stems USING fts5vocab(search_index, row);
CREATE INDEX copies_by_chat ON copies (chat_id);
CREATE INDEX chats_by_family ON chats (family);
CREATE INDEX chats_by_parent ON chats (parent_id);
CREATE INDEX messages_by_time ON messages (sort_time);
CREATE INDEX messages_by_revision ON messages (revision) WHERE revision > 0;
CREATE INDEX messages_waiting ON messages (chat) WHERE pending_since IS NOT NULL;
CREATE INDEX messages_changing_files ON messages (path, sort_time) WHERE action IN ('edit', 'delete');
CREATE INDEX messages_by_position ON messages (chat, position);
CREATE INDEX messages_prompts ON messages (chat, position) WHERE kind = 'prompt' OR action = 'brief';
CREATE INDEX chats_by_time ON chats (last_time);
CREATE INDEX chats_by_update ON chats (updated);
CREATE INDEX chats_by_workspaces ON chats (workspace_ids, last_time);
CREATE INDEX chats_by_workspace ON chats (workspace_id, last_time);
CREATE INDEX chats_with_gaps ON chats (last_time) WHERE gaps > 0;
CREATE INDEX stores_by_location ON stores (location);
CREATE INDEX copies_by_recency ON copies (store, recency);
CREATE INDEX copies_by_audit ON copies (store, audited, recency DESC);
CREATE INDEX copies_unreadable ON copies (store) WHERE unreadable > 0;
CREATE INDEX messages_for_ranking ON messages (id, chat, position, state, kind, action, inherited, time);
CREATE INDEX chats_unfinished ON chats (last_time) WHERE signal = 'working';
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
CREATE INDEX mentions_by_parent ON mentions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX messages_with_secrets ON messages (chat) WHERE secret_hashes IS NOT NULL;
CREATE TRIGGER uncopied_workspaces_insert AFTER INSERT ON workspaces BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('workspaces', new.id);
        END;
CREATE TRIGGER uncopied_workspaces_update AFTER UPDATE ON workspaces BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('workspaces', new.id);
        END;
CREATE TRIGGER uncopied_workspaces_delete AFTER DELETE ON workspaces BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('workspaces', old.id);
        END;
CREATE TRIGGER uncopied_active_insert AFTER INSERT ON active BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('active', new.workspace_id);
        END;
CREATE TRIGGER uncopied_active_update AFTER UPDATE ON active BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('active', new.workspace_id);
        END;
CREATE TRIGGER uncopied_active_delete AFTER DELETE ON active BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('active', old.workspace_id);
        END;
CREATE TRIGGER uncopied_erased_insert AFTER INSERT ON erased BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('erased', new.chat_id);
        END;
CREATE TRIGGER uncopied_erased_update AFTER UPDATE ON erased BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('erased', new.chat_id);
        END;
CREATE TRIGGER uncopied_erased_delete AFTER DELETE ON erased BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('erased', old.chat_id);
        END;
CREATE TRIGGER uncopied_mentions_insert AFTER INSERT ON mentions BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('mentions', new.chat_id);
        END;
CREATE TRIGGER uncopied_mentions_update AFTER UPDATE ON mentions BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('mentions', new.chat_id);
        END;
CREATE TRIGGER uncopied_mentions_delete AFTER DELETE ON mentions BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('mentions', old.chat_id);
        END;
CREATE TRIGGER uncopied_chats_insert AFTER INSERT ON chats BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('chats', new.chat_id);
        END;
CREATE TRIGGER uncopied_chats_update AFTER UPDATE ON chats BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('chats', new.chat_id);
        END;
CREATE TRIGGER uncopied_chats_delete AFTER DELETE ON chats BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('chats', old.chat_id);
        END;
CREATE TRIGGER uncopied_messages_update AFTER UPDATE ON messages BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('messages', new.id / 32);
        END;
CREATE TRIGGER uncopied_messages_delete AFTER DELETE ON messages BEGIN
            INSERT OR IGNORE INTO uncopied VALUES ('messages', old.id / 32);
        END;
COMMIT;
PRAGMA user_version = 4;
