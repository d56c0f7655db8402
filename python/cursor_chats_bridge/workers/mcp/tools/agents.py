"""Tools about what the agents are doing."""

import os
from typing import Annotated

from ....queries.agents import board, handoff, waiting
from ....queries.agents.handoff import Handoff
from ....queries.results import Progress
from ..call import Call, Tool, plain
from ..paging import Item
from .arguments import ChatId, Project, listed, words

LONGEST_WAIT = 1800
_BY_CALLER = -1


def get_handoff(call: Call, workspace: Project = "", composer_id: ChatId = "") -> Item:
    """Gives all that is needed to take over from Cursor, in one call: alerts such as failing tests, whether the agent
    is done, the user's requests, the last reply, open to-dos, files changed and commands run. The default is an agent
    that is working or waiting, or else the latest chat.
    """
    chat_id = call.pinned_earlier("chats") or listed(composer_id)
    where = None if chat_id else call.workspace(workspace)
    return _reply(call, handoff.handoff(call.context, workspace=where, chat_id=chat_id), as_list=False)


def wait_for_agent(
    call: Call,
    workspace: Project = "",
    composer_id: ChatId = "",
    timeout_seconds: Annotated[int, range(LONGEST_WAIT + 1)] = _BY_CALLER,
    all: Annotated[bool, "Waits for every working agent, and gives a list, handoffs."] = False,
    prompt: Annotated[str, "Waits for the chat whose prompt holds this."] = "",
) -> Item:
    """Waits until the first working Cursor agent ends its turn or needs the user, then gives its handoff. Returns at
    once if nothing is running, and with the state "working" at the timeout, which is best left out.
    """
    if waited_for := call.pinned_earlier("chats"):
        return _reply(call, handoff.handoff(call.context, chat_id=waited_for), as_list=all)
    chat_id, handoffs = listed(composer_id), []
    if timeout_seconds == _BY_CALLER:
        timeout_seconds = _default_wait(call.client)
    # A prompt that was sent by a link opens in whichever window has the focus.
    where = None if chat_id or (prompt.strip() and not workspace.strip()) else call.workspace(workspace)
    timeout = f"{timeout_seconds}s"
    steps = waiting.wait(
        call.context, workspace=where, chat_id=chat_id, timeout=timeout, all=all, prompt=listed(prompt)
    )
    for step in steps:
        if isinstance(step, Progress):
            call.on_progress(step.share * timeout_seconds, timeout_seconds)
        else:
            handoffs.append(step)
    return _reply(call, handoffs, as_list=all)


def list_agents(
    call: Call, workspace: Project = "", state: Annotated[str, "working, waiting, done, stopped or failed."] = ""
) -> Item:
    """Lists the Cursor agents that are working, need the user or have lately ended: the one thing to know of each, its
    alerts, the files of its turn, and those that another running agent has changed too.
    """
    agents = board.board(call.context, workspace=call.workspace(workspace), state=words(state))
    items = {agent.chat_id: plain(agent, "workspace_id", "workspace_name") for agent in agents}
    return call.listing("agents", list(items), items.get, len(items))


def _default_wait(client: str) -> int:
    """The seconds that suit the caller."""
    if client == "claude-code" and os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli":
        # The interactive terminal moves a call to the background after 120 s, and wakes the session when it ends.
        return LONGEST_WAIT
    # Claude Desktop gives up after 60 s.
    return 50 if client == "claude-ai" else 120


def _reply(call: Call, handoffs: list[Handoff], as_list: bool) -> Item:
    items = {summary.chat_id: _item(summary) for summary in handoffs}
    ids = call.pin("chats", list(items))
    return call.listing("handoffs" if as_list else None, ids, items.get, len(ids))


def _item(summary: Handoff) -> Item:
    item = plain(summary, "workspace_id", *(["latest_request"] if summary.latest_request == summary.goal else []))
    if summary.other_chats:
        shown = ("composer_id", "composer_name", "last_activity")
        item["other_chats"] = [
            {name: chat.get(name) for name in shown} | {"state": chat["agent_state"]} for chat in item["other_chats"]
        ]
    return {name: item[name] for name in ("alerts", "state", "evidence") if name in item} | item


TOOLS: list[Tool] = [get_handoff, wait_for_agent, list_agents]
