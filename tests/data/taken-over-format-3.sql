-- An archive in format 3, in which a transcript has taken an invented chat over. Its search index is left out.
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE active (workspace_id TEXT PRIMARY KEY, chat_id TEXT NOT NULL);
INSERT INTO "active" VALUES('3cb8c763ca500a399ce41b31d4a5456a','c');
CREATE TABLE bridge_output (id INTEGER PRIMARY KEY);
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
, changed_after INTEGER, run_started INTEGER, heartbeat INTEGER, needs_user INTEGER NOT NULL DEFAULT 0, plan_is_pending INTEGER NOT NULL DEFAULT 0, model TEXT, branch TEXT, mode TEXT, context_percent REAL, oversized INTEGER NOT NULL DEFAULT 0);
INSERT INTO "chats" VALUES(13085476922151034,'c','/home/dev/.cursor/projects/p/agent-transcripts/c/c.jsonl',1,'JSONL transcript','fix it','fix it','','3cb8c763ca500a399ce41b31d4a5456a','["3cb8c763ca500a399ce41b31d4a5456a"]',NULL,0,0,0,0,1798555992131,1798555992131,NULL,'done',1,0,1,4,4,5,1798555992131,59501370761838334,NULL,NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0);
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
CREATE TABLE erased (chat_id TEXT PRIMARY KEY, source TEXT NOT NULL, through INTEGER NOT NULL, records TEXT NOT NULL, erased_at INTEGER, reader INTEGER NOT NULL DEFAULT 1);
CREATE TABLE folded (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "folded" VALUES(1,'fix it');
INSERT INTO "folded" VALUES(2,'testing.');
INSERT INTO "folded" VALUES(3,'(exit 1) ran pytest
1 failed in 0.1s');
INSERT INTO "folded" VALUES(4,'edited /src/shop/a.py
@@ line 1 @@
-old
+new');
INSERT INTO "folded" VALUES(5,'try now.');
INSERT INTO "folded" VALUES(6,'fix it');
INSERT INTO "folded" VALUES(7,'testing.');
INSERT INTO "folded" VALUES(8,'ran pytest');
INSERT INTO "folded" VALUES(9,'it fails.');
INSERT INTO "folded" VALUES(10,'edited /src/shop/a.py
@@
-old
+new');
INSERT INTO "folded" VALUES(11,'try now.');
CREATE TABLE locations (path TEXT PRIMARY KEY, kind TEXT NOT NULL, present INTEGER NOT NULL, problem TEXT);
CREATE TABLE mentions (
    chat_id TEXT NOT NULL, source TEXT NOT NULL, rank INTEGER NOT NULL, name TEXT NOT NULL,
    archived INTEGER NOT NULL, parent_id TEXT, is_subagent INTEGER NOT NULL, links TEXT NOT NULL,
    PRIMARY KEY (chat_id, source)
);
INSERT INTO "mentions" VALUES('c','/home/dev/.config/Cursor/User/globalStorage/state.vscdb',4,'',0,NULL,0,'[[2, "3cb8c763ca500a399ce41b31d4a5456a"]]');
INSERT INTO "mentions" VALUES('c','/home/dev/.cursor/projects/p/agent-transcripts/c/c.jsonl',1,'',0,NULL,0,'[[6, "slug:p"]]');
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
    command TEXT, todos TEXT, output TEXT, model TEXT, attachments TEXT, input_tokens INTEGER, output_tokens INTEGER, arguments TEXT, before_version TEXT, after_version TEXT, creates_file INTEGER, secrets TEXT, recorded_path TEXT,
    UNIQUE (chat, record, part)
);
INSERT INTO "messages" VALUES(1,13085476922151034,'c-19e82a03d00/s:1-0','',0,'superseded',1780308000000,0,1780308000000,0,0,2396844928,NULL,311647807242,'prompt','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fix it',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(2,13085476922151034,'c-19e82a03d01/s:3-1','',0,'superseded',1780308000001,0,1780308000001,0,0,506058363,NULL,320471988102,'reply','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'Testing.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(3,13085476922151034,'c-19e82a03d02/s:5-2','',0,'superseded',1780308000002,0,1780308000002,0,0,0,NULL,1184559217911,'tool','','run_terminal_command_v2','command','completed',1,NULL,NULL,NULL,'(exit 1) Ran pytest','pytest',NULL,'1 failed in 0.1s',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(4,13085476922151034,'c-19e82a03d04/s:11-4','',0,'superseded',1780308000004,0,1780308000004,0,0,0,NULL,1852999443060,'tool','','edit_file_v2','edit','completed',NULL,1,1,'/src/shop/a.py','Edited /src/shop/a.py',NULL,NULL,'@@ line 1 @@
-old
+new',NULL,NULL,NULL,NULL,NULL,'01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee','7aa7a5359173d05b63cfd682e3c38487f3cb4f7f1d60659fe59fab1505977d4c',0,NULL,NULL);
INSERT INTO "messages" VALUES(5,13085476922151034,'c-19e82a03d05/s:13-5','',0,'superseded',1780308000005,0,1780308000005,0,0,110067337,NULL,409658877041,'reply','ends_turn',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'Try now.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(6,13085476922151034,'c86e37cfd3014583-11-1','',0,'current',1798555992131,1,1798555992131,0,0,2396844928,NULL,191516959766,'prompt','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fix it',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(7,13085476922151034,'86bd1cae29965753-8-1','',1,'current',1798555992131,1,1798555992131,0,0,506058363,NULL,218909239635,'reply','finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'Testing.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(8,13085476922151034,'f9528546e879b494-26-1','',2,'current',1798555992131,1,1798555992131,0,0,0,NULL,1717386891152,'tool','','Shell','command','unknown',NULL,NULL,NULL,NULL,'Ran pytest','pytest',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(9,13085476922151034,'c3bed091c7f321b5-9-1','',3,'current',1798555992131,1,1798555992131,0,0,3594983561,NULL,217825742147,'reply','finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'It fails.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(10,13085476922151034,'0be52c3b5741cda0-78-1','',4,'current',1798555992131,1,1798555992131,0,0,0,NULL,1829877078313,'tool','','StrReplace','edit','unknown',NULL,1,1,'/src/shop/a.py','Edited /src/shop/a.py',NULL,NULL,'@@
-old
+new',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(11,13085476922151034,'e3bfd658502620d0-8-1','',5,'current',1798555992131,1,1798555992131,0,0,110067337,NULL,221603074758,'reply','ends_turn',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'Try now.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
INSERT INTO "meta" VALUES('archive_id','3d1515100ea467ae');
INSERT INTO "meta" VALUES('reader',2);
INSERT INTO "meta" VALUES('masking_version',2);
INSERT INTO "meta" VALUES('masked',1);
INSERT INTO "meta" VALUES('excluded','[]');
INSERT INTO "meta" VALUES('first_sync',1798555992356);
INSERT INTO "meta" VALUES('revision',1798555992357);
INSERT INTO "meta" VALUES('unsettled',0);
INSERT INTO "meta" VALUES('claims_settled',1);
INSERT INTO "meta" VALUES('journal_length',0);
INSERT INTO "meta" VALUES('adopted_length',227);
INSERT INTO "meta" VALUES('last_sync',1798555992612);
INSERT INTO "meta" VALUES('last_poll',1798555992612);
CREATE TABLE outbox (id INTEGER PRIMARY KEY, line BLOB NOT NULL);
CREATE TABLE stores (
    path TEXT PRIMARY KEY,
    location TEXT NOT NULL,
    fingerprint TEXT,                       -- set only once everything in the file has been taken in
    inode TEXT,
    generation INTEGER NOT NULL DEFAULT 0,  -- counts the times it was found changed
    problems TEXT NOT NULL DEFAULT '[]'
, bookmark TEXT, checked_up_to TEXT NOT NULL DEFAULT '', chat_count INTEGER NOT NULL DEFAULT 0);
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
CREATE TABLE workspaces (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, path TEXT, host TEXT,
    folders TEXT NOT NULL, aliases TEXT NOT NULL
);
INSERT INTO "workspaces" VALUES('3cb8c763ca500a399ce41b31d4a5456a','folder','shop','/src/shop',NULL,'["/src/shop"]','["slug:src-shop", "md5:bbbc2f1cb590887a533a0970900c5beb"]');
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('messages',11);
COMMIT;
PRAGMA user_version = 3;
