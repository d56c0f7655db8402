"""A period's totals by workspace, day or model."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate, pairwise

from ...archive import selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...text import when
from .. import results
from ..context import QueryContext
from ..files.file_changes import by_file
from ..lookup import scope
from . import outcomes

GROUPINGS = ("workspace", "day", "model")
# A longer gap between two messages is a break, and none of it counts as active.
LONGEST_PAUSE = 10 * when.MINUTE


@dataclass(frozen=True)
class Total:
    # The workspace's name, the date, or the model.
    name: str
    workspace_id: str | None
    workspace_path: str | None
    first_time: datetime
    last_time: datetime
    active_minutes: int | None
    chat_count: int
    prompt_count: int
    reply_count: int
    tool_call_count: int
    file_count: int
    lines_added: int | None
    lines_removed: int | None
    commit_count: int
    input_tokens: int | None
    output_tokens: int | None
    # Its prompts against those of the busiest total in the answer, from 0 to 1.
    relative_prompts: float


@dataclass
class _Accumulator:
    """The running sums of one group."""

    first_chat: ChatRow | None = None
    chats: set[int] = field(default_factory=set)
    times: list[int] = field(default_factory=list)
    recorded_times: list[int] = field(default_factory=list)
    kinds: Counter[str] = field(default_factory=Counter)
    files: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)
    # A sum that no message recorded is absent.
    sums: Counter[str] = field(default_factory=Counter)

    def add(self, context: QueryContext, chat: ChatRow, rows: list[MessageRow]) -> None:
        edits = by_file(rows, results.in_chat(context, chat).workspace_path)
        self.first_chat = self.first_chat or chat
        self.chats.add(chat.number)
        self.times += [row.time for row in rows]
        self.recorded_times += recorded_times(rows)
        self.kinds.update(row.kind for row in rows)
        self.files.update(edits)
        self.commits.update(commit.hash for commit in outcomes.commits(context.archive, rows))
        for edit in (edit for calls in edits.values() for edit in calls if edit.lines_added is not None):
            self.sums.update(added=edit.lines_added or 0, removed=edit.lines_removed or 0)
        for row in (row for row in rows if row.input_tokens or row.output_tokens):
            self.sums.update(input=row.input_tokens or 0, output=row.output_tokens or 0)


def totals(context: QueryContext, numbers: Iterable[int], chosen: Selection, by: str) -> list[Total]:
    """The totals of the selected messages of these chats. Days come in order; the others, the most prompts first."""
    accumulators: dict[str, _Accumulator] = defaultdict(_Accumulator)
    for chat in map(context.chat, numbers):
        rows = selection.rows(context.archive, replace(chosen, chats=[chat.number]), "time", with_output=False)
        groups = defaultdict(list)
        for key, row in zip(_keys(context, chat, rows, by), rows, strict=True):
            groups[key].append(row)
        for key, group in groups.items():
            accumulators[key].add(context, chat, group)
    most_prompts = max((accumulator.kinds["prompt"] for accumulator in accumulators.values()), default=0)
    sums = [_total(context, key, accumulators[key], by, most_prompts) for key in sorted(accumulators)]
    return sums if by == "day" else sorted(sums, key=lambda total: -total.prompt_count)


def recorded_times(rows: Iterable[MessageRow]) -> list[int]:
    return [row.time for row in rows if not row.estimated]


def active_minutes(times: list[int]) -> int | None:
    """The minutes from each time to the next, without breaks. None if there are no times."""
    gaps = (later - earlier for earlier, later in pairwise(sorted(times)))
    return round(sum(gap for gap in gaps if gap <= LONGEST_PAUSE) / when.MINUTE) if times else None


def _keys(context: QueryContext, chat: ChatRow, rows: list[MessageRow], by: str) -> list[str]:
    """The group of each message."""
    if by == "day":
        return [when.local(row.time).date().isoformat() for row in rows]
    return _models(context, chat, rows) if by == "model" else [scope.project_key(context, chat)] * len(rows)


def _models(context: QueryContext, chat: ChatRow, rows: list[MessageRow]) -> list[str]:
    """The model of each message: the one that its turn names, or else the one selected in the chat."""
    # The period can begin in the middle of a turn.
    earlier = selection.request_before(context.archive, rows[0]) if rows else None
    named = {0: earlier.model} if earlier and earlier.model else {}
    turns = list(accumulate(int(row.is_request) for row in rows))
    named |= {turn: row.model for turn, row in zip(turns, rows, strict=True) if row.model}
    return [named.get(turn) or chat.model or "(unknown)" for turn in turns]


def _total(context: QueryContext, key: str, accumulator: _Accumulator, by: str, most_prompts: int) -> Total:
    name, workspace_id, path = key, None, None
    if by == "workspace" and accumulator.first_chat:
        workspace = scope.workspaces_of_chat(context, accumulator.first_chat)[0]
        name, workspace_id, path = workspace.name, workspace.id, workspace.path
    return Total(
        name=name,
        workspace_id=workspace_id,
        workspace_path=path,
        first_time=when.local(min(accumulator.times)),
        last_time=when.local(max(accumulator.times)),
        active_minutes=active_minutes(accumulator.recorded_times),
        chat_count=len(accumulator.chats),
        prompt_count=accumulator.kinds["prompt"],
        reply_count=accumulator.kinds["reply"],
        tool_call_count=accumulator.kinds["tool"],
        file_count=len(accumulator.files),
        lines_added=accumulator.sums.get("added"),
        lines_removed=accumulator.sums.get("removed"),
        commit_count=len(accumulator.commits),
        input_tokens=accumulator.sums.get("input"),
        output_tokens=accumulator.sums.get("output"),
        relative_prompts=round(accumulator.kinds["prompt"] / max(most_prompts, 1), 3),
    )
