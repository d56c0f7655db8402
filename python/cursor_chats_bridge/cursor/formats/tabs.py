"""2024: chat tabs in a workspace's database."""

from __future__ import annotations

from .. import values
from ..values import Fields

KEY = "workbench.panel.aichat.view.aichat.chatdata"


def documents(chat_data: Fields) -> dict[str, Fields]:
    """Each tab in the shape of the inline documents that replaced it."""
    by_tab = {}
    for tab in values.objects(chat_data.get("tabs")):
        if tab_id := values.identifier(tab.get("tabId")):
            by_tab[tab_id] = {
                "name": tab.get("chatTitle"),
                "lastUpdatedAt": tab.get("lastSendTime"),
                "conversation": tab.get("bubbles"),
            }
    return by_tab
