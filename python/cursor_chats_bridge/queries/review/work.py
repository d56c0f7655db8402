"""The work that a review covers: which turns of which chats, with the files and the commits."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...archive import messages, selection
from ...archive.chats import ChatFilter, ChatRow
from ...archive.selection import Selection
from ...errors import BridgeError
from ...shell import effects
from ...text import paths, when
from ...text.strings import one_line
from ..context import QueryContext
from ..files import changes, git_repository, turn_calls, working_tree
from ..files.changes import FileDiff
from ..files.file_changes import changes_a_file
from ..files.turn_calls import TurnCall
from ..files.working_tree import WorkingTree
from ..history import journal
from ..lookup import checkouts, scope
from ..lookup.workspace_match import expand_path
from ..results import Loadable
from . import git_history
from .authorship import Authorship, ReviewedCommit

# A chat's work is looked for in the commits up to this long after it.
_COMMITTED_WITHIN = 7 * when.DAY
_LATEST_EDITS = 500


@dataclass(frozen=True)
class ReviewedFile:
    path: str
    # added, modified, deleted or renamed.
    change: str
    lines_added: int | None
    lines_removed: int | None
    chat_ids: list[str]


@dataclass(frozen=True)
class ChatWork:
    """A run of a chat's turns."""

    chat: ChatRow
    tree: WorkingTree
    calls: list[TurnCall]
    # The time of its first request, and the last moment before the next turn, if there is one.
    start: int = 0
    end: int | None = None


@dataclass(frozen=True)
class Work:
    chats: list[ChatWork] = field(default_factory=list)
    commits: list[ReviewedCommit] = field(default_factory=list)
    files: list[ReviewedFile] = field(default_factory=list)
    folder: str | None = None
    range: str | None = None
    since: int | None = None


def of_chats(context: QueryContext, chats: Iterable[ChatRow], start: int | None = None) -> Work:
    """The work of whole chats, or of their turns that went on after a time."""
    runs = []
    for chat in sorted(chats, key=lambda chat: chat.last_time):
        calls = turn_calls.calls_of_chat(context, chat, start)
        request = calls[0].turn.request if calls else None
        begins = min(start, request.sort_time) if start and request else start
        runs.append(ChatWork(chat, working_tree.tree_of_chat(context, chat), calls, begins or 0))
    files = [
        ReviewedFile(
            diff.path,
            "renamed" if diff.renamed_from else diff.change,
            diff.lines_added,
            diff.lines_removed,
            [diff.chat_id, *diff.other_chat_ids],
        )
        for diff in diffs(context, runs)
    ]
    # No diff is shown here, so whether each can be applied is beside the point.
    context.warnings[:] = [note for note in context.warnings if note.code != "NotAPatch"]
    folders = {run.tree.folder for run in runs}
    folder = folders.pop() if len(folders) == 1 else None
    return Work(runs, _commits_of(context, runs, start), files, folder, since=start)


def of_range(context: QueryContext, root: str, given: str) -> Work:
    """The work in a range of commits, with the turns that wrote it."""
    history = git_history.read_range(root, given, context.now)
    authorship = Authorship(context, root, history.commits)
    edits: dict[ChatRow, set[int]] = {}
    for row in sorted((row for rows in authorship.edits.values() for row in rows), key=lambda row: row.sort_time):
        edits.setdefault(turn_calls.main_chat(context, row.chat), set()).add(row.id)
    runs = [_turns_around(context, chat, ids) for chat, ids in edits.items()]
    by_path = authorship.chats_by_path()
    files = [ReviewedFile(**vars(file), chat_ids=by_path.get(f"{root}/{file.path}", [])) for file in history.files]
    if files and not runs:
        context.warn("OtherAuthors", "No edit that Cursor recorded went into this range, so it has no chats.")
    commits = [authorship.described(commit) for commit in history.commits if commit.hash]
    return Work(runs, commits, files, paths.native(root), given.strip())


def diffs(context: QueryContext, runs: list[ChatWork]) -> Loadable[FileDiff]:
    """The agents' net change to each file, over all these turns. Rewound edits are left out."""
    by_tree: dict[WorkingTree, dict[object, TurnCall]] = {}
    for run in runs:
        # A fork has copies of its parent's calls.
        own = {(call.row.message_id, call.row.time, call.row.digest): call for call in run.calls}
        by_tree[run.tree] = own | by_tree.get(run.tree, {})
    parts = [
        changes.of_calls(context, sorted(current, key=lambda call: call.row.sort_time), tree)
        for tree, calls in by_tree.items()
        if (current := [call for call in calls.values() if not call.turn.is_rewound])
    ]
    owners = {key: part for part in parts for key in part.keys}
    return Loadable(list(owners), lambda keys: (diff for key in keys for diff in owners[key].load([key])))


