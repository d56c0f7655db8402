"""journal.ndjson: writing it, tracking what it holds, and adopting an existing one."""
