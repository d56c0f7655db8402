"""The stdio server: which tools, prompts and resources it offers."""

import io
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mcp.types import Resource, ToolAnnotations

from ... import VERSION
from ...claude_config.entries import NOTE_TOOL, SERVER_NAME
from ...claude_config.registrations import active_scopes
from ...claude_config.scopes import SERVER_SCOPES
from . import live_note, paging, resources, sdk, tool_handler, tools
from .bridge import AT_START, Bridge
from .instructions import INSTRUCTIONS
from .prompts import PROMPTS
from .stdin import WellFormedRequests

# Claude Code shows the model only the names of other tools, unless the server's entry has alwaysLoad.
_ALWAYS_LOADED = ("get_handoff", "list_agents")


class _Server(sdk.Server):  # type: ignore[misc, unused-ignore]
    # None while this server offers nothing but the notes.
    bridge: Bridge | None = None

    async def list_tools(self) -> list[Any]:
        listed = []
        for tool in await super().list_tools():
            if tool.name != NOTE_TOOL:
                fields = tool.model_dump(by_alias=True, exclude_none=True)
                fields["inputSchema"] = tool_handler.trimmed(fields["inputSchema"])
                listed.append(type(tool).model_validate(fields))
        return listed

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """Refuses an unknown argument. The SDK drops it, so ``chat_id`` would get the answer for another chat."""
        for tool in (tool for tool in tools.TOOLS if tool.__name__ == name):
            known = [parameter.name for parameter in tool_handler.parameters(tool)]
            if unknown := [given for given in arguments if given not in known]:
                raise sdk.ToolError(f"{name} has no argument {unknown[0][:80]!r}. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **options)

    async def list_resources(self) -> list[Resource]:
        return list(map(Resource.model_validate, await self.bridge.resources() if self.bridge else []))


def serve(home: Path, is_plugin: bool = False) -> None:
    """Serves until the input ends. As a plugin, it leaves out what an installed server already gives this project."""
    bridge = Bridge(home)
    installed = active_scopes(bridge.folder) if is_plugin else set()
    has_installed_server = not installed.isdisjoint(SERVER_SCOPES)
    server = sdk.new_server(_Server, SERVER_NAME, VERSION, None if has_installed_server else INSTRUCTIONS)
    notes = live_note.handler(bridge, is_silent=has_installed_server and "notes" in installed)
    server.tool(name=NOTE_TOOL, structured_output=False)(notes)
    if not has_installed_server:
        _offer(server, bridge)
        bridge.import_in_background(AT_START)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(WellFormedRequests(sys.stdin.buffer)), encoding="utf-8")
    # Python would wait for the thread that reads the input. A kill at any moment loses nothing.
    signal.signal(signal.SIGINT, lambda number, frame: os._exit(0))
    server.run()


def _offer(server: _Server, bridge: Bridge) -> None:
    server.bridge = bridge
    read_only = ToolAnnotations.model_validate({"readOnlyHint": True, "openWorldHint": False})
    for tool in tools.TOOLS:
        server.tool(
            description=" ".join((tool.__doc__ or "").split()),
            annotations=read_only,
            structured_output=False,
            meta={"anthropic/alwaysLoad": True} if tool.__name__ in _ALWAYS_LOADED else None,
        )(tool_handler.handler(bridge, tool))
    for prompt in PROMPTS:
        server.prompt()(prompt)

    @server.resource(resources.URI, mime_type=resources.MIME_TYPE)  # type: ignore[untyped-decorator, unused-ignore]
    async def chat(chat_id: str) -> str:
        """The newest messages of a Cursor chat."""
        try:
            return paging.dumps(await bridge.ask(partial(resources.read_chat, chat_id=unquote(chat_id))))
        except Exception as error:
            raise sdk.ResourceError(bridge.explain(error)) from error
