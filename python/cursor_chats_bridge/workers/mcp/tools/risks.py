"""The tool that lists the risky things that the agents did."""

from typing import Annotated

from ....queries.agents import risks
from ..call import Call, Tool, plain
from ..paging import Item
from .arguments import ChatId, Project, Since, listed


def get_risks(
    call: Call,
    workspace: Project = "",
    composer_id: ChatId = "",
    since: Since = "",
    limit: Annotated[int, range(1, 201)] = 30,
    include_routine: bool = False,
) -> Item:
    """Risky things Cursor's agent did: deleted data, rewritten history, installs, secrets, weakened tests."""
    chat_id = listed(composer_id)
    where = None if chat_id else call.workspace(workspace)
    by_key = {
        f"{risk.chat_id} {risk.message_id} {risk.kind}": risk
        for risk in risks.risks(
            call.context, workspace=where, chat_id=chat_id, since=since, include_routine=include_routine
        )
    }

    def render(key: str) -> Item:
        return plain(by_key[key], "workspace_id", "command", "path")

    return call.listing("risks", list(by_key), render, limit, backward=True)


TOOLS: list[Tool] = [get_risks]
