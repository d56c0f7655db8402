"""Our own files: the SQLite archive and the journal. Nothing here knows how Cursor stores anything."""
