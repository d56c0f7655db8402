"""Managing the archive: syncing, settings, erasing, importing and the schema check."""
