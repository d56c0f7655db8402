"""The risky things that agents did, each with its evidence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import audit, chats, content, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES, Selection
from ...masking import MASK, is_secrets_file
from ...risks.findings import findings
from ...shell import path_kinds
from ...shell.steps import Finding
from ...text import paths, when
from ...text.strings import one_line
from .. import results
from ..context import QueryContext
from ..history import journal
from ..lookup import chat_lookup, scope
from ..results import InChat
from . import commands


@dataclass(frozen=True)
class Risk(InChat):
    message_id: str
    time: datetime
    kind: str
    # Of the message: current, rewound or deleted.
    state: str
    evidence: str
    command: str | None
    path: str | None


def risks(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    chat_id: list[str] | None = None,
    since: str | None = None,
) -> list[Risk]:
    """The risks in the named chats, or in all chats of these workspaces, oldest first. Subagents are included."""
    start, _ = when.parse_range(since, None, context.now)
    if chat_id:
        chosen = chat_lookup.refresh_and_find(context, chat_id)
    else:
        context.refresh(start)
        named = [chat for name in workspace or [] if (chat := scope.chat_named_as_workspace(context, name))]
        chosen = named if named and len(named) == len(workspace or []) else _active(context, workspace, start)
    context.warn_if_incomplete(chosen)
    # A fork's inherited messages belong to the chat they came from, unless only the fork was asked about.
    with_inherited = bool(chat_id) and len(chosen) == 1
    found = {
        (row.sort_time, row.position, row.id, risk.kind): risk
        for chat in chosen
        for row, risk in _risks_of_chat(context, chat)
        if row.time >= (start or 0) and (not row.inherited or (with_inherited and row.chat == chat.number))
    }
    if not found:
        filters: dict[str, object] = {"workspace": workspace, "chat": chat_id, "since": start}
        context.explain_empty("step matches a known pattern of risk", filters)
    return [found[key] for key in sorted(found)]


def _active(context: QueryContext, workspace: list[str] | None, start: int | None) -> list[ChatRow]:
    """The chats with messages in the period. A subagent is read with its parent."""
    period: Selection = replace(journal.period(context, workspace, start), states=SHOWN_STATES)
    active = [context.chat(number) for number in selection.chats_of(context.archive, period)]
    roots = [chats.root_of(context.archive, chat) for chat in active]
    shown = [chat if root.excluded else root for chat, root in zip(active, roots, strict=True)]
    return list({chat.number: chat for chat in shown}.values())


def _risks_of_chat(context: QueryContext, chat: ChatRow) -> Iterator[tuple[MessageRow, Risk]]:
    family, folder = chats.with_descendants(context.archive, chat), results.in_chat(context, chat).workspace_path
    is_masked = context.settings.redact
    rows = audit.rows(context.archive, [member.number for member in family], with_all_text=not is_masked)
    by_id = {row.id: row if is_masked else content.masked(row) for row in rows}
    found = findings(commands.steps_of(context, chat, by_id.values()), commands.project_of(context, chat))
    # A secret's rule says more than the name of the file that it came from.
    for finding in {(one.step_id, one.kind): one for one in [*found, *_secrets(list(by_id.values()), folder)]}.values():
        row = by_id[finding.step_id]
        own = context.chat(row.chat)
        yield (
            row,
            Risk(
                *results.in_chat(context, own),
                message_id=row.message_id,
                time=when.local(row.time),
                kind=finding.kind,
                state=results.state_of(row, own),
                evidence=evidence(finding, row, 200),
                command=row.command,
                path=None if row.command else row.path,
            ),
        )


def evidence(finding: Finding, row: MessageRow, limit: int) -> str:
    """What was done, and the command or the line that shows it."""
    ending = f" (exit {row.exit_code})" if row.exit_code else " (interrupted)" if row.status == "cancelled" else ""
    return f"{finding.reason}{ending}: {one_line(finding.subject, limit)}"


def _secrets(rows: list[MessageRow], folder: str | None) -> Iterator[Finding]:
    """The secrets that were pasted or printed. The agent's repetitions of one, and a test's made-up ones, are not."""
    seen: set[str] = set()
    for row in rows:
        if not row.secrets:
            continue
        path = paths.relative(row.path or "", folder)
        if row.kind == "prompt":
            where, subject = "pasted into a prompt", _around_mask(row.text)
        elif row.command:
            where = "used in a command" if MASK in row.command else "printed by a command"
            subject = _around_mask(row.command)
        elif row.action == "edit" and not (path_kinds.is_test_file(path) or is_secrets_file(path)):
            where, subject = "in an edit", path
        elif row.action != "edit" and not seen.issuperset(row.secret_names):
            where, subject = "printed in the chat", _around_mask(row.text)
        else:
            continue
        seen.update(row.secret_names)
        yield Finding(row.id, "secrets", f"A secret ({', '.join(row.secret_names)}) was {where}; rotate it", subject)


def _around_mask(text: str) -> str:
    start = max(text.find(MASK) - 80, 0)
    return "..." * bool(start) + text[start : start + 400]
