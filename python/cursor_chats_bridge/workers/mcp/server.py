"""The stdio server. This is the only module that knows the ``mcp`` SDK, and it keeps to what 1.28 and 2.x share."""

import inspect
import io
import itertools
import os
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import anyio
from mcp.types import ToolAnnotations
from pydantic import Field

try:
    from mcp.server.mcpserver import Context  # type: ignore[import-not-found, unused-ignore]
    from mcp.server.mcpserver import MCPServer as Server  # type: ignore[unused-ignore]
    from mcp.server.mcpserver.exceptions import ToolError  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    from mcp.server.fastmcp import Context  # type: ignore[import-not-found, no-redef, unused-ignore]
    from mcp.server.fastmcp import FastMCP as Server  # type: ignore[no-redef, unused-ignore]
    from mcp.server.fastmcp.exceptions import ToolError  # type: ignore[import-not-found, no-redef, unused-ignore]

from ...archive.connection import Busy
from ...queries import waiting
from ...queries.query_context import QueryContext, answer, explain
from ...sync.run import Options
from ...text.strings import well_formed
from . import paging, tools
from .call import Call
from .paging import Item
from .stdin import WellFormedRequests

T = TypeVar("T")
Tool = Callable[..., Item]

_PER_CALL = Options(seconds=2, lock_seconds=2)
# The import gives up the lock between slices, and takes in live messages at the start of each.
_PER_SLICE = Options(seconds=5, lock_seconds=30)
_PAGE = inspect.Parameter(
    "page", inspect.Parameter.KEYWORD_ONLY, default="", annotation=Annotated[str, "An earlier reply's next_page."]
)


class _StrictServer(Server):  # type: ignore[misc, unused-ignore]
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """The SDK drops an unknown argument, so that ``chat_id`` would get the answer for another chat."""
        for tool in tools.TOOLS:
            known = [parameter.name for parameter in (*_own(tool), _PAGE)] if tool.__name__ == name else arguments
            if unknown := [given for given in arguments if given not in known]:
                raise ToolError(f"{name} has no argument {unknown[0][:80]!r}. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **options)


def serve(home: Path) -> None:
    bridge = _Bridge(home)
    server = _StrictServer("cursor-chats", instructions=tools.INSTRUCTIONS, log_level="WARNING")
    read_only = ToolAnnotations.model_validate({"readOnlyHint": True, "openWorldHint": False})
    for tool in tools.TOOLS:
        description = " ".join((tool.__doc__ or "").split())
        server.tool(description=description, annotations=read_only, structured_output=False)(_handler(bridge, tool))
    bridge.import_in_background()
    sys.stdin = io.TextIOWrapper(io.BufferedReader(WellFormedRequests(sys.stdin.buffer)), encoding="utf-8")
    with suppress(KeyboardInterrupt):
        server.run()


def _handler(bridge: "_Bridge", tool: Tool) -> Callable[..., Awaitable[str]]:
    """Gives the SDK a coroutine with the tool's name and arguments."""

    async def handle(request: Context, **arguments: Any) -> str:
        try:
            if tool is tools.wait_for_agent and not arguments["page"]:
                arguments |= await bridge.wait(request, arguments)
            return paging.dumps(await bridge.ask(partial(_run, tool, arguments)))
        except Exception as error:
            raise ToolError(paging.clip(well_formed(str(explain(bridge.home, error))), 2000)) from error

    parameters = [inspect.Parameter("request", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Context)]
    parameters += [parameter.replace(annotation=_described(parameter.annotation)) for parameter in (*_own(tool), _PAGE)]
    handle.__name__ = tool.__name__
    handle.__signature__ = inspect.Signature(parameters, return_annotation=str)  # type: ignore[attr-defined]
    handle.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters} | {"return": str}
    return handle


def _own(tool: Tool) -> list[inspect.Parameter]:
    return list(inspect.signature(tool).parameters.values())[1:]


def _described(annotation: Any) -> Any:
    base, note = get_args(annotation) or (annotation, None)
    if isinstance(note, range):
        # The maximum is advertised and not enforced: asking for more gets the most there is, and a note.
        return Annotated[base, Field(ge=note[0], json_schema_extra={"maximum": note[-1]})]
    return Annotated[base, Field(description=note)]


def _run(tool: Tool, given: dict[str, Any], context: QueryContext) -> Item:
    resumed = paging.from_token(given["page"], tool.__name__) if given["page"] else {}
    arguments = {}
    for parameter in _own(tool):
        value = resumed.get("arguments", {}).get(parameter.name, given[parameter.name])
        if isinstance(value, str) and not value.startswith(given[parameter.name]):
            context.warn("PageWins", f"page continues a call with another {parameter.name}. Leave it out to ask anew.")
        bounds = get_args(parameter.annotation)[1:]
        if bounds and isinstance(bounds[0], range) and value > bounds[0][-1]:
            value = bounds[0][-1]
            context.warn("Capped", f"{parameter.name} is at most {value}.")
        if value != parameter.default:
            arguments[parameter.name] = value
    context.now = resumed.get("now", context.now)
    context.refresh()
    return tool(Call(context, tool.__name__, arguments, resumed), **arguments)


class _Bridge:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
        self._importing = threading.Lock()

    async def ask(self, work: Callable[[QueryContext], T]) -> T:
        """In a thread, with a connection of its own, so that no call holds up another."""

        def work_then_import(context: QueryContext) -> T:
            try:
                return work(context)
            finally:
                if context.outcome.pending_chats:
                    self.import_in_background()

        return await anyio.to_thread.run_sync(answer, self.home, work_then_import, _PER_CALL, self._folder)

    async def wait(self, request: Context, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns the arguments that tie the handoff to the chat waited for."""

        def choose(context: QueryContext) -> str | None:
            context.refresh()
            return tools.chosen_chat(Call(context, "", {}), arguments["workspace"], arguments["composer_id"])

        started, seconds = time.monotonic(), min(arguments["timeout_seconds"], tools.LONGEST_WAIT)
        chat_id = await self.ask(choose)
        for look in itertools.count():
            spent = time.monotonic() - started
            if (
                not chat_id
                or spent >= seconds
                or not await self.ask(partial(waiting.is_working, chat_id=chat_id, look=look))
            ):
                break
            if look % 4 == 0:
                await request.report_progress(spent, seconds, "Cursor's agent is still working")
            await anyio.sleep(min(waiting.LOOK_SECONDS, seconds - spent))
        return {"composer_id": chat_id or ""}

    def import_in_background(self) -> None:
        if self._importing.acquire(blocking=False):
            threading.Thread(target=self._import, daemon=True).start()

    def _import(self) -> None:
        try:
            while True:
                with suppress(Busy):
                    if not answer(self.home, QueryContext.sync, _PER_SLICE).pending_chats:
                        return
        except Exception as error:
            explain(self.home, error)  # The next call meets the same failure, and reports it.
        finally:
            self._importing.release()
