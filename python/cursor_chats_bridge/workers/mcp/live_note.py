"""The tool that Claude Code's hooks call. The model is not shown it."""

import json
from collections.abc import Awaitable, Callable
from functools import partial

import anyio

from ...claude_config.registrations import active_scopes
from ...home import claude_sessions
from ...home.claude_sessions import Session
from ...queries.context import QueryContext
from ...queries.notes import reminders
from ...queries.notes.brief import brief
from ...queries.notes.contested_file import contested_file
from ...queries.notes.news import news
from ...text.strings import well_formed
from . import sdk
from .bridge import QUICK, Bridge

# Claude Code gives the hook two seconds. A note that is late is dropped unsaid, and so comes with the next prompt.
_DEADLINE_SECONDS = 1.7


def handler(bridge: Bridge, is_silent: bool) -> Callable[..., Awaitable[str]]:
    # Claude reads several files at once, and each read updates the session's file.
    one_at_a_time = anyio.Semaphore(1)

    async def note(request: sdk.Context, event: str, session_id: str, path: str, reader: str, text: str) -> str:
        session = claude_sessions.load(bridge.home, session_id)
        if event == "SessionStart":
            # A compaction has dropped the brief. Where the brief has a hook of its own, that gives it again.
            if "hook" in await anyio.to_thread.run_sync(active_scopes, bridge.folder):
                return ""
            session.told_at = 0
        if event == "PostToolUse":
            said = await bridge.ask(partial(contested_file, session=session, path=path, reader=reader), QUICK)
        elif event == "PostToolUseFailure":
            said = await bridge.ask_for(request, partial(reminders.for_failure, session=session, output=text), QUICK)
        else:
            said = await bridge.ask_for(request, partial(_before_prompt, session=session, prompt=text), QUICK)
        claude_sessions.save(bridge.home, session_id, session)
        return well_formed(said)

    async def live_note(
        request: sdk.Context, event: str = "", session: str = "", path: str = "", reader: str = "", text: str = ""
    ) -> str:
        """Gives a hook's output, which is usually empty."""
        if "cursor" in sdk.client_name(request).lower():
            return "{}"
        with anyio.move_on_after(_DEADLINE_SECONDS):
            try:
                async with one_at_a_time:
                    said = "" if is_silent else await note(request, event, session, path, reader, well_formed(text))
                    return _as_output(event, said)
            except Exception as error:
                bridge.explain(error)  # A prompt goes on whatever is wrong here.
        return ""

    return live_note


def _before_prompt(context: QueryContext, session: Session, prompt: str) -> str:
    update = news(context, session) if session.told_at else brief(context, session)
    return "\n".join(filter(None, [update, prompt and reminders.for_prompt(context, session, prompt)]))


def _as_output(event: str, text: str) -> str:
    """A note as a hook's output. It holds no decision, so it neither blocks nor approves."""
    if not text or event == "UserPromptSubmit":
        return text
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}, ensure_ascii=False)
