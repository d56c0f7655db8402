"""The risky things that agents did, each with its evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ...archive import audit, chats, content, messages, selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import SHOWN_STATES
from ...masking import MASK, is_secrets_file
from ...risks.findings import findings
from ...risks.risky_commands import is_local
from ...shell import path_kinds, programs
from ...shell.steps import Finding
from ...text import paths, when
from ...text.strings import counted, one_line
from .. import results
from ..context import QueryContext
from ..history import journal
from ..lookup import chat_lookup, scope
from ..results import InChat
from . import commands

# The masking rules that know a secret only by where it stands, and not as some provider's key.
_GENERIC_SECRET = re.compile(".*password.*|Authorization header|session cookie|API key|token|secret")


@dataclass(frozen=True)
class _Audit:
    """The findings in a chat and its subagents."""

    # All that they depend on.
    basis: tuple[object, ...]
    findings: list[Finding]
    commands_read_in_part: int


# By chat number, so that a server that is asked again reads only the chats that have changed.
_audits: dict[int, _Audit] = {}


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
    # Whether something excuses it, as for a clean-up, a retry or a test credential.
    is_routine: bool


def risks(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    chat_id: list[str] | None = None,
    since: str | None = None,
    include_routine: bool = False,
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
    by_place = {
        (row.sort_time, row.position, row.id, finding.kind): _risk(context, row, finding)
        for chat in chosen
        for row, finding in _findings_of_chat(context, chat)
        if row.time >= (start or 0) and (not row.inherited or (with_inherited and row.chat == chat.number))
    }
    listed = [risk for _, risk in sorted(by_place.items()) if include_routine or not risk.is_routine]
    if routine := len(by_place) - len(listed):
        text = f"Left out as routine, such as clean-ups and retries: {counted(routine, 'risk')}."
        context.warn("RoutineRisks", f"{text} -IncludeRoutine, or include_routine, lists them.")
    elif not listed:
        filters: dict[str, object] = {"workspace": workspace, "chat": chat_id, "since": start}
        context.explain_empty("step matches a known pattern of risk", filters)
    return listed


def _active(context: QueryContext, workspace: list[str] | None, start: int | None) -> list[ChatRow]:
    """The chats with messages in the period. A subagent is read with its parent."""
    period = replace(journal.period(context, workspace, start), states=SHOWN_STATES)
    active = [context.chat(number) for number in selection.chats_of(context.archive, period)]
    roots = [chats.root_of(context.archive, chat) for chat in active]
    shown = [chat if root.excluded else root for chat, root in zip(active, roots, strict=True)]
    return list({chat.number: chat for chat in shown}.values())


def _findings_of_chat(context: QueryContext, chat: ChatRow) -> list[tuple[MessageRow, Finding]]:
    report = _audit(context, chat)
    if count := report.commands_read_in_part:
        where = f"{counted(count, 'command')} in the chat {one_line(chat.chat_id, 50)}"
        context.warn("CommandReadInPart", f"Too long to be read whole, so a risk may be missing: {where}.")
    ids = [finding.step_id for finding in report.findings]
    rows = {row.id: row for row in messages.load(context.archive, ids, with_output=False)}
    return [(rows[finding.step_id], finding) for finding in report.findings if finding.step_id in rows]


def _audit(context: QueryContext, chat: ChatRow) -> _Audit:
    archive, project, is_masked = context.archive, commands.project_of(context, chat), context.settings.redact
    family = [member.number for member in chats.with_descendants(archive, chat)]
    basis = (archive.home, project, context.projects.path_map.moves, is_masked, audit.fingerprint(archive, family))
    if chat.number not in _audits or _audits[chat.number].basis != basis:
        stored = audit.rows(archive, family, with_all_text=not is_masked)
        rows = stored if is_masked else list(map(content.masked, stored))
        steps, folder = commands.steps_of(context, chat, rows), results.in_chat(context, chat).workspace_path
        # A secret's rule says more than the name of the file that it came from, so it replaces that finding.
        distinct = {(risk.step_id, risk.kind): risk for risk in [*findings(steps, project), *_secrets(rows, folder)]}
        read_in_part = sum(programs.is_read_in_part(step.command) for step in steps if step.command)
        _audits[chat.number] = _Audit(basis, list(distinct.values()), read_in_part)
    return _audits[chat.number]


def _risk(context: QueryContext, row: MessageRow, finding: Finding) -> Risk:
    chat, row = context.chat(row.chat), row if context.settings.redact else content.masked(row)
    return Risk(
        *results.in_chat(context, chat),
        message_id=row.message_id,
        time=when.local(row.time),
        kind=finding.kind,
        state=results.state_of(row, chat),
        evidence=evidence(finding, row, 200),
        command=row.command,
        path=None if row.command else row.path,
        is_routine=finding.is_routine,
    )


def evidence(finding: Finding, row: MessageRow, limit: int) -> str:
    """What was done, and the command or the line that shows it."""
    ending = f" (exit {row.exit_code})" if row.exit_code else " (interrupted)" if row.status == "cancelled" else ""
    return f"{finding.reason}{ending}: {one_line(finding.subject, limit)}"


def _secrets(rows: list[MessageRow], folder: str | None) -> Iterator[Finding]:
    """The secrets that were pasted, used or printed, each once. One that is for tests is routine."""
    reported: set[tuple[str, str]] = set()
    seen: set[str] = set()
    for row in rows:
        if not row.secrets:
            continue
        path, names = paths.relative(row.path or "", folder), ", ".join(row.secret_names)
        is_routine = False
        if row.kind == "prompt":
            where, subject = "pasted into a prompt", _around_mask(row.text)
        elif row.command:
            where = "used in a command" if MASK in row.command else "printed by a command"
            subject = _around_mask(row.command)
            is_routine = _is_test_credential(row.command, row.secret_names)
        elif row.action == "edit":
            where, subject = "in an edit", path
            is_routine = path_kinds.is_test_file(path) or is_secrets_file(path)
        elif not seen.issuperset(row.secret_names):
            where, subject = "printed in the chat", _around_mask(row.text)
        else:
            continue
        seen.update(row.secret_names)
        cause = (where, names if is_routine else row.secret_hashes or subject)
        if cause not in reported:
            reported.add(cause)
            advice = "" if is_routine else "; rotate it"
            yield Finding(row.id, "secrets", f"A secret ({names}) was {where}{advice}", subject, is_routine)


def _is_test_credential(command: str, rules: list[str]) -> bool:
    """Whether each program that is given the secret talks to this machine, and the secret is no provider's key."""
    texts = [f"{program.variables} {program.text}" for program in programs.programs(command)]
    places = [is_local(text) for text in texts if MASK in text]
    return bool(places) and all(places) and all(map(_GENERIC_SECRET.fullmatch, rules))


def _around_mask(text: str) -> str:
    start = max(text.find(MASK) - 80, 0)
    return ("..." if start else "") + text[start : start + 400]
