"""One turn of an agent, as observers of Cursor 3.16 to 3.25 describe it. No capture of a live turn is public."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .profile import Fields, Profile, folder_uri, now

_COMMAND_TOOL = "run_terminal_command_v2"


class Turn:
    """A run of the agent in an existing chat. Making one sends the prompt; a crash is simply no further call.

    ``marks`` names the signs of a run that the document gets, since Cursor sometimes sets only one of them.
    With ``list_lags``, the chat's list entry stays as it was at the start until ``update_list`` is called.
    """

    def __init__(
        self,
        cursor: Profile,
        chat_id: str,
        prompt: str,
        at: int | None = None,
        model: str = "default",
        *,
        marks: Sequence[str] = ("unfinishedRunAt", "chatGenerationUUID"),
        list_lags: bool = False,
    ) -> None:
        self.cursor, self.chat_id, self.model = cursor, chat_id, model
        self.started = at or now()
        self._list_lags = list_lags
        self._reply_id = self._command_id = self._question_id = ""
        self._parent: tuple[Turn, str] | None = None
        run = {"unfinishedRunAt": self.started, "chatGenerationUUID": f"run-{self.started:x}"}
        with cursor.together():
            cursor.unset(chat_id, *run)
            self.prompt_id = cursor.bubble(
                chat_id,
                {"type": 1, "text": prompt, "modelInfo": {"modelName": model}},
                self.started,
                status="aborted",
                lastUpdatedAt=self.started,
                conversationCheckpointLastUpdatedAt=self.started,
                latestChatGenerationUUID=run["chatGenerationUUID"],
                hasBlockingPendingActions=False,
                **{name: run[name] for name in marks},
            )
            cursor.describe(chat_id, model=model)
            self.update_list()

    def update_list(self) -> None:
        self.cursor.list_entry(self.chat_id)

    def heartbeat(self, at: int | None = None) -> None:
        self._amend(conversationCheckpointLastUpdatedAt=at or now())

    def think(self, text: str, at: int | None = None) -> str:
        self._end_reply(at)
        return self.cursor.think(self.chat_id, text, at)

    def stream(self, text: str, at: int | None = None) -> str:
        """Starts a reply, or adds the text to the one in progress. Any other bubble ends it."""
        if self._reply_id:
            self.cursor.rewrite(self.chat_id, self._reply_id, text=self._bubble(self._reply_id)["text"] + text)
        else:
            self._reply_id = self.cursor.say(self.chat_id, text, at, startedAtMs=at or now())
        return self._reply_id

    def start_command(self, command: str, at: int | None = None) -> str:
        self._command_id = self._start_tool(_COMMAND_TOOL, {"command": command}, at, status="cancelled")
        return self._command_id

    def request_approval(self, command: str, at: int | None = None) -> str:
        review = {"status": "Requested", "approvalType": "user"}
        self._command_id = self._start_tool(
            _COMMAND_TOOL, {"command": command}, at, status="cancelled", reviewData=review
        )
        return self._command_id

    def approve(self, at: int | None = None) -> None:
        """The command then runs until ``end_command``."""
        review = {"status": "Done", "approvalType": "user"}
        self._update_tool(self._command_id, "loading", None, status="cancelled", reviewData=review)
        self.heartbeat(at)

    def reject(self, at: int | None = None) -> None:
        self._update_tool(self._command_id, "completed", {"rejected": True}, status="rejected")
        self._command_id = ""
        self.heartbeat(at)

    def end_command(self, output: str = "", exit_code: int = 0, at: int | None = None) -> None:
        result = {"output": output, "rejected": False} | ({"exitCode": exit_code} if exit_code else {})
        self._update_tool(self._command_id, "completed", result, status="error" if exit_code else "success")
        self._command_id = ""
        self.heartbeat(at)

    def edit(self, path: str, before: str, after: str, at: int | None = None) -> str:
        """Edits a file, or creates it if it had no text. The chat's first edit of a file records the original."""
        self._end_reply(at)
        uri = folder_uri(path)
        with self.cursor.together():
            bubble_id = self.cursor.edit(self.chat_id, path, before, after, at)
            originals = self.cursor.get(f"composerData:{self.chat_id}").get("originalFileStates", {})
            if uri not in originals:
                key = f"ofsContent:{self.chat_id}:{uri}"
                self.cursor.put(key, before)
                originals[uri] = {"contentKey": key, "firstEditBubbleId": bubble_id, "isNewlyCreated": not before}
                self.cursor.amend(self.chat_id, originalFileStates=originals)
        return bubble_id

    def ask(self, question: str, options: Sequence[str] = ("Yes", "No"), at: int | None = None) -> str:
        choices = [{"id": f"option-{number}", "label": label} for number, label in enumerate(options)]
        params = {"title": "A question", "questions": [{"id": "q1", "prompt": question, "options": choices}]}
        with self.cursor.together():
            self._question_id = self._start_tool("ask_question", params, at)
            self._amend(hasBlockingPendingActions=True)
        return self._question_id

    def settle_question(self, at: int | None = None) -> None:
        """Within half a minute Cursor calls the question completed, although it has no answer."""
        self._update_tool(self._question_id, "completed", None, status="pending")
        self.heartbeat(at)

    def answer(self, option: str, at: int | None = None) -> None:
        """Chooses the option with that label. Any other text is typed as a free answer."""
        (question,) = json.loads(self._bubble(self._question_id)["toolFormerData"]["params"])["questions"]
        chosen = [choice["id"] for choice in question["options"] if choice["label"] == option]
        answer = {"questionId": "q1", "selectedOptionIds": chosen, "freeformText": "" if chosen else option}
        with self.cursor.together():
            self._update_tool(self._question_id, "completed", {"answers": [answer]}, status="submitted")
            self._amend(hasBlockingPendingActions=False, conversationCheckpointLastUpdatedAt=at or now())

    def spawn(self, child_id: str, prompt: str, at: int | None = None) -> Turn:
        """Starts a subagent. The call in this chat is completed when the subagent's turn ends."""
        document = self.cursor.get(f"composerData:{self.chat_id}")
        inherited = {name: document[name] for name in ("workspaceIdentifier",) if name in document}
        with self.cursor.together():
            params = {"description": prompt[:40], "prompt": prompt, "subagentType": "generalPurpose"}
            call_id = self._start_tool("task_v2", params, at, subagentComposerId=child_id)
            self._amend(subagentComposerIds=[*document.get("subagentComposerIds", []), child_id])
            origin = {"parentComposerId": self.chat_id, "toolCallId": call_id, "subagentTypeName": "generalPurpose"}
            self.cursor.chat(child_id, prompt[:40], at=at, subagentInfo=origin, **inherited)
            child = Turn(self.cursor, child_id, prompt, at, self.model)
        child._parent = (self, call_id)
        return child

    def finish(self, text: str = "", at: int | None = None) -> None:
        """A clean end. The text is the last reply, or the rest of the one in progress."""
        at = at or now()
        with self.cursor.together():
            if text:
                self.stream(text, at)
            if self._reply_id:
                self.cursor.rewrite(self.chat_id, self._reply_id, turnDurationMs=max(at - self.started, 1))
            self._end_reply(at)
            self._end_run("completed", at)

    def stop(self, at: int | None = None) -> None:
        """The user presses Stop. A reply in progress stays as far as it got."""
        with self.cursor.together():
            if self._command_id:
                self._update_tool(self._command_id, "cancelled", None, status="cancelled")
            self._end_run("aborted", at)

    def fail(self, message: str, at: int | None = None) -> None:
        """The request fails. What status Cursor then stores is not known; this leaves it at ``aborted``."""
        with self.cursor.together():
            self.cursor.say(self.chat_id, "", at, errorDetails={"message": message})
            self._end_run("aborted", at)

    def _end_run(self, status: str, at: int | None) -> None:
        self.cursor.unset(self.chat_id, "unfinishedRunAt", "chatGenerationUUID")
        self._amend(status=status, conversationCheckpointLastUpdatedAt=at or now())
        if self._parent:
            parent, call_id = self._parent
            parent._update_tool(call_id, "completed", {"agentId": self.chat_id})

    def _amend(self, **fields: object) -> None:
        with self.cursor.together():
            self.cursor.amend(self.chat_id, **fields)
            if not self._list_lags:
                self.update_list()

    def _bubble(self, bubble_id: str) -> Fields:
        bubble: Fields = self.cursor.get(f"bubbleId:{self.chat_id}:{bubble_id}")
        return bubble

    def _end_reply(self, at: int | None) -> None:
        if self._reply_id:
            self.cursor.rewrite(self.chat_id, self._reply_id, completedAtMs=at or now())
        self._reply_id = ""

    def _start_tool(self, name: str, params: Fields, at: int | None, **additional: object) -> str:
        self._end_reply(at)
        return self.cursor.tool(self.chat_id, name, params, None, at, status="loading", additionalData=additional)

    def _update_tool(self, bubble_id: str, call_status: str, result: Fields | None, **additional: object) -> None:
        call = self._bubble(bubble_id)["toolFormerData"]
        call |= {"status": call_status, "result": result and json.dumps(result)}
        call["additionalData"] |= additional
        self.cursor.rewrite(self.chat_id, bubble_id, toolFormerData=call)
