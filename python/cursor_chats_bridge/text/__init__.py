"""Plain text, paths and times, as people and programs write them."""
