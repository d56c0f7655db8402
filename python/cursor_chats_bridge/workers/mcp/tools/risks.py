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
) -> Item:
    """Lists risky things that Cursor's agent did, with evidence: deleted data, rewritten git history, scripts run from
    the network, installs, exposed secrets, weakened tests, writes outside the workspace. Known patterns only.
    """
    chat_id = listed(composer_id)
    where = None if chat_id else call.workspace(workspace)
    found = {
        f"{risk.chat_id} {risk.message_id} {risk.kind}": risk
        for risk in risks.risks(call.context, workspace=where, chat_id=chat_id, since=since)
    }

    def render(key: str) -> Item:
        return plain(found[key], "workspace_id", "command", "path")

    return call.listing("risks", list(found), render, limit, backward=True)


TOOLS: list[Tool] = [get_risks]
