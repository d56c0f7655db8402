"""The real server over real stdio, through the SDK's client, for tests that are not coroutines."""

import json
import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation

from support.bridge import WORKER

MAX_REPLY = 20_000


class ToolFailed(Exception):
    pass


class Server:
    def __init__(self, portal, session, notifications):
        self._portal, self._session = portal, session
        # The methods of those that have arrived.
        self.notifications = notifications
        self.greeting = portal.call(session.initialize).model_dump(by_alias=True)

    def tools(self):
        return self._portal.call(self._session.list_tools).model_dump(by_alias=True, exclude_none=True)["tools"]

    def request(self, method, *arguments):
        """The result of any method of the SDK's client, as JSON."""
        return self._portal.call(getattr(self._session, method), *arguments).model_dump(by_alias=True, mode="json")

    def start(self, tool, on_progress=None, **arguments):
        """A future of the reply, which is checked against the limit."""

        async def call():
            result = await self._session.call_tool(tool, arguments, progress_callback=on_progress)
            result = result.model_dump(by_alias=True)
            (content,) = result["content"]
            assert len(content["text"].encode("utf-16-le")) // 2 <= MAX_REPLY and not result["structuredContent"]
            if result["isError"]:
                raise ToolFailed(content["text"])
            return json.loads(content["text"])

        return self._portal.start_task_soon(call)

    def call(self, tool, **arguments):
        return self.start(tool, **arguments).result(timeout=120)

    def pages(self, tool, **arguments):
        pages = [self.call(tool, **arguments)]
        while "next_page" in pages[-1]:
            assert next(iter(pages[-1])) == "shortened"
            pages.append(self.call(tool, **arguments | {"page": pages[-1]["next_page"]}))
        return pages


@contextmanager
def serving(folder, *flags, client="test", **variables):
    environment = os.environ | variables
    parameters = StdioServerParameters(
        command=WORKER[0], args=[*WORKER[1:], "serve", *flags], env=environment, cwd=folder
    )

    notifications, identity = [], Implementation(name=client, version="1")

    async def on_message(message):
        notifications.append(getattr(getattr(message, "root", message), "method", None))

    @asynccontextmanager
    async def connect(log):
        async with (
            stdio_client(parameters, errlog=log) as streams,
            ClientSession(*streams, client_info=identity, message_handler=on_message) as session,
        ):
            yield session

    with (
        Path(os.devnull).open("w") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(connect(log)) as session,
    ):
        yield Server(portal, session, notifications)
