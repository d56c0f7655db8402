"""The ``mcp`` SDK, in the forms that 1.28 and 2.x share. All that differs between them is here."""

import os
from pathlib import Path
from typing import TypeVar

try:
    from mcp.server.mcpserver import Context  # type: ignore[import-not-found, unused-ignore]
    from mcp.server.mcpserver import MCPServer as Server  # type: ignore[unused-ignore]
    from mcp.server.mcpserver.exceptions import (  # type: ignore[import-not-found, unused-ignore]
        ResourceError,
        ToolError,
    )
except ImportError:
    from mcp.server.fastmcp import Context  # type: ignore[attr-defined, no-redef, unused-ignore]
    from mcp.server.fastmcp import FastMCP as Server  # type: ignore[attr-defined, no-redef, unused-ignore]
    from mcp.server.fastmcp.exceptions import (  # type: ignore[import-not-found, no-redef, unused-ignore]
        ResourceError,
        ToolError,
    )

__all__ = ["Context", "ResourceError", "Server", "ToolError", "announce_resources", "client_name", "new_server"]

S = TypeVar("S", bound=Server)


def new_server(kind: type[S], name: str, version: str, instructions: str | None) -> S:
    # 1.x reads settings from a .env in the current folder. That is the user's project, and its .env is not for us.
    project = Path.cwd()
    os.chdir(Path(__file__).parent)
    try:
        # Not WARNING, at which 1.x logs every call of a tool that is not listed.
        server: S = kind(name, instructions=instructions, log_level="ERROR")
    finally:
        os.chdir(project)
    inner = next(getattr(server, own) for own in ("_lowlevel_server", "_mcp_server") if hasattr(server, own))
    inner.version = version
    return server


def client_name(request: Context) -> str:
    """The name that the client gave itself, such as ``claude-code``, or nothing."""
    client = request.session.client_params
    return str(client.model_dump(by_alias=True)["clientInfo"]["name"]) if client else ""


async def announce_resources(request: Context) -> None:
    """Tells the client that the list of resources has changed. Each form reaches one version of the protocol."""
    await request.session.send_resource_list_changed()
    if notify := getattr(request, "notify_resources_changed", None):
        await notify()
