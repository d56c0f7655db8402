"""The stdio server. This is the only module that knows the ``mcp`` SDK, and it keeps to what 1.28 and 2.x share."""

import inspect
import io
import itertools
import os
import signal
import sys
import threading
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
    from mcp.server.fastmcp import Context  # type: ignore[attr-defined, no-redef, unused-ignore]
    from mcp.server.fastmcp import FastMCP as Server  # type: ignore[attr-defined, no-redef, unused-ignore]
    from mcp.server.fastmcp.exceptions import ToolError  # type: ignore[import-not-found, no-redef, unused-ignore]

from ...errors import Busy
from ...queries.query_context import QueryContext, answer, explain
from ...sync.run import Options
from ...text.strings import well_formed
from . import paging, tools
from .call import Call, Tool
from .instructions import INSTRUCTIONS
from .paging import Item
from .stdin import WellFormedRequests

T = TypeVar("T")

_PER_CALL = Options(seconds=2, lock_seconds=2)
# The import gives up the lock between slices, and takes in live messages at the start of each.
_PER_SLICE = Options(seconds=5, lock_seconds=30)
_PAGE = inspect.Parameter(
    "page", inspect.Parameter.KEYWORD_ONLY, default="", annotation=Annotated[str, "An earlier reply's next_page."]
)


class _StrictServer(Server):  # type: ignore[misc, unused-ignore]
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """Refuses an unknown argument. The SDK drops it, so ``chat_id`` would get the answer for another chat."""
        for tool in tools.TOOLS:
            known = [parameter.name for parameter in (*_own(tool), _PAGE)] if tool.__name__ == name else arguments
            if unknown := [given for given in arguments if given not in known]:
                raise ToolError(f"{name} has no argument {unknown[0][:80]!r}. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **options)


class _Cancelled(Exception):
    """Ends the thread of a call whose caller has gone."""


def _new_server() -> _StrictServer:
    # mcp 1.x reads settings from a .env in the current folder. That is the user's project, and its .env is not for us.
    project = Path.cwd()
    os.chdir(Path(__file__).parent)
    try:
        return _StrictServer("cursor-chats", instructions=INSTRUCTIONS, log_level="WARNING")
    finally:
        os.chdir(project)


def serve(home: Path) -> None:
    bridge = _Bridge(home)
    server = _new_server()
    read_only = ToolAnnotations.model_validate({"readOnlyHint": True, "openWorldHint": False})
    for tool in tools.TOOLS:
        description = " ".join((tool.__doc__ or "").split())
        server.tool(description=description, annotations=read_only, structured_output=False)(_handler(bridge, tool))
    bridge.import_in_background()
    sys.stdin = io.TextIOWrapper(io.BufferedReader(WellFormedRequests(sys.stdin.buffer)), encoding="utf-8")
    # Python would wait for the thread that reads the input. A kill at any moment loses nothing.
    signal.signal(signal.SIGINT, lambda number, frame: os._exit(0))
    server.run()


def _handler(bridge: "_Bridge", tool: Tool) -> Callable[..., Awaitable[str]]:
    """Gives the SDK a coroutine with the tool's name and arguments."""

    async def handle(request: Context, **arguments: Any) -> str:
        is_over, steps = threading.Event(), itertools.count()

        def on_progress(spent: float, allowed: float) -> None:
            if is_over.is_set():
                raise _Cancelled
            if next(steps) % 4 == 0:
                anyio.from_thread.run(request.report_progress, spent, allowed, "Cursor's agent is still working")

        try:
            return paging.dumps(await bridge.ask(partial(_run, tool, arguments, on_progress)))
        except Exception as error:
            raise ToolError(paging.clip(well_formed(str(explain(bridge.home, error))), 2000)) from error
        finally:
            is_over.set()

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


def _run(tool: Tool, given: dict[str, Any], on_progress: Callable[[float, float], None], context: QueryContext) -> Item:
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
    return tool(Call(context, tool.__name__, arguments, resumed, on_progress=on_progress), **arguments)


class _Bridge:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
        self._importing = threading.Lock()

    async def ask(self, work: Callable[[QueryContext], T]) -> T:
        """The result of a query, run in a thread with a connection of its own, so that no call holds up another."""

        def work_then_import(context: QueryContext) -> T:
            try:
                return work(context)
            finally:
                if context.outcome.pending_chats:
                    self.import_in_background()

        return await anyio.to_thread.run_sync(
            answer, self.home, work_then_import, _PER_CALL, self._folder, abandon_on_cancel=True
        )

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
