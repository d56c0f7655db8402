"""One reader for each way in which Cursor has laid out a chat. Each is detected by shape, never by version."""

from . import bubble_rows, header_list, inline, loose_rows, paged

# The first layout that recognises an editor chat's document gives the order of its bubbles.
EDITOR_LAYOUTS: tuple[bubble_rows.Layout, ...] = (paged.LAYOUT, header_list.LAYOUT, inline.LAYOUT, loose_rows.LAYOUT)


def layout_prefixes() -> list[str]:
    """The key prefixes under which the layouts keep rows of their own."""
    return [prefix for layout in EDITOR_LAYOUTS for prefix in layout.key_prefixes]
