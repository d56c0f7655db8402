"""One reader for each way in which Cursor has laid out a chat. Each is detected by shape, never by version."""

from . import bubble_rows, header_list, inline, loose_rows, paged

# How to find the order of an editor chat's bubbles. The first reader that recognises the document decides.
EDITOR_LAYOUTS: tuple[bubble_rows.OrderReader, ...] = (paged.order, header_list.order, inline.order, loose_rows.order)
