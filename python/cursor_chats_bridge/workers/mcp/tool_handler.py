"""Turns a tool's plain function into the coroutine and the schema that the SDK wants."""

import inspect
import itertools
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, get_args

import anyio
from pydantic import Field

from ...queries.context import QueryContext
from . import paging, sdk
from .bridge import Bridge
from .call import Call, Tool
from .paging import Item

_PAGE = inspect.Parameter("page", inspect.Parameter.KEYWORD_ONLY, default="", annotation=str)


class _Cancelled(Exception):
    """Ends the thread of a call whose caller has gone."""


def parameters(tool: Tool) -> list[inspect.Parameter]:
    """What a caller can give: the function's own parameters, and the page."""
    return [*_own(tool), _PAGE]


def handler(bridge: Bridge, tool: Tool) -> Callable[..., Awaitable[str]]:
    """A coroutine with the tool's name and arguments."""

    async def handle(request: sdk.Context, **arguments: Any) -> str:
        is_over, steps = threading.Event(), itertools.count()

        def on_progress(spent: float, allowed: float) -> None:
            if is_over.is_set():
                raise _Cancelled
            if next(steps) % 4 == 0:
                anyio.from_thread.run(request.report_progress, spent, allowed, "Cursor's agent is still working")

        try:
            work = partial(_run, tool, arguments, sdk.client_name(request), on_progress)
            return paging.dumps(await bridge.ask_for(request, work))
        except Exception as error:
            raise sdk.ToolError(bridge.explain(error)) from error
        finally:
            is_over.set()

    declared = [inspect.Parameter("request", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=sdk.Context)]
    declared += [parameter.replace(annotation=_described(parameter.annotation)) for parameter in parameters(tool)]
    handle.__name__ = tool.__name__
    handle.__signature__ = inspect.Signature(declared, return_annotation=str)  # type: ignore[attr-defined]
    handle.__annotations__ = {parameter.name: parameter.annotation for parameter in declared} | {"return": str}
    return handle


def trimmed(schema: Item) -> Item:
    """A schema without the titles that the SDK makes up, or the defaults that only mean "not given"."""
    properties = {}
    for name, described in schema["properties"].items():
        default = described.get("default")
        is_unset = default < described["minimum"] if "minimum" in described else not default
        dropped = ("title", "default") if is_unset else ("title",)
        properties[name] = {key: value for key, value in described.items() if key not in dropped}
    return {key: value for key, value in schema.items() if key != "title"} | {"properties": properties}


def _own(tool: Tool) -> list[inspect.Parameter]:
    return list(inspect.signature(tool).parameters.values())[1:]


def _described(annotation: Any) -> Any:
    base, note = get_args(annotation) or (annotation, None)
    if isinstance(note, range):
        # The maximum is advertised and not enforced: asking for more gets the most there is, and a note.
        return Annotated[base, Field(ge=note[0], json_schema_extra={"maximum": note[-1]})]
    return Annotated[base, Field(description=note)]


def _run(
    tool: Tool, given: Item, client: str, on_progress: Callable[[float, float], None], context: QueryContext
) -> Item:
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
    return tool(Call(context, tool.__name__, arguments, resumed, on_progress=on_progress, client=client), **arguments)
