"""A review: Cursor's work in a chat, a period or a range of commits, beside what was asked and what was claimed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from ...archive.chats import ChatRow
from ...errors import BridgeError
from ...text import when
from ...text.requests import is_continuation
from ...text.strings import counted, cut_middle
from .. import results
from ..agents import alert, handoff, prompt_files
from ..context import QueryContext
from ..files import git_repository
from ..lookup import chat_lookup, scope
from ..results import Chat
from . import findings, git_history, markdown, work
from .authorship import ReviewedCommit
from .findings import ChatRecord, CheckResult, Claim, Rule
from .work import ReviewedFile, Work

_REQUEST_CHARACTERS, _PLAN_CHARACTERS, _REPLY_CHARACTERS = 2000, 4000, 2000


@dataclass(frozen=True)
class Review:
    # What it covers. These four ask for the same review again.
    workspace_path: str | None
    range: str | None
    since: datetime | None
    chat_id: list[str]
    # The gravest first, as are claims, rules and checks.
    alerts: list[str]
    claims: list[Claim]
    rules: list[Rule]
    checks: list[CheckResult]
    open_todos: list[str]
    # Oldest first.
    requests: list[str]
    plan: str | None
    latest_reply: str | None
    chats: list[Chat]
    commits: list[ReviewedCommit]
    files: list[ReviewedFile]
    left_out: list[str]


@dataclass(frozen=True)
class Markdown:
    text: str


def review(
    context: QueryContext,
    *,
    workspace: list[str] | None = None,
    range: str | None = None,
    chat_id: list[str] | None = None,
    since: str | None = None,
    as_markdown: bool = False,
) -> Iterator[Review | Markdown]:
    """One review of all that is named, or nothing if there is no such work."""
    if covered := find_work(context, workspace, range, chat_id, since):
        result = build(context, covered)
        yield Markdown(markdown.pull_request(result)) if as_markdown else result


def find_work(
    context: QueryContext, workspace: list[str] | None, range: str | None, chat_id: list[str] | None, since: str | None
) -> Work | None:
    """The work that the arguments mean. With none, it is this branch, or else the latest chat that changed files."""
    start, _ = when.parse_range(since, None, context.now)
    range = (range or "").strip()
    if range and (chat_id or since):
        raise BridgeError("RangeWithOthers", "A range finds its own chats and period. Give it alone, or leave it out.")
    chats = chat_lookup.refresh_and_find(context, chat_id) if chat_id else []
    context.refresh(start)
    if range:
        return _work_in_range(context, workspace, range)
    if not chat_id:
        chats = [chat for name in workspace or [] if (chat := scope.chat_named_as_workspace(context, name))]
    if not (chat_id or chats or since) and (branch := _work_of_branch(context, workspace)):
        return branch
    if not (chat_id or chats):
        chats = _chats_in(context, workspace or scope.or_project(context, "", is_project_known=False), start)
    return work.of_chats(context, chats, start) if chats else None


def build(context: QueryContext, covered: Work) -> Review:
    context.warn_if_incomplete(run.chat for run in covered.chats)
    records = [findings.record_of(context, run) for run in covered.chats]
    latest = max(records, key=lambda record: record.last_time, default=None)
    requests = sorted((request for record in records for request in record.requests), key=lambda row: row.sort_time)
    texts = (prompt_files.as_asked(context, request).text.strip() for request in requests)
    asked = dict.fromkeys(text for text in texts if not is_continuation(text))
    plans = [call.output for record in records for call in record.calls if call.action == "plan" and call.output]
    reply = latest and findings.last_reply(context, latest)
    return Review(
        workspace_path=covered.folder,
        range=covered.range,
        since=None if covered.since is None else when.local(covered.since),
        chat_id=[run.chat.chat_id for run in covered.chats],
        alerts=alert.worded(findings.alerts_of(context, records)),
        claims=findings.claims_of(context, records),
        rules=findings.rules_of(context, records),
        checks=findings.checks_of(records),
        open_todos=list(dict.fromkeys(todo for record in records for todo in _open_todos(record))),
        requests=[cut_middle(text, _REQUEST_CHARACTERS) for text in asked],
        plan=cut_middle(plans[-1].strip(), _PLAN_CHARACTERS) if plans else None,
        latest_reply=cut_middle(reply.text.strip(), _REPLY_CHARACTERS) if reply else None,
        chats=[results.chat_of(context, run.chat) for run in covered.chats],
        commits=covered.commits,
        files=covered.files,
        left_out=[text for record in records for text in _left_out(record)],
    )


def _work_in_range(context: QueryContext, workspace: list[str] | None, range: str) -> Work | None:
    if not (root := work.repository_of(context, workspace)):
        text = "A range needs a git repository. Ask from inside one, or give its workspace."
        raise BridgeError("NotARepository", text, "ObjectNotFound")
    covered = work.of_range(context, root, range)
    if not (covered.commits or covered.files):
        context.warn("NothingFound", f"The range {covered.range} has no commits and no changes in {covered.folder}.")
        return None
    return covered


def _work_of_branch(context: QueryContext, workspace: list[str] | None) -> Work | None:
    """The work on the current branch, unless that is the default branch or has none yet."""
    is_one_place = not workspace or len(scope.cleaned(workspace)) == 1
    root = work.repository_of(context, workspace) if is_one_place and git_repository.find_program() else None
    if not root or not (range := git_history.branch_range(root)):
        return None
    covered = work.of_range(context, root, range)
    return covered if covered.commits or covered.files else None


def _chats_in(context: QueryContext, workspace: list[str] | None, start: int | None) -> list[ChatRow]:
    if start is None:
        chats = work.latest_editing_chat(context, workspace)
    else:
        chats = work.chats_that_edited(context, workspace, start)
    if not chats:
        context.explain_empty("chat that changed files", {"workspace": workspace, "since": start})
    return chats


def _open_todos(record: ChatRecord) -> list[str]:
    # The chat's own list is that of its last turn.
    return handoff.open_todos(record.work.chat, record.calls) if record.work.end is None else []


def _left_out(record: ChatRecord) -> Iterator[str]:
    chat = f"chat {record.work.chat.chat_id[:8]}"
    if rewound := sum(call.turn.is_rewound and not call.row.command for call in record.work.calls):
        yield f"{counted(rewound, 'rewound edit')} of {chat}"
    if record.is_cut:
        yield f"the checks, claims and requests of the earliest turns of {chat}"