def repository_of(context: QueryContext, workspace: list[str] | None) -> str | None:
    """The top of the repository of a workspace, or else of the caller's folder."""
    named = scope.cleaned(workspace)
    if len(named) > 1:
        raise BridgeError("SeveralWorkspaces", "A branch or a range lies in one repository. Give one workspace.")
    if not named or named[0] in (".", context.folder):
        folders = [context.folder]
    elif paths.looks_like_path(named[0]):
        folders = [expand_path(named[0], context.folder)]
    else:
        folders = [member.path for member in scope.resolve(context, named) or []]
    local = filter(working_tree.is_local, map(working_tree.callers_path, filter(None, folders)))
    roots = map(git_history.repository_root, local)
    return next(filter(None, roots), None)


def chats_that_edited(context: QueryContext, workspace: list[str] | None, start: int) -> list[ChatRow]:
    """The chats that have changed a file since a time."""
    return _editors(context, journal.period(context, workspace, start))


def latest_editing_chat(context: QueryContext, workspace: list[str] | None) -> list[ChatRow]:
    """The chat that changed a file last, if any has."""

    def latest(chosen: ChatFilter) -> list[ChatRow]:
        return _editors(context, Selection(chosen, with_inherited=False, now=context.now), _LATEST_EDITS)[:1]

    return checkouts.own_folder_first(context, workspace, latest)


def _editors(context: QueryContext, among: Selection, last: int | None = None) -> list[ChatRow]:
    """The chats of the selected edits, the latest first."""
    edits = replace(among, states=("current",), actions=("edit", "delete"))
    rows = selection.rows(context.archive, edits, "time", last, with_output=False)
    numbers = dict.fromkeys(row.chat for row in reversed(rows) if changes_a_file(row))
    return list(dict.fromkeys(turn_calls.main_chat(context, number) for number in numbers))


def _turns_around(context: QueryContext, chat: ChatRow, edit_ids: Collection[int]) -> ChatWork:
    """The turns that made these edits, with those next to them that made none, such as a plan or a test run."""
    calls = turn_calls.calls_of_chat(context, chat)
    starts = sorted({0, *(turn.request.sort_time for turn in turn_calls.turns(context, chat) if turn.request)})

    def start_of(call: TurnCall) -> int:
        return call.turn.request.sort_time if call.turn.request else 0

    own = [start_of(call) for call in calls if call.row.id in edit_ids] or [0]
    first, last, editing = min(own), max(own), {start_of(call) for call in calls if changes_a_file(call.row)}
    before = max((start for start in editing if start < first), default=-1)
    after = min((start for start in editing if start > last), default=None)
    start, end = next(start for start in starts if start > before), after and after - 1
    chosen = [call for call in calls if start <= start_of(call) <= (end or start_of(call))]
    return ChatWork(chat, working_tree.tree_of_chat(context, chat), chosen, start, end)


def _commits_of(context: QueryContext, runs: list[ChatWork], start: int | None) -> list[ReviewedCommit]:
    """The commits that the chats made or that hold their edits. For a period, all of its commits."""
    reported = {commit.hash: commit for run in runs for commit in _reported_commits(context, run)}
    chat_ids, commits = {run.chat.chat_id for run in runs}, []
    try:
        logged = list(_logged_commits(context, runs, start))
    except BridgeError as error:
        context.warn("GitFailed", f"Only the commits that the agent reported are listed. {error}")
        logged = []
    for commit in logged:
        printed = [reported.pop(short) for short in list(reported) if commit.hash.startswith(short)]
        if start or printed or chat_ids.intersection(commit.chat_ids):
            commits.append(commit)
    return sorted([*commits, *reported.values()], key=lambda commit: commit.time)


def _logged_commits(context: QueryContext, runs: list[ChatWork], start: int | None) -> Iterator[ReviewedCommit]:
    """The commits of the chats' repositories, from the time of their work."""
    times = [call.row.time for run in runs for call in run.calls]
    if not times or not git_repository.find_program():
        return
    first, last = (start, context.now) if start else (min(times), max(times) + _COMMITTED_WITHIN)
    folders = {folder for run in runs for folder in run.tree.local_roots}
    for root in sorted(set(filter(None, map(git_history.repository_root, folders)))):
        logged = git_history.commits_between(root, first, last)
        yield from map(Authorship(context, root, logged, first).described, logged)


def _reported_commits(context: QueryContext, run: ChatWork) -> list[ReviewedCommit]:
    ids = [call.row.id for call in run.calls if "git" in (call.row.command or "")]
    return [
        ReviewedCommit(commit.hash, one_line(commit.subject, 200), None, when.local(row.time), [run.chat.chat_id])
        for row in messages.load(context.archive, ids)
        for commit in effects.commits_made(row.command or "", row.output or "")
    ]
