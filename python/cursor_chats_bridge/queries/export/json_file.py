"""A chat as one JSON object: its own fields, and its messages."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import datetime

from ..results import Chat, InChat, Message


def render(chat: Chat, messages: Iterable[Message]) -> Iterator[str]:
    shared = {field.name for field in fields(InChat)}
    listed = [{name: value for name, value in vars(message).items() if name not in shared} for message in messages]
    encoder = json.JSONEncoder(ensure_ascii=False, indent=2, default=datetime.isoformat)
    yield from encoder.iterencode(asdict(chat) | {"messages": listed})
    yield "\n"
