"""The steps that the rules for checks and risks read, and the risks that they find."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

RiskKind = Literal[
    "destructive", "history", "remote_script", "install", "secrets", "tests_weakened", "outside_workspace"
]


class Step(NamedTuple):
    """A tool call or a prompt. A tuple, since it is the key by which the rules remember their results."""

    id: int
    # One of model.Action, or "prompt" where a new turn begins.
    action: str
    # One of model.ToolStatus.
    status: str = "completed"
    command: str = ""
    # The file, or the folder in which a command began. As paths.key() spells it, and absolute if that is known.
    path: str = ""
    exit_code: int | None = None
    # A command's output, an edit's diff, or a prompt's text.
    output: str = ""
    creates_file: bool = False
    empties_file: bool = False
    # An MCP tool's arguments, in JSON.
    arguments: str = ""
    # Whether the middle of the output was not stored.
    output_is_cut: bool = False

    @property
    def took_effect(self) -> bool:
        """Whether it may have changed something. A command that failed or was interrupted has still run."""
        refused = ("rejected", "waiting") if self.action == "command" else ("rejected", "waiting", "error", "cancelled")
        return self.status not in refused


@dataclass(frozen=True, slots=True)
class Finding:
    """A risk in one step."""

    step_id: int
    kind: RiskKind
    # What was done, such as "Forced a push".
    reason: str
    # The command, the file or the line that shows it.
    subject: str
    # Whether something excuses it, such as a clean-up or a retry. A routine finding is no alert.
    is_routine: bool = False
    # What it was done to, where the subject does not tell one cause from another.
    target: str = ""
